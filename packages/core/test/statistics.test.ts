import {
  computeBalancedClassWeights,
  getChannelTypes,
  getDistinctLabels,
  logSumExp,
  quantile,
  softmax,
} from '@mi/core';
import { expect, test } from 'vitest';

test('quantile interpolates linearly', () => {
  expect([0, 0.25, 0.5, 1].map((fraction) => quantile([10, 1, 2, 4], fraction))).toEqual([1, 1.75, 3, 10]);
});

test('softmax and logSumExp do not overflow on large logits', () => {
  expect([...softmax([1000, -1000])]).toEqual([1, 0]);
  expect(softmax([2 * Math.log(3), 0], 2)[0]).toBeCloseTo(0.75, 14);
  expect(logSumExp([1000, 1000])).toBeCloseTo(1000 + Math.LN2, 12);
  expect(logSumExp([-Infinity, -Infinity])).toBe(-Infinity);
});

test('getDistinctLabels sorts numbers numerically and before strings', () => {
  expect(getDistinctLabels(['b', 10, 2, 'a', 2])).toEqual([2, 10, 'a', 'b']);
});

test('getChannelTypes infers types from names', () => {
  const channels = ['Fp1', 'VEOG', 'EKG', 'Status', 'STI 014', 'mystery'];
  expect(getChannelTypes({ channels })).toEqual(['eeg', 'eog', 'ecg', 'status', 'status', 'eeg']);
});

test('computeBalancedClassWeights equalizes the total weight of the classes that occur', () => {
  expect([...computeBalancedClassWeights([0, 0, 0, 2], 3)]).toEqual([2 / 3, 0, 2]);
});
