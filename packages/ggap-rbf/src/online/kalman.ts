import type { Rows } from '../layer/neurons';
import {
  addOuterProduct,
  createSymmetricMatrix,
  downdateTriangle,
  getPackedDiagonalIndex,
  getPackedLength,
  multiplyTriangle,
} from '../layer/symmetric';
import { invertSymmetric } from '../layer/tableau';

// With targets scaled to a range of 1, the covariance starts as the identity and measurement noise is 1.
const MEASUREMENT_NOISE = 1;
export const MIN_WIDTH = 1e-6;

/** The squared distance from `input` to the center that `parameters` begins with. */
export function computeSquaredDistance(parameters: Float64Array, input: Float64Array): number {
  let squares = 0;
  for (let index = 0; index < input.length; index++) {
    const difference = input[index] - parameters[index];
    squares += difference * difference;
  }
  return squares;
}

/** Writes the derivative of output `outputIndex` by a neuron's center, width and weights to `gradient`, and returns it. */
export function computeNeuronGradient(
  parameters: Float64Array,
  input: Float64Array,
  outputIndex: number,
  gradient: Float64Array,
): Float64Array {
  const featureCount = input.length;
  const inverseWidth = 1 / parameters[featureCount];
  const squaredDistance = computeSquaredDistance(parameters, input);
  const activation = Math.exp(-squaredDistance * inverseWidth * inverseWidth);
  const factor = 2 * parameters[featureCount + 1 + outputIndex] * activation * inverseWidth * inverseWidth;
  for (let index = 0; index < featureCount; index++)
    gradient[index] = factor * (input[index] - parameters[index]);
  gradient[featureCount] = factor * squaredDistance * inverseWidth;
  for (let index = featureCount + 1; index < gradient.length; index++) gradient[index] = 0;
  gradient[featureCount + 1 + outputIndex] = activation;
  return gradient;
}

/**
 * Applies one scalar measurement to a packed `covariance`, and adds the correction of the state to `change`. Applying
 * several in turn, linearized at the same state, equals their joint update. `gain` is scratch space.
 */
export function accumulateKalmanUpdate(
  covariance: Float64Array,
  gradient: Float64Array,
  error: number,
  noiseVariance: number,
  gain: Float64Array,
  change: Float64Array,
): void {
  const size = gradient.length;
  multiplyTriangle(covariance, gradient, gain);
  let predictedVariance = 0;
  let innovation = error;
  for (let index = 0; index < size; index++) {
    predictedVariance += gradient[index] * gain[index];
    innovation -= gradient[index] * change[index];
  }
  const precision = 1 / (noiseVariance + Math.max(predictedVariance, 0));
  for (let index = 0; index < size; index++) change[index] += gain[index] * precision * innovation;
  downdateTriangle(covariance, gain, precision);
}

/** The extended Kalman filter of one neuron at a time. A covariance is its lower triangle, row after row. */
export class NeuronFilter {
  readonly #gradient: Float64Array;
  readonly #gain: Float64Array;
  readonly #change: Float64Array;

  constructor(
    readonly parameterCount: number,
    readonly processNoise: number,
  ) {
    this.#gradient = new Float64Array(parameterCount);
    this.#gain = new Float64Array(parameterCount);
    this.#change = new Float64Array(parameterCount);
  }

  /** The covariance of a new neuron. */
  createInitialCovariance(): Float64Array {
    const size = this.parameterCount;
    const covariance = new Float64Array(getPackedLength(size));
    for (let row = 0; row < size; row++) covariance[getPackedDiagonalIndex(row)] = 1;
    return covariance;
  }

  /** The covariance of a neuron that has been fitted to the first `rowCount` rows. */
  computePosteriorCovariance(
    parameters: Float64Array,
    { inputs, featureCount, outputCount }: Rows,
    rowCount: number,
  ): Float64Array {
    const information = createSymmetricMatrix(this.parameterCount);
    for (let row = 0; row < rowCount; row++) {
      const input = inputs.subarray(row * featureCount, (row + 1) * featureCount);
      for (let output = 0; output < outputCount; output++) {
        addOuterProduct(
          information,
          computeNeuronGradient(parameters, input, output, this.#gradient),
          1 / MEASUREMENT_NOISE,
        );
      }
    }
    return invertSymmetric(information, 1);
  }

  /** Corrects `parameters` and `covariance` in place. */
  update(
    parameters: Float64Array,
    covariance: Float64Array,
    input: Float64Array,
    errors: Float64Array,
  ): void {
    const size = this.parameterCount;
    const change = this.#change;
    for (let output = 0; output < errors.length; output++) {
      const gradient = computeNeuronGradient(parameters, input, output, this.#gradient);
      accumulateKalmanUpdate(covariance, gradient, errors[output], MEASUREMENT_NOISE, this.#gain, change);
    }
    for (let index = 0; index < size; index++) {
      parameters[index] += change[index];
      change[index] = 0;
      covariance[getPackedDiagonalIndex(index)] += this.processNoise;
    }
    parameters[input.length] = Math.max(Math.abs(parameters[input.length]), MIN_WIDTH);
  }
}
