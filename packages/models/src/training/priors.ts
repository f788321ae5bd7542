import { sum } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';

const priorsByNetwork = new WeakMap<tf.LayersModel, number[] | undefined>();

/**
 * Records the class weights that `network` is trained with. Weights w multiply the learned probabilities by w, so
 * priors proportional to 1 / w undo them.
 */
export function recordClassWeights(
  network: tf.LayersModel,
  classWeights: ArrayLike<number> | undefined,
): void {
  const inverseWeights = classWeights && Array.from(classWeights, (weight) => 1 / weight);
  const total = sum(inverseWeights ?? []);
  priorsByNetwork.set(
    network,
    inverseWeights?.map((inverseWeight) => inverseWeight / total),
  );
}

/** Returns the priors that undo the class weights of the last training of `network`, if it had any. */
export function getTrainingPriors(network: tf.LayersModel): number[] | undefined {
  return priorsByNetwork.get(network)?.slice();
}
