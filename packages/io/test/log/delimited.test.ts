import { Random, range } from '@mi/core';
import { type DriveLogOptions, formatDriveLog, parseDriveLog } from '@mi/io';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../../test/matchers';
import { matchClose, NAN, toArrays } from '../helpers';

const parseSignals = (contents: string | Uint8Array, options?: DriveLogOptions) =>
  toArrays(parseDriveLog(contents, options));
const parseYawRate = (text: string, options?: DriveLogOptions) => parseSignals(text, options).yawRate;
const buildYawLog = (...rows: (string | number)[][]) => ['time_s,yaw_rate_dps', ...rows].join('\n');

describe('parseDriveLog: columns and units', () => {
  test.each([
    ['Speed (MPH)', 'speed', 0.44704],
    ['speedKph', 'speed', 1 / 3.6],
    ['vehicle_speed_m_s', 'speed', 1],
    ['Yaw Rate [°/s]', 'yawRate', 1],
    ['yaw_rate_rad_per_s', 'yawRate', 180 / Math.PI],
    ['Lateral Gs', 'lateralAcceleration', 9.80665],
    ['ay (m/s²)', 'lateralAcceleration', 1],
    ['Steering torque (N·m)', 'steeringTorque', 1],
    ['steering_deg', 'steeringAngle', 1],
    ['steering_wheel_speed_deg_s', 'steeringRate', 1],
  ])('detects the signal and unit of "%s"', (header, signal, factor) => {
    expect(parseSignals(`time_ms,${header}\n0,1\n50,2\n`)).toEqual({
      [signal]: matchClose([factor, 2 * factor]),
    });
  });

  test('reads a title, a row of units and decimal commas', () => {
    expect(parseYawRate('Test drive\n\nTime;Yaw rate\nms;deg/s\n0;1,5\n100;2,5\n\n200;3,5\n')).toEqual([
      1.5, 2.5, 3.5,
    ]);
  });

  test.each(['latin1', 'utf8', 'utf16le'] as const)('reads units encoded as %s', (encoding) => {
    const text = `${encoding === 'utf16le' ? '\ufeff' : ''}Time (s),Steering (°),Lateral (m/s²)\n0,90,1\n0.1,90,1\n`;
    expect(parseSignals(Buffer.from(text, encoding))).toEqual({
      steeringAngle: [90, 90],
      lateralAcceleration: [1, 1],
    });
  });

  test.each([
    [
      'AiM',
      '"Format","AIM"\n\n"Time","GPS_Speed","LatAcc",\n"Time","GPS_Speed","LatAcc",\n"sec","km/h","g",\n"","1","2",\n',
      36,
    ],
    ['RaceChrono', 'Session\nFormat,3\n\ntimestamp,speed,lateral_acc\nunix time,m/s,G\n,100: gps,calc', 10],
  ])('reads the multi-row header of %s', (_, header, speed) => {
    const log = parseDriveLog([header, ...range(20).map((row) => `${row / 10},${speed},0.25`)].join('\n'));
    expect(log.sampleRate).toBe(10);
    expect(toArrays(log)).toEqual({
      speed: matchClose(Array(20).fill(10)),
      lateralAcceleration: matchClose(Array(20).fill(2.45), 2),
    });
  });

  test('skips a header that is repeated in the middle', () => {
    expect(parseYawRate(buildYawLog([0, 1], [1, 2], ['time_s,yaw_rate_dps'], [2, 3]))).toEqual([1, 2, 3]);
  });

  const UNITLESS = 'time_s,speed,yaw_rate_dps\n0,36,1\n1,72,2\n';

  test('omits a column without a unit, with a note', () => {
    const { signals, notes } = parseDriveLog(UNITLESS);
    expect(Object.keys(signals)).toEqual(['yawRate']);
    expect(notes).toEqual([expect.stringContaining('set units.speed')]);
  });

  test('takes a missing unit from the options', () => {
    expect(parseSignals(UNITLESS, { units: { speed: 'km/h' } }).speed).toEqual(matchClose([10, 20]));
  });

  test.each(['speed', 'v_cm_s', 'v (deg)', 'v_0.01_kph'])(
    'throws AMBIGUOUS_INPUT if "%s" is requested as speed',
    (header) => {
      expect(() => parseDriveLog(`time_s,${header}\n0,1\n1,2\n`, { columns: { speed: header } })).toThrow(
        matchMiError('AMBIGUOUS_INPUT', 'units.speed'),
      );
    },
  );

  const DUPLICATES = 'time_s,speed_mps,a_dps,a_dps\n0,9,1,10\n1,9,2,20\n';

  test('sums and scales the requested columns, and reads no others', () => {
    const options = { columns: { yawRate: ['a_dps#1', 3] }, scale: { yawRate: -1 } };
    expect(parseSignals(DUPLICATES, options)).toEqual({ yawRate: [-11, -22] });
  });

  test('throws AMBIGUOUS_INPUT for a duplicate column name', () => {
    expect(() => parseDriveLog(DUPLICATES, { columns: { yawRate: 'a_dps' } })).toThrow(
      matchMiError('AMBIGUOUS_INPUT', '"a_dps#1" or "a_dps#2"'),
    );
  });

  test('notes signals of opposite signs', () => {
    expect(parseDriveLog('time_s,yaw_rate_dps,lat_g\n0,9,-0.2\n1,-9,0.2\n').notes).toEqual([
      expect.stringContaining('opposite signs'),
    ]);
  });

  test.each([
    [0, 1],
    [1, -1],
  ])('applies a sign column of %d and %d', (positive, negative) => {
    const text = `time_s,SteeringAngle (deg),SteeringAngleSign\n0,5,${positive}\n1,7,${negative}\n`;
    expect(parseSignals(text).steeringAngle).toEqual([5, -7]);
  });

  test('reads an impossible speed as NaN, with a note', () => {
    const log = parseDriveLog('Time (s),GPS Speed(km/h)\n0,36\n1,120000\n2,36\n');
    expect(toArrays(log).speed).toEqual(matchClose([10, NAN, 10]));
    expect(log.notes).toEqual([expect.stringContaining('impossible for speed, such as 120000 km/h')]);
  });

  test.each([
    ['1', true],
    ['1.0', true],
    ['TRUE', true],
    ['0', undefined],
  ])('reads %s in a column "simulated" as %s', (flag, expected) => {
    const rows = [0, 0.1, 0.2].map((time) => `${time},5,${flag}`);
    expect(parseDriveLog(['time_s,yaw_rate_dps,Simulated', ...rows].join('\n')).simulated).toBe(expected);
  });
});

