import { type ErrorCode, Random, range, softmax, sum, toNdArray, toNested } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { GaussianMixture, selectModel } from '../src';
import {
  COVARIANCE_TYPES,
  computeReferenceLogMixture,
  createRandomCovariance,
  expectMonotonicHistory,
  maskValues,
  readFixture,
  roundTripJson,
} from './helpers';

const PARAMETER_NAMES = ['weights', 'means', 'covariances'] as const;
const { rows, cases } = readFixture(import.meta.url, 'scikit-learn');

function createRandomParameters(
  random: Random,
  componentCount: number,
  dimensionCount: number,
  meanDeviation = 1,
) {
  return {
    weights: [...softmax(range(componentCount).map(() => random.uniform()))],
    means: range(componentCount).map(() => range(dimensionCount).map(() => random.normal(0, meanDeviation))),
    covariances: range(componentCount).map(() => createRandomCovariance(random, dimensionCount)),
  };
}

const sourceParameters = createRandomParameters(new Random(3), 3, 2, 8);
const sample = new GaussianMixture(sourceParameters).sample(20_000);

describe('GaussianMixture constructor', () => {
  const createWithCovariances = (covariances: number[][], covariance?: 'diagonal' | 'tied') =>
    new GaussianMixture({
      weights: [0.5, 0.5],
      means: [
        [0, 0],
        [1, 1],
      ],
      covariances,
      covariance,
    });

  test('throws AMBIGUOUS_INPUT for a square array that is valid as both variances and a tied matrix', () => {
    expect(() =>
      createWithCovariances([
        [2, 0.5],
        [0.5, 1],
      ]),
    ).toThrow(matchMiError('AMBIGUOUS_INPUT', '"diagonal" or "tied"'));
  });

  test.each(['diagonal', 'tied'] as const)(
    'reads an ambiguous square array as %s if covariance is set',
    (covariance) => {
      expect(
        createWithCovariances(
          [
            [2, 0.5],
            [0.5, 1],
          ],
          covariance,
        ).covariance,
      ).toBe(covariance);
    },
  );

  test.each([
    [
      'tied',
      'a negative entry',
      [
        [2, -0.5],
        [-0.5, 1],
      ],
    ],
    [
      'tied',
      'a zero',
      [
        [1, 0],
        [0, 1],
      ],
    ],
    [
      'diagonal',
      'asymmetric entries',
      [
        [2, 0.5],
        [0.7, 1],
      ],
    ],
    [
      'diagonal',
      'equal entries',
      [
        [1, 1],
        [1, 1],
      ],
    ],
  ])('infers %s from a square array with %s', (covariance, _, covariances) => {
    expect(createWithCovariances(covariances).covariance).toBe(covariance);
  });

  test.each([
    [
      'component 0 must be positive definite',
      [
        [1, 2],
        [2, 1],
      ],
    ],
    [
      'must be symmetric',
      [
        [1, 0.5],
        [0, 1],
      ],
    ],
  ])('throws INVALID_INPUT: %s', (message, matrix) => {
    expect(() => new GaussianMixture({ weights: [1], means: [[0, 0]], covariances: [matrix] })).toThrow(
      matchMiError('INVALID_INPUT', message),
    );
  });
});

describe('GaussianMixture.logDensity', () => {
  test.each([0, 0.4])(
    'equals the textbook formula in 1 to 9 dimensions with a missing fraction of %d',
    (missingFraction) => {
      const random = new Random(1);
      for (let dimensionCount = 1; dimensionCount <= 9; dimensionCount++) {
        const { weights, means, covariances } = createRandomParameters(
          random,
          1 + (dimensionCount % 3),
          dimensionCount,
        );
        const variances = covariances.map((matrix) => matrix.map((row, index) => row[index]));
        const diagonalMatrices = covariances.map((matrix) =>
          matrix.map((row, i) => row.map((value, j) => (i === j ? value : 0))),
        );
        const full = new GaussianMixture({ weights, means, covariances });
        const diagonal = new GaussianMixture({
          weights,
          means,
          covariances: variances,
          covariance: 'diagonal',
        });
        const points = maskValues(
          random,
          toNested(full.sample(2 * dimensionCount + (dimensionCount % 2)).rows),
          missingFraction,
        );
        for (const [mixture, matrices] of [
          [full, covariances],
          [diagonal, diagonalMatrices],
        ] as const) {
          const expected = points.map((row) => computeReferenceLogMixture(row, weights, means, matrices));
          expectClose(mixture.logDensity(points), expected, { tolerance: 1e-12 });
        }
      }
    },
  );

  test('throws SHAPE_MISMATCH for another dimension count', () => {
    expect(() => GaussianMixture.fit(rows).logDensity([[1]])).toThrow(
      matchMiError('SHAPE_MISMATCH', '4 dimensions, got 1'),
    );
  });

  test.each(['logDensity', 'logLikelihood', 'probabilities', 'predict'])(
    '%s throws UNKNOWN_OPTION for any option',
    (method) => {
      expect(() => GaussianMixture.fit(rows)[method](rows, { threshold: 1 })).toThrow(
        matchMiError('UNKNOWN_OPTION', 'threshold'),
      );
    },
  );
});

