import {
  type Array1d,
  type Array2d,
  type Array3d,
  argMax,
  createLabelRule,
  type Envelope,
  getShape,
  groupIndicesByLabel,
  type Label,
  MiError,
  type Migration,
  Rule,
  readLabels,
  readOptions,
  readSaved,
  rule,
  softmax,
  sum,
  toNdArray,
} from '@mi/core';
import type { FitProgress } from '@mi/gmm';
import { ProbabilityTable, rejectOptions } from '@mi/gmm/em';
import { isChunk, readSequence } from '../frames/read-frames';
import { TrainingSet } from '../frames/training-set';
import { MAX_BUFFERED_FRAMES } from '../inference/row-buffer';
import type { HmmStream, StreamOptions, StreamUpdate } from '../inference/stream';
import { createTrainingRules, type TrainingOptions } from '../training/options';
import {
  computeTemperature,
  createCalibrationRule,
  fitCalibration,
  type LikelihoodCalibration,
  NO_CALIBRATION,
} from './calibration';
import { CLASS_MODEL_DEFAULTS, checkComparableModels, fitClassModels, readClasses } from './class-models';
import { GmmHmm, type SavedGmmHmm } from './gmm-hmm';

/** The options of {@link HmmClassifier.fit}. `stateLabels` index the states of each sequence's own class. */
export interface HmmClassifierOptions<L extends Label = Label> extends Omit<TrainingOptions, 'onProgress'> {
  /** As for `GmmHmm.fit`, but the default is 1, because a class has few frames. */
  prior?: number;
  /** The default is 1, because a closer fit to a class seldom discriminates it better. */
  restarts?: number;
  /**
   * The prior probability of each class: equal (`'uniform'`, the default), its weighted fraction of the sequences
   * (`'empirical'`), or one probability per class in ascending order of the labels.
   */
  classPriors?: 'uniform' | 'empirical' | ArrayLike<number>;
  /** Whether the probabilities are calibrated on held-out sequences. The default is true; false gives the models' posteriors. */
  calibrate?: boolean;
  /** As for `GmmHmm.fit`, with the class whose model is being fitted. */
  onProgress?: (progress: FitProgress & { label: L }) => void;
}

/** The classification of the frames so far. Both lists are in the order of `classes`. */
export interface Classification<L extends Label = Label> {
  label: L;
  /** ln P(frames | class). */
  logLikelihoods: number[];
  /** P(class | frames). */
  probabilities: number[];
}

/** The JSON form of an {@link HmmClassifier}: format `@mi/hmm/classifier`, version 2. Equal priors are omitted. */
export interface SavedHmmClassifier<L extends Label = Label> extends Envelope {
  classes: L[];
  models: SavedGmmHmm[];
  classPriors?: number[];
  calibration: LikelihoodCalibration;
}

const SAVED_FORMAT = { format: '@mi/hmm/classifier', version: 2 };
const MIGRATIONS: Record<number, Migration> = { 1: (fields) => ({ ...fields, calibration: NO_CALIBRATION }) };

function createClassPriorsRule(): Rule<'uniform' | 'empirical' | number[]> {
  const nameRule = rule.oneOf(['uniform', 'empirical']);
  const listRule = rule.array(rule.number());
  return new Rule((value, context) => (typeof value === 'object' ? listRule : nameRule).read(value, context));
}

/**
 * Assigns a sequence to the class with the highest calibrated likelihood (equation 7) times its prior probability. Its
 * methods accept and reject sequences as a {@link GmmHmm} does.
 */
export class HmmClassifier<L extends Label = Label> {
  readonly classes: readonly L[];
  /** In the order of `classes`. */
  readonly models: readonly GmmHmm[];
  /** The prior probability of each class, in the order of `classes`. */
  readonly classPriors: readonly number[];
  /** How the log-likelihoods are tempered to give calibrated probabilities. */
  readonly calibration: Readonly<LikelihoodCalibration>;
  /** Relative to the largest, so that equal priors add exactly 0. */
  readonly #logPriors: readonly number[];

