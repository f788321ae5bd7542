import { gzipSync } from 'node:zlib';
import { parse } from '@foxglove/rosmsg';
import { MessageWriter as Ros1Writer } from '@foxglove/rosmsg-serialization';
import { MessageWriter as Ros2Writer } from '@foxglove/rosmsg2-serialization';
import { getUnitNames, inspectLog, loadDriveLog, loadSignalLog, parseDriveLog } from '@mi/io';
import { parquetWriteBuffer } from 'hyparquet-writer';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../../test/matchers';
import { buildBlf, buildCandump, PLAIN_DBC, PLAIN_FRAMES } from '../builders/can';
import { buildMcap, createJsonTopic } from '../builders/mcap';
import { buildMeasuredMdf } from '../builders/mdf';
import { matchClose, NAN, toArrays } from '../helpers';

describe('loadDriveLog: MDF measurements', () => {
  test.each([false, true])('converts and aligns channel groups (compressed: %s)', async (isCompressed) => {
    const log = await loadSignalLog(buildMeasuredMdf({ isCompressed }), {
      signals: ['steeringAngle', 'speed', 'Gear'],
    });
    expect(log).toMatchObject({ sampleRate: 10, segments: [{ start: 0, clock: 5 }] });
    expect(toArrays(log)).toEqual({
      steeringAngle: [0, 1, NAN, 3, 4],
      speed: matchClose([10, 15, 20, NAN, NAN]),
      Gear: [1, 1, 1, 1, 1],
    });
  });

  test('keeps an invalid sample as NaN in a channel with a lookup table', async () => {
    const log = await loadDriveLog(buildMeasuredMdf({ hasLookupTable: true }));
    expect(toArrays(log).steeringAngle).toEqual([0, 1, NAN, 3, 4]);
  });

  test('throws UNSUPPORTED_FORMAT for MDF 3', async () => {
    const bytes = Buffer.from(buildMeasuredMdf());
    bytes.write('3.30', 8);
    await expect(loadDriveLog(bytes)).rejects.toEqual(matchMiError('UNSUPPORTED_FORMAT', '"3.30"'));
  });
});

describe('loadDriveLog: MCAP', () => {
  const topics = [
    createJsonTopic(
      '/steering',
      [1, 2, 3].map((steeringAngle) => ({ steeringAngle, status: { gear: 4 } })),
    ),
    createJsonTopic(
      '/wheels',
      [36, 72, 36].map((value) => ({ speed_kph: value, name: 'front' })),
    ),
  ];

  test.each([undefined, 'zstd', 'lz4'] as const)(
    'reads JSON topics with compression %s',
    async (compression) => {
      expect(toArrays(await loadDriveLog(await buildMcap(topics, compression)))).toEqual({
        steeringAngle: [1, 2, 3],
        speed: matchClose([10, 20, 10]),
      });
    },
  );

  test('reads a nested field by its qualified name', async () => {
    const name = '/steering.status.gear';
    expect(toArrays(await loadSignalLog(await buildMcap(topics), { signals: [name] }))).toEqual({
      [name]: [4, 4, 4],
    });
  });

  test.each([
    ['ros1', 'ros1msg', Ros1Writer],
    ['cdr', 'ros2msg', Ros2Writer],
  ])('reads the yaw rate of a %s IMU message', async (messageEncoding, encoding, Writer) => {
    const definition = `geometry_msgs/Vector3 angular_velocity\n${'='.repeat(80)}\nMSG: geometry_msgs/Vector3\nfloat64 x\nfloat64 y\nfloat64 z`;
    const writer = new Writer(parse(definition, { ros2: encoding === 'ros2msg' }));
    const messages = [0, Math.PI].map((z) => writer.writeMessage({ angular_velocity: { x: 0, y: 0, z } }));
    const schema = { name: 'sensor_msgs/Imu', encoding, data: Buffer.from(definition) };
    expect(
      toArrays(await loadDriveLog(await buildMcap([{ name: '/imu', messageEncoding, schema, messages }]))),
    ).toEqual({ yawRate: matchClose([0, 180]) });
  });

  test('reads Protobuf messages, including fields that are 0', async () => {
    const { root } = protobuf.parse(
      'syntax = "proto3"; package car; message State { double speed = 1; int64 odometer = 2; }',
    );
    const data = descriptor.FileDescriptorSet.encode((root as any).toDescriptor('proto3')).finish();
    const messages = [0, 5].map((value) =>
      root.lookupType('car.State').encode({ speed: value, odometer: value }).finish(),
    );
    const topic = {
      name: '/state',
      messageEncoding: 'protobuf',
      schema: { name: 'car.State', encoding: 'protobuf', data },
      messages,
    };
    expect(toArrays(await loadSignalLog(await buildMcap([topic])))).toEqual({
      speed: [0, 5],
      odometer: [0, 5],
    });
  });

  test('skips a topic of an unknown encoding, with a note', async () => {
    const { notes } = await loadDriveLog(
      await buildMcap([...topics, { name: '/other', messageEncoding: 'cbor', messages: [] }]),
    );
    expect(notes).toEqual([expect.stringContaining('"/other" is skipped')]);
  });
});

