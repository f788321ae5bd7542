// Conversions and products of dense matrices.
import { MiError, range, toDense } from '@mi/core';
import { Matrix } from 'ml-matrix';
import { type BufferPair, runInBatches } from '../engine/batches';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';

// Not a power of two, so that the rows of a block map to different cache sets.
const GRAM_BLOCK_LENGTH = 264;

/** Copies row-major `values` into a matrix of `rowCount` rows. */
export function toMatrix(values: Float64Array, rowCount: number): Matrix {
  const columnCount = values.length / rowCount;
  const matrix = new Matrix(rowCount, columnCount);
  for (let row = 0; row < rowCount; row++) {
    for (let column = 0; column < columnCount; column++)
      matrix.set(row, column, values[row * columnCount + column]);
  }
  return matrix;
}

/** Copies the entries of `matrix` in row-major order. */
export function toRowMajor(matrix: Matrix): Float64Array {
  const { rows: rowCount, columns: columnCount } = matrix;
  const values = new Float64Array(rowCount * columnCount);
  for (let row = 0; row < rowCount; row++) {
    for (let column = 0; column < columnCount; column++)
      values[row * columnCount + column] = matrix.get(row, column);
  }
  return values;
}

/** Adds `factor` times `source` to `target`, over the length of `target`. */
export function addScaled(target: Float64Array, source: Float64Array, factor: number): void {
  const { length } = target;
  let index = 0;
  for (; index + 3 < length; index += 4) {
    target[index] += factor * source[index];
    target[index + 1] += factor * source[index + 1];
    target[index + 2] += factor * source[index + 2];
    target[index + 3] += factor * source[index + 3];
  }
  for (; index < length; index++) target[index] += factor * source[index];
}

/** Returns the dot product over the length of `a`. Four partial sums hide the latency of addition, which limits `dot` on long vectors. */
export function computeLongDot(a: Float64Array, b: Float64Array): number {
  const { length } = a;
  let [sum0, sum1, sum2, sum3] = [0, 0, 0, 0];
  let index = 0;
  for (; index + 3 < length; index += 4) {
    sum0 += a[index] * b[index];
    sum1 += a[index + 1] * b[index + 1];
    sum2 += a[index + 2] * b[index + 2];
    sum3 += a[index + 3] * b[index + 3];
  }
  for (; index < length; index++) sum0 += a[index] * b[index];
  return sum0 + sum1 + (sum2 + sum3);
}

/** Copies the lower triangle of a row-major square matrix to its upper triangle, and returns it. */
export function mirrorLowerTriangle(matrix: Float64Array): Float64Array {
  const size = Math.sqrt(matrix.length);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++) matrix[column * size + row] = matrix[row * size + column];
  }
  return matrix;
}

/**
 * Validates the field `name` of a saved model as a matrix.
 *
 * @throws `SHAPE_MISMATCH` unless it is non-empty and [rowCount, columnCount]; `NON_FINITE`.
 */
export function readMatrix(
  functionName: string,
  name: string,
  value: unknown,
  rowCount: number,
  columnCount: number,
): Matrix {
  const { data, shape } = toDense(functionName, name, value, { rank: 2 });
  if (data.length > 0 && shape[0] === rowCount && shape[1] === columnCount) return toMatrix(data, rowCount);
  throw new MiError(
    'SHAPE_MISMATCH',
    functionName,
    `${name} must have shape [${rowCount}, ${columnCount}], got [${shape.join(', ')}]`,
  );
}

/** Returns the product `left` × `right`, with the SIMD kernel. */
export function multiplyMatrices(left: Matrix, right: Matrix): Matrix {
  using workspace = acquireWorkspace();
  const length = left.rows * right.columns;
  const productAddress = workspace.allocateF64(length);
  const strideBytes = 8 * right.columns;
  const [leftAddress, rightAddress] = [left, right].map((matrix) => workspace.copyF64(toRowMajor(matrix)));
  workspace.exports.multiplyF64(
    leftAddress,
    rightAddress,
    strideBytes,
    productAddress,
    strideBytes,
    left.rows,
    left.columns,
    right.columns,
  );
  return toMatrix(workspace.viewF64(productAddress, length), left.rows);
}

/** Returns the dot product of every pair of `rows`, as a matrix. */
export function computeGramMatrix(rows: readonly Float64Array[]): Matrix {
  return toMatrix(computeRowProducts(rows), rows.length);
}

