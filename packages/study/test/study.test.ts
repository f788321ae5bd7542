import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean, range, sum } from '@mi/core';
import { Classifier, DEFAULT_PRETRAINED_MODEL } from '@mi/models';
import {
  compareModels,
  type Estimate,
  memoryStore,
  planStudy,
  planTraining,
  runStudy,
  type Store,
  type StudyProgress,
  type StudyResult,
  studyData,
  trainStudent,
} from '@mi/study';
import { folderStore } from '@mi/study/node';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';
import { findResult } from '../src/runs/result';
import { CLASSES, createRecordingQueue, createToyClips, createToyData, TINY_OPTIONS } from './toy';

const GRID_OPTIONS = {
  ...TINY_OPTIONS,
  losses: ['features+signal', 'hinton'],
  temperatures: [2],
  imitations: [0.5],
};
// Three teachers; then in two folds a baseline, two settings and two controls; then two refits.
const GRID_RUN_COUNT = 15;
const store = memoryStore();
const queue = createRecordingQueue();
const estimates: Estimate[] = [];
let reference: StudyResult;

const omitRunCounts = ({ report, models }: StudyResult) => ({ ...report, runs: undefined, models });
const overrideStudentOptions = (student: object) => ({
  ...TINY_OPTIONS,
  student: { ...TINY_OPTIONS.student, ...student },
});

beforeAll(async () => {
  await useSimdBackend({ threads: 1 });
  const onEstimate = (estimate: Estimate) => estimates.push(estimate);
  reference = await runStudy(createToyData(), { ...GRID_OPTIONS, store, queue, onEstimate });
});

describe('runStudy', () => {
  test('trains the number of runs that it estimates', () => {
    expect(reference.report.runs).toEqual({ trained: GRID_RUN_COUNT, reused: 0 });
    expect(estimates).toEqual([{ runs: GRID_RUN_COUNT, seconds: expect.any(Number) }]);
  });

  test('disposes all tensors', () => {
    expect(tf.memory().numTensors).toBe(0);
  });

  test('selects the setting with the best validation score', () => {
    const { grid, distilled } = reference.report;
    expect(mean(distilled.validation)).toBe(Math.max(...grid.map(({ validation }) => mean(validation))));
  });

  test('refits on all training clips', () => {
    const { train, validation } = queue.findRun('baseline, refit');
    expect([train.labels.length, validation]).toEqual([
      36 - reference.report.data.split.test.length,
      undefined,
    ]);
  });

  test('deletes the models of the settings that it does not select', async () => {
    const jobs = queue.jobs.filter(({ name }) => /^(hinton|features).*fold/.test(name));
    const isSelected = jobs.map(({ name }) => name.startsWith(reference.report.selected.loss));
    const hasModel = await Array.fromAsync(
      jobs,
      async ({ key }) => (await findResult(store, key, true)) !== undefined,
    );
    expect(hasModel).toEqual(isSelected);
  });

  test('resumes after an abort to the same result', async () => {
    const [resumedStore, controller] = [memoryStore(), new AbortController()];
    const options = { ...GRID_OPTIONS, store: resumedStore };
    const onProgress = ({ stage, done }: StudyProgress) =>
      stage === 'training' && done > 8 && controller.abort();
    await expect(
      runStudy(createToyData(), { ...options, onProgress, signal: controller.signal }),
    ).rejects.toThrow(/abort/);
    const resumed = await runStudy(createToyData(), options);
    expect(resumed.report.runs).toEqual({ trained: GRID_RUN_COUNT - 8, reused: 8 });
    expect(omitRunCounts(resumed)).toEqual(omitRunCounts(reference));
  });

  test('fits and selects nothing on test clips', async () => {
    const testIds = new Set(reference.report.data.split.test);
    const otherClips = createToyClips(37, 2).slice(1);
    const clips = createToyClips().map((clip, index) =>
      testIds.has(clip.id) ? { ...otherClips[index], id: clip.id, label: clip.label } : clip,
    );
    const { report, models } = await runStudy(createToyData(clips), { ...GRID_OPTIONS, store });
    expect([report.runs.trained, models, report.grid]).toEqual([0, reference.models, reference.report.grid]);
    expect(report.teacher.test).not.toEqual(reference.report.teacher.test);
    expect(report.distilled.test).not.toEqual(reference.report.distilled.test);
  });

  test.each([
    [{ epochs: 3 }, /unknown option "epochs"/],
    [{ preset: 'fast' }, /preset must be one of/],
    [{ student: { model: 'TCN_CNN' } }, /student.model must be one of/],
    [{ student: { steps: 2, epochs: 2 } }, /student.steps \(2\) conflicts with student.epochs/],
    [{ teacher: { model: 'EEGNet' } }, /EEGNet requires EEG recordings/],
    [{ temperatures: [] }, /one or more different/],
    [{ imitations: [2] }, /imitations\[0\].*at most 1/],
    [{ loss: 'hinton+paper' }, /loss must be one of/],
    [{ loss: 'features', temperatures: [2] }, /requires a loss on soft labels/],
    [{ queue }, /option queue requires option store/],
    [overrideStudentOptions({ weights: new Uint8Array(3) }), /safetensors/],
  ])('rejects invalid options with the message $1', async (options, message) => {
    await expect(runStudy(createToyData(), options as never)).rejects.toThrow(message);
  });

  test('rejects data without a teacher', async () => {
    const data = createToyData(createToyClips().map(({ signal, ...clip }) => clip));
    await expect(runStudy(data, TINY_OPTIONS)).rejects.toThrow(
      matchMiError('INSUFFICIENT_DATA', 'must include recordings'),
    );
  });
});

