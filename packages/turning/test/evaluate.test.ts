import { simulateTurns } from '@mi/simulate';
import { describe, expect, test } from 'vitest';
import { evaluateTurns, scoreTurns, TurnRecognizer } from '../src';
import { getEvents, heldOut, mapSignals, training } from './drives';

const recognizer = TurnRecognizer.fit(training);
const drives = simulateTurns({ turns: 36, drives: 3, seed: 5 });

describe('scoreTurns', () => {
  test('scores the decisions of recognize at each time after the labeled start', () => {
    const decisions = recognizer.recognize(heldOut.log);
    const getRecall = (label, time) => {
      const turns = heldOut.turns.filter((turn) => turn.label === label);
      return (
        turns.filter(({ start }) => decisions[Math.round(10 * (start + time))].intention === label).length /
        turns.length
      );
    };
    const times = [0, 0.6, 2];
    const { accuracy } = scoreTurns(recognizer, [heldOut], { times });
    expect(accuracy.hybrid.map(({ estimate }) => estimate)).toEqual(
      times.map((time) => expect.closeTo((getRecall('sharp', time) + getRecall('normal', time)) / 2, 12)),
    );
  });

  test('counts missed turns and false alarms', () => {
    const [, , ...labeled] = heldOut.turns;
    const scores = scoreTurns(recognizer, [
      { log: heldOut.log, turns: [{ start: 0, end: 1, label: 'sharp' }, ...labeled] },
    ]);
    expect(scores.missedTurns).toBe(1);
    expect(scores.falseAlarmsPerHour * scores.hours).toBeCloseTo(2);
    expect(scores.hours).toBeCloseTo(heldOut.log.signals.speed.length / 36_000);
    expect(scores.leadOverKeeping).toBeGreaterThan(0.5);
  });

  test('measures a low calibration error on other simulated drives', () => {
    expect(scoreTurns(recognizer, simulateTurns({ turns: 200, seed: 9 })).calibrationError).toBeLessThan(
      0.07,
    );
  });

  test('replays the same commitments as recognize at each confidence', () => {
    for (const { confidence, eventCount, missCount, falseAlarmCount } of scoreTurns(recognizer, [heldOut])
      .curve) {
      const commitEvents = getEvents(recognizer.recognize(heldOut.log, { confidence })).filter(
        ({ type }) => type === 'commit',
      );
      expect(eventCount - missCount + falseAlarmCount).toBe(commitEvents.length);
    }
  });
});

describe('evaluateTurns', () => {
  test('rejects a copy of a drive', () => {
    expect(() => evaluateTurns([...drives, structuredClone(drives[1])])).toThrow(
      /drives\[3\] has the same samples as drives\[1\]/,
    );
  });

  test('tests every turn once, with its drive held out', () => {
    const straightDrive = { log: mapSignals(heldOut.log, (values) => values.slice(0, 25)), turns: [] };
    const spy = (trainingDrives, _, onsets) =>
      onsets.map(({ log }) => (trainingDrives.some((drive) => drive.log === log) ? 'leak' : 'sharp'));
    const result = evaluateTurns([...drives, straightDrive], {
      times: [1],
      unpruned: true,
      baselines: { spy },
    });
    expect(result).toMatchObject({ heldOut: 'drives', folds: 4 });
    expect(result.turns.map(({ drive, start }) => [drive, start])).toEqual(
      drives.flatMap(({ turns }, drive) => turns.map(({ start }) => [drive, start])),
    );
    expect(Object.keys(result.accuracy)).toEqual([
      'hybrid',
      'ghmm',
      'network',
      'regression',
      'unpruned',
      'spy',
    ]);
    expect(result.accuracy.spy[0].estimate).toBeCloseTo(0.5);
  });

  test('cuts a single drive between turns', () => {
    const result = evaluateTurns([heldOut], { folds: 3, times: [2] });
    expect(result).toMatchObject({ heldOut: 'blocks', folds: 3, missedTurns: 0 });
    expect(result.turns.map(({ start }) => start)).toEqual(
      heldOut.turns.map(({ start }) => expect.closeTo(start)),
    );
  });

  test('cuts a single drive whose turns share a start', () => {
    const turns = [0, 1, 1, 1, 2].map((index) => heldOut.turns[index]);
    expect(evaluateTurns([{ ...heldOut, turns }], { times: [2] }).turns).toHaveLength(5);
  });

  test('throws for a single turn', () => {
    expect(() => evaluateTurns([{ ...heldOut, turns: heldOut.turns.slice(0, 1) }])).toThrow(
      /at least 2 labeled turns/,
    );
  });
});
