import { Random, range } from '@mi/core';
import type { ClipInfo } from '@mi/study';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { splitClips, splitForValidation } from '../src/split/split';

const SETTINGS = { folds: 5, testFraction: 0.2, seed: 1 };
const DURATION = 3;

function createClips(
  starts: number[],
  getOverrides: (index: number) => Partial<ClipInfo> = () => ({}),
): ClipInfo[] {
  return starts.map((start, index) => ({
    id: `${index}`,
    label: 'abcd'[index % 4],
    span: { source: 'v', start, end: start + DURATION },
    ...getOverrides(index),
  }));
}

const createStarts = (count: number, spacing: number) => range(count).map((index) => spacing * index);

/** Returns the shortest time between a clip of `first` and a clip of `second`. */
function getMinDistance(clips: ClipInfo[], first: number[], second: number[]): number {
  const getStart = (index: number) => clips[index].span?.start as number;
  return Math.min(
    ...first.map((a) => Math.min(...second.map((b) => Math.abs(getStart(a) - getStart(b)) - DURATION))),
  );
}

describe('splitClips', () => {
  test('stratifies clips that are a clip length apart', () => {
    const { strategy, test: testClips, folds } = splitClips(createClips(createStarts(156, 6)), SETTINGS);
    expect([strategy.method, folds[0].train.length, folds[0].validation.length, testClips.length]).toEqual([
      'stratified',
      100,
      25,
      31,
    ]);
  });

  test.each([3, 5.9])('keeps a clip length between the sides for clips that start %f s apart', (spacing) => {
    const clips = createClips(createStarts(100, spacing));
    const { strategy, development, test: testClips, folds } = splitClips(clips, SETTINGS);
    expect(strategy.method).toBe('timeBlocked');
    expect(getMinDistance(clips, development.train, testClips)).toBeGreaterThanOrEqual(DURATION);
    for (const { train, validation } of folds)
      expect(getMinDistance(clips, train, validation)).toBeGreaterThanOrEqual(DURATION);
  });

  test('stratifies adjacent clips of a concatenated video', () => {
    const { strategy, development } = splitClips(createClips(createStarts(100, 3)), {
      ...SETTINGS,
      concatenated: true,
    });
    expect([strategy.method, development.train.length]).toEqual(['stratified', 80]);
  });

  test('splits adjacent clips by their groups', () => {
    const clips = createClips(createStarts(100, 3), (index) => ({ group: `${Math.floor(index / 4)}` }));
    const { strategy, development, test: testClips } = splitClips(clips, SETTINGS);
    expect([strategy.method, development.train.length + testClips.length]).toEqual(['grouped', 100]);
  });

  test('keeps all adjacent clips of an explicit split, and blocks only the folds', () => {
    const clips = createClips(createStarts(100, 3), (index) => ({ split: index < 80 ? 'train' : 'test' }));
    const { strategy, development } = splitClips(clips, SETTINGS);
    expect([strategy.method, development.train.length]).toEqual(['timeBlocked', 80]);
  });

  test('stratifies the folds of an explicit split if time blocks would lose a class', () => {
    const clips = createClips(createStarts(60, 3), (index) =>
      index < 50 ? { label: `${Math.floor(index / 5)}` } : { label: '0', split: 'test' },
    );
    expect(splitClips(clips, SETTINGS).strategy.method).toBe('stratified');
  });

  test('makes one fold per group if there are fewer groups than folds', () => {
    const clips = createClips(createStarts(80, 3), (index) => ({
      group: `${Math.floor(index / 20)}`,
      split: index < 60 ? 'train' : 'test',
    }));
    expect(splitClips(clips, SETTINGS).folds).toHaveLength(3);
  });

  test('clusters sliding windows in segments of two clip lengths', () => {
    const split = splitClips(createClips(range(200)), SETTINGS);
    expect(split.test).toEqual(range(40).map((index) => 160 + index));
    expect(new Set(split.testClusters).size).toBe(8);
  });

  test.each(range(30))('puts no frame or group on two sides (seed %i)', (seed) => {
    const random = new Random(seed);
    const videoDuration = random.uniform(200, 3000);
    const clips = createClips(
      range(160).map(() => random.uniform(0, videoDuration)),
      () => ({
        ...(seed % 3 === 0 && random.uniform() < 0.3 && { group: `${random.integer(20)}` }),
        ...(seed % 2 === 0 && random.uniform() < 0.3 && { label: undefined }),
      }),
    );
    const { development, test: testClips, folds, strategy } = splitClips(clips, { ...SETTINGS, seed });
    const innerFold = { unlabeled: [], ...splitForValidation(clips, folds[0].train, strategy, 0.15) };
    for (const { train, unlabeled, validation } of [
      { ...development, validation: testClips },
      ...folds,
      innerFold,
    ]) {
      const heldOutGroups = new Set(validation.flatMap((index) => clips[index].group ?? []));
      expect(getMinDistance(clips, [...train, ...unlabeled], validation)).toBeGreaterThanOrEqual(0);
      expect(
        [...train, ...unlabeled].filter((index) => heldOutGroups.has(clips[index].group as string)),
      ).toEqual([]);
    }
    expect(folds.flatMap(({ validation }) => validation).sort((a, b) => a - b)).toEqual(development.train);
  });

  test('never trains on an unlabeled clip whose split is test', () => {
    const clips = createClips(createStarts(60, 6), (index) => ({
      split: index < 40 ? 'train' : 'test',
      ...(index % 10 === 0 && { label: undefined }),
    }));
    expect(splitClips(clips, SETTINGS).development.unlabeled).toEqual([0, 10, 20, 30]);
  });

  test('does not train on an earlier row with the same span as an explicit test clip', () => {
    const clips = createClips([354, ...createStarts(60, 6)], (index) => ({
      split: index > 50 ? 'test' : 'train',
    }));
    expect(splitClips(clips, SETTINGS).development.train).not.toContain(0);
  });

  test('computes folds that do not depend on explicit test clips', () => {
    const computeFolds = (getTestSource: (index: number) => string) => {
      const clips = createClips(range(60), (index) => ({
        split: index < 12 ? 'test' : 'train',
        span: { source: index < 12 ? getTestSource(index) : `${index}`, start: 0, end: DURATION },
      }));
      return splitClips(clips, SETTINGS).folds;
    };
    expect(computeFolds(() => 'black')).toEqual(computeFolds(String));
  });

  test('throws INSUFFICIENT_DATA for a class that a fold cannot train on', () => {
    const clips = createClips(createStarts(40, 6), (index) => (index === 7 ? { label: 'rare' } : {}));
    expect(() => splitClips(clips, SETTINGS)).toThrow(
      matchMiError('INSUFFICIENT_DATA', 'clips labeled "rare"'),
    );
  });

  test('throws INVALID_INPUT for a group on both sides', () => {
    const clips = createClips(createStarts(40, 3), (index) => ({
      group: `${index >> 1}`,
      split: index < 5 ? 'test' : 'train',
    }));
    expect(() => splitClips(clips, SETTINGS)).toThrow(
      matchMiError('INVALID_INPUT', 'group "2" has test clips'),
    );
  });
});
