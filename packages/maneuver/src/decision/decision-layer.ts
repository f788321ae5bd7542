import { type Checked, MiError, rule, type SavedScaler, Scaler } from '@mi/core';
import { GgapRbfClassifier, type GgapRbfOptions, type SavedGgapRbfClassifier } from '@mi/ggap-rbf';
import { createTreesRule, Forest } from './forest';
import type { DecisionTree } from './grow-tree';
import { type DecisionLayout, fitInputScaler, InputStandardizer } from './input-standardizer';
import {
  applyForgettingFactor,
  computeLogits,
  createPrior,
  type GaussianPosterior,
  updatePosterior,
  type WeightedRow,
} from './logistic-regression';
import { applySoftmax, computeGeometricMean, computePooledLogits, type Pooling } from './pooling';

/** A member of a {@link DecisionLayer}. */
export type MemberName = 'network' | 'regression' | 'forest';

/** One training example of a {@link DecisionLayer}. NaN is a missing input. */
export interface DecisionRow extends WeightedRow {
  /** Rows of one event share a group, which the RBF network's validation keeps together. */
  group: number;
}

/** Options of {@link DecisionLayer.fromRows}. */
export interface DecisionLayerOptions {
  classes: readonly string[];
  layout: DecisionLayout;
  /** The number of independent events behind the rows, which scales the step of online learning. */
  eventCount: number;
  /** Options of the RBF network. Without a `preset`, it is fitted in batch with the rows' groups and weights. */
  network: GgapRbfOptions;
  /** The RBF network is fitted to at most this many of the first rows. */
  maxNetworkRows?: number;
  /** A fitted forest to include as a member. */
  forest?: Forest;
}

/** The saved fields of a {@link DecisionLayer}. */
export interface SavedDecisionLayer {
  scaler: SavedScaler;
  /** The RBF network. */
  network: SavedGgapRbfClassifier<string>;
  /** The logistic regression. */
  linear?: GaussianPosterior;
  forest?: DecisionTree[];
  /** If absent, the output is the geometric mean of the members. */
  pooling?: Pooling;
}

interface Members {
  network: GgapRbfClassifier<string>;
  regression?: GaussianPosterior;
  forest?: Forest;
}

/** In online learning, an event counts as one among at most this many. */
export const MAX_EFFECTIVE_EVENT_COUNT = 50;
/** The rows of one event are so correlated that this many carry about the information of one independent row. */
export const ROWS_PER_OBSERVATION = 4;

/** The inputs are standardized, so the distances that make a row novel are in standard deviations. */
const STANDARDIZED_GROWTH_OPTIONS = { scaling: 'none', maxDistance: 6, minDistance: 0.5 } as const;
/** Online neurons are not refitted, so their overlap is lowered to limit one example's influence. */
const ONLINE_OVERLAP = 0.3;
const INTERCEPT_PRECISION = 0.1;
/** A weight is expected to change by half of its size per standard deviation of the interaction column. */
const INTERACTION_PRECISION_FACTOR = 4;

function createRegressionPrior(
  { regression }: DecisionLayout,
  classCount: number,
): GaussianPosterior | undefined {
  if (!regression) return undefined;
  const { precisions, interactionColumn } = regression;
  const interactionPrecisions =
    interactionColumn === undefined
      ? []
      : precisions.map((precision) => INTERACTION_PRECISION_FACTOR * precision);
  return createPrior(classCount, [INTERCEPT_PRECISION, ...precisions, ...interactionPrecisions]);
}

function fitNetwork(
  rows: readonly DecisionRow[],
  standardizer: InputStandardizer,
  options: DecisionLayerOptions,
) {
  const { classes, network: networkOptions } = options;
  const inputs = rows.map((row) => standardizer.load(row.inputs).networkInputs.slice());
  const labels = rows.map(({ classIndex }) => classes[classIndex]);
  if (networkOptions.preset) return GgapRbfClassifier.fit(inputs, labels, { ...networkOptions, classes });
  const saved = GgapRbfClassifier.fit(inputs, labels, {
    ...STANDARDIZED_GROWTH_OPTIONS,
    ...networkOptions,
    classes,
    groups: rows.map(({ group }) => group),
    weights: rows.map(({ weight }) => weight),
  }).toJSON();
  return GgapRbfClassifier.fromJSON<string>({
    ...saved,
    settings: { ...saved.settings, overlap: ONLINE_OVERLAP },
  });
}

