// The affine-invariant geometry of symmetric positive definite matrices. Arrays of matrices are row-major.
import { clamp, dot } from '@mi/core';
import type { Matrix } from 'ml-matrix';
import { computeMatrixPower, forEachWhitenedLogarithm, mapEigenvalues } from '../linear-algebra/eigen';
import { addScaled, computeTrace, multiplyMatrices, toMatrix } from '../linear-algebra/matrices';

const MIN_STEP_SIZE = 0.05;

/**
 * Estimates the oracle approximating shrinkage (Chen et al. 2010).
 *
 * @param covariance [size, size].
 * @param sampleCount The number of independent samples in the estimate.
 * @returns A shrinkage from 0 to 1.
 */
export function estimateOracleShrinkage(covariance: Float64Array, sampleCount: number): number {
  const squaredNorm = dot(covariance, covariance);
  const squaredTrace = computeTrace(covariance) ** 2;
  const distance = squaredNorm - squaredTrace / Math.sqrt(covariance.length);
  return distance > 0 ? clamp((squaredNorm + squaredTrace) / ((sampleCount + 1) * distance), 0, 1) : 1;
}

/**
 * Maps covariances to the tangent space at a reference R: the upper triangle of log(R^(-1/2) C R^(-1/2)), weighted
 * so that a vector's length is the Riemannian distance from R.
 *
 * @param whitening R^(-1/2), [size, size].
 * @param covariances Each [size, size].
 * @returns One vector of size (size + 1) / 2 values per covariance.
 */
export function computeTangentVectors(
  whitening: Matrix,
  covariances: readonly Float64Array[],
): Float64Array[] {
  const size = whitening.rows;
  const vectors = covariances.map(() => new Float64Array((size * (size + 1)) / 2));
  forEachWhitenedLogarithm(whitening, covariances, (index, logarithm) => {
    const vector = vectors[index];
    for (let row = 0, offset = 0; row < size; row++) {
      vector[offset++] = logarithm[row * size + row];
      for (let column = row + 1; column < size; column++)
        vector[offset++] = Math.SQRT2 * logarithm[row * size + column];
    }
  });
  return vectors;
}

/**
 * Computes the Karcher mean by Riemannian gradient descent, with Barzilai-Borwein step sizes.
 *
 * @param covariances At least one, each [size, size].
 * @returns The mean, the iteration count, and the norm of the last gradient as `residual`.
 */
export function computeRiemannianMean(
  covariances: readonly Float64Array[],
  { maxIterations, tolerance }: { maxIterations: number; tolerance: number },
) {
  const size = Math.sqrt(covariances[0].length);
  const arithmeticMean = new Float64Array(size * size);
  for (const covariance of covariances) addScaled(arithmeticMean, covariance, 1 / covariances.length);
  // Updating a factor of the mean's inverse transports gradients in parallel, so successive ones are comparable.
  let whitening = computeMatrixPower(toMatrix(arithmeticMean, size), -0.5);
  let coloring = computeMatrixPower(toMatrix(arithmeticMean, size), 0.5);
  let previousDirection: Float64Array | undefined;
  let [iterations, residual, stepSize] = [0, Number.POSITIVE_INFINITY, 1];
  while (iterations < maxIterations && residual >= tolerance) {
    const direction = new Float64Array(size * size);
    forEachWhitenedLogarithm(whitening, covariances, (_, logarithm) =>
      addScaled(direction, logarithm, 1 / covariances.length),
    );
    if (previousDirection) {
      const curvature = 1 - dot(direction, previousDirection) / residual ** 2;
      stepSize = curvature > 0 ? clamp(stepSize / curvature, MIN_STEP_SIZE, 1) : 1;
    }
    residual = Math.sqrt(dot(direction, direction));
    const exponentiate = (factor: number) =>
      mapEigenvalues(toMatrix(direction, size), (values) => values.map((value) => Math.exp(factor * value)));
    whitening = multiplyMatrices(exponentiate(-stepSize / 2), whitening);
    coloring = multiplyMatrices(coloring, exponentiate(stepSize / 2));
    previousDirection = direction;
    iterations++;
  }
  return { mean: multiplyMatrices(coloring, coloring.transpose()), iterations, residual };
}
