import type { StudyData, TargetName } from '@mi/study';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { chooseMirroring } from '../src/prepare/mirroring';

function chooseToyMirroring(
  classes: string[],
  data: Partial<StudyData> = {},
  target: TargetName = 'softLabels',
  signal = [
    [-1, 5],
    [1, 6],
  ],
) {
  const clips = classes.map((label) => ({ id: label, label, signal: data.signalChannels && signal }));
  const options = { isRequested: true, targets: new Set([target]), trainingClipIndices: [0, 1] };
  return chooseMirroring('test', { clips, recordings: [], ...data } as StudyData, options);
}

const DIRECTION_CLASSES = ['left', 'right', 'straight'];

describe('chooseMirroring', () => {
  test('pairs classes whose names differ by left and right', () => {
    expect(chooseToyMirroring(['Turn left', 'Turn right', 'lane_left', 'lane_right', 'stop'])).toMatchObject({
      pairs: [
        ['Turn left', 'Turn right'],
        ['lane_left', 'lane_right'],
      ],
    });
  });

  test.each([[['left', 'right', 'overtake', 'pull over']], [['left', 'straight']], [['L', 'R']]])(
    'does not mirror the classes %j',
    (classes) => {
      expect(chooseToyMirroring(classes)).toEqual({
        enabled: false,
        reason: expect.stringContaining('mirror.pairs'),
      });
    },
  );

  test('mirrors declared pairs and symmetric classes', () => {
    const mirror = { pairs: [['L', 'R']], symmetric: ['brake'] };
    expect(chooseToyMirroring(['L', 'R', 'brake'], { mirror })).toMatchObject({
      enabled: true,
      pairs: [['L', 'R']],
    });
  });

  test('infers the negated channels from their names', () => {
    expect(
      chooseToyMirroring(
        DIRECTION_CLASSES,
        { signalChannels: ['Steering angle (deg)', 'speed_mps'] },
        'features',
      ),
    ).toMatchObject({
      negatedChannels: ['Steering angle (deg)'],
    });
  });

  test.each([
    ['an unknown channel', ['gyro_z', 'speed']],
    ['a channel of the left side', ['yawRate', 'wheel_speed_left']],
    ['a steering angle that never changes sign', ['speed', 'steering']],
  ])('does not mirror feature targets with %s', (_, signalChannels) => {
    expect(chooseToyMirroring(DIRECTION_CLASSES, { signalChannels }, 'features')).toEqual({
      enabled: false,
      reason: expect.stringContaining('mirror.negate'),
    });
  });

  test('uses declared channels', () => {
    const data = { signalChannels: ['gyro_z', 'other'], mirror: { negate: ['gyro_z'] } };
    expect(chooseToyMirroring(DIRECTION_CLASSES, data, 'signal')).toMatchObject({
      negatedChannels: ['gyro_z'],
    });
  });

  test('does not mirror the features of an EEG teacher', () => {
    expect(chooseToyMirroring(DIRECTION_CLASSES, { recordings: [{}] as never }, 'features').enabled).toBe(
      false,
    );
  });

  test.each([
    [{ pairs: [['left', 'up']] }, '"up", which is not one of the classes'],
    [{ pairs: [['left', 'right']], symmetric: ['left'] }, '"left" more than once'],
    [{ negate: ['yaw'] }, '"yaw", which is not a column'],
  ])('rejects the declaration %j', (mirror, message) => {
    expect(() => chooseToyMirroring(DIRECTION_CLASSES, { mirror })).toThrow(
      matchMiError('INVALID_INPUT', message),
    );
  });
});
