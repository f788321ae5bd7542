import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { formatDriveLog } from '@mi/io';
import { simulateRoute, simulateTurns } from '@mi/simulate';
import { TurnRecognizer } from '@mi/turning';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath } from '../../../test/environment';
import { runMi, runMiJson, startMi } from './run-mi';

const directory = mkdtempSync(join(tmpdir(), 'mi-test-'));
const readOutput = (path) => readFileSync(join(directory, path), 'utf8');
function writeInput(path, text) {
  mkdirSync(dirname(join(directory, path)), { recursive: true });
  writeFileSync(join(directory, path), text);
}
const formatLabels = (file, turns, offset = 0) =>
  [
    'file,start,end,label',
    ...turns.map(({ start, end, label }) => `${file},${start + offset},${end + offset},${label}`),
  ].join('\n');
/** Formats a CSV of the yaw rate and the speed, on a clock that starts at `startTime`. */
const formatYawLog = (
  { signals },
  { header = 'time_s,yaw_rate_dps,speed_mps', startTime = 0, sign = 1 } = {},
) =>
  [
    header,
    ...Array.from(signals.yawRate, (yawRate: number, index) => [
      (startTime + index / 10).toFixed(1),
      sign * yawRate,
      signals.speed[index],
    ]),
  ].join('\n');
const parseLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const drives = simulateTurns({ turns: 30, drives: 3 });
let trainResult;

beforeAll(() => {
  for (const [index, { log }] of drives.entries()) writeInput(`logs/${index}.csv`, formatDriveLog(log));
  const rows = drives.flatMap(({ turns }, index) =>
    turns.map(
      ({ start, end, label }) => `${index}.csv,${start},${end},${label === 'sharp' ? '<b>hard' : '=easy'}`,
    ),
  );
  writeInput('logs/turns.csv', ['file,start,end,label', ...rows].join('\n'));
  trainResult = runMiJson(directory, ['turning', 'train', 'logs']);
});
afterAll(() => rmSync(directory, { recursive: true }));

test('train reports held-out scores with escaped labels', () => {
  expect(trainResult.evaluation).toMatchObject({ heldOut: 'drives', folds: 3, turns: 30, missedTurns: 0 });
  expect(TurnRecognizer.fromJSON(JSON.parse(readOutput(trainResult.model))).classes).toEqual([
    '<b>hard',
    '=easy',
  ]);
  expect(trainResult.simulated).toBe(true);
  const report = readOutput(trainResult.report);
  for (const text of [
    'Stage clusters',
    'Neuron growth',
    'Earliness against false alarms',
    'Scores per drive',
    'Misses (',
    'RBF network alone',
    'Predicted',
    'shaded by the stage',
    '<strong>simulated',
  ])
    expect(report).toContain(text);
  expect(report).not.toContain('<b>');
});

test('evaluate compares the baselines on the output of label', () => {
  const { turns, labels, source } = runMiJson(directory, ['turning', 'label', 'logs']);
  expect(source).toMatch(/^Labeled by rule/);
  const { accuracy, ...scores } = runMiJson(directory, [
    'turning',
    'evaluate',
    'logs',
    '--turns',
    labels,
    '--times',
    '2',
  ]);
  expect(scores.turns).toBe(turns.length);
  expect(Object.keys(accuracy)).toEqual(['hybrid', 'ghmm', 'network', 'regression', 'unpruned', 'svm']);
  expect(accuracy.svm[0].estimate).toBeGreaterThan(0.7);
});

test('a saved model can be scored on a log without turns', () => {
  writeInput('straight.csv', formatDriveLog(simulateRoute([{ speed: 20, approach: 30 }]).log));
  const scores = runMiJson(directory, [
    'turning',
    'evaluate',
    'straight.csv',
    '-m',
    trainResult.model,
    '-o',
    'straight',
  ]);
  expect(scores).toMatchObject({ turns: 0, falseAlarmsPerHour: 0 });
});

test('predict gives the same decisions for a file and for its rows on standard input', () => {
  const { turns, decisions } = runMiJson(directory, ['turning', 'predict', 'logs/0.csv']);
  expect(turns).toHaveLength(drives[0].turns.length);
  const live = runMi(directory, ['turning', 'predict', '-'], readOutput('logs/0.csv'))
    .stdout.trim()
    .split('\n');
  const rows = readOutput(decisions).trim().split('\n').slice(1);
  expect(live.map((line) => JSON.parse(line).intention)).toEqual(
    rows.map((row) => row.split(',')[2].replace("'", '')),
  );
  expect(readOutput(decisions)).not.toMatch(/,=easy/);
});