/** Returns the dot product of every pair of `rows`, as row-major [rowCount, rowCount]. */
export function computeRowProducts(rows: readonly Float64Array[]): Float64Array {
  const rowCount = rows.length;
  using workspace = acquireWorkspace();
  const sumsAddress = workspace.allocateZerosF64(rowCount * rowCount);
  const blockAddress = workspace.allocateF64(rowCount * GRAM_BLOCK_LENGTH);
  const block = workspace.viewF64(blockAddress, rowCount * GRAM_BLOCK_LENGTH);
  for (let start = 0; start < rows[0].length; start += GRAM_BLOCK_LENGTH) {
    for (const [index, row] of rows.entries())
      block.set(row.subarray(start, start + GRAM_BLOCK_LENGTH), index * GRAM_BLOCK_LENGTH);
    const blockLength = Math.min(GRAM_BLOCK_LENGTH, rows[0].length - start);
    workspace.exports.addRowProductsF64(
      blockAddress,
      blockAddress,
      8 * GRAM_BLOCK_LENGTH,
      sumsAddress,
      rowCount,
      rowCount,
      blockLength,
      true,
    );
  }
  return mirrorLowerTriangle(workspace.readF64(sumsAddress, rowCount * rowCount));
}

/** Returns W C Wᵀ, where W is `transform` and C is `covariance`. */
export function applyCongruenceTransform(transform: Matrix, covariance: Matrix): Matrix {
  return toMatrix(transformCovariances(transform, [toRowMajor(covariance)])[0], transform.rows);
}

/** Returns {@link applyCongruenceTransform} of each row-major covariance, in new arrays. */
export function transformCovariances(
  transform: Matrix,
  covariances: readonly Float64Array[],
): Float64Array[] {
  const pairs = covariances.map((input) => ({ input, output: new Float64Array(transform.rows ** 2) }));
  transformCovariancesInto(transform, pairs);
  return pairs.map(({ output }) => output);
}

/** Writes {@link applyCongruenceTransform} of each row-major input into its output. */
export function transformCovariancesInto(transform: Matrix, pairs: readonly BufferPair[]): void {
  const { rows: rowCount, columns: columnCount } = transform;
  using workspace = acquireWorkspace();
  const transformAddress = workspace.copyF64(toRowMajor(transform));
  const transposedAddress = workspace.copyF64(toRowMajor(transform.transpose()));
  const scratchAddress = allocatePerThread(workspace, rowCount * columnCount);
  runInBatches(workspace, {
    items: pairs,
    inputLength: columnCount * columnCount,
    outputLength: rowCount * rowCount,
    load: ({ input }, matrix) => matrix.set(input),
    launch: (run, itemCount, inputAddress, outputAddress) =>
      run(
        workspace.exports.applyCongruenceTransforms,
        itemCount,
        inputAddress,
        outputAddress,
        transformAddress,
        transposedAddress,
        rowCount,
        columnCount,
        scratchAddress,
      ),
    store: ({ output }, matrix) => output.set(matrix),
  });
}

/** Returns the trace of a row-major square matrix. */
export function computeTrace(matrix: Float64Array): number {
  const step = Math.sqrt(matrix.length) + 1;
  let trace = 0;
  for (let index = 0; index < matrix.length; index += step) trace += matrix[index];
  return trace;
}

/** Replaces a row-major covariance C by (1 - shrinkage) C + shrinkage (trace C / size) I, and returns it. */
export function shrinkInPlace(covariance: Float64Array, shrinkage: number): Float64Array {
  const size = Math.sqrt(covariance.length);
  const ridge = (shrinkage * computeTrace(covariance)) / size;
  for (let index = 0; index < covariance.length; index++) covariance[index] *= 1 - shrinkage;
  for (let index = 0; index < covariance.length; index += size + 1) covariance[index] += ridge;
  return covariance;
}

/** Returns a copy of `covariance` that is shrunk as by {@link shrinkInPlace}. */
export function shrinkCovariance(covariance: Matrix, shrinkage: number): Matrix {
  return toMatrix(shrinkInPlace(toRowMajor(covariance), shrinkage), covariance.rows);
}

/** Returns the indices that sort `values` in descending order. */
export function argsortDescending(values: ArrayLike<number>): number[] {
  return range(values.length).sort((a, b) => values[b] - values[a]);
}

/** Returns the sign of the entry with the largest magnitude, which resolves the sign ambiguity of a decomposition. */
export function getDominantSign(values: readonly number[]): number {
  return Math.max(...values) >= -Math.min(...values) ? 1 : -1;
}
