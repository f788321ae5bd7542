import type { Device } from './device';
import { BufferUsage } from './flags';

/** A storage buffer that returns to its pool after use. */
export interface PooledBuffer {
  readonly id: number;
  readonly native: GPUBuffer;
  /** The allocated size, which is a result of `getSizeClass`. */
  readonly byteLength: number;
  readonly pool: BufferPool;
  /** The index of the last command buffer that referenced it. */
  submissionIndex: number;
  /** The pool's epoch at its last release. */
  releaseEpoch: number;
}

const MIN_BYTE_LENGTH = 256;
const SIZE_CLASSES_PER_OCTAVE = 4;
const MIN_RETAINED_BYTES = 256 * 2 ** 20;
const USAGE = BufferUsage.STORAGE | BufferUsage.COPY_SRC | BufferUsage.COPY_DST;

/** Reuses storage buffers by size class. Commands execute in order, so a released buffer is reusable at once. */
export class BufferPool {
  /** The largest buffer that a shader can bind. It also keeps element indices within `i32`. */
  readonly maxByteLength: number;
  usedBytes = 0;
  reservedBytes = 0;
  readonly #device: Device;
  readonly #destroyBuffer: (buffer: GPUBuffer) => void;
  readonly #freeBuffers = new Map<number, Set<PooledBuffer>>();
  #peakUsedBytes = 0;
  #epoch = 0;
  #nextId = 0;

  /** @param destroyBuffer Destroys a buffer after the commands queued so far. */
  constructor(device: Device, destroyBuffer: (buffer: GPUBuffer) => void) {
    const { maxBufferSize, maxStorageBufferBindingSize } = device.native.limits;
    const limit = Math.min(maxBufferSize, maxStorageBufferBindingSize, 2 ** 32 - 1);
    this.maxByteLength = limit - (limit % MIN_BYTE_LENGTH);
    this.#device = device;
    this.#destroyBuffer = destroyBuffer;
  }

  /** Rounds `byteLength` up by at most 25%, or to a multiple of 256. */
  getSizeClass(byteLength: number): number {
    const step = Math.max(2 ** Math.floor(Math.log2(byteLength)) / SIZE_CLASSES_PER_OCTAVE, MIN_BYTE_LENGTH);
    return Math.min(Math.max(Math.ceil(byteLength / step), 1) * step, this.maxByteLength);
  }

  /**
   * Acquires a buffer with undefined contents.
   * @param sizeClass A result of {@link getSizeClass}.
   * @param preferred Returned if it is free, which keeps cached bind groups valid.
   */
  acquire(sizeClass: number, preferred?: PooledBuffer): PooledBuffer {
    this.usedBytes += sizeClass;
    this.#peakUsedBytes = Math.max(this.#peakUsedBytes, this.usedBytes);
    const freeBuffers = this.#freeBuffers.get(sizeClass);
    if (preferred && freeBuffers?.delete(preferred)) return preferred;
    const buffer = freeBuffers?.values().next().value;
    if (buffer && freeBuffers?.delete(buffer)) return buffer;
    this.reservedBytes += sizeClass;
    if (this.reservedBytes > 1.5 * this.#peakUsedBytes + MIN_RETAINED_BYTES) this.#evictIdleBuffers();
    const native = this.#device.createBuffer(sizeClass, USAGE);
    return {
      id: this.#nextId++,
      native,
      byteLength: sizeClass,
      pool: this,
      submissionIndex: -1,
      releaseEpoch: 0,
    };
  }

  /** Makes `buffer` available to later calls of {@link acquire}. */
  release(buffer: PooledBuffer): void {
    this.usedBytes -= buffer.byteLength;
    buffer.releaseEpoch = this.#epoch;
    const freeBuffers = this.#freeBuffers.get(buffer.byteLength) ?? new Set();
    this.#freeBuffers.set(buffer.byteLength, freeBuffers.add(buffer));
  }

  /** Marks the end of a step. Buffers that stay free for a whole epoch can be evicted. */
  advanceEpoch(): void {
    this.#epoch++;
  }

  #evictIdleBuffers(): void {
    for (const freeBuffers of this.#freeBuffers.values()) {
      for (const buffer of freeBuffers) {
        if (buffer.releaseEpoch >= this.#epoch - 1) continue;
        freeBuffers.delete(buffer);
        this.reservedBytes -= buffer.byteLength;
        this.#destroyBuffer(buffer.native);
      }
    }
  }
}
