import {
  type Array1d,
  type Array2d,
  type Array3d,
  createLabelRule,
  type Envelope,
  type Label,
  MiError,
  type NdArray,
  Rule,
  range,
  readOptions,
  readSaved,
  rule,
  toNdArray,
} from '@mi/core';
import { ProbabilityTable, rejectOptions } from '@mi/gmm/em';
import type { Transitions } from '../chain/transitions';
import type { FrameFormat } from '../frames/read-frames';
import type { Evidence } from '../inference/evidence';
import { runSmooth, runViterbi } from '../inference/recursions';
import { MAX_BUFFERED_FRAMES } from '../inference/row-buffer';
import { CategoricalHmm } from '../models/categorical-hmm';
import { checkComparableModels, readClasses } from '../models/class-models';
import { GmmHmm } from '../models/gmm-hmm';
import { HiddenMarkovModel } from '../models/hidden-markov-model';
import { PoissonHmm } from '../models/poisson-hmm';
import { Composition } from './composition';
import { EventTracker, type SpottedEvent } from './events';
import { fitSpotterModels, type HmmSpotterOptions } from './fit-spotter';
import { finishPath, HmmSpotterStream, type SpottingResult } from './spotter-stream';

/** How an {@link HmmSpotter} joins its models. Lists have one entry per class, then one for the background. */
export interface CompositionOptions<Frame = Array1d, Sequence = Array2d> {
  /** The model of the frames between events. Without it, events follow each other directly. */
  background?: HiddenMarkovModel<Frame, Sequence>;
  /** The probability that a new segment is of each model. By default they are equal. */
  entryProbabilities?: ArrayLike<number>;
  /**
   * The probability that a segment ends after a frame, per model and state. A single number applies to all states of
   * the background, and to a class's absorbing states or, if it has none, to all. The default is 0.05.
   */
  exitProbabilities?: number | readonly (readonly number[])[];
}

/** The JSON form of an {@link HmmSpotter}: format `@mi/hmm/spotter`, version 1. */
export interface SavedHmmSpotter<L extends Label = Label> extends Envelope {
  classes: L[];
  /** One saved model per class, then that of the background if there is one. */
  models: Envelope[];
  entryProbabilities: number[];
  exitProbabilities: number[][];
}

const SAVED_FORMAT = { format: '@mi/hmm/spotter', version: 1 };
const DEFAULT_EXIT_PROBABILITY = 0.05;
const DEFAULT_LAG = 25;

function createExitProbabilitiesRule(): Rule<number | number[][]> {
  const probabilityRule = rule.number({ min: 0, max: 1 });
  const tableRule = rule.array(rule.array(probabilityRule));
  return new Rule((value, context) =>
    (typeof value === 'object' ? tableRule : probabilityRule).read(value, context),
  );
}

/** Gives `probability` to the absorbing states if `isClass` and there are any, and otherwise to all states. */
function assignExitProbability(
  { matrix, stateCount }: Transitions,
  probability: number,
  isClass: boolean,
): number[] {
  const isAbsorbing = range(stateCount).map((state) => matrix.getRow(state)[state] === 1);
  const isRestricted = isClass && isAbsorbing.includes(true);
  return isAbsorbing.map((canExit) => (canExit || !isRestricted ? probability : 0));
}

function loadModel(json: unknown): HiddenMarkovModel<unknown, unknown> {
  const { format } = json as Partial<Envelope>;
  if (format === '@mi/hmm/categorical-hmm') return CategoricalHmm.fromJSON(json);
  return format === '@mi/hmm/poisson-hmm' ? PoissonHmm.fromJSON(json) : GmmHmm.fromJSON(json);
}

/**
 * Finds events in a continuous sequence, by Viterbi decoding on the composition of one model per class and a background
 * model. Its methods accept and reject sequences as its models do.
 */
export class HmmSpotter<L extends Label = Label, Frame = Array1d, Sequence = Array2d> {
  readonly classes: readonly L[];
  /** In the order of `classes`. */
  readonly models: readonly HiddenMarkovModel<Frame, Sequence>[];
  readonly background?: HiddenMarkovModel<Frame, Sequence>;
  readonly #composition: Composition;
  readonly #format: FrameFormat;

