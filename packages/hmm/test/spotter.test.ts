import { type ErrorCode, mean, Random, range, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { roundTripJson } from '../../gmm/test/helpers';
import { CategoricalHmm, GmmHmm, HmmSpotter, type SpottedEvent } from '../src';
import {
  computeReferenceTable,
  createRandomModel,
  createRandomParameters,
  createReferenceChain,
  createUnitVarianceModel,
  drawArray,
  inferByEnumeration,
  toColumn,
} from './reference';

/** Simulates pen velocities: circles in both directions, which have the same frames in another order, and pauses. */
function simulateGestures(seed: number, eventCount: number, pauseProbability: number) {
  const random = new Random(seed);
  const sequence: number[][] = [];
  const events: SpottedEvent<string>[] = [];
  const appendFrames = (count: number, getFrame: (phase: number) => number[]) => {
    for (let frame = 0; frame < count; frame++)
      sequence.push(getFrame(frame / count).map((value) => random.normal(value, 0.25)));
  };
  while (events.length < eventCount) {
    if (random.uniform() < pauseProbability) appendFrames(10 + random.integer(30), () => [0, 0]);
    const [start, direction] = [sequence.length, random.integer(2) === 0 ? 1 : -1];
    appendFrames(20 + random.integer(20), (phase) => [Math.cos(5 * phase), direction * Math.sin(5 * phase)]);
    events.push({ label: direction > 0 ? 'left' : 'right', start, end: sequence.length });
  }
  return { sequence, events };
}

function expectSameEvents(actual: SpottedEvent[], expected: SpottedEvent[], frameTolerance: number): void {
  const [actualBounds, expectedBounds] = [actual, expected].map((events) =>
    events.map(({ start, end }) => [start, end]),
  );
  expect(actual.map(({ label }) => label)).toEqual(expected.map(({ label }) => label));
  expectClose(actualBounds, expectedBounds, { tolerance: frameTolerance, scale: 'absolute' });
}

const training = simulateGestures(1, 40, 0.5);
const testing = simulateGestures(2, 30, 0.5);
const spotter = HmmSpotter.fit([training.sequence], [training.events], { backgroundStates: 1 });

describe('HmmSpotter constructor', () => {
  test.each([{}, { transitionInputs: [1], autoregressiveOrder: 1, minDurations: [2, 1] }])(
    'composes models with %j as path enumeration does',
    (structure: any) => {
      const random = new Random(1);
      const hasInputs = 'transitionInputs' in structure;
      const parameters = range(2).map(() => ({
        ...createRandomParameters(random, 2, 1, 1),
        ...structure,
        ...(hasInputs && {
          transitionCoefficients: drawArray(random, [2, 2, 1]),
          coefficients: drawArray(random, [2, 1, 1, 1]),
        }),
      }));
      const [entryProbabilities, exitProbabilities] = [
        [0.3, 0.7],
        [
          [0, 0.4],
          [0.2, 0.1],
        ],
      ];
      const [model, background] = parameters.map((values) => new GmmHmm(values));
      const composed = new HmmSpotter(['event'], [model], {
        background,
        entryProbabilities,
        exitProbabilities,
      });

      const sequence = drawArray(random, [5, model.dimensions], 2);
      const chains = parameters.map((values) => createReferenceChain(values, sequence));
      const start = chains.flatMap((chain, index) =>
        chain.start.map((probability) => entryProbabilities[index] * probability),
      );
      const frameTransitions = range(6).map((frame) =>
        exitProbabilities
          .flat()
          .map((exit, from) =>
            start.map(
              (entry, to) =>
                exit * entry +
                (from >> 1 === to >> 1
                  ? (1 - exit) * chains[from >> 1].frameTransitions![frame][from % 2][to % 2]
                  : 0),
            ),
          ),
      );
      const [first, second] = parameters.map((values) => computeReferenceTable(values, sequence));
      const minDurations = hasInputs ? [2, 1, 2, 1] : undefined;
      const expected = inferByEnumeration(
        { start, transitions: [], frameTransitions, minDurations },
        first.map((row, frame) => [...row, ...second[frame]]),
      );

      const expectedLabels = expected.bestPath.path.map((state) => (state < 2 ? 'event' : null));
      expectClose(
        composed.probabilities(sequence),
        expected.smoothed.map((row) => [sum(row.slice(0, 2)), sum(row.slice(2))]),
      );
      expect(composed.decode(sequence).labels).toEqual(expectedLabels);
      const stream = composed.stream({ lag: 5 });
      for (const frame of sequence) stream.push(frame);
      expect(stream.flush().labels).toEqual(expectedLabels);
    },
  );

  test('by default ends a left-right class only in its last state', () => {
    const ramp = createUnitVarianceModel(
      {
        start: [1, 0],
        transitions: [
          [0.5, 0.5],
          [0, 1],
        ],
      },
      [10, 20],
    );
    const background = createUnitVarianceModel({ start: [1], transitions: [[1]] }, [0]);
    const composed = new HmmSpotter(['ramp'], [ramp], { background });
    expect(composed.toJSON().exitProbabilities).toEqual([[0, 0.05], [0.05]]);
    expect(composed.decode(toColumn([0, 10, 20, 20, 10, 20, 0])).events).toEqual([
      { label: 'ramp', start: 1, end: 4 },
      { label: 'ramp', start: 4, end: 6 },
    ]);
  });

  test('composes categorical models', () => {
    const [model, background] = [
      [0.05, 0.95],
      [0.95, 0.05],
    ].map((row) => new CategoricalHmm({ start: [1], transitions: [[1]], emissions: [row] }));
    const restored = HmmSpotter.fromJSON<number, number, number[]>(
      roundTripJson(new HmmSpotter([0], [model], { background })),
    );
    expect(restored.decode([0, 0, 0, 1, 1, 1, 1, 0, 0, 0]).events).toEqual([{ label: 0, start: 3, end: 7 }]);
  });

  test('throws SHAPE_MISMATCH for categorical models with different symbol counts', () => {
    const [model, background] = [
      [0.1, 0.1, 0.8],
      [0.5, 0.5],
    ].map((row) => new CategoricalHmm({ start: [1], transitions: [[1]], emissions: [row] }));
    expect(() => new HmmSpotter(['a'], [model], { background })).toThrow(
      matchMiError('SHAPE_MISMATCH', 'same number of symbols, got 3 and 2'),
    );
  });

  test.each<[ErrorCode, string, object]>([
    ['SHAPE_MISMATCH', 'same dimensions, got 3 and 2', { background: createRandomModel(2, 2, 2, 2) }],
    ['SHAPE_MISMATCH', 'exitProbabilities must have rows of lengths [3]', { exitProbabilities: [[0.1]] }],
    ['SHAPE_MISMATCH', 'entryProbabilities must have shape [1]', { entryProbabilities: [0.5, 0.5] }],
  ])('throws %s: %s', (code, message, options) => {
    expect(() => new HmmSpotter(['a'], [createRandomModel(1)], options)).toThrow(matchMiError(code, message));
  });
});

describe('HmmSpotter.fit', () => {
  test('finds every simulated gesture, including consecutive ones of one class', () => {
    const { events } = testing;
    expect(
      events.some(
        (event, index) => event.label === events[index + 1]?.label && event.end === events[index + 1].start,
      ),
    ).toBe(true);
    expectSameEvents(spotter.decode(testing.sequence).events, events, 3);
  });

  test('has no background if the events cover all frames', () => {
    const [first, second] = [3, 4].map((seed) => simulateGestures(seed, 20, 0));
    const fitted = HmmSpotter.fit([first.sequence], [first.events]);
    expect(fitted.background).toBeUndefined();
    expectSameEvents(fitted.decode(second.sequence).events, second.events, 3);
  });

  test('estimates the exit probability of the background from its mean duration', () => {
    const pauses = training.events
      .map(({ start }, index) => start - (training.events[index - 1]?.end ?? 0))
      .filter((length) => length > 0);
    expectClose(spotter.toJSON().exitProbabilities[2][0], 1 / mean(pauses), { tolerance: 0.003 });
  });

  test.each<[ErrorCode, string, SpottedEvent[][]]>([
    ['INSUFFICIENT_DATA', 'at least one event', [[]]],
    ['SHAPE_MISMATCH', 'events must have 1 entries', [[], []]],
    ['INVALID_INPUT', 'events[0][0] must have 0 <= start < end <= 3', [[{ label: 'a', start: 1, end: 4 }]]],
    [
      'INVALID_INPUT',
      'events[0][0] must have 2 <= start',
      [
        [
          { label: 'a', start: 1, end: 3 },
          { label: 'b', start: 0, end: 2 },
        ],
      ],
    ],
  ])('throws %s: %s', (code, message, events) => {
    expect(() => HmmSpotter.fit([toColumn([1, 2, 3])], events)).toThrow(matchMiError(code, message));
  });
});

describe('HmmSpotter.stream', () => {
  const { sequence } = testing;
  const collectResult = (lag: number) => {
    const stream = spotter.stream({ lag });
    const updates = stream.push(sequence);
    const remainder = stream.flush();
    return {
      labels: [...updates.flatMap(({ decided }) => (decided ? [decided.label] : [])), ...remainder.labels],
      events: [...updates.flatMap(({ event }) => event ?? []), ...remainder.events],
    };
  };

  test.each([0, 1, 6])('decides each frame as decode does on the next %d frames', (lag) => {
    const stream = spotter.stream({ lag });
    for (const [index, frame] of sequence.slice(0, 80).entries()) {
      const { labels } = spotter.decode(sequence.slice(0, index + 1));
      const { label, decided } = stream.push(frame);
      expect([label, decided]).toEqual([
        labels[index],
        index < lag ? undefined : { frame: index - lag, label: labels[index - lag] },
      ]);
    }
  });

  test.each([25, 5000])('equals decode with a lag of %d', (lag) => {
    expect(collectResult(lag)).toEqual(spotter.decode(sequence));
  });

  test('starts a new sequence after flush', () => {
    const stream = spotter.stream({ lag: 3 });
    stream.push(training.sequence.slice(0, 50));
    stream.flush();
    expect(stream.push(sequence.slice(0, 90))).toEqual(
      spotter.stream({ lag: 3 }).push(sequence.slice(0, 90)),
    );
  });
});

describe('HmmSpotter.probabilities', () => {
  test('returns the background probability in the last column', () => {
    const probabilities = toNested(spotter.probabilities(range(20).map(() => [0, 0])));
    expectClose(probabilities[10], [0, 0, 1], { tolerance: 1e-6 });
  });
});
