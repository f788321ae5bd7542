import { hasFusedKernel, runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type KernelGradient, runDifferentiable } from './gradients';

const fusedAttention: KernelGradient<'MiAttention'> = {
  name: 'MiAttention',
  savedInputs: ['query', 'key', 'value'],
  savedOutputCount: 0,
  computeGradients(dy, [query, key, value], attributes) {
    const [dQuery, dKey, dValue] = runFusedKernel('MiAttentionGrad', { dy, query, key, value }, attributes);
    return { query: dQuery, key: dKey, value: dValue };
  },
};

/** Computes scaled dot-product attention per head. The inputs and the result are [batch, time, features]. */
export function computeAttention(
  query: tf.Tensor,
  key: tf.Tensor,
  value: tf.Tensor,
  headCount: number,
): tf.Tensor {
  if (hasFusedKernel(fusedAttention.name))
    return runDifferentiable(fusedAttention, { query, key, value }, { heads: headCount });
  const [batchSize, , featureCount] = query.shape as number[];
  const headSize = featureCount / headCount;
  const swapTimeAndHeads = (x: tf.Tensor) => tf.transpose(x, [0, 2, 1, 3]);
  const splitHeads = (x: tf.Tensor) => swapTimeAndHeads(tf.reshape(x, [batchSize, -1, headCount, headSize]));
  return tf.tidy(() => {
    const scores = tf.mul(
      tf.matMul(splitHeads(query), splitHeads(key), false, true),
      1 / Math.sqrt(headSize),
    );
    return tf.reshape(swapTimeAndHeads(tf.matMul(tf.softmax(scores), splitHeads(value))), query.shape);
  });
}
