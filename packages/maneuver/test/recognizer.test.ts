import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { mean, Random, range, sum } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { evaluateManeuvers, ManeuverRecognizer } from '../src';
import {
  cloneRecognizer,
  getCommitEvents,
  mapSignals,
  SAMPLE_RATE,
  simulateDrive,
  testDrive,
  toSamples,
  trainingDrives,
} from './drives';

const horizonSeconds = 2;
const recognizer = ManeuverRecognizer.fit(trainingDrives, { horizonSeconds });
const decisions = recognizer.recognize(testDrive.log);
const expectedLabels = testDrive.maneuvers.map(({ label }) => label);
const getCommittedLabels = (model, log) => getCommitEvents(model.recognize(log)).map(({ label }) => label);

describe('ManeuverRecognizer.fit', () => {
  test('commits to each maneuver before it starts', () => {
    const events = getCommitEvents(decisions);
    expect(events.map(({ label }) => label)).toEqual(expectedLabels);
    for (const [index, { start }] of testDrive.maneuvers.entries())
      expect(events[index].time).toBeLessThan(start);
  });

  test('accepts zero-length maneuvers at the end of short clips', () => {
    const random = new Random(1);
    const clips = range(45).map((index) => {
      const label = ['none', 'left', 'right'][index % 3];
      const gaze = range(5).map(() => random.normal([0, 3, -3][index % 3]));
      return {
        label,
        log: { sampleRate: 1.25, signals: { gaze } },
        maneuvers: [{ start: 4, end: 4, label }],
      };
    });
    const model = ManeuverRecognizer.fit(clips.slice(15), { horizonSeconds: 4 });
    expect(
      mean(clips.slice(0, 15).map(({ log, label }) => Number(model.recognize(log)[4].label === label))),
    ).toBeGreaterThan(0.9);
  });

  test('gives the same labels in other units', () => {
    const convertUnits = (log) => mapSignals(log, (values) => values.map((value) => 1e4 + value / 64));
    const model = ManeuverRecognizer.fit(
      trainingDrives.map((drive) => ({ ...drive, log: convertUnits(drive.log) })),
      { horizonSeconds },
    );
    expect(getCommittedLabels(model, convertUnits(testDrive.log))).toEqual(expectedLabels);
  });

  test('accepts any text as a label or a signal name', () => {
    const renameSignalsAndLabels = ({ log, maneuvers }) => ({
      log: { ...log, signals: { constructor: log.signals.throttle, ['__proto__']: log.signals.indicator } },
      maneuvers: maneuvers.map((maneuver) => ({
        ...maneuver,
        label: maneuver.label === 'brake' ? '__proto__' : '7',
      })),
    });
    const model = cloneRecognizer(
      ManeuverRecognizer.fit(trainingDrives.map(renameSignalsAndLabels), { horizonSeconds }),
    );
    expect(model.score([renameSignalsAndLabels(testDrive)])).toMatchObject({ precision: 1, recall: 1 });
  });

  test('gives the same model despite one slow log', () => {
    const slowLog = { ...mapSignals(testDrive.log, (values) => values.slice(0, 50)), sampleRate: 0.2 };
    const model = ManeuverRecognizer.fit([{ log: slowLog, maneuvers: [] }, ...trainingDrives], {
      horizonSeconds,
    });
    expect(model.recognize(testDrive.log)).toEqual(decisions);
    expect(model.report.notes).toEqual([expect.stringMatching(/drives\[0\] was not used/)]);
  });

  test('keeps a signal that one log lacks', () => {
    const log = mapSignals(simulateDrive(9).log, (values, name) =>
      name === 'throttle' ? undefined : values,
    );
    const model = ManeuverRecognizer.fit([{ ...simulateDrive(9), log }, ...trainingDrives], {
      horizonSeconds,
    });
    expect(getCommittedLabels(model, testDrive.log)).toEqual(expectedLabels);
  });

  test('reports that a single maneuver cannot be calibrated', () => {
    const model = cloneRecognizer(ManeuverRecognizer.fit([simulateDrive(1, { maneuverCount: 1 })]));
    expect(model.report.notes).toEqual([
      expect.stringContaining('has 1 example'),
      expect.stringContaining('held out'),
    ]);
  });

  const { log, maneuvers } = testDrive;
  test.each([
    [[], {}, 'INVALID_INPUT', /at least one/],
    [[{ log, maneuvers: [] }], {}, 'INSUFFICIENT_DATA', /no drive has a labeled maneuver/],
    [
      [{ log: { sampleRate: 2, signals: { a: [1], b: [1, 2] } }, maneuvers }],
      {},
      'SHAPE_MISMATCH',
      /a 1, b 2/,
    ],
    [
      [{ log: mapSignals(log, (values) => values.fill(1)), maneuvers }],
      {},
      'INSUFFICIENT_DATA',
      /no signal varies/,
    ],
    [[{ log, maneuvers: [{ start: 5, end: 4, label: 'a' }] }], {}, 'INVALID_INPUT', /maneuvers\[0\].end/],
    [
      [{ log, maneuvers: [{ start: 1e6, end: 1e6, label: 'a' }] }],
      {},
      'INVALID_INPUT',
      /seconds from the log's start/,
    ],
    [[testDrive], { signals: ['gear'] }, 'INVALID_OPTION', /signals includes "gear"/],
    [
      [testDrive, { log: { sampleRate: 2, signals: { gear: [1, 2] } }, maneuvers: [] }],
      { signals: ['gear'] },
      'INSUFFICIENT_DATA',
      /no drive with a labeled maneuver has any of the signals gear/,
    ],
    [[testDrive], { precision: 0.9, confidence: 0.5 }, 'INVALID_OPTION', /conflicts/],
  ] as const)('throws for invalid input %#', (drives, options, code, message) => {
    expect(() => ManeuverRecognizer.fit(drives as never, options)).toThrow(matchMiError(code, message));
  });
});