  /**
   * Combines models, which may differ in their states, mixtures and covariance type.
   *
   * @param options.classPriors One probability per class. By default they are equal.
   * @param options.calibration The `calibration` of a fitted classifier. By default the probabilities are the models' posteriors.
   * @throws `INVALID_INPUT` for duplicate classes or priors that are not probabilities; `SHAPE_MISMATCH` for models that
   * differ in their dimensions, input columns or autoregressive order.
   */
  constructor(
    classes: readonly L[],
    models: readonly GmmHmm[],
    options?: { classPriors?: ArrayLike<number>; calibration?: LikelihoodCalibration },
  ) {
    const functionName = 'HmmClassifier';
    const { classPriors, calibration } = readOptions(functionName, options, {
      classPriors: rule.required().optional(),
      calibration: createCalibrationRule().default(NO_CALIBRATION),
    });
    this.calibration = Object.freeze({ ...calibration });
    const modelRule = rule.predicate<GmmHmm>('a GmmHmm', (value) => value instanceof GmmHmm);
    this.models = Object.freeze(rule.array(modelRule).check(functionName, 'models', models));
    this.classes = readClasses(functionName, classes, models.length);
    checkComparableModels(functionName, models);
    const priors = classPriors ?? models.map(() => 1 / models.length);
    this.classPriors = Object.freeze([
      ...ProbabilityTable.read(functionName, 'classPriors', priors, [models.length]).values,
    ]);
    const maxPrior = Math.max(...this.classPriors);
    this.#logPriors = this.classPriors.map((prior) => Math.log(prior / maxPrior));
  }

  /**
   * Fits one model per class, all with the same `scale`, and calibrates the probabilities on held-out sequences.
   *
   * @param sequences Arrays of [frames, dimensions].
   * @param labels The class of each sequence.
   * @throws As `GmmHmm.fit` does, and `INSUFFICIENT_DATA` if all sequences of a class have weight 0.
   */
  static fit<L extends Label>(
    sequences: Array3d,
    labels: ArrayLike<L>,
    options?: HmmClassifierOptions<L>,
  ): HmmClassifier<L> {
    const functionName = 'HmmClassifier.fit';
    const { classPriors, calibrate, ...settings } = readOptions(functionName, options, {
      ...createTrainingRules(CLASS_MODEL_DEFAULTS),
      classPriors: createClassPriorsRule().default('uniform'),
      calibrate: rule.boolean().default(true),
    });
    const allData = TrainingSet.read(functionName, sequences, {}, settings);
    const allLabels = readLabels(functionName, 'labels', labels, getShape(sequences)[0]);
    const indicesByLabel = groupIndicesByLabel(allData.inputIndices.map((index) => allLabels[index]));
    const emptyClass = allLabels.find((label) => !indicesByLabel.has(label));
    if (emptyClass !== undefined) {
      const message = `sequenceWeights is 0 for every sequence of class ${JSON.stringify(emptyClass)}`;
      throw new MiError('INSUFFICIENT_DATA', functionName, message);
    }
    const [classes, groups] = [[...indicesByLabel.keys()], [...indicesByLabel.values()]];
    const classWeights = groups.map((indices) =>
      classPriors === 'empirical' ? sum(indices.map((index) => allData.sequences.weights[index])) : 1,
    );
    const priors =
      typeof classPriors === 'string'
        ? classWeights.map((weight) => weight / sum(classWeights))
        : ProbabilityTable.read(functionName, 'classPriors', classPriors, [classes.length]).values;
    const fit = fitClassModels(functionName, allData, groups, settings, (progress, group) =>
      options?.onProgress?.({ ...progress, label: classes[group] }),
    );
    const calibration = calibrate ? fitCalibration(functionName, fit, settings) : undefined;
    return new HmmClassifier(classes, fit.models, { classPriors: priors, calibration });
  }

  /**
   * Loads the result of {@link HmmClassifier.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON<L extends Label = Label>(json: unknown): HmmClassifier<L> {
    const rules = {
      classes: rule.array(createLabelRule()),
      models: rule.array(rule.required()),
      classPriors: rule.array(rule.number()).optional(),
      calibration: createCalibrationRule(),
    };
    return readSaved(
      'HmmClassifier.fromJSON',
      json,
      SAVED_FORMAT,
      rules,
      ({ classes, models, ...options }) =>
        new HmmClassifier(classes as L[], models.map(GmmHmm.fromJSON), options),
      MIGRATIONS,
    );
  }

  /** Returns ln P(sequence | class), in the order of `classes`. */
  logLikelihoods(sequence: Array2d, options?: never): number[] {
    return this.#classify('HmmClassifier.logLikelihoods', sequence, options).logLikelihoods;
  }

