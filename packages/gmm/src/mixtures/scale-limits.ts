// The default scale is that of all the data. If clusters are far apart, a prior or floor relative to it would widen them.
import { range, sum } from '@mi/core';
import type { MixtureLayout } from './layout';
import type { PackedMixtures } from './packed-mixtures';

// The maximum scale, in cluster deviations. The default prior then adds 0.001 * 30² = 0.9 variances to a scatter matrix.
const MAX_CLUSTER_DEVIATIONS = 30;
// With fewer frames per Gaussian, clusters are narrow by chance.
const MIN_FRAMES_PER_GAUSSIAN = 10;
// Clusters narrower than this fraction of the scale are repetitions of single values, which need the floor.
const DISCRETE_VALUE_THRESHOLD = 1e-7;

/**
 * Computes the maximum scale of each dimension, as a multiple of the clusters' pooled deviation without the prior.
 *
 * @param counts The expected frame count of each Gaussian.
 * @param scatters Their sums of squared residuals, one per Gaussian in `layout.covarianceFormat`.
 * @param scale The current scale of the observed dimensions.
 * @returns [dimensionCount], with Infinity where the data set no limit.
 */
export function computeScaleLimits(
  { gaussianCount, covarianceFormat: { valueCount, diagonalStride } }: MixtureLayout,
  counts: Float64Array,
  scatters: Float64Array,
  scale: readonly number[],
): number[] {
  const frameCount = sum(counts);
  return scale.map((unit, dimension) => {
    let scatter = 0;
    for (let gaussian = 0; gaussian < gaussianCount; gaussian++)
      scatter += scatters[gaussian * valueCount + dimension * diagonalStride];
    const deviation = Math.sqrt(scatter / frameCount);
    const isMeasured =
      frameCount >= MIN_FRAMES_PER_GAUSSIAN * gaussianCount && deviation > DISCRETE_VALUE_THRESHOLD * unit;
    return isMeasured ? MAX_CLUSTER_DEVIATIONS * deviation : Infinity;
  });
}

/**
 * Lowers a default scale to suit the clusters that a fit with it has found. Repeat the fit with the result from its
 * initialization, because EM does not separate clusters that the first fit has merged.
 *
 * @param mixtures The result of the last M-step.
 * @param columns The index in `scale` of each observed dimension. By default these are its last entries.
 * @returns The new scale, or `undefined` if it is unchanged.
 */
export function limitScale(
  scale: readonly number[],
  { scaleLimits = [] }: PackedMixtures,
  columns: readonly number[] = range(scale.length).slice(-scaleLimits.length),
): number[] | undefined {
  const limited = scale.map((unit, column) => Math.min(unit, scaleLimits[columns.indexOf(column)] ?? unit));
  return limited.some((unit, column) => unit < scale[column]) ? limited : undefined;
}
