import { type ErrorCode, Random, range, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { COVARIANCE_TYPES, expectMonotonicHistory, maskValues, roundTripJson } from '../../gmm/test/helpers';
import { GmmHmm, HmmStatistics } from '../src';
import {
  computeReferenceTable,
  createRandomChain,
  createRandomParameters,
  createReferenceChain,
  drawArray,
  expectInferenceMatches,
  inferByEnumeration,
  STICKY_CHAIN,
  toColumn,
} from './reference';

const STRUCTURES: any[] = [
  { autoregressiveOrder: 2 },
  { emissionInputs: [0, 2] },
  { transitionInputs: [1] },
  { autoregressiveOrder: 1, emissionInputs: [3, 0], transitionInputs: [0] },
  { autoregressiveOrder: 1, emissionInputs: [2], transitionInputs: [2, 0], minDurations: [2, 1, 3] },
];

/** Returns random parameters with two observed columns, three states and two mixtures. */
function createStructuredParameters(random: Random, structure: any, coefficientDeviation = 1) {
  const { autoregressiveOrder = 0, emissionInputs = [], transitionInputs = [] } = structure;
  const regressorCount = 2 * autoregressiveOrder + emissionInputs.length;
  return {
    ...createRandomParameters(random, 3, 2, 2),
    ...structure,
    columnCenters: drawArray(random, [2 + new Set([...emissionInputs, ...transitionInputs]).size]),
    ...(regressorCount > 0 && { coefficients: drawArray(random, [3, 2, 2, regressorCount], 0.25) }),
    ...(transitionInputs.length > 0 && {
      transitionCoefficients: drawArray(random, [3, 3, transitionInputs.length], coefficientDeviation),
    }),
  };
}

function sampleWithInputs(model: GmmHmm, sequenceCount: number, frameCount: number): number[][][] {
  const random = new Random(9);
  const inputCount = model.dimensions - model.means.shape[2];
  return range(sequenceCount).map((seed) =>
    toNested(
      model.sample(frameCount, {
        seed,
        inputs: inputCount > 0 ? drawArray(random, [frameCount, inputCount]) : undefined,
      }).sequence,
    ),
  );
}

describe.each(STRUCTURES)('GmmHmm with %j', (structure) => {
  const parameters = createStructuredParameters(new Random(1), structure);
  const model = new GmmHmm(parameters);
  const sequences = sampleWithInputs(model, 12, 60);
  const maskedSequences = sequences.map((sequence, index) => maskValues(new Random(index), sequence, 0.1));

  test('matches path enumeration with missing values, sparse transitions and outliers', () => {
    const random = new Random(2);
    for (let trial = 0; trial < 12; trial++) {
      const drawn = {
        ...createStructuredParameters(random, structure),
        ...createRandomChain(random, 3, trial % 2 === 1),
      };
      if (trial % 4 === 0)
        drawn.covariances = drawArray(random, [3, 2, 2], 0.2).map((rows: number[][]) =>
          rows.map((row) => row.map(Math.exp)),
        );
      const sequence = maskValues(
        random,
        drawArray(random, [5, model.dimensions], trial % 3 === 0 ? 25 : 1),
        0.15,
      );
      const expected = inferByEnumeration(
        createReferenceChain(drawn, sequence),
        computeReferenceTable(drawn, sequence),
      );
      expectInferenceMatches(new GmmHmm(drawn), sequence, expected);
    }
  });

  test('scores a long sequence identically in one call, in a batch, on threads and in a stream', () => {
    const sequence = maskedSequences.flat();
    const stream = model.stream();
    stream.push(sequence.slice(0, 100));
    const streamed = sequence.slice(100).map((frame) => stream.push(frame).logLikelihood);
    const scores = [
      ...model.logLikelihoods([sequence]),
      model.logLikelihood(sequence, { threads: 3 }),
      streamed.at(-1),
    ];
    expect(scores).toEqual(scores.map(() => model.logLikelihood(sequence)));
  });

  test.each(COVARIANCE_TYPES)('fit is monotonic with %s covariances and missing values', (covariance) => {
    for (const [prior, frozen] of [
      [0, []],
      [1, []],
      [1, ['means']],
      [0.01, ['covariances', 'start']],
    ] as const) {
      const options = {
        ...structure,
        states: 3,
        mixtures: 2,
        covariance,
        prior,
        frozen,
        restarts: 1,
        maxIterations: 8,
        tolerance: 0,
      };
      const fitted = GmmHmm.fit(maskedSequences, options);
      expectMonotonicHistory(fitted.report);
      expect(fitted.report.history[8]).toBeGreaterThan(fitted.report.history[7]);
      expectClose(sum(fitted.logLikelihoods(maskedSequences)), fitted.report.logLikelihood);
    }
  });

  test('fit reaches a zero gradient in every kind of coefficient', () => {
    const options = {
      init: model,
      prior: 0,
      transitionPenalty: 0,
      tolerance: 0,
      maxIterations: 250,
      frozen: ['weights'] as const,
    };
    const {
      format: _format,
      version: _version,
      report: _report,
      ...fitted
    } = GmmHmm.fit(maskedSequences, options).toJSON();
    const stepSize = 1e-5;
    for (const name of ['coefficients', 'transitionCoefficients'].filter((key) => key in fitted)) {
      const [upper, lower] = [stepSize, -stepSize].map((step) => {
        const perturbed = structuredClone(fitted);
        (name === 'coefficients' ? perturbed[name][1][0][1] : perturbed[name][1][0])[0] += step;
        return sum(new GmmHmm(perturbed).logLikelihoods(maskedSequences));
      });
      expect(Math.abs(upper - lower) / (2 * stepSize), name).toBeLessThan(0.05);
    }
  });

  test('fit does not depend on units or offsets', () => {
    const converted = maskedSequences.map((sequence) =>
      sequence.map((frame) => frame.map((value, column) => 1e3 ** (column - 1) * (value + 500))),
    );
    const [original, rescaled] = [maskedSequences, converted].map((data) =>
      GmmHmm.fit(data, { ...structure, states: 3, restarts: 1, maxIterations: 6, tolerance: 0 }).smooth(
        data[0],
      ),
    );
    expectClose(rescaled.probabilities, original.probabilities, { tolerance: 1e-6 });
  });

  test('fromJSON restores identical results', () => {
    const restored = GmmHmm.fromJSON(roundTripJson(model));
    expect(restored.logLikelihoods(maskedSequences)).toEqual(model.logLikelihoods(maskedSequences));
  });

  test('predictNext returns the density by which the next frame changes the likelihood', () => {
    const [history, next] = [sequences[0].slice(0, 20), sequences[0][20]];
    const isInput = (_: number, column: number) =>
      [...model.emissionInputs, ...model.transitionInputs].includes(column);
    const { mixture } = model.predictNext(history, { inputs: next.filter(isInput) });
    expectClose(
      mixture.logLikelihood([next.filter((value, column) => !isInput(value, column))]),
      model.logLikelihood([...history, next]) - model.logLikelihood(history),
    );
  });

  test('update equals one iteration of fit with frozen transitions', () => {
    const options = {
      scale: range(model.dimensions).map((column) => 1 + column),
      frozen: ['transitions'] as const,
    };
    const [first, second] = [sequences.slice(0, 5), sequences.slice(5)].map((part) =>
      HmmStatistics.fromJSON(roundTripJson(model.statistics(part))),
    );
    const fitted = GmmHmm.fit(sequences, { init: model, maxIterations: 1, ...options });
    expectClose(
      model.update(first.merge(second), options).logLikelihoods(sequences),
      fitted.logLikelihoods(sequences),
    );
  });
});

describe('GmmHmm.fit of an AIO-HMM', () => {
  const structure = { autoregressiveOrder: 1, emissionInputs: [1], transitionInputs: [1, 2] };
  const source = new GmmHmm({
    ...STICKY_CHAIN,
    ...structure,
    weights: [[1], [1]],
    means: [[[0]], [[0]]],
    covariances: [[[0.3]], [[0.3]]],
    coefficients: [[[[0.9, 1]]], [[[-0.7, 0]]]],
    transitionCoefficients: [
      [
        [-0.5, 0],
        [0.5, 0],
      ],
      [
        [0, -1],
        [0, 1],
      ],
    ],
  });
  const sequences = sampleWithInputs(source, 30, 200);

  test('recovers regimes that differ only in their dynamics', () => {
    const saved = GmmHmm.fit(sequences, structure).toJSON();
    const order = saved.coefficients![0][0][0][0] > 0 ? [0, 1] : [1, 0];
    expectClose(
      order.map((state) => saved.coefficients![state]),
      source.coefficients,
      { tolerance: 0.03 },
    );
    const logOddsSlopes = order.map((from) =>
      range(2).map(
        (input) =>
          saved.transitionCoefficients![from][order[1]][input] -
          saved.transitionCoefficients![from][order[0]][input],
      ),
    );
    expectClose(
      logOddsSlopes,
      [
        [1, 0],
        [0, 2],
      ],
      { tolerance: 0.15 },
    );
  });

  test('counts every coefficient as a free parameter', () => {
    const [startCount, transitionCount, meanCount, varianceCount] = [1, 2 * 3, 2 * 3, 2];
    expect(GmmHmm.fit(sequences, { init: source, maxIterations: 0 }).report.parameters).toBe(
      startCount + transitionCount + meanCount + varianceCount,
    );
  });

  test('does not depend on the thread count or the order of the sequences', () => {
    const options = { ...structure, restarts: 1, maxIterations: 3 };
    expect(GmmHmm.fit(sequences.toReversed(), { ...options, threads: 3 }).toJSON()).toEqual(
      GmmHmm.fit(sequences, { ...options, threads: 1 }).toJSON(),
    );
  });

  test.each([0, 0.001])(
    'stays finite with constant, duplicate and separating inputs and a prior of %d',
    (prior) => {
      const random = new Random(1);
      const sequence = range(200)
        .map((frame) => Number(frame % 20 < 10))
        .map((level) => [random.normal(5 * level, 0.1), 7, level, level]);
      const inputs = [1, 2, 3];
      const model = GmmHmm.fit([sequence], {
        autoregressiveOrder: 1,
        emissionInputs: inputs,
        transitionInputs: inputs,
        prior,
        transitionPenalty: prior,
      });
      expect(
        Number.isFinite(
          model.logLikelihood([
            [0, 1e300, -1e300, 3],
            [0, 7, 0, 1],
            [5, 7, 1e300, 0],
          ]),
        ),
      ).toBe(true);
      expectClose(model.logLikelihood(sequence), model.report.logLikelihood);
    },
  );

  test('notes a dimension that is never observed in consecutive frames', () => {
    const sequence = sequences[0].map(([value], frame) => [value, frame % 2 === 0 ? value : Number.NaN]);
    expect(GmmHmm.fit([sequence], { autoregressiveOrder: 1 }).report.notes.join()).toMatch(
      /dimension 1 never has 2 consecutive values/,
    );
  });

  test.each<[ErrorCode, string, () => unknown]>([
    [
      'INVALID_OPTION',
      'transitionInputs must be distinct column indices below 3',
      () => GmmHmm.fit(sequences, { transitionInputs: [3] }),
    ],
    [
      'INVALID_OPTION',
      'emissionInputs must be distinct',
      () => GmmHmm.fit(sequences, { emissionInputs: [1, 1] }),
    ],
    [
      'INVALID_OPTION',
      'at least one must be observed',
      () => GmmHmm.fit(sequences, { emissionInputs: [0], transitionInputs: [1, 2] }),
    ],
    [
      'INVALID_OPTION',
      'conflicts with init.autoregressiveOrder (1)',
      () => GmmHmm.fit(sequences, { init: source, autoregressiveOrder: 2 }),
    ],
    [
      'INSUFFICIENT_DATA',
      '3 consecutive values',
      () => GmmHmm.fit([toColumn([1, 2]), toColumn([3, 4])], { autoregressiveOrder: 2 }),
    ],
    [
      'INVALID_OPTION',
      'frozen must include "transitions"',
      () => source.update(source.statistics(sequences)),
    ],
    ['INVALID_OPTION', 'inputs must be', () => source.sample(5)],
    ['SHAPE_MISMATCH', 'inputs must have shape [2]', () => source.predictNext(sequences[0], { inputs: [1] })],
  ])('throws %s: %s', (code, message, operation) => expect(operation).toThrow(matchMiError(code, message)));
});
