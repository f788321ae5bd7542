import {
  childSeed,
  clamp,
  createSeedRule,
  groupIndicesByLabel,
  type Label,
  MiError,
  Random,
  readLabels,
  readOptions,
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

function shuffleWithinClasses(labels: Label[], seed: number): number[][] {
  return Array.from(groupIndicesByLabel(labels).values(), (members, index) =>
    new Random(childSeed(seed, 'class', index)).toShuffled(members),
  );
}

/**
 * Holds out the same fraction of every class. A class of two or more items is on both sides, and a class of one
 * stays in training.
 *
 * @param labels [itemCount] class labels.
 * @throws `INSUFFICIENT_DATA` if no class has two items.
 */
export function stratifiedSplit(labels: ArrayLike<Label>, options?: SplitOptions): Split {
  const functionName = 'stratifiedSplit';
  const { testFraction, seed } = readOptions(functionName, options, {
    testFraction: createTestFractionRule(),
    seed: createSeedRule(),
  });
  const checked = readLabels(functionName, 'labels', labels);
  const isTest = new Uint8Array(checked.length);
  // The rounding error carries over to the next class, so that the total matches testFraction.
  let roundingError = 0;
  for (const members of shuffleWithinClasses(checked, seed)) {
    if (members.length < 2) continue;
    const exactCount = members.length * testFraction;
    const rounded = clamp(
      Math.round(exactCount + roundingError),
      Math.floor(exactCount),
      Math.ceil(exactCount),
    );
    const count = clamp(rounded, 1, members.length - 1);
    roundingError += exactCount - count;
    for (const index of members.slice(0, count)) isTest[index] = 1;
  }
  if (!isTest.includes(1)) {
    const message = `no class has two items among the ${checked.length} labels, so none can be held out`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  return holdOutPartition(isTest, 1);
}

/**
 * Creates folds that test every item once. Their sizes, and each class's count in them, differ by at most one.
 *
 * @param labels [itemCount] class labels.
 * @throws `INSUFFICIENT_DATA` with fewer items than folds.
 */
export function stratifiedFolds(labels: ArrayLike<Label>, options?: FoldsOptions): Split[] {
  const functionName = 'stratifiedFolds';
  const { folds, seed } = readOptions(functionName, options, {
    folds: createFoldsRule(),
    seed: createSeedRule(),
  });
  const checked = readLabels(functionName, 'labels', labels);
  assertEnoughItems(functionName, checked.length, folds, 'items');
  const foldIndices = new Int32Array(checked.length);
  for (const [position, index] of shuffleWithinClasses(checked, seed).flat().entries())
    foldIndices[index] = position % folds;
  return holdOutEachFold(foldIndices, folds);
}
