import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range, toNdArray } from '@mi/core';
import { readClip, writeVideo } from '@mi/io/node';
import { clipsBeforeManeuvers, stimulusSchedule } from '@mi/study';
import { cutClips, readManifest, readStimuli } from '@mi/study/node';
import { describe, expect, test } from 'vitest';
import { createTemporaryDirectory, hasFfmpeg } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';

describe('stimulusSchedule', () => {
  const ids = range(25).map((index) => `clip-${index}`);
  const steps = stimulusSchedule(ids);

  test('shows each clip once per block, in a new order', () => {
    const orders = [1, 2].map((block) =>
      steps.filter((step) => step.block === block && step.kind === 'video').map(({ label }) => label),
    );
    for (const order of orders) expect(order.toSorted()).toEqual(ids.toSorted());
    expect(orders[0]).not.toEqual(orders[1]);
  });

  test('shows gray for 2 s before each clip, and pauses every 10 trials', () => {
    expect(steps.map(({ kind }) => kind[0]).join('')).toBe(
      [10, 10, 5, 10, 10, 5].map((trialCount) => 'gv'.repeat(trialCount)).join('p'),
    );
    expect(steps.slice(0, 3).map(({ onset }) => onset)).toEqual([0, 2, 6]);
  });

  test("uses a clip's position as its marker, unless it has one", () => {
    expect(ids[steps[1].marker - 1]).toBe(steps[1].label);
    expect(stimulusSchedule([{ id: 'a', marker: 7 }])[1].marker).toBe(7);
  });

  test('derives the order from the subject', () => {
    expect(stimulusSchedule(ids, { subject: 'a' })).toEqual(stimulusSchedule(ids, { subject: 'a' }));
    expect(stimulusSchedule(ids, { subject: 'a' })).not.toEqual(stimulusSchedule(ids, { subject: 'b' }));
  });

  test('throws INVALID_INPUT for duplicate ids', () => {
    expect(() => stimulusSchedule(['a', 'a'])).toThrow(matchMiError('INVALID_INPUT', 'unique'));
  });

  test('throws INVALID_INPUT for a reserved id', () => {
    expect(() => stimulusSchedule(['gray'])).toThrow(matchMiError('INVALID_INPUT', '"gray" is reserved'));
  });
});

describe('clipsBeforeManeuvers', () => {
  const maneuvers = [
    { onset: 30, label: 'right', end: 41 },
    { onset: 10, label: 'left' },
  ];

  test('ends clips at the onsets, and samples normal clips between maneuvers', () => {
    const clips = clipsBeforeManeuvers(maneuvers, { normal: { count: 6, videoDuration: 50 } });
    expect(clips.map(({ start, label }) => `${label} ${start}`).join(', ')).toBe(
      'normal 0, left 6, normal 14, normal 18, normal 22, right 26, normal 41, normal 45',
    );
  });

  test('samples a normal clip that fits exactly between fractional times', () => {
    const clips = clipsBeforeManeuvers([{ onset: 4, label: 'left', end: 4.2 }], {
      normal: { count: 1, videoDuration: 8.2 },
    });
    expect(clips.map(({ start }) => start)).toEqual([0, 4.2]);
  });

  test('throws INSUFFICIENT_DATA if the normal clips do not fit', () => {
    expect(() => clipsBeforeManeuvers(maneuvers, { normal: { count: 7, videoDuration: 50 } })).toThrow(
      matchMiError('INSUFFICIENT_DATA', 'at most 6'),
    );
  });

  test('throws INVALID_INPUT for an onset within the first clip duration', () => {
    expect(() => clipsBeforeManeuvers([{ onset: 3, label: 'left' }])).toThrow(
      matchMiError('INVALID_INPUT', /onset.*at least 4/),
    );
  });
});

describe.skipIf(!hasFfmpeg)('cutClips', () => {
  const plans = clipsBeforeManeuvers([
    { onset: 4, label: 'right' },
    { onset: 6, label: 'left' },
  ]);

  /** Cuts `plans` from a new video in which frame `i` has the brightness `brightnessStep * i`. */
  async function cutRampVideo(directory: string, brightnessStep: number): Promise<void> {
    const video = join(directory, `source-${brightnessStep}.mp4`);
    const pixels = new Uint8Array(14 * 16 * 16 * 3).map(
      (_, offset) => brightnessStep * Math.floor(offset / (16 * 16 * 3)),
    );
    await writeVideo(video, toNdArray(pixels, [14, 16, 16, 3]), { frameRate: 2 });
    await cutClips(video, plans, directory);
  }

  test('writes clips whose source positions the manifest reads', async () => {
    const directory = createTemporaryDirectory();
    await cutRampVideo(directory, 10);
    expect(
      Math.abs((await readClip(join(directory, 'clip-002.mp4'), { duration: 0.5 })).data[0] - 40),
    ).toBeLessThan(4);
    writeFileSync(join(directory, 'manifest.json'), '{ "clips": "clips.csv" }');
    const { clips } = await readManifest(join(directory, 'manifest.json'));
    expect(clips[1].span).toEqual({ source: clips[0].span?.source, start: 2, end: 6 });
  });

  test('continues the ids and markers for a second video', async () => {
    const directory = createTemporaryDirectory();
    for (const brightnessStep of [10, 5]) await cutRampVideo(directory, brightnessStep);
    expect((await readStimuli(directory)).map(({ file, marker }) => `${file} ${marker}`)).toEqual(
      [1, 2, 3, 4].map((marker) => `clip-00${marker}.mp4 ${marker}`),
    );
  });

  test('throws ALREADY_EXISTS for clips that were cut before', async () => {
    const directory = createTemporaryDirectory();
    await cutRampVideo(directory, 10);
    await expect(cutClips(join(directory, 'source-10.mp4'), plans, directory)).rejects.toThrow(
      matchMiError('ALREADY_EXISTS', 'at 0 s already exists'),
    );
  });
});
