import { readdirSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Random, range } from '@mi/core';
import {
  findLogFiles,
  readDriveLog,
  readSignalLog,
  readText,
  streamDriveLog,
  streamSignalLog,
} from '@mi/io/node';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryDirectory, dataDirectory, getDataPath } from '../../../../test/environment';
import { expectClose, matchMiError } from '../../../../test/matchers';
import { buildCandump, createFrames, PLAIN_DBC } from '../builders/can';
import { NAN, writeFiles } from '../helpers';

const ROW_COUNT = 60_000;

/** Builds a 100 Hz log with a ramp, noise, and a 10 Hz signal that pauses from 200 s to 400 s. */
function buildLongLog(): string {
  const random = new Random(1);
  const rows = range(ROW_COUNT).map((row) => {
    const hasSpeed = row % 10 === 0 && (row <= 20_000 || row >= 40_000);
    return `${row / 100},${row / 20},${random.normal().toFixed(9)},${hasSpeed ? row / 1000 : ''}\n`;
  });
  return `time_s,steering_deg,yaw_rate_dps,speed_mps\n${rows.join('')}`;
}

describe('streamDriveLog', () => {
  const text = buildLongLog();

  test.each([100, 60])('interpolates correctly across block boundaries at %d Hz', async (sampleRate) => {
    const blocks = await Array.fromAsync(
      streamDriveLog(writeFiles({ 'a.csv': text })('a.csv'), { sampleRate }),
    );
    const concatenateSignal = (name: 'steeringAngle' | 'speed') =>
      blocks.flatMap(({ signals }) => [...(signals[name] ?? [])]).slice(0, -20);
    const times = range(blocks[0].totalSampleCount - 20).map((sample) => sample / sampleRate);
    expect(blocks.length).toBeGreaterThan(2);
    expectClose(
      concatenateSignal('steeringAngle'),
      times.map((time) => 5 * time),
    );
    expectClose(
      concatenateSignal('speed'),
      times.map((time) => (time > 200 && time < 400 ? NAN : time / 10)),
    );
  });

  test('yields blocks that concatenate to the result of readSignalLog', async () => {
    const path = writeFiles({ 'a.csv': text })('a.csv');
    const { signals } = await readSignalLog(path, { sampleRate: 60 });
    for await (const block of streamSignalLog(path, { sampleRate: 60 })) {
      for (const [name, values] of Object.entries(block.signals)) {
        expectClose(values, signals[name].subarray(block.firstSample, block.firstSample + values.length), {
          tolerance: 0,
        });
      }
    }
  });

  test('throws before the first block if the last row is invalid', async () => {
    const blocks = streamDriveLog(writeFiles({ 'a.csv': `${text}600,x,0,0\n` })('a.csv'));
    await expect(blocks.next()).rejects.toEqual(matchMiError('INVALID_FILE', `line ${ROW_COUNT + 2}: "x"`));
  });

  test('removes the temporary file of a large gzip log', async () => {
    const getPath = writeFiles({ 'a.csv.gz': gzipSync(text, { level: 1 }) });
    const temporaryDirectory = createTemporaryDirectory();
    vi.stubEnv('TMPDIR', temporaryDirectory);
    onTestFinished(() => void vi.unstubAllEnvs());
    for await (const { totalSampleCount } of streamDriveLog(getPath('a.csv.gz'))) {
      expect([totalSampleCount, readdirSync(temporaryDirectory).length]).toEqual([ROW_COUNT, 1]);
      break;
    }
    expect(readdirSync(temporaryDirectory)).toEqual([]);
  });

  test('reads a CAN log of several chunks', async () => {
    const getPath = writeFiles({
      'a.log': buildCandump(createFrames([256], Array(20_000).fill('7D00'))),
      'a.dbc': PLAIN_DBC,
    });
    const blocks = await Array.fromAsync(streamDriveLog(getPath('a.log'), { dbc: getPath('a.dbc') }));
    expectClose(
      blocks.flatMap(({ signals }) => [...(signals.steeringAngle ?? [])]),
      Array(20_000).fill(12.5),
    );
  });
});