describe('ManeuverRecognizer with coasting that resembles braking', () => {
  const [noisyTestDrive, ...drives] = range(4).map((seed) =>
    simulateDrive(seed, { maneuverCount: 12, coastingFraction: 0.85 }),
  );

  test('fit lowers the false alarms on another drive for a stricter target', () => {
    const [lenient, strict] = [200, 0].map((falseAlarmsPerHour) =>
      ManeuverRecognizer.fit(drives, { horizonSeconds, falseAlarmsPerHour }).score([noisyTestDrive]),
    );
    expect(lenient.falseAlarmsPerHour).toBeLessThan(200);
    expect(strict.falseAlarmCount).toBeLessThan(Math.min(2, lenient.falseAlarmCount));
  });

  test('learn removes a false alarm that is corrected to none', () => {
    const model = cloneRecognizer(recognizer);
    const [falseAlarm] = model.score([noisyTestDrive]).falseAlarms;
    for (let repeat = 0; repeat < 6; repeat++)
      model.learn(noisyTestDrive.log, { ...falseAlarm, label: 'none' });
    expect(model.recognize(noisyTestDrive.log)[SAMPLE_RATE * falseAlarm.start].committed).toBeNull();
    expect(model.score([testDrive]).recall).toBeGreaterThan(0.8);
  });
});

describe('ManeuverRecognizer.recognize', () => {
  test('gives the same decisions for a prefix of a log', () => {
    for (const length of [0, 1, 2, 23, 100]) {
      expect(recognizer.recognize(mapSignals(testDrive.log, (values) => values.slice(0, length)))).toEqual(
        decisions.slice(0, length),
      );
    }
  });

  test('normalizes the probabilities', () => {
    for (const { probabilities } of decisions) expect(sum(Object.values(probabilities))).toBeCloseTo(1, 12);
  });

  test('holds committed from each commit event to its end event', () => {
    let committed = null;
    for (const decision of decisions) {
      for (const { type, label } of decision.events) committed = type === 'commit' ? label : null;
      expect(decision.committed).toBe(committed);
    }
    expect(committed).toBeNull();
  });

  test('never commits below confidence', () => {
    const events = getCommitEvents(recognizer.recognize(testDrive.log, { confidence: 0.9 }));
    expect(events.length).toBeGreaterThan(0);
    for (const { probability } of events) expect(probability).toBeGreaterThanOrEqual(0.9);
  });

  test('recognizes a lane change without the indicator', () => {
    const log = mapSignals(testDrive.log, (values, name) => (name === 'indicator' ? undefined : values));
    expect(getCommittedLabels(recognizer, log)).toEqual(expectedLabels);
  });

  test('does not commit while every signal is missing', () => {
    const log = mapSignals(testDrive.log, (values) => values.fill(Number.NaN, 0, 60));
    expect(recognizer.recognize(log)[25]).toMatchObject({
      label: 'none',
      committed: null,
      probabilities: { none: 1 / 3 },
    });
    expect(getCommittedLabels(recognizer, log)).toEqual(expectedLabels.slice(1));
  });

  test('accepts a log at another rate', () => {
    const log = {
      ...mapSignals(testDrive.log, (values) => values.flatMap((value) => Array(5).fill(value))),
      sampleRate: 10,
    };
    expect(getCommittedLabels(recognizer, log)).toEqual(expectedLabels);
  });

  test("throws for a log without any of the model's signals", () => {
    expect(() => recognizer.recognize({ sampleRate: 2, signals: { gear: [1] } })).toThrow(
      matchMiError('INVALID_INPUT', 'it has gear'),
    );
  });
});

