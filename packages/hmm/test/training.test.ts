import { Random, range, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { COVARIANCE_TYPES, expectMonotonicHistory, maskValues, roundTripJson } from '../../gmm/test/helpers';
import { GmmHmm, HmmStatistics, selectModel } from '../src';
import { workspaces } from '../src/kernels';
import { createRandomModel, PARAMETER_NAMES, STICKY_CHAIN, sampleSequences, toColumn } from './reference';

const source = createRandomModel(1);
const sequences = sampleSequences(
  source,
  range(20).map((index) => 1 + 3 * index),
);

const separatedModel = new GmmHmm({
  start: [0.6, 0.3, 0.1],
  transitions: [
    [0.8, 0.15, 0.05],
    [0.1, 0.7, 0.2],
    [0.3, 0.1, 0.6],
  ],
  weights: [[1], [1], [1]],
  means: [[[0, 0]], [[4, 1]], [[1, 5]]],
  covariances: [[[1, 0.5]], [[0.5, 1]], [[2, 1]]],
});
const separatedSequences = sampleSequences(
  separatedModel,
  range(400).map(() => 40),
);
const longSequence = separatedModel.sample(10_000).sequence;

describe('GmmHmm.fit', () => {
  test('recovers the variances of remote states, as update does', () => {
    const sequences = [range(200).map((frame) => [(frame < 100 ? 0 : 1e5) + (frame % 2 === 0 ? -1 : 1)])];
    const hmm = GmmHmm.fit(sequences);
    for (const { covariances } of [hmm, hmm.update(hmm.statistics(sequences))])
      expectClose(covariances, [[[1]], [[1]]], { tolerance: 0.02 });
  });

  describe('with remote states', () => {
    const random = new Random(1);
    const data = [range(200).map((frame) => [random.normal(frame < 100 ? 0 : 200)])];

    test('counts a probability that training sets to 0 as a free parameter', () => {
      expect(GmmHmm.fit(data, { prior: 0 }).report.parameters).toBe(1 + 2 + 2 + 2);
    });

    test('applies exactly maxIterations updates to init', () => {
      const init = GmmHmm.fit(data, { mixtures: 2, maxIterations: 0 });
      const options = { init, maxIterations: 2, tolerance: 0, prior: 0 };
      expectClose(GmmHmm.fit(data, options).means, GmmHmm.fit(data, { ...options, scale: [1] }).means);
    });
  });

  test('recovers the model that generated the data', () => {
    const model = GmmHmm.fit(separatedSequences, { states: 3 });
    const [actual, expected] = [model.toJSON(), separatedModel.toJSON()];
    const order = expected.means.map((mean) => model.decode(mean).path[0]);
    expect(model.report.stopReason).toBe('converged');
    for (const name of ['start', 'means', 'covariances'] as const)
      expectClose(
        order.map((state) => actual[name][state]),
        expected[name],
        { tolerance: 0.07 },
      );
    expectClose(
      order.map((from) => order.map((to) => actual.transitions[from][to])),
      expected.transitions,
      { tolerance: 0.02 },
    );
  });

  describe.each(COVARIANCE_TYPES)(
    'with %s covariances, missing values and frozen parameters',
    (covariance) => {
      const random = new Random(2);
      const trials = range(12).map((seed) => {
        const frozen = PARAMETER_NAMES.filter(() => random.uniform() < 0.25);
        const data = sequences.map((sequence) => maskValues(random, sequence, (seed % 2) * 0.3));
        const options = {
          states: 3,
          mixtures: 2,
          covariance,
          frozen,
          seed,
          restarts: 1,
          tolerance: 0,
          prior: [0, 0.01, 5][seed % 3],
        };
        const [initial, fitted] = [0, 20].map((maxIterations) =>
          GmmHmm.fit(data, { ...options, maxIterations }),
        );
        return { frozen, initial, fitted };
      });

      test('never lowers the objective', () => {
        for (const { fitted } of trials) expectMonotonicHistory(fitted.report);
      });

      test('does not update the frozen parameters', () => {
        for (const { frozen, initial, fitted } of trials)
          for (const name of frozen) expect(fitted[name].data).toEqual(initial[name].data);
      });
    },
  );

  test('reports maxIterations and the objectives that onProgress received', () => {
    const history: number[] = [];
    const { report } = GmmHmm.fit(sequences, {
      init: source,
      maxIterations: 5,
      tolerance: 0,
      onProgress: ({ objective }) => history.push(objective),
    });
    expect(report).toMatchObject({ iterations: 5, converged: false, stopReason: 'maxIterations', history });
  });

  test('reports the log-likelihood of the returned model', () => {
    const model = GmmHmm.fit(sequences, { init: source, maxIterations: 5 });
    expectClose(model.report.logLikelihood, sum(sequences.map((sequence) => model.logLikelihood(sequence))));
  });

  test('by default finds two states that differ in one of five dimensions', () => {
    const model = new GmmHmm({
      ...STICKY_CHAIN,
      weights: [[1], [1]],
      means: [[[0, 0, 0, 0, 0]], [[4, 0, 0, 0, 0]]],
      covariances: [[1], [1]],
    });
    for (const seed of range(10)) {
      const data = sampleSequences(model, [300, 300], seed);
      expect(GmmHmm.fit(data).report.logLikelihood).toBeGreaterThan(sum(model.logLikelihoods(data)));
    }
  });

  test('keeps the restart with the highest objective', () => {
    const finalObjectives: number[] = [];
    const onProgress = ({ restart, objective }: any) => {
      finalObjectives[restart] = objective;
    };
    const model = GmmHmm.fit(sequences, { states: 3, mixtures: 2, restarts: 5, onProgress });
    expect(new Set(finalObjectives).size).toBe(5);
    expect(model.report.history.at(-1)).toBe(Math.max(...finalObjectives));
  });

  test('is reentrant from onProgress', () => {
    const onProgress = () => GmmHmm.fit(sequences.slice(5), { maxIterations: 1 }).logLikelihood(sequences[3]);
    expect(GmmHmm.fit(sequences, { onProgress }).toJSON()).toEqual(GmmHmm.fit(sequences).toJSON());
  });

  test('orders left-right states by time', () => {
    const random = new Random(3);
    const steps = range(10).map(() =>
      [9, 1, 5].flatMap((level) => range(3 + random.integer(8)).map(() => [random.normal(level, 0.3)])),
    );
    const model = GmmHmm.fit(steps, { states: 3, topology: 'leftRight' });
    expectClose(model.means, [[[9]], [[1]], [[5]]], { tolerance: 0.2 });
    expect([...model.transitions.data].map(Math.sign)).toEqual([1, 1, 0, 0, 1, 1, 0, 0, 1]);
  });

  test('keeps the zeros of a topology mask, and does not count them as parameters', () => {
    const topology = [
      [1, 1, 0],
      [0, 1, 1],
      [1, 0, 1],
    ];
    const model = GmmHmm.fit(sequences, { topology });
    expect(toNested(model.transitions).map((row) => row.map(Math.sign))).toEqual(topology);
    expect(model.report.parameters).toBe(2 + 3 + 9 + 9);
  });

  test('gives an unseen sequence a higher likelihood with a stronger prior', () => {
    const [none, weak, strong] = [0, 0.01, 1].map((prior) =>
      GmmHmm.fit([toColumn([0, 0.1, 5, 5.1])], { prior }).logLikelihood(toColumn([5.5, -0.5])),
    );
    expect(none).toBeLessThan(weak);
    expect(weak).toBeLessThan(strong);
  });

  test('does not depend on the thread count', () => {
    const data = range(200).map((index) => longSequence.lo(index, 0).hi(100 + 5 * index, 2));
    const [serial, parallel] = [1, 3].map((threads) =>
      GmmHmm.fit(data, { states: 4, mixtures: 2, threads, tolerance: 0, maxIterations: 8 }).toJSON(),
    );
    expect(parallel).toEqual(serial);
  });

  test('fits ten million frames in the memory of one batch', () => {
    const options = { init: separatedModel, maxIterations: 1, prior: 0, threads: 1 };
    using workspace = workspaces.acquire();
    const model = GmmHmm.fit(
      range(1000).map(() => longSequence),
      options,
    );
    expect(workspace.heap.reservedBytes).toBeGreaterThan(16e6);
    expect(workspace.heap.reservedBytes).toBeLessThan(32e6);
    for (const name of PARAMETER_NAMES) expectClose(model[name], GmmHmm.fit([longSequence], options)[name]);
  });
});

describe('selectModel', () => {
  test('selects the true state count by BIC', () => {
    const { candidate, scores } = selectModel([2, 3, 4], (states) =>
      GmmHmm.fit(separatedSequences, { states }),
    );
    expect([candidate, scores[1].parameters]).toEqual([3, 2 + 6 + 6 + 6]);
  });
});

describe.each([1, 3])('GmmHmm.logLikelihood on %d threads', (threads) => {
  const [sequence] = sampleSequences(source, [5003]);

  test('equals that of filter exactly', () => {
    expect(source.logLikelihood(sequence, { threads })).toBe(source.filter(sequence).logLikelihood);
  });

  test('throws NON_FINITE for an infinite value beside a missing one', () => {
    const corrupted = sequence.with(4000, [Number.NaN, Infinity, 0]);
    expect(() => source.logLikelihood(corrupted, { threads })).toThrow(
      matchMiError('NON_FINITE', '[4000][1] is Infinity'),
    );
  });
});

describe('GmmHmm.update', () => {
  test.each(COVARIANCE_TYPES)(
    'equals one iteration of a %s fit for saved and merged statistics',
    (covariance) => {
      const init = GmmHmm.fit(sequences, { mixtures: 2, covariance, maxIterations: 0 });
      const merged = [sequences.slice(0, 1), sequences.slice(1, 9), sequences.slice(9)]
        .map((part) => HmmStatistics.fromJSON(roundTripJson(init.statistics(part))))
        .reduce((total, part) => total.merge(part));
      expectClose(
        [merged.frames, merged.logLikelihood],
        [sequences.flat().length, init.report.logLikelihood],
      );
      const scale = [2, 2, 2];
      const [updated, fitted] = [
        init.update(merged, { scale }),
        GmmHmm.fit(sequences, { init, maxIterations: 1, scale }),
      ];
      for (const name of PARAMETER_NAMES) expectClose(updated[name], fitted[name], { tolerance: 1e-12 });
    },
  );

  test('tracks a drift with decayed statistics', () => {
    let model = separatedModel;
    let statistics = model.statistics(sampleSequences(separatedModel, [200]));
    for (const step of range(60)) {
      const drifted = sampleSequences(separatedModel, [200], step + 1)[0].map(([x, y]) => [
        x + Math.min(step / 10, 3),
        y,
      ]);
      statistics = statistics.decay(0.8).merge(model.statistics([drifted]));
      model = model.update(statistics);
    }
    expectClose(model.means, [[[3, 0]], [[7, 1]], [[4, 5]]], { tolerance: 0.1 });
    expectClose(statistics.frames, 1000, { tolerance: 1e-3 });
  });

  test('throws SHAPE_MISMATCH for the statistics of another model size', () => {
    expect(() => separatedModel.update(source.statistics(sequences))).toThrow(
      matchMiError('SHAPE_MISMATCH', /3 x 1 diagonal .* got 3 x 2 full/),
    );
  });

  test('throws INSUFFICIENT_DATA for statistics without frames', () => {
    expect(() => source.update(source.statistics(sequences).decay(0))).toThrow(
      matchMiError('INSUFFICIENT_DATA', 'no frames'),
    );
  });
});
