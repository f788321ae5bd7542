import { childSeed, describeValue, MiError } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { createForwardPass, type ForwardPass } from '../forward';
import { findFeatureTensor, listLayers } from '../graph';
import { compileProgram, isCompilable } from '../inference/program';
import { Dense } from '../layers';
import type { ForwardContext } from '../layers/base';
import { buildWithRollback } from '../weights';
import type { Outputs } from './objective';

/**
 * Returns whether a stock batch norm layer is frozen. Freezing a nested model leaves `layer.trainable` set and marks
 * only the weights, so the layer then has more non-trainable weights than its two running statistics.
 */
function isBatchNormFrozen(layer: tf.layers.Layer): boolean {
  return !layer.trainable || layer.nonTrainableWeights.length > 2;
}

/** Runs `layers` in inference mode until disposed. Stock batch norm would update its statistics even when frozen. */
function forceInferenceMode(layers: tf.layers.Layer[]): Disposable {
  for (const layer of layers) {
    const callLayer = layer.call.bind(layer);
    layer.call = (inputs, kwargs) => callLayer(inputs, { ...kwargs, training: false });
  }
  return {
    [Symbol.dispose]() {
      for (const layer of layers) Reflect.deleteProperty(layer, 'call');
    },
  };
}

/** Computes everything that an objective reads: a network's outputs, and linear auxiliary heads on its features. */
export class TrainingOutputs {
  /** They belong to no network, so they are never saved or exported with one. */
  readonly heads: Dense[];
  readonly #outputNames: string[];
  readonly #forwardPass: ForwardPass;
  readonly #stockBatchNorms: tf.layers.Layer[];

  /** @param headSizes The number of units of each auxiliary head, by name. */
  constructor(network: tf.LayersModel, headSizes: Record<string, number>, seed: number) {
    this.#outputNames = ['logits', ...network.outputs.slice(1).map(({ sourceLayer }) => sourceLayer.name)];
    const names = [...this.#outputNames, ...Object.keys(headSizes)];
    const duplicate = names.find((name, index) => names.indexOf(name) !== index);
    if (duplicate !== undefined) {
      const message = `output names must be unique, got ${describeValue(duplicate)} twice; the first output is named "logits", and the others after their layers or auxiliaryHeads`;
      throw new MiError('INVALID_OPTION', 'createTrainer', message);
    }
    const features = findFeatureTensor(network);
    this.heads = buildWithRollback(() =>
      Object.entries(headSizes).map(([name, units]) => {
        const head = new Dense({ name, units, seed: childSeed(seed, 'auxiliaryHead', name) });
        head.build(features.shape);
        return head;
      }),
    );
    const outputs = this.heads.length > 0 ? [...network.outputs, features] : network.outputs;
    // Compiled per call, since layers may be frozen between steps.
    this.#forwardPass = isCompilable(network)
      ? (input, context) => compileProgram(network, network.inputs[0], outputs)(input, context)
      : createForwardPass(network, outputs);
    this.#stockBatchNorms = listLayers(network).filter(
      (layer) => layer.getClassName() === 'BatchNormalization',
    );
  }

  compute(input: tf.Tensor, context: ForwardContext): Outputs {
    using _override = forceInferenceMode(this.#stockBatchNorms.filter(isBatchNormFrozen));
    const values = this.#forwardPass(input, context);
    return Object.fromEntries([
      ...this.#outputNames.map((name, index) => [name, values[index]]),
      ...this.heads.map((head) => [head.name, head.call(values[values.length - 1])]),
    ]);
  }

  dispose(): void {
    for (const head of this.heads.splice(0)) for (const weight of head.weights) weight.dispose();
  }
}
