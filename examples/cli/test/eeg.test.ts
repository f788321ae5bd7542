import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rowsOf, standardDeviation } from '@mi/core';
import { Ica, selectChannels } from '@mi/eeg-dsp';
import { readEeg, writeEeg } from '@mi/io/node';
import { simulateEeg, simulateScenes } from '@mi/simulate';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { generateRun } from '../../../packages/eeg-dsp/test/decoder-data';
import { createChannelNames } from '../../../packages/eeg-dsp/test/helpers';
import { expectClose } from '../../../test/matchers';
import { runMi, runMiJson } from './run-mi';

const directory = mkdtempSync(join(tmpdir(), 'mi-test-'));
const readText = (path: string) => readFileSync(join(directory, path), 'utf8');
const readFixture = (name: string) =>
  JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8'));
const RUNS = ['turns-1.edf', 'other-1.edf', 'turns-2.edf', 'other-2.edf'];
const RULES = ['--file-classes', 'turns:T1=left,T2=right', '--file-classes', 'other:T1=normal,T2=<b>avoid'];
const SUBJECT_FILES = ['sub-1.edf', 'sub-2.edf', 'sub-3.edf', 'sub-4.edf'];
const SHORT_TRIALS = ['--start', '0', '--end', '1', '--no-network'];

/** Writes simulated runs in which, as in PhysioNet's, T1 and T2 mean different classes in different files. */
beforeAll(async () => {
  const recording = simulateEeg(simulateScenes({ count: 24 }), { eventLabels: 'label' });
  const runLength = recording.data.shape[1] >> 1;
  for (const [index, name] of RUNS.entries()) {
    const classes = index % 2 === 0 ? ['left', 'right'] : ['normal', 'avoidance'];
    const start = index < 2 ? 0 : runLength;
    const events = recording.events
      .map(({ onset, duration, label }) => ({
        onset: onset - start / 256,
        duration,
        label: `T${classes.indexOf(label) + 1}`,
      }))
      .filter(({ onset }) => onset >= 0 && onset + 4 < runLength / 256);
    await writeEeg(join(directory, name), {
      ...recording,
      data: recording.data.lo(0, start).hi(16, runLength),
      events,
    });
  }
  for (const [subject, name] of SUBJECT_FILES.entries())
    await writeEeg(join(directory, name), generateRun({ subject }));
  await writeEeg(join(directory, 'copy (1).bdf'), generateRun({ subject: 0 }));
  await writeEeg(join(directory, 'dense.edf'), {
    ...generateRun({ channelCount: 20, trialCount: 12 }),
    channels: createChannelNames(20),
  });
  writeFileSync(join(directory, 'a-file'), '');
});

afterAll(() => rmSync(directory, { recursive: true }));

describe('mi eeg info', () => {
  test('reports the sample rate, line noise, events and channel statistics', async () => {
    const info = runMiJson(directory, ['eeg', 'info', RUNS[0]]);
    const { data } = selectChannels(await readEeg(join(directory, RUNS[0])), [info.channels[3].name]);
    expect(info).toMatchObject({ simulated: true, sampleRate: 256, mainsHz: 50, badChannels: [] });
    expect(info.events.map(({ label }) => label)).toEqual(['T0', 'T1', 'T2']);
    expectClose(info.channels[3].standardDeviation, standardDeviation(data.data));
  });
});

