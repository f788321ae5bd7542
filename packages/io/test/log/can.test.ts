import { type DriveLogOptions, loadDriveLog, loadSignalLog, parseDriveLog } from '@mi/io';
import { readDriveLog } from '@mi/io/node';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../../test/matchers';
import {
  buildAsc,
  buildBlf,
  buildCandump,
  buildCandumpDisplay,
  buildTrc,
  createFrames,
  type Frame,
  PLAIN_DBC,
  PLAIN_FRAMES,
} from '../builders/can';
import { buildBusLoggingMdf } from '../builders/mdf';
import { matchClose, NAN, toArrays, writeFiles } from '../helpers';

const PLAIN_SIGNALS = { steeringAngle: [12.5, 12.5, 12.5], speed: matchClose([10, 10, 10]) };

const parseFrames = (frames: Frame[], dbc: string, options?: DriveLogOptions) =>
  parseDriveLog(buildCandump(frames), { dbc, ...options });
const decodeFrames = (...args: Parameters<typeof parseFrames>) => toArrays(parseFrames(...args));

describe('loadDriveLog: CAN containers', () => {
  const toRelativeAsc = (text: string) =>
    text
      .replace('absolute', 'relative')
      .replace(/0\.\d00000(?= 1 {2}(10\d))/g, (_, id) => (id === '100' ? '0.1' : '0.0'));

  test.each(
    Object.entries({
      'candump -L': buildCandump(PLAIN_FRAMES),
      'candump -L with CAN FD and CR LF': buildCandump(PLAIN_FRAMES)
        .replaceAll('#', '##1')
        .replaceAll('\n', ' R\r\n'),
      'candump -tA': buildCandumpDisplay(
        PLAIN_FRAMES,
        (time) => `(2026-03-01 10:00:0${time.toFixed(6)})  can0`,
      ),
      'candump -ta -x': buildCandumpDisplay(
        PLAIN_FRAMES,
        (time) => `(${(1.7e9 + time).toFixed(6)})  can0  RX - -`,
      ),
      ASC: buildAsc(PLAIN_FRAMES),
      'ASC with CAN FD': buildAsc(PLAIN_FRAMES, true),
      'ASC with relative times': toRelativeAsc(buildAsc(PLAIN_FRAMES)),
      'ASC with symbolic names': buildAsc(PLAIN_FRAMES).replace(
        / 10(\d) (.*)/g,
        (_, digit, rest) => ` Engine ${rest} ID = ${256 + +digit}`,
      ),
      'ASC in base 10': buildAsc(PLAIN_FRAMES)
        .replace('hex', 'dec')
        .replace(/ 10(\d) /g, (_, digit) => ` ${256 + +digit} `)
        .replaceAll('7D 00', '125 0')
        .replaceAll('10 0E', '16 14'),
      ...Object.fromEntries(
        (['1.0', '1.1', '1.3', '2.0', '2.1'] as const).map((version) => [
          `TRC ${version}`,
          buildTrc(PLAIN_FRAMES, version),
        ]),
      ),
      BLF: buildBlf(PLAIN_FRAMES),
      'uncompressed BLF': buildBlf(PLAIN_FRAMES, { isCompressed: false, containerBytes: 77 }),
      'MDF with inline payloads': buildBusLoggingMdf(PLAIN_FRAMES, 'inline'),
      'MDF with a signal data block': buildBusLoggingMdf(PLAIN_FRAMES, 'signal data'),
      'unfinalized MDF': buildBusLoggingMdf(PLAIN_FRAMES, 'unfinalized'),
    }),
  )('reads %s', async (_, contents) => {
    const log = await loadDriveLog(contents, { dbc: PLAIN_DBC });
    expect([log.sampleRate, toArrays(log), log.notes]).toEqual([10, PLAIN_SIGNALS, []]);
  });

  test('pairs frames and payloads across the chunks of an unfinalized MDF', async () => {
    const payloads = Array.from(
      { length: 20_000 },
      (_, row) => (row % 251).toString(16).padStart(2, '0') + '00'.repeat(1 + (row % 3)),
    );
    const log = await loadDriveLog(buildBusLoggingMdf(createFrames([256], payloads), 'unfinalized'), {
      dbc: PLAIN_DBC,
    });
    expect(toArrays(log).steeringAngle.every((angle, row) => Math.round(10 * angle) === row % 251)).toBe(
      true,
    );
    expect(log.signals.steeringAngle).toHaveLength(20_000);
  });

  test('reads a truncated BLF up to its last container, with a note', async () => {
    const { signals, notes } = await loadDriveLog(buildBlf(PLAIN_FRAMES).subarray(0, -9), { dbc: PLAIN_DBC });
    expect([signals.steeringAngle?.length, notes]).toEqual([2, [expect.stringContaining('truncated')]]);
  });

  test.each([
    ['signature', 0, '"LOBJ" at byte 0 of a container, got 0x07000000'],
    ['size', 8, 'must be from 16 to 67108864 bytes, got 7'],
  ])('throws INVALID_FILE with the invalid %s of a BLF object', async (_, fieldOffset, message) => {
    const bytes = Buffer.from(buildBlf(PLAIN_FRAMES, { isCompressed: false }));
    const objectOffset = bytes.indexOf('LOBJ', bytes.indexOf('LOBJ') + 1);
    bytes.writeUInt32LE(7, objectOffset + fieldOffset);
    await expect(loadDriveLog(bytes, { dbc: PLAIN_DBC })).rejects.toEqual(
      matchMiError('INVALID_FILE', message),
    );
  });

  test('skips a truncated line, with a note', () => {
    const { notes } = parseDriveLog(`${buildCandump(PLAIN_FRAMES)}(1700000000.3) can0 100#7D0`, {
      dbc: PLAIN_DBC,
    });
    expect(notes).toEqual([expect.stringContaining('line 7')]);
  });

  test.each([buildCandump, buildAsc, buildBlf])('throws INVALID_OPTION without a DBC (%#)', async (build) => {
    await expect(loadDriveLog(build(PLAIN_FRAMES))).rejects.toEqual(
      matchMiError('INVALID_OPTION', 'set dbc'),
    );
  });

  const TWO_BUSES = [
    ...createFrames([256], ['7D00', '7D00']).map((frame) => ({ ...frame, bus: 1 })),
    { time: 0.1, id: 256, payload: '0000', bus: 2 },
  ];

  test.each([buildCandump, buildBlf])('requires bus for a message on two buses (%#)', async (build) => {
    await expect(loadDriveLog(build(TWO_BUSES), { dbc: PLAIN_DBC })).rejects.toEqual(
      matchMiError('AMBIGUOUS_INPUT', 'set bus'),
    );
    expect(toArrays(await loadDriveLog(build(TWO_BUSES), { dbc: PLAIN_DBC, bus: 'can1' }))).toEqual({
      steeringAngle: [12.5, 12.5],
    });
  });
});

