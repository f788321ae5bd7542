import { clamp, dot } from '@mi/core';
import type { Neurons } from '../layer/neurons';
import { getPackedDiagonalIndex, getPackedLength } from '../layer/symmetric';
import type { GrowthSettings } from '../options';
import type { Density } from './density';
import { accumulateKalmanUpdate, computeNeuronGradient, computeSquaredDistance, MIN_WIDTH } from './kalman';
import { Learner, type StepOutcome } from './learner';

/** The state of a {@link JointLearner} beside its neurons. */
export interface JointFilterState {
  /** The packed lower triangle over the bias, then each neuron's center, log width and weights. */
  covariance: number[];
  /** The running mean of the squared prediction error per output. */
  errorVariance: number;
  /** The running mean of the distance from a row to its nearest center. */
  meanDistance: number;
}

// Growth. The minimum distance is a fraction of the spacing of `maxNeurons` centers in the unit cube.
const MIN_DISTANCE_FRACTION = 0.16;
const MIN_RELATIVE_SQUARED_ERROR = 0.3;
const WIDTH_PER_DISTANCE = 0.7;
const MAX_DISTANCE_RATIO = 1.7;
const FIRST_DISTANCE_PER_ROOT_FEATURE = 0.1;
const REPLACEMENT_THRESHOLD = 1.1;

// Variances of a new neuron's parameters, and their process noise relative to the error variance. A center's are
// relative to the squared width.
const INITIAL_VARIANCE = { center: 0.3, logWidth: 0.1, weight: 1 };
const PROCESS_NOISE = { center: 0.002, logWidth: 0.012, weight: 0.0008 };

// The measurement noise has a term in the current error, which limits the influence of an outlier.
const NOISE_PER_ERROR_VARIANCE = 2;
const NOISE_PER_SQUARED_ERROR = 0.06;
const MIN_NOISE_VARIANCE = 1e-8;

// Process noise and replacement decay with these time constants, but only for MAX_ANNEALING_STEPS, so that an endless
// stream keeps following drift.
const PROCESS_NOISE_STEPS = 250;
const REPLACEMENT_STEPS = 2000;
const MAX_ANNEALING_STEPS = 5000;

const INITIAL_ERROR_VARIANCE = 0.05;
const ERROR_SMOOTHING = 0.004;
const DISTANCE_SMOOTHING = 0.02;
const MAX_WIDTH = 1e3;

/**
 * One extended Kalman filter over all parameters, as in Kadirkamanathan and Niranjan's RAN-EKF. A full network replaces
 * the neuron whose weights differ least from 0 relative to their variance.
 */
export class JointLearner extends Learner {
  #errorVariance = INITIAL_ERROR_VARIANCE;
  #meanDistance = 0;
  readonly #covariance: Float64Array;
  readonly #gradient: Float64Array;
  readonly #gain: Float64Array;
  readonly #change: Float64Array;
  readonly #parameters: Float64Array;
  readonly #neuronGradient: Float64Array;
  readonly #errors: Float64Array;

  constructor(neurons: Neurons, density: Density, settings: GrowthSettings) {
    super(neurons, density, settings);
    const maxStateLength = this.#getStateOffset(settings.maxNeurons);
    this.#covariance = new Float64Array(getPackedLength(maxStateLength));
    this.#gradient = new Float64Array(maxStateLength);
    this.#gain = new Float64Array(maxStateLength);
    this.#change = new Float64Array(maxStateLength);
    this.#parameters = new Float64Array(neurons.parameterCount);
    this.#neuronGradient = new Float64Array(neurons.parameterCount);
    this.#errors = new Float64Array(neurons.bias.length);
    for (const index of neurons.bias.keys())
      this.#covariance[getPackedDiagonalIndex(index)] = INITIAL_VARIANCE.weight;
  }

