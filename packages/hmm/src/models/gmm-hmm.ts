import {
  type Array1d,
  type Array2d,
  type Array3d,
  dot,
  type Envelope,
  getShape,
  MiError,
  type NdArray,
  range,
  readOptions,
  rule,
  toNdArray,
  toNested,
} from '@mi/core';
import {
  type CovarianceType,
  type FitReport,
  GaussianMixture,
  type MixtureParameters,
  type NestedArray,
} from '@mi/gmm';
import { emRules, limitScale, MixtureEstimator, MixtureMoments, PackedMixtures } from '@mi/gmm/em';
import { TransitionEstimator } from '../chain/transition-estimator';
import { GaussianEmissions } from '../emissions/gaussian';
import { type ColumnRoles, createRegressorRules } from '../frames/frame-encoder';
import { createAnnotationRules, type SequenceAnnotations, TrainingSet } from '../frames/training-set';
import { checkScaleLength, resolveScale } from '../training/baum-welch';
import { ExpectationRunner } from '../training/expectation';
import { fitGaussianHmm } from '../training/gaussian-fit';
import {
  checkChainConflicts,
  createTrainingRules,
  createUpdateRules,
  type ThreadOptions,
  type TrainingOptions,
  type UpdateOptions,
} from '../training/options';
import { HmmStatistics } from '../training/statistics';
import { HiddenMarkovModel, type PredictNextOptions, type SampleOptions } from './hidden-markov-model';
import { convertChain, convertMixtures, type HmmlearnAttributes } from './hmmlearn';
import { createInitRule, readParameterFields } from './model-definition';
import {
  type ChainParameters,
  createChainRules,
  HmmParameters,
  readChainParameters,
  type SavedChain,
} from './parameters';

/** A chain and a mixture per state: `weights`, `means` and `covariances` are indexed [state][mixture]... */
export interface GmmHmmParameters extends ChainParameters, MixtureParameters, ColumnRoles {
  /**
   * [states, mixtures, observed dimensions, regressors]; 0 by default. A Gaussian's mean is its entry of `means` plus
   * these times the centered regressors: the observed columns at lag 1, lag 2 and so on, then `emissionInputs`.
   */
  coefficients?: NestedArray;
}

/** The options of {@link GmmHmm.fit}. */
export interface GmmHmmOptions extends TrainingOptions {
  /** The initial model, instead of k-means++. It determines the structure, and its zero probabilities stay zero. */
  init?: GmmHmm;
}

/** The predictive distribution of the frame after a sequence. */
export interface NextFrame {
  /** The probability of each state. */
  probabilities: number[];
  /** The expected values of the observed columns. */
  mean: number[];
  /** Their distribution, with one component per Gaussian of each state. */
  mixture: GaussianMixture;
}

/** The JSON form of a {@link GmmHmm}: format `@mi/hmm/gmm-hmm`, version 1. */
export interface SavedGmmHmm extends Envelope, SavedChain {
  covariance: CovarianceType;
  weights: number[][];
  means: number[][][];
  covariances: number[][] | number[][][] | number[][][][];
  autoregressiveOrder?: number;
  emissionInputs?: number[];
  coefficients?: number[][][][];
  report?: FitReport;
}

const MIN_UPDATE_FRAME_COUNT = 1e-9;

function serializeParameters(
  parameters: HmmParameters<GaussianEmissions>,
): Omit<SavedGmmHmm, keyof Envelope> {
  const { mixtures } = parameters.emissions;
  const { autoregressiveOrder, emissionInputs, regressorCount } = parameters.encoder;
  return {
    covariance: mixtures.layout.covariance,
    weights: toNested(mixtures.copyParameter('weights')),
    means: toNested(mixtures.copyParameter('means')),
    covariances: toNested(mixtures.copyParameter('covariances')),
    ...(regressorCount > 0 && {
      autoregressiveOrder,
      emissionInputs: [...emissionInputs],
      coefficients: toNested<number[][][][]>(mixtures.copyParameter('coefficients')),
    }),
    ...parameters.serializeChain(),
  };
}

const DEFINITION = {
  className: 'GmmHmm',
  envelope: { format: '@mi/hmm/gmm-hmm', version: 1 },
  createParameterRules: () => ({
    ...createChainRules(),
    ...emRules.createMixtureRules(),
    ...createRegressorRules(),
    coefficients: rule.required<NestedArray>().optional(),
  }),
  serializeParameters,
};

/**
 * A hidden Markov model whose states emit Gaussian mixtures. A sequence is [frames, dimensions], and a missing value is
 * marginalized. With `autoregressiveOrder`, `emissionInputs` and `transitionInputs`, it is an autoregressive
 * input-output HMM (AIO-HMM).
 */
