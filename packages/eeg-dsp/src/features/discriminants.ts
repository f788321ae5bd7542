// Fits the weights and biases of shrinkage LDA.
import { clamp, dot, MiError, sum } from '@mi/core';
import { addScaled, computeTrace } from '../linear-algebra/matrices';
import { computeSmallerGram, createRidgeSolver } from '../linear-algebra/ridge';
import type { Shrinkage } from './classes';

// Keeps the covariance invertible when features are collinear.
const MIN_SHRINKAGE = 1e-9;
// A standard deviation below this fraction of the mean is rounding error.
const MIN_RELATIVE_DEVIATION = 1e-12;

/** Linear class scores without priors: `weights` is [classCount][featureCount]. */
export interface Discriminants {
  weights: Float64Array[];
  biases: number[];
}

/** Returns the elementwise mean of at least one row. */
export function computeMeanRow(rows: Float64Array[]): Float64Array {
  const center = new Float64Array(rows[0].length);
  for (const row of rows) addScaled(center, row, 1 / rows.length);
  return center;
}

/** Returns `factor` times the elementwise product of `a` and `b`. */
function multiplyElements(a: Float64Array, b: Float64Array, factor = 1): Float64Array {
  const result = new Float64Array(a.length);
  for (let index = 0; index < a.length; index++) result[index] = factor * a[index] * b[index];
  return result;
}

function subtractElements(a: Float64Array, b: Float64Array): Float64Array {
  const result = a.slice();
  addScaled(result, b, -1);
  return result;
}

/** Estimates the shrinkage of Ledoit and Wolf (2004) from centered rows. */
function estimateLedoitWolfShrinkage(rows: Float64Array[]): number {
  const gram = computeSmallerGram(rows);
  const squaredNorm = dot(gram, gram) / rows.length ** 2;
  const variance = (sum(rows.map((row) => dot(row, row) ** 2)) / rows.length - squaredNorm) / rows.length;
  const distance = squaredNorm - (computeTrace(gram) / rows.length) ** 2 / rows[0].length;
  return distance > 0 ? clamp(variance / distance, 0, 1) : 1;
}

function computeClassStatistics(functionName: string, rows: Float64Array[], shrinkage: Shrinkage) {
  const mean = computeMeanRow(rows);
  const residuals = rows.map((row) => subtractElements(row, mean));
  const variances = computeMeanRow(residuals.map((row) => multiplyElements(row, row)));
  if (!Number.isFinite(sum(variances)))
    throw new MiError('NON_FINITE', functionName, "a feature's variance overflows; use smaller units");
  const scales = computeInverseDeviations(variances, mean);
  const classShrinkage =
    shrinkage === 'auto'
      ? estimateLedoitWolfShrinkage(residuals.map((row) => multiplyElements(row, scales)))
      : shrinkage;
  return { mean, residuals, variances, classShrinkage: Math.max(classShrinkage, MIN_SHRINKAGE) };
}

/** Returns the reciprocal of each feature's standard deviation, or 0 for a constant feature. */
function computeInverseDeviations(variances: Float64Array, means: Float64Array): Float64Array {
  return variances.map((variance, index) =>
    variance > (MIN_RELATIVE_DEVIATION * means[index]) ** 2 ? variance ** -0.5 : 0,
  );
}

/**
 * Fits each class's log-likelihood as a linear function. The shared covariance is the weighted mean of the class
 * covariances, each shrunk toward its own diagonal.
 *
 * @param rowsByClass The feature rows of each class.
 * @returns Weights of [classCount][featureCount], biases without priors, and each class's shrinkage.
 * @throws `NON_FINITE` if a variance overflows.
 */
export function fitDiscriminants(functionName: string, rowsByClass: Float64Array[][], shrinkage: Shrinkage) {
  const rowCount = sum(rowsByClass.map(({ length }) => length));
  const center = computeMeanRow(rowsByClass.flat());
  const classes = rowsByClass.map((rows) => computeClassStatistics(functionName, rows, shrinkage));
  const offsets = classes.map(({ mean }) => subtractElements(mean, center));
  const diagonal = new Float64Array(center.length);
  for (const [index, { residuals, variances, classShrinkage }] of classes.entries()) {
    addScaled(diagonal, variances, (classShrinkage * residuals.length) / rowCount);
    // This term ensures that a feature which is constant within each class still separates the classes.
    addScaled(diagonal, multiplyElements(offsets[index], offsets[index]), MIN_SHRINKAGE ** 2);
  }
  const totalVariances = computeMeanRow([
    ...classes.map(({ variances }) => variances),
    ...offsets.map((offset) => multiplyElements(offset, offset)),
  ]);
  const scales = computeInverseDeviations(totalVariances, center).map(
    (scale, feature) => scale && diagonal[feature] ** -0.5,
  );
  const solveRidge = createRidgeSolver(
    classes.flatMap(({ residuals, classShrinkage }) =>
      residuals.map((row) => multiplyElements(row, scales, Math.sqrt((1 - classShrinkage) / rowCount))),
    ),
  );
  const weights = solveRidge(
    1,
    offsets.map((offset) => multiplyElements(offset, scales)),
  ).map((solution) => multiplyElements(solution, scales));
  return {
    ...addBiases(weights, offsets, center),
    shrinkages: classes.map(({ classShrinkage }) => classShrinkage),
  };
}

function addBiases(weights: Float64Array[], offsets: Float64Array[], center: Float64Array): Discriminants {
  return { weights, biases: weights.map((row, index) => -dot(row, offsets[index]) / 2 - dot(row, center)) };
}

/**
 * Fits LDA with the pooled covariance shrunk toward a multiple of the identity, which suits features of one scale.
 *
 * @param rowsByClass The feature rows of each class.
 * @param ridges Each is added to the covariance as a multiple of the mean variance. They share one Gram matrix.
 * @returns The discriminants for each ridge.
 */
export function fitRidgeDiscriminants(
  rowsByClass: Float64Array[][],
  ridges: readonly number[],
): Discriminants[] {
  const rows = rowsByClass.flat();
  const center = computeMeanRow(rows);
  const means = rowsByClass.map(computeMeanRow);
  const offsets = means.map((mean) => subtractElements(mean, center));
  const residuals = rowsByClass.flatMap((members, index) =>
    members.map((row) => subtractElements(row, means[index])),
  );
  const sumSquares = (vectors: Float64Array[]) => sum(vectors.map((vector) => dot(vector, vector)));
  const meanScatter = (sumSquares(residuals) + MIN_SHRINKAGE * sumSquares(offsets)) / center.length || 1;
  const solveRidge = createRidgeSolver(residuals);
  return ridges.map((ridge) => {
    const weights = solveRidge(ridge * meanScatter, offsets).map((row) =>
      row.map((value) => value * rows.length * (1 + ridge)),
    );
    return addBiases(weights, offsets, center);
  });
}
