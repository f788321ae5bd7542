import { countElements } from '@mi/core';
import {
  computeDropoutThreshold,
  HASH_RANGE,
  hasFusedKernel,
  hashIndex,
  runFusedKernel,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type KernelGradient, runDifferentiable } from './gradients';

/** The seed of one dropout mask. */
export interface DropoutSeed {
  value: number;
  /** An int32 vector that holds `value` at `index`. A recorded step reads the seed from it on each replay. */
  tensor?: tf.Tensor;
  index?: number;
}

/** Draws a tensor uniformly from [-`bound`, `bound`). A seed gives the same values on every backend. */
export function drawUniformTensor(shape: number[], bound: number, seed: number): tf.Tensor {
  const values = new Float32Array(countElements(shape));
  const signedSeed = seed | 0;
  for (let index = 0; index < values.length; index++)
    values[index] = ((2 * hashIndex(index, signedSeed)) / HASH_RANGE - 1) * bound;
  return tf.tensor(values, shape);
}

const fusedDropout: KernelGradient<'MiDropout'> = {
  name: 'MiDropout',
  savedInputs: ['seeds'],
  savedOutputCount: 0,
  computeGradients: (dy, [seeds], attributes) => ({
    x: runFusedKernel('MiDropout', { x: dy, seeds }, attributes),
  }),
};

/** Zeroes the fraction `rate` of `x` and divides the rest by 1 - `rate`. A seed gives one mask on every backend. */
export function applyDropout(x: tf.Tensor, rate: number, seed: DropoutSeed): tf.Tensor {
  return tf.tidy(() => {
    const signedSeed = seed.value | 0;
    if (hasFusedKernel(fusedDropout.name)) {
      const seeds = seed.tensor ?? tf.tensor1d([signedSeed], 'int32');
      return runDifferentiable(fusedDropout, { x, seeds }, { rate, seed: 0, seedIndex: seed.index });
    }
    const threshold = computeDropoutThreshold(rate);
    const mask = new Float32Array(x.size);
    for (let index = 0; index < mask.length; index++)
      mask[index] = hashIndex(index, signedSeed) >= threshold ? 1 / (1 - rate) : 0;
    return tf.mul(x, tf.tensor(mask, x.shape));
  });
}