describe('parseDriveLog: time', () => {
  test.each([
    ['t', 0, 0.1],
    ['timestamps', 12.5, 0.1],
    ['timestamp', 1.7e12, 100],
    ['timestamp', 1.7e15, 1e5],
  ])('infers the unit of "%s" from %d in steps of %d', (name, start, step) => {
    const { sampleRate, notes } = parseDriveLog(
      `${name},yaw_rate_dps\n${range(5)
        .map((row) => `${start + row * step},1\n`)
        .join('')}`,
    );
    expect(sampleRate).toBe(10);
    expect(notes).toEqual([expect.stringContaining('has no unit')]);
  });

  test("prefers Torque's device time to its GPS time", () => {
    const rows = range(5).map(
      (row) => `Wed Jan 01 10:00:00 GMT+01:00 2020,01-Jan-2020 10:00:0${row}.250,36\n`,
    );
    const log = parseDriveLog(`GPS Time, Device Time,GPS Speed(km/h)\n${rows.join('')}`);
    expect([log.sampleRate, toArrays(log).speed]).toEqual([1, matchClose(Array(5).fill(10))]);
  });

  test('interpolates irregular rows', () => {
    const random = new Random(1);
    const times = range(200).map((row) => (row === 0 ? 0 : row / 10 + 0.06 * random.uniform()));
    const yawRate = parseYawRate(buildYawLog(...times.map((time) => [1.7e9 + time, time])), {
      sampleRate: 10,
    });
    expect(yawRate).toEqual(
      matchClose(
        range(200).map((sample) => sample / 10),
        1.7,
      ),
    );
  });

  test.each([30, 29.97, 12.5, 128])('keeps the rate and the rows of rounded times at %d Hz', (rate) => {
    const log = parseDriveLog(buildYawLog(...range(1500).map((row) => [(row / rate).toFixed(4), row])));
    expect([log.sampleRate, toArrays(log).yawRate]).toEqual([rate, range(1500)]);
  });

  test('averages over each period at a lower sampleRate, without a time shift', () => {
    const rows = range(101).map((row) => [
      row / 100,
      row === 70 ? '' : row + 5 * Math.cos(0.2 * Math.PI * row),
    ]);
    expect(parseYawRate(buildYawLog(...rows), { sampleRate: 10 }).slice(1, -1)).toEqual(
      matchClose([10, 20, 30, 40, 50, 60, NAN, 80, 90]),
    );
  });

  test('interpolates a missing row, but not a long gap or an empty cell', () => {
    const rows = [0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 17, 18].map((tenth) => [
      tenth / 10,
      tenth === 6 ? '' : tenth,
    ]);
    const expected = range(19).map((tenth) => (tenth === 6 || (tenth > 12 && tenth < 17) ? NAN : tenth));
    expect(parseYawRate(buildYawLog(...rows), { maxGap: 0.25 })).toEqual(matchClose(expected));
  });

  test('aligns signals that are on separate rows', () => {
    const text = 'time_s,yaw_rate_dps,speed_mps\n0,0,\n0.05,,1\n0.1,2,\n0.15,,3\n0.2,4,\n0.25,,5\n';
    expect(parseSignals(text)).toEqual({ yawRate: [0, 2, 4], speed: matchClose([1, 2, 4]) });
  });

  test('concatenates declared segments with a gap', () => {
    const log = parseDriveLog('trip,time_s,yaw_rate_dps\na,5,1\na,6,2\nb,2,3\nb,3,4\n');
    expect(toArrays(log).yawRate).toEqual([1, 2, NAN, NAN, 3, 4]);
    expect(log.segments).toEqual([
      { start: 0, end: 1, clock: 5 },
      { start: 4, end: 5, clock: 2 },
    ]);
  });

  test('notes skipped rows separately for each cause', () => {
    const rows = range(20).map((row) => [row / 10, 1]);
    expect(parseDriveLog(buildYawLog(...rows, [1.85, 1], ['', 1])).notes).toEqual([
      '1 of 22 rows are out of order, and are skipped',
      '1 of 22 rows have no time, and are skipped',
    ]);
  });

  test('starts a segment at a clock reset', () => {
    expect(parseYawRate(buildYawLog([0, 1], [1, 2], [0, 3], [1, 4]))).toEqual([1, 2, NAN, NAN, 3, 4]);
  });

  test('unwraps a time of day at midnight', () => {
    expect(parseYawRate('time,yaw_rate_dps\n23:59:59,1\n00:00:00,2\n00:00:01,3\n')).toEqual([1, 2, 3]);
  });

  test('spaces rows without times by sampleRate', () => {
    expect(parseYawRate('yaw_rate_dps\n1\n2\n', { sampleRate: 50 })).toEqual([1, 2]);
  });
});

