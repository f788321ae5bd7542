import {
  createLabelRule,
  createSeedRule,
  getDistinctLabels,
  groupIndicesByLabel,
  type Label,
  Random,
  range,
  readLabels,
  readOptions,
  rule,
} from '@mi/core';
import {
  assertEnoughItems,
  createFoldsRule,
  createTestFractionRule,
  type FoldsOptions,
  holdOutEachFold,
  holdOutPartition,
  type Split,
  type SplitOptions,
} from './split';

/** Options of {@link groupedSplit}. */
export interface GroupedSplitOptions extends SplitOptions {
  /** Each item's class. With them, the classes are spread as evenly as whole groups allow. */
  labels?: ArrayLike<Label>;
}

/** Options of {@link groupedFolds}. */
export interface GroupedFoldsOptions extends FoldsOptions, Pick<GroupedSplitOptions, 'labels'> {}

/** A split that tests on one group. */
export interface GroupSplit<Group extends Label = Label> extends Split {
  group: Group;
}

const createGroupedRules = () => ({
  labels: rule.array(createLabelRule()).optional(),
  seed: createSeedRule(),
});

/**
 * Returns each item's partition index. Groups are assigned, largest first, to the partition where they add least to the
 * chi-squared distance between the class fractions and `targetFractions`.
 */
function assignGroups(
  functionName: string,
  groups: ArrayLike<Label>,
  targetFractions: number[],
  settings: { labels?: Label[]; seed: number },
): Int32Array {
  const groupLabels = readLabels(functionName, 'groups', groups);
  const labels = readLabels(
    functionName,
    'labels',
    settings.labels ?? groupLabels.map(() => 0),
    groupLabels.length,
  );
  const indicesByClass = groupIndicesByLabel(labels);
  const sortedGroups = new Random(settings.seed)
    .toShuffled([...groupIndicesByLabel(groupLabels).values()])
    .sort((a, b) => b.length - a.length);
  assertEnoughItems(functionName, sortedGroups.length, targetFractions.length, 'groups');

  const partitions = targetFractions.map((target, index) => ({
    index,
    target,
    size: 0,
    classFractions: new Map<Label, number>(),
  }));
  const partitionIds = new Int32Array(groupLabels.length);
  for (const [position, members] of sortedGroups.entries()) {
    const classFractions = new Map<Label, number>();
    for (const index of members) {
      const label = labels[index];
      classFractions.set(
        label,
        (classFractions.get(label) ?? 0) + 1 / (indicesByClass.get(label) as number[]).length,
      );
    }
    const emptyPartitions = partitions.filter(({ size }) => size === 0);
    const eligiblePartitions =
      emptyPartitions.length === sortedGroups.length - position ? emptyPartitions : partitions;
    const candidates = eligiblePartitions.map((partition) => {
      let cost = 0;
      for (const [label, fraction] of classFractions)
        cost += fraction * (2 * (partition.classFractions.get(label) ?? 0) + fraction);
      return { partition, cost: cost / partition.target };
    });
    const { partition } = candidates.reduce((best, candidate) =>
      (candidate.cost - best.cost || candidate.partition.size - best.partition.size) < 0 ? candidate : best,
    );
    partition.size += members.length;
    for (const [label, fraction] of classFractions)
      partition.classFractions.set(label, (partition.classFractions.get(label) ?? 0) + fraction);
    for (const index of members) partitionIds[index] = partition.index;
  }
  return partitionIds;
}

/**
 * Holds out whole groups, such as drives or clips, that make up about `testFraction` of the items. The seed only orders
 * groups of equal size.
 *
 * @param groups [itemCount] group labels.
 * @throws `INSUFFICIENT_DATA` with fewer than 2 groups.
 */
export function groupedSplit(groups: ArrayLike<Label>, options?: GroupedSplitOptions): Split {
  const functionName = 'groupedSplit';
  const settings = readOptions(functionName, options, {
    testFraction: createTestFractionRule(),
    ...createGroupedRules(),
  });
  const { testFraction } = settings;
  return holdOutPartition(assignGroups(functionName, groups, [1 - testFraction, testFraction], settings), 1);
}

/**
 * Creates folds of about equal size that test every item once and keep each group on one side.
 *
 * @param groups [itemCount] group labels.
 * @throws `INSUFFICIENT_DATA` with fewer groups than folds.
 */
export function groupedFolds(groups: ArrayLike<Label>, options?: GroupedFoldsOptions): Split[] {
  const functionName = 'groupedFolds';
  const settings = readOptions(functionName, options, { folds: createFoldsRule(), ...createGroupedRules() });
  const { folds } = settings;
  const targetFractions = range(folds).map(() => 1 / folds);
  return holdOutEachFold(assignGroups(functionName, groups, targetFractions, settings), folds);
}

/**
 * Creates one split per group, in sorted order of the groups.
 *
 * @param groups [itemCount] group labels.
 * @throws `INSUFFICIENT_DATA` with fewer than 2 groups.
 */
export function leaveOneGroupOut<Group extends Label>(groups: ArrayLike<Group>): GroupSplit<Group>[] {
  const functionName = 'leaveOneGroupOut';
  const groupLabels = readLabels(functionName, 'groups', groups);
  const distinctGroups = getDistinctLabels(groupLabels);
  assertEnoughItems(functionName, distinctGroups.length, 2, 'groups');
  return distinctGroups.map((group) => ({ group, ...holdOutPartition(groupLabels, group) }));
}
