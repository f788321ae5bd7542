import { MiError } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { createNetworkRule } from '../graph';
import type { ResNetArchitecture } from '../networks/residual-blocks';
import { transposeArray } from '../transpose';
import { getNamedVariables, uploadWeights, type Variables, type Weights } from '../weights';
import { decodeSafetensors } from './safetensors';

const BACKBONE_PREFIX = 'backbone.';
const FIRST_BLOCK_WEIGHT = 'layer1.0.conv1.weight';

// From PyTorch's [out, in, height, width] to [height, width, in, out].
const CHANNELS_LAST_AXES = [2, 3, 1, 0];

/** Converts a weight name of Hugging Face Transformers' ResNet to torchvision's, which timm also uses. */
function toTorchvisionName(name: string): string {
  return name
    .replace('embedder.embedder.', 'layer.0.')
    .replace(/encoder\.stages\.(\d+)\.layers/, (_, stage) => `layer${Number(stage) + 1}`)
    .replace(/layer\.(\d+)\.convolution/, (_, index) => `conv${Number(index) + 1}`)
    .replace(/layer\.(\d+)\.normalization/, (_, index) => `bn${Number(index) + 1}`)
    .replace('shortcut.convolution', 'downsample.0')
    .replace('shortcut.normalization', 'downsample.1');
}

/**
 * Decodes a ResNet that torchvision, timm or Transformers saved as safetensors.
 *
 * @param name How error messages refer to `file`.
 * @returns Its arrays in PyTorch's layout, with torchvision's names and no prefix.
 * @throws `INVALID_FILE` for any other file.
 */
export function readResNetWeights(
  functionName: string,
  name: string,
  file: Uint8Array | ArrayBuffer,
): Weights {
  const { weights } = decodeSafetensors(file, { functionName, name, code: 'INVALID_FILE' });
  const entries = Array.from(weights, ([key, array]) => [toTorchvisionName(key), array] as const);
  // A model saved from inside another, or from DataParallel, has a prefix such as "module.".
  const prefix =
    entries.find(([key]) => key.endsWith(FIRST_BLOCK_WEIGHT))?.[0].slice(0, -FIRST_BLOCK_WEIGHT.length) ?? '';
  const resNetWeights = new Map(
    entries
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, array]) => [key.slice(prefix.length), array]),
  );
  const missingName = [FIRST_BLOCK_WEIGHT, 'conv1.weight'].find(
    (key) => resNetWeights.get(key)?.shape.length !== 4,
  );
  if (missingName === undefined) return resNetWeights;
  const message = `${name} is not a standard ResNet of torchvision, timm or Transformers: it has no convolution "${missingName}"`;
  throw new MiError('INVALID_FILE', functionName, message);
}

/** Infers the architecture from the result of {@link readResNetWeights}. */
export function detectResNetArchitecture(weights: Weights): ResNetArchitecture {
  const blockNames = [...weights.keys()].filter((name) => /^layer\d\.\d+\.conv1\.weight$/.test(name));
  const depths = [1, 2, 3, 4].map(
    (stage) => blockNames.filter((name) => name.startsWith(`layer${stage}.`)).length,
  );
  return {
    depths: depths.filter((depth) => depth > 0),
    width: weights.get('conv1.weight')?.shape[0] as number,
    bottleneck: weights.has('layer1.0.conv3.weight'),
  };
}

/** Assigns the result of {@link readResNetWeights} to the backbone of `network`, except for stages that it omits. */
export function uploadBackboneWeights(functionName: string, network: tf.LayersModel, weights: Weights): void {
  const variables: Variables = new Map();
  for (const [name, variable] of getNamedVariables(network))
    if (name.startsWith(BACKBONE_PREFIX)) variables.set(name.slice(BACKBONE_PREFIX.length), variable);
  if (variables.size === 0) {
    const message = `${network.name} has no ResNet backbone; build it with lrcn or createVideoStudent`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const getPartName = (name: string) => name.split('.')[0];
  const partNames = new Set(variables.keys().map(getPartName));
  const converted: Weights = new Map();
  for (const [name, array] of weights) {
    if (!partNames.has(getPartName(name))) continue;
    if (!variables.has(name)) {
      const message = `the file has the weight "${name}", which the backbone of ${network.name} lacks; the architectures must match`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    converted.set(name, array.shape.length === 4 ? transposeArray(array, CHANNELS_LAST_AXES) : array);
  }
  uploadWeights(functionName, variables, converted);
}

/**
 * Loads a ResNet into the backbone of an `lrcn` or a `createVideoStudent`. If it throws, the network is unchanged.
 *
 * @param file A `state_dict` of torchvision, timm or Transformers, as safetensors. Its classifier, and any stage that
 * the backbone omits, is ignored. Such weights expect the default standardization of `ClipPreprocessor`.
 * @throws `INVALID_FILE` if it is not a ResNet; `SHAPE_MISMATCH` for another architecture; `INVALID_INPUT` if
 * `network` has no backbone.
 */
export function importResNetWeights(network: tf.LayersModel, file: Uint8Array | ArrayBuffer): void {
  const functionName = 'importResNetWeights';
  createNetworkRule().check(functionName, 'network', network);
  uploadBackboneWeights(functionName, network, readResNetWeights(functionName, 'the file', file));
}
