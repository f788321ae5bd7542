import {
  childSeed,
  computeBalancedClassWeights,
  createSeedRule,
  type Envelope,
  getDistinctLabels,
  MiError,
  Random,
  readOptions,
  readSaved,
  rule,
} from '@mi/core';
import type { GgapRbfClassifier } from '@mi/ggap-rbf';
import {
  createDecisionLayerRules,
  createFrameRateRule,
  DecisionLayer,
  type MemberName,
  ROWS_PER_OBSERVATION,
  type SavedDecisionLayer,
} from '@mi/maneuver';
import { FEATURE_NAMES, type FeatureName } from '../features/features';
import { assertExamples, getCommonFeatures, readExample, type TurnExample } from '../frames/examples';
import type { LikelihoodTrace } from '../ghmm/ghmm-layer';
import { createPresetRule, PRESETS, type Preset } from '../presets';
import { DecisionInputs, type InputSpecification } from './decision-inputs';

/** Options of {@link RbfLayer.fit}. */
export interface RbfLayerOptions {
  /** `'paper'` feeds equation 9's four inputs to an RBF network with the paper's constants, and has no regression. */
  preset?: Preset;
  /** Whether the RBF network is pruned. The default is true; false is the paper's baseline. */
  prune?: boolean;
  /**
   * Whether every class has the same total weight. The default, true, gives the probabilities that hold when the classes
   * are equally common. With false they follow the training frequencies.
   */
  balance?: boolean;
  seed?: number;
}

/** The saved form of an {@link RbfLayer}. */
export interface SavedRbfLayer extends Envelope, Pick<SavedDecisionLayer, 'scaler' | 'network' | 'linear'> {
  preset: Preset;
  features: FeatureName[];
  frameRate: number;
}

/** The decision layer during one turn. */
export interface RbfLayerStream {
  /** Consumes one frame and returns the class probabilities, in an array that the next call overwrites. */
  push(frame: Float64Array, logLikelihoods: Float64Array): Float64Array;
  reset(): void;
}

const FORMAT = { format: '@mi/turning/rbf-layer', version: 1 };
/** Training rows are sampled at no more than this rate, and their frame indices grow by at least this factor. */
const ROWS_PER_SECOND = 5;
const ROW_SPACING_GROWTH = 1.25;

/** Creates the rules of {@link RbfLayerOptions}. */
export const createRbfLayerRules = () => ({
  preset: createPresetRule().default('default'),
  prune: rule.boolean().default(true),
  balance: rule.boolean().default(true),
  seed: createSeedRule(),
});

/** Returns the inputs at geometrically growing intervals, since early decisions matter most. */
function sampleInputs(
  specification: InputSpecification,
  { frames }: TurnExample,
  trace: LikelihoodTrace,
): Float64Array[] {
  const inputs = new DecisionInputs(specification);
  let nextIndex = 0;
  return frames.flatMap((frame, index) => {
    const values = inputs.push(frame, trace[index]);
    if (index < nextIndex) return [];
    nextIndex = Math.max(index + specification.frameRate / ROWS_PER_SECOND, ROW_SPACING_GROWTH * index);
    return [values.slice()];
  });
}

function assertTrace(
  functionName: string,
  argumentName: string,
  trace: LikelihoodTrace,
  turn: TurnExample,
  classCount: number,
): void {
  if (trace?.length === turn.frames.length && trace.every((row) => row?.length === classCount)) return;
  const message = `${argumentName} must have ${classCount} log-likelihoods for each of the turn's ${turn.frames.length} frames`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}

/**
 * The hybrid's upper layer (equation 8), on the GHMMs' likelihoods and the vehicle's motion. It has two members, whose
 * probabilities are combined by their geometric mean: the paper's GGAP-RBF network, and a logistic regression, which
 * extrapolates where RBF activations vanish. The preset `'paper'` has the network alone.
 */
export class RbfLayer {
  readonly #specification: InputSpecification;
  readonly #layer: DecisionLayer;

  private constructor(specification: InputSpecification, layer: DecisionLayer) {
    this.#specification = specification;
    this.#layer = layer;
  }

