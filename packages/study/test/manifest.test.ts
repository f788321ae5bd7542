import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range, toNdArray } from '@mi/core';
import { cutClip, writeEeg, writeVideo } from '@mi/io/node';
import { Classifier, ClipPreprocessor, chain, defineNetwork, GlobalAveragePool } from '@mi/models';
import { memoryStore } from '@mi/study';
import { predictVideo, readManifest } from '@mi/study/node';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath, hasFfmpeg } from '../../../test/environment';
import { splitClips } from '../src/split/split';
import { getBlob } from '../src/store/blobs';

const directory = mkdtempSync(join(tmpdir(), 'mi-manifest-'));
const CLIPS = [
  { id: 'a', file: 'v.mp4', start: 0, label: 'left' },
  { id: 'b', file: 'v.mp4', start: 5, label: 'right' },
];
const CLIPS_WITH_MARKERS = CLIPS.map((clip, index) => ({ ...clip, marker: index + 1 }));

/** Writes 12 s at 2 frames per second, in which frame `i` has the brightness `brightnessStep * i`. */
function writeRampVideo(name: string, brightnessStep: number) {
  const pixels = new Uint8Array(24 * 16 * 16 * 3).map(
    (_, offset) => brightnessStep * Math.floor(offset / (16 * 16 * 3)),
  );
  return writeVideo(join(directory, name), toNdArray(pixels, [24, 16, 16, 3]), { frameRate: 2 });
}

function writeRecording(
  name: string,
  { sampleRate = 128, channels = ['C3', 'Cz', 'C4'], labels = ['b', 'blink', 'a'] },
) {
  const samples = new Float64Array(channels.length * 20 * sampleRate).map((_, index) =>
    Math.sin(index * name.length),
  );
  const events = labels.map((label, index) => ({ onset: 1 + 6 * index, duration: 0, label }));
  return writeEeg(join(directory, name), {
    data: toNdArray(samples, [channels.length, 20 * sampleRate]),
    sampleRate,
    channels,
    events,
  });
}

function writeAndReadManifest(manifest: object, files: Record<string, string> = {}) {
  for (const [name, text] of Object.entries({ ...files, 'manifest.json': JSON.stringify(manifest) }))
    writeFileSync(join(directory, name), text);
  return readManifest(join(directory, 'manifest.json'));
}

const readTrials = async (manifest: object, files = {}) =>
  (await writeAndReadManifest(manifest, files)).recordings[0].trials.map(({ clip, onset }) => [clip, onset]);
const createRecordingsManifest = (...files: string[]) => ({
  clips: CLIPS,
  recordings: files.map((file) => ({ file, subject: 's' })),
});
const overrideSecondClip = (overrides: object) => ({ clips: [CLIPS[0], { ...CLIPS[1], ...overrides }] });

afterAll(() => rmSync(directory, { recursive: true }));

