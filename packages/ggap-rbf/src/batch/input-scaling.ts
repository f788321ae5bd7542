// Selects the axes with fast proxy networks, each of which weights a feature by the previous one's gradients: the
// diagonal form of the recursive feature machine (Radhakrishnan et al., 2024).
import { clamp, dot, mean, range, standardDeviation, sum } from '@mi/core';
import { type Axis, fitTailCompression } from '../data/axes';
import { applyAxesToSplit, type Split, selectRows, splitColumns, splitRows } from '../data/rows';
import { Neurons, type Rows } from '../layer/neurons';
import { computeSquaredError, eliminateBackward, refitOutputWeights } from './least-squares';

const MAX_PROXY_ROWS = 1000;
// With fewer rows, the differences between the proxies' errors are noise.
const MIN_PROXY_ROWS = 40;
const [MAX_PROXY_FOLDS, SUFFICIENT_HELD_OUT_ROWS] = [3, 180];
const [MIN_CENTERS, CENTERS_PER_FEATURE, MAX_CENTERS] = [48, 2, 200];
const RIDGES = [1e-1, 1e-3, 1e-5];
const BIN_COUNT = 8;
const MAX_ROUNDS = 6;
// A round must reduce the held-out error by the first fraction. Selecting the best of many proxies is biased, so the
// axes are used only if they reduce it by the second.
const [MIN_IMPROVEMENT, MIN_FINAL_IMPROVEMENT] = [0.05, 0.15];
// `learn` needs many steps to recover a feature with a small gain, so the axes must also explain this fraction of the
// target variance.
const MIN_VARIANCE_FRACTION = 0.005;
// The lower bound of the denominator of a relative improvement.
const MIN_EXPLAINED_FRACTION = 0.1;
const MIN_RELEVANCE = 0.01;

interface ProxyModel {
  axes: Axis[];
  /** The fraction of the target variance that is unexplained on held-out rows. */
  error: number;
  /** Returns the axes that this proxy's gradients imply. */
  proposeAxes(): Axis[];
}

/** Fits least-squares weights to wide neurons centered on the first rows, and returns the held-out error. */
function fitProxyNetwork({ training, heldOut }: Split) {
  const { featureCount, outputCount, rowCount, inputs } = training;
  const spread = Math.hypot(...splitColumns(inputs, featureCount).map((column) => standardDeviation(column)));
  const candidates = new Neurons(featureCount, new Float64Array(outputCount));
  const parameters = new Float64Array(candidates.parameterCount);
  parameters[featureCount] = 2 * spread || 1;
  const centerCount = Math.min(rowCount, clamp(CENTERS_PER_FEATURE * featureCount, MIN_CENTERS, MAX_CENTERS));
  for (let row = 0; row < centerCount; row++) {
    parameters.set(inputs.subarray(row * featureCount, (row + 1) * featureCount));
    candidates.add(parameters);
  }
  const [gram, heldOutGram] = [candidates.computeGram(training), candidates.computeGram(heldOut)];
  const errors = RIDGES.map((ridge) => {
    const [fullSubset] = eliminateBackward(gram, outputCount, ridge, centerCount);
    return computeSquaredError(heldOutGram, fullSubset);
  });
  const error = Math.min(...errors);
  return {
    error,
    buildNetwork: () => refitOutputWeights(candidates, gram, RIDGES[errors.indexOf(error)], centerCount),
  };
}

/**
 * Returns, per feature, the root of the targets' between-bin sum of squares minus its expectation by chance. It detects
 * curvature that the wide proxy neurons miss.
 */
function computeMarginalEffects({ rowCount, featureCount, outputCount, inputs, targets }: Rows): number[] {
  const centered = splitColumns(targets, outputCount).map((column) => {
    const center = mean(column);
    return column.map((value) => value - center);
  });
  const expectedByChance = (BIN_COUNT - 1) * sum(centered.map((column) => dot(column, column) / rowCount));
  return splitColumns(inputs, featureCount).map((column) => {
    const binCounts = new Float64Array(BIN_COUNT);
    const totals = new Float64Array(outputCount * BIN_COUNT);
    for (let row = 0; row < rowCount; row++) {
      const bin = clamp(Math.floor(column[row] * BIN_COUNT), 0, BIN_COUNT - 1);
      binCounts[bin]++;
      for (let output = 0; output < outputCount; output++)
        totals[output * BIN_COUNT + bin] += centered[output][row];
    }
    const explained = sum(totals.map((total, offset) => total ** 2 / binCounts[offset % BIN_COUNT] || 0));
    return Math.sqrt(Math.max(explained - expectedByChance, 0));
  });
}

function applyRelevances(baseAxes: Axis[], relevances: number[]): Axis[] {
  const maxRelevance = Math.max(...relevances);
  return baseAxes.map((axis, index) => ({
    ...axis,
    gain: axis.gain * Math.max(relevances[index] / maxRelevance || 0, MIN_RELEVANCE),
  }));
}

function computeTargetVariance([{ training }]: Split[]): number {
  return mean(
    splitColumns(training.targets, training.outputCount).map((column) => standardDeviation(column) ** 2),
  );
}

