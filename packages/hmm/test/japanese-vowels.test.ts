import { readFileSync } from 'node:fs';
import { mean, range } from '@mi/core';
import { calibrationError, logLoss } from '@mi/eval';
import { describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath } from '../../../test/environment';
import { HmmClassifier } from '../src';

/** After `@data`, a line is one utterance: each dimension's values, then the speaker, separated by colons. */
function readJapaneseVowels(split: 'TRAIN' | 'TEST'): { sequences: number[][][]; labels: string[] } {
  const text = readFileSync(getDataPath('classic', `JapaneseVowels_${split}.ts.txt`), 'utf8');
  const lines = text
    .split('@data')[1]
    .trim()
    .split('\n')
    .map((line) => line.trim().split(':'));
  const sequences = lines.map((fields) => {
    const dimensions = fields.slice(0, -1).map((field) => field.split(',').map(Number));
    return dimensions[0].map((_, frame) => dimensions.map((values) => values[frame]));
  });
  return { sequences, labels: lines.map((fields) => fields[fields.length - 1]) };
}

describe('HmmClassifier.fit', () => {
  test.skipIf(!dataDirectory)(
    'reaches 98% accuracy on Japanese Vowels with 3 states of 2 diagonal Gaussians',
    async ({ annotate }) => {
      const [training, testing] = [readJapaneseVowels('TRAIN'), readJapaneseVowels('TEST')];
      const computeAccuracy = (seed?: number) => {
        const classifier = HmmClassifier.fit(training.sequences, training.labels, {
          states: 3,
          mixtures: 2,
          seed,
        });
        return mean(
          testing.sequences.map((sequence, index) =>
            Number(classifier.predict(sequence) === testing.labels[index]),
          ),
        );
      };
      expect(computeAccuracy()).toBeGreaterThanOrEqual(0.98);

      const accuracies = range(20).map((index) => computeAccuracy(index + 1));
      const summary = [accuracies[0], mean(accuracies), Math.min(...accuracies), Math.max(...accuracies)].map(
        (accuracy) => accuracy.toFixed(4),
      );
      await annotate(`default seed, then mean, minimum and maximum of 20 seeds: ${summary.join(', ')}`);
      expect(Math.min(...accuracies)).toBeGreaterThan(0.97);
    },
  );

  test.skipIf(!dataDirectory)(
    'lowers the log loss on Japanese Vowels by calibration',
    async ({ annotate }) => {
      const [training, testing] = [readJapaneseVowels('TRAIN'), readJapaneseVowels('TEST')];
      const [calibrated, uncalibrated] = [true, false].map((calibrate) => {
        const classifier = HmmClassifier.fit(training.sequences, training.labels, {
          states: 3,
          mixtures: 2,
          calibrate,
        });
        const probabilities = testing.sequences.map((sequence) => classifier.probabilities(sequence));
        return {
          logLoss: logLoss(testing.labels, probabilities),
          calibrationError: calibrationError(testing.labels, probabilities),
        };
      });
      await annotate(JSON.stringify({ calibrated, uncalibrated }));
      expect(calibrated.logLoss).toBeLessThan(uncalibrated.logLoss);
    },
  );
});
