import * as tf from '@tensorflow/tfjs';
import { createNetworkView, getOutputActivation } from './graph';
import type { ForwardContext } from './layers/base';

/** Computes a fixed list of a network's tensors from its input. */
export type ForwardPass = (input: tf.Tensor, context?: ForwardContext) => tf.Tensor[];

// Keeps the logarithm and its gradient finite for a probability that underflowed to 0.
const MIN_PROBABILITY = 1e-30;

/**
 * Creates a function that computes `outputs`, which are tensors of `network`. If the network's first output is a
 * softmax, it is replaced by its logarithm, which equals the logits up to a constant per row.
 */
export function createForwardPass(network: tf.LayersModel, outputs: tf.SymbolicTensor[]): ForwardPass {
  const distinctOutputs = [...new Set(outputs)];
  const view = createNetworkView(network, distinctOutputs);
  const softmaxOutput =
    getOutputActivation(network.outputs[0]) === 'softmax' ? network.outputs[0] : undefined;
  return (input, context) => {
    const values = [view.apply(input, { ...context })].flat() as tf.Tensor[];
    return outputs.map((output) => {
      const value = values[distinctOutputs.indexOf(output)];
      return output === softmaxOutput ? tf.log(tf.add(value, MIN_PROBABILITY)) : value;
    });
  };
}
