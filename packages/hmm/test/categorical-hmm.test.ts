import { type ErrorCode, Random, range, sum } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { expectMonotonicHistory } from '../../gmm/test/helpers';
import { CategoricalHmm } from '../src';
import { createReferenceChain, drawArray, expectInferenceMatches, inferByEnumeration } from './reference';

const parameters = {
  start: [0.5, 0.5],
  transitions: [
    [0.95, 0.05],
    [0.1, 0.9],
  ],
  emissions: [
    [0.4, 0.4, 0.2],
    [0.1, 0.1, 0.8],
  ],
};
const source = new CategoricalHmm(parameters);
const computeProbability = (sequence: number[]) => Math.exp(source.logLikelihood(sequence));

describe('CategoricalHmm', () => {
  test('logLikelihood marginalizes a missing symbol', () => {
    expectClose(
      computeProbability([2, Number.NaN, 0]),
      sum(range(3).map((symbol) => computeProbability([2, symbol, 0]))),
    );
  });

  test('logLikelihoods returns -Infinity for only the impossible sequence', () => {
    const model = new CategoricalHmm({
      ...parameters,
      emissions: [
        [0.5, 0.5, 0],
        [0.2, 0.8, 0],
      ],
    });
    const sequences = [
      [0, 1, 1, 0],
      [0, 2, 1, 0, 1],
      [1, 1, 1, 1],
      [0, 0, 0, 0],
    ];
    expect(model.logLikelihoods(sequences)).toEqual(
      sequences.map((sequence) => model.logLikelihood(sequence)),
    );
    expect(model.logLikelihoods(sequences).map(Number.isFinite)).toEqual([true, false, true, true]);
  });

  test('predictNext returns the conditional probability of each symbol', () => {
    expectClose(
      source.predictNext([2, 2]).symbols,
      range(3).map((symbol) => computeProbability([2, 2, symbol]) / computeProbability([2, 2])),
    );
  });

  test('predictNext throws UNKNOWN_OPTION for an unknown option', () => {
    expect(() => source.predictNext([2], { steps: 2 } as any)).toThrow(
      matchMiError('UNKNOWN_OPTION', 'steps'),
    );
  });

  test('stream accepts single symbols and chunks', () => {
    const stream = source.stream();
    stream.push([0, 2]);
    expect(stream.push(1).logLikelihood).toBe(source.logLikelihood([0, 2, 1]));
  });

  test('decode throws INVALID_INPUT for a symbol outside the alphabet', () => {
    expect(() => source.decode([0, 3])).toThrow(
      matchMiError('INVALID_INPUT', 'sequence[1] must be an integer from 0 to 2'),
    );
  });

  test('matches path enumeration with transition inputs and minimum durations', () => {
    const random = new Random(1);
    const driven = {
      ...parameters,
      transitionInputs: [0],
      transitionCoefficients: drawArray(random, [2, 2, 1]),
      minDurations: [2, 1],
    };
    const sequence = [0, 2, 2, Number.NaN, 1, 0].map((symbol) => [random.normal(), symbol]);
    const table = sequence.map(([, symbol]) => parameters.emissions.map((row) => Math.log(row[symbol] ?? 1)));
    expectInferenceMatches(
      new CategoricalHmm(driven),
      sequence,
      inferByEnumeration(createReferenceChain(driven, sequence), table),
    );
  });
});

describe('CategoricalHmm.fit', () => {
  const samples = range(20).map((seed) => source.sample(400, { seed }));
  const sequences = samples.map(({ sequence }) => sequence);

  test('recovers the emissions that generated the symbols', () => {
    const model = CategoricalHmm.fit(sequences);
    expectMonotonicHistory(model.report);
    expectClose(
      model.toJSON().emissions.toSorted((a, b) => a[2] - b[2]),
      source.emissions,
      { tolerance: 0.06 },
    );
  });

  test('orders the states as stateLabels do', () => {
    expectClose(
      CategoricalHmm.fit(sequences, { stateLabels: samples.map(({ path }) => path) }).emissions,
      source.emissions,
      { tolerance: 0.03 },
    );
  });

  test('learns which input drives the transitions', () => {
    const random = new Random(2);
    const driven = new CategoricalHmm<number[], number[][]>({
      ...parameters,
      transitionInputs: [1, 2],
      transitionCoefficients: [
        [
          [0, 0],
          [3, 0],
        ],
        [
          [0, 0],
          [0, 0],
        ],
      ],
    });
    const draws = range(20).map((seed) => driven.sample(200, { seed, inputs: drawArray(random, [200, 2]) }));
    const { transitionCoefficients } = CategoricalHmm.fit(
      draws.map(({ sequence }) => sequence),
      { transitionInputs: [1, 2], stateLabels: draws.map(({ path }) => path), restarts: 1 },
    );
    expectClose(
      [0, 1].map(
        (input) => transitionCoefficients.get(0, 1, input) - transitionCoefficients.get(0, 0, input),
      ),
      [3, 0],
      { tolerance: 0.2 },
    );
  });

  test('makes an unseen symbol impossible without a prior', () => {
    const model = CategoricalHmm.fit([[0, 1, 0]], { symbols: 3, prior: 0 });
    expect(model.logLikelihood([2])).toBe(-Infinity);
    expect(() => model.stream().push(2)).toThrow(matchMiError('INVALID_INPUT', 'frame 0 is impossible'));
  });

  test('keeps an unseen symbol possible with a prior', () => {
    expect(CategoricalHmm.fit([[0, 1, 0]], { symbols: 3, prior: 0.01 }).logLikelihood([2])).toBeGreaterThan(
      -10,
    );
  });

  test('does not update frozen parameters', () => {
    const model = CategoricalHmm.fit([[0, 1, 2, 2]], { init: source, frozen: ['emissions', 'start'] });
    expect([model.emissions.data, model.start.data]).toEqual([source.emissions.data, source.start.data]);
    expect(model.transitions.data).not.toEqual(source.transitions.data);
  });

  test.each<[ErrorCode, string, number[][], object?]>([
    ['INVALID_INPUT', 'sequences[0][1] must be an integer', [[0, 1e12]]],
    ['INSUFFICIENT_DATA', 'sequences is empty', []],
    ['INSUFFICIENT_DATA', 'at least one symbol', [[Number.NaN]]],
    ['LIMIT_EXCEEDED', 'states (2) times symbols', [[0, 1e7]]],
    [
      'INVALID_INPUT',
      'sequences[0][1] is impossible',
      [
        [0, 1],
        [0, 0, 0],
      ],
      {
        init: new CategoricalHmm({
          ...parameters,
          emissions: [
            [1, 0],
            [1, 0],
          ],
        }),
      },
    ],
  ])('throws %s: %s', (code, message, data, options = {}) => {
    expect(() => CategoricalHmm.fit(data, options)).toThrow(matchMiError(code, message));
  });
});
