// Common spatial patterns, by equations 1 to 9 of the distillation paper.
import { clamp, range, sum } from '@mi/core';
import { Matrix } from 'ml-matrix';
import { runInBatches } from '../engine/batches';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';
import { computeWhitening, decomposeSymmetric } from '../linear-algebra/eigen';
import {
  addScaled,
  applyCongruenceTransform,
  computeTrace,
  getDominantSign,
  shrinkCovariance,
  toMatrix,
} from '../linear-algebra/matrices';

/** The sum of one class's normalized covariances. */
export interface ClassSum {
  trialCount: number;
  total: Matrix;
}

/** Sums the covariances, each divided by its trace (equation 1). A flat trial adds nothing. */
export function sumNormalizedCovariances(matrices: Float64Array[], channelCount: number): ClassSum {
  const total = new Float64Array(channelCount * channelCount);
  for (const matrix of matrices) {
    const trace = computeTrace(matrix);
    if (trace > 0) addScaled(total, matrix, 1 / trace);
  }
  return { trialCount: matrices.length, total: toMatrix(total, channelCount) };
}

/**
 * Returns the shrinkage of a prior equal to one white-noise sample per dimension. It matters for many channels and
 * few trials, and vanishes as `independentSampleCount` grows.
 */
export function computePriorShrinkage(rank: number, independentSampleCount: number): number {
  return rank / (rank + independentSampleCount);
}

/** Rows of `filters` are channel weights; rows of `patterns` are the corresponding scalp maps. */
export interface SpatialFilters {
  filters: number[][];
  patterns: number[][];
}

/**
 * Solves equations 2 to 7 for each class against the rest, in the subspace `axes`, and keeps `filtersPerEnd` filters from
 * each end of the eigenvalue spectrum. For two classes the second problem mirrors the first, and is omitted. All classes
 * share one `shrinkage`, since otherwise the directions of least variance would appear discriminative.
 */
export function fitOneVersusRest(
  classes: ClassSum[],
  axes: Matrix,
  shrinkage: number,
  filtersPerEnd: number,
): SpatialFilters[] {
  const totals = classes.map(({ total }) =>
    shrinkCovariance(applyCongruenceTransform(axes, total), shrinkage),
  );
  const totalTrialCount = sum(classes.map(({ trialCount }) => trialCount));
  // Whitening the sum over all trials gives the directions that whitening C₁ + C₂ would, and serves every problem.
  const pooledTotal = totals.reduce((accumulated, total) => Matrix.add(accumulated, total));
  const whitening = computeWhitening(decomposeSymmetric(pooledTotal));
  const extremeIndices = [
    ...range(filtersPerEnd),
    ...range(filtersPerEnd).map((row) => axes.rows - filtersPerEnd + row),
  ];
  return classes.slice(0, countProblems(classes.length)).map(({ trialCount }, index) => {
    const { values, vectors } = decomposeSymmetric(applyCongruenceTransform(whitening, totals[index]));
    const projection = vectors.subMatrixRow(extremeIndices).mmul(whitening);
    const patterns = projection.mmul(pooledTotal).mmul(axes);
    // Dividing by these makes w (C₁ + C₂) wᵀ equal 1, as equation 4 does.
    const scales = extremeIndices.map((eigenvalueIndex, row) => {
      const varianceFraction = clamp(values[eigenvalueIndex], 0, 1);
      return (
        getDominantSign(patterns.getRow(row)) *
        Math.sqrt(varianceFraction / trialCount + (1 - varianceFraction) / (totalTrialCount - trialCount))
      );
    });
    return {
      filters: projection.mmul(axes).divColumnVector(scales).to2DArray(),
      patterns: patterns.mulColumnVector(scales).to2DArray(),
    };
  });
}

/** Returns the number of one-versus-rest problems: 1 for two classes, else one per class. */
export function countProblems(classCount: number): number {
  return classCount === 2 ? 1 : classCount;
}

// Keeps the logarithm finite for a flat trial, and lies far below any variance in volts.
const MIN_VARIANCE = 1e-100;

/**
 * Computes equations 8 and 9: the logarithm of each filter's variance, with `normalize` as a fraction of its problem's total.
 * `filters` is [bandCount, problemCount, filterCount, channelCount], and `covariances` is
 * [trialCount, bandCount, channelCount, channelCount].
 */
export function computeLogVariances(
  covariances: Float64Array,
  filters: { data: Float64Array; shape: number[] },
  normalize: boolean,
): Float64Array {
  const [bandCount, problemCount, filtersPerProblem, channelCount] = filters.shape;
  const inputLength = bandCount * channelCount * channelCount;
  const outputLength = bandCount * problemCount * filtersPerProblem;
  const trialCount = covariances.length / inputLength;
  const features = new Float64Array(trialCount * outputLength);
  using workspace = acquireWorkspace();
  const filtersAddress = workspace.copyF64(filters.data);
  const scratchAddress = allocatePerThread(workspace, problemCount * filtersPerProblem * channelCount);
  runInBatches(workspace, {
    items: range(trialCount),
    inputLength,
    outputLength,
    load: (trial, input) => input.set(covariances.subarray(trial * inputLength, (trial + 1) * inputLength)),
    launch: (run, itemCount, inputAddress, outputAddress) =>
      run(
        workspace.exports.computeFilterVariances,
        itemCount,
        inputAddress,
        outputAddress,
        channelCount,
        bandCount,
        filtersAddress,
        problemCount * filtersPerProblem,
        scratchAddress,
      ),
    store: (trial, output) => features.set(output, trial * outputLength),
  });
  for (let start = 0; start < features.length; start += filtersPerProblem) {
    let total = 0;
    for (let index = start; index < start + filtersPerProblem; index++) {
      features[index] = Math.max(features[index], MIN_VARIANCE);
      total += features[index];
    }
    for (let index = start; index < start + filtersPerProblem; index++)
      features[index] = Math.log(features[index] / (normalize ? total : 1));
  }
  return features;
}
