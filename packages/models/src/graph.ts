import { countElements, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { Dropout, GlobalAveragePool, JoinFrames, Recurrent, SplitFrames } from './layers';

/** Creates the validation rule of a classification network. */
export function createNetworkRule() {
  return rule.predicate<tf.LayersModel>(
    'a tf.LayersModel with one input and a first output of shape [batch, classes]',
    (value) =>
      value instanceof tf.LayersModel && value.inputs?.length === 1 && value.outputs[0]?.shape.length === 2,
  );
}

/** Returns the input shape without the batch axis. */
export function getExampleShape(network: tf.LayersModel): number[] {
  return network.inputs[0].shape.slice(1) as number[];
}

/** Returns the number of classes, which is the length of the first output's last axis. */
export function getClassCount(network: tf.LayersModel): number {
  return network.outputs[0].shape[1] as number;
}

/** Lists the tensors that `outputs` depend on, and `outputs` themselves, in topological order. `input` is excluded. */
export function sortTopologically(
  input: tf.SymbolicTensor,
  outputs: tf.SymbolicTensor[],
): tf.SymbolicTensor[] {
  const sorted = new Set<tf.SymbolicTensor>();
  const visitTensor = (tensor: tf.SymbolicTensor): void => {
    if (tensor === input || sorted.has(tensor)) return;
    tensor.inputs.forEach(visitTensor);
    sorted.add(tensor);
  };
  outputs.forEach(visitTensor);
  return [...sorted];
}

/** Lists the output of every layer that the logits depend on, in topological order. */
export function listActivations(network: tf.LayersModel): tf.SymbolicTensor[] {
  return sortTopologically(network.inputs[0], [network.outputs[0]]);
}

/** Lists the layers of `network`, with nested models expanded. */
export function listLayers(network: tf.LayersModel): tf.layers.Layer[] {
  return network.layers.flatMap((layer) => (layer instanceof tf.LayersModel ? listLayers(layer) : [layer]));
}

/** Returns a model that computes `outputs` with the layers of `network`. It owns no weights, so never dispose it. */
export function createNetworkView(network: tf.LayersModel, outputs: tf.SymbolicTensor[]): tf.LayersModel {
  const isUnchanged =
    outputs.length === network.outputs.length &&
    outputs.every((output, index) => output === network.outputs[index]);
  return isUnchanged ? network : tf.model({ name: network.name, inputs: network.inputs, outputs });
}

/** Returns the name of the activation function that produces `output`, such as `'softmax'`, if it has one. */
export function getOutputActivation({ sourceLayer }: tf.SymbolicTensor): string | undefined {
  if (sourceLayer instanceof tf.LayersModel) return getOutputActivation(sourceLayer.outputs[0]);
  if (sourceLayer.getClassName() === 'Softmax') return 'softmax';
  return sourceLayer.getConfig().activation as string | undefined;
}

/**
 * Finds the representation from which the logits are computed: the input of the last layer with weights, before any
 * dropout. If that input summarizes a sequence, by its mean or its last step, the sequence is returned instead.
 */
export function findFeatureTensor(network: tf.LayersModel): tf.SymbolicTensor {
  const [input] = network.inputs;
  let [tensor] = network.outputs;
  while (tensor !== input && tensor.sourceLayer.weights.length === 0) [tensor] = tensor.inputs;
  if (tensor !== input) [tensor] = tensor.inputs;
  while (tensor.sourceLayer instanceof Dropout) [tensor] = tensor.inputs;
  const { sourceLayer, inputs, shape } = tensor;
  const isReduction = sourceLayer instanceof GlobalAveragePool || sourceLayer instanceof Recurrent;
  return isReduction && shape.length === 2 && inputs[0].shape.length === 3 ? inputs[0] : tensor;
}

/** Returns the total size of all layer outputs for one example, which approximates the memory that training needs. */
export function estimateActivationBytes(network: tf.LayersModel): number {
  let [rowCount, valueCount] = [1, 0];
  for (const { sourceLayer, shape, inputs } of listActivations(network)) {
    if (sourceLayer instanceof SplitFrames) rowCount = inputs[0].shape[1] as number;
    if (sourceLayer instanceof JoinFrames) rowCount = 1;
    valueCount += rowCount * countElements(shape.slice(1) as number[]);
  }
  return valueCount * Float32Array.BYTES_PER_ELEMENT;
}
