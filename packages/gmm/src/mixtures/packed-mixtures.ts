import { MiError, type NdArray, type Random, toNdArray } from '@mi/core';
import type { Arena } from '@mi/kernels';
import { ProbabilityTable } from '../em/probability-table';
import { readArrayOfShape } from '../em/shaped-array';
import { writeMixtures } from '../generated/kernels';
import { whitenInPlace } from './covariance';
import type { MixtureLayout } from './layout';
import {
  inferLayout,
  type MixtureParameters,
  type NestedArray,
  readCovariances,
  toPublicCovariances,
} from './parameters';

const LOG_TWO_PI = Math.log(2 * Math.PI);

type MixtureArrays = Pick<PackedMixtures, 'weights' | 'means' | 'covariances' | 'coefficients'>;

/**
 * One immutable Gaussian mixture per state, factorized for the kernels. With regressors r, each Gaussian's mean is its
 * entry of `means` plus its `coefficients` times r.
 */
export class PackedMixtures {
  readonly weights: ProbabilityTable;
  /** [gaussianCount, dimensionCount]. */
  readonly means: Float64Array;
  /** One per Gaussian, in `layout.covarianceFormat`. */
  readonly covariances: Float64Array;
  /** [gaussianCount, dimensionCount, regressorCount]. */
  readonly coefficients: Float64Array;
  /** After an M-step, the largest scale that suits the clusters in each dimension; see `limitScale`. */
  readonly scaleLimits?: readonly number[];
  /** ln det of the whitening matrix of each Gaussian's covariance. */
  readonly logDeterminants: number[] = [];
  /** The Gaussians as assembly/mixtures.ts describes them. */
  readonly #packed: Float64Array;
  readonly #gaussianStride: number;

  /** @throws `INVALID_INPUT` if a covariance is not positive definite. */
  constructor(
    functionName: string,
    readonly layout: MixtureLayout,
    {
      weights,
      means,
      covariances,
      coefficients,
      scaleLimits,
    }: MixtureArrays & Pick<PackedMixtures, 'scaleLimits'>,
  ) {
    const { gaussianCount, dimensionCount, regressorCount, covarianceFormat, featureFormat } = layout;
    this.weights = weights;
    this.means = means;
    this.covariances = covariances;
    this.coefficients = coefficients;
    this.scaleLimits = scaleLimits;
    this.#gaussianStride = 1 + featureFormat.order + featureFormat.valueCount;
    this.#packed = new Float64Array(gaussianCount * this.#gaussianStride);
    for (let gaussian = 0; gaussian < gaussianCount; gaussian++) {
      const whitening = this.getWhitening(gaussian).subarray(0, covarianceFormat.valueCount);
      whitening.set(this.getCovariance(gaussian));
      const logDeterminant = whitenInPlace(covarianceFormat, whitening);
      if (!Number.isFinite(logDeterminant)) {
        const message = `the covariance of ${layout.describeGaussian(gaussian)} must be positive definite`;
        throw new MiError('INVALID_INPUT', functionName, message);
      }
      if (regressorCount > 0) this.#extendWhiteningToRegressors(gaussian, whitening.slice());
      this.logDeterminants.push(logDeterminant);
      const start = gaussian * this.#gaussianStride;
      this.#packed[start] =
        Math.log(weights.values[gaussian]) + logDeterminant - 0.5 * dimensionCount * LOG_TWO_PI;
      this.#packed.set(this.getMean(gaussian), start + 1 + regressorCount);
    }
  }

  /**
   * Validates and copies public parameters.
   *
   * @param stateCount The length of the arrays' leading state axis, if they have one.
   * @param regressorCount The length of the last axis of `parameters.coefficients`, which default to 0.
   * @throws `SHAPE_MISMATCH`, `NON_FINITE`, `INVALID_INPUT` or `AMBIGUOUS_INPUT` for invalid parameters.
   */
  static read(
    functionName: string,
    parameters: MixtureParameters & { coefficients?: NestedArray },
    stateCount?: number,
    regressorCount = 0,
  ): PackedMixtures {
    const layout = inferLayout(functionName, parameters, stateCount, regressorCount);
    const { shapes } = layout;
    return new PackedMixtures(functionName, layout, {
      weights: ProbabilityTable.read(functionName, 'weights', parameters.weights, shapes.weights),
      means: readArrayOfShape(functionName, 'means', parameters.means, shapes.means),
      covariances: readCovariances(functionName, layout, parameters.covariances),
      coefficients: parameters.coefficients
        ? readArrayOfShape(functionName, 'coefficients', parameters.coefficients, shapes.coefficients)
        : new Float64Array(layout.gaussianCount * layout.dimensionCount * regressorCount),
    });
  }

