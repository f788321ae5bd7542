import { describeValue, MiError } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';

/**
 * Finds the layers of one part of a network.
 *
 * @param optionName The trainer option that the error message names.
 * @param part A layer name, or a prefix of layer names up to a dot, such as `'backbone'`.
 * @throws `INVALID_OPTION` if no layer matches.
 */
export function findLayers(network: tf.LayersModel, optionName: string, part: string): tf.layers.Layer[] {
  const layers = network.layers.filter(({ name }) => name === part || name.startsWith(`${part}.`));
  if (layers.length > 0) return layers;
  const knownParts = [...new Set(network.layers.map(({ name }) => name.split('.')[0]))].join(', ');
  const message = `${optionName} includes ${describeValue(part)}, which matches no layer; the network's parts are ${knownParts}`;
  throw new MiError('INVALID_OPTION', 'createTrainer', message);
}
