import { countElements, MiError } from '@mi/core';

/**
 * The form of a mixture's covariances: a matrix per component (`'full'`), a variance per component and dimension
 * (`'diagonal'`), a variance per component (`'spherical'`), or one matrix for all components (`'tied'`).
 */
export type CovarianceType = 'full' | 'diagonal' | 'spherical' | 'tied';

/** Every {@link CovarianceType}. */
export const COVARIANCE_TYPES: readonly CovarianceType[] = ['full', 'diagonal', 'spherical', 'tied'];

/** Returns the shape of one mixture's `covariances`, which is that of scikit-learn. */
export function getCovarianceShape(
  type: CovarianceType,
  componentCount: number,
  dimensionCount: number,
): number[] {
  return {
    full: [componentCount, dimensionCount, dimensionCount],
    diagonal: [componentCount, dimensionCount],
    spherical: [componentCount],
    tied: [dimensionCount, dimensionCount],
  }[type];
}

/** The storage of a square matrix: all entries in row-major order, or only the diagonal. */
export interface MatrixFormat {
  readonly order: number;
  readonly isDiagonal: boolean;
  /** The number of stored values. */
  readonly valueCount: number;
  /** The distance between consecutive diagonal entries. */
  readonly diagonalStride: number;
}

/** Returns the format of a matrix with `order` rows. */
export function createMatrixFormat(order: number, isDiagonal: boolean): MatrixFormat {
  return {
    order,
    isDiagonal,
    valueCount: isDiagonal ? order : order ** 2,
    diagonalStride: isDiagonal ? 1 : order + 1,
  };
}

const MAX_COVARIANCE_VALUES = 2 ** 23;

/** The sizes that define a {@link MixtureLayout}. */
export interface MixtureSizes {
  /** The number of mixtures of a hidden Markov model. Without it, arrays have no state axis. */
  stateCount?: number;
  componentCount: number;
  dimensionCount: number;
  covariance: CovarianceType;
  /** The number of values on which the means depend linearly. The default is 0. */
  regressorCount?: number;
}

/**
 * The sizes of one Gaussian mixture per state. A frame's features are its regressors, then its observed dimensions.
 * Internally, a spherical covariance is diagonal with equal entries, and a tied one is full and repeated.
 */
export class MixtureLayout {
  readonly hasStateAxis: boolean;
  readonly stateCount: number;
  readonly componentCount: number;
  readonly dimensionCount: number;
  readonly regressorCount: number;
  readonly covariance: CovarianceType;
  readonly gaussianCount: number;
  /** The format of one Gaussian's covariance. */
  readonly covarianceFormat: MatrixFormat;
  /** The format of one Gaussian's whitening and scatter matrices, which span all features. */
  readonly featureFormat: MatrixFormat;

  /** @throws `SHAPE_MISMATCH` if a size is 0; `LIMIT_EXCEEDED` for more than 2^23 covariance values. */
  constructor(functionName: string, sizes: MixtureSizes) {
    const { stateCount, componentCount, dimensionCount, covariance, regressorCount = 0 } = sizes;
    const isDiagonal = covariance === 'diagonal' || covariance === 'spherical';
    this.hasStateAxis = stateCount !== undefined;
    this.stateCount = stateCount ?? 1;
    this.componentCount = componentCount;
    this.dimensionCount = dimensionCount;
    this.regressorCount = regressorCount;
    this.covariance = covariance;
    this.gaussianCount = this.stateCount * componentCount;
    this.covarianceFormat = createMatrixFormat(dimensionCount, isDiagonal);
    this.featureFormat = createMatrixFormat(
      regressorCount + dimensionCount,
      isDiagonal && regressorCount === 0,
    );
    if (this.gaussianCount * dimensionCount === 0)
      throw new MiError('SHAPE_MISMATCH', functionName, `the model must not be empty, got ${this}`);
    if (this.matrixValueCount > MAX_COVARIANCE_VALUES) {
      const message = `${this} have ${this.matrixValueCount} covariance values, above the limit of ${MAX_COVARIANCE_VALUES}; use fewer Gaussians or diagonal covariances`;
      throw new MiError('LIMIT_EXCEEDED', functionName, message);
    }
  }

  /** The number of values in all whitening matrices, to which the cost per frame is proportional. */
  get matrixValueCount(): number {
    return this.gaussianCount * this.featureFormat.valueCount;
  }

  /** The number of consecutive Gaussians with the same covariance. */
  get tiedGroupSize(): number {
    return this.covariance === 'tied' ? this.componentCount : 1;
  }

  /** The shapes of the public arrays, which are those of scikit-learn and hmmlearn. */
  get shapes(): Record<'weights' | 'means' | 'covariances' | 'coefficients', number[]> {
    const { componentCount, dimensionCount } = this;
    const stateAxis = this.hasStateAxis ? [this.stateCount] : [];
    return {
      weights: [...stateAxis, componentCount],
      means: [...stateAxis, componentCount, dimensionCount],
      covariances: [...stateAxis, ...getCovarianceShape(this.covariance, componentCount, dimensionCount)],
      coefficients: [...stateAxis, componentCount, dimensionCount, this.regressorCount],
    };
  }

  /** Counts the free parameters of all covariances. */
  countCovarianceParameters(): number {
    const valueCount = countElements(this.shapes.covariances);
    const { order, isDiagonal } = this.covarianceFormat;
    return isDiagonal ? valueCount : ((valueCount / order) * (order + 1)) / 2;
  }

  /** Returns the name of a Gaussian for messages. */
  describeGaussian(gaussian: number): string {
    if (!this.hasStateAxis) return `component ${gaussian}`;
    return `mixture ${gaussian % this.componentCount} of state ${Math.floor(gaussian / this.componentCount)}`;
  }

  toString(): string {
    const regressors = this.regressorCount > 0 ? ` with ${this.regressorCount} regressors` : '';
    return `${this.shapes.weights.join(' x ')} ${this.covariance} Gaussians in ${this.dimensionCount} dimensions${regressors}`;
  }
}
