import { range, sum, toNdArray } from '@mi/core';
import { renderClip, simulateEeg, simulateScenes } from '@mi/simulate';
import { memoryStore, type StudyDataOptions, type StudyResult, studyData, trainStudent } from '@mi/study';
import { useSimdBackend } from '@mi/tfjs-backend';
import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { maskSegments } from '../src/prepare/mask';
import { createRecordingQueue, TINY_OPTIONS } from './toy';

const CLIP_COUNT = 32;
const scenes = simulateScenes({ count: CLIP_COUNT });
const clips = scenes.map((scene) => ({
  id: scene.id,
  label: scene.label as string,
  video: renderClip(scene, { frames: 4, size: 8 }),
}));
// The first subject sees every clip once, and the second sees half of them twice.
const recordings = [scenes, [...scenes.slice(16), ...scenes.slice(16)]].map((shownScenes, subject) => ({
  subject: `s${subject}`,
  recording: simulateEeg(shownScenes, { subject, blocks: 1 }),
}));
const store = memoryStore();
const queue = createRecordingQueue();
let reference: StudyResult;

function trainWithEeg(data: Partial<StudyDataOptions> = {}, teacher: object = {}) {
  return trainStudent(studyData({ clips, recordings, ...data }), {
    ...TINY_OPTIONS,
    teacher: { model: 'CNN', width: 2, epochs: 2, ...teacher },
    consensus: 'reliability',
    refit: false,
    store,
    queue,
  });
}

describe('trainStudent with EEG', () => {
  beforeAll(async () => {
    await useSimdBackend({ threads: 1 });
    reference = await trainWithEeg();
  });

  test('gives each subject one vote per clip', () => {
    const { trials, subjects, agreement } = reference.report.teacher;
    expect([trials, subjects]).toEqual([64, 2]);
    expect(agreement.map(({ votes }) => sum(votes))).toEqual(
      range(CLIP_COUNT).map((clip) => (clip < 16 ? 1 : 2)),
    );
  });

  test('computes one feature target per sliding window', () => {
    expect(queue.findRun('features, fold 1').distillation?.features?.timeStepCount).toBe(4);
  });

  test('leaks no EEG of test clips through filters, ICA, alignment or FBCSP', async () => {
    const testIds = new Set(reference.report.data.split.test);
    const changedRecordings = recordings.map(({ subject, recording }) => {
      const data = toNdArray(recording.data.data.slice(), recording.data.shape);
      for (const { onset } of recording.events.filter(({ label }) => testIds.has(label))) {
        for (const channel of range(16)) {
          for (const sample of range(4 * 256))
            data.set(channel, onset * 256 + sample, 80 * Math.sin(sample * (0.1 + channel / 40)));
        }
      }
      return { subject, recording: { ...recording, data } };
    });
    const { report, models } = await trainWithEeg({ recordings: changedRecordings });
    expect([report.runs.trained, models]).toEqual([0, reference.models]);
    expect(report.teacher.test).not.toEqual(reference.report.teacher.test);
  });

  test('counts a trial that the end of the recording truncates', async () => {
    const { subject, recording } = recordings[1];
    const truncatedEvent = {
      onset: recording.data.shape[1] / 256 - 1,
      duration: 4,
      label: reference.report.data.split.test[0],
    };
    const extended = { subject, recording: { ...recording, events: [...recording.events, truncatedEvent] } };
    const { teacher } = (await trainWithEeg({ recordings: [recordings[0], extended] })).report;
    expect([teacher.trials, teacher.droppedTrials]).toEqual([64, 1]);
  });

  test('rejects a copy of a recording', async () => {
    await expect(
      trainWithEeg({ recordings: [recordings[0], { ...recordings[0], subject: 'copy' }] }),
    ).rejects.toThrow(matchMiError('INVALID_INPUT', 'recordings[1] has the same samples as recordings[0]'));
  });

  test.each([
    ['EEGNet', [16, 192]],
    ['ShallowConvNet', [16, 192]],
    ['TemporalCNN', [4, 288]],
  ])('trains the teacher %s on examples of shape %j', async (model, inputShape) => {
    const { report } = await trainWithEeg(
      { recordings: recordings.slice(0, 1) },
      { model, epochs: 1, ica: false },
    );
    expect(queue.findRun(`teacher ${model}, fold 1`).network.inputShape).toEqual(inputShape);
    expect(report.teacher.agreement).toHaveLength(CLIP_COUNT);
  });
});

describe('maskSegments', () => {
  function maskWithValue(maskedValue: number): number[] {
    const row = range(100).map((index) =>
      index < 10 || (index >= 40 && index < 58) || index >= 95 ? maskedValue : index,
    );
    const recording = {
      data: [row],
      sampleRate: 10,
      channels: ['Cz'],
      events: [],
      gaps: [{ sample: 20, duration: 5 }],
    };
    return Array.from(maskSegments(recording, [9.8, 0, 9, 14.5], 1).data.data);
  }

  test('does not depend on the masked samples, across a gap and at both ends', () => {
    expect(maskWithValue(1e6)).toEqual(maskWithValue(-1e6));
  });

  test('preserves the other samples', () => {
    expect(maskWithValue(0).slice(60, 95)).toEqual(range(35).map((index) => 60 + index));
  });
});
