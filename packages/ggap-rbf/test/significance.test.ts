import { range } from '@mi/core';
import { expect, test } from 'vitest';
import { type Density, logSignificance, significance } from '../src';

const neuron = { center: [0.3], width: 0.2, weights: [1] };

test.each([
  [1, 0.3677725009],
  [2, 0.5238822832],
])('significance equals the known value for a mixture, q = %i', (norm, expected) => {
  const density: Density = {
    type: 'mixture',
    weights: [0.4, 0.6],
    means: [[0.2], [0.7]],
    covariances: [[[0.01]], [[0.04]]],
  };
  expect(significance(neuron, density, { norm })).toBeCloseTo(expected, 10);
});

function computeNormalDensity(x: number, y: number, [[a, b], [, d]]: number[][]): number {
  const determinant = a * d - b * b;
  return (
    Math.exp(-(d * x * x - 2 * b * x * y + a * y * y) / (2 * determinant)) /
    (2 * Math.PI * determinant ** 0.5)
  );
}

const correlatedCovariance = [
  [0.04, 0.03],
  [0.03, 0.05],
];
const diagonalCovariance = [
  [0.04, 0],
  [0, 0.01],
];

test.each<[Density, (x: number, y: number) => number]>([
  [
    { type: 'uniform', low: [0, 0.75], high: [1, 1.25] },
    (x, y) => (x > 0 && x < 1 && y > 0.75 && y < 1.25 ? 2 : 0),
  ],
  [
    { type: 'normal', means: [0.5, 0.2], variances: [0.04, 0.01] },
    (x, y) => computeNormalDensity(x - 0.5, y - 0.2, diagonalCovariance),
  ],
  [
    {
      type: 'mixture',
      weights: [0.7, 0.3],
      means: [0.5, 0].map((mean) => [mean, mean]),
      covariances: [correlatedCovariance, diagonalCovariance],
    },
    (x, y) =>
      0.7 * computeNormalDensity(x - 0.5, y - 0.5, correlatedCovariance) +
      0.3 * computeNormalDensity(x, y, diagonalCovariance),
  ],
])('significance equals numerical integration: $type', (density, evaluateDensity) => {
  const step = 1 / 160;
  const grid = range(3 / step).map((index) => (index + 0.5) * step - 1);
  for (const norm of [0.5, 2, 3]) {
    let integral = 0;
    for (const x of grid) {
      for (const y of grid) {
        integral +=
          Math.exp((-norm * ((x - 0.3) ** 2 + (y - 0.6) ** 2)) / 0.16) * evaluateDensity(x, y) * step * step;
      }
    }
    const expected = ((2 ** norm + 3 ** norm) * integral) ** (1 / norm);
    const actual = significance({ center: [0.3, 0.6], width: 0.4, weights: [2, -3] }, density, { norm });
    expect(actual / expected).toBeCloseTo(1, 3);
  }
});

test.each<(featureCount: number) => Density>([
  (featureCount) => ({
    type: 'uniform',
    low: range(featureCount).fill(5),
    high: range(featureCount).fill(6),
  }),
  (featureCount) => ({
    type: 'normal',
    means: range(featureCount).fill(5),
    variances: range(featureCount).fill(1),
  }),
])('logSignificance stays exact in 2,000 dimensions, far from the density %#', (createDensity) => {
  const distantNeuron = { ...neuron, center: range(2000).fill(0.3) };
  expect(significance(distantNeuron, createDensity(2000))).toBe(0);
  expect(
    logSignificance(distantNeuron, createDensity(2000)) / logSignificance(neuron, createDensity(1)),
  ).toBeCloseTo(2000, 6);
});

test('significance throws for an invalid density', () => {
  expect(() => significance(neuron, { type: 'uniform', low: [1], high: [0] })).toThrow('low must not exceed');
  expect(() => significance(neuron, { type: 'normal', means: [0, 0], variances: [1] })).toThrow('1 entries');
});
