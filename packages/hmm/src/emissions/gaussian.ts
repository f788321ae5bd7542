import type { Random } from '@mi/core';
import type { CovarianceType } from '@mi/gmm';
import { MixtureEstimator, MixtureLayout, MixtureMoments, type PackedMixtures } from '@mi/gmm/em';
import type { HmmWorkspace } from '../kernels';
import type { EmissionEstimator, Emissions, EstimatorContext } from './emissions';

// A Gaussian's exponential and bookkeeping cost about as much as this many multiply-adds.
const COST_PER_GAUSSIAN = 30;

function estimateCost({ matrixValueCount, gaussianCount }: MixtureLayout): number {
  return matrixValueCount + COST_PER_GAUSSIAN * gaussianCount;
}

/** One Gaussian mixture per state, whose means may be linear in regressors. */
export class GaussianEmissions implements Emissions {
  readonly kind = 'gaussian';
  readonly sumCount: number;
  readonly costPerFrame: number;

  constructor(readonly mixtures: PackedMixtures) {
    this.sumCount = MixtureMoments.countSums(mixtures.layout);
    this.costPerFrame = estimateCost(mixtures.layout);
  }

  load(workspace: HmmWorkspace): number {
    return this.mixtures.load(workspace);
  }

  sampleFeatures(state: number, random: Random, features: Float64Array): void {
    this.mixtures.sampleFeatures(state, random, features);
  }
}

/** The validated options of {@link createGaussianEstimator}. */
export interface GaussianSettings {
  mixtures?: number;
  covariance?: CovarianceType;
  prior: number;
  varianceFloor: number;
  frozen: readonly string[];
}

/** Returns the estimator of Gaussian mixtures, which are initialized from `context.init` or by k-means++. */
export function createGaussianEstimator(
  { functionName, stateCount, encoder, rows, assignment, scale, init }: EstimatorContext<GaussianEmissions>,
  { mixtures: componentCount = 1, covariance = 'diagonal', prior, varianceFloor, frozen }: GaussianSettings,
): EmissionEstimator<GaussianEmissions> {
  const { regressorCount, observedColumns } = encoder;
  const layout =
    init?.mixtures.layout ??
    new MixtureLayout(functionName, {
      stateCount,
      componentCount,
      dimensionCount: observedColumns.length,
      covariance,
      regressorCount,
    });
  const estimator = new MixtureEstimator(functionName, layout, { prior, varianceFloor, frozen, scale });
  const initializeMixtures = init
    ? () => estimator.applyVarianceFloor(init.mixtures)
    : estimator.createInitializer(rows, assignment);
  return {
    costPerFrame: estimateCost(layout),
    initialize: (random) => new GaussianEmissions(initializeMixtures(random)),
    update: ({ mixtures }, sums, notes) =>
      new GaussianEmissions(estimator.update(mixtures, MixtureMoments.fromSums(mixtures, sums), notes)),
    computeLogPrior: ({ mixtures }) => estimator.computeLogPrior(mixtures),
    countFreeParameters: ({ mixtures }) => estimator.countFreeParameters(mixtures),
  };
}