describe('GaussianMixture.fit', () => {
  test.each<any>(cases)(
    'matches scikit-learn with $covariance covariances',
    ({ covariance, init, fitted, ...expected }) => {
      const mixture = GaussianMixture.fit(rows, {
        init: new GaussianMixture(init),
        maxIterations: 4,
        tolerance: 0,
        prior: 0,
      });
      expect(mixture.covariance).toBe(covariance);
      for (const name of PARAMETER_NAMES) expectClose(mixture[name], fitted[name]);
      expectClose(mixture.logDensity(rows), expected.logDensity);
      expectClose(mixture.probabilities(rows), expected.probabilities);
      expect(mixture.predict(rows)).toEqual(expected.labels);
      expectClose([mixture.report.aic, mixture.report.bic], [expected.aic, expected.bic]);
    },
  );

  test.each(COVARIANCE_TYPES)(
    'reaches a zero gradient with missing values and %s covariances',
    (covariance) => {
      const random = new Random(2);
      const data = maskValues(
        random,
        toNested(new GaussianMixture(createRandomParameters(random, 2, 3, 4)).sample(300).rows),
        0.25,
      );
      const mixture = GaussianMixture.fit(data, {
        components: 2,
        covariance,
        prior: 0,
        tolerance: 0,
        maxIterations: 300,
      });
      expectMonotonicHistory(mixture.report);
      const stepSize = 1e-5;
      const computeDerivative = (name: 'means' | 'covariances', indices: number[]) => {
        const [upper, lower] = [stepSize, -stepSize].map((step) => {
          const { weights, means, covariances } = mixture;
          const parameters = { weights, means, covariances, covariance };
          for (const index of indices) parameters[name].data[index] += step;
          return new GaussianMixture(parameters).logLikelihood(data);
        });
        return (upper - lower) / (2 * stepSize);
      };
      // Entries 1 and 3 of a 3 x 3 matrix are symmetric.
      for (const indices of [[0], covariance === 'full' || covariance === 'tied' ? [1, 3] : [1]]) {
        for (const name of ['means', 'covariances'] as const)
          expect(Math.abs(computeDerivative(name, indices))).toBeLessThan(1e-4);
      }
    },
  );

  test('recovers the mixture that generated the rows', () => {
    const mixture = GaussianMixture.fit(sample.rows, { components: 3 });
    const saved = mixture.toJSON();
    const order = mixture.predict(sourceParameters.means);
    for (const name of PARAMETER_NAMES)
      expectClose(
        order.map((index) => saved[name][index]),
        sourceParameters[name],
        { tolerance: 0.06 },
      );
    const correctCount = sum(
      mixture.predict(sample.rows).map((label, row) => Number(label === order[sample.labels[row]])),
    );
    expect(correctCount).toBeGreaterThan(19_800);
  });

  test.each([100, 1e4, 1e6])('recovers the variances of clusters %d deviations apart', (distance) => {
    const rows = range(200).map((row) => [distance * (row % 2) + (row % 4 < 2 ? -1 : 1)]);
    expectClose(GaussianMixture.fit(rows, { components: 2 }).covariances, [[[1]], [[1]]], {
      tolerance: 0.02,
    });
  });

  test('separates adjacent clusters when other clusters are remote', () => {
    const centers = [0, 10, 1e5, 1e5 + 10];
    const rows = range(400).map((row) => [centers[row % 4] + (row % 8 < 4 ? -1 : 1)]);
    expectClose(GaussianMixture.fit(rows, { components: 4 }).means.data.toSorted(), centers, {
      tolerance: 0.01,
      scale: 'absolute',
    });
  });

  test('does not depend on the thread count', () => {
    const [serial, parallel] = [1, 3].map((threads) =>
      GaussianMixture.fit(sample.rows, { components: 4, threads }).toJSON(),
    );
    expect(parallel).toEqual(serial);
  });

  test('keeps its precision at an offset of 1e9 standard deviations', () => {
    const data = range(64).map((index) => [1e9 + (index % 2 === 0 ? -1 : 1)]);
    expectClose(GaussianMixture.fit(data, { prior: 0 }).covariances, [[[1]]]);
  });

  test('returns a finite mixture and a note for more components than distinct rows', () => {
    const mixture = GaussianMixture.fit(
      [
        [1, 2],
        [1, 2],
        [3, 6],
      ],
      { components: 5, prior: 0 },
    );
    expect(Number.isFinite(mixture.logLikelihood([[0, 0]]))).toBe(true);
    expect(mixture.report.notes.join()).toMatch(/variance floor/);
  });

  test('reads a transposed view without modifying it', () => {
    const columns = toNdArray(
      Float64Array.from(range(4).flatMap((column) => rows.map((row: number[]) => row[column]))),
      [4, rows.length],
    );
    const originalValues = columns.data.slice();
    expect(GaussianMixture.fit(columns.transpose(1, 0), { components: 2 }).toJSON()).toEqual(
      GaussianMixture.fit(rows, { components: 2 }).toJSON(),
    );
    expect(columns.data).toEqual(originalValues);
  });

  test('returns a mixture whose parameter getters are copies', () => {
    const mixture = GaussianMixture.fit(rows, { components: 2 });
    const saved = mixture.toJSON();
    for (const name of PARAMETER_NAMES) mixture[name].data.fill(0);
    expect(mixture.toJSON()).toEqual(saved);
  });

  test.each<[ErrorCode, string, number[][], object?]>([
    ['INSUFFICIENT_DATA', 'rows is empty', []],
    ['INSUFFICIENT_DATA', 'dimension 1 is NaN everywhere', [[1, Number.NaN]]],
    ['SHAPE_MISMATCH', 'rows[1]', [[1, 2], [3]]],
    ['NON_FINITE', 'rows[0][1] is Infinity', [[1, Infinity]]],
    ['LIMIT_EXCEEDED', 'use other units', [[1e200], [0]]],
    ['LIMIT_EXCEEDED', 'covariance values', rows, { components: 1e9 }],
    ['INVALID_OPTION', 'scale must have 4', rows, { scale: [1] }],
    [
      'INVALID_OPTION',
      'components (2) conflicts with init.components (1)',
      rows,
      { init: GaussianMixture.fit(rows), components: 2 },
    ],
  ])('throws %s: %s', (code, message, data, options = {}) => {
    expect(() => GaussianMixture.fit(data, options)).toThrow(matchMiError(code, message));
  });
});

