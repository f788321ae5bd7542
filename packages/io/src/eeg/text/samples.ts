import type { FileContext } from '../../file/context';
import { allocateSamples } from '../parsed-file';

/** Accumulates [rows, samples] data whose final length is only estimated. */
export class SampleBuffer {
  length = 0;
  #capacity = 0;
  #data: Float64Array = new Float64Array(0);

  constructor(
    readonly context: FileContext,
    readonly rowCount: number,
  ) {}

  /** Appends one array to each row. `progress` is the fraction of the input that they complete. */
  append(rows: Float64Array[], progress: number): void {
    const length = this.length + rows[0].length;
    if (length > this.#capacity) {
      // The excess is never written, so the operating system does not commit it.
      const estimate = progress < 1 ? Math.max((1.02 * length) / progress, 1.25 * this.#capacity) : length;
      const capacity = Math.ceil(estimate);
      const data = allocateSamples(this.context, this.rowCount, capacity);
      for (let row = 0; row < this.rowCount; row++) data.set(this.getRow(row), row * capacity);
      [this.#data, this.#capacity] = [data, capacity];
    }
    for (const [row, values] of rows.entries()) this.#data.set(values, row * this.#capacity + this.length);
    this.length = length;
  }

  getRow(row: number): Float64Array {
    return this.#data.subarray(row * this.#capacity, row * this.#capacity + this.length);
  }

  /** Removes the unused capacity between the rows, and returns them in row-major order. */
  compact(): Float64Array {
    for (let row = 1; row < this.rowCount && this.length < this.#capacity; row++) {
      this.#data.copyWithin(row * this.length, row * this.#capacity, row * this.#capacity + this.length);
    }
    this.#capacity = this.length;
    return this.#data.subarray(0, this.rowCount * this.length);
  }
}
