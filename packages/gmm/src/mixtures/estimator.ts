import { MiError, mean, type Random, sum } from '@mi/core';
import { MIN_EFFECTIVE_COUNT } from '../em/probability-table';
import type { Sequences } from '../em/sequences';
import { addOuterProduct, applyEigenvalueFloor } from './covariance';
import { createClusterSummarizer, type StateAssignment } from './initialize';
import type { MixtureLayout } from './layout';
import type { MixtureMoments } from './moments';
import { PackedMixtures } from './packed-mixtures';
import { computeResidualMoments, solveCoefficients } from './regression';
import { computeScaleLimits } from './scale-limits';

/** The validated options of a {@link MixtureEstimator}. */
export interface EstimatorSettings {
  prior: number;
  varianceFloor: number;
  /** The typical deviation of each feature: the regressors, then the observed dimensions. */
  scale: readonly number[];
  /** Parameters that are not updated. `'means'` includes the regression coefficients. */
  frozen: readonly string[];
}

// A Gaussian with a lower expected frame count is reported as empty.
const EMPTY_GAUSSIAN_THRESHOLD = 0.01;

/** The initialization, M-step (equations 4 to 6), prior and variance floor of Gaussian mixtures with one layout. */
export class MixtureEstimator {
  readonly #functionName: string;
  readonly #layout: MixtureLayout;
  readonly #settings: EstimatorSettings;
  readonly #regressorScale: readonly number[];
  readonly #noiseScale: readonly number[];

  /** @throws `INVALID_OPTION` unless `settings.scale` has one entry per feature. */
  constructor(functionName: string, layout: MixtureLayout, settings: EstimatorSettings) {
    const { scale } = settings;
    if (scale.length !== layout.featureFormat.order) {
      const message = `scale must have ${layout.featureFormat.order} entries, one per dimension, got ${scale.length}`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    this.#functionName = functionName;
    this.#layout = layout;
    this.#settings = settings;
    this.#regressorScale = scale.slice(0, layout.regressorCount);
    const noiseScale = scale.slice(layout.regressorCount);
    if (layout.covariance === 'spherical')
      noiseScale.fill(Math.sqrt(mean(noiseScale.map((unit) => unit ** 2))));
    this.#noiseScale = noiseScale;
  }

  /**
   * Returns a function that initializes mixtures by k-means++ on a sample of frames.
   *
   * @param sequences Frames whose leading columns are the features.
   * @param assignment How the frames are divided among the states.
   */
  createInitializer(
    sequences: Sequences,
    assignment: StateAssignment = {},
  ): (random: Random) => PackedMixtures {
    const { dimensionCount, regressorCount, covarianceFormat } = this.#layout;
    const { prior, scale } = this.#settings;
    const summarizeClusters = createClusterSummarizer(this.#layout, sequences, assignment);
    return (random) => {
      const { weights, means, scatters, counts } = summarizeClusters(random);
      const coefficients = new Float64Array(means.length * regressorCount);
      return this.#buildMixtures({ weights, means, coefficients }, [], (covariance, gaussian) => {
        for (let index = 0; index < dimensionCount; index++) {
          const scatter =
            scatters[gaussian * dimensionCount + index] + prior * scale[regressorCount + index] ** 2;
          covariance[index * covarianceFormat.diagonalStride] = scatter / counts[gaussian];
        }
      });
    };
  }

  /** Returns `mixtures` with their covariances raised to the floor, so that EM from them is monotonic. */
  applyVarianceFloor(mixtures: PackedMixtures): PackedMixtures {
    if (this.#isFrozen('covariances')) return mixtures;
    return this.#buildMixtures(mixtures, [], (covariance, gaussian) =>
      covariance.set(mixtures.getCovariance(gaussian)),
    );
  }

