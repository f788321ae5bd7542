import { Random, range, softmax } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { Calibration } from '../src';
import saved from './fixtures/calibration-v1.json';

describe('Calibration.fit', () => {
  test.each([0.01, 1, 40])('recovers a factor of %d on calibrated logits', (factor) => {
    const random = new Random(3);
    const logits = range(3000).map(() => range(4).map(() => random.normal(0, 2)));
    const labels = logits.map((row) => random.sampleIndex(softmax(row)));
    const { temperature, report } = Calibration.fit(
      logits.map((row) => row.map((logit) => logit * factor)),
      labels,
    );
    expect(temperature / factor).toBeCloseTo(1, 1);
    expect(report.lossAfter).toBeLessThan(report.lossBefore + 1e-4);
  });

  test("with priors, recovers Bayes' posterior from balanced logits", () => {
    // Unit Gaussians at -1 and 1 have the log likelihood ratio 2x.
    const random = new Random(4);
    const priors = [0.9, 0.1];
    const labels = range(8000).map(() => random.sampleIndex(priors));
    const logits = labels.map((label) => [0, 6 * random.normal(2 * label - 1)]);
    const calibration = Calibration.fromJSON(Calibration.fit(logits, labels, { priors }).toJSON());
    expectClose(calibration.probabilities([[0, 6]]), [softmax([Math.log(0.9), 2 + Math.log(0.1)])], {
      tolerance: 0.02,
    });
  });

  test('gives a confidence of 0.9 after 8 correct predictions', () => {
    const logits = range(8).map(() => [0.1, 0]);
    const calibration = Calibration.fit(logits, new Int32Array(8));
    expect(calibration.probabilities([[0.1, 0]]).get(0, 0)).toBeCloseTo(0.9, 6);
  });

  test.each([[[0, 1]], [[0, 0]]])('gives uniform probabilities for the uninformative logits %j', (row) => {
    const calibration = Calibration.fit([row, row], [0, 0]);
    expect(calibration.report.stopReason).toBe('uninformative');
    expect(calibration.probabilities([row]).get(0, 0)).toBeCloseTo(0.5, 3);
  });

  test('throws for empty logits and for priors of the wrong length', () => {
    expect(() => Calibration.fit([], [])).toThrow(matchMiError('INSUFFICIENT_DATA', 'at least 1 row'));
    expect(() => Calibration.fit([[0, 1]], [0], { priors: [1] })).toThrow(
      matchMiError('SHAPE_MISMATCH', 'priors'),
    );
  });
});

describe('Calibration.fromJSON', () => {
  test('restores the probabilities and fields of a version 1 model', () => {
    const calibration = Calibration.fromJSON(saved);
    expect(calibration.probabilities([[2 * Math.log(3), 0]]).get(0, 0)).toBeCloseTo(0.75, 12);
    expect(calibration.toJSON()).toEqual(saved);
  });

  test('throws for a corrupt model and for a newer version', () => {
    expect(() => Calibration.fromJSON({ ...saved, temperature: 0 })).toThrow(matchMiError('INVALID_MODEL'));
    expect(() => Calibration.fromJSON({ ...saved, version: 2 })).toThrow(matchMiError('UNSUPPORTED_VERSION'));
  });
});
