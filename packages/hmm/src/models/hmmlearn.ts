import { type Array1d, type Array2d, getShape, MiError, range, rule, toDense, toNdArray } from '@mi/core';
import type { CovarianceType, MixtureParameters, NestedArray } from '@mi/gmm';
import type { MarkovChain } from '../chain/transitions';

/** The attributes of a fitted hmmlearn model, with arrays converted by `tolist()`. Other attributes are ignored. */
export interface HmmlearnAttributes {
  startprob_: Array1d;
  transmat_: Array2d;
  /** `'full'`, `'diag'`, `'spherical'` or `'tied'`. */
  covariance_type?: string;
  /** Of a `GMMHMM`. */
  weights_?: NestedArray;
  /** Of a `GaussianHMM` or a `GMMHMM`. */
  means_?: NestedArray;
  /** Of a `GaussianHMM` or a `GMMHMM`. */
  covars_?: NestedArray;
  /** The compact form of a `GaussianHMM`'s `covars_`, as `vars(model)` has it. */
  _covars_?: NestedArray;
  /** Of a `CategoricalHMM`. */
  emissionprob_?: Array2d;
  /** Of a `PoissonHMM`. */
  lambdas_?: Array2d;
  [attribute: string]: unknown;
}

const COVARIANCE_TYPE_BY_NAME = {
  full: 'full',
  diag: 'diagonal',
  spherical: 'spherical',
  tied: 'tied',
} as const;

/**
 * Returns one attribute.
 *
 * @throws `INVALID_INPUT` if it is absent.
 */
export function getAttribute<Value>(
  functionName: string,
  attributes: HmmlearnAttributes,
  name: string,
): Value {
  return rule
    .required<Value>()
    .check(functionName, name, rule.record().check(functionName, 'attributes', attributes)[name]);
}

/** Returns the start and transition probabilities of any hmmlearn model. */
export function convertChain(functionName: string, attributes: HmmlearnAttributes): MarkovChain {
  return {
    start: getAttribute(functionName, attributes, 'startprob_'),
    transitions: getAttribute(functionName, attributes, 'transmat_'),
  };
}

/**
 * Converts a `GaussianHMM`'s covariances to those of one Gaussian per state. Its `covars_` property has a full matrix
 * for every type, and repeats each one per dimension for a fitted spherical model. `_covars_` is compact.
 */
function convertStateCovariances(
  functionName: string,
  input: NestedArray,
  type: CovarianceType | undefined,
  [stateCount, dimensionCount]: number[],
): Pick<MixtureParameters, 'covariance' | 'covariances'> {
  const { data, shape } = toDense(functionName, 'covars_', input, { rank: [1, 2, 3] });
  const matrixShape = [dimensionCount, dimensionCount];
  const acceptedShapes = {
    full: [] as number[][],
    diagonal: [[stateCount, dimensionCount]],
    spherical: [
      [stateCount],
      [stateCount, 1],
      [stateCount, dimensionCount],
      [stateCount * dimensionCount, ...matrixShape],
    ],
    tied: [matrixShape],
  }[type ?? 'full'].concat([[stateCount, ...matrixShape]]);
  if (!acceptedShapes.some((accepted) => accepted.join() === shape.join())) {
    const expected = acceptedShapes.map((accepted) => `[${accepted.join(', ')}]`).join(' or ');
    const message = `covars_ must have shape ${expected} ${type ? `for ${type} covariances` : 'unless covariance_type is given'}, got [${shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const stateStride = data.length / stateCount;
  if (type === 'spherical')
    return { covariance: type, covariances: range(stateCount).map((state) => [data[state * stateStride]]) };
  if (type === 'diagonal') {
    const diagonalStride = shape.length === 3 ? dimensionCount + 1 : 1;
    const getVariances = (state: number) =>
      range(dimensionCount).map((index) => data[state * stateStride + index * diagonalStride]);
    return { covariance: type, covariances: range(stateCount).map((state) => [getVariances(state)]) };
  }
  const matrices = new Float64Array(stateCount * dimensionCount ** 2).map(
    (_, index) => data[index % data.length],
  );
  return { covariance: 'full', covariances: toNdArray(matrices, [stateCount, 1, ...matrixShape]) };
}

/** Returns the mixtures of a `GMMHMM` or a `GaussianHMM`. */
export function convertMixtures(functionName: string, attributes: HmmlearnAttributes): MixtureParameters {
  const means = getAttribute<NestedArray>(functionName, attributes, 'means_');
  const covariances = attributes._covars_ ?? getAttribute<NestedArray>(functionName, attributes, 'covars_');
  const typeNames = Object.keys(COVARIANCE_TYPE_BY_NAME) as (keyof typeof COVARIANCE_TYPE_BY_NAME)[];
  const typeName = rule
    .oneOf(typeNames)
    .optional()
    .check(functionName, 'covariance_type', attributes.covariance_type);
  const covariance = typeName && COVARIANCE_TYPE_BY_NAME[typeName];
  if (getShape(means).length === 3)
    return { weights: getAttribute(functionName, attributes, 'weights_'), means, covariances, covariance };
  const { data, shape } = toDense(functionName, 'means_', means, { rank: 2 });
  return {
    weights: range(shape[0]).map(() => [1]),
    means: toNdArray(data, [shape[0], 1, shape[1]]),
    ...convertStateCovariances(functionName, covariances, covariance, shape),
  };
}
