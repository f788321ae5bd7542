import {
  createLabelRule,
  createSeedRule,
  describeValue,
  groupIndicesByLabel,
  type Label,
  MiError,
  quantile,
  Random,
  range,
  readLabels,
  readOptions,
  rule,
  standardDeviation,
} from '@mi/core';
import { pick } from './split';

/** Options of {@link bootstrap} and {@link metricInterval}. */
export interface BootstrapOptions {
  /** The default is 2,000. */
  resamples?: number;
  /** The default is 0.95. */
  confidence?: number;
  /** A label for each item. Items are drawn within each label, so no resample loses a class. */
  strata?: ArrayLike<Label>;
  /** A label for each item. Whole groups are drawn, as items that are not independent require. */
  groups?: ArrayLike<Label>;
  seed?: number;
}

/** A statistic of the whole sample, with its percentile bootstrap interval. */
export interface Interval {
  estimate: number;
  low: number;
  high: number;
  standardError: number;
  confidence: number;
}

/** For each stratum, the units that are drawn; a unit is the indices of one item or of one group. */
function groupResamplingUnits(
  functionName: string,
  itemCount: number,
  strata?: Label[],
  groups?: Label[],
): number[][][] {
  const stratumLabels = strata
    ? readLabels(functionName, 'strata', strata, itemCount)
    : range(itemCount).fill(0);
  const groupLabels = groups ? readLabels(functionName, 'groups', groups, itemCount) : range(itemCount);
  const units = [...groupIndicesByLabel(groupLabels).values()];
  if (groups && units.length < 2) {
    const message =
      'all items are in one group, so every resample would be the same; groups must have at least 2 distinct labels';
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const mixedGroup = units.find((members) =>
    members.some((index) => stratumLabels[index] !== stratumLabels[members[0]]),
  );
  if (mixedGroup) {
    const message = `group ${describeValue(groupLabels[mixedGroup[0]])} spans several strata; pass either strata or groups`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const byStratum = groupIndicesByLabel(units.map(([first]) => stratumLabels[first]));
  return Array.from(byStratum.values(), (members) => pick(units, members));
}

function computeInterval(
  functionName: string,
  itemCount: number,
  statistic: (indices: number[]) => number,
  options?: BootstrapOptions,
): Interval {
  const { resamples, confidence, strata, groups, seed } = readOptions(functionName, options, {
    resamples: rule.integer({ min: 2, max: 10_000_000 }).default(2000),
    confidence: rule.number({ above: 0, below: 1 }).default(0.95),
    strata: rule.array(createLabelRule()).optional(),
    groups: rule.array(createLabelRule()).optional(),
    seed: createSeedRule(),
  });
  if (itemCount === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'there are no items to resample');
  const computeFiniteStatistic = (indices: number[], sampleDescription: string) => {
    const value = statistic(indices);
    if (Number.isFinite(value)) return value;
    throw new MiError(
      'NON_FINITE',
      functionName,
      `the statistic is ${describeValue(value)} on ${sampleDescription}`,
    );
  };
  const unitsByStratum = groupResamplingUnits(functionName, itemCount, strata, groups);
  const estimate = computeFiniteStatistic(range(itemCount), 'the whole sample');

  const random = new Random(seed);
  // Flat lists and one reused buffer keep a large sample in the CPU cache.
  const flatStrata = unitsByStratum.map((units) => {
    const starts = new Int32Array(units.length + 1);
    for (const [unit, { length }] of units.entries()) starts[unit + 1] = starts[unit] + length;
    return { members: Int32Array.from(units.flat()), starts };
  });
  const indices: number[] = [];
  const values = new Float64Array(resamples).map(() => {
    let length = 0;
    for (const { members, starts } of flatStrata) {
      for (let draw = 1; draw < starts.length; draw++) {
        const unit = random.integer(starts.length - 1);
        for (let offset = starts[unit]; offset < starts[unit + 1]; offset++)
          indices[length++] = members[offset];
      }
    }
    indices.length = length;
    return computeFiniteStatistic(indices, 'a resample; if it needs every class, pass the classes as strata');
  });
  const [low, high] = [-1, 1].map((side) => quantile(values, (1 + side * confidence) / 2));
  return { estimate, low, high, standardError: standardDeviation(values), confidence };
}

/**
 * Computes the percentile bootstrap interval of any statistic, such as `bootstrap(delays, median)`.
 *
 * @param items The sample.
 * @param statistic Maps a resample to a finite number.
 * @throws `INSUFFICIENT_DATA` without items or with one group; `NON_FINITE` for a statistic that is not finite;
 * `INVALID_OPTION` for a group that spans several strata.
 */
export function bootstrap<Item>(
  items: ArrayLike<Item>,
  statistic: (sample: Item[]) => number,
  options?: BootstrapOptions,
): Interval {
  const functionName = 'bootstrap';
  const checkedItems = rule.array(rule.required<Item>()).check(functionName, 'items', items);
  rule.callback().check(functionName, 'statistic', statistic);
  return computeInterval(
    functionName,
    checkedItems.length,
    (indices) => statistic(pick(checkedItems, indices)),
    options,
  );
}

/**
 * Computes the bootstrap interval of a metric, such as `metricInterval(balancedAccuracy, actual, predicted)`.
 *
 * @param metric Maps resampled pairs to a finite number.
 * @param actual [itemCount] labels or values.
 * @param predicted [itemCount] predictions.
 * @throws `SHAPE_MISMATCH` if the lengths differ, and the errors of {@link bootstrap}.
 */
export function metricInterval<Actual, Predicted>(
  metric: (actual: Actual[], predicted: Predicted[]) => number,
  actual: ArrayLike<Actual>,
  predicted: ArrayLike<Predicted>,
  options?: BootstrapOptions,
): Interval {
  const functionName = 'metricInterval';
  rule.callback().check(functionName, 'metric', metric);
  const actualItems = rule.array(rule.required<Actual>()).check(functionName, 'actual', actual);
  const predictedItems = rule.array(rule.required<Predicted>()).check(functionName, 'predicted', predicted);
  if (predictedItems.length !== actualItems.length) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `predicted must have ${actualItems.length} entries, got ${predictedItems.length}`,
    );
  }
  const statistic = (indices: number[]) => metric(pick(actualItems, indices), pick(predictedItems, indices));
  return computeInterval(functionName, actualItems.length, statistic, options);
}
