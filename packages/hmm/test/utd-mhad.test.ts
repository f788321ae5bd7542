import { readFileSync } from 'node:fs';
import { mean, range } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath } from '../../../test/environment';
import { HmmClassifier, HmmSpotter } from '../src';

const FRAMES_PER_SECOND = 16;
const TRIAL_FRAME_COUNT = 32;
const INERTIAL_COLUMN_COUNT = 6;

function readRows(file: string): string[][] {
  const lines = readFileSync(getDataPath('paired', 'utd-mhad', file), 'utf8')
    .trim()
    .split(/\r?\n/);
  return lines.slice(1).map((line) => line.split(','));
}

/** Returns each subject's concatenated trials of one split, with the inertial sensor as frames. */
function readRecordings(split: string) {
  const clips = readRows('clips.csv').filter((clip) => clip[6] === split);
  return Array.from(
    Map.groupBy(clips, ([, file]) => file),
    ([file, trials]) => {
      const rows = readRows(file.replace('.mp4', '.csv')).map((row) =>
        row.slice(-INERTIAL_COLUMN_COUNT).map(Number),
      );
      const trialFrames = trials.map(([, , startSeconds]) =>
        rows.slice(FRAMES_PER_SECOND * Number(startSeconds)).slice(0, TRIAL_FRAME_COUNT),
      );
      // The file lists the trials of each action consecutively. A fixed stride interleaves the actions.
      const order = range(trials.length).sort((a, b) => ((a * 37) % 109) - ((b * 37) % 109));
      return {
        sequence: order.flatMap((trial) => trialFrames[trial]),
        events: order.map((trial, index) => ({
          label: trials[trial][4],
          start: index * TRIAL_FRAME_COUNT,
          end: (index + 1) * TRIAL_FRAME_COUNT,
        })),
      };
    },
  );
}

describe('HmmSpotter.fit', () => {
  test.skipIf(!dataDirectory)(
    'labels more frames of concatenated UTD-MHAD gestures than a sliding window does',
    async ({ annotate }) => {
      const [training, testing] = ['train', 'test'].map(readRecordings);
      const spotter = HmmSpotter.fit(
        training.map(({ sequence }) => sequence),
        training.map(({ events }) => events),
      );
      const classifier = new HmmClassifier(spotter.classes, spotter.models as any);
      const computeAccuracy = (labelFrames: (sequence: number[][]) => unknown[]) =>
        mean(
          testing.flatMap(({ sequence, events }) =>
            labelFrames(sequence).map((label, frame) =>
              Number(label === events[Math.floor(frame / TRIAL_FRAME_COUNT)].label),
            ),
          ),
        );
      const labelWithLag = (lag: number) => (sequence: number[][]) => {
        const stream = spotter.stream({ lag });
        return [
          ...stream.push(sequence).flatMap(({ decided }) => (decided ? [decided.label] : [])),
          ...stream.flush().labels,
        ];
      };
      const labelWindows = (sequence: number[][]) => {
        const windowStarts = range(sequence.length / 4).map((index) =>
          Math.max(4 * index + 2 - TRIAL_FRAME_COUNT / 2, 0),
        );
        return windowStarts.flatMap((start) =>
          new Array(4).fill(classifier.predict(sequence.slice(start, start + TRIAL_FRAME_COUNT))),
        );
      };
      const accuracies = {
        decode: computeAccuracy((sequence) => spotter.decode(sequence).labels),
        lag25: computeAccuracy(labelWithLag(25)),
        lag0: computeAccuracy(labelWithLag(0)),
        window: computeAccuracy(labelWindows),
      };
      await annotate(JSON.stringify(accuracies));
      expect(accuracies.decode).toBeGreaterThan(accuracies.window + 0.15);
      expect(accuracies.lag25).toBeGreaterThan(accuracies.decode - 0.03);
    },
  );
});