describe('trainStudent', () => {
  test('returns a student that classifies raw clips', async () => {
    const { models } = await trainStudent(
      createToyData(createToyClips(60)),
      overrideStudentOptions({ width: 4, steps: 60, learningRate: 0.01 }),
    );
    const student = Classifier.fromBytes(models.distilled);
    onTestFinished(() => student.dispose());
    const clips = createToyClips(30, 2);
    const predicted = await student.predict(clips.map(({ video }) => video));
    expect(predicted.filter((label, index) => label === clips[index].label).length).toBeGreaterThan(24);
  });

  test('returns the baseline as the student if it is better on validation clips', async () => {
    const constantClassLoss = {
      name: 'constant class',
      targets: ['signal'] as const,
      compute: ({ logits }) => tf.mul(tf.logSoftmax(logits).slice([0, 0], [-1, 1]).reshape([-1]), -1000),
    };
    const options = {
      ...overrideStudentOptions({ width: 4, steps: 40, learningRate: 0.01 }),
      loss: constantClassLoss,
      refit: false,
    };
    const { report, models } = await trainStudent(createToyData(), options);
    expect([report.recommended, models.student]).toEqual(['baseline', models.baseline]);
  });

  test('trains the same refits without validation', async () => {
    const validated = await trainStudent(createToyData(), { ...TINY_OPTIONS, store });
    const { report } = await trainStudent(createToyData(), { ...TINY_OPTIONS, store, validation: false });
    expect(report.runs).toEqual({ trained: 0, reused: 5 });
    expect(report.distilled.test.accuracy).toEqual(validated.report.distilled.test.accuracy);
  });

  test('saves the class frequencies as priors', async () => {
    const clips = createToyClips(60).filter(({ label }, index) => label === 'go' || index < 30);
    const { models } = await trainStudent(createToyData(clips), TINY_OPTIONS);
    const student = Classifier.fromBytes(models.student);
    onTestFinished(() => student.dispose());
    expect(Array.from(student.priors ?? [])).toEqual(
      [0.5, 0.25, 0.25].map((prior) => expect.closeTo(prior, 6)),
    );
  });

  test('resumes a run from its checkpoint, and deletes the checkpoint afterwards', async () => {
    let now = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
    onTestFinished(() => clock.mockRestore());
    const [directory, controller] = [createTemporaryDirectory(), new AbortController()];
    const options = { ...overrideStudentOptions({ steps: 3 }), refit: false };
    const train = (hooks: object) =>
      trainStudent(createToyData(), { ...options, store: folderStore(directory), ...hooks });
    const abortInBaseline = ({ epoch }: StudyProgress) => {
      now += 60_000;
      if (epoch?.run.startsWith('baseline') && epoch.epoch === 2) controller.abort();
    };
    await expect(train({ onProgress: abortInBaseline, signal: controller.signal })).rejects.toThrow(/abort/);

    const epochs: number[] = [];
    const resumed = await train({
      onProgress: ({ epoch }: StudyProgress) => epoch && epochs.push(epoch.epoch),
    });
    expect(epochs).toEqual([3]);
    expect(omitRunCounts(resumed)).toEqual(omitRunCounts(await trainStudent(createToyData(), options)));
    expect(readdirSync(directory).filter((name) => name.endsWith('.checkpoint'))).toEqual([]);
  });

  test('recomputes deleted blobs and corrupt cache entries', async () => {
    const directory = createTemporaryDirectory();
    const options = { ...TINY_OPTIONS, refit: false, store: folderStore(directory) };
    const expected = omitRunCounts(await trainStudent(createToyData(), options));
    for (const name of readdirSync(directory)) {
      if (name.endsWith('.data')) rmSync(join(directory, name));
      if (name.endsWith('.cache')) writeFileSync(join(directory, name), '[[0.');
    }
    expect(omitRunCounts(await trainStudent(createToyData(), options))).toEqual(expected);
  });

  test('retrains the students but not the teachers after one pixel changes', async () => {
    const clips = createToyClips();
    const changedClip = clips.find(({ id }) => id === reference.report.data.split.folds[0].train[0]);
    (changedClip?.video.data as Uint8Array)[0]++;
    const { report } = await trainStudent(createToyData(clips), { ...TINY_OPTIONS, store });
    expect(report.runs).toEqual({ trained: 4, reused: 3 });
  });

  test('reuses no run of another numerical tier', async () => {
    Object.defineProperty(tf.backend(), 'numericalTier', { value: 'other', configurable: true });
    onTestFinished(async () => {
      tf.removeBackend(tf.getBackend());
      await useSimdBackend({ threads: 1 });
    });
    const { report } = await trainStudent(createToyData(), { ...TINY_OPTIONS, refit: false, store });
    expect([report.numericalTier, report.runs.reused]).toEqual(['other', 0]);
  });

  test.each([
    { camera: 'fixed', motion: undefined, expected: true },
    { camera: 'moving', motion: undefined, expected: false },
    { camera: 'fixed', motion: false, expected: false },
  ])('resolves motion $motion to $expected for a $camera camera', async ({ camera, motion, expected }) => {
    const clips = createToyClips();
    // The second frame repeats the first, except for its last row.
    const frameLength = 8 * 8 * 3;
    if (camera === 'fixed')
      for (const { video } of clips) video.data.copyWithin(frameLength, 0, frameLength - 8 * 3);
    const queue = createRecordingQueue();
    const { report } = await trainStudent(createToyData(clips), {
      ...overrideStudentOptions({ motion }),
      preset: 'default',
      validation: false,
      store: memoryStore(),
      queue,
    });
    expect(report.settings.student.motion).toBe(expected);
    expect(queue.findRun('baseline, refit').network.video.motion).toBe(expected);
  });

  test('suggests student.pretrained: false if the pretrained weights are unavailable', async () => {
    const pretrained = join(createTemporaryDirectory(), 'missing.safetensors');
    await expect(trainStudent(createToyData(), overrideStudentOptions({ pretrained }))).rejects.toThrow(
      matchMiError('UNAVAILABLE', /missing.safetensors.*set student.pretrained to false/),
    );
  });

  test.each(['relational', 'contrastive', 'decoupled', 'paper', 'features+hinton'])(
    'trains with the loss %s',
    async (loss) => {
      const { report, models } = await trainStudent(createToyData(), {
        ...TINY_OPTIONS,
        refit: false,
        store,
        loss,
      });
      const [distilledLoss, baselineLoss] = [report.distilled, report.baseline].map(
        ({ histories }) => histories[0][1].loss,
      );
      expect(distilledLoss).not.toBe(baselineLoss);
      expect(models.distilled.length).toBeLessThan(models.baseline.length + 200);
    },
  );

  test("trains the paper's networks on features of a vector teacher", async () => {
    const clips = createToyClips().map(({ signal, ...clip }) => ({
      ...clip,
      features: signal?.flat() as number[],
    }));
    const options = {
      ...overrideStudentOptions({ model: 'LRCN_18' }),
      teacher: { width: 2, epochs: 1 },
      refit: false,
    };
    const { report } = await trainStudent(createToyData(clips), options);
    expect([report.selected, report.settings.teacher.model]).toEqual([{ loss: 'features' }, 'TCN_CNN']);
  });
});