function assertShape(name: string, actual: readonly unknown[], expected: readonly unknown[]): void {
  if (actual.join() === expected.join()) return;
  const message = `${name} must have shape [${expected.join(', ')}], got [${actual.join(', ')}]`;
  throw new MiError('SHAPE_MISMATCH', 'DecisionLayer', message);
}

const getMatrixShape = (matrix?: number[][]) =>
  matrix ? [matrix.length, ...new Set(matrix.map(({ length }) => length))] : [];

/** Creates the rules of the fields of {@link SavedDecisionLayer}. */
export function createDecisionLayerRules() {
  const matrix = rule.array(rule.array(rule.number()));
  return {
    scaler: rule.required(),
    network: rule.required(),
    linear: rule.object({ weights: matrix, precision: matrix }).optional(),
    forest: createTreesRule().optional(),
    pooling: rule
      .object({
        weights: rule.array(rule.number({ min: 0, max: 1e6 })),
        offsets: rule.array(rule.number()),
        floor: rule.number({ above: 0 }),
      })
      .optional(),
  };
}

/**
 * Maps one row of features to class probabilities, by pooling a GGAP-RBF network, a logistic regression and optionally
 * a forest. RBF activations vanish outside the training range, where the regression extrapolates; the forest handles
 * flags, thresholds and many irrelevant inputs. It is the building block of the recognizers, and validates no rows.
 */
export class DecisionLayer {
  readonly layout: DecisionLayout;
  /** The members that are present. */
  readonly memberNames: readonly MemberName[];
  /** Each member's probabilities from the latest {@link DecisionLayer.predict}, in the order of `memberNames`. */
  readonly memberProbabilities: readonly Float64Array[];
  /** How the members are combined. By default, their geometric mean. */
  pooling: Pooling | undefined;
  readonly #scaler: Scaler;
  readonly #members: Members;
  readonly #standardizer: InputStandardizer;
  #regressionWeights: Float64Array[] = [];

  private constructor(layout: DecisionLayout, scaler: Scaler, members: Members, pooling?: Pooling) {
    const classCount = members.network.classes.length;
    this.layout = layout;
    this.memberNames = (['network', 'regression', 'forest'] as const).filter((name) => members[name]);
    this.memberProbabilities = this.memberNames.map(() => new Float64Array(classCount));
    this.pooling = pooling;
    this.#scaler = scaler;
    this.#members = members;
    this.#standardizer = new InputStandardizer(layout, scaler);
    if (members.regression) this.#setRegression(members.regression);
  }

  /** Fits the RBF network and the regression to `rows`, which should be in random order. */
  static fromRows(rows: readonly DecisionRow[], options: DecisionLayerOptions): DecisionLayer {
    const { classes, layout, eventCount, maxNetworkRows, forest } = options;
    const scaler = fitInputScaler(rows.map(({ inputs }) => inputs));
    const standardizer = new InputStandardizer(layout, scaler);
    const network = fitNetwork(rows.slice(0, maxNetworkRows), standardizer, options);
    const prior = createRegressionPrior(layout, classes.length);
    if (!prior) return new DecisionLayer(layout, scaler, { network, forest });
    const posterior = updatePosterior(
      prior,
      rows.map((row) => ({ ...row, inputs: standardizer.load(row.inputs).regressionInputs.slice() })),
    );
    const regression = applyForgettingFactor(
      posterior,
      prior,
      Math.min(1, MAX_EFFECTIVE_EVENT_COUNT / eventCount),
    );
    return new DecisionLayer(layout, scaler, { network, regression, forest });
  }

