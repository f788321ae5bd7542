import * as tf from '@tensorflow/tfjs';
import { createForwardPass, type ForwardPass } from '../forward';
import { sortTopologically } from '../graph';
import { BatchNorm, Conv } from '../layers';
import { type ConstantCache, type ForwardContext, MiLayer } from '../layers/base';
import { applyConvolution } from '../ops/convolution';
import { computeNormGain } from '../ops/normalization';

interface Instruction {
  inputs: tf.SymbolicTensor[];
  output: tf.SymbolicTensor;
  execute(inputs: tf.Tensor[], context?: ForwardContext): tf.Tensor;
}

// Other stock layers may produce masks or several outputs, which only TensorFlow.js's executor handles.
const SUPPORTED_STOCK_LAYERS = ['InputLayer', 'Add', 'Concatenate', 'Flatten', 'Permute', 'Reshape'];

/** Returns whether {@link compileProgram} supports every layer of `network`. Only then may `start` be any tensor. */
export function isCompilable(network: tf.LayersModel): boolean {
  return network.layers.every(
    (layer) => layer instanceof MiLayer || SUPPORTED_STOCK_LAYERS.includes(layer.getClassName()),
  );
}

/** Returns the filter and bias of the one convolution that equals `conv` followed by `norm` with its running statistics. */
function foldBatchNorm(conv: Conv, norm: BatchNorm): tf.Tensor[] {
  const gain = computeNormGain(norm.getParameter('weight'), norm.getParameter('running_var'), norm.epsilon);
  const [filter, bias = 0] = conv.computeFilterAndBias();
  const shift = tf.sub(bias, norm.getParameter('running_mean'));
  return [tf.mul(filter, gain), tf.add(tf.mul(shift, gain), norm.getParameter('bias'))];
}

function createInstruction(
  output: tf.SymbolicTensor,
  start: tf.SymbolicTensor,
  getConstants?: ConstantCache,
): Instruction {
  const { sourceLayer: layer, inputs } = output;
  const conv = inputs[0].sourceLayer;
  const usesRunningStatistics = layer instanceof BatchNorm && (getConstants || layer.isFrozen);
  if (usesRunningStatistics && conv instanceof Conv && !conv.settings.relu && inputs[0] !== start) {
    const computeWeights = () => foldBatchNorm(conv, layer);
    const constants = getConstants?.(output, computeWeights);
    const [convInput] = inputs[0].inputs;
    const attributes = {
      ...conv.getAttributes(convInput.shape),
      relu: layer.settings.relu,
      constantFilter: constants !== undefined,
    };
    const execute = ([x, residual]: tf.Tensor[]) =>
      tf.tidy(() => {
        const [filter, bias] = constants ?? computeWeights();
        return applyConvolution({ x, filter, bias, residual }, attributes);
      });
    return { inputs: inputs.with(0, convInput), output, execute };
  }
  const execute: Instruction['execute'] = (tensors, context) =>
    layer.call(tensors, { ...context, getConstants }) as tf.Tensor;
  return { inputs, output, execute };
}

/**
 * Compiles the part of a network from `start` to `outputs`. Each batch norm that uses its running statistics is folded
 * into the convolution before it. Call the result inside `tf.tidy`.
 *
 * @param getConstants Set for inference, where filters are constant. Without it, the program is differentiable, and
 * valid until a layer is frozen or unfrozen.
 */
export function compileProgram(
  network: tf.LayersModel,
  start: tf.SymbolicTensor,
  outputs: tf.SymbolicTensor[],
  getConstants?: ConstantCache,
): ForwardPass {
  if (!isCompilable(network)) return createForwardPass(network, outputs);
  // In reverse, so that a convolution whose only consumer is folded is never executed.
  const liveTensors = new Set(outputs);
  const instructions = sortTopologically(start, outputs)
    .reverse()
    .flatMap((output) => {
      if (!liveTensors.has(output)) return [];
      const instruction = createInstruction(output, start, getConstants);
      const lastUses = instruction.inputs.filter((input) => !liveTensors.has(input));
      for (const input of lastUses) liveTensors.add(input);
      return [{ ...instruction, lastUses }];
    })
    .reverse();

  return (input, context) => {
    const values = new Map([[start, input.clone()]]);
    const getValue = (tensor: tf.SymbolicTensor) => values.get(tensor) as tf.Tensor;
    for (const { inputs, output, execute, lastUses } of instructions) {
      const operands = inputs.map(getValue);
      const result = execute(operands, context);
      values.set(output, operands.includes(result) ? result.clone() : result);
      tf.dispose(lastUses.map(getValue));
    }
    return outputs.map(getValue);
  };
}
