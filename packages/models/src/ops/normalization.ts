import {
  type BatchNormAttributes,
  type BatchNormGradAttributes,
  type FusedInputs,
  type FusedOutputs,
  hasFusedKernel,
  runFusedKernel,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type KernelGradient, runDifferentiable } from './gradients';

/** PyTorch's default for batch norm and layer norm. */
export const NORM_EPSILON = 1e-5;

const fusedBatchNorm: KernelGradient<'MiBatchNorm', BatchNormAttributes & BatchNormGradAttributes> = {
  name: 'MiBatchNorm',
  savedInputs: ['x', 'scale'],
  savedOutputCount: 3,
  computeGradients(dy, [x, scale, y, mean, variance], attributes) {
    const inputs = { dy, x, scale, mean, variance, y: attributes.relu ? y : undefined };
    const [dx, dScale, dOffset, dResidual] = runFusedKernel('MiBatchNormGrad', inputs, attributes);
    return { x: dx, scale: dScale, offset: dOffset, residual: dResidual };
  },
};

const fusedLayerNorm: KernelGradient<'MiLayerNorm'> = {
  name: 'MiLayerNorm',
  savedInputs: ['x', 'scale'],
  savedOutputCount: 0,
  computeGradients(dy, [x, scale], attributes) {
    const [dx, dScale, dOffset] = runFusedKernel('MiLayerNormGrad', { dy, x, scale }, attributes);
    return { x: dx, scale: dScale, offset: dOffset };
  },
};

/** Returns scale / sqrt(variance + epsilon). */
export function computeNormGain(scale: tf.Tensor, variance: tf.Tensor, epsilon: number): tf.Tensor {
  return tf.mul(scale, tf.rsqrt(tf.add(variance, epsilon)));
}

/**
 * Computes relu(normalize(x) * scale + offset + residual) per channel.
 *
 * @param inputs `x` is [..., channels]. Without `mean` and `variance`, those of the batch are used.
 * @returns The result, and the mean and biased variance that were used.
 */
export function applyBatchNorm(
  inputs: FusedInputs<'MiBatchNorm'>,
  { relu, epsilon }: BatchNormAttributes,
): FusedOutputs<'MiBatchNorm'> {
  const { x, scale, offset, residual } = inputs;
  if (hasFusedKernel(fusedBatchNorm.name)) {
    const attributes = { epsilon, relu, batchStatistics: !inputs.mean, residual: residual !== undefined };
    return runDifferentiable(fusedBatchNorm, inputs, attributes);
  }
  return tf.tidy((): FusedOutputs<'MiBatchNorm'> => {
    const rows = tf.reshape(x, [-1, scale.size]);
    const mean = inputs.mean?.clone() ?? tf.mean(rows, 0);
    const centered = tf.sub(rows, mean);
    const variance = inputs.variance?.clone() ?? tf.mean(tf.square(centered), 0);
    let y = tf.reshape(tf.add(tf.mul(centered, computeNormGain(scale, variance, epsilon)), offset), x.shape);
    if (residual) y = tf.add(y, residual);
    return [relu ? tf.relu(y) : y, mean, variance];
  });
}

/** Computes normalize(x) * scale + offset, with statistics over the last axis. */
export function applyLayerNorm(x: tf.Tensor, scale: tf.Tensor, offset: tf.Tensor): tf.Tensor {
  if (hasFusedKernel(fusedLayerNorm.name))
    return runDifferentiable(fusedLayerNorm, { x, scale, offset }, { epsilon: NORM_EPSILON });
  return tf.tidy(() => {
    const centered = tf.sub(x, tf.mean(x, -1, true));
    const variance = tf.mean(tf.square(centered), -1, true);
    return tf.add(tf.mul(centered, computeNormGain(scale, variance, NORM_EPSILON)), offset);
  });
}