  /**
   * Composes models, such as those of an `HmmClassifier`.
   *
   * @throws `INVALID_INPUT` for duplicate classes; `SHAPE_MISMATCH` for models that differ in their kind, symbol count,
   * dimensions, input columns or autoregressive order, or for probabilities of another shape;
   * `LIMIT_EXCEEDED` above 2,048 states.
   */
  constructor(
    classes: readonly L[],
    models: readonly HiddenMarkovModel<Frame, Sequence>[],
    options?: CompositionOptions<Frame, Sequence>,
  ) {
    const functionName = 'HmmSpotter';
    const modelRule = rule.predicate<HiddenMarkovModel<Frame, Sequence>>(
      'a hidden Markov model',
      (value) => value instanceof HiddenMarkovModel,
    );
    const { background, entryProbabilities, exitProbabilities } = readOptions(functionName, options, {
      background: modelRule.optional(),
      entryProbabilities: rule.required().optional(),
      exitProbabilities: createExitProbabilitiesRule().default(DEFAULT_EXIT_PROBABILITY),
    });
    this.models = Object.freeze(rule.array(modelRule).check(functionName, 'models', models));
    this.classes = readClasses(functionName, classes, models.length);
    this.background = background;
    const allModels = this.#getAllModels();
    checkComparableModels(functionName, allModels);
    const internals = allModels.map((model) => HiddenMarkovModel.getInternals(model));
    const entries = entryProbabilities ?? allModels.map(() => 1 / allModels.length);
    const entryTable = ProbabilityTable.read(functionName, 'entryProbabilities', entries, [allModels.length]);
    const exits =
      typeof exitProbabilities === 'number'
        ? internals.map(({ parameters }, index) =>
            assignExitProbability(parameters.transitions, exitProbabilities, index < models.length),
          )
        : exitProbabilities;
    const [expectedLengths, actualLengths] = [
      allModels.map(({ states }) => states),
      exits.map(({ length }) => length),
    ];
    if (actualLengths.join() !== expectedLengths.join()) {
      const message = `exitProbabilities must have rows of lengths [${expectedLengths.join(', ')}], one entry per model and state, got [${actualLengths.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    this.#format = internals[0].format;
    this.#composition = new Composition(
      functionName,
      internals.map(({ parameters }, index) => ({
        parameters,
        entryProbability: entryTable.values[index],
        exitProbabilities: exits[index],
      })),
    );
  }

  /**
   * Fits a `GmmHmm` to the events of each class and one to the frames between events, and estimates how often each
   * starts and ends.
   *
   * @param sequences Continuous recordings, each [frames, dimensions].
   * @param events The events of each recording, which must not overlap.
   * @throws As `GmmHmm.fit` does; `INVALID_INPUT` for an event outside its sequence or overlapping another;
   * `INSUFFICIENT_DATA` without any event.
   */
  static fit<L extends Label>(
    sequences: Array3d,
    events: readonly (readonly SpottedEvent<L>[])[],
    options?: HmmSpotterOptions<L>,
  ): HmmSpotter<L> {
    const { classes, models, ...composition } = fitSpotterModels(
      'HmmSpotter.fit',
      sequences,
      events,
      options,
    );
    return new HmmSpotter(classes, models, composition);
  }

  /**
   * Loads the result of {@link HmmSpotter.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON<L extends Label = Label, Frame = Array1d, Sequence = Array2d>(
    json: unknown,
  ): HmmSpotter<L, Frame, Sequence> {
    const functionName = 'HmmSpotter.fromJSON';
    const rules = {
      classes: rule.array(createLabelRule()),
      models: rule.array(rule.record()),
      entryProbabilities: rule.array(rule.number()),
      exitProbabilities: rule.array(rule.array(rule.number())),
    };
    return readSaved(functionName, json, SAVED_FORMAT, rules, ({ classes, models, ...probabilities }) => {
      const loaded = models.map(loadModel) as HiddenMarkovModel<Frame, Sequence>[];
      const background = loaded.length > classes.length ? loaded.pop() : undefined;
      return new HmmSpotter(classes as L[], loaded, { background, ...probabilities });
    });
  }

  /** Returns the label of each frame and the events, on the most probable path through the whole `sequence`. */
  decode(sequence: Sequence, options?: never): SpottingResult<L> {
    const functionName = 'HmmSpotter.decode';
    const { path } = runViterbi(
      functionName,
      this.#composition.transitions.chain,
      this.#readEvidence(functionName, sequence, options),
    );
    return finishPath(new EventTracker(this.#composition, this.classes), path);
  }

  /** Returns P(model | all frames), [frames, models]: one column per class, then one for the background if there is one. */
  probabilities(sequence: Sequence, options?: never): NdArray {
    const functionName = 'HmmSpotter.probabilities';
    const { transitions, stateModels, models } = this.#composition;
    const { data, shape } = runSmooth(
      functionName,
      transitions.chain,
      this.#readEvidence(functionName, sequence, options),
    ).probabilities;
    const probabilities = new Float64Array(shape[0] * models.length);
    for (let frame = 0, index = 0; frame < shape[0]; frame++) {
      for (const model of stateModels) probabilities[frame * models.length + model] += data[index++];
    }
    return toNdArray(probabilities, [shape[0], models.length]);
  }

  /**
   * Returns the streaming form of {@link HmmSpotter.decode}.
   *
   * @param options.lag The number of later frames, up to 100,000, that each decision waits for. The default is 25.
   * With a lag of about the length of an event, decisions seldom differ from those of `decode`.
   */
  stream(options?: { lag?: number }): HmmSpotterStream<L, Frame, Sequence> {
    const { lag } = readOptions('HmmSpotter.stream', options, {
      lag: rule.integer({ min: 0, max: MAX_BUFFERED_FRAMES }).default(DEFAULT_LAG),
    });
    return new HmmSpotterStream(
      this.#composition,
      this.classes,
      this.#composition.createReader(this.#format),
      lag,
    );
  }

  /** Returns the classes, the models and their entry and exit probabilities as plain JSON. */
  toJSON(): SavedHmmSpotter<L> {
    const { models } = this.#composition;
    return {
      ...SAVED_FORMAT,
      classes: [...this.classes],
      models: this.#getAllModels().map((model) => model.toJSON()),
      entryProbabilities: models.map(({ entryProbability }) => entryProbability),
      exitProbabilities: models.map(({ exitProbabilities }) => [...exitProbabilities]),
    };
  }

  #getAllModels(): HiddenMarkovModel<Frame, Sequence>[] {
    return this.background ? [...this.models, this.background] : [...this.models];
  }

  #readEvidence(functionName: string, sequence: Sequence, options: unknown): Evidence {
    rejectOptions(functionName, options);
    return this.#composition.createReader(this.#format).readSequence(functionName, sequence);
  }
}
