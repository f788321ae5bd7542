import { Random, range } from '@mi/core';
import { simulateTurns } from '@mi/simulate';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { recognizedTurns, TurnRecognizer } from '../src';
import {
  cloneRecognizer,
  createPolyline,
  getAccuracyAt2s,
  heldOut,
  mapSignals,
  relabelDrives,
  training,
} from './drives';

const recognizer = TurnRecognizer.fit(training);
const getParameters = (model) => ({ ...model.toJSON(), report: undefined });

describe('TurnRecognizer.fit with one outlier drive', () => {
  const [slowDrive] = simulateTurns({ turns: 6, drives: 1, sampleRate: 1 });
  test.each([
    ['a 1 Hz log without turns', { log: slowDrive.log, turns: [] }, /1 Hz is too slow/],
    ['a 1 Hz log with turns', slowDrive, /1 Hz is too slow/],
    [
      'a log without yaw rate',
      {
        ...heldOut,
        log: mapSignals(heldOut.log, (values, name) => (name === 'yawRate' ? undefined : values)),
      },
      /lacks yawRate/,
    ],
    [
      'a log whose speed is 0',
      {
        ...heldOut,
        log: mapSignals(heldOut.log, (values, name) => (name === 'speed' ? values.fill(0) : values)),
      },
      /lacks speed/,
    ],
  ])('gives the same model despite %s', (_, outlierDrive, note) => {
    const model = TurnRecognizer.fit([outlierDrive, ...training]);
    expect(getParameters(model)).toEqual(getParameters(recognizer));
    expect(model.report.notes[0]).toMatch(note);
  });

  test('keeps an outlier drive that has the only examples of a class', () => {
    const [rareDrive] = relabelDrives([slowDrive], () => 'rare');
    expect(TurnRecognizer.fit([rareDrive, training[0]]).classes).toContain('rare');
  });
});

/** Lane changes to alternating sides, whose counter-steer is longer than the first phase. */
function createLaneChanges(seed: number) {
  const random = new Random(seed);
  const turns = range(16).map((index) => ({
    start: 15 * index + 4,
    end: 15 * index + 9,
    label: index % 2 ? 'LC-R' : 'LC-L',
  }));
  const steeringAngle = turns.flatMap(({ label }) => {
    const peak = (label === 'LC-L' ? 1 : -1) * random.uniform(25, 35);
    return createPolyline([0, 0], [4, 0], [5, peak], [6, 0], [7, -peak], [8, -peak], [9, 0], [15, 0]);
  });
  return {
    log: {
      sampleRate: 10,
      signals: { steeringAngle: steeringAngle.map((value) => random.normal(value, 0.3)) },
    },
    turns,
  };
}

describe('TurnRecognizer.fit with one-sided classes', () => {
  test('finds the sides of L and R from the data', () => {
    const getLabel = ({ start, end }, _, { signals }) =>
      signals.yawRate[Math.round(5 * (start + end))] > 0 ? 'L' : 'R';
    const [testDrive, ...drives] = relabelDrives([heldOut, training[0]], getLabel);
    expect(getAccuracyAt2s(TurnRecognizer.fit(drives), [testDrive])).toBeCloseTo(1);
  });

  test('binds no class when both sides occur in each', () => {
    expect(recognizer.toJSON().directions).toBeUndefined();
  });

  test('reports each lane change once, to the side of its first phase', () => {
    const model = cloneRecognizer(TurnRecognizer.fit([createLaneChanges(1)]));
    const { log, turns } = createLaneChanges(2);
    expect(
      recognizedTurns(model.recognize(log)).map(({ direction, commitment }) => [direction, commitment.label]),
    ).toEqual(turns.map(({ label }) => [label === 'LC-L' ? 'left' : 'right', label]));
  });
});

describe('TurnRecognizer with false alarms', () => {
  /** Turns that peak at 20 to 40 deg/s, each followed by an unlabeled bend that peaks at 11 to 13 deg/s. */
  function createWindingDrive(seed: number) {
    const random = new Random(seed);
    const turns = range(8).map((index) => ({ start: 30 * index + 3, end: 30 * index + 9, label: 'turn' }));
    const yawRate = turns.flatMap(() => {
      const [turnPeak, bendPeak] = [random.uniform(20, 40), random.uniform(11, 13)];
      return createPolyline(
        [0, 0],
        [3, 0],
        [5, turnPeak],
        [7, turnPeak],
        [9, 0],
        [18, 0],
        [20, bendPeak],
        [22, 0],
        [30, 0],
      );
    });
    return { log: { sampleRate: 10, signals: { yawRate } }, turns };
  }
  const [testDrive, ...drives] = range(4).map(createWindingDrive);
  const countCommitments = (model) =>
    recognizedTurns(model.recognize(testDrive.log)).filter(({ commitment }) => commitment).length;

  test.each([{ falseAlarmsPerHour: 5 }, { precision: 0.95 }])('fit meets %j on another drive', (target) => {
    expect(countCommitments(TurnRecognizer.fit(drives))).toBe(16);
    expect(countCommitments(cloneRecognizer(TurnRecognizer.fit(drives, target)))).toBe(8);
  });

  test('fit rejects a target together with confidence', () => {
    expect(() => TurnRecognizer.fit(drives, { precision: 0.9, confidence: 0.9 })).toThrow(
      matchMiError('INVALID_OPTION', 'conflicts'),
    );
  });

  test('learn suppresses bends that are corrected to straight', () => {
    const model = TurnRecognizer.fit(drives);
    for (const { start } of drives[0].turns)
      model.learn(drives[0].log, { start: start + 15, end: start + 19, label: 'straight' });
    expect(countCommitments(model)).toBe(8);
  });
});
