import { argMax, mean, Random, range, sum, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { kMeans } from '../src';

const random = new Random(4);
const rows = range(301).map((row) => [10 * (row % 5) + random.normal(), random.normal(), random.normal()]);
const computeSquaredDistance = (a: number[], b: number[]) =>
  sum(a.map((value, index) => (value - b[index]) ** 2));

describe('kMeans', () => {
  const result = kMeans(rows, { clusters: 7 });
  const centers = toNested(result.centers);

  test('assigns each row to its nearest center', () => {
    expect(result.labels).toEqual(
      rows.map((row) => argMax(centers.map((center) => -computeSquaredDistance(row, center)))),
    );
  });

  test('converges with each center at the mean of its rows', () => {
    const clusters = range(7).map((cluster) => rows.filter((_, row) => result.labels[row] === cluster));
    expect(result.converged).toBe(true);
    expectClose(
      centers,
      clusters.map((members) => range(3).map((column) => mean(members.map((row) => row[column])))),
    );
  });

  test('reports the sum of squared distances as inertia', () => {
    expectClose(
      result.inertia,
      sum(rows.map((row, index) => computeSquaredDistance(row, centers[result.labels[index]]))),
    );
  });

  test('recovers separated clusters for at least 18 of 20 seeds', () => {
    const successfulSeeds = range(20).filter((seed) => {
      const { labels } = kMeans(rows, { clusters: 5, seed });
      return new Set(labels).size === 5 && labels.every((label, row) => label === labels[row % 5]);
    });
    expect(successfulSeeds.length).toBeGreaterThanOrEqual(18);
  });

  test('reports converged: false at maxIterations', () => {
    expect(kMeans(rows, { clusters: 30, maxIterations: 1 }).converged).toBe(false);
  });

  test('throws INSUFFICIENT_DATA for fewer rows than clusters', () => {
    expect(() => kMeans([[1]], { clusters: 2 })).toThrow(matchMiError('INSUFFICIENT_DATA', 'clusters (2)'));
  });
});
