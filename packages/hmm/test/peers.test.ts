import { sum } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { readFixture } from '../../gmm/test/helpers';
import { CategoricalHmm, GmmHmm, type HiddenMarkovModel, PoissonHmm } from '../src';

const { gaussian, categorical, poisson, imports } = readFixture(import.meta.url, 'hmmlearn');
const dynamaxCases = readFixture(import.meta.url, 'dynamax');
const MAXIMUM_LIKELIHOOD = { tolerance: 0, prior: 0 };

function expectSameInference(model: HiddenMarkovModel<any, any>, { sequences, ...expected }: any): void {
  expectClose(sum(model.logLikelihoods(sequences)), expected.logLikelihood, { tolerance: 1e-13 });
  expectClose(model.smooth(sequences.at(-1)).probabilities, expected.smoothed, { tolerance: 1e-11 });
  const { path, logProbability } = model.decode(sequences.at(-1));
  expect(path).toEqual(expected.path);
  expectClose(logProbability, expected.logProbability, { tolerance: 1e-13 });
}

function expectSameParameters(model: any, expected: Record<string, unknown>, tolerance?: number): void {
  for (const [name, values] of Object.entries(expected))
    expectClose(model[name], values, { label: name, tolerance });
}

describe.each<any>(gaussian)('GmmHmm with $parameters.covariance covariances', (expected) => {
  const options = { init: new GmmHmm(expected.parameters), maxIterations: 1, ...MAXIMUM_LIKELIHOOD };

  test('infers as hmmlearn does', () => expectSameInference(options.init, expected));

  test('updates the chain, weights and means as hmmlearn does', () => {
    expectSameParameters(GmmHmm.fit(expected.sequences, options), expected.updated);
  });

  test('updates the covariances as hmmlearn does with frozen means', () => {
    expectClose(
      GmmHmm.fit(expected.sequences, { ...options, frozen: ['means'] }).covariances,
      expected.covariancesWithFrozenMeans,
    );
  });
});

describe.each<[string, any, any]>([
  ['CategoricalHmm', CategoricalHmm, categorical],
  ['PoissonHmm', PoissonHmm, poisson],
])('%s', (_, Model, expected) => {
  const init = new Model(expected.parameters);

  test('infers as hmmlearn does', () => expectSameInference(init, expected));

  test('updates as hmmlearn does', () => {
    expectSameParameters(
      Model.fit(expected.sequences, { init, maxIterations: 3, ...MAXIMUM_LIKELIHOOD }),
      expected.updated,
    );
  });
});

describe('fromHmmlearn', () => {
  describe.each(['attributes', 'variables'])('from the %s', (source) => {
    test.each<any>(imports)(
      'of a fitted $name reproduces its score',
      ({ name, sequence, logLikelihood, ...sources }) => {
        const Model = { CategoricalHMM: CategoricalHmm, PoissonHMM: PoissonHmm }[name] ?? GmmHmm;
        const frames = Model === CategoricalHmm ? sequence.flat() : sequence;
        expectClose(Model.fromHmmlearn(sources[source]).logLikelihood(frames), logLikelihood);
      },
    );
  });

  test('throws SHAPE_MISMATCH for compact covariances without covariance_type', () => {
    const { variables } = imports.find(({ name }: any) => name === 'GaussianHMM tied');
    expect(() => GmmHmm.fromHmmlearn({ ...variables, covariance_type: undefined })).toThrow(
      matchMiError('SHAPE_MISMATCH', 'unless covariance_type is given'),
    );
  });

  test('throws INVALID_INPUT with the name of a missing attribute', () => {
    expect(() => PoissonHmm.fromHmmlearn(imports[0].attributes)).toThrow(
      matchMiError('INVALID_INPUT', 'lambdas_'),
    );
  });

  test('throws UNSUPPORTED_FORMAT for a MultinomialHMM', () => {
    const { attributes } = imports.find(({ name }: any) => name === 'CategoricalHMM');
    expect(() => CategoricalHmm.fromHmmlearn({ ...attributes, n_trials: 5 })).toThrow(
      matchMiError('UNSUPPORTED_FORMAT', 'MultinomialHMM'),
    );
  });
});

describe('GmmHmm with regressors', () => {
  test.each<any>(dynamaxCases)(
    'infers as dynamax does with $name',
    ({ parameters, sequence, ...expected }) => {
      const model = new GmmHmm(parameters);
      expectClose(model.logLikelihood(sequence), expected.logLikelihood);
      expectClose(model.filter(sequence).probabilities, expected.filtered);
      expectClose(model.smooth(sequence).probabilities, expected.smoothed);
      expect(model.decode(sequence).path).toEqual(expected.path);
    },
  );

  test('updates the regression as dynamax does', () => {
    const [{ parameters, sequence, updated }] = dynamaxCases;
    expectSameParameters(
      GmmHmm.fit([sequence], { init: new GmmHmm(parameters), maxIterations: 2, ...MAXIMUM_LIKELIHOOD }),
      updated,
    );
  });
});
