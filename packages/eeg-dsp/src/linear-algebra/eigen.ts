// The symmetric eigendecomposition, and the matrix functions that are built on it.
import { MiError, range } from '@mi/core';
import type { Matrix } from 'ml-matrix';
import { runInBatches } from '../engine/batches';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';
import { isAllFinite } from '../finite';
import { argsortDescending, multiplyMatrices, toMatrix, toRowMajor } from './matrices';

// Rounding to float32 leaves about 1e-14 of the variance in a null direction.
const RANK_TOLERANCE = 1e-10;
const MIN_RELATIVE_VARIANCE = 1e-20;
const MIN_RELATIVE_EIGENVALUE = 1e-14;

export interface Eigendecomposition {
  /** In descending order. */
  values: number[];
  /** One eigenvector per row. */
  vectors: Matrix;
}

/**
 * Decomposes a symmetric matrix.
 *
 * @throws `NON_FINITE` if an entry is not finite, as when the square of a finite input overflows.
 */
export function decomposeSymmetric(matrix: Matrix): Eigendecomposition {
  const size = matrix.rows;
  const entries = toRowMajor(matrix);
  if (!isAllFinite(entries)) {
    throw new MiError(
      'NON_FINITE',
      'eigendecomposition',
      'a covariance overflows; data must be in microvolts',
    );
  }
  using workspace = acquireWorkspace();
  const matrixAddress = workspace.copyF64(entries);
  const valuesAddress = workspace.allocateF64(size);
  const scratchAddress = workspace.allocateF64(workspace.exports.getEigenScratchLength(size));
  workspace.exports.decomposeSymmetric(matrixAddress, size, valuesAddress, scratchAddress);
  const values = workspace.viewF64(valuesAddress, size);
  const order = argsortDescending(values);
  return {
    values: order.map((index) => values[index]),
    vectors: toMatrix(workspace.viewF64(matrixAddress, size * size), size).subMatrixRow(order),
  };
}

function floorEigenvalues(values: number[]): number[] {
  return values.map((value) => Math.max(value, MIN_RELATIVE_EIGENVALUE * values[0], Number.MIN_VALUE));
}

/** Returns the symmetric matrix with the eigenvectors of `matrix` and the eigenvalues that `map` returns. */
export function mapEigenvalues(matrix: Matrix, map: (values: number[]) => number[]): Matrix {
  const { values, vectors } = decomposeSymmetric(matrix);
  return multiplyMatrices(vectors.transpose().mulRowVector(map(values)), vectors);
}

/** Raises a positive definite matrix to a power, such as -0.5. */
export function computeMatrixPower(matrix: Matrix, exponent: number): Matrix {
  return mapEigenvalues(matrix, (values) => floorEigenvalues(values).map((value) => value ** exponent));
}

/**
 * Computes log(W C Wᵀ) for each covariance C, on all threads.
 *
 * @param whitening W, [size, size].
 * @param covariances Finite, row-major and positive semidefinite, each [size, size].
 * @param consume Receives each index and logarithm in order. The array is valid only during the call.
 */
export function forEachWhitenedLogarithm(
  whitening: Matrix,
  covariances: readonly Float64Array[],
  consume: (index: number, logarithm: Float64Array) => void,
): void {
  const size = whitening.rows;
  using workspace = acquireWorkspace();
  const whiteningAddress = workspace.copyF64(toRowMajor(whitening));
  const transposedAddress = workspace.copyF64(toRowMajor(whitening.transpose()));
  const scratchLength = workspace.exports.getEigenScratchLength(size);
  const scratchAddress = allocatePerThread(workspace, scratchLength);
  runInBatches(workspace, {
    items: range(covariances.length),
    inputLength: size * size,
    relativeCost: size / 4,
    minBatchSize: 2 * workspace.kernels.threads,
    load: (index, input) => input.set(covariances[index]),
    launch: (run, itemCount, matricesAddress) =>
      run(
        workspace.exports.computeWhitenedLogarithms,
        itemCount,
        matricesAddress,
        whiteningAddress,
        transposedAddress,
        size,
        MIN_RELATIVE_EIGENVALUE,
        scratchAddress,
      ),
    store: consume,
  });
}

/** Returns a matrix P for which P C Pᵀ is the identity, given the decomposition of C. */
export function computeWhitening({ values, vectors }: Eigendecomposition): Matrix {
  return vectors.clone().divColumnVector(floorEigenvalues(values).map(Math.sqrt));
}

/** Estimates the rank from the correlation matrix, so that it depends on neither units nor one channel's amplitude. */
function estimateRank(covariance: Matrix): number {
  const variances = covariance.diag();
  const flatThreshold = MIN_RELATIVE_VARIANCE * Math.max(...variances);
  const scales = variances.map((variance) => (variance > flatThreshold ? variance ** -0.5 : 0));
  const { values } = decomposeSymmetric(covariance.clone().mulRowVector(scales).mulColumnVector(scales));
  return values.filter((value) => value > RANK_TOLERANCE * values[0]).length;
}

/**
 * Finds the principal axes that the data span. There are fewer than channels after an average reference or ICA.
 *
 * @param covariance [channelCount, channelCount].
 * @param maxRank The maximum number of axes.
 * @throws `INSUFFICIENT_DATA` if the rank is 0.
 */
export function findDataSubspace(
  functionName: string,
  covariance: Matrix,
  maxRank = Number.POSITIVE_INFINITY,
): Eigendecomposition {
  const rank = Math.min(estimateRank(covariance), maxRank);
  if (rank === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'every EEG channel is flat');
  const { values, vectors } = decomposeSymmetric(covariance);
  return { values: values.slice(0, rank), vectors: vectors.subMatrixRow(range(rank)) };
}
