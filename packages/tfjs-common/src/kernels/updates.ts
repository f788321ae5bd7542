// The two kernels that write to variables in place, so that a recorded step needs no `assign`.
import * as tf from '@tensorflow/tfjs';
import type { AdamParameter, AdamWAttributes } from './adam';
import { runFusedKernel } from './run';
import type { BlendCoefficients, IndexedInputs } from './signatures';

/** One running statistic, which becomes `oldWeight * running + newWeight * batch`. */
export interface StatisticUpdate extends BlendCoefficients {
  running: tf.Variable;
  batch: tf.Tensor;
}

/**
 * Copy-on-write: gives `variable` its own buffer if a clone or reshape shares the current one.
 * Call it before a kernel writes to `variable` in place.
 */
export function ensureExclusiveData(variable: tf.Variable): void {
  if (tf.backend().refCount(variable.dataId) > 1) tf.tidy(() => variable.assign(tf.mul(variable, 1)));
}

/**
 * Reads the inputs of `MiAdamW` back into a list, for backends.
 * @param parameterCount The length of the `groupIndices` attribute.
 */
export function getAdamParameters<T>(
  inputs: IndexedInputs<keyof AdamParameter<T>, T>,
  parameterCount: number,
): AdamParameter<T>[] {
  return Array.from({ length: parameterCount }, (_, index) => ({
    value: inputs[`value${index}`],
    firstMoment: inputs[`firstMoment${index}`],
    secondMoment: inputs[`secondMoment${index}`],
    gradient: inputs[`gradient${index}`],
  }));
}

/**
 * Applies one Adam or AdamW update to all parameters in place, with a single kernel. Clones of the variables keep
 * their values. Requires `hasFusedKernel('MiAdamW')`.
 * @param parameters Float32 variables with their gradients, which are left undisposed.
 * @param inputs `hyperparameters` is `[groupCount, 4]`, from `computeAdamHyperparameters`. If the scalar `guard` is
 * NaN or infinite, nothing is updated.
 * @throws SHAPE_MISMATCH if the tensors of a parameter differ in shape.
 */
export function applyAdamW(
  parameters: readonly AdamParameter<tf.Variable, tf.Tensor>[],
  inputs: { hyperparameters: tf.Tensor; guard?: tf.Tensor },
  attributes: AdamWAttributes,
): void {
  const indexedInputs: IndexedInputs<keyof AdamParameter<tf.Tensor>> = {};
  for (const [index, parameter] of parameters.entries()) {
    for (const key of ['value', 'firstMoment', 'secondMoment'] as const) {
      ensureExclusiveData(parameter[key]);
      indexedInputs[`${key}${index}`] = parameter[key];
    }
    indexedInputs[`gradient${index}`] = parameter.gradient;
  }
  runFusedKernel('MiAdamW', Object.assign(indexedInputs, inputs), attributes);
}

/**
 * Updates running statistics in place, with a single kernel. Clones of the variables keep their values. Requires
 * `hasFusedKernel('MiUpdateStatistics')`.
 * @param guard A scalar. If it is NaN or infinite, nothing is updated.
 * @throws SHAPE_MISMATCH if `running` and `batch` of an update differ in shape.
 */
export function updateStatistics(updates: readonly StatisticUpdate[], guard?: tf.Tensor): void {
  const indexedInputs: IndexedInputs<'running' | 'batch'> = {};
  for (const [index, { running, batch }] of updates.entries()) {
    ensureExclusiveData(running);
    indexedInputs[`running${index}`] = running;
    indexedInputs[`batch${index}`] = batch;
  }
  const coefficients = updates.map(({ oldWeight, newWeight }) => ({ oldWeight, newWeight }));
  runFusedKernel('MiUpdateStatistics', Object.assign(indexedInputs, { guard }), { coefficients });
}
