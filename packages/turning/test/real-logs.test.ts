import { readDriveLog, readTable } from '@mi/io/node';
import { beforeAll, describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath } from '../../../test/environment';
import { evaluateTurns, labelTurns, scoreTurns, TurnRecognizer } from '../src';
import { getStartEvents, training } from './drives';

const readLog = (name) => readDriveLog(getDataPath('vehicle', name));

describe.skipIf(!dataDirectory)('on public recordings', () => {
  let kitti = [];
  beforeAll(async () => {
    const table = await readTable(getDataPath('vehicle/kitti/turns.csv'));
    const [files, labels, starts, ends] = [
      table.text('file'),
      table.text('label'),
      table.numbers('start'),
      table.numbers('end'),
    ];
    const getTurns = (name) =>
      files.flatMap((file, row) =>
        file === name ? [{ start: starts[row], end: ends[row], label: labels[row] }] : [],
      );
    kitti = await Promise.all(
      [...'012345'].map(async (digit) => ({
        log: await readLog(`kitti/0${digit}.csv`),
        turns: getTurns(`0${digit}.csv`),
      })),
    );
  });

  test("labelTurns reproduces KITTI's turns", () => {
    for (const { log, turns } of kitti) {
      expect(labelTurns(log).map(({ start, label }) => [start, label])).toEqual(
        turns.map(({ start, label }) => [start, label]),
      );
    }
  });

  test('on KITTI the hybrid is within a standard error of GHMM alone and of logistic regression, or better', () => {
    const { accuracy, missedTurns } = evaluateTurns(kitti, { times: [0.6, 2] });
    for (const [index, regression] of [0.68, 0.89].entries()) {
      const { estimate, standardError } = accuracy.hybrid[index];
      expect(estimate + standardError).toBeGreaterThan(Math.max(regression, accuracy.ghmm[index].estimate));
    }
    expect(missedTurns).toBe(0);
  });

  test('a false-alarm target lowers the false alarms on held-out KITTI drives', () => {
    const [testDrive, ...others] = kitti;
    const getFalseAlarmCount = (options) =>
      scoreTurns(TurnRecognizer.fit(others, options), [testDrive], { times: [] }).events.falseAlarmCount;
    expect(getFalseAlarmCount({ falseAlarmsPerHour: 0 })).toBeLessThan(getFalseAlarmCount({}));
  });

  test('no turn is detected on a highway', async () => {
    const highway = await readLog('comma2k19/signals_10hz.csv');
    expect(labelTurns(highway)).toEqual([]);
    for (const drives of [kitti, training])
      expect(getStartEvents(TurnRecognizer.fit(drives).recognize(highway))).toEqual([]);
  });
});
