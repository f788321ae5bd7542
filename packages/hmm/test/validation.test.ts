import { type ErrorCode, toDense, toNdArray } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { GmmHmm } from '../src';
import { createRandomModel, STICKY_CHAIN, sampleSequences } from './reference';

const model = createRandomModel(1);
const sequences = sampleSequences(model, [20, 20, 20]);

describe('GmmHmm constructor', () => {
  const { format: _format, version: _version, ...parameters } = model.toJSON();

  test.each<[ErrorCode, string, object]>([
    ['INVALID_INPUT', 'start must be probabilities that sum to 1', { start: [0.5, 0.5, 0.018] }],
    ['SHAPE_MISMATCH', 'weights must have shape [3, 2]', { weights: [[1], [1], [1]] }],
    [
      'SHAPE_MISMATCH',
      'coefficients must have shape [3, 2, 3, 3]',
      { autoregressiveOrder: 1, coefficients: [[[[1]]]] },
    ],
    [
      'SHAPE_MISMATCH',
      'transitionCoefficients must have shape [3, 3, 0]',
      { transitionCoefficients: [[[1]]] },
    ],
  ])('throws %s: %s', (code, message, overrides) => {
    expect(() => new GmmHmm({ ...parameters, ...overrides })).toThrow(matchMiError(code, message));
  });

  test('throws AMBIGUOUS_INPUT for covariances that are valid as both diagonal and tied', () => {
    const [weights, means, matrix] = [
      [0.5, 0.5],
      [
        [0, 0],
        [1, 1],
      ],
      [
        [2, 0.5],
        [0.5, 1],
      ],
    ];
    const ambiguous = {
      ...STICKY_CHAIN,
      weights: [weights, weights],
      means: [means, means],
      covariances: [matrix, matrix],
    };
    expect(() => new GmmHmm(ambiguous)).toThrow(matchMiError('AMBIGUOUS_INPUT', 'set covariance'));
  });
});

describe('GmmHmm.fit', () => {
  test('reads a list of strided sequences as it reads nested arrays', () => {
    const { data, shape } = toDense('test', 'sequences', sequences, { rank: 3 });
    const reversedView = toNdArray(data.toReversed(), shape).step(-1, -1, -1);
    expect(GmmHmm.fit([0, 1, 2].map((index) => reversedView.pick(index))).toJSON()).toEqual(
      GmmHmm.fit(sequences).toJSON(),
    );
  });

  test.each<[ErrorCode, string, any, object?]>([
    ['INSUFFICIENT_DATA', 'sequences[1] is empty', [[[1]], []]],
    ['SHAPE_MISMATCH', 'wrap a single sequence', sequences[0]],
    ['SHAPE_MISMATCH', 'sequences[1] must have 1 dimensions', [[[1]], [[1, 2]]]],
    ['NON_FINITE', 'sequences[0][1][0] is Infinity', [[[1], [Infinity]]]],
    ['INVALID_OPTION', 'states must be', sequences, { states: 1e6 }],
    ['INVALID_OPTION', 'states (2) conflicts with init.states (3)', sequences, { init: model, states: 2 }],
    [
      'INVALID_OPTION',
      'topology[1] must have a nonzero entry',
      sequences,
      {
        topology: [
          [1, 1],
          [0, 0],
        ],
      },
    ],
  ])('throws %s: %s', (code, message, data, options = {}) => {
    expect(() => GmmHmm.fit(data, options)).toThrow(matchMiError(code, message));
  });
});

describe('GmmHmm.logLikelihood', () => {
  test.each<[ErrorCode, string, any]>([
    ['INSUFFICIENT_DATA', 'sequence is empty', []],
    ['SHAPE_MISMATCH', 'sequence[1]', [[1, 2, 3], [1]]],
    ['NON_FINITE', 'sequence[0][2] is -Infinity', [[1, 2, -Infinity]]],
    ['INVALID_INPUT', 'must be a number, got null', [[1, 2, null]]],
  ])('throws %s: %s', (code, message, sequence) => {
    expect(() => model.logLikelihood(sequence)).toThrow(matchMiError(code, message));
  });
});