describe('parseDriveLog: errors', () => {
  test.each([
    ['an empty file', '', 'INVALID_FILE', 'file is empty'],
    ['unknown columns', 'a,b\n1,2\n', 'INVALID_FILE', 'set columns'],
    ['a missing time column', 'yaw_rate_dps\n1\n', 'INVALID_FILE', 'no time column'],
    ['an unknown time unit', 't,yaw_rate_dps\n0,1\n10,2\n', 'AMBIGUOUS_INPUT', 'set units.time'],
    ['a header without rows', buildYawLog(), 'INSUFFICIENT_DATA', 'no rows'],
    ['text in a signal', buildYawLog([0, 1], [1, 'fast']), 'INVALID_FILE', 'line 3: "fast"'],
    [
      'a decreasing time',
      buildYawLog([0, 1], [5, 1], [6, 1], [3, 1]),
      'INVALID_FILE',
      'line 5: time decreases from 6 s to 3 s',
    ],
    ['duplicate times', buildYawLog([0, 1], [0, 2], [0, 3], [1, 4]), 'AMBIGUOUS_INPUT', 'the same time'],
    [
      'a corrupt time',
      buildYawLog(...range(20).map((row) => [row, 1]), [1e12, 1]),
      'LIMIT_EXCEEDED',
      'line 22: time jumps',
    ],
    ['candump without times', 'can0  025   [2]  00 10\n', 'UNSUPPORTED_FORMAT', 'candump -L'],
    ['a DBC file', 'VERSION ""\nBO_ 1 A: 8 X\n', 'UNSUPPORTED_FORMAT', 'this is a DBC file'],
    [
      'an EDF file',
      `${'0'.padEnd(168)}31.01.2410.31.37`,
      'UNSUPPORTED_FORMAT',
      'EDF or BDF file, not a vehicle log',
    ],
    [
      'a PNG',
      Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'),
      'UNSUPPORTED_FORMAT',
      'PNG, not a vehicle log',
    ],
    [
      'a spreadsheet',
      Buffer.from('504b03041400060008000000', 'hex'),
      'UNSUPPORTED_FORMAT',
      'ZIP archive or an Office document',
    ],
    ['a web page', '<!DOCTYPE html>\n<title>"404</title>', 'UNSUPPORTED_FORMAT', 'an HTML page'],
    [
      'unknown binary data',
      Uint8Array.from(range(200), (index) => (index * 37) % 11),
      'UNSUPPORTED_FORMAT',
      'binary file',
    ],
  ] as const)('rejects %s', (_, contents, code, message) => {
    expect(() => parseDriveLog(contents)).toThrow(matchMiError(code, message));
  });

  test('throws UNKNOWN_OPTION for a signal that is not standard', () => {
    expect(() => parseDriveLog(buildYawLog(), { columns: { gear: 'a' } } as never)).toThrow(
      matchMiError('UNKNOWN_OPTION', 'columns.gear'),
    );
  });
});

