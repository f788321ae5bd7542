import { workspaces } from '../kernels';
import type { MatrixFormat } from './layout';

// Eigenvalues below this fraction of the trace are lost to rounding when the matrix is stored.
const MIN_RELATIVE_EIGENVALUE = 1e-13;

/**
 * Replaces a covariance C by the lower triangular matrix W with W C Wᵀ = I.
 *
 * @returns ln det W, which is not finite unless C is positive definite.
 */
export function whitenInPlace({ isDiagonal, order }: MatrixFormat, covariance: Float64Array): number {
  if (isDiagonal) {
    let logDeterminant = 0;
    for (let index = 0; index < order; index++) {
      covariance[index] = 1 / Math.sqrt(covariance[index]);
      logDeterminant += Math.log(covariance[index]);
    }
    return logDeterminant;
  }
  using workspace = workspaces.acquire();
  const matrixAddress = workspace.copyF64(covariance);
  const logDeterminant = workspace.exports.computeWhitening(matrixAddress, order);
  covariance.set(workspace.viewF64(matrixAddress, covariance.length));
  return logDeterminant;
}

/**
 * Raises the eigenvalues of `covariance`, in units of `scale`, to `floor`, in place. This is the maximum-likelihood
 * covariance under that constraint, so expectation-maximization stays monotonic.
 *
 * @returns Whether an eigenvalue was below the floor.
 */
export function applyEigenvalueFloor(
  format: MatrixFormat,
  covariance: Float64Array,
  scale: readonly number[],
  floor: number,
): boolean {
  const { order, diagonalStride } = format;
  if (format.isDiagonal) {
    const isBelowFloor = scale.some((unit, index) => covariance[index] < floor * unit ** 2);
    for (let index = 0; index < order; index++)
      covariance[index] = Math.max(covariance[index], floor * scale[index] ** 2);
    return isBelowFloor;
  }
  const trace = scale.reduce(
    (total, unit, index) => total + covariance[index * diagonalStride] / unit ** 2,
    0,
  );
  const minEigenvalue = Math.max(floor, MIN_RELATIVE_EIGENVALUE * trace);
  const shifted = covariance.slice();
  for (let index = 0; index < order; index++)
    shifted[index * diagonalStride] -= minEigenvalue * scale[index] ** 2;
  if (Number.isFinite(whitenInPlace(format, shifted))) return false;

  const units = covariance.map((_, index) => scale[index % order] * scale[Math.floor(index / order)]);
  using workspace = workspaces.acquire();
  const matrixAddress = workspace.copyF64(covariance.map((value, index) => value / units[index]));
  const [correctionAddress, eigenvectorsAddress] = [
    workspace.allocateF64(units.length),
    workspace.allocateF64(units.length),
  ];
  workspace.exports.computeEigenvalueFloorCorrection(
    matrixAddress,
    order,
    minEigenvalue,
    correctionAddress,
    eigenvectorsAddress,
  );
  for (const [index, value] of workspace.viewF64(correctionAddress, units.length).entries())
    covariance[index] += value * units[index];
  return true;
}

/** Adds `weight` v vᵀ, or its diagonal, to the matrix at `offset` in `matrices`. */
export function addOuterProduct(
  { isDiagonal, order }: MatrixFormat,
  matrices: Float64Array,
  offset: number,
  vector: ArrayLike<number>,
  weight: number,
): void {
  for (let row = 0; row < order; row++) {
    if (isDiagonal) matrices[offset + row] += weight * (vector[row] * vector[row]);
    else
      for (let column = 0; column < order; column++)
        matrices[offset + row * order + column] += weight * (vector[row] * vector[column]);
  }
}
