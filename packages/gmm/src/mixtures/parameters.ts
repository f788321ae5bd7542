// Conversion between the public parameter arrays and their internal layout.
import { getShape, MiError, type NdArray, type StridedArray, toDense, toNdArray } from '@mi/core';
import { readArrayOfShape } from '../em/shaped-array';
import { COVARIANCE_TYPES, type CovarianceType, getCovarianceShape, MixtureLayout } from './layout';

/** An array of any rank: nested, or laid out like an `ndarray`. */
export type NestedArray = ArrayLike<number> | readonly NestedArray[] | StridedArray;

/** The parameters of a mixture. In a hidden Markov model, each array has an additional leading state axis. */
export interface MixtureParameters {
  /** [components], summing to 1. */
  weights: NestedArray;
  /** [components, dimensions]. */
  means: NestedArray;
  /**
   * [components, dimensions, dimensions] if full, [components, dimensions] if diagonal, [components] if spherical, and
   * [dimensions, dimensions] if tied.
   */
  covariances: NestedArray;
  /**
   * By default it is inferred from `covariances`. With as many components as dimensions, diagonal and tied covariances
   * have the same shape, and it is required if the values are valid as both.
   */
  covariance?: CovarianceType;
}

// The relative asymmetry of a matrix that was computed in Float32.
const SYMMETRY_TOLERANCE = 1e-6;

function isSymmetricPair(lower: number, upper: number, rowVariance: number, columnVariance: number): boolean {
  return !(Math.abs(lower - upper) > SYMMETRY_TOLERANCE * Math.sqrt(rowVariance) * Math.sqrt(columnVariance));
}

/** Decides between diagonal and tied for `covariances` of shape [..., order, order]. */
function resolveSquareCovariances(functionName: string, covariances: NestedArray): CovarianceType {
  const { data, shape } = toDense(functionName, 'covariances', covariances, { rank: [2, 3] });
  if (data.some((value) => value <= 0)) return 'tied';
  const order = shape[shape.length - 1];
  const isCovarianceMatrix = data.every((value, index) => {
    const [row, column] = [Math.floor(index / order) % order, index % order];
    const getEntry = (i: number, j: number) => data[index + (i - row) * order + (j - column)];
    const [rowVariance, columnVariance] = [getEntry(row, row), getEntry(column, column)];
    const isCorrelationValid = row === column || value / rowVariance < columnVariance / value;
    return isCorrelationValid && isSymmetricPair(value, getEntry(column, row), rowVariance, columnVariance);
  });
  if (!isCovarianceMatrix) return 'diagonal';
  const message = `covariances with shape [${shape.join(', ')}] are valid both as variances and as a tied matrix; set covariance to "diagonal" or "tied"`;
  throw new MiError('AMBIGUOUS_INPUT', functionName, message);
}

/**
 * Infers the layout of public parameters.
 *
 * @throws `AMBIGUOUS_INPUT` if `covariance` is absent and `covariances` are valid as both diagonal and tied.
 */
export function inferLayout(
  functionName: string,
  parameters: MixtureParameters,
  stateCount: number | undefined,
  regressorCount: number,
): MixtureLayout {
  const stateAxis = stateCount === undefined ? [] : [stateCount];
  const { shape } = toDense(functionName, 'means', parameters.means, { rank: stateAxis.length + 2 });
  const [componentCount, dimensionCount] = shape.slice(-2);
  const actualShape = getShape(parameters.covariances).join();
  const candidates = COVARIANCE_TYPES.filter(
    (type) =>
      [...stateAxis, ...getCovarianceShape(type, componentCount, dimensionCount)].join() === actualShape,
  );
  // In one dimension with one component, both candidates describe the same model.
  const covariance =
    parameters.covariance ??
    (candidates.length > 1 && dimensionCount > 1
      ? resolveSquareCovariances(functionName, parameters.covariances)
      : (candidates[0] ?? 'full'));
  return new MixtureLayout(functionName, {
    stateCount,
    componentCount,
    dimensionCount,
    covariance,
    regressorCount,
  });
}

/** Maps an index into the internal covariances to the index into the public array. */
function toPublicIndex(
  { covariance, componentCount, covarianceFormat }: MixtureLayout,
  index: number,
): number {
  const { valueCount } = covarianceFormat;
  if (covariance === 'spherical') return Math.floor(index / valueCount);
  if (covariance !== 'tied') return index;
  return Math.floor(index / (componentCount * valueCount)) * valueCount + (index % valueCount);
}

/**
 * Validates public `covariances` and returns one covariance per Gaussian.
 *
 * @throws `SHAPE_MISMATCH`; `INVALID_INPUT` for an asymmetric matrix.
 */
export function readCovariances(functionName: string, layout: MixtureLayout, input: unknown): Float64Array {
  const { order, isDiagonal, valueCount } = layout.covarianceFormat;
  const compact = readArrayOfShape(functionName, 'covariances', input, layout.shapes.covariances);
  const covariances = new Float64Array(layout.gaussianCount * valueCount);
  for (let index = 0; index < covariances.length; index++)
    covariances[index] = compact[toPublicIndex(layout, index)];
  for (let gaussian = 0; !isDiagonal && gaussian < layout.gaussianCount; gaussian++) {
    const matrix = covariances.subarray(gaussian * valueCount, (gaussian + 1) * valueCount);
    for (let row = 0; row < order; row++) {
      for (let column = 0; column < row; column++) {
        const [lower, upper] = [matrix[row * order + column], matrix[column * order + row]];
        if (!isSymmetricPair(lower, upper, matrix[row * (order + 1)], matrix[column * (order + 1)])) {
          const message = `the covariance of ${layout.describeGaussian(gaussian)} must be symmetric, got ${lower} at [${row}][${column}] and ${upper} at [${column}][${row}]`;
          throw new MiError('INVALID_INPUT', functionName, message);
        }
        matrix[column * order + row] = lower;
      }
    }
  }
  return covariances;
}

/** Converts one covariance per Gaussian to the public shape. */
export function toPublicCovariances(layout: MixtureLayout, covariances: Float64Array): NdArray {
  const compact = new Float64Array(toPublicIndex(layout, covariances.length - 1) + 1);
  for (let index = 0; index < covariances.length; index++)
    compact[toPublicIndex(layout, index)] = covariances[index];
  return toNdArray(compact, layout.shapes.covariances);
}
