import { range } from '@mi/core';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  groupedFolds,
  groupedSplit,
  leaveOneGroupOut,
  pick,
  type Split,
  stratifiedFolds,
  stratifiedSplit,
  timeBlockedFolds,
  timeBlockedSplit,
} from '../src';

const labelLists = fc.array(fc.nat(5), { minLength: 12, maxLength: 80 });
const sortIndices = (indices: number[]) => indices.toSorted((a, b) => a - b);
const getRange = (counts: number[]) => Math.max(...counts) - Math.min(...counts);
const countLabel = (labels: number[], indices: number[], label: number) =>
  pick(labels, indices).filter((other) => other === label).length;

function expectPartition(folds: Split[], count: number) {
  expect(sortIndices(folds.flatMap((fold) => fold.test))).toEqual(range(count));
  for (const fold of folds) expect(sortIndices([...fold.train, ...fold.test])).toEqual(range(count));
}

describe('stratifiedFolds', () => {
  test('balances every class over the folds', () => {
    const property = fc.property(labelLists, fc.integer({ min: 2, max: 6 }), (labels, foldCount) => {
      const folds = stratifiedFolds(labels, { folds: foldCount });
      expectPartition(folds, labels.length);
      expect(getRange(folds.map((fold) => fold.test.length))).toBeLessThan(2);
      for (const label of labels)
        expect(getRange(folds.map((fold) => countLabel(labels, fold.test, label)))).toBeLessThan(2);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('stratifiedSplit', () => {
  test('holds out a seeded fraction of every class', () => {
    const labels = range(100).map((index) => (index < 70 ? 0 : index < 98 ? 1 : 2));
    const split = stratifiedSplit(labels);
    expect(range(3).map((label) => countLabel(labels, split.test, label))).toEqual([14, 6, 1]);
    expect(stratifiedSplit(labels)).toEqual(split);
    expect(stratifiedSplit(labels, { seed: 2 })).not.toEqual(split);
  });
});

describe('groupedFolds and groupedSplit', () => {
  test('keep each group on one non-empty side', () => {
    const property = fc.property(labelLists, (groups) => {
      fc.pre(new Set(groups).size >= 3);
      const folds = groupedFolds(groups, { folds: 3, labels: groups.map((_, index) => index % 2) });
      expectPartition(folds, groups.length);
      for (const { train, test } of [...folds, groupedSplit(groups, { testFraction: 0.01 })]) {
        expect(Math.min(train.length, test.length)).toBeGreaterThan(0);
        expect(pick(groups, test).filter((group) => pick(groups, train).includes(group))).toEqual([]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('balance the classes', () => {
    const clips = range(300).map((trial) => trial % 60);
    const labels = clips.map((clip) => (clip < 40 ? 0 : clip < 55 ? 1 : 2));
    for (const { test } of [...groupedFolds(clips, { labels }), groupedSplit(clips, { labels })]) {
      expect(range(3).map((label) => countLabel(labels, test, label))).toEqual([40, 15, 5]);
    }
  });
});

describe('leaveOneGroupOut', () => {
  test('holds out each group in sorted order', () => {
    expect(leaveOneGroupOut(['b', 'a', 'b'])).toEqual([
      { group: 'a', train: [0, 2], test: [1] },
      { group: 'b', train: [1], test: [0, 2] },
    ]);
  });
});

describe('timeBlockedFolds and timeBlockedSplit', () => {
  test('drop items that overlap the test block or its gap', () => {
    const clips = range(12).map((start) => ({ start, end: start + 3 }));
    expect(timeBlockedFolds(clips, { folds: 3 })[1]).toEqual({ train: [0, 1, 10, 11], test: [4, 5, 6, 7] });
    expect(timeBlockedSplit(clips, { gap: 2, testFraction: 0.25 })).toEqual({
      train: range(5),
      test: [9, 10, 11],
    });
    expect(timeBlockedSplit([4, 0, 3, 3, 1], { testFraction: 0.4 })).toEqual({ train: [1, 4], test: [0, 3] });
  });

  test('treat different sources as disjoint', () => {
    const clips = ['a', 'b', 'a', 'b'].map((source) => ({ start: 0, end: 3, source }));
    expect(timeBlockedFolds(clips, { folds: 2 })[0]).toEqual({ train: [1, 3], test: [0, 2] });
  });
});

describe('input validation', () => {
  test.each([
    ['folds (5) must not exceed the number of items (3)', () => stratifiedFolds([0, 1, 0])],
    ['no class has two items', () => stratifiedSplit(['a', 'b'])],
    ['2 groups, got 1', () => groupedSplit([1, 1, 1])],
    ['decrease gap', () => timeBlockedSplit([0, 1, 2], { gap: 9 })],
    ['times[0] ends at 1', () => timeBlockedSplit([{ start: 2, end: 1 }])],
    ['unknown option', () => stratifiedSplit([0, 0], { fraction: 0.5 } as never)],
  ])('throws "%s"', (message, call) => {
    expect(call).toThrow(message);
  });
});
