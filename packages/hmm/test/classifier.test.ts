import { type ErrorCode, Random, range, softmax } from '@mi/core';
import { calibrationError } from '@mi/eval';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { roundTripJson } from '../../gmm/test/helpers';
import { GmmHmm, HmmClassifier } from '../src';
import { createRandomModel, sampleSequences } from './reference';

const classes = ['__proto__', 7, 'b'];
const sampleClasses = (seed: number) =>
  classes.flatMap((_, index) =>
    sampleSequences(
      createRandomModel(index),
      range(15).map(() => 20),
      10 * seed + index,
    ),
  );
const [trainingSequences, testSequences] = [sampleClasses(1), sampleClasses(2)];
const labels = classes.flatMap((label) => range(15).map(() => label));
const classifier = HmmClassifier.fit(trainingSequences, labels, { states: 3 });

describe('HmmClassifier.fit', () => {
  test('classifies new sequences with string and number labels', () => {
    expect(testSequences.map((sequence) => classifier.predict(sequence))).toEqual(labels);
  });

  test('reports progress for each class in ascending order', () => {
    const reportedLabels = new Set<unknown>();
    HmmClassifier.fit(trainingSequences, labels, {
      maxIterations: 1,
      onProgress: ({ label }) => reportedLabels.add(label),
    });
    expect([...reportedLabels]).toEqual([7, '__proto__', 'b']);
  });

  test('separates adjacent classes when others are remote and class sizes are unequal', () => {
    const random = new Random(1);
    const sampleLevel = (level: number) => range(20).map(() => [random.normal(level, 0.2)]);
    const levels = [0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 500, 500, 500, 500, 500, 500, 500, 500, 501, 501];
    const levelClassifier = HmmClassifier.fit(levels.map(sampleLevel), levels);
    expect(levels.map((level) => levelClassifier.predict(sampleLevel(level)))).toEqual(levels);
  });

  test('separates classes that differ only in their autocorrelation, with autoregressiveOrder', () => {
    const random = new Random(2);
    const sampleProcess = (coefficient: number, value = random.normal()) =>
      range(60).map(() => {
        value = coefficient * value + random.normal(0, Math.sqrt(1 - coefficient ** 2));
        return [value];
      });
    const coefficients = range(40).map((index) => (index % 2 === 0 ? 0.9 : 0.2));
    const processClassifier = HmmClassifier.fit(
      coefficients.map((value) => sampleProcess(value)),
      coefficients,
      { states: 1, autoregressiveOrder: 1 },
    );
    expect(coefficients.map((value) => processClassifier.predict(sampleProcess(value)))).toEqual(
      coefficients,
    );
  });

  test('takes empirical class priors from the sequence weights', () => {
    const sequenceWeights = labels.map((label, index) => (index === 0 ? 0 : label === 7 ? 2 : 1));
    const { classPriors } = HmmClassifier.fit(trainingSequences, labels, {
      classPriors: 'empirical',
      sequenceWeights,
      maxIterations: 0,
    });
    expectClose(classPriors, [30 / 59, 14 / 59, 15 / 59]);
  });

  test.each<[ErrorCode, string, unknown[], object?]>([
    ['SHAPE_MISMATCH', 'labels must have 45', ['a']],
    ['SHAPE_MISMATCH', 'classPriors must have shape [3]', labels, { classPriors: [0.5, 0.5] }],
    ['INVALID_INPUT', 'classPriors must be probabilities', labels, { classPriors: [1, 2, 3] }],
    [
      'INSUFFICIENT_DATA',
      'every sequence of class 7',
      labels,
      { sequenceWeights: labels.map((label) => Number(label !== 7)) },
    ],
  ])('throws %s: %s', (code, message, invalidLabels, options = {}) => {
    expect(() => HmmClassifier.fit(trainingSequences, invalidLabels as string[], options)).toThrow(
      matchMiError(code, message),
    );
  });
});