test('predict - writes a decision per row of a faster log, and loses no event', () => {
  const { log } = simulateRoute([{ speed: 8, radius: 20 }], { sampleRate: 50 });
  const lines = runMi(directory, ['turning', 'predict', '-'], formatDriveLog(log)).stdout.trim().split('\n');
  expect(lines).toHaveLength(log.signals.speed.length);
  expect(lines.flatMap((line) => JSON.parse(line).events.map(({ type }) => type))).toEqual([
    'start',
    'commit',
    'end',
  ]);
});

test('predict - writes each decision before the next sample is sent, and skips a truncated line', async () => {
  const child = startMi(directory, ['turning', 'predict', '-']);
  const outputLines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  for (const [sample, intention] of [
    [{ steeringAngle: null }, 'unknown'],
    [{ steeringAngle: 0 }, 'straight'],
  ]) {
    child.stdin.write(`${JSON.stringify(sample)}\n{"steeringAn\n`);
    expect(JSON.parse((await outputLines.next()).value).intention).toBe(intention);
  }
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('predict - keeps the timestamps of the source', () => {
  const input = formatDriveLog(drives[0].log).replace(/^[\d.]+/gm, (time) =>
    (1000 + Number(time)).toFixed(1),
  );
  const decisions = parseLines(runMi(directory, ['turning', 'predict', '-'], input).stdout);
  expect(decisions[3]).toMatchObject({ time: 1000.3, elapsed: 0.3 });
  for (const { time, events } of decisions) for (const event of events) expect(event.time).toBe(time);
});

test('predict searches directories recursively', () => {
  cpSync(join(directory, 'logs'), join(directory, 'nested/deep'), { recursive: true });
  const { turns } = runMiJson(directory, ['turning', 'predict', 'nested', '-o', 'nested-out']);
  expect(new Set(turns.map(({ file }) => file)).size).toBe(3);
});

test('evaluate warns of the training logs of a saved model, and prints each value of --times', () => {
  const { stdout } = runMi(directory, [
    'turning',
    'evaluate',
    'logs/1.csv',
    '-m',
    trainResult.model,
    '--times',
    '0.6,1,2',
    '-o',
    'own',
  ]);
  expect(stdout).toMatch(/trained on 1 of these 1 logs/);
  expect(stdout).toMatch(/0.6 s after onset +1 s after onset +2 s after onset/);
});

describe('label files', () => {
  const runTrain = (...args) =>
    runMi(directory, ['turning', 'train', ...args, '--no-evaluate', '--force', '-o', 'labels-out', '--json']);
  const countTurns = ({ stdout }) =>
    JSON.parse(stdout).fit.turns.reduce((total, { count }) => total + count, 0);
  beforeAll(() => {
    for (const [index, day] of ['monday', 'tuesday'].entries()) {
      writeInput(`${day}/drive-1.csv`, formatYawLog(drives[index].log));
      writeInput(`${day}/turns.csv`, formatLabels('drive-1.csv', drives[index].turns));
    }
  });

  test.each([[[]], [['--turns', 'monday/turns.csv']]])(
    'each directory keeps its own labels with %j',
    (flags) => {
      expect(countTurns(runTrain('monday', 'tuesday', ...flags))).toBe(20);
    },
  );

  test('labels are not applied to a log of the same name in another directory', () => {
    expect(runTrain('tuesday', '--turns', 'monday/turns.csv').stderr).toMatch(/names none of these logs/);
  });

  test('a label file that matches no log is reported', () => {
    writeInput('wednesday/drive-2.csv', formatYawLog(drives[2].log));
    writeInput('wednesday/turns.csv', formatLabels('absent.csv', drives[2].turns));
    const result = runTrain('monday', 'wednesday');
    expect(result.stderr).toMatch(/wednesday.turns.csv is not used.*Not used.*drive-2.csv/s);
    expect(countTurns(result)).toBe(10);
  });

  test.each([0, 5])('labels with an offset of %d s fit a log whose clock starts at 5 s', (offset) => {
    const fitGateThreshold = (log) => {
      runTrain(log);
      return JSON.parse(readOutput('labels-out/model.json')).gate.threshold;
    };
    writeInput('clock/drive-1.csv', formatYawLog(drives[0].log, { startTime: 5 }));
    writeInput('clock/turns.csv', formatLabels('drive-1.csv', drives[0].turns, offset));
    expect(fitGateThreshold('clock')).toBeCloseTo(fitGateThreshold('monday'), 6);
  });
});

describe('a model that was trained with reading flags', () => {
  const getDirections = (log) =>
    runMiJson(directory, [
      'turning',
      'predict',
      log,
      '-m',
      'flipped/model.json',
      '-o',
      'flipped',
      '--force',
    ]).turns.map(({ direction }) => direction);
  const expected = drives[0].turns.map(({ start, end }) =>
    drives[0].log.signals.yawRate[Math.round(5 * (start + end))] > 0 ? 'left' : 'right',
  );
  beforeAll(() => {
    writeInput('flipped.csv', formatYawLog(drives[0].log, { header: 't,G3,V1', sign: -1 }));
    const flags = [
      '--columns',
      'time=t,yawRate=G3,speed=V1',
      '--units',
      'yawRate=deg/s,speed=m/s',
      '--scale',
      'yawRate=-1',
    ];
    runMiJson(directory, ['turning', 'train', 'flipped.csv', ...flags, '--no-evaluate', '-o', 'flipped']);
  });

  test('applies them to a file', () => {
    expect(getDirections('flipped.csv')).toEqual(expected);
  });

  test('applies them to standard input', () => {
    const { stdout } = runMi(
      directory,
      ['turning', 'predict', '-', '-m', 'flipped/model.json'],
      readOutput('flipped.csv'),
    );
    const events = parseLines(stdout).flatMap((decision) => decision.events);
    expect(events.filter(({ type }) => type === 'start').map(({ direction }) => direction)).toEqual(expected);
  });

  test('does not apply them to a log with other columns', () => {
    expect(getDirections('logs/0.csv')).toEqual(expected);
  });
});

test('paper creates the tables and figures, marked as simulated', () => {
  const { tables, figures, report } = runMiJson(directory, ['turning', 'paper']);
  expect([tables[4].rows.length, tables[5].rows.length, tables[7].rows.length]).toEqual([14, 5, 8]);
  expect(figures[19]).toMatch(/labels: normal, then sharp/);
  for (const number of [4, 5, 6, 7]) expect(readOutput(report)).toContain(`Table ${number} (simulated)`);
  for (const number of [17, 18, 19, 20, 21, 22])
    expect(readOutput(report)).toContain(`Figure ${number} (simulated)`);
});

test.each([
  [['train', 'logs'], /model.json exists/],
  [['train', 'absent.csv'], /absent.csv: no such file/],
  [['train', 'logs/0.csv', '--turns', 'late.csv', '-o', 'other'], /late.csv.*line 2: the interval from 9000/],
  [
    ['train', 'logs/0.csv', '--turns', 'reversed.csv', '-o', 'other'],
    /line 2: end \(5 s\) must be greater than start \(9 s\)/,
  ],
  [['train', 'logs', 'copy', '-o', 'other'], /copy.0 \(1\).csv has the same samples as logs.0.csv/],
  [['train', 'logs', '-o', 'late.csv/out'], /cannot write to late.csv.out/],
  [['train', 'copy', '--turns', 'logs/turns.csv', '-o', 'other'], /names none of these logs/],
  [['label', 'logs', '-o', 'logs'], /turns.csv exists/],
  [['predict', 'logs/0.csv', '-m', 'late.csv'], /not valid JSON/],
])('%j exits with status 1 and a one-line error', (args, message) => {
  writeInput('reversed.csv', 'start,end,label\n9,5,sharp\n');
  writeInput('late.csv', 'start,end,label\n9000,9005,sharp\n');
  cpSync(join(directory, 'logs/0.csv'), join(directory, 'copy/0 (1).csv'));
  const { status, stderr } = runMi(directory, ['turning', ...args]);
  expect([status, stderr.trim().split('\n').length]).toEqual([1, 1]);
  expect(stderr).toMatch(message);
});

test.skipIf(!dataDirectory).each(['revs-track.csv', 'kia-soul-1hz.csv'])(
  '%s is labeled, trained on and scored',
  (name) => {
    const { evaluation } = runMiJson(directory, [
      'turning',
      'train',
      getDataPath('vehicle', name),
      '-o',
      name,
    ]);
    expect(evaluation.turns).toBeGreaterThan(40);
    expect(evaluation.missedTurns).toBeLessThan(0.1 * evaluation.turns);
  },
);
