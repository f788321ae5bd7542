import { readFileSync } from 'node:fs';
import { logSumExp, type Random, range, sum } from '@mi/core';
import { determinant, inverse, Matrix } from 'ml-matrix';
import { expect } from 'vitest';
import type { FitReport } from '../src';

export const COVARIANCE_TYPES = ['full', 'diagonal', 'spherical', 'tied'] as const;

/** Parses `fixtures/<name>.json`, relative to the test file at `testUrl`. */
export function readFixture(testUrl: string, name: string): any {
  return JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, testUrl), 'utf8'));
}

/** Returns `value` after serialization to JSON text and back. */
export function roundTripJson(value: unknown): any {
  return JSON.parse(JSON.stringify(value));
}

/** Asserts that the objective never decreased, and that no update had to be undone for that. */
export function expectMonotonicHistory({ history, notes }: FitReport): void {
  expect(history).toEqual(history.toSorted((a, b) => a - b));
  expect(notes.join()).not.toMatch(/undone/);
}

export function createRandomCovariance(random: Random, dimensionCount: number): number[][] {
  const factor = new Matrix(
    range(dimensionCount).map(() => range(dimensionCount).map(() => random.normal())),
  );
  return factor
    .mmul(factor.transpose())
    .div(dimensionCount)
    .add(Matrix.eye(dimensionCount).mul(0.3))
    .to2DArray();
}

/** Returns the textbook log-density of the observed entries of `row`. */
export function computeReferenceLogGaussian(row: number[], mean: number[], covariance: number[][]): number {
  const observed = range(row.length).filter((index) => !Number.isNaN(row[index]));
  if (observed.length === 0) return 0;
  const marginal = new Matrix(covariance).selection(observed, observed);
  const residual = observed.map((index) => row[index] - mean[index]);
  const solved = inverse(marginal).mmul(Matrix.columnVector(residual)).to1DArray();
  const squaredDistance = sum(solved.map((value, index) => value * residual[index]));
  return -0.5 * (squaredDistance + Math.log(determinant(marginal)) + observed.length * Math.log(2 * Math.PI));
}

export function computeReferenceLogMixture(
  row: number[],
  weights: number[],
  means: number[][],
  covariances: number[][][],
): number {
  return logSumExp(
    weights.map(
      (weight, index) =>
        Math.log(weight) + computeReferenceLogGaussian(row, means[index], covariances[index]),
    ),
  );
}

/** Replaces each value by NaN with the probability `missingFraction`. */
export function maskValues(random: Random, rows: number[][], missingFraction: number): number[][] {
  return rows.map((row) => row.map((value) => (random.uniform() < missingFraction ? Number.NaN : value)));
}
