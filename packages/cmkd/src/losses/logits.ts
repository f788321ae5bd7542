import { readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { createTemperatureRule } from '../consensus';
import { assertSameShape, averageOverFrames, EXCLUDED_LOGIT_OFFSET, stopGradient } from './tensors';

/** Options of {@link computeHintonDivergence}. */
export interface HintonDivergenceOptions {
  /** The temperature at which the soft labels were computed. 2 by default. */
  temperature?: number;
}

/** Options of {@link computeDecoupledLoss}. */
export interface DecoupledLossOptions extends HintonDivergenceOptions {
  /** Alpha, the weight of the target-class term. 1 by default. */
  targetWeight?: number;
  /** Beta, the weight of the non-target term. 8 by default. */
  nonTargetWeight?: number;
}

// Lower bound under a logarithm or a division, so that a probability of 0 contributes 0.
const MIN_PROBABILITY = 1e-30;

/** Returns KL(probabilities || exp(logProbabilities)) over the last axis. */
function computeDivergence(probabilities: tf.Tensor, logProbabilities: tf.Tensor): tf.Tensor {
  const logRatios = tf.sub(tf.log(tf.add(probabilities, MIN_PROBABILITY)), logProbabilities);
  return tf.sum(tf.mul(probabilities, logRatios), -1);
}

/**
 * Computes each example's cross-entropy, -sum(p log softmax(logits)), averaged over frames if there are any.
 *
 * @param logits [batch, classCount] or [batch, frameCount, classCount].
 * @param probabilities The targets, with the shape of `logits`: one-hot labels, soft labels or a mixture of both.
 * A row of zeros gives a loss of 0. No gradient flows into them.
 * @returns [batch].
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`.
 */
export function computeCrossEntropy(logits: tf.Tensor, probabilities: tf.Tensor): tf.Tensor1D {
  assertSameShape('computeCrossEntropy', { logits, probabilities });
  return tf.tidy(() =>
    averageOverFrames(tf.neg(tf.sum(tf.mul(tf.logSoftmax(logits), stopGradient(probabilities)), -1))),
  );
}

/**
 * Computes each example's T² KL(softLabels || softmax(logits / T)), from Hinton et al. (2015), "Distilling the
 * Knowledge in a Neural Network". The factor T² makes the gradient's magnitude independent of the temperature.
 *
 * @param logits The student's, [batch, classCount] or [batch, frameCount, classCount].
 * @param softLabels The teacher's probabilities at temperature T, with the shape of `logits`. A row of zeros gives a
 * loss of 0. No gradient flows into them.
 * @returns [batch].
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function computeHintonDivergence(
  logits: tf.Tensor,
  softLabels: tf.Tensor,
  options?: HintonDivergenceOptions,
): tf.Tensor1D {
  const functionName = 'computeHintonDivergence';
  assertSameShape(functionName, { logits, softLabels });
  const { temperature } = readOptions(functionName, options, { temperature: createTemperatureRule() });
  return tf.tidy(() => {
    const divergence = computeDivergence(
      stopGradient(softLabels),
      tf.logSoftmax(tf.mul(logits, 1 / temperature)),
    );
    return averageOverFrames(tf.mul(divergence, temperature ** 2));
  });
}

/**
 * Computes each example's T² (alpha TCKD + beta NCKD), from Zhao et al. (2022), "Decoupled Knowledge Distillation".
 * TCKD is the divergence on "target class or not", and NCKD the divergence among the non-target classes.
 *
 * @param logits The student's, [batch, classCount] or [batch, frameCount, classCount].
 * @param softLabels The teacher's probabilities at temperature T, with the shape of `logits`. A row of zeros gives a
 * loss of 0. No gradient flows into them.
 * @param labels One-hot, with the shape of `logits`. For a row of zeros, the teacher's top class is the target.
 * @returns [batch].
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function computeDecoupledLoss(
  logits: tf.Tensor,
  softLabels: tf.Tensor,
  labels: tf.Tensor,
  options?: DecoupledLossOptions,
): tf.Tensor1D {
  const functionName = 'computeDecoupledLoss';
  assertSameShape(functionName, { logits, softLabels, labels });
  const { temperature, targetWeight, nonTargetWeight } = readOptions(functionName, options, {
    temperature: createTemperatureRule(),
    targetWeight: rule.number({ min: 0 }).default(1),
    nonTargetWeight: rule.number({ min: 0 }).default(8),
  });
  return tf.tidy(() => {
    const teacher = stopGradient(softLabels);
    const isTopClass = tf.sub(1, tf.step(tf.sub(tf.max(teacher, -1, true), teacher)));
    const isUnlabeled = tf.sub(1, tf.sum(labels, -1, true));
    const isTarget = stopGradient(tf.add(labels, tf.mul(isUnlabeled, isTopClass)));
    const student = tf.logSoftmax(tf.mul(logits, 1 / temperature));

    const [target, nonTarget] = [isTarget, tf.sub(1, isTarget)].map((isIncluded) => {
      const probabilities = tf.mul(teacher, isIncluded);
      const logProbabilities = tf.add(student, tf.mul(tf.sub(isIncluded, 1), EXCLUDED_LOGIT_OFFSET));
      const mass = tf.sum(probabilities, -1, true);
      return { probabilities, logProbabilities, mass, logMass: tf.logSumExp(logProbabilities, -1, true) };
    });
    const targetTerm = tf.add(
      computeDivergence(target.mass, target.logMass),
      computeDivergence(nonTarget.mass, nonTarget.logMass),
    );
    const nonTargetTerm = computeDivergence(
      tf.div(nonTarget.probabilities, tf.add(nonTarget.mass, MIN_PROBABILITY)),
      tf.sub(nonTarget.logProbabilities, nonTarget.logMass),
    );
    const weighted = tf.add(tf.mul(targetTerm, targetWeight), tf.mul(nonTargetTerm, nonTargetWeight));
    return averageOverFrames(tf.mul(weighted, temperature ** 2));
  });
}
