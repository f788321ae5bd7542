import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean, range } from '@mi/core';
import { readClip, readDriveLog, readEeg, readTable } from '@mi/io/node';
import { renderClip, simulateScenes, simulateTurns } from '@mi/simulate';
import { expect, test } from 'vitest';
import { createTemporaryDirectory, hasFfmpeg } from '../../../test/environment';
import { runMi, runMiJson } from './run-mi';

const TURNING_ARGUMENTS = ['simulate', '--only', 'turning', '--turns', '6', '--out', '.'];

test('mi simulate writes drive logs and turns that match the simulator', async () => {
  const directory = createTemporaryDirectory();
  expect(runMiJson(directory, [...TURNING_ARGUMENTS, '--drives', '2', '--seed', '5'])).toMatchObject({
    simulated: true,
    files: ['drives/drive-01.csv', 'drives/drive-02.csv', 'drives/turns.csv'],
  });
  const drives = simulateTurns({ turns: 6, drives: 2, seed: 5 });
  const log = await readDriveLog(join(directory, 'drives/drive-02.csv'));
  expect(log.sampleRate).toBeCloseTo(10);
  for (const [name, values] of Object.entries(drives[1].log.signals))
    expect(log.signals[name][50]).toBeCloseTo(values[50], 3);
  const turns = await readTable(join(directory, 'drives/turns.csv'));
  expect(turns.labels('label')).toEqual(drives.flatMap((drive) => drive.turns.map(({ label }) => label)));
});

test.skipIf(!hasFfmpeg)(
  'mi simulate writes a manifest that is consistent with its video and EEG',
  async () => {
    const directory = createTemporaryDirectory();
    runMiJson(directory, [
      'simulate',
      '--only',
      'distill',
      '--clips',
      '4',
      '--test-clips',
      '2',
      '--subjects',
      '2',
      '--size',
      '32',
    ]);
    const getPath = (name: string) => join(directory, 'out/simulated', name);
    const manifest = JSON.parse(readFileSync(getPath('manifest.json'), 'utf8'));
    expect(manifest.simulated).toBe(true);

    const clips = await readTable(getPath(manifest.clips));
    expect(clips.text('split')).toEqual(['train', 'train', 'train', 'train', 'test', 'test']);
    const { data } = await readClip(getPath(clips.cell(2, 'file')), {
      start: clips.numbers('start')[2],
      duration: 4,
    });
    const errors = simulateScenes({ count: 4 }).map((scene) =>
      mean(
        renderClip(scene, { frames: 32, size: 32 }).data.map((value, index) => Math.abs(value - data[index])),
      ),
    );
    expect(errors.indexOf(Math.min(...errors))).toBe(2);

    const recordings = await readTable(getPath(manifest.recordings));
    expect(recordings.text('subject')).toEqual(['s01', 's02']);
    const { events } = await readEeg(getPath(recordings.cell(1, 'file')));
    const getOnsets = (name: string) =>
      events.filter(({ label }) => label === name).map(({ onset }) => onset);
    for (const row of range(4)) {
      expect(getOnsets(clips.cell(row, 'id'))).toHaveLength(2);
      expect(getOnsets(clips.cell(row, 'label'))).toEqual(getOnsets(clips.cell(row, 'id')));
    }
  },
);

test('mi simulate requires --force to replace a data set, and rejects stale files', () => {
  const directory = createTemporaryDirectory();
  runMiJson(directory, [...TURNING_ARGUMENTS, '--drives', '3']);
  expect(runMi(directory, [...TURNING_ARGUMENTS, '--drives', '3']).stderr).toMatch(/add --force/);
  expect(runMi(directory, [...TURNING_ARGUMENTS, '--drives', '2', '--force']).stderr).toMatch(
    /drive-03.csv would be mixed/,
  );
  expect(runMi(directory, [...TURNING_ARGUMENTS, '--drives', '3', '--force']).status).toBe(0);
});

test('mi simulate rejects too many trials before it writes a file', () => {
  const directory = createTemporaryDirectory();
  const { status, stderr } = runMi(directory, ['simulate', '--clips', '3000']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^mi: .*at most 5000, got 6000\n$/)]);
  expect(existsSync(join(directory, 'out'))).toBe(false);
});
