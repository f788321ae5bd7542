import { range } from '@mi/core';
import { DriveLogStream, type DriveLogStreamOptions, parseDriveLog } from '@mi/io';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../../test/matchers';
import { buildAsc, buildCandump, buildTrc, createFrames, PLAIN_DBC, PLAIN_FRAMES } from '../builders/can';
import { matchClose, NAN, toArrays } from '../helpers';

function streamSamples(text: string, options?: Partial<DriveLogStreamOptions>) {
  const stream = new DriveLogStream({ sampleRate: 10, ...options });
  return text.split('\n').flatMap((line) => stream.push(line).map(({ sample }) => sample));
}

const buildYawLog = (...rows: (string | number)[][]) => ['time_s,yaw_rate_dps', ...rows].join('\n');

describe('DriveLogStream', () => {
  test.each([
    [
      'gaps and dropouts',
      buildYawLog([3, 1], [3.1, 2], [3.13, 5], [3.27, ''], [3.3, 4], [3.4, 4], [5, 7], [5.1, 8]),
    ],
    ['a title and units', 'Drive 1\nTime;Yaw rate\nms;deg/s\n0;1,5\n100;2,5\n\n200;3,5\n'],
    ['segments', 'trip\ttime\tyaw_rate_dps\n1\t5\t1\n1\t5.1\t2\n2\t2\t3\n2\t2.1\t4\n'],
    ['midnight', 'time,yaw_rate_dps\n23:59:59.9,1\n00:00:00.0,2\n00:00:00.1,3\n'],
    ['no times', 'yaw_rate_dps\n1\n2\n'],
    ['JSON Lines', '{"yawRate":1}\n{"yawRate":null}\n{"yawRate":3}'],
  ])('equals parseDriveLog on a log with %s', (_, text) => {
    const options = { sampleRate: 10, maxGap: 0.3 };
    expect(streamSamples(text, options).map(({ yawRate }) => yawRate)).toEqual(
      matchClose(toArrays(parseDriveLog(text, options)).yawRate),
    );
  });

  test.each([buildCandump, buildAsc, buildTrc])('holds the latest value of each CAN signal (%#)', (build) => {
    expect(streamSamples(build(PLAIN_FRAMES), { dbc: PLAIN_DBC }).map(({ speed }) => speed)).toEqual(
      matchClose([NAN, 10, 10]),
    );
  });

  test('reads the speed signal that occurs when the DBC defines two', () => {
    const dbc = `BO_ 5 Absent: 8 X\n SG_ Speed : 0|16@1+ (0.01,0) [0|0] "km/h" X\n${PLAIN_DBC}`;
    expect(
      streamSamples(buildCandump(createFrames([257], ['100E', '100E'])), { dbc }).map(({ speed }) => speed),
    ).toEqual(matchClose([10, 10]));
  });

  test('reads signals with any names', () => {
    expect(streamSamples('time_s,gear,pedal\n0,1,2\n0.1,3,4', { signals: ['pedal'] })).toEqual([
      { pedal: 2 },
      { pedal: 4 },
    ]);
  });

  test('returns one sample per row with resample: false', () => {
    const text = 'time_s,EEG C3\n0,1\n0,2\n,3\n9,4';
    expect(streamSamples(text, { signals: ['c3..'], resample: false }).map(Object.values)).toEqual([
      [1],
      [2],
      [3],
      [4],
    ]);
  });

  test('reports both time and sourceTime', () => {
    const stream = new DriveLogStream({ sampleRate: 10 });
    for (const line of ['time_s,yaw_rate_dps', '4,1', '4.5,1']) stream.push(line);
    expect([stream.time, stream.sourceTime]).toEqual([0.5, 4.5]);
  });

  test('remains usable after a truncated row', () => {
    const stream = new DriveLogStream({ sampleRate: 10 });
    for (const line of ['time_s,yaw_rate_dps,speed_mps', '0,1,1']) stream.push(line);
    expect(() => stream.push('0.1,2')).toThrow('line 3: expected 3 values, got 2');
    expect(stream.push('0.1,2,2')).toEqual([{ time: 0.1, sample: { yawRate: 2, speed: 2 } }]);
  });

  test('remains usable after a malformed first row', () => {
    const stream = new DriveLogStream({ sampleRate: 10 });
    stream.push('time_s,yaw_rate_dps');
    expect(() => stream.push('0,"1')).toThrow('line 2 has an unclosed quote');
    expect(stream.push('0.1,2')).toEqual([{ time: 0, sample: { yawRate: 2 } }]);
  });

  test('limits the samples that one corrupt time produces', () => {
    expect(streamSamples(buildYawLog([0, 1], [0.1, 1], [1e12, 1])).length).toBeLessThan(20);
  });

  test.each([
    ['an ambiguous number', 'time_ms;yaw_rate_dps\n0;1\n100;1,234', 'AMBIGUOUS_INPUT', 'line 3: "1,234"'],
    ['unknown JSON keys', '{"yaw":1}', 'INVALID_FILE', '"yaw"'],
    ['text in a signal', buildYawLog([0, 1], [0.1, 'x']), 'INVALID_FILE', 'line 3: "x"'],
    [
      'duplicate times',
      buildYawLog(...range(200).map((row) => [Math.floor(row / 10), 1])),
      'AMBIGUOUS_INPUT',
      'the same time',
    ],
  ] as const)('rejects %s', (_, text, code, message) => {
    expect(() => streamSamples(text)).toThrow(matchMiError(code, message));
  });
});
