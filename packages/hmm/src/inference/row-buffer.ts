import type { HmmWorkspace } from '../kernels';

/** The maximum `window` or `lag` of a stream, in frames. */
export const MAX_BUFFERED_FRAMES = 100_000;

// Above this many values, one bulk copy is faster than a loop.
const MIN_BULK_COPY_LENGTH = 64;

/** The most recent rows of a table, oldest first. */
export class RowBuffer {
  /** The number of buffered rows. */
  rowCount = 0;
  readonly #values: Float64Array;

  constructor(
    readonly capacity: number,
    readonly rowLength: number,
  ) {
    this.#values = new Float64Array(capacity * rowLength);
  }

  /** Returns the address of space for `capacity` + 1 rows, or 0 if rows have no length. */
  allocate(workspace: HmmWorkspace): number {
    return this.rowLength && workspace.allocateF64((this.capacity + 1) * this.rowLength);
  }

  /** Copies the buffered rows to `address`, followed by one row of `table` if it is given. */
  copyTo(memory: Float64Array, address: number, table?: Float64Array, row = 0): void {
    const { rowLength } = this;
    const values = this.#values;
    const length = this.rowCount * rowLength;
    const offset = address >>> 3;
    if (length >= MIN_BULK_COPY_LENGTH)
      memory.set(length === values.length ? values : values.subarray(0, length), offset);
    else for (let index = 0; index < length; index++) memory[offset + index] = values[index];
    for (let index = 0; table && index < rowLength; index++)
      memory[offset + length + index] = table[row * rowLength + index];
  }

  /** Appends the row at `offset` in `table`, and drops the oldest if the buffer is full. */
  append(table: Float64Array | undefined, offset: number): void {
    const { rowLength, capacity } = this;
    if (capacity === 0 || table === undefined) return;
    const values = this.#values;
    if (this.rowCount < capacity) this.rowCount++;
    else if (capacity > 1) values.copyWithin(0, rowLength);
    const start = (this.rowCount - 1) * rowLength;
    for (let index = 0; index < rowLength; index++) values[start + index] = table[offset + index];
  }
}
