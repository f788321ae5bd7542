import { rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { applyLinear } from '../ops/convolution';
import { runGru, runLstm } from '../ops/recurrence';
import { type ForwardContext, getChannelCount, type LayerOptions, type LayerSettings, MiLayer } from './base';

/** Options of {@link Lstm} and {@link Gru}. */
export interface RecurrentOptions extends LayerOptions {
  units: number;
  /** Whether a second pass runs in reverse. Its output is concatenated to the first's. */
  bidirectional?: boolean;
  /** `'sequence'` (the default), or its `'last'` time step, which is `output[:, -1]` in PyTorch. */
  output?: 'sequence' | 'last';
}

/** The weights of one direction. */
export interface RecurrentWeights {
  input: { filter: tf.Tensor; constantFilter: boolean };
  hidden: tf.Tensor;
  inputBias: tf.Tensor;
  hiddenBias: tf.Tensor;
}

function sliceLastStep(x: tf.Tensor): tf.Tensor {
  return tf.slice(x, [0, (x.shape[1] as number) - 1, 0], [-1, 1, -1]);
}

/** The base of the LSTM and the GRU. Weights have PyTorch's names, gate order and initialization. */
export abstract class Recurrent extends MiLayer<LayerSettings<RecurrentOptions>> {
  protected abstract readonly gateCount: number;

  protected constructor(typeName: string, options: RecurrentOptions) {
    super(typeName, options, {
      units: rule.integer({ min: 1 }),
      bidirectional: rule.boolean().default(false),
      output: rule.oneOf(['sequence', 'last']).default('sequence'),
    });
  }

  protected abstract runDirection(x: tf.Tensor, weights: RecurrentWeights, reverse: boolean): tf.Tensor;

  /** Returns the weights of the forward direction, then those of the reverse direction if there is one. */
  #getDirectionWeights(context: ForwardContext): RecurrentWeights[] {
    return this.#getDirectionSuffixes().map((suffix) => ({
      input: this.getFilter(`weight_ih${suffix}`, context),
      hidden: this.getParameter(`weight_hh${suffix}`),
      inputBias: this.getParameter(`bias_ih${suffix}`),
      hiddenBias: this.getParameter(`bias_hh${suffix}`),
    }));
  }

  protected override inferExampleShape(shape: number[]): number[] {
    this.assertInputShape(shape.length === 2, 'of shape [batch, time, features]', shape);
    const featureCount = this.settings.units * this.#getDirectionSuffixes().length;
    return this.settings.output === 'last' ? [featureCount] : [shape[0], featureCount];
  }

  protected override createParameters(shape: number[]): void {
    const { units } = this.settings;
    const gateSize = this.gateCount * units;
    const initialization = { bound: 1 / Math.sqrt(units) };
    for (const suffix of this.#getDirectionSuffixes()) {
      this.addParameter(`weight_ih${suffix}`, [getChannelCount(shape), gateSize], initialization);
      this.addParameter(`weight_hh${suffix}`, [units, gateSize], initialization);
      this.addParameter(`bias_ih${suffix}`, [gateSize], initialization);
      this.addParameter(`bias_hh${suffix}`, [gateSize], initialization);
    }
  }

  protected forward([x]: tf.Tensor[], context: ForwardContext): tf.Tensor {
    const isLastOnly = this.settings.output === 'last';
    const outputs = this.#getDirectionWeights(context).map((weights, direction) => {
      // At the last time step, the reverse direction has processed only that step.
      if (direction === 1) return this.runDirection(isLastOnly ? sliceLastStep(x) : x, weights, true);
      const sequence = this.runDirection(x, weights, false);
      return isLastOnly ? sliceLastStep(sequence) : sequence;
    });
    const concatenated = outputs.length === 1 ? outputs[0] : tf.concat(outputs, 2);
    return isLastOnly ? tf.squeeze(concatenated, [1]) : concatenated;
  }

  #getDirectionSuffixes(): string[] {
    return this.settings.bidirectional ? ['', '_reverse'] : [''];
  }
}

/** An LSTM layer equivalent to PyTorch's. */
export class Lstm extends Recurrent {
  static className = 'MiLstm';
  protected readonly gateCount = 4;

  constructor(options: RecurrentOptions) {
    super('Lstm', options);
  }

  protected runDirection(x: tf.Tensor, weights: RecurrentWeights, reverse: boolean): tf.Tensor {
    const { filter, constantFilter } = weights.input;
    const gates = applyLinear(x, filter, tf.add(weights.inputBias, weights.hiddenBias), { constantFilter });
    return runLstm(gates, weights.hidden, reverse);
  }
}

/** A GRU layer equivalent to PyTorch's. */
export class Gru extends Recurrent {
  static className = 'MiGru';
  protected readonly gateCount = 3;

  constructor(options: RecurrentOptions) {
    super('Gru', options);
  }

  protected runDirection(x: tf.Tensor, weights: RecurrentWeights, reverse: boolean): tf.Tensor {
    const { filter, constantFilter } = weights.input;
    const gates = applyLinear(x, filter, weights.inputBias, { constantFilter });
    return runGru(gates, weights.hidden, weights.hiddenBias, reverse);
  }
}