describe('planTraining', () => {
  const planSettings = async (options: object) => {
    const { settings, grid } = await planTraining(createToyData(), options);
    return { ...settings.student, ...grid[0] };
  };
  const student = { frames: 1, size: 8, batchSize: 1 };

  test('defaults to a pretrained student and feature and signal losses', async () => {
    expect(await planSettings({ student })).toMatchObject({
      pretrained: DEFAULT_PRETRAINED_MODEL,
      loss: 'features+signal',
      steps: 1000,
    });
  });

  test('trains a narrow student from scratch', async () => {
    expect(await planSettings({ student: { ...student, width: 2 } })).toMatchObject({ pretrained: false });
  });

  test("uses Hinton's loss if a temperature is given", async () => {
    expect(await planSettings({ ...TINY_OPTIONS, temperature: 3 })).toMatchObject({
      loss: 'hinton',
      temperature: 3,
      imitation: 0.5,
    });
  });

  test("keeps the paper's settings in the paper preset", async () => {
    expect(
      await planSettings({ preset: 'paper', student: { ...student, width: 2 }, teacher: { width: 2 } }),
    ).toMatchObject({
      ...{ model: 'LRCN_18', epochs: 150, learningRate: 3e-5, pretrained: false, mirror: false },
      ...{ loss: 'paper', temperature: 20, imitation: 1 },
    });
  });
});

