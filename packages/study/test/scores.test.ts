import { range } from '@mi/core';
import { balancedAccuracy } from '@mi/eval';
import { describe, expect, test } from 'vitest';
import {
  applyControls,
  comparePredictions,
  computeTestScores,
  type Predictions,
} from '../src/evaluate/scores';
import type { FinishedRun } from '../src/runs/runner';
import { countSearchRuns, searchGrid } from '../src/students/selection';

const LABELS = range(60).map((clip) => Number(clip >= 45));

function createPredictions(isCorrect: (clip: number) => boolean, clusters = range(60)): Predictions {
  const logits = LABELS.map((label, clip) => (isCorrect(clip) === (label === 1) ? [0, 1] : [1, 0]));
  return { labels: LABELS, clusters, logits, temperature: 1 };
}

function getIntervalWidth(folds: Predictions[]): number {
  const { low, high } = computeTestScores(['a', 'b'], folds).accuracy;
  return high - low;
}

describe('computeTestScores', () => {
  const predictions = createPredictions((clip) => clip % 3 > 0 && clip < 55);
  const isCorrectInBlocks = (clip: number) => clip % 10 < 5;

  test('computes the balanced accuracy of @mi/eval and the confusion matrix', () => {
    const scores = computeTestScores(['a', 'b'], [predictions]);
    expect(scores.balancedAccuracy.estimate).toBeCloseTo(
      balancedAccuracy(
        LABELS,
        predictions.logits.map((row) => row[1]),
      ),
      12,
    );
    expect(scores.confusion).toEqual([
      [30, 15],
      [9, 6],
    ]);
  });

  test('approximates the binomial interval', () => {
    expect(getIntervalWidth([predictions]) / (2 * 1.96 * Math.sqrt((0.6 * 0.4) / 60))).toBeCloseTo(1, 0.5);
  });

  test('does not narrow the interval for identical folds', () => {
    const fold = createPredictions(isCorrectInBlocks);
    expect(getIntervalWidth(range(5).map(() => fold))).toBeCloseTo(getIntervalWidth([fold]), 12);
  });

  test('widens the interval for clustered clips', () => {
    const clustered = createPredictions(
      isCorrectInBlocks,
      range(60).map((clip) => Math.floor(clip / 5)),
    );
    expect(getIntervalWidth([clustered])).toBeGreaterThan(
      1.7 * getIntervalWidth([createPredictions(isCorrectInBlocks)]),
    );
  });

  test('applies the priors to the calibrated probabilities', () => {
    const uninformative = { ...predictions, logits: LABELS.map(() => [0, 0]), priors: [0.75, 0.25] };
    expect(computeTestScores(['a', 'b'], [uninformative]).calibrationError).toEqual({
      raw: expect.closeTo(0.25),
      calibrated: expect.closeTo(0),
    });
  });
});

const weakFolds = range(5).map(() => createPredictions((clip) => clip % 2 === 0));
const strongFolds = range(5).map((fold) => createPredictions((clip) => clip > fold));

describe('comparePredictions', () => {
  test('gives no verdict on four test clips', () => {
    const createFolds = (predicted: number[]) => [
      {
        labels: [0, 0, 1, 1],
        clusters: range(4),
        logits: predicted.map((label) => [1 - label, label]),
        temperature: 1,
      },
    ];
    expect(comparePredictions(createFolds([0, 0, 1, 1]), createFolds([0, 0, 0, 0]))).toMatchObject({
      verdict: 'unclear',
      minDetectableGain: 0.75,
    });
  });

  test('gives p = 0.03125 for five wins in five folds', () => {
    expect(comparePredictions(strongFolds, weakFolds)).toMatchObject({ verdict: 'better', pValue: 0.03125 });
  });

  test('gives the verdict "worse" for a lower score in every fold', () => {
    expect(comparePredictions(weakFolds, strongFolds).verdict).toBe('worse');
  });

  test('gives no verdict for a win in one fold', () => {
    expect(comparePredictions([strongFolds[0], ...weakFolds.slice(1)], weakFolds).verdict).toBe('unclear');
  });
});

describe('applyControls', () => {
  const gain = comparePredictions(strongFolds, weakFolds);
  const tie = comparePredictions(strongFolds, strongFolds);

  test.each([
    ['better', 'both controls score lower', { smoothed: gain, shuffled: gain }, undefined],
    ['unclear', 'label smoothing scores the same', { smoothed: tie, shuffled: gain }, 'smoothed'],
    ['unclear', 'shuffled targets score the same', { smoothed: gain, shuffled: tie }, 'shuffled'],
  ])('gives the verdict "%s" if %s', (verdict, _, controls, explainedBy) => {
    expect(applyControls(gain, controls)).toEqual({ ...gain, verdict, explainedBy });
  });
});

describe('searchGrid', () => {
  const settings = range(28).map((temperature) => ({ loss: 'paper', temperature, imitation: 1 }));

  async function runSearch(halving: boolean) {
    const counts = { trained: 0, retained: 0, maxRetained: 0 };
    const { best } = await searchGrid(settings, {
      foldCount: 5,
      halving,
      isConcurrent: false,
      async train(tasks) {
        counts.trained += tasks.length;
        counts.retained += tasks.length;
        counts.maxRetained = Math.max(counts.maxRetained, counts.retained);
        return tasks.map(({ setting }) => ({
          run: { validation: { labels: [0] } },
          result: { validationLogits: [[1, 0]], validationLoss: Math.abs(Number(setting.temperature) - 20) },
        })) as unknown as FinishedRun[];
      },
      async onEliminated(runs) {
        counts.retained -= runs.length;
      },
    });
    return { ...counts, best };
  }

  test.each([
    [false, 140],
    [true, 55],
  ])('with halving %s finds the best setting in %i runs', async (halving, runCount) => {
    const { trained, best } = await runSearch(halving);
    expect([trained, countSearchRuns(28, 5, halving), best.setting.temperature, best.runs.length]).toEqual([
      runCount,
      runCount,
      20,
      5,
    ]);
  });

  test('keeps the models of at most two settings', async () => {
    expect(await runSearch(false)).toMatchObject({ maxRetained: 10, retained: 5 });
  });
});