describe('mi eeg clean', () => {
  let result;
  beforeAll(() => {
    result = runMiJson(directory, ['eeg', 'clean', RUNS[0], '--asr', '20']);
  });

  test('writes the recording without blinks', async () => {
    const [raw, clean] = await Promise.all(
      [RUNS[0], result.files.recording].map((path) => readEeg(join(directory, path))),
    );
    const [before, after] = [raw, clean].map((recording) =>
      standardDeviation(selectChannels(recording, ['Fpz']).data.data),
    );
    expect(result.components[result.removed[0]].artifact).toBe('blink');
    expect(after).toBeLessThan(before / 2);
    expect(clean).toMatchObject({ events: raw.events, simulated: true });
  });

  test('writes an ICA that Ica.fromJSON opens', () => {
    expect(Ica.fromJSON(JSON.parse(readText(result.files.ica))).components).toBe(15);
  });

  test('writes a report with spectra, amplitudes and component maps', () => {
    expect(readText(result.files.report)).toMatch(
      /<strong>simulated.*subspace reconstruction.*Spectra.*peak-to-peak.*image\/svg.*stronger at the front/s,
    );
  });

  test('does not overwrite a result without --force', () => {
    expect(runMi(directory, ['eeg', 'clean', RUNS[0]]).stderr).toContain('add --force');
  });
});

