import { range } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { drawWithinClassPermutation, shuffleWithinClasses, smoothWithinClasses } from '../src';

const softLabels = [
  [0.9, 0.1, 0],
  [0.5, 0.2, 0.3],
  [0, 0, 0],
  [0.1, 0.6, 0.3],
];
const labels = [0, 0, 0, 1];

describe('smoothWithinClasses', () => {
  test("keeps each class's mean confidence and the rows of zeros", () => {
    const smoothed = [0.7, 0.15, 0.15];
    expectClose(smoothWithinClasses(softLabels, labels), [smoothed, smoothed, [0, 0, 0], [0.2, 0.6, 0.2]]);
  });
});

describe('shuffleWithinClasses', () => {
  test('permutes only the non-zero rows of each class', () => {
    const results = range(7).map((seed) => shuffleWithinClasses(softLabels, labels, { seed }).data.join());
    const swapped = [softLabels[1], softLabels[0], softLabels[2], softLabels[3]];
    expect(new Set(results)).toEqual(new Set([softLabels.join(), swapped.join()]));
  });
});

describe('drawWithinClassPermutation', () => {
  const classIndices = range(60).map((index) => (index % 3) - 1);

  test('returns a permutation that preserves every label', () => {
    const permutation = drawWithinClassPermutation(classIndices);
    expect(permutation.toSorted((a, b) => a - b)).toEqual(range(60));
    expect(permutation.map((index) => classIndices[index])).toEqual(classIndices);
  });

  test('depends on the seed', () => {
    expect(drawWithinClassPermutation(classIndices, { seed: 2 })).not.toEqual(
      drawWithinClassPermutation(classIndices),
    );
  });
});
