import {
  type Array1d,
  type Array2d,
  MiError,
  readClassIndices,
  readOptions,
  rowsOf,
  rule,
  softmaxRows,
  sum,
  toDense,
} from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { createTemperatureRule } from '../consensus';
import { readSoftLabels } from '../soft-labels';
import { computeCrossEntropy, computeHintonDivergence } from './logits';

/** The targets of one batch. They are constants: no gradient flows into a teacher. */
export interface DistillationTargets {
  /** The class index of each example. */
  labels: Array1d | tf.Tensor;
  /** [batch, classCount]. A row of zeros marks an example without a teacher, which uses its hard label alone. */
  softLabels: Array2d | tf.Tensor;
  /** Lambda: 0 uses only the labels and 1 only the teacher. 0.5 by default. */
  imitation?: number;
  /** A positive weight per example, such as its class weight. The loss is then the weighted mean. */
  weights?: ArrayLike<number>;
}

/** The targets of {@link hintonLoss}, which takes either the teacher's soft labels or its logits. */
export interface HintonTargets extends Omit<DistillationTargets, 'softLabels'> {
  /** [batch, classCount], computed at `temperature`. A row of zeros marks an example without a teacher. */
  softLabels?: Array2d | tf.Tensor;
  /** [batch, classCount], instead of `softLabels`. */
  teacherLogits?: Array2d | tf.Tensor;
  /** The softmax temperature T of the teacher and the student. 2 by default. */
  temperature?: number;
}

function createTargetRules() {
  return {
    labels: rule.required<Array1d | tf.Tensor>(),
    imitation: rule.number({ min: 0, max: 1 }).default(0.5),
    weights: rule.array(rule.number({ above: 0 })).optional(),
  };
}

function readValues<Values>(input: Values | tf.Tensor) {
  return input instanceof tf.Tensor ? { data: input.dataSync(), shape: input.shape } : input;
}

/** Validates the targets, and returns the [batch] weights of the hard and soft terms with their target tensors. */
function createLossTerms(
  functionName: string,
  logits: tf.Tensor,
  targets: DistillationTargets & { imitation: number },
) {
  const isMatrix = (value: unknown) => value instanceof tf.Tensor && value.rank === 2 && value.size > 0;
  rule
    .predicate('a non-empty [batch, classes] tensor', isMatrix)
    .check(functionName, 'studentLogits', logits);
  const [batchSize, classCount] = logits.shape as [number, number];
  const labels = readClassIndices(functionName, readValues(targets.labels), classCount, batchSize);
  const softLabels = readSoftLabels(functionName, readValues(targets.softLabels));
  if (!tf.util.arraysEqual(softLabels.shape, logits.shape)) {
    const message = `the teacher's targets must have the student's shape [${batchSize}, ${classCount}], got [${softLabels.shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const weights = Array.from(targets.weights ?? labels.map(() => 1));
  if (weights.length !== batchSize) {
    const message = `weights must have ${batchSize} entries, got ${weights.length}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }

  const totalWeight = sum(weights);
  const imitations = rowsOf(softLabels).map((row) => (sum(row) > 0 ? targets.imitation : 0));
  const oneHotLabels = new Float32Array(logits.size);
  for (const [index, label] of labels.entries()) oneHotLabels[index * classCount + label] = 1;
  const hardLosses = computeCrossEntropy(logits, tf.tensor(oneHotLabels, logits.shape));
  const hardWeights = weights.map((weight, index) => (weight * (1 - imitations[index])) / totalWeight);
  const softWeights = weights.map((weight, index) => (weight * imitations[index]) / totalWeight);
  return {
    softLabels: tf.tensor(new Float32Array(softLabels.data), logits.shape),
    combineLosses: (softLosses: tf.Tensor) =>
      tf.sum<tf.Scalar>(tf.add(tf.mul(hardLosses, hardWeights), tf.mul(softLosses, softWeights))),
  };
}

/**
 * Computes equation 11 as the batch mean: (1 - lambda) CE(label, student) + lambda CE(soft label, student).
 * The student has no temperature, so flat soft labels give flat probabilities; `Calibration` corrects them.
 *
 * @param studentLogits [batch, classCount].
 * @param targets Arrays or tensors. Their values are validated, so tensors are read synchronously.
 * @returns A scalar that is differentiable with respect to `studentLogits`.
 * @throws `INVALID_INPUT` for an invalid label or soft label; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function distillationLoss(studentLogits: tf.Tensor, targets: DistillationTargets): tf.Scalar {
  const functionName = 'distillationLoss';
  const checked = readOptions(functionName, targets, {
    ...createTargetRules(),
    softLabels: rule.required<Array2d | tf.Tensor>(),
  });
  return tf.tidy(() => {
    const { softLabels, combineLosses } = createLossTerms(functionName, studentLogits, checked);
    return combineLosses(computeCrossEntropy(studentLogits, softLabels));
  });
}

/**
 * Computes Hinton's loss as the batch mean: (1 - lambda) CE(label, student) + lambda T² KL(teacher at T, student at T).
 *
 * @param studentLogits [batch, classCount].
 * @param targets Arrays or tensors. Their values are validated, so tensors are read synchronously.
 * @returns A scalar that is differentiable with respect to `studentLogits`.
 * @throws `INVALID_INPUT` for an invalid label or soft label; `SHAPE_MISMATCH`; `INVALID_OPTION`.
 */
export function hintonLoss(studentLogits: tf.Tensor, targets: HintonTargets): tf.Scalar {
  const functionName = 'hintonLoss';
  const { temperature, teacherLogits, ...checked } = readOptions(functionName, targets, {
    ...createTargetRules(),
    softLabels: rule.required<Array2d | tf.Tensor>().optional(),
    teacherLogits: rule.required<Array2d | tf.Tensor>().optional(),
    temperature: createTemperatureRule(),
  });
  if ((checked.softLabels === undefined) === (teacherLogits === undefined)) {
    const message = `exactly one of softLabels and teacherLogits is required, got ${teacherLogits ? 'both' : 'neither'}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const teacherProbabilities =
    checked.softLabels ??
    softmaxRows(toDense(functionName, 'teacherLogits', readValues(teacherLogits), { rank: 2 }), temperature);
  return tf.tidy(() => {
    const { softLabels, combineLosses } = createLossTerms(functionName, studentLogits, {
      ...checked,
      softLabels: teacherProbabilities,
    });
    return combineLosses(computeHintonDivergence(studentLogits, softLabels, { temperature }));
  });
}