describe('mi eeg decode', () => {
  describe('on runs with different classes', () => {
    let result;
    beforeAll(() => {
      result = runMiJson(directory, [
        'eeg',
        'decode',
        ...RUNS,
        ...RULES,
        '--epochs',
        '1',
        '--threads',
        '1',
        '--device',
        'cpu',
      ]);
    }, 60_000);

    test('holds out one run of each kind together', () => {
      expect(result).toMatchObject({
        simulated: true,
        features: 288,
        heldOut: 'whole runs',
        classes: ['<b>avoid', 'left', 'normal', 'right'],
      });
      expect(result.folds.map(({ heldOut }) => heldOut)).toEqual([
        'turns-1.edf, other-1.edf',
        'turns-2.edf, other-2.edf',
      ]);
    });

    test('scores both classifiers, and each kind of feature', () => {
      expect([...result.models, ...result.featureModels].map(({ name, count }) => [name, count])).toEqual(
        ['LDA', 'TCN_CNN', 'LDA, tangent-space only', 'LDA, fbcsp only', 'LDA, amplitude only'].map(
          (name) => [name, result.trials],
        ),
      );
    });

    test('writes a report in which labels are escaped', () => {
      const report = readText(result.files.report);
      expect(report).toMatch(
        /<strong>simulated.*matrix of TCN_CNN.*ROC curves.*permutations.*standard error.*Morlet.*image\/svg/s,
      );
      expect(report).not.toContain('<b>');
    });

    test.each([[[]], [['--network', '--device', 'cpu']]])(
      'writes a model for which predict %j returns bounded probabilities',
      (flags) => {
        const { trials, simulated, calibrated } = runMiJson(directory, ['eeg', 'predict', RUNS[0], ...flags]);
        expect([simulated, calibrated]).toEqual([true, true]);
        expect(Math.max(...trials.flatMap(({ probabilities }) => probabilities))).toBeLessThan(
          1 - 1 / (result.trials + 2),
        );
      },
    );
  });

  test('holds out time blocks of a single file', () => {
    const result = runMiJson(directory, [
      'eeg',
      'decode',
      SUBJECT_FILES[0],
      ...SHORT_TRIALS,
      '--preset',
      'paper',
      '-o',
      'single',
    ]);
    expect(result).toMatchObject({ features: 72, heldOut: 'time blocks', featureWeights: { fbcsp: 1 } });
    expect(existsSync(join(directory, 'single/tcn-cnn.safetensors'))).toBe(false);
  });

  test('names a time block whose trials are all rejected', async () => {
    const recording = generateRun();
    const startIndex = Math.floor(0.7 * recording.data.shape[1]);
    for (const row of rowsOf(recording.data))
      row.set(
        row.subarray(startIndex).map((value) => 1000 * value),
        startIndex,
      );
    await writeEeg(join(directory, 'noisy.bdf'), recording);
    const flags = ['--reject', '500', '--keep-bad-channels', '--preset', 'paper', '-o', 'noisy'];
    const { folds } = runMiJson(directory, ['eeg', 'decode', 'noisy.bdf', ...SHORT_TRIALS, ...flags]);
    expect(folds.at(-1)).toMatchObject({ heldOut: 'no trials', test: 0 });
  });

  test('trains TCN_CNN on another kind of feature without FBCSP', { timeout: 60_000 }, () => {
    const flags = [
      '--features',
      'amplitude',
      '--folds',
      '2',
      '--epochs',
      '1',
      '--device',
      'cpu',
      '-o',
      'amplitude',
    ];
    runMiJson(directory, ['eeg', 'decode', 'dense.edf', '--start', '0', '--end', '1', ...flags]);
    expect(JSON.parse(readText('amplitude/model.json')).network.columns).toHaveLength(288);
    const { trials } = runMiJson(directory, [
      'eeg',
      'predict',
      'dense.edf',
      '-m',
      'amplitude',
      '--network',
      '--device',
      'cpu',
    ]);
    expect(trials).toHaveLength(12);
  });

  test('pools the subjects in the file names, and predict adapts to a new one', () => {
    const result = runMiJson(directory, [
      'eeg',
      'decode',
      ...SUBJECT_FILES.slice(1),
      ...SHORT_TRIALS,
      '-o',
      'pooled',
    ]);
    expect(result).toMatchObject({
      subjects: 3,
      heldOut: 'whole subjects',
      folds: [{ heldOut: 'sub-2' }, {}, {}],
    });
    expect(result.models[0].pValue).toBeLessThan(0.01);
    const { trials } = runMiJson(directory, ['eeg', 'predict', SUBJECT_FILES[0], '-m', 'pooled']);
    expect(trials.filter(({ event, predicted }) => event === predicted).length).toBeGreaterThan(20);
  });

  test.each([
    [[RUNS[0], RUNS[0]], 'turns-1.edf and turns-1.edf contain the same samples'],
    [[SUBJECT_FILES[0], 'copy (1).bdf'], 'sub-1.edf and copy (1).bdf contain the same samples'],
    [[RUNS[0], '--classes', 'T1,T2,T7'], 'no event is labeled "T7"'],
    [[...RUNS, ...RULES.slice(0, 2)], 'other-1.edf matches no rule'],
    [[RUNS[0], RUNS[1], ...RULES, '--no-network'], 'are left to train on'],
    [[RUNS[0], '--subjects', 'P[0-9]'], 'does not match turns-1.edf'],
    [['missing.edf', '-o', 'a-file/results'], 'cannot write to a-file/results'],
  ])('rejects %j with a one-line error', (args, message) => {
    const { status, stderr } = runMi(directory, ['eeg', 'decode', '-o', 'rejected', ...args]);
    expect([status, stderr.trim().split('\n').length]).toEqual([1, 1]);
    expect(stderr).toContain(message);
  });
});

describe('mi eeg predict', () => {
  test.each([1, 2])('reproduces the stored output of a version %i model', (version) => {
    const { model, output } = readFixture(`eeg-model-v${version}.json`);
    mkdirSync(join(directory, `v${version}`));
    writeFileSync(join(directory, `v${version}/model.json`), JSON.stringify(model));
    const { trials, calibrated } = runMiJson(directory, [
      'eeg',
      'predict',
      SUBJECT_FILES[0],
      '-m',
      `v${version}`,
    ]);
    expect(calibrated).toBe(version > 1);
    expectClose(
      trials.map(({ probabilities }) => probabilities[0]),
      output,
      { tolerance: 1e-6 },
    );
  });

  test('opens a version 1 model without a reference', () => {
    cpSync(join(import.meta.dirname, 'fixtures/eeg-decoder-v1.json'), join(directory, 'original/model.json'));
    const { classes, trials } = runMiJson(directory, [
      'eeg',
      'predict',
      RUNS[0],
      '-m',
      'original',
      '--events',
      'T1',
    ]);
    expect(classes).toEqual(['left', 'right']);
    expect(trials[0].probabilities[0] + trials[0].probabilities[1]).toBeCloseTo(1, 12);
  });
});
