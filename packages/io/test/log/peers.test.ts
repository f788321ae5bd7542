import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSignalLog } from '@mi/io/node';
import { beforeAll, describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath, pythonPath } from '../../../../test/environment';
import { expectClose } from '../../../../test/matchers';
import { ID_MASK } from '../../src/log/can/frames';
import type { CanSource } from '../../src/log/can/source';
import { openLog } from '../../src/log/open';
import { readArguments } from '../../src/log/parse';
import { PLAIN_DBC } from '../builders/can';

type FrameRow = [time: number, id: number, payload: string];

const WRITTEN_FILES = [
  ...['log', 'asc', 'blf', 'trc', 'mf4', 'asc.gz'].map((extension) => `frames.${extension}`),
  ...[0, 1, 2].map((compression) => `measured-${compression}.mf4`),
  ...['snappy.parquet', 'zstd.parquet', 'gzip.parquet', 'ZSTD.mcap', 'LZ4.mcap'],
];
const SAMPLE_NAMES = dataDirectory
  ? readdirSync(getDataPath('vehicle/formats')).filter((name) => !name.endsWith('.dbc'))
  : [];

async function readDataFrames(path: string): Promise<FrameRow[]> {
  const { file, settings } = readArguments('test', readFileSync(path), { dbc: PLAIN_DBC }, 'all');
  const frames: FrameRow[] = [];
  const sink = {
    beginFrame: (time: number, _bus: unknown, key: number) => frames.push([time, key & ID_MASK, '']) > 0,
    setPayload(bytes: Uint8Array, offset: number, length: number) {
      frames[frames.length - 1][2] = bytes.subarray(offset, offset + length).toHex();
    },
    reportSkipped: (location: string) => expect.fail(location),
  };
  Array.from(((await openLog(file, settings)) as CanSource).readFrames(sink));
  return path.endsWith('.mf4') ? frames.sort(([a], [b]) => a - b) : frames;
}

describe.skipIf(!pythonPath)('readSignalLog', () => {
  let directory: string;
  let expected: { signals: Record<string, Record<string, number[]>>; frames: Record<string, FrameRow[]> };

  beforeAll(() => {
    const temporary = mkdtempDisposableSync(join(tmpdir(), 'mi-test-'));
    directory = temporary.path;
    const samplePaths = SAMPLE_NAMES.map((name) => getDataPath('vehicle/formats', name));
    execFileSync(pythonPath as string, [
      '-W',
      'ignore',
      join(import.meta.dirname, '../peers/write_logs.py'),
      directory,
      ...samplePaths,
    ]);
    expected = JSON.parse(readFileSync(join(directory, 'expected.json'), 'utf8'));
    return () => temporary.remove();
  }, 120_000);

  test.each(WRITTEN_FILES)('equals the peer that wrote %s', async (name) => {
    const dbc = name.startsWith('frames') ? join(directory, 'random.dbc') : undefined;
    const { sampleRate, signals } = await readSignalLog(join(directory, name), { dbc });
    expect([sampleRate, Object.keys(signals)]).toEqual([100, Object.keys(expected.signals[name])]);
    for (const [signal, values] of Object.entries(signals)) {
      expectClose(values, expected.signals[name][signal], { tolerance: 1e-6, label: signal });
    }
  });

  test.each(SAMPLE_NAMES)('finds the frames that python-can or asammdf finds in %s', async (name) => {
    const path = getDataPath('vehicle/formats', name);
    const [actualText, expectedText] = [await readDataFrames(path), expected.frames[path]].map((frames) =>
      frames.map(([, id, payload]) => `${id} ${payload}`).join('\n'),
    );
    expect(actualText).toBe(expectedText);
    const getTimes = (frames: FrameRow[]) => frames.map(([time]) => time - frames[0][0]);
    expectClose(getTimes(await readDataFrames(path)), getTimes(expected.frames[path]), {
      tolerance: 1e-6,
      scale: 'absolute',
    });
  });
});
