import { MiError, range, rule } from '@mi/core';

/** The indices of the items on each side, in ascending order. */
export interface Split {
  train: number[];
  test: number[];
}

/** Options of a single seeded split. */
export interface SplitOptions {
  /** The fraction of the items to hold out. The default is 0.2. */
  testFraction?: number;
  seed?: number;
}

/** Options of seeded cross-validation. */
export interface FoldsOptions {
  /** The default is 5. */
  folds?: number;
  seed?: number;
}

/** Creates the rule of the `testFraction` option. */
export const createTestFractionRule = () => rule.number({ above: 0, below: 1 }).default(0.2);
/** Creates the rule of the `folds` option. */
export const createFoldsRule = () => rule.integer({ min: 2, max: 100_000 }).default(5);

/**
 * Selects items by index, such as one side of a {@link Split}.
 *
 * @returns A new array, in the order of `indices`.
 * @throws `INVALID_INPUT` for an index that is out of range.
 */
export function pick<Item>(items: ArrayLike<Item>, indices: ArrayLike<number>): Item[] {
  const picked = new Array<Item>(indices.length);
  for (let position = 0; position < indices.length; position++) {
    const index = indices[position];
    if (!(Number.isInteger(index) && index >= 0 && index < items.length)) {
      const message = `indices[${position}] must be an integer from 0 to ${items.length - 1}, got ${index}`;
      throw new MiError('INVALID_INPUT', 'pick', message);
    }
    picked[position] = items[index];
  }
  return picked;
}

/** Returns the split that tests on the items whose entry in `partitionIds` is `partition`. */
export function holdOutPartition<PartitionId>(
  partitionIds: ArrayLike<PartitionId>,
  partition: PartitionId,
): Split {
  const split: Split = { train: [], test: [] };
  for (let index = 0; index < partitionIds.length; index++) {
    (partitionIds[index] === partition ? split.test : split.train).push(index);
  }
  return split;
}

/** Returns one split per fold, given the fold index of each item. */
export function holdOutEachFold(foldIndices: ArrayLike<number>, foldCount: number): Split[] {
  return range(foldCount).map((fold) => holdOutPartition(foldIndices, fold));
}

/** Throws `INSUFFICIENT_DATA` if there are fewer items or groups than partitions. */
export function assertEnoughItems(
  functionName: string,
  count: number,
  partitionCount: number,
  noun: 'items' | 'groups',
): void {
  if (count >= partitionCount) return;
  const message =
    partitionCount > 2
      ? `folds (${partitionCount}) must not exceed the number of ${noun} (${count})`
      : `a split needs at least 2 ${noun}, got ${count}`;
  throw new MiError('INSUFFICIENT_DATA', functionName, message);
}
