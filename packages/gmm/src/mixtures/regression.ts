// The M-step for means that are linear in regressors: y = mean + A r + noise. A ridge regression gives A, and the
// moments of the residuals y - A r then give the mean and the covariance as they do without regressors.
import { MIN_EFFECTIVE_COUNT } from '../em/probability-table';
import { applyEigenvalueFloor, whitenInPlace } from './covariance';
import { createMatrixFormat } from './layout';
import type { MixtureMoments } from './moments';

// Makes collinear regressors solvable without a prior. It is relative to the count and the squared scale.
const MIN_REGRESSOR_VARIANCE = 1e-12;

/**
 * Solves A = S_yr (S_rr + prior diag(scale²))⁻¹ for each Gaussian, where S is its scatter matrix.
 *
 * @param previous The current coefficients, which a Gaussian without frames keeps.
 * @param scale The typical deviation of each regressor.
 * @returns [gaussianCount, dimensionCount, regressorCount].
 */
export function solveCoefficients(
  { layout, counts, scatters }: MixtureMoments,
  previous: Float64Array,
  scale: readonly number[],
  prior: number,
): Float64Array {
  const { regressorCount, dimensionCount, featureFormat } = layout;
  const format = createMatrixFormat(regressorCount, false);
  const coefficients = previous.slice();
  const whitening = new Float64Array(format.valueCount);
  for (const [gaussian, count] of counts.entries()) {
    if (count <= MIN_EFFECTIVE_COUNT) continue;
    const getScatterRow = (row: number) => {
      const start = gaussian * featureFormat.valueCount + row * featureFormat.order;
      return scatters.subarray(start, start + regressorCount);
    };
    for (let row = 0; row < regressorCount; row++) {
      whitening.set(getScatterRow(row), row * regressorCount);
      whitening[row * format.diagonalStride] += prior * scale[row] ** 2;
    }
    applyEigenvalueFloor(format, whitening, scale, MIN_REGRESSOR_VARIANCE * count);
    if (!Number.isFinite(whitenInPlace(format, whitening))) continue;
    for (let dimension = 0; dimension < dimensionCount; dimension++) {
      const crossScatter = getScatterRow(regressorCount + dimension);
      const start = (gaussian * dimensionCount + dimension) * regressorCount;
      coefficients.fill(0, start, start + regressorCount);
      // The inverse is Wᵀ W, with W lower triangular.
      for (let row = 0; row < regressorCount; row++) {
        let whitened = 0;
        for (let k = 0; k <= row; k++) whitened += whitening[row * regressorCount + k] * crossScatter[k];
        for (let k = 0; k <= row; k++)
          coefficients[start + k] += whitening[row * regressorCount + k] * whitened;
      }
    }
  }
  return coefficients;
}

/**
 * Computes the moments of the residuals y - A r. The scatters include the ridge term prior A diag(scale²) Aᵀ.
 *
 * @returns `means`, [gaussianCount, dimensionCount], and one scatter per Gaussian in `layout.covarianceFormat`.
 */
export function computeResidualMoments(
  moments: MixtureMoments,
  coefficients: Float64Array,
  scale: readonly number[],
  prior: number,
): { means: Float64Array; scatters: Float64Array } {
  const { gaussianCount, regressorCount, dimensionCount, featureFormat, covarianceFormat } = moments.layout;
  const { order } = featureFormat;
  const means = new Float64Array(gaussianCount * dimensionCount);
  const scatters = new Float64Array(gaussianCount * covarianceFormat.valueCount);
  const crossScatter = new Float64Array(order);
  for (let gaussian = 0; gaussian < gaussianCount; gaussian++) {
    const getCoefficientStart = (dimension: number) =>
      (gaussian * dimensionCount + dimension) * regressorCount;
    /** Multiplies the features at `start` by one row of [-A I]. */
    const computeResidual = (dimension: number, features: Float64Array, start: number) => {
      let residual = features[start + regressorCount + dimension];
      for (let k = 0, index = getCoefficientStart(dimension); k < regressorCount; k++)
        residual -= coefficients[index + k] * features[start + k];
      return residual;
    };
    const scatterOffset = gaussian * covarianceFormat.valueCount;
    for (let row = 0; row < dimensionCount; row++) {
      means[gaussian * dimensionCount + row] = computeResidual(row, moments.means, gaussian * order);
      for (let k = 0; k < order; k++)
        crossScatter[k] = computeResidual(
          row,
          moments.scatters,
          gaussian * featureFormat.valueCount + k * order,
        );
      for (let k = 0; k < regressorCount; k++)
        crossScatter[k] -= prior * scale[k] ** 2 * coefficients[getCoefficientStart(row) + k];
      scatters[scatterOffset + row * covarianceFormat.diagonalStride] = computeResidual(row, crossScatter, 0);
      for (let column = 0; !covarianceFormat.isDiagonal && column < row; column++) {
        const product = computeResidual(column, crossScatter, 0);
        scatters[scatterOffset + row * dimensionCount + column] = product;
        scatters[scatterOffset + column * dimensionCount + row] = product;
      }
    }
  }
  return { means, scatters };
}
