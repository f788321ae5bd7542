import { mean, range } from '@mi/core';
import { SimulatedCar } from '@mi/simulate';
import { expect, test } from 'vitest';

test('SimulatedCar reaches circular motion at a constant steering angle', () => {
  const car = new SimulatedCar();
  const steadySamples = range(300)
    .map(() => car.drive({ steeringAngle: -90, speed: 8 }))
    .slice(50);
  const computeMean = (signal) => mean(steadySamples.map((sample) => sample[signal]));
  expect(computeMean('steeringAngle')).toBeCloseTo(-90, 1);
  expect(computeMean('yawRate')).toBeLessThan(-10);
  expect(computeMean('lateralAcceleration')).toBeCloseTo((8 * computeMean('yawRate') * Math.PI) / 180, 1);
});

test('SimulatedCar throws for a speed out of range', () => {
  expect(() => new SimulatedCar().drive({ steeringAngle: 0, speed: 0 })).toThrow(/controls.speed must be/);
});
