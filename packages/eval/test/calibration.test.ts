import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { applyTemperature, correctPriors, fitTemperature, logLoss } from '../src';
import peers from './fixtures/peers.json';

const { actual } = peers.classification;
const { logits, temperature, loss } = peers.temperature;

describe('fitTemperature', () => {
  test('matches the minimum that SciPy finds', () => {
    const fit = fitTemperature(logits, actual, { labelSmoothing: 0 });
    expectClose([fit.temperature, fit.lossAfter], [temperature, loss], { tolerance: 1e-5 });
  });

  test.each([1e-6, 1e6])('scales with logits that are multiplied by %d', (factor) => {
    const scaled = logits.map((row) => row.map((logit) => factor * logit));
    expectClose(fitTemperature(scaled, actual, { labelSmoothing: 0 }).temperature / factor, temperature, {
      tolerance: 1e-5,
    });
  });

  test('treats a weight of 2 as two copies of a row', () => {
    const rowWeights = actual.map((_, row) => (row < 10 ? 2 : 1));
    const copied = fitTemperature([...logits, ...logits.slice(0, 10)], [...actual, ...actual.slice(0, 10)], {
      labelSmoothing: 0,
    });
    expectClose(
      fitTemperature(logits, actual, { rowWeights, labelSmoothing: 0 }).temperature,
      copied.temperature,
      { tolerance: 1e-5 },
    );
  });

  test('stays below certainty when no row is wrong', () => {
    const separable = [
      [9, 0],
      [0, 9],
    ];
    expectClose(applyTemperature(separable, fitTemperature(separable, [0, 1]).temperature).get(0, 0), 0.75, {
      tolerance: 1e-5,
    });
  });

  test('reports logits that are worse than chance', () => {
    expect(
      fitTemperature(
        [
          [0, 1],
          [1, 0],
        ],
        [0, 1],
      ).stopReason,
    ).toBe('uninformative');
  });
});

describe('applyTemperature', () => {
  test("gives scikit-learn's log loss at the fitted temperature", () => {
    expectClose(logLoss(actual, applyTemperature(logits, temperature)), loss);
  });
});

describe('correctPriors', () => {
  test("applies Bayes' rule", () => {
    expectClose(
      correctPriors(
        [
          [0.5, 0.5],
          [0.1, 0.9],
        ],
        { targetPriors: [90, 10] },
      ),
      [
        [0.9, 0.1],
        [0.5, 0.5],
      ],
    );
  });

  test('changes nothing for equal priors', () => {
    expectClose(correctPriors([[0.3, 0.7]], { trainingPriors: [1, 3], targetPriors: [0.25, 0.75] }), [
      [0.3, 0.7],
    ]);
  });

  test('throws for the wrong number of priors', () => {
    expect(() => correctPriors([[0.3, 0.7]], { targetPriors: [1] })).toThrow(
      matchMiError('SHAPE_MISMATCH', 'targetPriors'),
    );
  });
});