describe('findLogFiles', () => {
  const FILES = Object.fromEntries(
    ['b/2/drive.CSV.gz', 'a.mf4', 'b/turns.csv', 'b/can.blf', '.cache/c.csv', 'notes.md'].map((name) => [
      name,
      '',
    ]),
  );

  test('searches directories recursively, and skips hidden and excluded files', async () => {
    const getPath = writeFiles(FILES);
    const paths = await findLogFiles([getPath()], { exclude: (path) => path.endsWith('turns.csv') });
    expect(paths).toEqual(['a.mf4', 'b/2/drive.CSV.gz'].map(getPath));
  });

  test('finds CAN logs if dbc is set', async () => {
    const getPath = writeFiles(FILES);
    expect(await findLogFiles([getPath()], { dbc: 'a.dbc' })).toEqual(['a.mf4', 'b/can.blf'].map(getPath));
  });

  test('lists each file once despite links and cycles', async () => {
    const getPath = writeFiles({ 'a/drive.csv': '' });
    symlinkSync(getPath(), getPath('a/loop'));
    expect(await findLogFiles([getPath(), getPath('a/loop/a/drive.csv')])).toEqual([getPath('a/drive.csv')]);
  });

  test('throws INVALID_INPUT for a directory without logs', async () => {
    await expect(findLogFiles([writeFiles({ 'a.log': '' })()])).rejects.toEqual(
      matchMiError('INVALID_INPUT', 'set dbc'),
    );
  });
});

test.each(['utf8', 'latin1', 'utf16le'] as const)('readText decodes %s', async (encoding) => {
  const text = 'the name of the café is in the list';
  expect(await readText(writeFiles({ 'a.txt': Buffer.from(text, encoding) })('a.txt'))).toBe(text);
});

describe.skipIf(!dataDirectory)('readDriveLog: public recordings', () => {
  const readLog = (name: string, options?: object) => readDriveLog(getDataPath('vehicle', name), options);

  test.each([
    ['kitti/00.csv', 10, 4541, 3],
    ['revs-track.csv', 100, 55_001, 3],
    ['kia-soul-1hz.csv', 1, 20_149, 3],
    ['bmw-austin.csv', 10, 3420, 2],
    ['racelogic.vbo', 100, 479, 3],
  ])('reads %s', async (name, sampleRate, sampleCount, signalCount) => {
    const log = await readLog(name);
    expect([log.sampleRate, Object.values(log.signals).map(({ length }) => length)]).toEqual([
      sampleRate,
      Array(signalCount).fill(sampleCount),
    ]);
  });

  test('requires a unit if the DBC declares speed in degrees', async () => {
    const options = { dbc: getDataPath('vehicle/logan/logan.dbc'), columns: { speed: 'SPEED_KPS' } };
    await expect(readLog('logan/candump.log', options)).rejects.toThrow(
      '"deg", which is not a unit of speed',
    );
    expect(
      (await readLog('logan/candump.log', { ...options, units: { speed: 'km/h' } })).signals.speed?.[0],
    ).toBe(0);
  });

  test("decodes frames to the publisher's signals", async () => {
    const units = { steeringTorque: 'N m' };
    const expected = await readLog('comma2k19/signals_10hz.csv', {
      units,
      columns: {
        steeringAngle: 1,
        steeringRate: 2,
        steeringTorque: 3,
        speed: 4,
        yawRate: 5,
        lateralAcceleration: 6,
      },
    });
    const actual = await readLog('comma2k19/candump.log', {
      units,
      sampleRate: 100,
      dbc: getDataPath('vehicle/comma2k19/toyota_rav4_2019.dbc'),
      columns: {
        steeringAngle: ['STEER_ANGLE_SENSOR.STEER_ANGLE', 'STEER_FRACTION'],
        steeringRate: 'STEER_RATE',
        steeringTorque: 'STEER_TORQUE_DRIVER',
        speed: 'SPEED',
        yawRate: 'YAW_RATE',
        lateralAcceleration: 'ACCEL_Y',
      },
    });
    for (const [signalIndex, values] of Object.values(expected.signals).entries()) {
      const decoded = Object.values(actual.signals)[signalIndex];
      const tolerance = 0.02 * (Math.max(...values) - Math.min(...values));
      expectClose(
        values.map((_, index) => decoded[10 * (index + 1)]),
        values,
        { tolerance, scale: 'absolute' },
      );
    }
  });
});
