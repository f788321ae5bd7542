import { mean, Random, range, standardDeviation } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { removeOutliers, TurnGate, tTestBounds } from '../src';
import { computeStudentTCriticalValue } from '../src/gate/student-t';
import { createPolyline, heldOut, training } from './drives';
import studentT from './fixtures/student-t.json';

const random = new Random(3);
const createNoise = (count, deviation = 1) => range(count).map(() => random.normal(0, deviation));

// The 0.995 quantile of Student's t with 10 degrees of freedom.
const criticalValue = Math.sqrt(12 / 11) * 3.169272672616951;

describe('computeStudentTCriticalValue', () => {
  test('matches SciPy', () => {
    for (const [probability, degreesOfFreedom, expected] of studentT) {
      expect(computeStudentTCriticalValue(probability, degreesOfFreedom) / expected).toBeCloseTo(1, 8);
    }
  });
});

describe('tTestBounds', () => {
  test('matches equations 16 and 17', () => {
    const values = range(12);
    const { low, high } = tTestBounds(values);
    expect(high).toBeCloseTo(5.5 + Math.sqrt(13) * criticalValue, 9);
    expect(low).toBeCloseTo(5.5 - Math.sqrt(13) * criticalValue, 9);
  });
});

describe('removeOutliers', () => {
  test('one pass equals testing each value against the others', () => {
    for (let trial = 0; trial < 200; trial++) {
      const values = [...createNoise(10), ...createNoise(2, 4)];
      const expected = values.filter((value, index) => {
        const others = values.toSpliced(index, 1);
        return Math.abs(value - mean(others)) <= criticalValue * standardDeviation(others);
      });
      expect([...removeOutliers(values, { repeat: false })]).toEqual(expected);
    }
  });

  test('removes masked outliers when repeated', () => {
    const values = [...createNoise(500), 20, Number.NaN, 1000];
    expect(removeOutliers(values, { repeat: false })).toContain(20);
    expect(Math.max(...removeOutliers(values))).toBeLessThan(3);
  });
});

describe('TurnGate', () => {
  test('finds each turn near its start', () => {
    const results = TurnGate.fromJSON(TurnGate.fit(training).toJSON()).detect(heldOut.log);
    expect(results).toHaveLength(heldOut.turns.length);
    for (const [index, { start }] of heldOut.turns.entries())
      expect(Math.abs(results[index].start - start)).toBeLessThan(0.55);
  });

  test('keeps a low threshold when unlabeled bends widen the bounds', () => {
    const winding = range(1500).map((index) => 8 * Math.sin(index / 30));
    const yawRate = [...createPolyline([0, 0], [2, 0], [7, 30], [12, 0]), ...winding];
    const gate = TurnGate.fit([
      { log: { sampleRate: 10, signals: { yawRate } }, turns: [{ start: 2.5, end: 11.5, label: 'a' }] },
    ]);
    expect(gate.bounds.yawRate.high).toBeGreaterThan(10);
    expect(gate.threshold).toBeLessThan(5);
  });
});
