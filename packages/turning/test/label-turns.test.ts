import { describe, expect, test } from 'vitest';
import { describeLabelRule, labelTurns } from '../src';
import { createPolyline, heldOut, keepSignals, mapSignals } from './drives';

describe('labelTurns', () => {
  // A quarter turn at 5 m/s, a swerve with little heading, a long gentle bend, and a quarter turn at 10 m/s.
  const yawRate = createPolyline(
    [0, 0],
    [2, 0],
    [3, 20],
    [7, 20],
    [8, 0],
    [10, 0],
    [11, 15],
    [12, 0],
    [13, 6],
    [23, 6],
    [24, 0],
    [25, -20],
    [29, -20],
    [30, 0],
    [31, 0],
  );
  const log = {
    sampleRate: 10,
    signals: { yawRate, speed: yawRate.map((_, index) => (index < 200 ? 5 : 10)) },
  };

  test('applies the rule that it states', () => {
    expect(labelTurns(log)).toEqual([
      { start: 2.2, end: 7.9, label: 'normal', direction: 'left', severity: expect.closeTo(1.745, 3) },
      { start: 24.2, end: 29.9, label: 'sharp', direction: 'right', severity: expect.closeTo(3.491, 3) },
    ]);
    expect(labelTurns(log, { sharpAt: 4 })[1].label).toBe('normal');
    expect(describeLabelRule(log, { sharpAt: 4 })).toMatch(/yaw rate is over 3 deg\/s.*reaches 4 m\/s\^2/);
  });

  test.each([[['steeringAngle', 'speed']], [['lateralAcceleration', 'speed']], [['steeringAngle']]] as const)(
    'finds the turns in %s',
    (signals) => {
      expect(
        Math.abs(labelTurns(keepSignals(heldOut.log, ...signals)).length - heldOut.turns.length),
      ).toBeLessThanOrEqual(2);
    },
  );

  test.each([
    ['yawRate', ['yawRate', 'steeringAngle', 'speed']],
    ['steeringAngle', ['steeringAngle', 'lateralAcceleration', 'speed']],
    ['lateralAcceleration', ['yawRate', 'lateralAcceleration', 'speed']],
    ['speed', ['yawRate', 'speed']],
  ] as const)('treats a %s column of zeros as absent', (zeroSignal, signals) => {
    const replaceSignal = (replace) =>
      mapSignals(keepSignals(heldOut.log, ...signals), (values, name) =>
        name === zeroSignal ? replace(values) : values,
      );
    expect(labelTurns(replaceSignal((values) => values.fill(0)))).toEqual(
      labelTurns(replaceSignal(() => undefined)),
    );
  });

  test('names the required signals in its error', () => {
    expect(() => labelTurns(keepSignals(log, 'speed'))).toThrow(/needs yawRate.*it has speed/);
  });
});