  /** Returns a view, [dimensionCount]. */
  getMean(gaussian: number): Float64Array {
    const { dimensionCount } = this.layout;
    return this.means.subarray(gaussian * dimensionCount, (gaussian + 1) * dimensionCount);
  }

  /** Returns a view in `layout.covarianceFormat`. */
  getCovariance(gaussian: number): Float64Array {
    const { valueCount } = this.layout.covarianceFormat;
    return this.covariances.subarray(gaussian * valueCount, (gaussian + 1) * valueCount);
  }

  /** Returns a view, in `layout.featureFormat`, of the matrix that maps centered features to standard normal values. */
  getWhitening(gaussian: number): Float64Array {
    const end = (gaussian + 1) * this.#gaussianStride;
    return this.#packed.subarray(end - this.layout.featureFormat.valueCount, end);
  }

  /** Returns a copy of one parameter in its public shape. */
  copyParameter(name: keyof MixtureArrays): NdArray {
    if (name === 'weights') return this.weights.toNdArray();
    if (name === 'covariances') return toPublicCovariances(this.layout, this.covariances);
    return toNdArray(this[name].slice(), this.layout.shapes[name]);
  }

  /** Returns copies of the parameters that {@link PackedMixtures.read} accepts, except for the coefficients. */
  toParameters(): MixtureParameters {
    return {
      covariance: this.layout.covariance,
      weights: this.copyParameter('weights'),
      means: this.copyParameter('means'),
      covariances: this.copyParameter('covariances'),
    };
  }

  /** Copies the mixtures into WebAssembly memory, and returns the address of their `Mixtures` struct. */
  load(arena: Arena): number {
    const { stateCount, componentCount, regressorCount, featureFormat } = this.layout;
    return writeMixtures(arena, {
      gaussians: arena.copy(Float64Array, this.#packed),
      gaussianStride: 8 * this.#gaussianStride,
      stateCount,
      componentCount,
      featureCount: featureFormat.order,
      regressorCount,
      isDiagonal: featureFormat.isDiagonal,
    });
  }

  /**
   * Draws from one state's mixture.
   *
   * @param features Holds the regressors, after which the drawn values are written.
   * @returns The component that was drawn.
   */
  sampleFeatures(state: number, random: Random, features: Float64Array): number {
    const { componentCount, regressorCount, dimensionCount, featureFormat } = this.layout;
    const { order, isDiagonal, diagonalStride } = featureFormat;
    const component = random.sampleIndex(this.weights.getRow(state));
    const gaussian = state * componentCount + component;
    const whitening = this.getWhitening(gaussian);
    for (let row = regressorCount; row < order; row++) {
      let noise = random.normal();
      if (!isDiagonal) for (let k = 0; k < row; k++) noise -= whitening[row * order + k] * features[k];
      features[row] = noise / whitening[row * diagonalStride];
    }
    for (let index = 0; index < dimensionCount; index++)
      features[regressorCount + index] += this.means[gaussian * dimensionCount + index];
    return component;
  }

  /** Writes [[0, 0], [-W A, W]], where W is `noiseWhitening` and A the coefficients. */
  #extendWhiteningToRegressors(gaussian: number, noiseWhitening: Float64Array): void {
    const { dimensionCount, regressorCount, covarianceFormat, featureFormat } = this.layout;
    const whitening = this.getWhitening(gaussian).fill(0);
    for (let row = 0; row < dimensionCount; row++) {
      const rowStart = (regressorCount + row) * featureFormat.order;
      for (let column = covarianceFormat.isDiagonal ? row : 0; column <= row; column++) {
        const entry = noiseWhitening[covarianceFormat.isDiagonal ? row : row * dimensionCount + column];
        const coefficientStart = (gaussian * dimensionCount + column) * regressorCount;
        whitening[rowStart + regressorCount + column] = entry;
        for (let k = 0; k < regressorCount; k++)
          whitening[rowStart + k] -= entry * this.coefficients[coefficientStart + k];
      }
    }
  }
}
