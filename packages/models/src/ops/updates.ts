// Writes to variables. Each takes a scalar `guard`, and changes nothing if it is NaN or infinite.
import {
  ADAM_HYPERPARAMETER_COUNT,
  type AdamParameter,
  type AdamWAttributes,
  applyAdamW,
  hasFusedKernel,
  type StatisticUpdate,
  updateStatistics,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';

function assignIfFinite(variable: tf.Variable, value: tf.Tensor, guard?: tf.Tensor): void {
  variable.assign(guard ? tf.where(tf.isFinite(guard), value, variable) : value);
}

/** Sets each running statistic to `oldWeight * running + newWeight * batch`. */
export function updateRunningStatistics(updates: readonly StatisticUpdate[], guard?: tf.Tensor): void {
  if (updates.length === 0) return;
  if (hasFusedKernel('MiUpdateStatistics')) {
    updateStatistics(updates, guard);
    return;
  }
  for (const { running, oldWeight, batch, newWeight } of updates)
    tf.tidy(() =>
      assignIfFinite(running, tf.add(tf.mul(running, oldWeight), tf.mul(batch, newWeight)), guard),
    );
}

/**
 * Applies one Adam or AdamW update to all parameters.
 *
 * @param inputs `hyperparameters` is [groupCount, 4], from `computeAdamHyperparameters`.
 */
export function updateParameters(
  parameters: readonly AdamParameter<tf.Variable, tf.Tensor>[],
  inputs: { hyperparameters: tf.Tensor; guard: tf.Tensor },
  attributes: AdamWAttributes,
): void {
  if (hasFusedKernel('MiAdamW')) {
    applyAdamW(parameters, inputs, attributes);
    return;
  }
  const { beta1, beta2, groupIndices } = attributes;
  const hyperparameters = inputs.hyperparameters.dataSync();
  for (const [index, { value, firstMoment, secondMoment, gradient }] of parameters.entries()) {
    const [stepSize, decayFactor, epsilon, l2] = hyperparameters.subarray(
      groupIndices[index] * ADAM_HYPERPARAMETER_COUNT,
    );
    tf.tidy(() => {
      const regularizedGradient = l2 > 0 ? tf.add(gradient, tf.mul(value, l2)) : gradient;
      const nextFirstMoment = tf.add(tf.mul(firstMoment, beta1), tf.mul(regularizedGradient, 1 - beta1));
      const nextSecondMoment = tf.add(
        tf.mul(secondMoment, beta2),
        tf.mul(tf.square(regularizedGradient), 1 - beta2),
      );
      const update = tf.mul(tf.div(nextFirstMoment, tf.add(tf.sqrt(nextSecondMoment), epsilon)), stepSize);
      assignIfFinite(value, tf.sub(tf.mul(value, decayFactor), update), inputs.guard);
      assignIfFinite(firstMoment, nextFirstMoment, inputs.guard);
      assignIfFinite(secondMoment, nextSecondMoment, inputs.guard);
    });
  }
}