  /**
   * Runs the M-step. Parameters that `moments` do not determine keep their values.
   *
   * @param notes Receives a message for each empty Gaussian and each covariance at the floor.
   * @returns The mixtures that maximize the expected log-likelihood plus the log prior.
   * @throws `NON_FINITE` if a covariance overflows.
   */
  update(mixtures: PackedMixtures, moments: MixtureMoments, notes: string[]): PackedMixtures {
    const layout = this.#layout;
    const { dimensionCount, regressorCount, covarianceFormat } = layout;
    const { valueCount, diagonalStride } = covarianceFormat;
    const { prior } = this.#settings;
    const { counts } = moments;
    for (const [gaussian, count] of counts.entries()) {
      if (count < EMPTY_GAUSSIAN_THRESHOLD)
        notes.push(`no frame is assigned to ${layout.describeGaussian(gaussian)}`);
    }

    const weights = this.#isFrozen('weights') ? mixtures.weights : mixtures.weights.update(counts, prior);
    const coefficients =
      regressorCount === 0 || this.#isFrozen('means')
        ? mixtures.coefficients
        : solveCoefficients(moments, mixtures.coefficients, this.#regressorScale, prior);
    const residuals =
      regressorCount === 0
        ? moments
        : computeResidualMoments(moments, coefficients, this.#regressorScale, prior);
    const means = this.#isFrozen('means')
      ? mixtures.means
      : residuals.means.map((value, index) =>
          counts[Math.floor(index / dimensionCount)] > MIN_EFFECTIVE_COUNT ? value : mixtures.means[index],
        );
    if (this.#isFrozen('covariances')) {
      const { covariances } = mixtures;
      return new PackedMixtures(this.#functionName, layout, { weights, means, covariances, coefficients });
    }

    const meanOffset = new Float64Array(dimensionCount);
    const scaleLimits = computeScaleLimits(layout, counts, residuals.scatters, this.#noiseScale);
    return this.#buildMixtures(
      { weights, means, coefficients, scaleLimits },
      notes,
      (covariance, groupStart) => {
        let totalCount = prior;
        for (let index = 0; index < dimensionCount; index++)
          covariance[index * diagonalStride] = prior * this.#noiseScale[index] ** 2;
        for (let gaussian = groupStart; gaussian < groupStart + layout.tiedGroupSize; gaussian++) {
          totalCount += counts[gaussian];
          for (let index = 0; index < valueCount; index++)
            covariance[index] += residuals.scatters[gaussian * valueCount + index];
          for (let index = 0, start = gaussian * dimensionCount; index < dimensionCount; index++)
            meanOffset[index] = residuals.means[start + index] - means[start + index];
          addOuterProduct(covarianceFormat, covariance, 0, meanOffset, counts[gaussian]);
        }
        if (totalCount <= MIN_EFFECTIVE_COUNT) covariance.set(mixtures.getCovariance(groupStart));
        else for (let index = 0; index < valueCount; index++) covariance[index] /= totalCount;
      },
    );
  }

  /**
   * Returns the log prior, up to a constant: Dirichlet on the weights, the likelihood of `prior` pseudo-frames with
   * standard deviation `scale` on each covariance, and the corresponding matrix-normal term on the coefficients.
   */
  computeLogPrior(mixtures: PackedMixtures): number {
    const { prior } = this.#settings;
    if (prior === 0) return 0;
    const { gaussianCount, regressorCount, tiedGroupSize, featureFormat } = this.#layout;
    const scale = [...this.#regressorScale, ...this.#noiseScale];
    const logVolume = sum(this.#noiseScale.map(Math.log));
    let total = 0;
    for (let gaussian = 0; gaussian < gaussianCount; gaussian++) {
      // A tied covariance counts once, but each of its Gaussians has its own coefficients.
      const isGroupStart = gaussian % tiedGroupSize === 0;
      const columnCount = isGroupStart ? featureFormat.order : regressorCount;
      const whitening = mixtures.getWhitening(gaussian);
      let trace = 0;
      for (let start = 0; start < whitening.length; start += featureFormat.order) {
        for (let column = 0; column < columnCount; column++)
          trace += (whitening[start + column] * scale[column]) ** 2;
      }
      total += (isGroupStart ? mixtures.logDeterminants[gaussian] + logVolume : 0) - trace / 2;
    }
    return mixtures.weights.computeLogPrior(prior) + prior * total;
  }

  /** Counts the parameters that are neither frozen nor structural zeros. */
  countFreeParameters({ weights, means, coefficients }: PackedMixtures): number {
    const counts = {
      weights: weights.countFreeParameters(),
      means: means.length + coefficients.length,
      covariances: this.#layout.countCovarianceParameters(),
    };
    return sum(Object.entries(counts).map(([name, count]) => (this.#isFrozen(name) ? 0 : count)));
  }

  #isFrozen(name: string): boolean {
    return this.#settings.frozen.includes(name);
  }

  /** Calls `estimateCovariance` once per group of tied Gaussians, and applies the variance floor to its result. */
  #buildMixtures(
    parts: Pick<PackedMixtures, 'weights' | 'means' | 'coefficients' | 'scaleLimits'>,
    notes: string[],
    estimateCovariance: (covariance: Float64Array, groupStart: number) => void,
  ): PackedMixtures {
    const layout = this.#layout;
    const { gaussianCount, tiedGroupSize, covarianceFormat } = layout;
    const { valueCount } = covarianceFormat;
    const covariances = new Float64Array(gaussianCount * valueCount);
    for (let groupStart = 0; groupStart < gaussianCount; groupStart += tiedGroupSize) {
      const covariance = covariances.subarray(groupStart * valueCount, (groupStart + 1) * valueCount);
      estimateCovariance(covariance, groupStart);
      if (!Number.isFinite(sum(covariance))) {
        const message = `the covariance of ${layout.describeGaussian(groupStart)} overflows; the data must be in the units of the model`;
        throw new MiError('NON_FINITE', this.#functionName, message);
      }
      if (layout.covariance === 'spherical' && covariance.some((variance) => variance !== covariance[0]))
        covariance.fill(mean(covariance));
      if (applyEigenvalueFloor(covarianceFormat, covariance, this.#noiseScale, this.#settings.varianceFloor))
        notes.push(`the covariance of ${layout.describeGaussian(groupStart)} is at the variance floor`);
      for (let gaussian = groupStart + 1; gaussian < groupStart + tiedGroupSize; gaussian++)
        covariances.set(covariance, gaussian * valueCount);
    }
    const { weights, means, coefficients, scaleLimits } = parts;
    return new PackedMixtures(this.#functionName, layout, {
      weights,
      means,
      covariances,
      coefficients,
      scaleLimits,
    });
  }
}
