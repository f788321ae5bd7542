import { MiError, readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import {
  assertBatchTensor,
  assertSameShape,
  averageOverFrames,
  createMaskRule,
  EXCLUDED_LOGIT_OFFSET,
  type MaskOptions,
  readMask,
  resolveMask,
  stopGradient,
} from './tensors';

/** Options of {@link computeContrastiveLoss}. */
export interface ContrastiveLossOptions extends MaskOptions {
  /** Divides the cosine similarities. 0.1 by default. */
  temperature?: number;
}

// Keeps norms, distances and their gradients finite at zero.
const EPSILON = 1e-8;

/** Subtracts each feature's mean over the unmasked examples and their frames. */
function centerFeatures(features: tf.Tensor, mask: tf.Tensor): tf.Tensor {
  const exampleMeans = features.rank === 3 ? tf.mean(features, 1) : features;
  const weights = tf.div(mask, tf.add(tf.sum(mask), EPSILON));
  return tf.sub(features, tf.sum(tf.mul(exampleMeans, tf.reshape(weights, [-1, 1])), 0));
}

/** Scales the last axis to unit Euclidean norm. */
function normalizeVectors(vectors: tf.Tensor): tf.Tensor {
  return tf.mul(vectors, tf.rsqrt(tf.add(tf.sum(tf.square(vectors), -1, true), EPSILON)));
}

function flattenExamples(features: tf.Tensor): tf.Tensor {
  return tf.reshape(features, [features.shape[0], -1]);
}

/** Returns the element-wise smooth L1 (Huber) loss, with its transition at 1. */
function computeSmoothL1(errors: tf.Tensor): tf.Tensor {
  const magnitudes = tf.abs(errors);
  const linearParts = tf.relu(tf.sub(magnitudes, 1));
  return tf.add(tf.mul(tf.square(tf.sub(magnitudes, linearParts)), 0.5), linearParts);
}

/**
 * Computes each example's 1 - cosine between student and teacher features, averaged over frames if there are any.
 * Both are first centered on their mean over the unmasked examples and frames, so a shared offset carries no weight.
 *
 * @param student [batch, featureCount] or [batch, frameCount, featureCount], usually from a linear auxiliary head.
 * @param teacher The same shape. No gradient flows into it.
 * @returns [batch], from 0 to 2; 0 for a masked example.
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function computeFeatureLoss(
  student: tf.Tensor,
  teacher: tf.Tensor,
  options?: MaskOptions,
): tf.Tensor1D {
  const functionName = 'computeFeatureLoss';
  assertSameShape(functionName, { student, teacher });
  return tf.tidy(() => {
    const mask = readMask(functionName, options, student.shape[0]);
    const [studentDirections, teacherDirections] = [student, stopGradient(teacher)].map((features) =>
      normalizeVectors(centerFeatures(features, mask)),
    );
    const cosines = tf.sum(tf.mul(studentDirections, teacherDirections), -1);
    return tf.mul(averageOverFrames(tf.sub(1, cosines)), mask);
  });
}

/**
 * Computes each example's mean smooth L1 loss between a predicted signal and the recorded one.
 *
 * @param predicted [batch, channelCount] or [batch, frameCount, channelCount].
 * @param signal The same shape, standardized, since the loss turns from quadratic to linear at an error of 1.
 * No gradient flows into it.
 * @returns [batch]; 0 for a masked example.
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function computeSignalLoss(
  predicted: tf.Tensor,
  signal: tf.Tensor,
  options?: MaskOptions,
): tf.Tensor1D {
  const functionName = 'computeSignalLoss';
  assertSameShape(functionName, { predicted, signal });
  return tf.tidy(() => {
    const losses = flattenExamples(computeSmoothL1(tf.sub(predicted, stopGradient(signal))));
    return tf.mul(tf.mean(losses, 1), readMask(functionName, options, predicted.shape[0]));
  });
}

/** Returns the [batch, batch] Euclidean distances over their mean, and 0 where `pairMask` is 0. */
function computeRelativeDistances(features: tf.Tensor, mask: tf.Tensor, pairMask: tf.Tensor): tf.Tensor {
  // Centering avoids cancellation in |a|² + |b|² - 2 a·b.
  const vectors = flattenExamples(centerFeatures(features, mask));
  const squaredNorms = tf.sum(tf.square(vectors), 1, true);
  const squaredDistances = tf.sub(
    tf.add(squaredNorms, tf.reshape(squaredNorms, [1, -1])),
    tf.mul(tf.matMul(vectors, vectors, false, true), 2),
  );
  const distances = tf.mul(tf.sqrt(tf.add(tf.relu(squaredDistances), EPSILON)), pairMask);
  return tf.mul(distances, tf.div(tf.sum(pairMask), tf.add(tf.sum(distances), EPSILON)));
}

/**
 * Computes each example's distance-wise loss from Park et al. (2019), "Relational Knowledge Distillation": the mean
 * smooth L1 loss between its student and teacher distances to the other examples, each relative to the batch's mean.
 *
 * @param student [batch, featureCount] or [batch, frameCount, featureCount]. Frames are concatenated.
 * @param teacher The same batch size; the other axes may differ, so no auxiliary head is needed. No gradient flows into it.
 * @returns [batch]; 0 for a masked example, and for a batch of one.
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function computeRelationalLoss(
  student: tf.Tensor,
  teacher: tf.Tensor,
  options?: MaskOptions,
): tf.Tensor1D {
  const functionName = 'computeRelationalLoss';
  assertBatchTensor(functionName, 'student', student);
  assertBatchTensor(functionName, 'teacher', teacher);
  const [batchSize] = student.shape;
  if (teacher.shape[0] !== batchSize) {
    const message = `teacher must have the batch size of student, ${batchSize}, got ${teacher.shape[0]}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  return tf.tidy(() => {
    const mask = readMask(functionName, options, batchSize);
    const pairMask = tf.mul(tf.mul(tf.reshape(mask, [-1, 1]), mask), tf.sub(1, tf.eye(batchSize)));
    const errors = tf.sub(
      computeRelativeDistances(student, mask, pairMask),
      computeRelativeDistances(stopGradient(teacher), mask, pairMask),
    );
    return tf.div(tf.sum(computeSmoothL1(errors), 1), tf.add(tf.sum(pairMask, 1), EPSILON));
  });
}

/**
 * Computes each example's InfoNCE loss (van den Oord et al. 2018, "Representation Learning with Contrastive
 * Predictive Coding"): the cross-entropy of identifying its own teacher features among those of the batch, by the
 * cosine similarity of centered features.
 *
 * @param student [batch, featureCount] or [batch, frameCount, featureCount]. Frames are concatenated.
 * @param teacher The same shape. No gradient flows into it.
 * @returns [batch]; 0 for a masked example, which is also excluded from the other examples' negatives.
 * @throws `INVALID_INPUT` for an argument that is not a tensor; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function computeContrastiveLoss(
  student: tf.Tensor,
  teacher: tf.Tensor,
  options?: ContrastiveLossOptions,
): tf.Tensor1D {
  const functionName = 'computeContrastiveLoss';
  assertSameShape(functionName, { student, teacher });
  const [batchSize] = student.shape;
  const settings = readOptions(functionName, options, {
    mask: createMaskRule(batchSize),
    temperature: rule.number({ above: 0 }).default(0.1),
  });
  return tf.tidy(() => {
    const mask = resolveMask(settings.mask, batchSize);
    const [queries, keys] = [student, stopGradient(teacher)].map((features) =>
      normalizeVectors(flattenExamples(centerFeatures(features, mask))),
    );
    const logits = tf.add(
      tf.mul(tf.matMul(queries, keys, false, true), 1 / settings.temperature),
      tf.mul(tf.sub(mask, 1), EXCLUDED_LOGIT_OFFSET),
    );
    return tf.neg(tf.sum(tf.mul(tf.logSoftmax(logits), tf.mul(tf.eye(batchSize), mask)), 1));
  });
}