  /**
   * Restores a layer from fields that {@link createDecisionLayerRules} has checked.
   *
   * @param getLayout Gives the layout for the saved classes.
   * @throws `SHAPE_MISMATCH` if a member does not match the layout.
   */
  static restore(
    saved: Partial<Checked<ReturnType<typeof createDecisionLayerRules>>>,
    getLayout: (classes: readonly string[]) => DecisionLayout,
  ): DecisionLayer {
    const scaler = Scaler.fromJSON(saved.scaler);
    const network = GgapRbfClassifier.fromJSON<string>(saved.network);
    const classCount = network.classes.length;
    const layout = getLayout(network.classes);
    const prior = createRegressionPrior(layout, classCount);
    assertShape('scaler.offset', [scaler.offset.length], [layout.inputCount]);
    assertShape("the network's input", [network.features], [layout.networkColumns.length]);
    assertShape('linear.weights', getMatrixShape(saved.linear?.weights), getMatrixShape(prior?.weights));
    assertShape(
      'linear.precision',
      getMatrixShape(saved.linear?.precision),
      getMatrixShape(prior?.precision),
    );
    const forest = saved.forest && new Forest(saved.forest, layout.inputCount, classCount);
    const layer = new DecisionLayer(
      layout,
      scaler,
      { network, regression: saved.linear, forest },
      saved.pooling,
    );
    if (saved.pooling) {
      assertShape('pooling.weights', [saved.pooling.weights.length], [layer.memberNames.length]);
      assertShape('pooling.offsets', [saved.pooling.offsets.length], [classCount]);
    }
    return layer;
  }

  /** The labels, in the order of their probabilities. */
  get classes(): readonly string[] {
    return this.#members.network.classes;
  }

  /** The GGAP-RBF network. */
  get network(): GgapRbfClassifier<string> {
    return this.#members.network;
  }

  /** Writes the [classCount] probabilities of one row to `output`, and returns it. It allocates nothing. */
  predict(inputs: Float64Array, output: Float64Array): Float64Array {
    const { network, regression, forest } = this.#members;
    const { memberProbabilities } = this;
    const { networkInputs, regressionInputs } = this.#standardizer.load(inputs);
    network.rowProbabilities(networkInputs, memberProbabilities[0]);
    if (regression) {
      computeLogits(this.#regressionWeights, regressionInputs, memberProbabilities[1]);
      applySoftmax(memberProbabilities[1]);
    }
    forest?.predict(inputs, memberProbabilities[memberProbabilities.length - 1]);
    return this.pooling
      ? applySoftmax(computePooledLogits(this.pooling, memberProbabilities, output))
      : computeGeometricMean(memberProbabilities, output);
  }

  /** Takes one online step in every member, from the rows of one event of the class `classIndex`. */
  learn(rows: readonly Float64Array[], classIndex: number): void {
    const { network, regression, forest } = this.#members;
    // The network takes no weights online, so it gets one row per independent observation.
    for (let row = (rows.length - 1) % ROWS_PER_OBSERVATION; row < rows.length; row += ROWS_PER_OBSERVATION) {
      network.learn(this.#standardizer.load(rows[row]).networkInputs, this.classes[classIndex]);
    }
    forest?.learn(rows, classIndex);
    const prior = createRegressionPrior(this.layout, this.classes.length);
    if (!regression || !prior) return;
    const weightedRows = rows.map((inputs) => ({
      inputs: this.#standardizer.load(inputs).regressionInputs.slice(),
      classIndex,
      weight: 1 / ROWS_PER_OBSERVATION,
    }));
    const forgettingFactor = 1 - 1 / MAX_EFFECTIVE_EVENT_COUNT;
    this.#setRegression(
      updatePosterior(applyForgettingFactor(regression, prior, forgettingFactor), weightedRows),
    );
  }

  /** Returns the saved form, as plain JSON. */
  toJSON(): SavedDecisionLayer {
    const { network, regression, forest } = this.#members;
    return {
      scaler: this.#scaler.toJSON(),
      network: network.toJSON(),
      ...(regression && { linear: structuredClone(regression) }),
      ...(forest && { forest: forest.toJSON() }),
      ...(this.pooling && { pooling: structuredClone(this.pooling) }),
    };
  }

  #setRegression(posterior: GaussianPosterior): void {
    this.#members.regression = posterior;
    this.#regressionWeights = posterior.weights.map((row) => Float64Array.from(row));
  }
}
