import { mean, quantile } from '@mi/core';
import { expect, test } from 'vitest';
import { simulateRoute, simulateTurns } from '../src/turns';

const drives = simulateTurns();
const turns = drives.flatMap(({ log, turns }) =>
  turns.map(({ start, end, label }) => ({
    label,
    peak: Math.max(...log.signals.lateralAcceleration.slice(start * 10, end * 10).map(Math.abs)),
  })),
);
const getPeaks = (label) => turns.filter((turn) => turn.label === label).map((turn) => turn.peak);

test("simulateTurns has the counts of the paper's Table 2", () => {
  expect([getPeaks('sharp').length, getPeaks('normal').length]).toEqual([180, 194]);
  expect(simulateTurns({ turns: 7, drives: 2 }).flatMap((drive) => drive.turns)).toHaveLength(7);
});

test('simulateTurns produces overlapping classes with different means', () => {
  expect(mean(getPeaks('sharp'))).toBeGreaterThan(mean(getPeaks('normal')) + 1);
  expect(quantile(getPeaks('sharp'), 0.2)).toBeLessThan(quantile(getPeaks('normal'), 0.9));
});

test('simulateRoute obeys circular motion in a steady bend', () => {
  const { log, turns } = simulateRoute([{ speed: 8, radius: -30, angle: 270 }]);
  const computeSteadyMean = (signal) => mean(signal.slice(100, 180));
  const [speed, yawRate] = [
    computeSteadyMean(log.signals.speed),
    (computeSteadyMean(log.signals.yawRate) * Math.PI) / 180,
  ];
  expect(Math.abs(speed / yawRate + 30)).toBeLessThan(3);
  expect(Math.abs(computeSteadyMean(log.signals.lateralAcceleration) - speed * yawRate)).toBeLessThan(0.25);
  expect(turns[0].start).toBeCloseTo(4.4, 0);
});

test('simulateTurns is determined by the seed', () => {
  const simulateWithSeed = (seed) => simulateTurns({ turns: 3, seed });
  expect(simulateWithSeed(2)).toEqual(simulateWithSeed(2));
  expect(simulateWithSeed(2)).not.toEqual(simulateWithSeed(3));
});

test('simulateTurns throws for more drives than turns', () => {
  expect(() => simulateTurns({ turns: 2, drives: 3 })).toThrow(/drives must be .* at most 2/);
});

test('simulateRoute throws for an empty route', () => {
  expect(() => simulateRoute([])).toThrow(/number of legs/);
});
