import { countElements, type Dense, MiError } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { createNetworkRule } from '../graph';
import { transposeArray } from '../transpose';
import { getNamedVariables, uploadWeights, type Weights } from '../weights';
import { decodeSafetensors } from './safetensors';

/** Maps braindecode's weight names to this package's, where they differ. */
const WEIGHT_NAMES = /* @__PURE__ */ new Map([
  ['conv_spatial.parametrizations.weight.original', 'conv_spatial.weight'],
  ['conv_time_spat.conv_time.weight', 'conv_time_spat.temporal_weight'],
  ['conv_time_spat.conv_time.bias', 'conv_time_spat.temporal_bias'],
  ['conv_time_spat.conv_spat.weight', 'conv_time_spat.spatial_weight'],
  ['final_layer.conv_classifier.weight', 'output.weight'],
  ['final_layer.conv_classifier.bias', 'output.bias'],
]);

/** Converts a filter from PyTorch's [out, in, height, width] to the layout of the variable `name`. */
function convertFilter(name: string, filter: Dense<Float32Array>, shape: number[]) {
  const { data } = transposeArray(filter, name.endsWith('spatial_weight') ? [1, 2, 3, 0] : [2, 3, 1, 0]);
  const isCompatible = filter.shape[0] === shape.at(-1) && data.length === countElements(shape);
  return { data, shape: isCompatible ? shape : filter.shape };
}

/**
 * Loads weights that braindecode trained into an `eegNet` or a `shallowConvNet` of the same size. If it throws, the
 * network is unchanged.
 *
 * @param file The `state_dict` of braindecode's `EEGNet` or `ShallowFBCSPNet`, as safetensors.
 * @throws `INVALID_FILE` if it is not a safetensors file; `SHAPE_MISMATCH` for another architecture or size.
 */
export function importBraindecodeWeights(network: tf.LayersModel, file: Uint8Array | ArrayBuffer): void {
  const functionName = 'importBraindecodeWeights';
  createNetworkRule().check(functionName, 'network', network);
  const variables = getNamedVariables(network);
  const converted: Weights = new Map();
  for (const [sourceName, array] of decodeSafetensors(file, {
    functionName,
    name: 'the file',
    code: 'INVALID_FILE',
  }).weights) {
    const name = WEIGHT_NAMES.get(sourceName) ?? sourceName;
    const shape = variables.get(name)?.shape;
    if (shape === undefined) {
      const message = `the file has the weight "${sourceName}", which ${network.name} lacks; the architectures must match`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    converted.set(name, array.shape.length === 4 ? convertFilter(name, array, shape) : array);
  }
  uploadWeights(functionName, variables, converted);
}
