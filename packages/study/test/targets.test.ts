import { range, toNdArray } from '@mi/core';
import { type CustomLoss, memoryStore, type StudyDataOptions, studyData, trainStudent } from '@mi/study';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { loadTargets } from '../src/runs/batch-targets';
import { createObjective } from '../src/runs/losses';
import type { Distillation } from '../src/runs/run';
import {
  CLASSES,
  createRecordingQueue,
  createToyClips,
  createToyData,
  TINY_OPTIONS,
  type ToyClip,
} from './toy';

beforeAll(async () => void (await useSimdBackend({ threads: 1 })));

async function trainAndRecord(data: StudyDataOptions, options: object = {}) {
  const [queue, store] = [createRecordingQueue(), memoryStore()];
  const { report } = await trainStudent(studyData(data), {
    ...TINY_OPTIONS,
    refit: false,
    store,
    queue,
    ...options,
  });
  const { run } = queue.jobs.find((job) => job.run.distillation) as (typeof queue.jobs)[number];
  return { report, queue, store, run, distillation: run.distillation as Distillation };
}

describe('soft labels', () => {
  // Overlapping clips are split in time, so the folds do not depend on the labels.
  const clips = createToyClips().map((clip, index) => ({
    ...clip,
    span: { source: 'v', start: index, end: index + 1.5 },
  }));

  test.each([true, false])(
    "depend on the clip's own label only without cross-fitting (crossFit: %s)",
    async (crossFit) => {
      const options = { loss: 'hinton', teacher: { ...TINY_OPTIONS.teacher, crossFit } };
      const original = await trainAndRecord({ clips }, options);
      const [id] = original.report.data.split.folds[0].train;
      const relabel = (clip: ToyClip) => ({
        ...clip,
        label: CLASSES[(CLASSES.indexOf(clip.label as string) + 1) % 3],
      });
      const relabeled = await trainAndRecord(
        { clips: clips.map((clip) => (clip.id === id ? relabel(clip) : clip)) },
        options,
      );
      expect(relabeled.report.data.split.folds[0].train[0]).toBe(id);
      expect(`${relabeled.distillation.softLabels?.[0]}` === `${original.distillation.softLabels?.[0]}`).toBe(
        crossFit,
      );
    },
  );
});

describe('controls', () => {
  let study: Awaited<ReturnType<typeof trainAndRecord>>;
  beforeAll(async () => {
    study = await trainAndRecord({ clips: createToyClips() }, { controls: true });
  });

  test('the shuffled control permutes feature and signal targets within each class', () => {
    const { train, distillation } = study.queue.findRun('shuffled, fold 1');
    const { rowIndices, ...targets } = distillation as Distillation;
    expect(study.distillation).toMatchObject(targets);
    expect(rowIndices).not.toEqual(study.distillation.rowIndices);
    expect(rowIndices.toSorted((a, b) => a - b)).toEqual(study.distillation.rowIndices);
    expect(rowIndices.map((row) => train.labels[row])).toEqual(train.labels);
  });

  test('the smoothed control has one soft label per class', () => {
    const { softLabels = [], features } = study.queue.findRun('smoothed, fold 1')
      .distillation as Distillation;
    expect([new Set(softLabels.map(String)).size, features]).toEqual([CLASSES.length, undefined]);
  });
});

describe('unlabeled clips', () => {
  const clips = createToyClips(48).map((clip, index) => (index >= 36 ? { ...clip, label: undefined } : clip));

  test('are trained on by the distilled student and not by the baseline', async () => {
    const { report, queue, run } = await trainAndRecord({ clips });
    const countUnlabeled = (labels: number[]) => labels.filter((label) => label < 0).length;
    expect(report.data.split.unlabeled).toHaveLength(12);
    expect([run, queue.findRun('baseline, fold 1')].map(({ train }) => countUnlabeled(train.labels))).toEqual(
      [12, 0],
    );
  });

  test('get soft labels from the teacher', async () => {
    const { distillation } = await trainAndRecord({ clips }, { loss: 'hinton' });
    expect(distillation.softLabels).toHaveLength(distillation.rowIndices.length);
  });
});

