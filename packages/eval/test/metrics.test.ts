import { describe, expect, test } from 'vitest';
import {
  type Averages,
  accuracy,
  balancedAccuracy,
  brierScore,
  calibrationError,
  classificationReport,
  confusionMatrix,
  logLoss,
  reliabilityCurve,
  rocAuc,
  rocCurve,
  rootMeanSquareError,
} from '../src';
import peers from './fixtures/peers.json';

const matchCloseTo = (value: number) => expect.closeTo(value, 12);
const toRow = ({ precision, recall, f1 }: Averages) => [precision, recall, f1];

describe('classificationReport', () => {
  test('matches scikit-learn when a predicted class has no items', () => {
    const { actual, predicted, probabilities, ...expected } = peers.classification;
    const report = classificationReport(actual, predicted);
    expect(report.confusion).toEqual({ classes: [0, 1, 2, 3], counts: expected.counts });
    expect(report.perClass.map(toRow)).toEqual(expected.perClass.map((row) => row.map(matchCloseTo)));
    expect(toRow(report.macro)).toEqual(expected.macro.map(matchCloseTo));
    expect(toRow(report.weighted)).toEqual(expected.weighted.map(matchCloseTo));
    expect(report.kappa).toEqual(matchCloseTo(expected.kappa));
    expect([report.accuracy, accuracy(actual, predicted)]).toEqual([expected.accuracy, expected.accuracy]);
    expect(balancedAccuracy(actual, predicted)).toEqual(matchCloseTo(expected.balancedAccuracy));
    expect(logLoss(actual, probabilities)).toEqual(matchCloseTo(expected.logLoss));
    expect(brierScore(actual, probabilities)).toEqual(matchCloseTo(expected.brierScore));
  });
});

describe('confusionMatrix', () => {
  test('orders the matrix by the classes option', () => {
    const { counts } = confusionMatrix(['a', 'b', 'b'], ['a', 'a', 'b'], { classes: ['c', 'b', 'a'] });
    expect(counts).toEqual([
      [0, 0, 0],
      [0, 1, 1],
      [0, 0, 1],
    ]);
  });
});

describe('calibrationError', () => {
  test('weights each bin by its item count', () => {
    const probabilities = [
      [0.95, 0.05],
      [0.95, 0.05],
      [0.05, 0.95],
      [0.35, 0.65],
    ];
    const actual = ['a', 'a', 'a', 'b'];
    expect(reliabilityCurve(actual, probabilities)).toEqual([
      { low: 0.6, high: 0.7, count: 1, confidence: 0.65, accuracy: 1 },
      { low: 0.9, high: 1, count: 3, confidence: matchCloseTo(0.95), accuracy: 2 / 3 },
    ]);
    expect(calibrationError(actual, probabilities)).toEqual(matchCloseTo((0.35 + 3 * (0.95 - 2 / 3)) / 4));
  });
});

describe('logLoss', () => {
  test('accepts labels that do not cover every column', () => {
    expect(logLoss([2], [[0.25, 0.25, 0.5]])).toEqual(matchCloseTo(Math.LN2));
    expect(logLoss(['b'], [[0.5, 0.5]], { classes: ['a', 'b'] })).toEqual(matchCloseTo(Math.LN2));
  });

  test('throws if the columns cannot be matched to classes', () => {
    expect(() => logLoss(['b'], [[0.5, 0.5]])).toThrow('name the columns');
  });
});

describe('rootMeanSquareError', () => {
  test('accepts a column vector', () => {
    expect(rootMeanSquareError([1, 2], [[4], [-2]])).toEqual(matchCloseTo(Math.sqrt(12.5)));
  });

  test('throws for different shapes', () => {
    expect(() => rootMeanSquareError([1, 2], [1])).toThrow('must have shape [2]');
  });
});

describe('input validation', () => {
  test.each([
    ['actual is empty', () => accuracy([], [])],
    ['predicted must have 2 entries', () => accuracy([1, 2], [1])],
    ['none can match', () => accuracy<string | number>(['1'], [1])],
    ['predicted[0] is "b"', () => confusionMatrix(['a'], ['b'], { classes: ['a'] })],
    ['apply softmax', () => calibrationError([0], [[2, 1]])],
  ])('throws "%s"', (message, call) => {
    expect(call).toThrow(message);
  });
});

describe('rocAuc', () => {
  const { actual, probabilities } = peers.classification;

  test('matches scikit-learn for two classes with tied scores', () => {
    expect(
      rocAuc(
        actual.map((label) => Number(label === 1)),
        peers.roc.scores,
      ),
    ).toEqual(matchCloseTo(peers.roc.binaryAuc));
  });

  test('matches scikit-learn for one class versus the rest', () => {
    expect(rocAuc(actual, probabilities)).toEqual(matchCloseTo(peers.roc.multiclassAuc));
  });

  test('throws for a single class', () => {
    expect(() => rocAuc([1, 1], [0.2, 0.4])).toThrow('at least 2 classes');
  });
});

describe('rocCurve', () => {
  test('matches scikit-learn', () => {
    const points = rocCurve(
      peers.classification.actual.map((label) => Number(label === 1)),
      peers.roc.scores,
    );
    expect(points.map(Object.values)).toEqual(peers.roc.curve.map((row) => row.map(matchCloseTo)));
  });
});
