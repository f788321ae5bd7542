import { type Array2d, MiError, type NdArray, rowsOf } from '@mi/core';
import { toFiniteDense } from './finite';

/** Processes samples incrementally. Any chunking gives the result of one call on all samples. */
export interface SampleStream<Output = NdArray> {
  /** Processes the next samples, [channelCount, sampleCount], in microvolts. */
  push(chunk: Array2d): Output;
  /** Restores the initial state. */
  reset(): void;
}

/**
 * Validates a chunk before a stream changes its state.
 *
 * @param chunk [channelCount, sampleCount].
 * @param channelCount The required row count, if known.
 * @returns Views of the rows, and their length.
 * @throws `SHAPE_MISMATCH` or `NON_FINITE`.
 */
export function readChunk(
  functionName: string,
  chunk: Array2d,
  channelCount?: number,
): { rows: Float64Array[]; sampleCount: number } {
  const dense = toFiniteDense(functionName, 'chunk', chunk, 2);
  if (channelCount !== undefined && dense.shape[0] !== channelCount) {
    const message = `chunk must be [channels, samples] with ${channelCount} channels, got shape [${dense.shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  return { rows: rowsOf(dense), sampleCount: dense.shape[1] };
}

/** The most recent samples of a multichannel signal, addressed by their index from its start. */
export class SampleBuffer {
  #rows: Float64Array[];
  /** The index of the sample at offset 0 of the rows. */
  #origin = 0;
  #start = 0;
  #end = 0;

  constructor(channelCount: number) {
    this.#rows = Array.from({ length: channelCount }, () => new Float64Array(0));
  }

  /** The index of the first sample that is retained. */
  get start(): number {
    return this.#start;
  }

  /** The number of samples appended so far. */
  get end(): number {
    return this.#end;
  }

  /** Copies one row per channel to the end. Earlier results of {@link SampleBuffer.getRows} become invalid. */
  append(rows: readonly Float64Array[]): void {
    const end = this.#end + rows[0].length;
    if (end - this.#origin > this.#rows[0].length) {
      const capacity = 2 * (this.#end - this.#start) + rows[0].length;
      const retained = this.getRows(this.#start, this.#end);
      if (capacity > this.#rows[0].length) this.#rows = this.#rows.map(() => new Float64Array(capacity));
      for (const [channel, row] of retained.entries()) this.#rows[channel].set(row);
      this.#origin = this.#start;
    }
    for (const [channel, row] of rows.entries()) this.#rows[channel].set(row, this.#end - this.#origin);
    this.#end = end;
  }

  /** Returns views of the retained samples from index `start` up to `end`. */
  getRows(start: number, end: number): Float64Array[] {
    return this.#rows.map((row) => row.subarray(start - this.#origin, end - this.#origin));
  }

  /** Releases the samples before `index`. */
  discardBefore(index: number): void {
    this.#start = Math.min(Math.max(index, this.#start), this.#end);
  }
}