  getState(): JointFilterState {
    const covariance = [
      ...this.#covariance.subarray(0, getPackedLength(this.#getStateOffset(this.neurons.size))),
    ];
    return { covariance, errorVariance: this.#errorVariance, meanDistance: this.#meanDistance };
  }

  setState({ covariance, errorVariance, meanDistance }: JointFilterState): void {
    this.#covariance.set(covariance);
    this.#errorVariance = errorVariance;
    this.#meanDistance = meanDistance;
  }

  step(input: Float64Array, target: Float64Array): StepOutcome {
    const { neurons } = this;
    const errors = this.#errors;
    const nearest = this.#computeErrors(input, target);
    // An outlier far outside the unit cube must not dominate the running means.
    const squaredError = Math.min(dot(errors, errors) / errors.length, 1);
    const rootFeatureCount = Math.sqrt(input.length);
    const distance =
      neurons.size === 0
        ? FIRST_DISTANCE_PER_ROOT_FEATURE * rootFeatureCount
        : Math.min(
            Math.sqrt(computeSquaredDistance(neurons.read(nearest, this.#parameters), input)),
            rootFeatureCount,
          );
    this.steps++;
    this.#meanDistance += Math.max(1 / this.steps, DISTANCE_SMOOTHING) * (distance - this.#meanDistance);
    this.#errorVariance +=
      Math.max(1 / (this.steps + 1), ERROR_SMOOTHING) * (squaredError - this.#errorVariance);

    const minDistance =
      MIN_DISTANCE_FRACTION * rootFeatureCount * this.settings.maxNeurons ** (-1 / input.length);
    const isNovel = neurons.size === 0 || distance > minDistance;
    const relativeError = squaredError / (this.#errorVariance + MIN_NOISE_VARIANCE);
    const neuron =
      isNovel && relativeError > MIN_RELATIVE_SQUARED_ERROR ? this.#allocateNeuron(relativeError) : undefined;
    if (neuron !== undefined) {
      this.#initializeNeuron(
        neuron,
        input,
        WIDTH_PER_DISTANCE * Math.min(distance, MAX_DISTANCE_RATIO * this.#meanDistance),
      );
      this.#computeErrors(input, target);
    }
    this.#updateParameters(input);
    this.#addProcessNoise();
    return neuron === undefined ? 'updated' : 'added';
  }

  /** Returns the index of a neuron's first parameter in the filter's state. */
  #getStateOffset(neuron: number): number {
    return this.neurons.bias.length + neuron * this.neurons.parameterCount;
  }

  #computeAnnealingFactor(timeConstant: number): number {
    return 1 / (1 + Math.min(this.steps, MAX_ANNEALING_STEPS) / timeConstant);
  }

  /** Writes the prediction errors, and returns the nearest neuron. */
  #computeErrors(input: Float64Array, target: Float64Array): number {
    const errors = this.#errors;
    const nearest = this.neurons.computeOutputs(input, errors);
    for (let index = 0; index < errors.length; index++) errors[index] = target[index] - errors[index];
    return nearest;
  }

  /** Returns the index for a new neuron, after pruning one if the network is full, or undefined if all are needed. */
  #allocateNeuron(relativeError: number): number | undefined {
    const { neurons } = this;
    if (neurons.size < this.settings.maxNeurons) return neurons.size;
    let minSaliency = REPLACEMENT_THRESHOLD * relativeError * this.#computeAnnealingFactor(REPLACEMENT_STEPS);
    let leastSalient: number | undefined;
    for (let neuron = 0; neuron < neurons.size; neuron++) {
      let saliency = 0;
      for (let index = neurons.featureCount + 1; index < neurons.parameterCount; index++) {
        const variance = this.#covariance[getPackedDiagonalIndex(this.#getStateOffset(neuron) + index)];
        saliency += neurons.get(neuron, index) ** 2 / Math.abs(variance) / neurons.bias.length;
      }
      if (saliency < minSaliency) [minSaliency, leastSalient] = [saliency, neuron];
    }
    if (leastSalient !== undefined) this.#pruneNeuron(leastSalient);
    return leastSalient;
  }

  /** Conditions the state on the neuron's weights being 0, so that the others compensate (Optimal Brain Surgeon). */
  #pruneNeuron(neuron: number): void {
    const { neurons } = this;
    const offset = this.#getStateOffset(neuron);
    const gradient = this.#gradient;
    for (let index = neurons.featureCount + 1; index < neurons.parameterCount; index++) {
      gradient.fill(0)[offset + index] = 1;
      accumulateKalmanUpdate(
        this.#covariance,
        gradient,
        -neurons.get(neuron, index),
        MIN_NOISE_VARIANCE,
        this.#gain,
        this.#change,
      );
    }
    this.#applyChange();
    const end = offset + neurons.parameterCount;
    this.#covariance.fill(0, getPackedLength(offset), getPackedLength(end));
    for (let row = end; row < gradient.length; row++) {
      this.#covariance.fill(0, getPackedLength(row) + offset, getPackedLength(row) + end);
    }
    this.recordChange('pruned', neurons.size - 1);
  }

  /** Places a neuron with zero weights at `input`; the update that follows sets the weights. */
  #initializeNeuron(neuron: number, input: Float64Array, width: number): void {
    const { neurons } = this;
    const parameters = this.#parameters.fill(0);
    parameters.set(input);
    parameters[input.length] = Math.max(width, MIN_WIDTH);
    if (neuron === neurons.size) neurons.add(parameters);
    else neurons.write(neuron, parameters);
    this.#addVariances(neuron, INITIAL_VARIANCE, 1);
    this.recordChange('added', neurons.size);
  }