describe.skipIf(!hasFfmpeg)('readManifest', () => {
  beforeAll(async () => {
    await writeRampVideo('v.mp4', 10);
    await writeRampVideo('w.mp4', 5);
    await cutClip(join(directory, 'v.mp4'), join(directory, 'short.mp4'), { duration: 5 });
    await writeRecording('s.edf', {});
    await writeRecording('fast.edf', { sampleRate: 160 });
    await writeRecording('other.edf', { channels: ['C4', 'Pz', 'C3'] });
    await writeRecording('codes.edf', { labels: ['1', '2'] });
    copyFileSync(join(directory, 's.edf'), join(directory, 's (1).edf'));
  });

  test('uses the whole duration of clips that are files', async () => {
    expect(
      (await writeAndReadManifest({ clips: ['v.mp4', 'w.mp4'].map((file) => ({ file, label: file })) }))
        .clipDuration,
    ).toBe(12);
  });

  test.each([
    [
      'id',
      CLIPS,
      's.edf',
      [
        [1, 1],
        [0, 13],
      ],
    ],
    [
      'marker',
      CLIPS_WITH_MARKERS,
      'codes.edf',
      [
        [0, 1],
        [1, 7],
      ],
    ],
    [
      'id although the clips have markers',
      CLIPS_WITH_MARKERS,
      's.edf',
      [
        [1, 1],
        [0, 13],
      ],
    ],
  ])('finds trials by %s', async (_, clips, file, expected) => {
    expect(await readTrials({ ...createRecordingsManifest(file), clips })).toEqual(expected);
  });

  test('finds trials in an events table', async () => {
    const recordings = [{ file: 'codes.edf', subject: 's', events: 'events.csv' }];
    expect(
      await readTrials({ clips: CLIPS_WITH_MARKERS, recordings }, { 'events.csv': 'onset,clip\n2.5,b\n' }),
    ).toEqual([[1, 2.5]]);
  });

  test("adds the display latency to the onsets, preferring the recording's own", async () => {
    const manifest = { ...createRecordingsManifest('s.edf'), displayLatency: 0.25 };
    expect((await readTrials(manifest))[0]).toEqual([1, 1.25]);
    expect(
      (
        await readTrials({ ...manifest, recordings: [{ file: 's.edf', subject: 's', display_latency: 0.5 }] })
      )[0],
    ).toEqual([1, 1.5]);
  });

  test('reads a spreadsheet export like the list of rows', async () => {
    const table =
      'Clips of May\r\n\r\nID;File;Start;Label;Notes\r\na;v.mp4;0,0;left;dusty\r\n;;;;\r\nb;.\\v.mp4;5,0;right;\r\n';
    expect((await writeAndReadManifest({ clips: 'clips.csv' }, { 'clips.csv': table })).clips).toEqual(
      (await writeAndReadManifest({ clips: CLIPS })).clips,
    );
  });

  test('reads groups that differ only in case as one group', async () => {
    const { clips } = await writeAndReadManifest({
      clips: [
        { ...CLIPS[0], group: 'Monday' },
        { ...CLIPS[1], group: 'monday' },
      ],
    });
    expect(clips[1].group).toBe(clips[0].group);
  });

  test('reads an empty label as unlabeled', async () => {
    const { clips } = await writeAndReadManifest({ clips: [...CLIPS, { id: 'c', file: 'v.mp4', start: 8 }] });
    expect(clips.map(({ label }) => label)).toEqual(['left', 'right', undefined]);
  });

  test('decodes a video again only after it changes', async () => {
    const store = memoryStore();
    let decodedCount = 0;
    const readBrightness = async () => {
      const manifest = await writeAndReadManifest({
        clips: CLIPS.map((clip) => ({ ...clip, file: 'changing.mp4' })),
      });
      const [, key] = await manifest.storeClips(store, { frames: 3, size: 8, onClip: () => decodedCount++ });
      const pixels = await getBlob(store, key);
      return range(3).map((frame) => Math.round(pixels[frame * 8 * 8 * 3] / 5) * 5);
    };
    copyFileSync(join(directory, 'v.mp4'), join(directory, 'changing.mp4'));
    expect([await readBrightness(), await readBrightness(), decodedCount]).toEqual([
      [130, 150, 170],
      [130, 150, 170],
      2,
    ]);
    copyFileSync(join(directory, 'w.mp4'), join(directory, 'changing.mp4'));
    expect(await readBrightness()).toEqual([65, 75, 85]);
  });

  test('gives a copy of a video the same source', async () => {
    copyFileSync(join(directory, 'v.mp4'), join(directory, 'copy.mp4'));
    const { clips } = await writeAndReadManifest(overrideSecondClip({ file: 'copy.mp4' }));
    expect(clips[1].span?.source).toBe(clips[0].span?.source);
  });

  test('uses no signal sample from outside a clip, and gives an uncovered clip no signal', async () => {
    const rows = range(60).map((row) => `${row / 10},${row < 40 ? row : 1000}`);
    const signal = { file: 'signal.csv', time: 't', columns: ['angle'] };
    const { clips } = await writeAndReadManifest(
      { clips: CLIPS, signal },
      { 'signal.csv': ['t,angle', ...rows].join('\n') },
    );
    const values = (clips[0].signal ?? []).map((row) => row[0]);
    expect([values.length, values[0], values.at(-1), clips[1].signal]).toEqual([32, 0.5, 39, undefined]);
  });

  test('reads a named signal from a CAN log that starts during the video', async () => {
    const frames = range(60).map(
      (index) => `(${(1700000000 + index / 10).toFixed(6)}) can0 100#${index < 30 ? '0A' : '14'}`,
    );
    const dbc = 'BO_ 256 Pedals: 1 ECU\n SG_ Clutch : 0|8@1+ (0.5,0) [0|100] "%" ECU\n';
    const signal = { file: 'can.log', dbc: 'can.dbc', columns: ['Clutch'], start: 4 };
    const { clips } = await writeAndReadManifest(
      { clips: CLIPS, signal },
      { 'can.log': frames.join('\n'), 'can.dbc': dbc },
    );
    expect([clips[0].signal, clips[1].signal?.[14][0], clips[1].signal?.[17][0]]).toEqual([undefined, 5, 10]);
  });

  test('reads precomputed teacher outputs with one row per time step', async () => {
    const table = 'clip,logit left,logit right,feature 1\nb,1,2,5\nb,3,4,6\n';
    const { clips } = await writeAndReadManifest(
      { clips: CLIPS, teacherOutputs: 'outputs.csv' },
      { 'outputs.csv': table },
    );
    expect(clips.map(({ teacherOutputs }) => teacherOutputs)).toEqual([
      undefined,
      { logits: { left: 2, right: 3 }, features: [[5], [6]] },
    ]);
  });

  test.each([
    [{ clips: CLIPS, clipLength: 3 }, /unknown field "clipLength"/],
    [{ clips: CLIPS, version: 2 }, /version 2.*upgrade/],
    [{ clips: CLIPS, skip: 4 }, /skip must be below/],
    [{ clips: CLIPS, displayLatency: 35 }, /displayLatency.*at most 1/],
    [{ clips: CLIPS, signal: { file: 'a.csv', columns: ['a'] } }, /requires "start"/],
    [{ clips: CLIPS, teacherOutputs: [{ clip: 'c', feature: 1 }] }, /there is no clip "c"/],
    [
      { clips: ['v.mp4', 'short.mp4'].map((file) => ({ file, label: file })) },
      /short.mp4 lasts 5.00 s and .* 12.00 s/,
    ],
    [overrideSecondClip({ file: 'missing.mp4' }), /missing.mp4/],
    [overrideSecondClip({ file: 'http://localhost/v.mp4' }), /is a URL/],
    [overrideSecondClip({ start: 9 }), /"b" ends at 13 s.*lasts 12/],
    [{ clips: CLIPS.map(({ start, ...clip }) => ({ ...clip, begin: start })) }, /a column "start"/],
    [overrideSecondClip({ start: -1 }), /line 3.*0 or more/],
    [overrideSecondClip({ duration: 2 }), /line 3.*must equal that of the first clip/],
    [overrideSecondClip({ id: 'a' }), /same clip id/],
    [overrideSecondClip({ label: 'LEFT' }), /2 to 100 different labels, got 1/],
    [overrideSecondClip({ split: 'dev' }), /"train" or "test"/],
    [createRecordingsManifest('codes.edf'), /no event of .*codes.edf matches a clip id/],
    [createRecordingsManifest('s.edf', 's.edf'), /same recording/],
    [createRecordingsManifest('s.edf', 's (1).edf'), /s \(1\).edf has the same samples as .*s.edf/],
    [createRecordingsManifest('s.edf', 'fast.edf'), /160 Hz.*128 Hz/],
    [createRecordingsManifest('s.edf', 'other.edf'), /other.edf must have every EEG channel.*"Cz"/],
  ])('rejects an invalid manifest with the message $1', async (manifest, message) => {
    await expect(writeAndReadManifest(manifest)).rejects.toThrow(message);
  });

  test.skipIf(!dataDirectory)('splits the Udacity drive by testFrom and gap', async () => {
    const { clips, gap } = await writeAndReadManifest({
      folder: getDataPath('video/udacity'),
      video: 'video.mp4',
      clips: 'clips.csv',
      frameRate: 10,
      signal: { file: 'frames.csv', time: 'time_s', columns: ['steering_wheel_angle_deg'] },
      testFrom: 190,
      gap: 5,
    });
    const split = splitClips(clips, { folds: 5, testFraction: 0.2, seed: 1, gap });
    expect([clips[split.development.train.at(-1) ?? 0].span?.end, clips[split.test[0]].span?.start]).toEqual([
      185, 190,
    ]);
  });
});

describe.skipIf(!hasFfmpeg)('predictVideo', () => {
  test('returns a decision for a video that is exactly one sampled frame shorter than a clip', async () => {
    await writeRampVideo('predict.mp4', 10);
    using classifier = new Classifier({
      network: defineNetwork('mean', [32, 8, 8, 3], { classes: 2 }, (clip) =>
        chain(clip, new GlobalAveragePool()),
      ),
      classes: ['left', 'right'],
      preprocessor: new ClipPreprocessor({ frames: 32, size: 8, duration: 4 }),
    });
    const { decisions } = await predictVideo(classifier, join(directory, 'predict.mp4'), { duration: 3.875 });
    expect(decisions.map(({ time }) => time)).toEqual([3.875]);
  });
});
