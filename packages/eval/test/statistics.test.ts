import { mean, Random, range, standardDeviation } from '@mi/core';
import { describe, expect, test } from 'vitest';
import {
  accuracy,
  balancedAccuracy,
  bootstrap,
  metricInterval,
  permutationTest,
  type WilcoxonOptions,
  wilcoxon,
} from '../src';
import peers from './fixtures/peers.json';

describe('wilcoxon', () => {
  test.each(peers.wilcoxon)('equals SciPy on $x.length pairs', ({ x, results }) => {
    for (const [alternative, zeroMethod, correction, statistic, pValue] of results) {
      const result = wilcoxon(x, undefined, { alternative, zeroMethod, correction } as WilcoxonOptions);
      expect(result.statistic).toBe(statistic);
      expect(result.pValue / (pValue as number)).toBeCloseTo(1, 10);
    }
  });

  test('gives 1/32 one-sided for five positive differences', () => {
    const [distilled, baseline] = [
      [7, 8, 9, 10, 11],
      [6, 6, 6, 6, 6],
    ];
    expect(wilcoxon(distilled, baseline, { alternative: 'greater' }).pValue).toBe(0.03125);
    expect(wilcoxon(distilled, baseline)).toEqual({ statistic: 0, pValue: 0.0625, method: 'exact' });
  });

  test.each([3, 30])('gives a p-value of 1 for %i equal pairs', (pairCount) => {
    expect(wilcoxon(range(pairCount), range(pairCount)).pValue).toBe(1);
  });

  test('throws for invalid input', () => {
    expect(() => wilcoxon([1, 2], [1])).toThrow('y must have 2 entries');
    expect(() => wilcoxon([1, Number.NaN])).toThrow('x[1] is NaN');
    expect(() => wilcoxon([])).toThrow('x is empty');
    expect(() => wilcoxon(range(1001), undefined, { method: 'exact' })).toThrow('at most 1000');
  });
});

describe('bootstrap', () => {
  const random = new Random(3);
  const values = range(200).map(() => random.normal(5, 2));
  const analyticStandardError = standardDeviation(values) / Math.sqrt(values.length);

  test('matches the normal-theory interval of a mean', () => {
    const interval = bootstrap(values, mean, { resamples: 10_000 });
    expect(interval.estimate).toBe(mean(values));
    expect(interval.standardError / analyticStandardError).toBeCloseTo(1, 1);
    expect((interval.high - interval.low) / (2 * 1.96 * analyticStandardError)).toBeCloseTo(1, 1);
    expect(bootstrap(values, mean, { resamples: 10_000 })).toEqual(interval);
  });

  test('copies within a group do not narrow the interval', () => {
    const copies = values.flatMap((value) => [value, value, value, value]);
    const groups = copies.map((_, index) => Math.floor(index / 4));
    expect(bootstrap(copies, mean, { groups }).standardError / analyticStandardError).toBeCloseTo(1, 1);
  });

  test('strata keep a rare class in every resample', () => {
    const actual = ['rare', ...range(9).map(() => 'common')];
    const predicted = actual.map(() => 'common');
    expect(metricInterval(balancedAccuracy, actual, predicted, { strata: actual })).toMatchObject({
      low: 0.5,
      high: 0.5,
    });
    expect(metricInterval(accuracy, actual, predicted).high).toBe(1);
  });

  test('throws for invalid input', () => {
    expect(() => bootstrap([], mean)).toThrow('no items');
    expect(() => bootstrap([1, Number.NaN], mean)).toThrow('the statistic is NaN');
    expect(() => bootstrap([1, 2], mean, { groups: [0, 0] })).toThrow('one group');
    expect(() => bootstrap([1, 2, 3], mean, { strata: [0, 1, 1], groups: [0, 0, 1] })).toThrow(
      'several strata',
    );
  });
});

describe('permutationTest', () => {
  test("approaches the p-value of SciPy's exact test", () => {
    const { actual, predicted, pValue } = peers.permutation;
    expect(
      permutationTest(actual, (labels) => accuracy(labels, predicted), { permutations: 20_000 }).pValue,
    ).toBeCloseTo(pValue, 2);
  });

  test('permutes only within groups', () => {
    const { nullDistribution } = permutationTest([0, 1, 5, 7], (labels) => labels[0] + labels[1], {
      groups: [0, 0, 1, 1],
    });
    expect(new Set(nullDistribution)).toEqual(new Set([1]));
  });

  test('never gives a p-value of 0', () => {
    const actual = range(40).map((index) => index % 2);
    expect(permutationTest(actual, (labels) => accuracy(labels, actual), { permutations: 99 }).pValue).toBe(
      0.01,
    );
  });

  test('throws if no permutation changes the labels', () => {
    expect(() => permutationTest([0, 1], () => 1, { groups: [0, 1] })).toThrow('within one of the groups');
  });
});
