import {
  childSeed,
  clamp,
  cloneFrozen,
  createSeedRule,
  type Envelope,
  groupIndicesByLabel,
  MiError,
  Rule,
  range,
  readOptions,
  readSaved,
  rule,
  standardDeviation,
} from '@mi/core';
import { pick, stratifiedFolds } from '@mi/eval';
import {
  type GmmHmm,
  HmmClassifier,
  HmmStatistics,
  type SavedHmmClassifier,
  type SavedHmmStatistics,
} from '@mi/hmm';
import { MAX_EFFECTIVE_EVENT_COUNT } from '@mi/maneuver';
import { FEATURE_NAMES, type FeatureName, getFeatureIndex } from '../features/features';
import { assertExamples, readExample, type TurnExample } from '../frames/examples';
import { createPresetRule, PRESETS, type Preset } from '../presets';
import { collectFeatureValues, selectObservedFeatures } from './ghmm-features';
import { GhmmStream } from './ghmm-stream';

/** Options of {@link GhmmLayer.fit}. */
export interface GhmmLayerOptions {
  /** `'paper'` observes equation 1, which has no speed, with three Gaussians per state and ergodic transitions. */
  preset?: Preset;
  /**
   * What the GHMMs observe, or `'pca'` to select among the paper's five candidates. By default it is the steering
   * signals, or without them the vehicle's motion, and speed.
   */
  features?: readonly FeatureName[] | 'pca';
  /** The number of states. The default is 2. */
  states?: number;
  /** The Gaussians in each state. By default one for every 30 turns of the rarest class, from 1 to 3. */
  mixtures?: number;
  seed?: number;
}

/** After each frame of a turn, each class's log-likelihood of the frames so far. */
export type LikelihoodTrace = Float64Array[];

/** The saved form of a {@link GhmmLayer}. */
export interface SavedGhmmLayer extends Envelope {
  features: FeatureName[];
  /** Each feature's deviation in the training turns. */
  scale: number[];
  classifier: SavedHmmClassifier<string>;
  /** Each class's sufficient statistics, for online learning. */
  statistics: SavedHmmStatistics[];
}

const FORMAT = { format: '@mi/turning/ghmm-layer', version: 1 };

const MAX_DEFAULT_MIXTURES = 3;
const TURNS_PER_MIXTURE = 30;
const FOLD_COUNT = 5;
/** Frames of one turn are nearly equal, so Gaussians without a variance floor would each fit one turn. */
const REGULARIZATION = { prior: 1, varianceFloor: 0.1 };

const createFeatureListRule = () => rule.array(rule.oneOf(FEATURE_NAMES));

/** Creates the rules of {@link GhmmLayerOptions}. */
export const createGhmmLayerRules = () => ({
  preset: createPresetRule().default('default'),
  features: new Rule<FeatureName[] | 'pca'>((value, context) =>
    value === 'pca' ? value : createFeatureListRule().read(value, context),
  ).optional(),
  states: rule.integer({ min: 1, max: 32 }).default(2),
  mixtures: rule.integer({ min: 1, max: 32 }).optional(),
  seed: createSeedRule(),
});

function toSequence({ frames }: TurnExample, features: readonly FeatureName[]): number[][] {
  const columns = features.map(getFeatureIndex);
  return frames.map((frame) => columns.map((column) => frame[column]));
}

/** Resolves the data-dependent settings once, so that the GHMMs of every fold have the same structure. */
function planFit(functionName: string, turns: readonly TurnExample[], options?: GhmmLayerOptions) {
  const { preset, states, seed, ...requested } = readOptions(functionName, options, createGhmmLayerRules());
  assertExamples(functionName, turns);
  const features = selectObservedFeatures(functionName, turns, PRESETS[preset], requested.features);
  const scale = features.map((name) => {
    const values = collectFeatureValues(turns, name).filter(Number.isFinite);
    // The computed deviation of a constant is rounding error, which is not always 0.
    return values.some((value) => value !== values[0]) ? standardDeviation(values) : 1;
  });
  const labels = turns.map(({ label }) => label);
  const indicesByClass = [...groupIndicesByLabel(labels).values()];
  const supportedMixtureCount = clamp(
    Math.floor(Math.min(...indicesByClass.map(({ length }) => length)) / TURNS_PER_MIXTURE),
    1,
    MAX_DEFAULT_MIXTURES,
  );
  const mixtures = requested.mixtures ?? PRESETS[preset].mixtures ?? supportedMixtureCount;
  const sequences = turns.map((turn) => toSequence(turn, features));
  const settings = {
    ...REGULARIZATION,
    states,
    mixtures,
    scale,
    covariance: 'full',
    topology: PRESETS[preset].topology,
    tolerance: 1e-3,
    // Only the likelihoods are used; the upper layer calibrates its own output.
    calibrate: false,
    seed,
  } as const;
  const fitClassifier = (indices: number[]) =>
    HmmClassifier.fit(pick(sequences, indices), pick(labels, indices), settings);
  return { features, scale, labels, indicesByClass, sequences, seed, fitClassifier };
}

/** The hybrid's lower layer: a Gaussian mixture hidden Markov model for each class. */
export class GhmmLayer {
  /** What the GHMMs observe, mirrored so that every turn is to the left. */
  readonly features: readonly FeatureName[];
  readonly #scale: number[];
  readonly #statistics: HmmStatistics[];
  #classifier: HmmClassifier<string>;

  private constructor(
    features: FeatureName[],
    scale: number[],
    classifier: HmmClassifier<string>,
    statistics: HmmStatistics[],
  ) {
    this.features = cloneFrozen(features);
    this.#scale = scale;
    this.#classifier = classifier;
    this.#statistics = statistics;
  }

