import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type RecordingEvent, range } from '@mi/core';
import { formatEdf } from '@mi/io';
import { readEeg } from '@mi/io/node';
import { expect, test } from 'vitest';
import {
  createTemporaryDirectory,
  dataDirectory,
  getDataPath,
  pythonPath,
} from '../../../../test/environment';
import { buildBrainVision } from '../builders/brainvision';
import type { FileSet } from '../builders/bytes';
import { buildGdf } from '../builders/edf';
import { buildMat5, createEeglabSet } from '../builders/eeglab';

/** MNE returns volts and siemens. */
const UNIT_SCALES: Record<string, number> = { uV: 1e6, uS: 1e6, µS: 1e6 };

/** MNE interpolates this slow channel by FFT. */
const UPSAMPLED_CHANNEL = '0.2Hz Blk 1/0uV';

async function expectMatchesMne(paths: string[]): Promise<void> {
  const directory = createTemporaryDirectory();
  execFileSync(pythonPath as string, [
    '-W',
    'ignore',
    join(import.meta.dirname, '../peers/read_with_mne.py'),
    directory,
    ...paths,
  ]);
  for (const [index, path] of paths.entries()) {
    const expected = JSON.parse(readFileSync(join(directory, `${index}.json`), 'utf8'));
    const samples = new Float64Array(new Uint8Array(readFileSync(join(directory, `${index}.f64`))).buffer);
    const { data, sampleRate, channels, units = [], events, positions = [] } = await readEeg(path);
    expect({ sampleRate, channels, size: data.size }, path).toEqual({
      sampleRate: expected.sampleRate,
      channels: expected.channels,
      size: samples.length,
    });
    // MNE rounds times to microseconds.
    const matchEvent = ({ onset, duration, label }: RecordingEvent) => ({
      onset: expect.closeTo(onset, 5),
      duration: expect.closeTo(duration, 5),
      label,
    });
    expect(events, path).toEqual(expected.events.map(matchEvent));

    const length = data.shape[1];
    for (const [channel, name] of channels.entries()) {
      const scale = UNIT_SCALES[units[channel]] ?? 1;
      let error = 0;
      for (let index = channel * length; index < (channel + 1) * length; index++)
        error = Math.max(error, Math.abs(samples[index] * scale - data.data[index]));
      if (name !== UPSAMPLED_CHANNEL) expect(error, `${path} ${name}`).toBeLessThan(1e-6);
      const position: number[] = expected.positions[channel];
      if (!positions[channel] || Math.hypot(...position) === 0) continue;
      expect(positions[channel], `${path} ${name}`).toEqual(
        position.map((axis) => expect.closeTo(axis / Math.hypot(...position), 6)),
      );
    }
  }
}

test.skipIf(!pythonPath || !dataDirectory)('readEeg equals MNE on public recordings', async () => {
  const names = readdirSync(getDataPath('eeg'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.([ebg]df|vhdr|set)$/i.test(name),
  );
  expect(names.length).toBeGreaterThan(0);
  await expectMatchesMne(names.map((name) => getDataPath('eeg', name)));
});

test.skipIf(!pythonPath)('readEeg equals MNE on files from formatEdf and the test builders', async () => {
  const recording = {
    data: range(2).map((channel) => range(512).map((sample) => 50 * Math.sin(sample + channel))),
    sampleRate: 256,
    channels: ['C3', 'C4'],
    events: [{ onset: 0.5, duration: 1, label: 'größer' }],
  };
  const fileSets: FileSet[] = [
    ...(['edf', 'bdf'] as const).map((format) => ({
      name: `a.${format}`,
      contents: formatEdf(recording, { format }),
    })),
    ...[buildGdf('1.25'), buildGdf('2.10', 'float32')].map((contents) => ({ name: 'a.gdf', contents })),
    ...[false, true].map((compressed) => ({
      name: 'a.set',
      contents: buildMat5(createEeglabSet(), { compressed }),
    })),
    ...[buildBrainVision('INT_32', 'VECTORIZED'), buildBrainVision('ASCII')].map((files) => ({
      ...files,
      // MNE cannot open markers that are not UTF-8.
      companions: {
        ...files.companions,
        'a.vmrk': files.companions?.['a.vmrk'].filter((byte) => byte < 128) as Uint8Array,
      },
    })),
  ];
  const root = createTemporaryDirectory();
  const paths = fileSets.map(({ name, contents, companions }, index) => {
    mkdirSync(join(root, `${index}`));
    for (const [file, bytes] of Object.entries({ ...companions, [name]: contents }))
      writeFileSync(join(root, `${index}`, file), bytes);
    return join(root, `${index}`, name);
  });
  await expectMatchesMne(paths);
});

test.skipIf(!dataDirectory).each([
  ['devices/muse.csv', [5, 2000], 256, 13, 0],
  ['devices/openbci-gui-v6.txt', [8, 5000], 250, 0, 0],
  ['devices/openbci-old.txt', [8, 1000], 250, 0, 0],
  ['formats/xdf/minimal.xdf', [3, 9], 10, 9, 0],
  ['formats/xdf/empty_streams.xdf', [1, 10], 1, 0, 0],
  ['formats/xdf/clock_resets.xdf', [8, 27_815], 100, 175, 1],
])('readEeg reads %s, which MNE does not support', async (name, shape, rate, eventCount, gapCount) => {
  const { data, sampleRate, events, gaps = [] } = await readEeg(getDataPath('eeg', name));
  expect([data.shape, sampleRate, events.length, gaps.length]).toEqual([shape, rate, eventCount, gapCount]);
});
