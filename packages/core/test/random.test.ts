import { childSeed, mean, Random, range, standardDeviation } from '@mi/core';
import { expect, test } from 'vitest';

test('Random continues the same sequence from a saved state', () => {
  const random = new Random(5);
  random.normal();
  const resumed = new Random(JSON.parse(JSON.stringify(random.state)));
  expect(range(5).map(() => resumed.normal())).toEqual(range(5).map(() => random.normal()));
});

test('Random gives standard normal first samples for consecutive seeds', () => {
  const samples = range(20_000).map((seed) => new Random(seed).normal());
  expect(Math.abs(mean(samples))).toBeLessThan(0.025);
  expect(standardDeviation(samples)).toBeCloseTo(1, 1);
});

test('childSeed differs by parent and by path', () => {
  const seeds = range(30).flatMap((seed) =>
    range(30).flatMap((fold) => [childSeed(seed, 'a', fold), childSeed(seed, `a${fold}`)]),
  );
  expect(new Set(seeds).size).toBe(seeds.length);
});

test('Random.sampleIndex follows the weights, and never selects a zero weight', () => {
  const random = new Random();
  const counts = [0, 0, 0, 0];
  for (let draw = 0; draw < 20_000; draw++) counts[random.sampleIndex([0, 1, 3, 0])]++;
  expect(counts[0] + counts[3]).toBe(0);
  expect(counts[2] / 20_000).toBeCloseTo(0.75, 1);
});

test('Random.toShuffled gives every permutation the same probability', () => {
  const random = new Random();
  const counts = new Map();
  for (let draw = 0; draw < 12_000; draw++) {
    const order = random.toShuffled('abc').join('');
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  expect(counts.size).toBe(6);
  for (const count of counts.values()) expect(Math.abs(count - 2000)).toBeLessThan(150);
});
