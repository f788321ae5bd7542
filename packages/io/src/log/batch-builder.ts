import type { ChannelValues, RowBatch } from './source';

const INITIAL_CAPACITY = 64;

/** A growable list of (integer, number) pairs. */
export class PairBuffer {
  keys = new Int32Array(INITIAL_CAPACITY);
  values = new Float64Array(INITIAL_CAPACITY);
  length = 0;

  push(key: number, value: number): void {
    if (this.length === this.keys.length) this.#grow();
    this.keys[this.length] = key;
    this.values[this.length++] = value;
  }

  /** Returns copies of the contents and empties the buffer. */
  drain(): { keys: Int32Array; values: Float64Array } {
    const { length } = this;
    this.length = 0;
    return { keys: this.keys.slice(0, length), values: this.values.slice(0, length) };
  }

  #grow(): void {
    const { keys, values } = this;
    this.keys = new Int32Array(2 * keys.length);
    this.values = new Float64Array(2 * values.length);
    this.keys.set(keys);
    this.values.set(values);
  }
}

/** Accumulates messages, each with a few of the channels, into batches. */
export class BatchBuilder {
  readonly #rows = new PairBuffer();
  readonly #channels = new Map<number, PairBuffer>();

  /** Appends a row and returns its index. `line` is 0 in binary formats. */
  addRow(time: number, line: number): number {
    this.#rows.push(line, time);
    return this.#rows.length - 1;
  }

  /** Returns the buffer of (row, value) pairs of a channel. */
  getChannelBuffer(index: number): PairBuffer {
    const buffer = this.#channels.get(index) ?? new PairBuffer();
    this.#channels.set(index, buffer);
    return buffer;
  }

  /** Returns the rows that were added since the previous call. */
  drain(): RowBatch {
    const channels = new Map<number, ChannelValues>();
    for (const [index, buffer] of this.#channels) {
      if (buffer.length === 0) continue;
      const { keys, values } = buffer.drain();
      channels.set(index, { rows: keys, values });
    }
    const { keys: lines, values: times } = this.#rows.drain();
    return { times, channels, getLine: lines[0] > 0 ? (row) => lines[row] : undefined };
  }
}
