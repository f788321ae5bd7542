import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { argMax, Random, range, sum } from '@mi/core';
import { simulateRoute } from '@mi/simulate';
import { describe, expect, test } from 'vitest';
import { recognizedTurns, scoreTurns, TURN_STAGES, TurnRecognizer } from '../src';
import {
  createPolyline,
  getEvents,
  getStartEvents,
  heldOut,
  keepSignals,
  mapSignals,
  toSamples,
  training,
} from './drives';

const recognizer = TurnRecognizer.fit(training);
const yawRecognizer = TurnRecognizer.fit(training, { signals: ['yawRate'] });
const decisions = recognizer.recognize(heldOut.log);
const createYawLog = (yawRate) => ({ sampleRate: 10, signals: { yawRate } });

describe('TurnStream', () => {
  test('matches recognize after a reset inside a turn', () => {
    const samples = toSamples(heldOut.log);
    const stream = recognizer.stream();
    for (const sample of samples.slice(0, 10 * heldOut.turns[0].start + 15)) stream.push(sample);
    stream.reset();
    expect(samples.map((sample) => stream.push(sample))).toEqual(decisions);
  });

  test('gives the same decisions for a prefix of a log', () => {
    const random = new Random(1);
    const logWithDropouts = mapSignals(heldOut.log, (values) =>
      values
        .slice(0, 900)
        .fill(Number.NaN, 0, random.integer(40))
        .fill(Number.NaN, 400, 400 + random.integer(30)),
    );
    const allDecisions = recognizer.recognize(logWithDropouts);
    for (const length of [0, 1, 2, ...range(15).map(() => random.integer(900))]) {
      expect(recognizer.recognize(mapSignals(logWithDropouts, (values) => values.slice(0, length)))).toEqual(
        allDecisions.slice(0, length),
      );
    }
  });

  test('sets intention to the argmax of normalized probabilities', () => {
    for (const { probabilities, intention } of decisions) {
      expect(sum(Object.values(probabilities))).toBeCloseTo(1, 12);
      expect(Object.keys(probabilities)[argMax(Object.values(probabilities))]).toBe(intention);
    }
  });

  test('emits the events and stages of each turn in order', () => {
    expect(getEvents(decisions).map(({ type }) => type)).toEqual(
      heldOut.turns.flatMap(() => ['start', 'commit', 'end']),
    );
    const stages = decisions
      .map(({ stage }) => stage)
      .filter((stage, index, all) => stage !== all[index - 1]);
    expect(stages).toEqual([...heldOut.turns.flatMap(() => ['straight', ...TURN_STAGES]), 'straight']);
  });

  test('mirrors its decisions for a mirrored log', () => {
    const mirrored = recognizer.recognize(
      mapSignals(heldOut.log, (values, name) => (name === 'speed' ? values : values.map((value) => -value))),
    );
    expect(mirrored.map(({ probabilities }) => probabilities)).toEqual(
      decisions.map(({ probabilities }) => probabilities),
    );
    expect(mirrored.map(({ direction }) => direction)).toEqual(
      decisions.map(({ direction }) => ({ left: 'right', right: 'left' })[direction] ?? null),
    );
  });

  test('commits later at a higher confidence', () => {
    const getTotalDelay = (confidence) =>
      sum(
        recognizedTurns(recognizer.recognize(heldOut.log, { confidence })).map(
          ({ start, end, commitment }) => (commitment?.time ?? end) - start,
        ),
      );
    expect(getTotalDelay(0.6)).toBeLessThan(getTotalDelay(0.8));
    expect(getTotalDelay(0.8)).toBeLessThan(getTotalDelay(0.99));
  });

  test('leaves a turn uncommitted if its label never reaches confidence', () => {
    const turns = recognizedTurns(recognizer.recognize(heldOut.log, { confidence: 0.99 }));
    const probabilities = turns.flatMap(({ commitment }) => commitment?.probability ?? []);
    expect(Math.min(...probabilities)).toBeGreaterThanOrEqual(0.99);
    expect(probabilities.length).toBeLessThan(turns.length);
  });

  test('opens once for a signal that stays near the threshold', () => {
    const random = new Random(2);
    const nearThreshold = range(300).map(() => yawRecognizer.gate.threshold * random.normal(1, 0.2));
    const results = yawRecognizer.recognize(
      createYawLog([...createPolyline([0, 0], [5, 0]), ...nearThreshold]),
    );
    expect(getEvents(results).map(({ type }) => type)).toEqual(['start']);
  });

  test.each([
    [['steeringAngle', 'speed', 'yawRate'], 60],
    [['steeringAngle'], 8],
    [['steeringAngle'], -35],
  ] as const)('with %s, compensates a steering offset of %d degrees', (signals, offset) => {
    const model = TurnRecognizer.fit(training, { signals });
    const shifted = mapSignals(heldOut.log, (values, name) =>
      name === 'steeringAngle' ? values.map((value) => value + offset) : values,
    );
    const getLateStarts = (log) => getStartEvents(model.recognize(log)).filter(({ time }) => time > 60);
    const [results, expected] = [shifted, heldOut.log].map(getLateStarts);
    expect(results.map(({ direction }) => direction)).toEqual(expected.map(({ direction }) => direction));
    for (const [index, { time }] of results.entries())
      expect(Math.abs(time - expected[index].time)).toBeLessThan(0.25);
  });

  test('ignores steering at a standstill', () => {
    const steeringAngle = createPolyline([0, 0], [2, 0], [4, 400], [8, -400], [10, 0]);
    const results = recognizer.recognize({
      sampleRate: 10,
      signals: { steeringAngle, speed: steeringAngle.map(() => 0) },
    });
    expect(new Set(results.map(({ intention }) => intention))).toEqual(new Set(['straight']));
  });

  test('separates consecutive bends', () => {
    const getDirections = (values) =>
      getStartEvents(yawRecognizer.recognize(createYawLog(values))).map(({ direction }) => direction);
    expect(
      getDirections(createPolyline([0, 0], [2, 0], [4, 25], [5, 25], [6, -25], [8, -25], [10, 0])),
    ).toEqual(['left', 'right']);
    expect(getDirections(createPolyline([0, 0], [2, 0], [4, 25], [6, 6], [8, 30], [10, 0]))).toEqual([
      'left',
      'left',
    ]);
  });

  test('reports unknown only for a long dropout', () => {
    const dropoutIndex = Math.round(10 * heldOut.turns[0].start) + 20;
    const recognizeWithDropout = (sampleCount, value = Number.NaN) =>
      recognizer.recognize(
        mapSignals(heldOut.log, (values) => values.fill(value, dropoutIndex, dropoutIndex + sampleCount)),
      );
    expect(getStartEvents(recognizeWithDropout(4))).toEqual(getStartEvents(decisions));
    for (const value of [Number.NaN, Number.POSITIVE_INFINITY, 1e9]) {
      const results = recognizeWithDropout(30, value);
      expect(results[dropoutIndex + 10]).toMatchObject({
        stage: 'unknown',
        intention: 'unknown',
        direction: null,
      });
      expect(results.every(({ probabilities }) => Object.values(probabilities).every(Number.isFinite))).toBe(
        true,
      );
      expect(getStartEvents(results).slice(-10)).toEqual(getStartEvents(decisions).slice(-10));
    }
  });

  test('requires only the gate signal', () => {
    const log = keepSignals(heldOut.log, 'steeringAngle', 'speed', 'yawRate');
    expect(scoreTurns(recognizer, [{ ...heldOut, log }]).committedAccuracy).toBeGreaterThan(0.7);
    expect(() => recognizer.recognize(keepSignals(log, 'yawRate'))).toThrow(
      /finds turns in steeringAngle.*only yawRate/,
    );
  });

  test('accepts a log at another rate that begins inside a turn', () => {
    const { log } = simulateRoute([{ speed: 11, radius: 15, approach: 0 }], { sampleRate: 100 });
    const results = recognizer.recognize(mapSignals(log, (values) => values.slice(100)));
    expect(results[60]).toMatchObject({ intention: 'sharp', direction: 'left', time: 0.6 });
  });

  test('extrapolates beyond the training turns', () => {
    const results = yawRecognizer.recognize(createYawLog(createPolyline([0, 0], [2, 0], [3, 150], [5, 150])));
    expect(results.at(-1).probabilities.sharp).toBeGreaterThan(0.9);
  });

  test('runs in constant memory for 24 hours', () => {
    setFlagsFromString('--expose-gc');
    const collectGarbage = runInNewContext('gc');
    const getUsedBytes = () => {
      collectGarbage();
      const { heapUsed, external } = process.memoryUsage();
      return heapUsed + external;
    };
    const samples = toSamples(heldOut.log);
    const bend = samples[Math.round(10 * heldOut.turns[0].start) + 25];
    for (const [totalHours, getSample] of [
      [24, (index) => samples[index % samples.length]],
      [3, () => bend],
    ] as const) {
      const stream = recognizer.stream();
      const pushHours = (hours) => {
        for (let index = 0; index < 36_000 * hours; index++) stream.push(getSample(index));
      };
      pushHours(1);
      const before = getUsedBytes();
      pushHours(totalHours - 1);
      expect(getUsedBytes() - before).toBeLessThan(500_000);
      expect(sum(Object.values(stream.push(getSample(0)).probabilities))).toBeCloseTo(1);
    }
  });
});