describe('planStudy', () => {
  test('counts the runs without decoding or storing anything', async () => {
    const failingStore = { put: () => Promise.reject(new Error('stored')) } as unknown as Store;
    const { trainings, estimate } = await planStudy(createToyData(), {
      ...GRID_OPTIONS,
      store: failingStore,
    });
    expect([sum(trainings.map(({ runs }) => runs)), estimate.runs]).toEqual([GRID_RUN_COUNT, GRID_RUN_COUNT]);
  });
});

describe('compareModels', () => {
  test("reuses a study's baselines", async () => {
    const { video, teacher, runs } = await compareModels(createToyData(), {
      ...TINY_OPTIONS,
      store,
      models: ['LRCN_Pooled', 'R3D', 'LSTM'],
    });
    expect([...video, ...teacher].map(({ model }) => model)).toEqual(['R3D', 'LRCN_Pooled', 'LSTM']);
    expect(video[1].test).toEqual(reference.report.baseline.test);
    expect(runs).toEqual({ trained: 4, reused: 2 });
  });
});

describe('studyData', () => {
  test('skips exactly the frames before skip, despite rounding', () => {
    const video = { data: new Uint8Array(90 * 3), shape: [90, 1, 1, 3] };
    const clips = createToyClips().map((clip) => ({ ...clip, video }));
    expect(studyData({ clips, skip: 1.1, clipDuration: 3 }).sourceFrameCount).toBe(57);
  });

  test.each([
    [() => ({ label: CLASSES[0] }), /2 to 100 different labels, got 1/],
    [
      () => ({ video: { data: new Float32Array(3).fill(0.5), shape: [1, 1, 1, 3] } }),
      /clips\[0\].video.*0 to 255, got 0.5/,
    ],
    [() => ({ id: 'same' }), /same clip id/],
    [
      (index: number) => ({ signal: undefined, features: range(8 + index) }),
      /same number of features, got 8 and 9/,
    ],
    [() => ({ signal: [[Number.NaN]] }), /signal\[0\]\[0\].*NaN/],
    [() => ({ signal: [[1]] }), /at least 2 time steps/],
    [() => ({ features: [1] }), /only one of recordings, signal/],
    [() => ({ signal: undefined, teacherOutputs: { logits: { go: 1 } } }), /no logit for class "slow"/],
  ])('rejects invalid clips with the message $1', (getOverrides, message) => {
    const clips = createToyClips().map((clip, index) => ({ ...clip, ...getOverrides(index) }));
    expect(() => studyData({ clips })).toThrow(message);
  });
});
