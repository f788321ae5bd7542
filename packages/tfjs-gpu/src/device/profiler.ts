import type { CommandQueue } from './command-queue';
import type { Device } from './device';
import { BufferUsage } from './flags';

/** The cost of one shader dispatch. */
export interface DispatchProfile {
  /** The operation and its sizes. */
  label: string;
  workgroupCount: number;
  /** The total size of the tensors that it binds. */
  byteCount: number;
  /** GPU time, or NaN if the adapter has no timestamp queries. */
  milliseconds: number;
}

/** WebGPU's limit for one query set. */
const QUERIES_PER_SET = 4096;
const DISPATCHES_PER_QUERY_SET = QUERIES_PER_SET / 2;
const QUERY_SET_BYTES = QUERIES_PER_SET * BigInt64Array.BYTES_PER_ELEMENT;

/** Times dispatches with timestamp queries. */
export class Profiler {
  readonly #device: Device;
  readonly #profiles: DispatchProfile[] = [];
  readonly #querySets: GPUQuerySet[] = [];

  constructor(device: Device) {
    this.#device = device;
  }

  /** Registers a dispatch, and returns the queries for its compute pass. */
  addDispatch(description: Omit<DispatchProfile, 'milliseconds'>): GPUComputePassTimestampWrites | undefined {
    const { native } = this.#device;
    const queryIndex = (2 * this.#profiles.length) % QUERIES_PER_SET;
    this.#profiles.push({ ...description, milliseconds: Number.NaN });
    if (!native.features.has('timestamp-query')) return undefined;
    if (queryIndex === 0)
      this.#querySets.push(native.createQuerySet({ type: 'timestamp', count: QUERIES_PER_SET }));
    const querySet = this.#querySets[this.#querySets.length - 1];
    return { querySet, beginningOfPassWriteIndex: queryIndex, endOfPassWriteIndex: queryIndex + 1 };
  }

  /** Waits for the registered dispatches, and returns their profiles in order. */
  async readProfiles(queue: CommandQueue): Promise<DispatchProfile[]> {
    for (const [setIndex, querySet] of this.#querySets.entries()) {
      const profiles = this.#profiles.slice(
        setIndex * DISPATCHES_PER_QUERY_SET,
        (setIndex + 1) * DISPATCHES_PER_QUERY_SET,
      );
      const buffer = this.#device.createBuffer(
        QUERY_SET_BYTES,
        BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC,
      );
      queue.encode((encoder) => encoder.resolveQuerySet(querySet, 0, 2 * profiles.length, buffer, 0));
      const nanoseconds = new BigInt64Array(await queue.read(buffer, QUERY_SET_BYTES));
      for (const [index, profile] of profiles.entries())
        profile.milliseconds = Number(nanoseconds[2 * index + 1] - nanoseconds[2 * index]) / 1e6;
      buffer.destroy();
      querySet.destroy();
    }
    return this.#profiles;
  }
}
