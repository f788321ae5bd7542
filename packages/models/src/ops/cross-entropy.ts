import { hasFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type KernelGradient, runDifferentiable } from './gradients';

const fusedCrossEntropy: KernelGradient<'MiCrossEntropy'> = {
  name: 'MiCrossEntropy',
  savedInputs: [],
  savedOutputCount: 2,
  computeGradients: (dy, [, derivatives]) => ({ logits: tf.mul(derivatives, tf.reshape(dy, [-1, 1])) }),
};

/**
 * Computes each example's weighted softmax cross-entropy, which is the trainer's default objective.
 *
 * @param outputs `logits` is [batch, classCount].
 * @param targets `labels` is [batch, classCount], and `labelWeights` is [batch]. Both are constants.
 * @returns [batch].
 */
export function computeWeightedCrossEntropy(
  { logits }: Record<string, tf.Tensor>,
  { labels, labelWeights }: Record<string, tf.Tensor>,
): tf.Tensor {
  return hasFusedKernel(fusedCrossEntropy.name)
    ? runDifferentiable(fusedCrossEntropy, { logits, labels, weights: labelWeights }, {})[0]
    : tf.neg(tf.mul(tf.sum(tf.mul(tf.logSoftmax(logits), labels), 1), labelWeights));
}