  #updateParameters(input: Float64Array): void {
    const { neurons } = this;
    const gradient = this.#gradient.subarray(0, this.#getStateOffset(neurons.size));
    for (const [outputIndex, error] of this.#errors.entries()) {
      gradient.fill(0)[outputIndex] = 1;
      for (let neuron = 0; neuron < neurons.size; neuron++) {
        const parameters = neurons.read(neuron, this.#parameters);
        computeNeuronGradient(parameters, input, outputIndex, this.#neuronGradient)[input.length] *=
          parameters[input.length];
        gradient.set(this.#neuronGradient, this.#getStateOffset(neuron));
      }
      const noiseVariance =
        NOISE_PER_ERROR_VARIANCE * this.#errorVariance +
        NOISE_PER_SQUARED_ERROR * error ** 2 +
        MIN_NOISE_VARIANCE;
      accumulateKalmanUpdate(this.#covariance, gradient, error, noiseVariance, this.#gain, this.#change);
    }
    this.#applyChange();
  }

  #applyChange(): void {
    const { neurons } = this;
    const { bias, featureCount, parameterCount } = neurons;
    const change = this.#change;
    for (let index = 0; index < bias.length; index++) bias[index] += change[index];
    for (let neuron = 0, offset = bias.length; neuron < neurons.size; neuron++) {
      for (let index = 0; index < parameterCount; index++, offset++) {
        const value = neurons.get(neuron, index);
        neurons.set(
          neuron,
          index,
          index === featureCount
            ? clamp(value * Math.exp(change[offset]), MIN_WIDTH, MAX_WIDTH)
            : value + change[offset],
        );
      }
    }
    change.fill(0);
  }

  #addProcessNoise(): void {
    const scale = this.#errorVariance * this.#computeAnnealingFactor(PROCESS_NOISE_STEPS);
    for (const index of this.neurons.bias.keys())
      this.#covariance[getPackedDiagonalIndex(index)] += scale * PROCESS_NOISE.weight;
    for (let neuron = 0; neuron < this.neurons.size; neuron++)
      this.#addVariances(neuron, PROCESS_NOISE, scale);
  }

  #addVariances(neuron: number, { center, logWidth, weight }: typeof INITIAL_VARIANCE, scale: number): void {
    const { featureCount, parameterCount } = this.neurons;
    const centerVariance = center * this.neurons.get(neuron, featureCount) ** 2;
    for (let index = 0, row = this.#getStateOffset(neuron); index < parameterCount; index++, row++) {
      const variance = index < featureCount ? centerVariance : index === featureCount ? logWidth : weight;
      this.#covariance[getPackedDiagonalIndex(row)] += scale * variance;
    }
  }
}