function fitProxyModel(splits: Split[], baseAxes: Axis[], axes: Axis[]): ProxyModel {
  const folds = splits.map((split) => applyAxesToSplit(split, axes));
  const proxies = folds.map(fitProxyNetwork);
  const proposeAxes = () => {
    const squares = proxies.map(({ buildNetwork }, fold) =>
      buildNetwork().sumSquaredInputGradients(folds[fold].heldOut.inputs),
    );
    const relevances = axes.map(
      ({ gain }, index) =>
        (gain / baseAxes[index].gain) * Math.sqrt(mean(squares.map((foldSquares) => foldSquares[index]))),
    );
    return applyRelevances(baseAxes, relevances);
  };
  const weight = sum(splits.map(({ heldOut }) => heldOut.outputCount * sum(heldOut.weights)));
  return {
    axes,
    error: sum(proxies.map(({ error }) => error)) / weight / computeTargetVariance(splits),
    proposeAxes,
  };
}

/** Returns the reduction from `baselineError` to `error`, relative to the smaller of the unexplained and explained variance. */
const computeImprovement = (error: number, baselineError: number) =>
  (baselineError - error) / Math.min(baselineError, Math.max(1 - baselineError, MIN_EXPLAINED_FRACTION));

const isSignificantImprovement = (proxy: ProxyModel, other: ProxyModel) =>
  computeImprovement(proxy.error, other.error) > MIN_IMPROVEMENT;

const selectBestProxy = (proxies: ProxyModel[]) =>
  proxies.reduce((best, proxy) => (isSignificantImprovement(proxy, best) ? proxy : best));

/** The best proxy from iterating on gradients, starting from `start`, or from the marginal effects of its inputs. */
function searchFeatureWeights(splits: Split[], start: ProxyModel): ProxyModel {
  const baseAxes = start.axes;
  if (baseAxes.length === 1) return start;
  const marginal = fitProxyModel(
    splits,
    baseAxes,
    applyRelevances(baseAxes, computeMarginalEffects(splits[0].training)),
  );
  return selectBestProxy([start, marginal].map((proxy) => iterateFeatureWeights(splits, baseAxes, proxy)));
}

function iterateFeatureWeights(splits: Split[], baseAxes: Axis[], start: ProxyModel): ProxyModel {
  let best = start;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const latest = fitProxyModel(splits, baseAxes, best.proposeAxes());
    if (!isSignificantImprovement(latest, best)) break;
    best = latest;
  }
  return best;
}

/** Creates up to `MAX_PROXY_FOLDS` splits of the first `MAX_PROXY_ROWS` rows, with inputs clamped to [0, 1]. */
function createProxySplits(rows: Rows, heldOutSets: Set<number>[]): Split[] {
  const sample = range(Math.min(rows.rowCount, MAX_PROXY_ROWS));
  const clampedRows = selectRows(rows, sample);
  clampedRows.inputs = clampedRows.inputs.map((value) => clamp(value, 0, 1));
  const splits = heldOutSets
    .slice(0, MAX_PROXY_FOLDS)
    .map((heldOut) => splitRows(clampedRows, heldOut))
    .filter(({ training, heldOut }) => training.rowCount > 1 && heldOut.rowCount > 0);
  return splits.slice(0, Math.ceil(SUFFICIENT_HELD_OUT_ROWS / splits[0]?.heldOut.rowCount));
}

/**
 * The axes under which shuffled `rows` are best predicted, or `undefined` if none improve on the identity.
 * The proxy underfits, so `computeNetworkError`, the mean squared error of a grown network, makes the final choice.
 */
export function selectAxes(
  rows: Rows,
  heldOutSets: Set<number>[],
  computeNetworkError: (splits: Split[], axes?: Axis[]) => number,
): Axis[] | undefined {
  const splits = rows.rowCount < MIN_PROXY_ROWS ? [] : createProxySplits(rows, heldOutSets);
  if (splits.length === 0) return undefined;
  const identityAxes = range(rows.featureCount).map(() => ({ gain: 1 }));
  const baseAxes = splitColumns(splits[0].training.inputs, rows.featureCount).map(fitTailCompression);
  const starts = [identityAxes, ...(baseAxes.some(({ tails }) => tails) ? [baseAxes] : [])].map((axes) =>
    fitProxyModel(splits, axes, axes),
  );
  const { axes, error } = selectBestProxy(starts.map((start) => searchFeatureWeights(splits, start)));
  const isSufficientImprovement = (scaledError: number, unscaledError: number) =>
    computeImprovement(scaledError, unscaledError) > MIN_FINAL_IMPROVEMENT &&
    unscaledError - scaledError > MIN_VARIANCE_FRACTION;
  if (!(computeImprovement(error, starts[0].error) > MIN_FINAL_IMPROVEMENT)) return undefined;
  const variance = computeTargetVariance(splits);
  return isSufficientImprovement(
    computeNetworkError(splits, axes) / variance,
    computeNetworkError(splits) / variance,
  )
    ? axes
    : undefined;
}
