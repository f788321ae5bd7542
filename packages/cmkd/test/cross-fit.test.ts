import { range } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { crossFit, crossFitLogits } from '../src';

const stimuli = range(30).map((trialIndex) => `clip-${trialIndex % 10}`);

describe('crossFit', () => {
  test('returns any value per trial, in trial order', async () => {
    const outputs = await crossFit(stimuli, (_, heldOutIndices) =>
      heldOutIndices.map((index) => ({ index })),
    );
    expect(outputs).toEqual(range(30).map((index) => ({ index })));
  });

  test.each([
    [false, 1],
    [true, 5],
  ])('with concurrent %s, runs %d folds at once', async (concurrent, expected) => {
    let [activeCount, maxActiveCount] = [0, 0];
    const fitFold = async (_, heldOutIndices) => {
      maxActiveCount = Math.max(maxActiveCount, ++activeCount);
      await Promise.resolve();
      activeCount--;
      return heldOutIndices;
    };
    await crossFit(stimuli, fitFold, { concurrent });
    expect(maxActiveCount).toBe(expected);
  });

  test('throws INSUFFICIENT_DATA for a single stimulus', async () => {
    await expect(crossFit(['a', 'a'], () => [])).rejects.toEqual(
      matchMiError('INSUFFICIENT_DATA', '2 folds'),
    );
  });
});

describe('crossFitLogits', () => {
  const returnFoldIndex = (_, heldOutIndices, foldIndex) => heldOutIndices.map(() => [foldIndex, 0]);

  test('never trains on the stimulus of a held-out trial', async () => {
    const logits = await crossFitLogits(stimuli, (trainIndices, heldOutIndices) => {
      expect(trainIndices).toHaveLength(24);
      return heldOutIndices.map((index) => [
        index,
        trainIndices.filter((trainIndex) => stimuli[trainIndex] === stimuli[index]).length,
      ]);
    });
    expect([...logits.data]).toEqual(range(30).flatMap((index) => [index, 0]));
  });

  test('uses explicit folds', async () => {
    const logits = await crossFitLogits(['b', 'a'], returnFoldIndex, { folds: [['a'], ['b']] });
    expect([...logits.data]).toEqual([1, 0, 0, 0]);
  });

  test('throws INVALID_OPTION for a stimulus in no fold', async () => {
    await expect(crossFitLogits(['a', 'c'], returnFoldIndex, { folds: [['a'], ['b']] })).rejects.toEqual(
      matchMiError('INVALID_OPTION', '"c" is in none'),
    );
  });

  test('throws SHAPE_MISMATCH for too few rows', async () => {
    await expect(crossFitLogits(stimuli, () => [[0, 1]])).rejects.toEqual(
      matchMiError('SHAPE_MISMATCH', '6 rows'),
    );
  });
});