  /**
   * Fits both members.
   *
   * @param turns From `extractTurns`, usually trimmed by `TurnStages.trim`.
   * @param traces One per turn, from `GhmmLayer.heldOutTraces`.
   * @throws `INSUFFICIENT_DATA` without turns; `INVALID_INPUT`; `SHAPE_MISMATCH` for a trace that does not match its turn.
   */
  static fit(
    turns: readonly TurnExample[],
    traces: readonly LikelihoodTrace[],
    options?: RbfLayerOptions,
  ): RbfLayer {
    const functionName = 'RbfLayer.fit';
    const { preset, prune, balance, seed } = readOptions(functionName, options, createRbfLayerRules());
    const { decisionFeatures, sortRowsByTime, getNetworkOptions } = PRESETS[preset];
    assertExamples(functionName, turns);
    const classes = getDistinctLabels(turns.map(({ label }) => label));
    const classIndices = turns.map(({ label }) => classes.indexOf(label));
    const classWeights = computeBalancedClassWeights(classIndices, classes.length);
    const features = getCommonFeatures(turns).filter((name) => decisionFeatures?.includes(name) ?? true);
    const specification = { preset, classCount: classes.length, features, frameRate: turns[0].frameRate };

    const orderedRows = turns.flatMap((turn, group) => {
      assertTrace(functionName, `traces[${group}]`, traces?.[group], turn, classes.length);
      const classIndex = classIndices[group];
      const weight = (balance ? classWeights[classIndex] : 1) / ROWS_PER_OBSERVATION;
      return sampleInputs(specification, turn, traces[group]).map((inputs, timeIndex) => ({
        inputs,
        timeIndex,
        classIndex,
        group,
        weight,
      }));
    });
    const rows = new Random(childSeed(seed, 'rows')).toShuffled(orderedRows);
    if (sortRowsByTime) rows.sort((a, b) => a.timeIndex - b.timeIndex);
    const layer = DecisionLayer.fromRows(rows, {
      classes,
      layout: new DecisionInputs(specification).layout,
      eventCount: turns.length,
      network: { ...getNetworkOptions(prune), seed },
    });
    return new RbfLayer(specification, layer);
  }

  /** Restores a saved layer. Throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`. */
  static fromJSON(json: unknown): RbfLayer {
    const { scaler, network, linear } = createDecisionLayerRules();
    const rules = {
      preset: createPresetRule(),
      features: rule.array(rule.oneOf(FEATURE_NAMES)),
      frameRate: createFrameRateRule(),
      scaler,
      network,
      linear,
    };
    return readSaved(
      'RbfLayer.fromJSON',
      json,
      FORMAT,
      rules,
      ({ preset, features, frameRate, ...saved }) => {
        const getSpecification = ({ length }: readonly string[]) => ({
          preset,
          classCount: length,
          features,
          frameRate,
        });
        const layer = DecisionLayer.restore(
          saved,
          (classes) => new DecisionInputs(getSpecification(classes)).layout,
        );
        return new RbfLayer(getSpecification(layer.classes), layer);
      },
    );
  }

  /** The labels, in the order of their probabilities. */
  get classes(): readonly string[] {
    return this.#layer.classes;
  }

  /** The GGAP-RBF network. Its `history` is the paper's Figure 15. */
  get network(): GgapRbfClassifier<string> {
    return this.#layer.network;
  }

  /** `'network'` and, except under the preset `'paper'`, `'regression'`. */
  get memberNames(): readonly MemberName[] {
    return this.#layer.memberNames;
  }

  /** Each member's own probabilities for the frame that was last pushed to any stream, in the order of `memberNames`. */
  get memberProbabilities(): readonly Float64Array[] {
    return this.#layer.memberProbabilities;
  }

  /**
   * Computes the class probabilities after each frame of a turn.
   *
   * @param trace The turn's likelihoods, from `GhmmLayer.trace`.
   * @returns [frameCount][classCount].
   * @throws `INVALID_INPUT`; `SHAPE_MISMATCH`.
   */
  probabilities(turn: TurnExample, trace: LikelihoodTrace): Float64Array[] {
    const functionName = 'RbfLayer.probabilities';
    assertTrace(functionName, 'trace', trace, readExample(functionName, 'turn', turn), this.classes.length);
    const stream = this.stream();
    return turn.frames.map((frame, index) => stream.push(frame, trace[index]).slice());
  }

  /** Creates a stream for one turn at a time. It allocates nothing per frame. */
  stream(): RbfLayerStream {
    const inputs = new DecisionInputs(this.#specification);
    const probabilities = new Float64Array(this.classes.length);
    return {
      push: (frame, logLikelihoods) => this.#layer.predict(inputs.push(frame, logLikelihoods), probabilities),
      reset: () => inputs.reset(),
    };
  }

  /**
   * Takes one online step in both members; open streams follow.
   *
   * @param trace The turn's likelihoods.
   * @throws `INVALID_INPUT` for a label that is not among the classes; `SHAPE_MISMATCH`.
   */
  learn(turn: TurnExample, trace: LikelihoodTrace): void {
    const functionName = 'RbfLayer.learn';
    assertTrace(functionName, 'trace', trace, readExample(functionName, 'turn', turn), this.classes.length);
    const label = rule.oneOf(this.classes).check(functionName, 'turn.label', turn.label);
    this.#layer.learn(sampleInputs(this.#specification, turn, trace), this.classes.indexOf(label));
  }

  /** Returns plain JSON that {@link RbfLayer.fromJSON} loads. */
  toJSON(): SavedRbfLayer {
    const { preset, features, frameRate } = this.#specification;
    return { ...FORMAT, preset, features: [...features], frameRate, ...this.#layer.toJSON() };
  }
}