describe('ManeuverRecognizer.stream', () => {
  const samples = toSamples(testDrive.log);

  test('matches recognize after a reset inside a maneuver', () => {
    const stream = recognizer.stream();
    for (const sample of samples.slice(0, SAMPLE_RATE * testDrive.maneuvers[0].start + 2))
      stream.push(sample);
    stream.reset();
    expect(samples.map((sample) => stream.push(sample))).toEqual(decisions);
  });

  test('runs in constant memory', () => {
    setFlagsFromString('--expose-gc');
    const collectGarbage = runInNewContext('gc');
    const stream = recognizer.stream();
    const [before, after] = [20_000, 100_000].map((count) => {
      for (let index = 0; index < count; index++) stream.push(samples[index % samples.length]);
      collectGarbage();
      return process.memoryUsage().heapUsed + process.memoryUsage().external;
    });
    expect(after - before).toBeLessThan(500_000);
  });
});

describe('ManeuverRecognizer.fromJSON', () => {
  test('opens version 1 with the same output', () => {
    const saved = JSON.parse(readFileSync(new URL('fixtures/recognizer-v1.json', import.meta.url), 'utf8'));
    const probabilities = ManeuverRecognizer.fromJSON(saved)
      .recognize(testDrive.log)
      .slice(0, 30)
      .map((decision) => decision.probabilities.none);
    expect(probabilities).toEqual(
      saved.metadata.expectedProbabilities.map((value) => expect.closeTo(value, 6)),
    );
  });

  test('continues to learn as the original does', () => {
    const model = cloneRecognizer(recognizer);
    model.learn(testDrive.log, testDrive.maneuvers[0]);
    const copy = cloneRecognizer(model);
    for (const instance of [model, copy]) instance.learn(testDrive.log, testDrive.maneuvers[1]);
    expect(copy.toJSON()).toEqual(model.toJSON());
  });

  test('throws for a tree that is not complete', () => {
    const saved = recognizer.toJSON();
    saved.layer.forest[3].features.pop();
    expect(() => ManeuverRecognizer.fromJSON(saved)).toThrow(matchMiError('INVALID_MODEL', 'forest[3]'));
  });
});

describe('ManeuverRecognizer.score', () => {
  test('replays the same commitments as recognize at each confidence', () => {
    const drive = simulateDrive(5, { coastingFraction: 0.6 });
    const relabeled = { ...drive, maneuvers: [] };
    for (const { confidence, falseAlarmCount } of recognizer.score([relabeled]).curve) {
      expect(falseAlarmCount).toBe(getCommitEvents(recognizer.recognize(drive.log, { confidence })).length);
    }
  });

  test('measures a low calibration error on another drive', () => {
    expect(recognizer.score([testDrive]).calibrationError).toBeLessThan(0.05);
  });
});

describe('evaluateManeuvers', () => {
  test('holds out whole groups', () => {
    const drives = [testDrive, ...trainingDrives].map((drive, index) => ({ ...drive, group: index % 2 }));
    const result = evaluateManeuvers(drives, { horizonSeconds });
    expect(result).toMatchObject({ heldOut: 'drives', folds: 2, eventCount: 24, missCount: 0 });
    expect(Object.keys(result.frameF1)).toEqual(['hybrid', 'hmm', 'network', 'regression', 'forest']);
  });

  test('cuts a single drive between maneuvers', () => {
    const result = evaluateManeuvers([testDrive], { horizonSeconds, folds: 2 });
    expect(result.heldOut).toBe('blocks');
    expect(result.maneuvers.map(({ start }) => start)).toEqual(testDrive.maneuvers.map(({ start }) => start));
  });

  test('rejects a copy of a drive', () => {
    expect(() => evaluateManeuvers([...trainingDrives, structuredClone(trainingDrives[0])])).toThrow(
      matchMiError('INVALID_INPUT', 'drives[3] has the same samples as drives[0]'),
    );
  });
});
