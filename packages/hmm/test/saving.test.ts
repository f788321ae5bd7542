import { describe, expect, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { COVARIANCE_TYPES, readFixture, roundTripJson } from '../../gmm/test/helpers';
import { CategoricalHmm, GmmHmm, HmmClassifier, HmmSpotter, HmmStatistics, PoissonHmm } from '../src';
import { createRandomModel, sampleSequences } from './reference';

const sequences = sampleSequences(createRandomModel(1), [20, 20, 20]);
const frames = [
  [0.5, 1],
  [2, 3],
];

describe('fromJSON', () => {
  test.each(COVARIANCE_TYPES)('restores a %s classifier with identical results', (covariance) => {
    const classifier = HmmClassifier.fit(sequences, ['a', 'b', 'a'], { mixtures: 3, covariance });
    const restored = HmmClassifier.fromJSON(roundTripJson(classifier));
    expect(restored.logLikelihoods(sequences[0])).toEqual(classifier.logLikelihoods(sequences[0]));
    expect(restored.toJSON()).toEqual(classifier.toJSON());
  });

  test.each<[string, (json: unknown) => number]>([
    ['gmm-hmm-v1', (json) => GmmHmm.fromJSON(json).logLikelihood(frames)],
    ['classifier-v1', (json) => HmmClassifier.fromJSON(json).logLikelihoods(frames)[1]],
    ['classifier-v2', (json) => HmmClassifier.fromJSON(json).probabilities(frames)[1]],
    ['aio-classifier-v1', (json) => HmmClassifier.fromJSON(json).probabilities(frames)[1]],
    ['categorical-hmm-v1', (json) => CategoricalHmm.fromJSON(json).logLikelihood([0, 2])],
    ['poisson-hmm-v1', (json) => PoissonHmm.fromJSON(json).logLikelihood([[1], [10]])],
    ['spotter-v1', (json) => HmmSpotter.fromJSON(json).probabilities(frames).get(1, 0)],
    ['statistics-v1', (json) => HmmStatistics.fromJSON(json).frames],
  ])('loads %s with its recorded result', (name, computeResult) => {
    const { saved, answer } = readFixture(import.meta.url, name);
    expectClose(computeResult(saved), answer);
  });
});
