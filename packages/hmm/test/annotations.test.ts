import { type ErrorCode, mean, Random, range, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { expectMonotonicHistory } from '../../gmm/test/helpers';
import { GmmHmm } from '../src';
import {
  computeReferenceTable,
  createRandomModel,
  createUnitVarianceModel,
  enumeratePaths,
  STICKY_CHAIN,
  sampleSequences,
  toColumn,
} from './reference';

const source = createRandomModel(1);
const sequences = sampleSequences(source, [30, 5, 1, 40]);

describe('GmmHmm.fit with sequenceWeights', () => {
  const sequenceWeights = [2, 3, 1, 0];
  const copies = sequences.flatMap((sequence, index) => range(sequenceWeights[index]).map(() => sequence));

  test.each([{}, { autoregressiveOrder: 1, transitionInputs: [2], minDurations: 2 }])(
    'equals a fit to copies, with %j',
    (structure) => {
      const init = GmmHmm.fit(sequences, { ...structure, mixtures: 2, maxIterations: 0 });
      const options = { init, scale: [1, 1, 1], maxIterations: 4, tolerance: 0, prior: 0.5 };
      const [weighted, copied] = [
        GmmHmm.fit(sequences, { ...options, sequenceWeights }),
        GmmHmm.fit(copies, options),
      ];
      expectClose(weighted.logLikelihoods(sequences), copied.logLikelihoods(sequences));
      expectClose(
        [weighted.report.logLikelihood, weighted.report.bic],
        [copied.report.logLikelihood, copied.report.bic],
      );
    },
  );

  test('ignores a sequence of weight 0, also in the initialization', () => {
    const withOutlier = [...sequences, [[1e9, 1e9, 1e9]]];
    expect(GmmHmm.fit(withOutlier, { sequenceWeights: [1, 1, 1, 1, 0] }).toJSON()).toEqual(
      GmmHmm.fit(sequences).toJSON(),
    );
  });

  test('computes the weighted mean for fractional weights', () => {
    const model = GmmHmm.fit([toColumn([0]), toColumn([10])], {
      states: 1,
      sequenceWeights: new Float64Array([0.75, 0.25]),
      prior: 0,
    });
    expectClose(model.means, [[[2.5]]]);
  });
});

describe('GmmHmm.fit with stateLabels', () => {
  const overlapping = createUnitVarianceModel(STICKY_CHAIN, [1.5, 0]);
  const samples = range(20).map((seed) => overlapping.sample(200, { seed }));
  const data = samples.map(({ sequence }) => toNested(sequence));
  const paths = samples.map(({ path }) => path);

  test('gives the empirical means and transition frequencies for fully labeled data', () => {
    const model = GmmHmm.fit(data, { stateLabels: paths, prior: 0 });
    const [values, states] = [data.flat(2), paths.flat()];
    const steps = paths.flatMap((path) => path.slice(1).map((to, frame) => [path[frame], to]));
    expectClose(
      model.means,
      [0, 1].map((state) => [[mean(values.filter((_, index) => states[index] === state))]]),
    );
    expectClose(
      model.transitions,
      [0, 1].map((from) =>
        [0, 1].map((to) =>
          mean(steps.filter((step) => step[0] === from).map((step) => Number(step[1] === to))),
        ),
      ),
    );
  });

  test('reports the joint log-likelihood of frames and partial labels, as path enumeration does', () => {
    const labels = [null, 2, Number.NaN, 0, null];
    const { computeLogJoint } = enumeratePaths(
      source.toJSON(),
      computeReferenceTable(source.toJSON(), sequences[1]),
    );
    const { report } = GmmHmm.fit([sequences[1]], {
      init: source,
      stateLabels: [labels],
      maxIterations: 0,
      varianceFloor: 1e-12,
    });
    expectClose(
      report.logLikelihood,
      computeLogJoint((path) => path[1] === 2 && path[3] === 0),
    );
  });

  test('conditions the statistics on partial labels, as path enumeration does', () => {
    const { computePosterior } = enumeratePaths(
      source.toJSON(),
      computeReferenceTable(source.toJSON(), sequences[1]),
    );
    const { starts } = source
      .statistics([sequences[1]], { stateLabels: [[null, 2, null, null, null]] })
      .toJSON();
    expectClose(
      starts,
      range(3).map(
        (state) =>
          computePosterior((path) => path[0] === state && path[1] === 2) /
          computePosterior((path) => path[1] === 2),
      ),
    );
  });

  test.each([1, 2, 3, 4])('identifies the states from one partly labeled sequence with seed %d', (seed) => {
    const stateLabels = paths.map((path, index) =>
      index === 0 ? path.map((state, frame) => (frame % 10 === 0 ? state : null)) : null,
    );
    const model = GmmHmm.fit(data, { stateLabels, seed, restarts: 1 });
    expectMonotonicHistory(model.report);
    expectClose(model.means, overlapping.means, { tolerance: 0.1 });
  });

  test('discovers an unlabeled state beside a labeled one', () => {
    const random = new Random(1);
    const sequence = toColumn(range(90).map((frame) => random.normal(10 * Math.floor(frame / 30))));
    const model = GmmHmm.fit([sequence], {
      states: 3,
      stateLabels: [range(90).map((frame) => (frame === 40 ? 2 : frame === 80 ? 0 : null))],
    });
    expectClose(model.means, [[[20]], [[0]], [[10]]], { tolerance: 0.5, scale: 'absolute' });
  });

  test('takes the state count from the highest label', () => {
    expect(GmmHmm.fit([toColumn([1, 2, 3, 4])], { stateLabels: [[0, 1, 2, 3]] }).states).toBe(4);
  });
});

describe('GmmHmm.fit with minDurations', () => {
  const splitIntoRuns = (path: number[]) => path.join('').match(/(.)\1*/g)!;
  const persistent = new GmmHmm({
    start: [0.5, 0.5],
    transitions: [
      [0.7, 0.3],
      [0.4, 0.6],
    ],
    minDurations: [8, 4],
    weights: [[1], [1]],
    means: [[[0]], [[2]]],
    covariances: [[[1]], [[1]]],
  });
  const samples = range(30).map((seed) => persistent.sample(300, { seed }));
  const data = samples.map(({ sequence }) => sequence);

  test.each([
    ['sample', samples[0].path],
    ['decode', persistent.decode(data[0]).path],
  ])('%s keeps every state but the last for its minimum duration', (_, path) => {
    const runs = splitIntoRuns(path).slice(0, -1);
    expect(
      [0, 1].map((state) =>
        Math.min(...runs.filter((run) => run[0] === `${state}`).map(({ length }) => length)),
      ),
    ).toEqual([8, 4]);
  });

  test('recovers the transition probabilities that apply after the minimum', () => {
    const model = GmmHmm.fit(data, { minDurations: [8, 4] });
    expectClose(model.transitions, persistent.transitions, { tolerance: 0.04 });
    expect(model.report.logLikelihood).toBeGreaterThan(sum(persistent.logLikelihoods(data)));
  });
});

describe('GmmHmm.fit with invalid annotations', () => {
  const data = [toColumn([1]), toColumn([1, 2, 3])];

  test.each<[ErrorCode, string, object]>([
    ['SHAPE_MISMATCH', 'sequenceWeights must have 2 entries', { sequenceWeights: [1] }],
    ['INVALID_OPTION', 'sequenceWeights[1] must be', { sequenceWeights: [1, -1] }],
    ['INSUFFICIENT_DATA', 'only zeros', { sequenceWeights: [0, 0] }],
    ['SHAPE_MISMATCH', 'stateLabels must have 2 entries', { stateLabels: [null] }],
    ['SHAPE_MISMATCH', 'stateLabels[1] must be null or have 3 entries', { stateLabels: [null, [0]] }],
    ['INVALID_OPTION', 'stateLabels[0][0] must be a state index', { stateLabels: [[-1], null] }],
    [
      'INVALID_OPTION',
      'stateLabels[1][2] must be below the number of states (2)',
      { states: 2, stateLabels: [null, [0, 1, 2]] },
    ],
    [
      'INVALID_INPUT',
      'stateLabels[1][2] is impossible',
      { topology: 'leftRight', stateLabels: [null, [0, 1, 0]] },
    ],
    ['INVALID_INPUT', 'stateLabels[1][1] is impossible', { minDurations: 2, stateLabels: [null, [0, 1, 1]] }],
    ['SHAPE_MISMATCH', 'minDurations must have 2 entries', { minDurations: [1, 2, 3] }],
    ['LIMIT_EXCEEDED', 'minDurations must sum to at most', { minDurations: 60_000 }],
  ])('throws %s: %s', (code, message, options) =>
    expect(() => GmmHmm.fit(data, options)).toThrow(matchMiError(code, message)),
  );
});