describe('a clip without teacher data', () => {
  test('is masked and reported', async () => {
    const clips = createToyClips().map((clip, index) => ({
      ...clip,
      split: index < 30 ? ('train' as const) : ('test' as const),
    }));
    const { report, distillation } = await trainAndRecord({
      clips: clips.map((clip, index) => (index < 6 ? { ...clip, signal: undefined } : clip)),
    });
    expect(report.teacher.untaught).toEqual(clips.slice(0, 6).map(({ id }) => id));
    const isMasked = report.data.split.folds[0].train.map((id) => report.teacher.untaught.includes(id));
    expect(distillation.rowIndices.map((row) => row < 0)).toEqual(isMasked);
  });
});

describe('loadTargets', () => {
  test('samples the signal at the drawn frames, and negates steering for a flipped clip', async () => {
    const clips = range(24).map((index) => ({
      id: `${index}`,
      label: index % 2 ? 'left' : 'right',
      video: toNdArray(new Uint8Array(4 * 8 * 8 * 3), [4, 8, 8, 3]),
      signal: range(32).map((step) => [(index % 2 ? 1 : -1) * step, step]),
    }));
    const { store, run, distillation } = await trainAndRecord({
      clips,
      signalChannels: ['steering_angle_deg', 'speed'],
    });
    const { targets } = await loadTargets(store, run.network, distillation);
    const index = run.train.labels.indexOf(0);
    const { signal } = targets({
      indices: [index, index],
      labels: [0, 1],
      mirrored: [false, true],
      frameIndices: [
        [0, 3],
        [1, 2],
      ],
    });
    const steps = range(32);
    const toSteering = (step: number) =>
      step / Math.sqrt(steps.reduce((total, value) => total + value ** 2, 0) / 32);
    const toSpeed = (step: number) => (step - 15.5) / Math.sqrt((32 ** 2 - 1) / 12);
    const expected = [
      [7, 31],
      [15, 23],
    ].map((frames, flip) => frames.map((step) => [(flip ? -1 : 1) * toSteering(step), toSpeed(step)]));
    expectClose(signal, expected, { tolerance: 2e-3 });
  });
});

describe('createObjective', () => {
  test('mixes labels and soft labels by lambda, per kind of example', () => {
    const logProbabilities = [0.5, 0.25, 0.25].map(Math.log);
    const objective = createObjective({ loss: 'paper', imitation: 0.25, rowIndices: [] });
    const losses = tf.tidy(() =>
      objective(
        { logits: tf.tensor(range(3).map(() => logProbabilities)) },
        {
          labels: tf.tensor([
            [1, 0, 0],
            [1, 0, 0],
            [0, 0, 0],
          ]),
          labelWeights: tf.tensor([2, 2, 0]),
          softLabels: tf.tensor([
            [0, 1, 0],
            [0, 0, 0],
            [0, 1, 0],
          ]),
          mask: tf.tensor([1, 0, 1]),
        },
      ).arraySync(),
    );
    const [labelLoss, softLoss] = [Math.log(2), Math.log(4)];
    expectClose(losses, [2 * (0.75 * labelLoss + 0.25 * softLoss), 2 * labelLoss, 0.25 * softLoss], {
      tolerance: 1e-6,
    });
  });
});

