import { getEntryIndex, getPackedLength, type SymmetricMatrix } from './symmetric';
import { workspaces } from './workspace';

/**
 * A symmetric matrix under the sweep operator. Once the predictors of a Gram matrix are swept, their block holds its
 * negated inverse, and their entries with a target hold the least-squares coefficients.
 */
export class Tableau implements Disposable {
  size: number;
  readonly #workspace = workspaces.acquire();
  readonly #stride: number;
  readonly #matrixAddress: number;
  readonly #scratchAddress: number;

  constructor({ size, stride, values }: SymmetricMatrix) {
    this.size = size;
    this.#stride = stride;
    this.#matrixAddress = this.#workspace.allocateZerosF64(values.length + stride);
    this.#scratchAddress = this.#workspace.allocateZerosF64(stride);
    this.#workspace.heap.float64.set(values, this.#matrixAddress / 8);
  }

  get(a: number, b: number): number {
    return this.#workspace.heap.float64[this.#matrixAddress / 8 + getEntryIndex(this.#stride, a, b)];
  }

  /** Adds a predictor to the fit, with `ridge` added to its diagonal entry. */
  sweep(pivot: number, ridge: number): void {
    this.#workspace.exports.sweepPivot(
      this.#matrixAddress,
      this.size,
      this.#stride,
      pivot,
      ridge,
      this.#scratchAddress,
    );
  }

  /**
   * Removes the predictor that contributes least, and moves the last one to its index, which is returned. The first
   * `targetCount` indices are targets, and the next is the constant, which is never removed.
   */
  dropLeastUsefulPredictor(targetCount: number): number {
    const { exports } = this.#workspace;
    const pivot = exports.findLeastUsefulPivot(this.#matrixAddress, this.size, this.#stride, targetCount);
    exports.dropPivot(this.#matrixAddress, this.size--, this.#stride, pivot, this.#scratchAddress);
    return pivot;
  }

  [Symbol.dispose](): void {
    this.#workspace[Symbol.dispose]();
  }
}

/** Returns the inverse of `matrix` + `ridge` I, as a packed lower triangle. */
export function invertSymmetric(matrix: SymmetricMatrix, ridge: number): Float64Array {
  const { size } = matrix;
  using tableau = new Tableau(matrix);
  for (let index = 0; index < size; index++) tableau.sweep(index, ridge);
  const triangle = new Float64Array(getPackedLength(size));
  for (let row = 0, offset = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) triangle[offset++] = -tableau.get(row, column);
  }
  return triangle;
}