describe('selectModel', () => {
  test('selects the true component count by BIC', () => {
    expect(
      selectModel([1, 2, 3, 4], (components) => GaussianMixture.fit(sample.rows, { components })).candidate,
    ).toBe(3);
  });
});

describe('GaussianMixture.fromJSON', () => {
  const saved = readFixture(import.meta.url, 'gaussian-mixture-v1');

  test.each(COVARIANCE_TYPES)('restores a %s mixture with identical densities', (covariance) => {
    const mixture = GaussianMixture.fit(rows, { components: 4, covariance });
    const restored = GaussianMixture.fromJSON(roundTripJson(mixture));
    expect(restored.logDensity(rows).data).toEqual(mixture.logDensity(rows).data);
    expect(restored.toJSON()).toEqual(mixture.toJSON());
  });

  test('loads the version 1 fixture', () => {
    expectClose(
      GaussianMixture.fromJSON(saved).logLikelihood([[1, 2]]),
      computeReferenceLogMixture([1, 2], saved.weights, saved.means, saved.covariances),
    );
  });

  test('throws INVALID_MODEL for weights that do not sum to 1', () => {
    expect(() => GaussianMixture.fromJSON({ ...saved, weights: [1, 1] })).toThrow(
      matchMiError('INVALID_MODEL', 'sum to 1'),
    );
  });
});
