import { type ErrorCode, mean, Random, range, standardDeviation, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { expectMonotonicHistory, maskValues } from '../../gmm/test/helpers';
import { PoissonHmm } from '../src';
import {
  createReferenceChain,
  drawArray,
  expectInferenceMatches,
  inferByEnumeration,
  STICKY_CHAIN,
} from './reference';

const rates = [
  [0.5, 20],
  [4, 30],
];
const source = new PoissonHmm({ ...STICKY_CHAIN, rates });
const createSingleStateModel = (rate: number) =>
  new PoissonHmm({ start: [1], transitions: [[1]], rates: [[rate]] });

function computeLogPoisson(count: number, rate: number): number {
  return Number.isNaN(count)
    ? 0
    : count * Math.log(rate) - rate - sum(range(count).map((index) => Math.log(index + 1)));
}

describe('PoissonHmm', () => {
  test('matches path enumeration with missing counts, transition inputs and minimum durations', () => {
    const random = new Random(1);
    const parameters = {
      ...STICKY_CHAIN,
      rates,
      transitionInputs: [1],
      transitionCoefficients: drawArray(random, [2, 2, 1]),
      minDurations: [1, 2],
    };
    const sequence = [
      [0, 23],
      [5, 24],
      [Number.NaN, 31],
      [1, 0],
      [3, Number.NaN],
      [0, 300],
    ].map(([first, second]) => [first, random.normal(), second]);
    const table = sequence.map(([first, , second]) =>
      rates.map((row) => computeLogPoisson(first, row[0]) + computeLogPoisson(second, row[1])),
    );
    expectInferenceMatches(
      new PoissonHmm(parameters),
      sequence,
      inferByEnumeration(createReferenceChain(parameters, sequence), table),
    );
  });

  test('with a rate of 0, gives probability 1 to a count of 0 and probability 0 to other counts', () => {
    expect([0, 1].map((count) => createSingleStateModel(0).logLikelihood([[count]]))).toEqual([0, -Infinity]);
  });

  test.each([0.3, 50, 1e3, 1e8])('sample has mean and variance %d', (rate) => {
    const counts = createSingleStateModel(rate).sample(5000).sequence.data;
    expectClose(
      [(mean(counts) - rate) / Math.sqrt(rate), standardDeviation(counts) / Math.sqrt(rate)],
      [0, 1],
      { tolerance: 0.05 },
    );
  });

  test('predictNext weights the rates by the next state probabilities', () => {
    expectClose(source.predictNext([[30, 30]]).mean, [0.1 * 0.5 + 0.9 * 4, 0.1 * 20 + 0.9 * 30]);
  });

  test.each<[ErrorCode, string, () => unknown]>([
    ['INVALID_INPUT', 'sequence[0][1] must be an integer', () => source.logLikelihood([[1, 2.5]])],
    ['INVALID_INPUT', 'frame[0] must be an integer', () => source.stream().push([-1, 2])],
    ['INVALID_INPUT', 'rates[0][0] must be from 0', () => createSingleStateModel(-1)],
  ])('throws %s: %s', (code, message, operation) => expect(operation).toThrow(matchMiError(code, message)));
});

describe('PoissonHmm.fit', () => {
  test('recovers the rates with missing counts', () => {
    const sequences = range(20).map((seed) =>
      maskValues(new Random(seed), toNested(source.sample(200, { seed }).sequence), 0.2),
    );
    const model = PoissonHmm.fit(sequences);
    expectMonotonicHistory(model.report);
    expectClose(
      model.toJSON().rates.toSorted((a, b) => a[0] - b[0]),
      rates,
      { tolerance: 0.05 },
    );
  });

  test('keeps a positive count possible in a dimension that is always 0', () => {
    expect(
      PoissonHmm.fit([
        [
          [0, 1],
          [0, 9],
          [0, 8],
        ],
      ]).logLikelihood([[1, 1]]),
    ).toBeGreaterThan(-20);
  });
});
