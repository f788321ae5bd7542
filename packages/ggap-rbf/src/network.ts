import {
  type Array2d,
  describeValue,
  type Envelope,
  MiError,
  type NdArray,
  range,
  rule,
  type Scaler,
  toNdArray,
} from '@mi/core';
import type { FitReport } from './batch/training';
import { type Axis, applyAxes } from './data/axes';
import { checkLearnable, getScaling, type Scaling, scaleRow, scaleRows } from './data/inputs';
import { computeMoments } from './online/density';
import { JointLearner } from './online/joint-learner';
import { computeSquaredDistance } from './online/kalman';
import type { GrowthEvent, Learner, StepOutcome } from './online/learner';
import { NearestLearner } from './online/nearest-learner';
import { RelevanceMonitor } from './online/relevance-monitor';
import type { Neuron } from './online/significance';
import { createGrowthRules } from './options';
import type { NetworkParts, SavedNetwork } from './saved';

/** What `GgapRbf` and `GgapRbfClassifier` have in common: the scaled inputs and the hidden layer. */
export abstract class Network {
  /** Maps inputs to scaled units, in which each column spans about 1. */
  readonly inputScaler: Scaler;
  readonly #axes: Axis[] | undefined;
  readonly #relevanceMonitor: RelevanceMonitor | undefined;
  readonly #scaling: Scaling;
  readonly #report: FitReport;
  readonly #learner: Learner;
  readonly #input: Float64Array;

  protected constructor({ inputScaler, axes, relevanceSums, learner, report }: NetworkParts) {
    this.#axes = axes;
    this.#relevanceMonitor =
      axes && new RelevanceMonitor(axes, computeMoments(learner.density).mean, learner.neurons.bias.length);
    if (relevanceSums) this.#relevanceMonitor?.setSums(relevanceSums);
    this.inputScaler = inputScaler;
    this.#scaling = getScaling(inputScaler);
    this.#report = report;
    this.#learner = learner;
    this.#input = new Float64Array(learner.neurons.featureCount);
  }

  /** A summary of `fit`. Later `learn` steps do not change it. */
  get report(): FitReport {
    return structuredClone(this.#report);
  }

  /**
   * The transform of each scaled feature that a batch fit selected, or `undefined` for none. Every 200 steps, `learn`
   * doubles the gain of each down-weighted feature on which its errors depend.
   */
  get axes(): Axis[] | undefined {
    return structuredClone(this.#axes);
  }

  /** The number of hidden neurons. */
  get size(): number {
    return this.#learner.neurons.size;
  }

  /** The number of input features. */
  get features(): number {
    return this.#input.length;
  }

  /** The online steps taken so far, in `fit` and since. */
  get steps(): number {
    return this.#learner.steps;
  }

  /** Each growth and pruning, oldest first. At least the latest 10,000 are kept. */
  get history(): GrowthEvent[] {
    return this.#learner.history.map((event) => ({ ...event }));
  }

  /** A copy of the hidden neurons, in scaled units along {@link Network.axes}. */
  get neurons(): Neuron[] {
    const featureCount = this.features;
    return range(this.size).map((neuron) => {
      const parameters = [...this.#learner.neurons.read(neuron)];
      return {
        center: parameters.slice(0, featureCount),
        width: parameters[featureCount],
        weights: parameters.slice(featureCount + 1),
      };
    });
  }

  /**
   * Scores how unlike the training inputs each row is: its distance to the nearest center, in scaled units, as in the
   * growth criterion. Compare it with a quantile of the scores of training rows.
   *
   * @param inputs [rowCount, featureCount]
   * @returns [rowCount] scores of at least 0; Infinity for a network without neurons.
   */
  scoreNovelty(inputs: Array2d): NdArray {
    const { neurons } = this.#learner;
    const scaled = applyAxes(scaleRows('scoreNovelty', inputs, this.inputScaler), this.#axes);
    const scores = new Float64Array(scaled.length / this.features).fill(Infinity);
    const outputs = new Float64Array(neurons.bias.length);
    const parameters = new Float64Array(neurons.parameterCount);
    for (let row = 0; neurons.size > 0 && row < scores.length; row++) {
      const input = scaled.subarray(row * this.features, (row + 1) * this.features);
      neurons.read(neurons.computeOutputs(input, outputs), parameters);
      scores[row] = Math.sqrt(computeSquaredDistance(parameters, input));
    }
    return toNdArray(scores, [scores.length]);
  }

  /** The scaled outputs of many rows. */
  protected computeBatchOutputs(functionName: string, inputs: unknown): Float64Array {
    return this.#learner.neurons.computeBatchOutputs(
      applyAxes(scaleRows(functionName, inputs, this.inputScaler), this.#axes),
    );
  }

  /** The scaled outputs of one row, written to `output`. */
  protected computeOutputs(functionName: string, input: unknown, output: Float64Array): Float64Array {
    const { neurons } = this.#learner;
    const { length } = neurons.bias;
    if (!(output instanceof Float64Array && output.length === length)) {
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `the output array must be a Float64Array of length ${length}, got ${describeValue(output)}`,
      );
    }
    scaleRow(functionName, 'input', input, this.#scaling, this.#input);
    neurons.computeOutputs(applyAxes(this.#input, this.#axes), output);
    return output;
  }

  protected learnRow(functionName: string, input: unknown, scaledTarget: Float64Array): StepOutcome {
    scaleRow(functionName, 'input', input, this.#scaling, this.#input);
    checkLearnable(functionName, 'input', this.#input);
    const learner = this.#learner;
    const outcome = learner.step(applyAxes(this.#input, this.#axes), scaledTarget);
    if (learner instanceof NearestLearner) this.#relevanceMonitor?.addRow(this.#input, learner.errors);
    return outcome;
  }

  protected saveNetwork(envelope: Envelope): SavedNetwork {
    const learner = this.#learner;
    const { neurons, density, settings, steps } = learner;
    const relevanceSums = this.#relevanceMonitor?.getSums();
    return {
      ...envelope,
      inputScaler: this.inputScaler.toJSON(),
      ...(this.#axes && { axes: this.axes }),
      ...(relevanceSums?.rowCount && { relevanceSums }),
      bias: [...neurons.bias],
      neurons: this.neurons.map((neuron, index) =>
        learner instanceof NearestLearner
          ? { ...neuron, covariance: [...learner.covariances[index]] }
          : neuron,
      ),
      ...(learner instanceof JointLearner && { jointFilter: learner.getState() }),
      density: structuredClone(density),
      settings: rule.object(createGrowthRules()).check('toJSON', 'settings', settings),
      steps,
      history: this.history,
      report: this.report,
    };
  }
}
