import { type Array1d, MiError, rule, sum, toTypedDense } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { UNLABELED } from '../data/dataset';
import type { Inputs } from '../data/inputs';

/** Describes the examples of one batch to a custom loss or target function. */
export interface LossBatch {
  /** Class indices after any horizontal flip, or -1 for an unlabeled example. */
  labels: number[];
  /** Indices in the dataset; in `step`, indices in the batch. */
  indices: number[];
  /** Whether each example was flipped horizontally. Its targets must then be mirrored too. */
  mirrored: boolean[];
  /** For clips: the index in its source clip of each frame of each example. */
  frameIndices?: number[][];
}

/**
 * A loss that may read any host state, and is therefore evaluated on every step and never replayed.
 * It returns each example's loss, [batch], or their mean as a scalar. Class weights apply to both: a scalar's
 * gradient is weighted per example, while its reported value is not.
 */
export type Loss = (logits: tf.Tensor2D, batch: LossBatch) => tf.Tensor;

/** The tensors that an {@link Objective} gets: these two, and those of the `targets` option by name. */
export interface Targets extends Record<string, tf.Tensor> {
  /** One-hot, [batch, classCount]. The row of an unlabeled example is zero. */
  labels: tf.Tensor;
  /**
   * [batch] class weights, 0 for an unlabeled example. They are scaled so that the batch mean of
   * `labelWeights * loss` is the weighted mean of `loss` over the labeled examples.
   */
  labelWeights: tf.Tensor;
}

/** A network's outputs: `logits`, its further outputs by layer name, and the auxiliary heads by theirs. */
export interface Outputs extends Record<string, tf.Tensor> {
  logits: tf.Tensor;
}

/** Returns each example's loss, [batch]; the trainer minimizes the mean. */
export type Objective = (outputs: Outputs, targets: Targets) => tf.Tensor;

/** Returns the arrays that an {@link Objective} needs for one batch, each with the examples along its first axis. */
export type TargetLoader = (batch: LossBatch) => Record<string, Array1d | Exclude<Inputs, tf.Tensor>>;

/** Returns the values of {@link Targets.labelWeights}. */
export function computeLabelWeights(labels: number[], classWeights?: ArrayLike<number>): number[] {
  const weights = labels.map((label) => (label === UNLABELED ? 0 : (classWeights?.[label] ?? 1)));
  const totalWeight = sum(weights) || 1;
  return weights.map((weight) => (weight * labels.length) / totalWeight);
}

/** Validates the targets of one batch and uploads them. */
export function createTargets(
  functionName: string,
  batch: LossBatch,
  {
    classCount,
    classWeights,
    loadTargets,
  }: { classCount: number; classWeights?: ArrayLike<number>; loadTargets?: TargetLoader },
): Targets {
  const batchSize = batch.labels.length;
  const oneHotLabels = new Float32Array(batchSize * classCount);
  for (const [index, label] of batch.labels.entries())
    if (label !== UNLABELED) oneHotLabels[index * classCount + label] = 1;
  const targets: Targets = {
    labels: tf.tensor(oneHotLabels, [batchSize, classCount]),
    labelWeights: tf.tensor1d(computeLabelWeights(batch.labels, classWeights)),
  };
  const arrays = loadTargets
    ? rule.record().check(functionName, 'the result of targets', loadTargets(batch))
    : {};
  for (const [name, array] of Object.entries(arrays)) {
    if (Object.hasOwn(targets, name))
      throw new MiError(
        'INVALID_OPTION',
        functionName,
        `targets must not return the reserved name "${name}"`,
      );
    const { data, shape } = toTypedDense(Float32Array, functionName, `targets.${name}`, array, {
      rank: [1, 2, 3, 4, 5],
    });
    if (shape[0] !== batchSize) {
      const message = `targets.${name} must have ${batchSize} rows, one per example, got shape [${shape.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    targets[name] = tf.tensor(data, shape);
  }
  return targets;
}

/** Adapts a {@link Loss} on the examples `batch` to an {@link Objective}. */
export function adaptLoss(functionName: string, loss: Loss, batch: LossBatch): Objective {
  return ({ logits }, { labelWeights }) => {
    const batchSize = batch.labels.length;
    // Whether the weights belong on the gradient is known only after the call, and before the backward pass.
    let isScalar = false;
    const weightedLogits = tf.customGrad((input, save) => {
      (save as tf.GradSaveFunc)([labelWeights]);
      return {
        value: tf.clone(input as tf.Tensor),
        gradFunc: (gradient, [weights]) =>
          isScalar ? tf.mul(gradient, tf.reshape(weights, [-1, 1])) : gradient,
      };
    })(logits);
    const value = loss(weightedLogits as tf.Tensor2D, batch);
    isScalar = value?.rank === 0;
    if (isScalar) return tf.mul(tf.ones([batchSize]), value);
    if (value?.rank === 1 && value.size === batchSize) return tf.mul(value, labelWeights);
    const message = `loss must return a scalar or a tensor of shape [${batchSize}], got shape [${value?.shape}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  };
}