  /** Returns the calibrated P(class | sequence), in the order of `classes`. */
  probabilities(sequence: Array2d, options?: never): number[] {
    return this.#classify('HmmClassifier.probabilities', sequence, options).probabilities;
  }

  /** Returns the most probable class of `sequence`, which is [frames, dimensions]. */
  predict(sequence: Array2d, options?: never): L {
    return this.#classify('HmmClassifier.predict', sequence, options).label;
  }

  /** Returns a stream that classifies the frames so far, or the last `window` of them. */
  stream(options?: Pick<StreamOptions, 'window'>): HmmClassifierStream<L> {
    const streamOptions = readOptions('HmmClassifier.stream', options, {
      window: rule.integer({ min: 1, max: MAX_BUFFERED_FRAMES }).optional(),
    });
    return new HmmClassifierStream(
      this.models.map((model) => model.stream(streamOptions)),
      (logLikelihoods, frameCount) =>
        this.#applyBayesRule(logLikelihoods, Math.min(frameCount, streamOptions.window ?? Infinity)),
    );
  }

  /** Returns the classes, their models, the calibration and any unequal priors as plain JSON. */
  toJSON(): SavedHmmClassifier<L> {
    return {
      ...SAVED_FORMAT,
      classes: [...this.classes],
      models: this.models.map((model) => model.toJSON()),
      ...(this.#logPriors.some((logPrior) => logPrior < 0) && { classPriors: [...this.classPriors] }),
      calibration: { ...this.calibration },
    };
  }

  #classify(functionName: string, sequence: Array2d, options: unknown): Classification<L> {
    rejectOptions(functionName, options);
    const { data, frameCount, columnCount } = readSequence(functionName, 'sequence', sequence, {
      columnCount: this.models[0].dimensions,
    });
    const frames = toNdArray(data, [frameCount, columnCount]);
    return this.#applyBayesRule(
      this.models.map((model) => model.logLikelihood(frames)),
      frameCount,
    );
  }

  #applyBayesRule(logLikelihoods: number[], frameCount: number): Classification<L> {
    const temperature = computeTemperature(this.calibration, frameCount);
    const logPosteriors = logLikelihoods.map(
      (logLikelihood, index) => logLikelihood / temperature + this.#logPriors[index],
    );
    const probabilities = softmax(logPosteriors);
    return {
      label: this.classes[argMax(logPosteriors)],
      logLikelihoods,
      probabilities: logLikelihoods.map((_, index) => probabilities[index]),
    };
  }
}

type Classify<L extends Label> = (logLikelihoods: number[], frameCount: number) => Classification<L>;

/** Causal classification in constant memory, from {@link HmmClassifier.stream}. */
export class HmmClassifierStream<L extends Label = Label> {
  readonly #streams: HmmStream<Array1d, Array2d>[];
  readonly #classify: Classify<L>;
  #frameCount = 0;

  /** @hidden */
  constructor(streams: HmmStream<Array1d, Array2d>[], classify: Classify<L>) {
    this.#streams = streams;
    this.#classify = classify;
  }

  /**
   * Processes one frame, [dimensions].
   *
   * @throws `SHAPE_MISMATCH`; `NON_FINITE` for an infinite value.
   */
  push(frame: Array1d): Classification<L>;
  /** Processes any number of frames, and returns the classification after each. */
  push(frames: Array2d): Classification<L>[];
  push(input: Array1d | Array2d): Classification<L> | Classification<L>[] {
    if (!isChunk(input)) {
      const logLikelihoods = this.#streams.map((stream) => stream.push(input as Array1d).logLikelihood);
      return this.#classify(logLikelihoods, ++this.#frameCount);
    }
    const updatesByClass = this.#streams.map(
      (stream) => stream.push(input as readonly ArrayLike<number>[]) as StreamUpdate[],
    );
    return updatesByClass[0].map((_, frame) =>
      this.#classify(
        updatesByClass.map((updates) => updates[frame].logLikelihood),
        ++this.#frameCount,
      ),
    );
  }

  /** Starts a new sequence. */
  reset(): void {
    for (const stream of this.#streams) stream.reset();
    this.#frameCount = 0;
  }
}
