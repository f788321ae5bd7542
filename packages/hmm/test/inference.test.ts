import { mean, Random, range, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { maskValues } from '../../gmm/test/helpers';
import { backward, filter, filterStream, forward, smooth, viterbi } from '../src';
import {
  computeReferenceTable,
  createRandomChain,
  createRandomModel,
  createUnitVarianceModel,
  drawArray,
  expectInferenceMatches,
  inferByEnumeration,
  inferInLogSpace,
  type ReferenceChain,
  STICKY_CHAIN,
  sampleSequences,
  toColumn,
} from './reference';

/** Presents the table functions as the methods of a model. */
function bindTableFunctions(chain: ReferenceChain) {
  return {
    logLikelihood: (table: number[][]) => forward(chain, table).logLikelihood,
    forward: (table: number[][]) => forward(chain, table),
    backward: (table: number[][]) => backward(chain, table),
    filter: (table: number[][]) => filter(chain, table),
    smooth: (table: number[][]) => smooth(chain, table),
    decode: (table: number[][]) => viterbi(chain, table),
    stream: (options: object) => filterStream(chain, options),
  };
}

describe('forward, backward, filter, smooth, viterbi and filterStream', () => {
  describe.each([1, 300, 3000])('with log-likelihoods of standard deviation %d', (deviation) => {
    test.each([1, 3])('match path enumeration with minimum durations up to %d', (maxDuration) => {
      const random = new Random(deviation);
      for (let trial = 0; trial < 30; trial++) {
        const [stateCount, frameCount] = [1 + random.integer(4), 1 + random.integer(5)];
        const minDurations = range(stateCount).map(() => 1 + random.integer(maxDuration));
        const chain = { ...createRandomChain(random, stateCount, trial % 2 === 1), minDurations };
        const table = drawArray(random, [frameCount, stateCount], deviation);
        expectInferenceMatches(bindTableFunctions(chain), table, inferByEnumeration(chain, table));
      }
    });

    test.each([2, 3, 7, 8, 9, 17, 30])(
      'match the log-space reference on 150 frames of %d states',
      (stateCount) => {
        const random = new Random(deviation + stateCount);
        const chain = createRandomChain(random, stateCount, stateCount % 3 > 0);
        const table = drawArray(random, [150, stateCount], deviation);
        const expected = inferInLogSpace(chain, table);
        expectClose(forward(chain, table).logAlpha, expected.logAlpha);
        expectClose(backward(chain, table).logBeta, expected.logBeta);
        expectClose(filter(chain, table).probabilities, expected.filtered);
        expectClose(smooth(chain, table).probabilities, expected.smoothed, { tolerance: 1e-8 });
        expectClose(
          filterStream(chain)
            .push(table)
            .map(({ probabilities }) => probabilities),
          expected.filtered,
        );
      },
    );
  });

  test('smooth matches the log-space reference transitionCounts for 19 states and 100 frames', () => {
    const random = new Random(1);
    const chain = createRandomChain(random, 19, true);
    const table = drawArray(random, [100, 19]);
    const { logAlpha, logBeta, logLikelihood } = inferInLogSpace(chain, table);
    const expected = chain.transitions.map((row, from) =>
      row.map((probability, to) =>
        range(99).reduce(
          (count, frame) =>
            count +
            probability *
              Math.exp(logAlpha[frame][from] + table[frame + 1][to] + logBeta[frame + 1][to] - logLikelihood),
          0,
        ),
      ),
    );
    expectClose(smooth(chain, table).transitionCounts, expected);
  });

  describe('on an impossible sequence', () => {
    const chain = {
      start: [1, 0],
      transitions: [
        [1, 0],
        [0, 1],
      ],
    };
    const table = [
      [0, 0],
      [-Infinity, 0],
      [0, 0],
    ];
    const expected = inferInLogSpace(chain, table);

    test('forward and backward return -Infinity where the log-space reference does', () => {
      expect(forward(chain, table).logLikelihood).toBe(-Infinity);
      expect(toNested(forward(chain, table).logAlpha)).toEqual(expected.logAlpha);
      expectClose(backward(chain, table).logBeta, expected.logBeta);
    });

    test.each([filter, smooth, viterbi])(
      '$name throws INVALID_INPUT with the frame index',
      (runInference) => {
        expect(() => runInference(chain, table)).toThrow(
          matchMiError('INVALID_INPUT', 'frame 1 is impossible'),
        );
      },
    );
  });

  test.each([forward, backward, filter, smooth, viterbi])(
    '$name throws UNKNOWN_OPTION for any option',
    (runInference: any) => {
      expect(() => runInference(STICKY_CHAIN, [[0, 0]], { lag: 1 })).toThrow(
        matchMiError('UNKNOWN_OPTION', 'lag'),
      );
    },
  );

  test('throw NON_FINITE for NaN', () => {
    expect(() => smooth(STICKY_CHAIN, [[0, Number.NaN]])).toThrow(
      matchMiError('NON_FINITE', '[0][1] is NaN'),
    );
  });

  test('throw SHAPE_MISMATCH if the column count differs from the state count', () => {
    expect(() => smooth(STICKY_CHAIN, [[0]])).toThrow(matchMiError('SHAPE_MISMATCH', '2 columns'));
  });

  test('throw INVALID_INPUT for a chain with transition inputs', () => {
    const chain = { ...STICKY_CHAIN, transitionInputs: [1] };
    expect(() => viterbi(chain, [[0, 0]])).toThrow(matchMiError('INVALID_INPUT', 'transitionInputs'));
  });
});

describe('GmmHmm inference', () => {
  const model = createRandomModel(1);
  const sequence = maskValues(new Random(1), sampleSequences(model, [1100])[0], 0.2);
  const table = computeReferenceTable(model.toJSON(), sequence);

  test('emissionLogLikelihoods marginalizes missing values', () => {
    expectClose(model.emissionLogLikelihoods(sequence), table);
  });

  test('equals the recursions on the mixture densities', () => {
    const expected = inferInLogSpace(model.toJSON(), table);
    expectClose(model.logLikelihood(sequence), expected.logLikelihood, { tolerance: 1e-13 });
    expectClose(model.forward(sequence).logAlpha, expected.logAlpha);
    expectClose(model.backward(sequence).logBeta, expected.logBeta);
    expectClose(model.smooth(sequence).probabilities, expected.smoothed);
    expect(model.decode(sequence).path).toEqual(viterbi(model, table).path);
  });

  test('logLikelihoods equals logLikelihood exactly', () => {
    expect(model.logLikelihoods([sequence])).toEqual([model.logLikelihood(sequence)]);
  });

  test.each([1, 2, 5, 9, 12])(
    'logLikelihoods of unequal sequences equals logLikelihood exactly for %d states',
    (stateCount) => {
      const denseModel = createRandomModel(stateCount, stateCount);
      const sequences = sampleSequences(denseModel, [70, 1, 33, 70, 100, 5, 64, 32, 2, 40, 41]);
      sequences[0][20] = [500, -500, 500];
      expect(denseModel.logLikelihoods(sequences)).toEqual(
        sequences.map((frames) => denseModel.logLikelihood(frames)),
      );
    },
  );

  test('logLikelihoods throws NON_FINITE with the index of an infinite value', () => {
    const sequences = sampleSequences(model, [3, 9, 9, 9]);
    sequences[0][2][1] = Infinity;
    expect(() => model.logLikelihoods(sequences)).toThrow(
      matchMiError('NON_FINITE', 'sequences[0][2][1] is Infinity'),
    );
  });

  test('decode resolves the frames after an extreme outlier', () => {
    const { path } = createUnitVarianceModel(STICKY_CHAIN, [0, 10]).decode(
      toColumn([0, 1e200, 0, 10, 10, 0]),
    );
    expect(path.slice(2)).toEqual([0, 1, 1, 0]);
  });

  test.each([
    'emissionLogLikelihoods',
    'logLikelihood',
    'forward',
    'backward',
    'filter',
    'smooth',
    'decode',
    'predictNext',
  ])('%s throws UNKNOWN_OPTION for an unknown option', (method) => {
    expect(() => model[method](sequence, { steps: 5 })).toThrow(
      matchMiError('UNKNOWN_OPTION', `GmmHmm.${method}: unknown option "steps"`),
    );
  });
});

describe('GmmHmm.predictNext', () => {
  const model = createRandomModel(2);
  const [sequence] = sampleSequences(model, [12]);
  const next = model.predictNext(sequence.slice(0, -1));

  test('returns the density by which the next frame changes the likelihood', () => {
    expectClose(
      next.mixture.logLikelihood(sequence.slice(-1)),
      model.logLikelihood(sequence) - model.logLikelihood(sequence.slice(0, -1)),
    );
  });

  test('returns the mean of that density', () => {
    const rows = toNested(next.mixture.sample(20_000).rows);
    expectClose(
      next.mean,
      range(3).map((column) => mean(rows.map((row) => row[column]))),
      { tolerance: 0.06 },
    );
  });
});
