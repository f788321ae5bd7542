import { Random, range, sum } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { deriveFeatures, selectSignals } from '../src';
import { createPolyline } from './drives';

const random = new Random(3);
const createNoise = (count, deviation = 1) => range(count).map(() => random.normal(0, deviation));

describe('selectSignals', () => {
  test('selects one of each group of correlated signals, in any units', () => {
    const [first, second] = [createNoise(2000), createNoise(2000)];
    const addNoise = (values, factor) => values.map((value) => factor * (value + random.normal(0, 0.1)));
    const { selected, components } = selectSignals({
      a: first,
      a2: addNoise(first, 1000),
      a3: addNoise(first, -1),
      b: second,
      b2: addNoise(second, 1e-3),
      constant: first.map(() => 0.1),
    });
    expect(selected.map((name) => name[0])).toEqual(['a', 'b']);
    expect(components[0].variance).toBeCloseTo(3, 1);
    expect(sum(components.map(({ varianceFraction }) => varianceFraction))).toBeCloseTo(1);
  });
});

describe('deriveFeatures', () => {
  test('derives absent rates and lateral acceleration', () => {
    const steeringAngle = createPolyline([0, 0], [5, 100]);
    const features = deriveFeatures({
      sampleRate: 10,
      signals: { steeringAngle, speed: Array(50).fill(10), yawRate: Array(50).fill(18) },
    });
    expect(features.steeringRate[49]).toBeCloseTo(20, 6);
    expect(features.lateralAcceleration[49]).toBeCloseTo(Math.PI, 9);
    expect(features.torqueRate).toBeUndefined();
  });
});
