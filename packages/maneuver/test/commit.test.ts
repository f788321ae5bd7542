import { describe, expect, test } from 'vitest';
import { CommitRule, matchEvents, NO_COMMITMENT, selectOperatingPoint, summarizeEvents } from '../src';

describe('CommitRule', () => {
  const replayCommitments = (options, probabilities) => {
    const commitRule = new CommitRule({ classCount: 2, confidence: 0.8, backgroundIndex: 0, ...options });
    return probabilities.map(
      (probability) => commitRule.push([1 - probability, probability]) !== NO_COMMITMENT,
    );
  };

  test('holds a commitment by default', () => {
    expect(replayCommitments({}, [0, 0.79, 0.8, 0])).toEqual([false, false, true, true]);
  });

  test('releases below half of confidence', () => {
    expect(replayCommitments({ release: true }, [0.9, 0.5, 0.3, 0.7])).toEqual([true, true, false, false]);
  });

  test('ignores a single frame when smoothing', () => {
    expect(replayCommitments({ smoothingGain: 0.5 }, [1, 0, 1, 1])).toEqual([false, false, false, true]);
  });
});

describe('matchEvents', () => {
  test('counts a wrong label and an unlabeled interval as false alarms', () => {
    const [wrongLabel, correct, repeated, unlabeled] = ['b', 'a', 'a', 'a'].map((label, index) => ({
      start: 3 * index,
      end: 3 * index + 2,
      label,
    }));
    const events = [
      { start: 1, end: 9, label: 'a' },
      { start: 20, end: 21, label: 'b' },
    ];
    expect(matchEvents(events, [wrongLabel, correct, repeated, unlabeled])).toEqual({
      detections: [correct, undefined],
      falseAlarms: [wrongLabel, unlabeled],
    });
  });
});

describe('summarizeEvents', () => {
  test('averages precision and recall over classes', () => {
    const outcomes = [{ label: 'a', leadSeconds: 1 }, { label: 'a' }, { label: 'b', leadSeconds: 3 }];
    expect(summarizeEvents(outcomes, [{ label: 'b' }], 0.5)).toMatchObject({
      precision: 0.75,
      recall: 0.75,
      f1: 0.75,
      leadSeconds: 2,
      falseAlarmsPerHour: 2,
    });
  });
});

describe('selectOperatingPoint', () => {
  const curve = [
    [0, 30],
    [10, 9],
    [30, 2],
    [60, 0],
  ].map(([missCount, falseAlarmCount]) => ({
    eventCount: 100,
    missCount,
    falseAlarmCount,
    hours: 2,
    recall: 1 - missCount / 100,
  })) as never[];

  test.each([
    [{ falseAlarmsPerHour: 5 }, 1],
    [{ falseAlarmsPerHour: 4.9 }, 2],
    [{ precision: 0.95 }, 2],
    [{ precision: 1 }, 3],
  ])('selects the highest recall that meets %j', (target, index) => {
    expect(selectOperatingPoint(curve, target)).toEqual({ point: curve[index], notes: [] });
  });

  test('reports a target that no point meets', () => {
    expect(selectOperatingPoint(curve.slice(0, 2), { precision: 0.99 }).notes).toEqual([
      expect.stringContaining('no threshold'),
    ]);
  });
});