describe('loadDriveLog: Parquet', () => {
  test.each([
    ['time_s', [5, 5.1, 5.2, 5.3, 5.4]],
    ['recorded', [0, 1, 2, 3, 4].map((row) => new Date(1.7e12 + 100 * row))],
    ['time', [0, 1, 2, 3, 4].map((row) => `2024-01-31T10:00:00.${row}Z`)],
  ])('reads row groups with the time column "%s"', async (name, data) => {
    const columnData = [
      { name, data },
      { name: 'yaw_rate_dps', data: [1.5, 2, null, 4, 5] },
      { name: 'driver', data: [...'abcde'] },
    ];
    const log = await loadSignalLog(parquetWriteBuffer({ columnData, rowGroupSize: 2 }));
    expect([log.sampleRate, toArrays(log)]).toEqual([10, { yaw_rate_dps: [1.5, 2, NAN, 4, 5] }]);
  });
});

describe('parseDriveLog: JSON Lines', () => {
  const formatLines = (...records: object[]) =>
    records.map((record) => `${JSON.stringify(record)}\n`).join('');

  test('reads standard keys in standard units, and null as a dropout', () => {
    const text = formatLines({ time: 0, yawRate: 1 }, { time: 1, yawRate: null }, { time: 2, yawRate: 3 });
    expect(toArrays(parseDriveLog(text))).toEqual({ yawRate: [1, NAN, 3] });
  });

  test('reads keys with units that first occur in later lines', () => {
    const records = [0, 1, 2, 3].map((row) => ({
      timestamp: `2024-01-31T10:00:00.${row}Z`,
      [row % 2 ? 'speed_kph' : 'yaw_rate_dps']: 36,
    }));
    expect(toArrays(parseDriveLog(formatLines(...records)))).toEqual({
      speed: matchClose([10, 10]),
      yawRate: [36, 36],
    });
  });

  test("skips comments, and reads Python's NaN as a dropout", () => {
    expect(toArrays(parseDriveLog('# log\n{"time": 0, "speed": NaN}\n{"time": 1, "speed": 2}'))).toEqual({
      speed: [NAN, 2],
    });
  });

  test('throws INVALID_FILE with the number of a line that is not JSON', () => {
    expect(() => parseDriveLog('{"time":0,"speed":1}\n\n{"time"')).toThrow(
      matchMiError('INVALID_FILE', 'line 3'),
    );
  });
});