export class GmmHmm extends HiddenMarkovModel<Array1d, Array2d, GaussianEmissions, SavedGmmHmm> {
  /**
   * @throws `INVALID_INPUT` for rows that are not probabilities or a covariance that is not symmetric positive definite;
   * `AMBIGUOUS_INPUT` if `covariance` is absent and cannot be inferred; `SHAPE_MISMATCH`.
   */
  constructor(parameters: GmmHmmParameters) {
    const functionName = DEFINITION.className;
    const fields = readParameterFields(DEFINITION, parameters);
    const { transitions, encoder } = readChainParameters(
      functionName,
      fields,
      getShape(fields.means)[2] || 1,
    );
    const mixtures = PackedMixtures.read(
      functionName,
      fields,
      transitions.stateCount,
      encoder.regressorCount,
    );
    super(DEFINITION, new HmmParameters(transitions, new GaussianEmissions(mixtures), encoder), {
      columnCount: encoder.columnCount,
    });
  }

  /**
   * Fits a model by the Baum-Welch algorithm.
   *
   * @param sequences Arrays of [frames, dimensions], which may differ in length. Their order has no effect.
   * @returns The model, with its `report`.
   * @throws `INSUFFICIENT_DATA` for a dimension without values; `INVALID_OPTION` for an option that conflicts with
   * `init`; `INVALID_INPUT` for `stateLabels` that the topology forbids; `LIMIT_EXCEEDED` for values above 1e140.
   */
  static fit(sequences: Array3d, options?: GmmHmmOptions): GmmHmm & { report: FitReport } {
    const functionName = 'GmmHmm.fit';
    const { init, ...settings } = readOptions(functionName, options, {
      ...createTrainingRules(),
      init: createInitRule<GmmHmm>(DEFINITION.className, GmmHmm),
    });
    if (init) {
      const { mixtures, covariance, autoregressiveOrder, emissionInputs } = init;
      checkChainConflicts(functionName, settings, init.parameters, {
        mixtures,
        covariance,
        autoregressiveOrder,
        emissionInputs,
      });
    }
    const data = TrainingSet.read(
      functionName,
      sequences,
      { columnCount: init?.dimensions },
      settings,
    ).toCanonicalOrder();
    const scale = resolveScale(functionName, data.sequences, settings.scale);
    const runFit = (columnScale: readonly number[]) =>
      fitGaussianHmm(functionName, data, settings, columnScale, init?.parameters);
    const firstFit = runFit(scale);
    const { emissions, encoder } = firstFit.model;
    const limitedScale = !settings.scale && limitScale(scale, emissions.mixtures, encoder.observedColumns);
    return GmmHmm.fromFit(limitedScale ? runFit(limitedScale) : firstFit);
  }

  /**
   * Wraps the result of `fitGaussianHmm`.
   * @hidden
   */
  static fromFit({ model, report }: ReturnType<typeof fitGaussianHmm>): GmmHmm & { report: FitReport } {
    return new GmmHmm(serializeParameters(model)).withReport(report);
  }

  /**
   * Loads the result of {@link GmmHmm.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON(json: unknown): GmmHmm {
    return HiddenMarkovModel.loadSaved(DEFINITION, json, GmmHmm);
  }

  /**
   * Converts an hmmlearn `GaussianHMM` or `GMMHMM`. A tied `GaussianHMM` becomes one with equal full covariances.
   *
   * @param attributes `startprob_`, `transmat_`, `means_`, `covars_`, `covariance_type` and, for a `GMMHMM`, `weights_`.
   * @throws As the constructor does.
   */
  static fromHmmlearn(attributes: HmmlearnAttributes): GmmHmm {
    const functionName = 'GmmHmm.fromHmmlearn';
    return new GmmHmm({
      ...convertChain(functionName, attributes),
      ...convertMixtures(functionName, attributes),
    });
  }

  /** The number of Gaussians per state. */
  get mixtures(): number {
    return this.#mixtures.layout.componentCount;
  }

  get covariance(): CovarianceType {
    return this.#mixtures.layout.covariance;
  }

  /** The number of previous frames on which the means depend. */
  get autoregressiveOrder(): number {
    return this.parameters.encoder.autoregressiveOrder;
  }

  /** The columns on which the means depend. */
  get emissionInputs(): number[] {
    return [...this.parameters.encoder.emissionInputs];
  }

  /** A copy, [states, mixtures]. */
  get weights(): NdArray {
    return this.#mixtures.copyParameter('weights');
  }

  /** A copy, [states, mixtures, observed dimensions]. With regressors, these apply where they equal `columnCenters`. */
  get means(): NdArray {
    return this.#mixtures.copyParameter('means');
  }

  /** A copy, with a state axis before the shape that `MixtureParameters` lists. */
  get covariances(): NdArray {
    return this.#mixtures.copyParameter('covariances');
  }

  /** A copy, in the shape that {@link GmmHmmParameters} describes. */
  get coefficients(): NdArray {
    return this.#mixtures.copyParameter('coefficients');
  }