describe('parseDriveLog: DBC', () => {
  test('decodes both byte orders, signs, floats, multiplexors and extended frames', () => {
    const dbc = `BO_ 37 STEER: 8 ECU
 SG_ STEER_ANGLE : 3|12@0- (1.5,0) [-500|500] "deg" X
// SG_ STEER_ANGLE : 0|8@1+ (1,0) [0|1] "" X
 SG_ YAW_RATE : 20|10@1+ (0.25,-128) [0|0] "deg/s" X
BO_ 2147483685 LONG: 12 ECU
 SG_ PAGE M : 0|8@1+ (1,0) [0|0] "" X
 SG_ SPEED m2 : 64|32@1- (1,0) [0|0] "m/s" X
SIG_VALTYPE_ 2147483685 SPEED : 1;`;
    const log = `(10.000) can0 025#0FFE4020
(10.000) can0 00000025##1020000000000000000004841
(10.050) can0 00000025##1010000000000000000000000
(10.060) can0 025#R
(10.100) can0 00000025##1020000000000000000005841
 (10.100)  can0  025   [4]  00 03 C0 1F`;
    expect(toArrays(parseDriveLog(log, { dbc }))).toEqual({
      steeringAngle: [-3, 4.5],
      speed: [12.5, 13.5],
      yawRate: [1, -1],
    });
  });

  test.each(
    Object.entries({
      'a bare multiplexor mark':
        'BO_ 600 Other: 8 X\n SG_ Page m : 0|2@1+ (1,0) [0|3] "" X\n SG_ Level m0 : 2|6@1+ (1,0) [0|63] "" X',
      'a malformed unused message': 'BO_ 600\n SG_ Speed : 0|@1+ (1,) "m/s"\nBO_ x',
      'a multi-packet message': 'BO_ 601 Long: 200 X\n SG_ Late : 1584|8@1+ (1,0) [0|0] "" X',
      'a multi-line comment':
        'CM_ "Example:\nBO_ 256 Steering: 8 X\n SG_ YawRate : 0|8@1- (1,0) [0|0] \\"deg/s\\" X\n";',
      'an unused message with the same signal name':
        'BO_ 5 Absent: 8 X\n SG_ VehicleSpeed : 0|8@1+ (1,0) [0|0] "mph" X',
    }),
  )('reads a DBC with %s', (_, extra) => {
    expect(decodeFrames(PLAIN_FRAMES, `${extra}\n${PLAIN_DBC}`)).toEqual(PLAIN_SIGNALS);
  });

  test('throws INVALID_FILE for a malformed signal that is read', () => {
    expect(() => parseFrames(PLAIN_FRAMES, PLAIN_DBC.replace('0|16@1-', '0'))).toThrow(
      matchMiError('INVALID_FILE', 'line 3 of the DBC'),
    );
  });

  test('throws INVALID_FILE if no frame is in the DBC', () => {
    expect(() => parseFrames(createFrames([5], ['00']), PLAIN_DBC)).toThrow(
      matchMiError('INVALID_FILE', 'none of the messages'),
    );
  });

  test('matches a 29-bit identifier that lacks the extended flag', () => {
    const frames = createFrames([0x10240000], ['7D00', '7D00']);
    expect(decodeFrames(frames, PLAIN_DBC.replace('256', '270794752'))).toEqual({
      steeringAngle: [12.5, 12.5],
    });
  });

  test.each([undefined, 'SteeringWheelAngleMeasuredAtColumnSensor', 'SteeringWheelAngleMeasuredAtColu'])(
    'finds a long name by %s',
    (steeringAngle) => {
      const name = 'SteeringWheelAngleMeasuredAtColu';
      const dbc = `${PLAIN_DBC.replace('SteeringAngle', name)}BA_ "SystemSignalLongSymbol" SG_ 256 ${name} "${name}mnSensor";`;
      expect(parseFrames(PLAIN_FRAMES, dbc, { columns: { steeringAngle } }).columns.steeringAngle).toEqual([
        { name: `Steering.${name}mnSensor`, unit: 'deg' },
      ]);
    },
  );

  test('does not detect a steering command as the steering angle', () => {
    expect(
      Object.keys(decodeFrames(PLAIN_FRAMES, PLAIN_DBC.replace('SteeringAngle', 'SteeringAngleCmd'))),
    ).toEqual(['speed']);
  });

  test('reads a DBC file in Windows-1252', async () => {
    const getPath = writeFiles({
      'a.log': buildCandump(PLAIN_FRAMES),
      'a.dbc': Buffer.from(PLAIN_DBC.replace('deg', '°'), 'latin1'),
    });
    expect(toArrays(await readDriveLog(getPath('a.log'), { dbc: getPath('a.dbc') }))).toEqual(PLAIN_SIGNALS);
  });

  const UNSIGNED_DBC = 'BO_ 256 Steering: 8 X\n SG_ SteeringAngle : 0|13@1+ (0.1,0) [0|800] "deg" X\n';
  const SIGNED_FRAMES = createFrames([256], ['8403', '8423']);

  test('reads error codes from a value table as NaN, with a note', () => {
    const log = parseFrames(
      createFrames([256], ['0000', 'FF1F', 'FE1F', '0000']),
      `${UNSIGNED_DBC}VAL_ 256 SteeringAngle 8191 "Error"\n 8190 "Init" 0 "No error" ;`,
    );
    expect(toArrays(log).steeringAngle).toEqual([0, NAN, NAN, 0]);
    expect(log.notes).toContainEqual(expect.stringContaining('in 2 frames'));
  });

  test('keeps the "fault" state of a status signal', async () => {
    const dbc = 'BO_ 256 A: 8 X\n SG_ State : 0|2@1+ (1,0) [0|3] "" X\nVAL_ 256 State 1 "Fault" 3 "SNA" ;';
    expect(
      toArrays(await loadSignalLog(buildCandump(createFrames([256], ['00', '01', '03'])), { dbc })),
    ).toEqual({ State: [0, 1, NAN] });
  });

  test.each([
    ['SteeringAngleSign', '', {}, [90, -90]],
    ['VZ_SteeringAngle', '', {}, [90, -90]],
    ['SteeringAngle_Dir', 'VAL_ 256 SteeringAngle_Dir 0 "Right" 1 "Left" ;', {}, [-90, 90]],
    ['Flag', '', { signs: { steeringAngle: 'Flag' } }, [90, -90]],
  ])('applies the sign signal %s', (name, valueTable, options, expected) => {
    const dbc = `${UNSIGNED_DBC} SG_ ${name} : 13|1@1+ (1,0) [0|1] "" X\n${valueTable}`;
    expect(decodeFrames(SIGNED_FRAMES, dbc, options).steeringAngle).toEqual(expected);
  });

  test('notes an unsigned steering angle without a sign signal', () => {
    expect(parseFrames(SIGNED_FRAMES, UNSIGNED_DBC).notes).toEqual([
      expect.stringContaining('set signs.steeringAngle'),
    ]);
  });
});