describe('loadDriveLog: gzip', () => {
  const compressed = gzipSync(buildCandump(PLAIN_FRAMES));

  test('reads a compressed log', async () => {
    expect(toArrays(await loadDriveLog(compressed, { dbc: PLAIN_DBC })).steeringAngle).toEqual([
      12.5, 12.5, 12.5,
    ]);
  });

  test('throws INVALID_FILE for a truncated file', async () => {
    await expect(loadDriveLog(compressed.subarray(0, -12))).rejects.toEqual(
      matchMiError('INVALID_FILE', 'truncated'),
    );
  });

  test('throws LIMIT_EXCEEDED for an extreme compression ratio', async () => {
    await expect(loadDriveLog(gzipSync(Buffer.alloc(2e7)))).rejects.toEqual(matchMiError('LIMIT_EXCEEDED'));
  });

  test.each([compressed, buildBlf(PLAIN_FRAMES)])(
    'parseDriveLog throws UNSUPPORTED_FORMAT for binary input, and refers to loadDriveLog (%#)',
    (bytes) => {
      expect(() => parseDriveLog(bytes)).toThrow(matchMiError('UNSUPPORTED_FORMAT', 'loadDriveLog'));
    },
  );
});

describe('loadSignalLog', () => {
  const TEXT = 'time_s,Left turn,speed,Yaw (rad/s),note,a,a\n0,0,36,1,x,1,2\n1,1,72,2,y,3,4\n';

  test('reads all numeric columns under their headers by default', async () => {
    expect(toArrays(await loadSignalLog(TEXT))).toEqual({
      'Left turn': [0, 1],
      speed: [36, 72],
      'Yaw (rad/s)': [1, 2],
      'a#1': [1, 3],
      'a#2': [2, 4],
    });
  });

  test('reads the same values when the default names are requested', async () => {
    const log = await loadSignalLog(TEXT);
    expect((await loadSignalLog(TEXT, { signals: Object.keys(log.signals) })).signals).toEqual(log.signals);
  });

  test('renames, converts and scales requested signals', async () => {
    const options = {
      signals: ['indicator', 'speed'],
      columns: { indicator: 'left_turn' },
      units: { speed: 'km/h' },
      scale: { indicator: 2 },
    };
    expect(toArrays(await loadSignalLog(TEXT, options))).toEqual({
      indicator: [0, 2],
      speed: matchClose([10, 20]),
    });
  });

  test('reads all signals that occur in a CAN log, in their own units', async () => {
    const log = await loadSignalLog(buildCandump(PLAIN_FRAMES), {
      dbc: `${PLAIN_DBC}BO_ 5 Absent: 8 X\n SG_ Gear : 0|8@1+ (1,0) [0|0] "" X`,
    });
    expect(toArrays(log)).toEqual({ SteeringAngle: [12.5, 12.5, 12.5], VehicleSpeed: [36, 36, 36] });
  });

  test('throws INVALID_FILE with the available names for an unknown signal', async () => {
    await expect(loadSignalLog(TEXT, { signals: ['gear'] })).rejects.toEqual(
      matchMiError('INVALID_FILE', /"gear" among .*"Left turn"/),
    );
  });
});

describe('inspectLog', () => {
  test('lists columns and detected signals with their units and signs', async () => {
    expect(
      await inspectLog('Time (ms),Steering,Lateral Gs,Driver\n0,9,-0.2,a\n100,-9,0.2,a\n'),
    ).toMatchObject({
      format: 'CSV',
      columns: [
        { name: 'Time (ms)' },
        { name: 'Steering', isNumeric: true },
        { name: 'Lateral Gs' },
        { name: 'Driver', isNumeric: false },
      ],
      time: { column: 'Time (ms)', unit: 'ms' },
      signals: {
        steeringAngle: { column: 'Steering', unit: undefined, sign: 1 },
        lateralAcceleration: { unit: 'g', sign: -1 },
      },
    });
  });

  test('does not throw if no signal is detected', async () => {
    expect(await inspectLog('a,b\n1,2\n')).toMatchObject({
      columns: [{ name: 'a' }, { name: 'b' }],
      time: undefined,
      signals: {},
    });
  });

  test('lists the signals that occur in a CAN log', async () => {
    const { columns } = await inspectLog(buildBlf(PLAIN_FRAMES.filter(({ id }) => id === 257)), {
      dbc: PLAIN_DBC,
    });
    expect(columns).toEqual([{ name: 'VehicleSpeed', unit: 'km/h', isNumeric: true }]);
  });
});

test('getUnitNames lists the standard unit first', () => {
  expect(getUnitNames('yawRate')).toEqual(['deg/s', 'rad/s']);
});