describe('HmmClassifier.probabilities', () => {
  // Each sequence has its own offset, which one Gaussian per class mistakes for independent noise in every frame.
  const sampleOffsetSequences = (count: number, seed: number) => {
    const random = new Random(seed);
    const classIndices = range(count).map((index) => index % 2);
    const sequences = classIndices.map((classIndex) => {
      const offset = random.normal(classIndex, 1);
      return range(40).map(() => [random.normal(offset, 0.3)]);
    });
    return { sequences, classIndices };
  };
  const [training, testing] = [sampleOffsetSequences(200, 1), sampleOffsetSequences(1000, 2)];
  const fitClassifier = (options = {}) =>
    HmmClassifier.fit(training.sequences, training.classIndices, { states: 1, ...options });
  const computeCalibrationError = (model: HmmClassifier<number>, frameCount: number) =>
    calibrationError(
      testing.classIndices,
      testing.sequences.map((sequence) => model.probabilities(sequence.slice(0, frameCount))),
    );

  test.each([3, 40])('is calibrated on %d correlated frames', (frameCount) => {
    expect(computeCalibrationError(fitClassifier(), frameCount)).toBeLessThan(0.06);
  });

  test("gives the models' overconfident posteriors with calibrate: false", () => {
    expect(computeCalibrationError(fitClassifier({ calibrate: false }), 40)).toBeGreaterThan(0.2);
  });

  test('equals the result of a stream, whose temperature counts the frames in its window', () => {
    const model = fitClassifier();
    const [sequence] = testing.sequences;
    expectClose(model.stream().push(sequence)[39].probabilities, model.probabilities(sequence));
    expectClose(
      model.stream({ window: 5 }).push(sequence)[39].probabilities,
      model.probabilities(sequence.slice(-5)),
    );
  });

  test('is calibrated without an error if a fold has only sequences too short for autoregressiveOrder', () => {
    const sequences = [training.sequences[0], [[0]], training.sequences[1]];
    expect(HmmClassifier.fit(sequences, [0, 0, 1], { autoregressiveOrder: 1 }).classes).toEqual([0, 1]);
  });
});

describe('HmmClassifier constructor', () => {
  test.each<[ErrorCode, string, string[], GmmHmm]>([
    ['INVALID_INPUT', 'got duplicate "a"', ['a', 'a'], createRandomModel(2)],
    ['SHAPE_MISMATCH', 'same dimensions, got 3 and 2', ['a', 'b'], createRandomModel(2, 2, 2, 2)],
    [
      'SHAPE_MISMATCH',
      'same autoregressiveOrder',
      ['a', 'b'],
      GmmHmm.fit(trainingSequences, { autoregressiveOrder: 1, maxIterations: 0 }),
    ],
  ])('throws %s: %s', (code, message, names, second) => {
    expect(() => new HmmClassifier(names, [createRandomModel(1), second])).toThrow(
      matchMiError(code, message),
    );
  });
});

describe('HmmClassifier with classPriors', () => {
  const classPriors = [0.9, 0.1, 0];
  const weighted = new HmmClassifier(classifier.classes, classifier.models, { classPriors });
  const sequence = [[0, 0, 0]];

  test("probabilities follows Bayes' rule", () => {
    expectClose(
      weighted.probabilities(sequence),
      softmax(
        classifier.logLikelihoods(sequence).map((value, index) => value + Math.log(classPriors[index])),
      ),
    );
  });

  test('predict returns the prior mode for a missing frame', () => {
    expect(weighted.predict([[Number.NaN, Number.NaN, Number.NaN]])).toBe(7);
  });

  test('stream and fromJSON keep the priors', () => {
    expect(HmmClassifier.fromJSON(roundTripJson(weighted)).stream().push(sequence[0]).probabilities).toEqual(
      weighted.probabilities(sequence),
    );
  });
});

describe('HmmClassifier.stream', () => {
  const [sequence] = testSequences;
  const expected = sequence.map((_, index) => {
    const prefix = sequence.slice(0, index + 1);
    const logLikelihoods = classifier.models.map((model) => model.logLikelihood(prefix));
    return {
      label: classifier.predict(prefix),
      logLikelihoods,
      probabilities: classifier.probabilities(prefix),
    };
  });

  test('classifies each prefix', () => {
    const stream = classifier.stream();
    expect(sequence.map((frame) => stream.push(frame))).toEqual(expected);
  });

  test('gives the same results for a chunk after reset', () => {
    const stream = classifier.stream();
    stream.push(testSequences[20]);
    stream.reset();
    expect(stream.push(sequence)).toEqual(expected);
  });
});