describe('custom code', () => {
  const createNetwork = (name: string, version?: string) => ({
    name,
    version,
    build: ({ classes, inputShape, seed }) => {
      const kernelInitializer = tf.initializers.glorotUniform({ seed: seed % 2 ** 31 });
      const layers = [
        tf.layers.flatten({ inputShape }),
        tf.layers.dense({ units: 8, activation: 'tanh', kernelInitializer }),
        tf.layers.dense({ units: classes, kernelInitializer }),
      ];
      return tf.sequential({ layers });
    },
  });
  const createLoss = (version?: string): CustomLoss => ({
    name: 'squared error',
    version,
    targets: ['features'],
    compute: (outputs, targets) => tf.mean(tf.squaredDifference(outputs.features, targets.features), 1),
  });
  const createOptions = (version?: string) => ({
    ...TINY_OPTIONS,
    refit: false,
    student: { ...TINY_OPTIONS.student, steps: 30, model: createNetwork('student', version) },
    teacher: { ...TINY_OPTIONS.teacher, model: createNetwork('teacher', version) },
    loss: createLoss(version),
  });

  test('a custom student, teacher and loss get the controls and the report', async () => {
    const { report } = await trainStudent(createToyData(), { ...createOptions(), controls: true });
    expect([report.selected.loss, report.settings.student.model]).toEqual(['squared error', 'student']);
    expect(report.distilled.test.accuracy.estimate).toBeGreaterThan(0.8);
    expect(report.controls?.shuffled.test.accuracy.folds).toHaveLength(1);
  });

  test('is never sent to the queue', async () => {
    const queue = createRecordingQueue();
    await trainStudent(createToyData(), {
      ...TINY_OPTIONS,
      refit: false,
      loss: { ...createLoss(), compute: (outputs) => tf.mean(outputs.features, [1, 2]) },
      store: memoryStore(),
      queue,
    });
    expect(queue.jobs.map(({ name }) => name.split(/[ ,]/)[0])).toEqual(['teacher', 'teacher', 'baseline']);
  });

  test.each([
    ['1', 4],
    [undefined, 0],
  ])('with version %s reuses %i stored runs', async (version, reusedCount) => {
    const options = { ...createOptions(version), store: memoryStore() };
    await trainStudent(createToyData(), options);
    expect((await trainStudent(createToyData(), options)).report.runs.reused).toBe(reusedCount);
  });

  test('a network with other shapes is rejected before training', async () => {
    const model = {
      name: 'wrong',
      build: () => tf.sequential({ layers: [tf.layers.dense({ units: 3, inputShape: [5] })] }),
    };
    await expect(
      trainStudent(createToyData(), { ...TINY_OPTIONS, student: { ...TINY_OPTIONS.student, model } }),
    ).rejects.toThrow(matchMiError('SHAPE_MISMATCH', 'from [2,8,8,3] to [3], got [5] to [3]'));
  });
});

describe('precomputed teacher outputs', () => {
  const createClips = (getOutputs: (clip: ToyClip) => object) =>
    createToyClips().map((clip) => ({ ...clip, signal: undefined, teacherOutputs: getOutputs(clip) }));

  test('logits are scored and distilled without training a teacher', async () => {
    const clips = createClips(({ label }) => ({
      logits: Object.fromEntries(CLASSES.map((name) => [name, Number(name === label)])),
    }));
    const { report } = await trainAndRecord({ clips });
    expect([report.selected.loss, report.runs.trained, report.teacher.test?.accuracy.estimate]).toEqual([
      'hinton',
      2,
      1,
    ]);
  });

  test('features are distilled, with both controls', async () => {
    const { report, distillation } = await trainAndRecord(
      { clips: createClips(({ signal }) => ({ features: signal })) },
      { controls: true },
    );
    expect(distillation.features).toMatchObject({ timeStepCount: 8, channelCount: 3 });
    expect([report.runs.trained, report.teacher.test]).toEqual([4, undefined]);
  });

  test('a loss on missing logits is rejected', async () => {
    await expect(
      trainAndRecord({ clips: createClips(({ signal }) => ({ features: signal })) }, { loss: 'hinton' }),
    ).rejects.toThrow(matchMiError('INVALID_OPTION', 'requires teacher logits'));
  });
});
