import { MiError } from '@mi/core';
import { assertShape, isNonNegativeInteger } from './shape';

/** Hyperparameters that may differ between parameter groups. */
export interface AdamGroup {
  learningRate: number;
  /** Decoupled decay, as in AdamW: each weight is multiplied by `1 - learningRate * weightDecay`. */
  weightDecay: number;
  /** Coupled decay: `l2 * weight` is added to the gradient. */
  l2: number;
}

/** Hyperparameters that all parameter groups share. */
export interface AdamSettings {
  /** One-based index of this update, for bias correction. */
  step: number;
  beta1: number;
  beta2: number;
  epsilon: number;
}

/** Attributes of `MiAdamW`. */
export interface AdamWAttributes {
  beta1: number;
  beta2: number;
  /** For each parameter, its row in the `hyperparameters` input. */
  groupIndices: number[];
}

/** One weight tensor with its gradient and optimizer state. All four have the same shape. */
export interface AdamParameter<Tensor, Gradient = Tensor> {
  value: Tensor;
  firstMoment: Tensor;
  secondMoment: Tensor;
  gradient: Gradient;
}

/** Columns of the `hyperparameters` input of `MiAdamW`: `stepSize`, `decayFactor`, `epsilon` and `l2`. */
export const ADAM_HYPERPARAMETER_COUNT = 4;

/**
 * Folds the bias corrections of PyTorch's Adam and AdamW into the coefficients of this update:
 *
 *     g = gradient + l2 * value
 *     firstMoment += (1 - beta1) * (g - firstMoment)
 *     secondMoment += (1 - beta2) * (g * g - secondMoment)
 *     value = decayFactor * value - stepSize * firstMoment / (sqrt(secondMoment) + epsilon)
 *
 * @returns `[groups.length, 4]` in row-major order, with columns `stepSize`, `decayFactor`, `epsilon` and `l2`.
 */
export function computeAdamHyperparameters(
  { step, beta1, beta2, epsilon }: AdamSettings,
  groups: readonly AdamGroup[],
): Float32Array {
  const secondMomentCorrection = Math.sqrt(1 - beta2 ** step);
  return Float32Array.from(
    groups.flatMap(({ learningRate, weightDecay, l2 }) => [
      (learningRate * secondMomentCorrection) / (1 - beta1 ** step),
      1 - learningRate * weightDecay,
      epsilon * secondMomentCorrection,
      l2,
    ]),
  );
}

/**
 * Checks the parameter groups of `MiAdamW`.
 * @throws SHAPE_MISMATCH unless `hyperparametersShape` is `[groupCount, 4]` and each of `groupIndices` is one of its rows.
 */
export function assertAdamGroups(
  hyperparametersShape: readonly number[],
  groupIndices: readonly number[],
): void {
  const [groupCount] = hyperparametersShape;
  assertShape('MiAdamW', 'hyperparameters', hyperparametersShape, [groupCount, ADAM_HYPERPARAMETER_COUNT]);
  if (groupIndices.every((index) => isNonNegativeInteger(index) && index < groupCount)) return;
  const message = `groupIndices must be integers from 0 to ${groupCount - 1}, got [${groupIndices}]`;
  throw new MiError('SHAPE_MISMATCH', 'MiAdamW', message);
}