describe('parseDriveLog: VBO', () => {
  const buildVbo = (titles: string[], units: string, values: string) =>
    `File created on 01/01/2024\n\n[header]\ntime\nvelocity kmh\n${titles.join('\n')}\n\n[channel units]\n${units}\n[column names]
time velocity ${titles.map((title) => title.replace(/ (g|deg\/s)$| /g, '')).join(' ')} \n\n[data]\n125959.90 036.000 ${values} \n130000.00 036.000 ${values} \n`.replaceAll(
      '\n',
      '\r\n',
    );

  test.each(['latin1', 'utf8'] as const)('reads units from both sections in %s', (encoding) => {
    const text = buildVbo(['Lat accel g', 'Status', 'YawRate'], '\n°/s\n', '+0000.10 001 +1.500000E+00');
    const log = parseDriveLog(Buffer.from(text, encoding));
    expect(log.sampleRate).toBe(10);
    expect(toArrays(log)).toEqual({
      speed: matchClose([10, 10]),
      yawRate: [1.5, 1.5],
      lateralAcceleration: matchClose([0.980665, 0.980665]),
    });
  });

  test('aligns units that are followed by two blank lines', () => {
    const text = buildVbo(['YawRate', 'RollRate'], 'rad/s\ndeg/s\n\n', '+0.200 +001.0');
    expect(parseSignals(text).yawRate).toEqual(matchClose([11.46, 11.46], 2));
  });

  test('reads the unit of a standard yaw rate channel', () => {
    expect(parseSignals(buildVbo(['yaw rate deg/s'], '', '+010.00')).yawRate).toEqual([10, 10]);
  });

  test('names the line of an invalid value', () => {
    expect(() => parseDriveLog(buildVbo(['yaw rate deg/s'], '', 'x'))).toThrow(
      'line 14: "x" in column "yawrate"',
    );
  });
});

describe('formatDriveLog', () => {
  test('round-trips through parseDriveLog', () => {
    const random = new Random(2);
    const createSignal = () => Float64Array.from(range(90), (row) => (row === 40 ? NAN : random.normal()));
    const log = {
      sampleRate: 30,
      signals: { steeringTorque: createSignal(), speed: createSignal(), yawRate: createSignal() },
    };
    expect(parseDriveLog(formatDriveLog(log))).toMatchObject(log);
  });

  test('throws SHAPE_MISMATCH for signals of different lengths', () => {
    expect(() => formatDriveLog({ sampleRate: 1, signals: { speed: [1], yawRate: [] } })).toThrow(
      matchMiError('SHAPE_MISMATCH'),
    );
  });
});