describe('parseDriveLog: J1939', () => {
  const MESSAGES = `BO_ 2565868030 VDC2: 8 X
 SG_ SteeringWheelAngle : 0|16@1+ (0.0009765625,-31.374) [-31.374|31.374] "rad" X
BO_ 2566844926 CCVS1: 8 X
 SG_ WheelBasedVehicleSpeed : 8|16@1+ (0.00390625,0) [0|250.996] "km/h" X
`;
  const DBC = `${MESSAGES}BA_ "ProtocolType" "J1939";`;

  test.each([DBC, MESSAGES])('matches by PGN at any priority and source address (%#)', (dbc) => {
    const frames = createFrames([0x0cf0090b, 0x18fef100], Array(2).fill(['7F7E', 'FF0024']));
    expect(decodeFrames(frames, dbc)).toEqual({
      steeringAngle: matchClose([14.33, 14.33], 2),
      speed: matchClose([10, 10]),
    });
  });

  test('reads values whose high byte exceeds 0xFA as NaN', () => {
    const { steeringAngle } = decodeFrames(
      createFrames([0x18f0090b], ['7F7E', 'FFFF', '00FE', '00FB', 'FFFA']),
      DBC,
    );
    expect(steeringAngle.map(Number.isNaN)).toEqual([false, true, true, true, false]);
  });

  test('ignores a second sender that lacks the parameter', () => {
    const frames = createFrames([0x18fef117, 0x18fef100], Array(3).fill(['FFFFFF', 'FF0024']));
    expect(
      decodeFrames(
        frames.map((frame, index) => ({ ...frame, time: index / 20 })),
        DBC,
        { sampleRate: 10 },
      ).speed.slice(1),
    ).toEqual(matchClose([10, 10]));
  });

  test('does not match a non-J1939 extended identifier by PGN', () => {
    expect(() =>
      parseFrames(createFrames([0x10240001], ['7D00']), PLAIN_DBC.replace('256', '2418278400')),
    ).toThrow('none of the messages');
  });
});