  /**
   * Fits by Baum-Welch.
   *
   * @param turns From `extractTurns`, usually trimmed by `TurnStages.trim`.
   * @throws `INSUFFICIENT_DATA` without turns, or if they lack one of `features`; `INVALID_INPUT`.
   */
  static fit(turns: readonly TurnExample[], options?: GhmmLayerOptions): GhmmLayer {
    const { features, scale, indicesByClass, sequences, fitClassifier } = planFit(
      'GhmmLayer.fit',
      turns,
      options,
    );
    const classifier = fitClassifier(range(turns.length));
    const statistics = indicesByClass.map((indices, index) =>
      classifier.models[index]
        .statistics(pick(sequences, indices))
        .decay(Math.min(1, MAX_EFFECTIVE_EVENT_COUNT / indices.length)),
    );
    return new GhmmLayer(features, scale, classifier, statistics);
  }

  /**
   * Computes each turn's trace from GHMMs that were fitted without it, in five folds. The upper layer should learn from
   * these, since likelihoods on training turns are optimistic. The only turn of a class is not held out. The arguments and
   * errors are those of {@link GhmmLayer.fit}.
   */
  static heldOutTraces(turns: readonly TurnExample[], options?: GhmmLayerOptions): LikelihoodTrace[] {
    const { features, labels, indicesByClass, seed, fitClassifier } = planFit(
      'GhmmLayer.heldOutTraces',
      turns,
      options,
    );
    const singletonIndices = indicesByClass.filter(({ length }) => length === 1).flat();
    const foldCount = Math.min(FOLD_COUNT, turns.length);
    const splits =
      foldCount > 1
        ? stratifiedFolds(labels, { folds: foldCount, seed: childSeed(seed, 'folds') })
        : [{ train: [], test: [0] }];
    const traces: LikelihoodTrace[] = new Array(turns.length);
    for (const { train, test } of splits) {
      const { models } = fitClassifier([...new Set([...train, ...singletonIndices])]);
      const stream = new GhmmStream(features, () => models);
      for (const index of test) traces[index] = stream.trace(turns[index]);
    }
    return traces;
  }

  /** Restores a saved layer. Throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`. */
  static fromJSON(json: unknown): GhmmLayer {
    const functionName = 'GhmmLayer.fromJSON';
    const rules = {
      features: createFeatureListRule(),
      scale: rule.array(rule.number({ above: 0 })),
      classifier: rule.required(),
      statistics: rule.array(rule.required()),
    };
    return readSaved(functionName, json, FORMAT, rules, ({ features, scale, ...saved }) => {
      const classifier = HmmClassifier.fromJSON<string>(saved.classifier);
      const { models, classes } = classifier;
      rule.array(rule.string()).check(functionName, 'classes', classes);
      const lengths = [
        ['features', features.length, models[0].dimensions],
        ['scale', scale.length, models[0].dimensions],
        ['statistics', saved.statistics.length, models.length],
      ];
      for (const [name, actual, expected] of lengths) {
        if (actual === expected) continue;
        throw new MiError(
          'SHAPE_MISMATCH',
          functionName,
          `${name} must have ${expected} entries, got ${actual}`,
        );
      }
      return new GhmmLayer(features, scale, classifier, saved.statistics.map(HmmStatistics.fromJSON));
    });
  }

  /** The labels, in the order of their log-likelihoods. */
  get classes(): readonly string[] {
    return this.#classifier.classes;
  }

  /** In the order of `classes`. Each one's `report` holds its fit diagnostics, until `learn` updates it. */
  get models(): readonly GmmHmm[] {
    return this.#classifier.models;
  }

  /**
   * Runs the forward algorithm. The class with the highest value is equation 7's answer.
   *
   * @returns [frameCount][classCount] log-likelihoods.
   * @throws `INVALID_INPUT`.
   */
  trace(turn: TurnExample): LikelihoodTrace {
    return new GhmmStream(this.features, () => this.models).trace(
      readExample('GhmmLayer.trace', 'turn', turn),
    );
  }

  /** Creates a stream for one turn at a time. `push` returns the log-likelihoods, in an array that the next call overwrites. */
  stream(): { push(frame: Float64Array): Float64Array; reset(): void } {
    return new GhmmStream(this.features, () => this.models);
  }

  /**
   * Takes one step of online Baum-Welch for the GHMM of the turn's class.
   *
   * @throws `INVALID_INPUT` for a label that is not among the classes.
   */
  learn(turn: TurnExample): void {
    const functionName = 'GhmmLayer.learn';
    const sequence = toSequence(readExample(functionName, 'turn', turn), this.features);
    const index = this.classes.indexOf(
      rule.oneOf(this.classes).check(functionName, 'turn.label', turn.label),
    );
    const model = this.models[index];
    const statistics = this.#statistics[index]
      .decay(1 - 1 / MAX_EFFECTIVE_EVENT_COUNT)
      .merge(model.statistics([sequence]));
    const updated = model.update(statistics, { ...REGULARIZATION, scale: this.#scale });
    this.#statistics[index] = statistics;
    this.#classifier = new HmmClassifier(this.classes, this.models.with(index, updated));
  }

  /** Returns plain JSON that {@link GhmmLayer.fromJSON} loads. */
  toJSON(): SavedGhmmLayer {
    return {
      ...FORMAT,
      features: [...this.features],
      scale: [...this.#scale],
      classifier: this.#classifier.toJSON(),
      statistics: this.#statistics.map((statistics) => statistics.toJSON()),
    };
  }
}
