import { getErrorMessage } from '@mi/core';

/** A kernel that processes items `begin` to `end` - 1. `threadIndex` counts from 0 and selects its scratch memory. */
export type RangeKernel<Args extends number[] = number[]> = (
  begin: number,
  end: number,
  threadIndex: number,
  ...args: Args
) => void;

// Indices into the Int32 state. The two counters are on different cache lines.
const UNCLAIMED_COUNT = 0;
const UNFINISHED_COUNT = 16;
const ERROR_LENGTH = 17;
const IS_CLOSED = 18;
const STATE_LENGTH = 32;

// Indices into the Float64 job description.
const KERNEL_INDEX = 0;
const ITEM_COUNT = 1;
const CHUNK_COUNT = 2;
const MEMORY_BYTES = 3;
const ARGUMENT_COUNT = 4;
const FIRST_ARGUMENT = 5;
const JOB_LENGTH = 64;

const MAX_ERROR_BYTES = 512;

// Waking a blocked thread takes longer than many kernels do, so a thread spins this many times before it blocks.
const SPINS_BEFORE_BLOCKING = 200_000;

// Spin iterations that count as one second where `Atomics.wait` is unavailable.
const SPINS_PER_SECOND = 500_000_000;

/** Returns a chunk's first item. Chunks shrink toward the end of a job, so that the threads finish together. None is empty. */
function computeChunkStart(chunkIndex: number, chunkCount: number, itemCount: number): number {
  return chunkIndex + Math.round((itemCount - chunkCount) * (1 - (1 - chunkIndex / chunkCount) ** 2));
}

/**
 * The one job that a pool's threads share, split into chunks that any of them may claim. A job is only read after a
 * claim, and cannot be replaced until every claimed chunk is finished, so it needs no lock.
 */
export class WorkQueue {
  readonly #state: Int32Array;
  readonly #job: Float64Array;
  readonly #errorBytes: Uint8Array;
  /** This thread's kernel arguments, indexed by their count, so that no chunk allocates an array. */
  readonly #argumentLists: number[][] = [];

  constructor(readonly buffer = new SharedArrayBuffer(4 * STATE_LENGTH + 8 * JOB_LENGTH + MAX_ERROR_BYTES)) {
    this.#state = new Int32Array(buffer, 0, STATE_LENGTH);
    this.#job = new Float64Array(buffer, 4 * STATE_LENGTH, JOB_LENGTH);
    this.#errorBytes = new Uint8Array(buffer, 4 * STATE_LENGTH + 8 * JOB_LENGTH);
  }

  /** Publishes a job and wakes the workers. The previous job must be finished. */
  submitJob(
    kernelIndex: number,
    itemCount: number,
    chunkCount: number,
    memoryBytes: number,
    args: number[],
  ): void {
    const job = this.#job;
    job[KERNEL_INDEX] = kernelIndex;
    job[ITEM_COUNT] = itemCount;
    job[CHUNK_COUNT] = chunkCount;
    job[MEMORY_BYTES] = memoryBytes;
    job[ARGUMENT_COUNT] = args.length;
    for (let index = 0; index < args.length; index++) job[FIRST_ARGUMENT + index] = args[index];
    Atomics.store(this.#state, ERROR_LENGTH, 0);
    Atomics.store(this.#state, UNFINISHED_COUNT, chunkCount);
    Atomics.store(this.#state, UNCLAIMED_COUNT, chunkCount);
    Atomics.notify(this.#state, UNCLAIMED_COUNT);
  }

  /** Runs chunks until none is unclaimed. */
  runChunks(kernels: RangeKernel[], threadIndex: number, beforeChunk?: (memoryBytes: number) => void): void {
    const job = this.#job;
    for (let unclaimedCount = this.#claimChunk(); unclaimedCount > 0; unclaimedCount = this.#claimChunk()) {
      const chunkIndex = job[CHUNK_COUNT] - unclaimedCount;
      const argumentCount = job[ARGUMENT_COUNT];
      this.#argumentLists[argumentCount] ??= [];
      const args = this.#argumentLists[argumentCount];
      args[0] = computeChunkStart(chunkIndex, job[CHUNK_COUNT], job[ITEM_COUNT]);
      args[1] = computeChunkStart(chunkIndex + 1, job[CHUNK_COUNT], job[ITEM_COUNT]);
      args[2] = threadIndex;
      for (let index = 0; index < argumentCount; index++) args[3 + index] = job[FIRST_ARGUMENT + index];
      try {
        beforeChunk?.(job[MEMORY_BYTES]);
        Reflect.apply(kernels[job[KERNEL_INDEX]], undefined, args);
      } catch (error) {
        this.#recordError(getErrorMessage(error));
      }
      if (Atomics.sub(this.#state, UNFINISHED_COUNT, 1) === 1) Atomics.notify(this.#state, UNFINISHED_COUNT);
    }
  }

  /** Waits until every chunk is finished, and returns the error message if one failed or the timeout expired. */
  waitForCompletion(timeoutSeconds: number, canBlock: boolean): string | undefined {
    // Counts waits instead of reading the clock, so that time spent suspended does not cause a timeout.
    for (let spinCount = 0, elapsedSeconds = 0; ; spinCount++) {
      const unfinishedCount = Atomics.load(this.#state, UNFINISHED_COUNT);
      if (unfinishedCount === 0) break;
      if (spinCount <= (canBlock ? SPINS_BEFORE_BLOCKING : SPINS_PER_SECOND)) continue;
      if (!canBlock) spinCount = 0;
      else if (Atomics.wait(this.#state, UNFINISHED_COUNT, unfinishedCount, 1000) !== 'timed-out') continue;
      if (++elapsedSeconds >= timeoutSeconds) {
        return `worker timed out after ${elapsedSeconds} s with ${unfinishedCount} chunks unfinished`;
      }
    }
    const errorLength = Atomics.load(this.#state, ERROR_LENGTH);
    return errorLength === 0 ? undefined : new TextDecoder().decode(this.#errorBytes.slice(0, errorLength));
  }

  /** Blocks until a job is submitted. Returns false once the queue is closed. */
  waitForJob(): boolean {
    for (let spinCount = 0; Atomics.load(this.#state, UNCLAIMED_COUNT) === 0; spinCount++) {
      if (spinCount > SPINS_BEFORE_BLOCKING) Atomics.wait(this.#state, UNCLAIMED_COUNT, 0);
    }
    return Atomics.load(this.#state, IS_CLOSED) === 0;
  }

  /** Wakes the workers, and makes their `waitForJob` return false. */
  close(): void {
    Atomics.store(this.#state, IS_CLOSED, 1);
    Atomics.store(this.#state, UNCLAIMED_COUNT, -1);
    Atomics.notify(this.#state, UNCLAIMED_COUNT);
  }

  /** Returns the number of unclaimed chunks before this claim, which is not positive if there was none. */
  #claimChunk(): number {
    for (;;) {
      const count = Atomics.load(this.#state, UNCLAIMED_COUNT);
      if (count <= 0 || Atomics.compareExchange(this.#state, UNCLAIMED_COUNT, count, count - 1) === count)
        return count;
    }
  }

  #recordError(message: string): void {
    const bytes = new TextEncoder().encode(message || 'unknown error').subarray(0, MAX_ERROR_BYTES);
    if (Atomics.compareExchange(this.#state, ERROR_LENGTH, 0, bytes.length) === 0)
      this.#errorBytes.set(bytes);
  }
}
