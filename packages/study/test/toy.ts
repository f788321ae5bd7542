// A study that trains in milliseconds: tiny clips whose color encodes the class, and teacher data that does too.
import { Random, range, toNdArray } from '@mi/core';
import { type RunJob, type StudyDataOptions, studyData, type TrainOptions } from '@mi/study';
import { runJobsLocally } from '../src/runs/queue';

export const CLASSES = ['go', 'slow', 'stop'];

export const TINY_OPTIONS = {
  preset: 'reduced',
  folds: 2,
  student: { frames: 2, size: 8, width: 2, steps: 2, batchSize: 8, learningRate: 0.02 },
  teacher: { width: 4, steps: 10, batchSize: 16, learningRate: 0.05 },
} satisfies TrainOptions;

export type ToyClip = StudyDataOptions['clips'][number];

export function createToyClips(clipCount = 36, seed = 1): ToyClip[] {
  const random = new Random(seed);
  return range(clipCount).map((index) => {
    const label = index % CLASSES.length;
    const pixels = new Uint8Array(2 * 8 * 8 * 3).map(
      (_, offset) => random.integer(120) + (offset % 3 === label ? 100 : 0),
    );
    return {
      id: `clip-${index}`,
      label: CLASSES[label],
      video: toNdArray(pixels, [2, 8, 8, 3]),
      signal: range(8).map(() => range(3).map((channel) => random.normal(channel === label ? 2 : 0))),
    };
  });
}

export const createToyData = (clips = createToyClips()) => studyData({ clips });

/** Creates a queue that trains in this process and records its jobs. */
export function createRecordingQueue() {
  const jobs: RunJob[] = [];
  return {
    jobs,
    findRun: (name: string) => (jobs.find((job) => job.name === name) as RunJob).run,
    run(newJobs, context) {
      jobs.push(...newJobs);
      return runJobsLocally(newJobs, context);
    },
  };
}