  get #mixtures(): PackedMixtures {
    return this.parameters.emissions.mixtures;
  }

  /** Returns the predictive distribution of the frame after `sequence`, which is [frames, dimensions]. */
  predictNext(sequence: Array2d, options?: PredictNextOptions): NextFrame {
    const { weights, means, covariances, coefficients, layout } = this.#mixtures;
    const { gaussianCount, componentCount, dimensionCount, regressorCount, covarianceFormat } = layout;
    const { probabilities, row } = this.predictNextState(sequence, options);
    const nextWeights = weights.values.map(
      (weight, gaussian) => weight * probabilities[Math.floor(gaussian / componentCount)],
    );
    const nextMeans = means.map(
      (mean, index) =>
        mean + dot(coefficients.subarray(index * regressorCount, (index + 1) * regressorCount), row),
    );
    const mean = range(dimensionCount).map((index) =>
      nextWeights.reduce(
        (total, weight, gaussian) => total + weight * nextMeans[gaussian * dimensionCount + index],
        0,
      ),
    );
    const { isDiagonal } = covarianceFormat;
    const mixture = new GaussianMixture({
      weights: nextWeights,
      means: toNdArray(nextMeans, [gaussianCount, dimensionCount]),
      covariance: isDiagonal ? 'diagonal' : 'full',
      covariances: toNdArray(covariances, [
        gaussianCount,
        dimensionCount,
        ...(isDiagonal ? [] : [dimensionCount]),
      ]),
    });
    return { probabilities, mean, mixture };
  }

  /**
   * Draws a random sequence. Lags before its first frame equal `columnCenters`.
   *
   * @param count The number of frames, from 1 to 1e8.
   * @returns The `sequence`, [count, dimensions], and its states as `path`.
   */
  sample(count: number, options?: SampleOptions): { sequence: NdArray; path: number[] } {
    const { frames, path } = this.sampleFrames(count, options);
    return { sequence: frames, path };
  }

  /**
   * Runs only the E-step.
   *
   * @param sequences Arrays of [frames, dimensions].
   * @returns Their sufficient statistics under this model, for {@link GmmHmm.update}.
   */
  statistics(sequences: Array3d, options?: ThreadOptions & SequenceAnnotations): HmmStatistics {
    const functionName = 'GmmHmm.statistics';
    const { parameters } = this;
    const { threads, ...annotations } = readOptions(functionName, options, {
      threads: emRules.createThreadsRule(),
      ...createAnnotationRules(),
    });
    const data = TrainingSet.read(functionName, sequences, { columnCount: this.dimensions }, annotations);
    data.checkStateLabels(functionName, this.states);
    const rows = data.encodeSequences(parameters.encoder);
    using runner = new ExpectationRunner(functionName, data, rows, {
      threads,
      costPerFrame: parameters.costPerFrame,
    });
    const { starts, transitions, emissionSums, logLikelihood } = runner.computeCounts(parameters);
    const moments = MixtureMoments.fromSums(this.#mixtures, emissionSums);
    return new HmmStatistics({ starts: starts.slice(), transitions, moments }, logLikelihood);
  }

  /**
   * Runs only the M-step. `scale` defaults to the standard deviations in `statistics`.
   *
   * @returns A new model that fits `statistics`.
   * @throws `SHAPE_MISMATCH` for statistics of another model size; `INSUFFICIENT_DATA` if they have no frames;
   * `INVALID_OPTION` for input-driven transitions that are not frozen, since these have no sufficient statistics.
   */
  update(statistics: HmmStatistics, options?: UpdateOptions): GmmHmm {
    const functionName = 'GmmHmm.update';
    const { transitions, encoder } = this.parameters;
    const { layout } = this.#mixtures;
    const settings = readOptions(functionName, options, createUpdateRules());
    const { moments, ...counts } = HmmStatistics.readValues(functionName, 'statistics', statistics, layout);
    if (statistics.frames < MIN_UPDATE_FRAME_COUNT)
      throw new MiError(
        'INSUFFICIENT_DATA',
        functionName,
        `statistics has no frames: its weighted frame count is ${statistics.frames}`,
      );
    if (transitions.inputCount > 0 && !settings.frozen.includes('transitions')) {
      const message =
        'with transitionInputs, frozen must include "transitions"; to update those too, call GmmHmm.fit with init';
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    const columnScale = settings.scale && checkScaleLength(functionName, settings.scale, this.dimensions);
    const scale = columnScale
      ? encoder.featureColumns.map((column) => columnScale[column])
      : moments.computeScale();
    const updateMixtures = (featureScale: readonly number[]) =>
      new MixtureEstimator(functionName, layout, { ...settings, scale: featureScale }).update(
        this.#mixtures,
        moments,
        [],
      );
    const firstUpdate = updateMixtures(scale);
    const limitedScale = !columnScale && limitScale(scale, firstUpdate);
    const mixtures = limitedScale ? updateMixtures(limitedScale) : firstUpdate;
    const updatedTransitions = new TransitionEstimator(settings).update(transitions, counts, []);
    return new GmmHmm(
      serializeParameters(new HmmParameters(updatedTransitions, new GaussianEmissions(mixtures), encoder)),
    );
  }
}
