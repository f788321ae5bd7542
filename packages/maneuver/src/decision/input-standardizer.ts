import { mean, Scaler } from '@mi/core';

/** Which inputs each member of a decision layer reads. */
export interface DecisionLayout {
  /** The number of values in a row. */
  inputCount: number;
  /** The columns that the RBF network reads. It gets few, because distances lose their meaning in many dimensions. */
  networkColumns: readonly number[];
  /** Absent if the layer has no logistic regression. */
  regression?: {
    columns: readonly number[];
    /** For each of `columns`, the inverse prior variance of its weights. */
    precisions: readonly number[];
    /** One of `columns`, whose product with each of them is an input too, so that the weights can change with it. */
    interactionColumn?: number;
  };
}

/** Standardized inputs are clamped to this magnitude, which limits the influence of outliers. */
const MAX_Z_SCORE = 5;

/** Fits a scaler to rows in which NaN is a missing value. */
export function fitInputScaler(rows: readonly Float64Array[]): Scaler {
  if (!rows.some((row) => row.includes(Number.NaN))) return Scaler.fit(rows);
  const means = rows[0].map((_, column) => mean(rows.map((row) => row[column]).filter(Number.isFinite)) || 0);
  return Scaler.fit(
    rows.map((row) => row.map((value, column) => (Number.isNaN(value) ? means[column] : value))),
  );
}

/** Standardizes a row of inputs for the RBF network and for the regression. A missing input becomes its mean. */
export class InputStandardizer {
  readonly networkInputs: Float64Array;
  /** A constant, the standardized columns, and their interactions if the layout has them. */
  readonly regressionInputs: Float64Array;
  readonly #offsets: Float64Array;
  readonly #gains: Float64Array;
  readonly #networkColumns: Int32Array;
  readonly #regressionColumns: Int32Array;
  /** The index of the interaction column among the regression's columns, or -1. */
  readonly #interactionIndex: number;

  constructor({ networkColumns, regression }: DecisionLayout, { offset, scale }: Scaler) {
    this.#offsets = Float64Array.from(offset);
    this.#gains = Float64Array.from(scale, (value) => 1 / value);
    this.#networkColumns = Int32Array.from(networkColumns);
    this.#regressionColumns = Int32Array.from(regression?.columns ?? []);
    this.#interactionIndex = this.#regressionColumns.indexOf(regression?.interactionColumn ?? -1);
    const termsPerColumn = this.#interactionIndex < 0 ? 1 : 2;
    this.networkInputs = new Float64Array(networkColumns.length);
    this.regressionInputs = new Float64Array(1 + termsPerColumn * this.#regressionColumns.length).fill(1);
  }

  /** Fills `networkInputs` and `regressionInputs` from one row. */
  load(inputs: Float64Array): this {
    const { networkInputs, regressionInputs } = this;
    const columnCount = this.#regressionColumns.length;
    this.#standardize(inputs, this.#networkColumns, networkInputs, 0);
    this.#standardize(inputs, this.#regressionColumns, regressionInputs, 1);
    if (this.#interactionIndex < 0) return this;
    const factor = regressionInputs[1 + this.#interactionIndex];
    for (let index = 1; index <= columnCount; index++)
      regressionInputs[columnCount + index] = regressionInputs[index] * factor;
    return this;
  }

  #standardize(inputs: Float64Array, columns: Int32Array, output: Float64Array, offset: number): void {
    const offsets = this.#offsets;
    const gains = this.#gains;
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index];
      const zScore = (inputs[column] - offsets[column]) * gains[column];
      output[offset + index] =
        Math.abs(zScore) <= MAX_Z_SCORE ? zScore : MAX_Z_SCORE * Math.sign(zScore) || 0;
    }
  }
}
