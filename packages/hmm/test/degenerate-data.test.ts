import { MiError, Random, range, rowsOf, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { COVARIANCE_TYPES, expectMonotonicHistory, maskValues } from '../../gmm/test/helpers';
import { GmmHmm, HmmClassifier } from '../src';
import {
  createRandomModel,
  createUnitVarianceModel,
  inferInLogSpace,
  PARAMETER_NAMES,
  sampleSequences,
  toColumn,
} from './reference';

const PAPER_OPTIONS = { states: 2, mixtures: 3, covariance: 'full' } as const;

function expectValidParameters(model: GmmHmm): void {
  expect(PARAMETER_NAMES.every((name) => model[name].data.every(Number.isFinite))).toBe(true);
  const sums = [model.start.data, ...rowsOf(model.transitions), ...rowsOf(model.weights)].map(sum);
  expect(Math.max(...sums.map((total) => Math.abs(total - 1)))).toBeLessThan(1e-12);
}

describe.each([0, 0.01])('GmmHmm.fit with a prior of %d', (prior) => {
  const uniformTransitions = [
    [0.5, 0.5],
    [0.5, 0.5],
  ];

  test('keeps and notes an empty state and an empty mixture', () => {
    const init = new GmmHmm({
      start: [0.5, 0.5],
      transitions: uniformTransitions,
      weights: uniformTransitions,
      means: [
        [[0], [1e4]],
        [[-1e4], [2e4]],
      ],
      covariances: [
        [1, 1],
        [1, 1],
      ],
    });
    const model = GmmHmm.fit([toColumn([0.1, -0.4, 1.2, 0.3])], { init, prior });
    expectValidParameters(model);
    expect(model.report.notes).toEqual(
      expect.arrayContaining([
        'no frame is assigned to mixture 1 of state 0',
        'no frame is assigned to mixture 0 of state 1',
      ]),
    );
  });

  test('keeps a valid transition row for a state that occurs only at the last frame', () => {
    const model = GmmHmm.fit([toColumn([0.1, -0.4, 1.2, 100])], {
      init: createUnitVarianceModel({ start: [0.5, 0.5], transitions: uniformTransitions }, [0, 100]),
      prior,
    });
    expectValidParameters(model);
    expect(model.report.notes).toContain('no transition from state 1 was observed');
  });

  const random = new Random(1);
  const createSequences = (sequenceCount: number, frameCount: number, drawFrame: () => number[]) =>
    range(sequenceCount).map(() => range(frameCount).map(drawFrame));
  const createCollinearFrame = (u: number) => [u, 2 * u, random.normal()];
  test.each([
    [
      'an angle of exactly 0 in most frames',
      createSequences(8, 30, () => [
        random.uniform() < 0.9 ? 0 : random.normal(),
        random.normal(),
        random.normal(),
      ]),
    ],
    ['features (u, 2u, noise)', createSequences(8, 30, () => createCollinearFrame(random.normal()))],
    ['fewer frames than parameters', createSequences(1, 4, () => range(3).map(() => random.normal()))],
  ])('applies the eigenvalue floor at every iteration for %s', (_, sequences) => {
    for (const maxIterations of range(12)) {
      const model = GmmHmm.fit(sequences, {
        ...PAPER_OPTIONS,
        prior,
        maxIterations,
        restarts: 1,
        tolerance: 0,
        scale: [1, 1, 1],
        varianceFloor: 1e-3,
      });
      const { start, transitions, weights, means, covariances } = model;
      // Subtracting just under the floor leaves a matrix positive definite only if no eigenvalue is below the floor.
      covariances.data.set(
        covariances.data.map((value, index) => ((index % 9) % 4 === 0 ? value - 0.999999e-3 : value)),
      );
      expect(() => new GmmHmm({ start, transitions, weights, means, covariances })).not.toThrow();
    }
    const model = GmmHmm.fit(sequences, { ...PAPER_OPTIONS, prior });
    expectValidParameters(model);
    expectMonotonicHistory(model.report);
  });

  test.each(COVARIANCE_TYPES)(
    'gives the same %s model for lengths 1, 7 and 120 in either order',
    (covariance) => {
      const sequences = sampleSequences(createRandomModel(3), [1, 7, 120, 7]);
      const [model, reversed] = [sequences, sequences.toReversed()].map((data) =>
        GmmHmm.fit(data, { ...PAPER_OPTIONS, covariance, prior, tolerance: 0 }),
      );
      expect(reversed.toJSON()).toEqual(model.toJSON());
      expectMonotonicHistory(model.report);
    },
  );
});

function createDegenerateSequences(random: Random): number[][][] {
  const chooseItem = <Item>(items: Item[]) => items[random.integer(items.length)];
  const columns = range(1 + random.integer(5)).map(() => {
    const unit = chooseItem([1, 1, 1, 1e-9, 1e9, 1e-100, 1e100]);
    const offset = chooseItem([0, 0, 0, 1e6]);
    const drawValue = chooseItem<(commonFactor: number) => number>([
      () => random.normal(),
      () => 0,
      () => 7,
      (commonFactor) => commonFactor,
      (commonFactor) => 2 * commonFactor,
      () => random.integer(2),
      () => (random.uniform() < 0.9 ? 0 : random.normal()),
      () => random.normal() * (random.uniform() < 0.03 ? 1e6 : 1),
    ]);
    return (commonFactor: number) => unit * (offset + drawValue(commonFactor));
  });
  const drawFrame = (commonFactor = random.normal()) => columns.map((drawValue) => drawValue(commonFactor));
  const missingFraction = chooseItem([0, 0, 0, 0.2, 0.7]);
  return range(1 + random.integer(4)).map(() =>
    maskValues(
      random,
      range(chooseItem([1, 1, 2, 5, 30])).map(() => drawFrame()),
      missingFraction,
    ),
  );
}

describe('fitting and inference on degenerate data', () => {
  test.each(['full', 'diagonal', 'tied'] as const)(
    'HmmClassifier.fit with %s covariances does not depend on units',
    (covariance) => {
      const sequences = [1, 2].flatMap((seed) =>
        sampleSequences(
          createRandomModel(seed),
          range(10).map(() => 6),
          seed,
        ).map((sequence) => sequence.map((frame) => [...frame, seed === 1 ? 0 : Math.round(frame[0])])),
      );
      const labels = range(20).map((index) => (index % 9 < 1 !== index < 10 ? 'a' : 'b'));
      const [original, converted] = [
        sequences,
        sequences.map((sequence) =>
          sequence.map(([a, b, c, d]) => [a * 1e-9, b * 1e7, 1.8 * c + 32, d * 1e-4]),
        ),
      ].map((data) => {
        const classifier = HmmClassifier.fit(data, labels, { ...PAPER_OPTIONS, covariance, restarts: 2 });
        return {
          paths: data.map((sequence) => classifier.models[0].decode(sequence).path),
          probabilities: data.map((sequence) => classifier.probabilities(sequence)),
          iterations: classifier.models.map(({ report }) => report?.iterations),
        };
      });
      expect([converted.paths, converted.iterations]).toEqual([original.paths, original.iterations]);
      expectClose(converted.probabilities, original.probabilities, { tolerance: 1e-6 });
    },
  );

  test.each(COVARIANCE_TYPES)(
    '[0, 0] and [4, 4] give mean 2 and a %s variance of 4 without priors',
    (covariance) => {
      const model = GmmHmm.fit([toColumn([0, 0]), toColumn([4, 4])], {
        states: 1,
        mixtures: 1,
        covariance,
        prior: 0,
      });
      expectClose([model.means.data[0], model.covariances.data[0]], [2, 4], { tolerance: 1e-15 });
    },
  );

  test.each([
    ['a best-fitting state that is not yet reachable', [200, 200, 200, 0, 0, 0, 0, 0, 0, 0]],
    ['an outlier at 1,000 sigma', [0, 1200, ...range(30).map(() => -20), 100, 200]],
  ])('a left-right model matches log space and keeps its zeros for %s', (_, values) => {
    const init = createUnitVarianceModel(
      {
        start: [1, 0, 0],
        transitions: [
          [0.9, 0.1, 0],
          [0, 0.9, 0.1],
          [0, 0, 1],
        ],
      },
      [0, 100, 200],
    );
    const sequence = toColumn(values);
    const expected = inferInLogSpace(init.toJSON(), toNested(init.emissionLogLikelihoods(sequence)));
    expectClose(init.logLikelihood(sequence), expected.logLikelihood, { tolerance: 1e-14 });
    expectClose(init.smooth(sequence).probabilities, expected.smoothed);
    expectClose(init.stream().push(sequence).at(-1)?.logLikelihood, expected.logLikelihood, {
      tolerance: 1e-14,
    });
    const model = GmmHmm.fit([sequence], { init });
    expectValidParameters(model);
    expect([2, 3, 6, 7].map((index) => model.transitions.data[index])).toEqual([0, 0, 0, 0]);
    expect([...model.start.data]).toEqual([1, 0, 0]);
  });

  test('one outlier does not raise the variance floor of the other states', () => {
    const [sequence] = sampleSequences(
      createUnitVarianceModel(
        {
          start: [0.5, 0.5],
          transitions: [
            [0.9, 0.1],
            [0.1, 0.9],
          ],
        },
        [0, 10],
      ),
      [2000],
    );
    sequence[700] = [1e5];
    const variances = [...GmmHmm.fit([sequence], { states: 3 }).covariances.data];
    expect(variances.filter((variance) => Math.abs(variance - 1) < 0.2).length).toBeGreaterThanOrEqual(2);
  });

  test('a frame whose distance overflows gives no NaN', () => {
    const model = createRandomModel(4);
    const sequence = [
      [0, 0, 0],
      [1e300, -1e300, 1e300],
      [0, 0, 0],
    ];
    expect(model.logLikelihood(sequence)).toBeLessThan(-1e200);
    expectClose(rowsOf(model.smooth(sequence).probabilities).map(sum), [1, 1, 1]);
  });

  test('1,000 degenerate data sets give a finite model with a monotonic history, or a named error', () => {
    let [fittedCount, undoneCount] = [0, 0];
    for (const seed of range(1000)) {
      const random = new Random(seed);
      const sequences = createDegenerateSequences(random);
      const options = {
        ...{
          states: 1 + random.integer(4),
          mixtures: 1 + random.integer(3),
          covariance: COVARIANCE_TYPES[seed % 4],
        },
        ...{ prior: random.integer(2) / 100, maxIterations: 15, restarts: 1, tolerance: 0, seed },
        topology: random.integer(3) === 0 ? ('leftRight' as const) : ('ergodic' as const),
      };
      try {
        const model = GmmHmm.fit(sequences, options);
        expectValidParameters(model);
        expectClose(sum(model.logLikelihoods(sequences)), model.report.logLikelihood);
        const { history, notes } = model.report;
        expect(history).toEqual(history.toSorted((a, b) => a - b));
        undoneCount += Number(/undone/.test(notes.join()));
        fittedCount++;
      } catch (error) {
        if (!(error instanceof MiError && /is NaN everywhere/.test(error.message)))
          throw new Error(`seed ${seed}`, { cause: error });
      }
    }
    expect(fittedCount).toBeGreaterThan(900);
    // Only covariances at the limit of Float64 precision need an update to be undone.
    expect(undoneCount).toBeLessThan(5);
  });

  test('300 degenerate data sets give a finite AIO-HMM or a named error', () => {
    let fittedCount = 0;
    for (const seed of range(300)) {
      const random = new Random(seed);
      const sequences = createDegenerateSequences(random);
      const chooseInputs = () =>
        range(sequences[0][0].length).filter((column) => column > 0 && random.integer(2) === 0);
      const structure = {
        emissionInputs: chooseInputs(),
        transitionInputs: chooseInputs(),
        autoregressiveOrder: random.integer(3),
        minDurations: 1 + random.integer(2),
      };
      try {
        const model = GmmHmm.fit(sequences, {
          ...structure,
          covariance: COVARIANCE_TYPES[seed % 4],
          prior: random.integer(2) / 100,
          maxIterations: 8,
          restarts: 1,
          seed,
        });
        expectValidParameters(model);
        expectClose(sum(model.logLikelihoods(sequences)), model.report.logLikelihood, { tolerance: 1e-6 });
        fittedCount++;
      } catch (error) {
        if (!(error instanceof MiError && error.code === 'INSUFFICIENT_DATA'))
          throw new Error(`seed ${seed}`, { cause: error });
      }
    }
    expect(fittedCount).toBeGreaterThan(200);
  });
});
