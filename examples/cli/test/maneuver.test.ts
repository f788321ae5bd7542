import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from '@mi/core';
import { formatCsv } from '@mi/io';
import { ManeuverRecognizer } from '@mi/maneuver';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SAMPLE_RATE, simulateDrive } from '../../../packages/maneuver/test/drives';
import { runMi, runMiJson } from './run-mi';

const directory = mkdtempSync(join(tmpdir(), 'mi-test-'));
const readOutput = (path) => readFileSync(join(directory, path), 'utf8');
const writeInput = (path, text) => writeFileSync(join(directory, path), text);
const drives = range(5).map((seed) => simulateDrive(seed, { coastingFraction: seed === 4 ? 1 : 0 }));
let trainResult;

/** `speed` has no unit, and must be read as it is although it is the name of a standard signal. */
function formatLog({ signals: { throttle, indicator, steering } }, startTime = 0) {
  const rows = throttle.map((value, index) => [
    startTime + index / SAMPLE_RATE,
    value,
    indicator[index],
    steering[index],
  ]);
  return formatCsv(['time_s', 'speed', 'Indicator <L>', 'Wheel'], rows);
}

function formatLabels(entries) {
  const rows = entries.flatMap(([file, { maneuvers }, driver]) =>
    maneuvers.map(({ start, end, label }) => [file, start, end, `<i>${label}`, driver]),
  );
  return formatCsv(['file', 'start', 'end', 'label', 'driver'], rows);
}

beforeAll(() => {
  mkdirSync(join(directory, 'logs/day'), { recursive: true });
  const entries = range(4).map((index) => [`day/${index}.csv`, drives[index], index % 2] as const);
  for (const [file, { log }] of entries) writeInput(`logs/${file}`, formatLog(log));
  writeInput('logs/maneuvers.csv', formatLabels(entries));
  writeInput('test.csv', formatLog(drives[4].log));
  writeInput('labels.csv', formatLabels([['test.csv', drives[4], 9]]));
  trainResult = runMiJson(directory, ['maneuver', 'train', 'logs', '--horizon-seconds', '2']);
});
afterAll(() => rmSync(directory, { recursive: true }));

describe('mi maneuver train', () => {
  test('holds out the drivers of the label file', () => {
    expect(trainResult.evaluation).toMatchObject({
      heldOut: 'drives',
      folds: 2,
      eventCount: 24,
      missCount: 0,
    });
  });

  test('writes a model that the library opens', () => {
    expect(ManeuverRecognizer.fromJSON(JSON.parse(readOutput(trainResult.model))).signals).toEqual([
      'Indicator <L>',
      'Wheel',
      'speed',
    ]);
  });

  test('escapes labels and signal names in the report', () => {
    expect(readOutput(trainResult.report)).not.toMatch(/<i>|<L>/);
  });

  test.each([
    [['test.csv'], /--maneuvers: no labels were found/],
    [['logs', '--signals', 'Gear'], /Gear/],
    [['logs', '--precision', '0.9', '--confidence', '0.5'], /--confidence conflicts/],
    [['shifted.csv', '--maneuvers', 'one.csv'], /starts at 3 s.*--label-clock/],
  ])('%j exits with status 1 and a one-line error', (args, message) => {
    writeInput('shifted.csv', formatLog(drives[0].log, 3));
    writeInput('one.csv', 'start,end,label\n10,12,brake\n');
    const { status, stderr } = runMi(directory, ['maneuver', 'train', ...args, '-o', 'other']);
    expect([status, stderr.trim().split('\n').length]).toEqual([1, 1]);
    expect(stderr).toMatch(message);
  });
});

describe('mi maneuver evaluate', () => {
  test('shows each false alarm of a saved model with its signals', () => {
    const scores = runMiJson(directory, [
      'maneuver',
      'evaluate',
      'test.csv',
      '--maneuvers',
      'labels.csv',
      '-m',
      trainResult.model,
    ]);
    expect(scores.trainingLogs).toEqual([]);
    expect(scores.falseAlarmCount).toBeGreaterThan(0);
    expect(readOutput(scores.report).match(/role="img"/g)).toHaveLength(
      scores.falseAlarmCount + scores.missCount,
    );
  });

  test("names a saved model's training logs", () => {
    expect(
      runMiJson(directory, ['maneuver', 'evaluate', 'logs', '-m', trainResult.model, '-o', 'own'])
        .trainingLogs,
    ).toHaveLength(4);
  });
});

describe('mi maneuver predict', () => {
  const predictLive = (input) =>
    runMi(directory, ['maneuver', 'predict', '-'], input)
      .stdout.trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  test('commits at the same times for a file and for standard input', () => {
    const { maneuvers } = runMiJson(directory, ['maneuver', 'predict', 'logs/day/0.csv']);
    const events = predictLive(formatLog(drives[0].log, 500)).flatMap((decision) => decision.events);
    expect(maneuvers).toHaveLength(6);
    expect(events.filter(({ type }) => type === 'commit').map(({ time }) => time - 500)).toEqual(
      maneuvers.map(({ start }) => start),
    );
  });

  test('skips a truncated row', () => {
    const lines = formatLog(drives[0].log).split('\n').slice(0, 11);
    expect(predictLive(lines.with(5, lines[5].slice(0, 6)).join('\n')).map(({ time }) => time)).toEqual([
      0, 0.5, 1, 1.5, 2.5, 3, 3.5, 4, 4.5,
    ]);
  });
});
