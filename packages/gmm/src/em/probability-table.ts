import { MiError, type NdArray, toNdArray } from '@mi/core';
import { readArrayOfShape } from './shaped-array';

// Accepts probabilities that were rounded to three or four decimals.
const SUM_TOLERANCE = 2e-3;
// A row this close to 1 is not renormalized, so that a saved model loads bit for bit.
const ROUNDING_TOLERANCE = 1e-12;

/** An expected count below which the data do not determine a parameter. */
export const MIN_EFFECTIVE_COUNT = 1e-9;

/** An immutable array of categorical distributions along its last axis, such as mixture weights or transitions. */
export class ProbabilityTable {
  /** Wraps row-major `values`, whose rows must sum to 1, without copying. */
  constructor(
    readonly values: Float64Array,
    readonly shape: readonly number[],
  ) {}

  /**
   * Validates and copies the argument `name` of `functionName`. Rows within 0.002 of 1 are renormalized.
   *
   * @throws `SHAPE_MISMATCH` unless `input` has `shape`; `INVALID_INPUT` for a negative entry or another row sum.
   */
  static read(
    functionName: string,
    name: string,
    input: unknown,
    shape: readonly number[],
  ): ProbabilityTable {
    const table = new ProbabilityTable(readArrayOfShape(functionName, name, input, shape), shape);
    const { values, rowLength } = table;
    for (let start = 0; start < values.length; start += rowLength) {
      let total = 0;
      let minimum = 0;
      for (let index = start; index < start + rowLength; index++) {
        total += values[index];
        minimum = Math.min(minimum, values[index]);
      }
      if (minimum < 0 || Math.abs(total - 1) > SUM_TOLERANCE) {
        const rowName = shape.length > 1 ? `${name}[${start / rowLength}]` : name;
        const actual = minimum < 0 ? `the entry ${minimum}` : `a sum of ${total}`;
        const message = `${rowName} must be probabilities that sum to 1, got ${actual}`;
        throw new MiError('INVALID_INPUT', functionName, message);
      }
      if (Math.abs(total - 1) > ROUNDING_TOLERANCE)
        for (let index = start; index < start + rowLength; index++) values[index] /= total;
    }
    return table;
  }

  get rowLength(): number {
    return this.shape[this.shape.length - 1];
  }

  /** Returns a view of one distribution. */
  getRow(row: number): Float64Array {
    return this.values.subarray(row * this.rowLength, (row + 1) * this.rowLength);
  }

  /** Returns a copy that the caller owns. */
  toNdArray(): NdArray {
    return toNdArray(this.values.slice(), this.shape);
  }

  /**
   * Returns the posterior mode (equation 4). Zeros stay zero, and a row without counts keeps its values.
   *
   * @param counts The expected count of each outcome, in the layout of `values`.
   * @param pseudocount The Dirichlet prior's addition to each count.
   */
  update(counts: Float64Array, pseudocount: number): ProbabilityTable {
    const { values, rowLength } = this;
    const updated = new Float64Array(values.length);
    for (let start = 0; start < values.length; start += rowLength) {
      let total = 0;
      for (let index = start; index < start + rowLength; index++) {
        if (values[index] > 0) updated[index] = counts[index] + pseudocount;
        total += updated[index];
      }
      for (let index = start; index < start + rowLength; index++)
        updated[index] = total > MIN_EFFECTIVE_COUNT ? updated[index] / total : values[index];
    }
    return new ProbabilityTable(updated, this.shape);
  }

  /** Returns the log-density of the Dirichlet prior that {@link ProbabilityTable.update} applies, up to a constant. */
  computeLogPrior(pseudocount: number): number {
    let total = 0;
    for (const probability of this.values) if (probability > 0) total += Math.log(probability);
    return pseudocount * total;
  }

  /** Counts the entries that are neither 0 nor determined by their row's sum. */
  countFreeParameters(): number {
    const rowCount = this.values.length / this.rowLength;
    return this.values.reduce((count, probability) => count + Number(probability > 0), -rowCount);
  }
}
