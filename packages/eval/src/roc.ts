import {
  type Array1d,
  type Array2d,
  getDistinctLabels,
  type Label,
  MiError,
  mean,
  range,
  readOptions,
  toDense,
} from '@mi/core';
import {
  type ClassesOptions,
  createClassesRule,
  inferColumnClasses,
  readActual,
  toClassIndices,
} from './classes';
import { computeRanks } from './ranks';

/** One operating point: items whose score is at least `threshold` are predicted positive. */
export interface RocPoint {
  threshold: number;
  falsePositiveRate: number;
  truePositiveRate: number;
}

interface BinaryProblem {
  isPositive: boolean[];
  scores: Float64Array;
}

/** Returns one problem for two classes, and otherwise one per class that occurs in `actual`. */
function readBinaryProblems(
  functionName: string,
  actual: ArrayLike<Label>,
  scores: Array1d | Array2d,
  options: unknown,
): BinaryProblem[] {
  const settings = readOptions(functionName, options, { classes: createClassesRule() });
  const labels = readActual(functionName, actual);
  const distinctLabels = getDistinctLabels(labels);
  if (distinctLabels.length < 2) {
    throw new MiError('INSUFFICIENT_DATA', functionName, 'actual must contain at least 2 classes, got 1');
  }
  const { data, shape } = toDense(functionName, 'scores', scores, { rank: [1, 2] });
  const isVector = shape.length === 1;
  const classes =
    settings.classes ??
    (isVector ? distinctLabels : inferColumnClasses(functionName, 'scores', labels, shape[1]));
  if (shape[0] !== labels.length || (isVector ? 2 : shape[1]) !== classes.length) {
    const message = `scores must have shape [${labels.length}, ${classes.length}] (items, classes), or [${labels.length}] for 2 classes, got [${shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const classIndices = toClassIndices(functionName, 'actual', labels, classes);
  return (classes.length === 2 ? [1] : getDistinctLabels(classIndices)).map((column) => ({
    isPositive: classIndices.map((classIndex) => classIndex === column),
    scores: isVector ? data : Float64Array.from(labels, (_, row) => data[row * classes.length + column]),
  }));
}

/**
 * Computes the area under the ROC curve, as scikit-learn's `roc_auc_score` does. Ties count one half.
 *
 * @param actual [itemCount] labels.
 * @param scores [itemCount, classCount], or for two classes [itemCount] scores of the second class. Without the
 * `classes` option, the classes are the sorted labels.
 * @returns The area, from 0 to 1. For more than two classes, the mean one-versus-rest area of the classes in `actual`.
 * @throws `INSUFFICIENT_DATA` if `actual` has one class; `SHAPE_MISMATCH`; `NON_FINITE`; `AMBIGUOUS_INPUT` if the
 * columns cannot be matched to classes.
 */
export function rocAuc<L extends Label>(
  actual: ArrayLike<L>,
  scores: Array1d | Array2d,
  options?: ClassesOptions<L>,
): number {
  return mean(
    readBinaryProblems('rocAuc', actual, scores, options).map(({ isPositive, scores }) => {
      // The Mann-Whitney U statistic, divided by the number of positive-negative pairs.
      const positiveRanks = computeRanks(scores).filter((_, index) => isPositive[index]);
      return (mean(positiveRanks) - (positiveRanks.length + 1) / 2) / (scores.length - positiveRanks.length);
    }),
  );
}

/**
 * Computes the ROC curve of a two-class problem. The arguments are those of {@link rocAuc}.
 *
 * @returns One point per distinct score, by descending threshold. The curve's origin (0, 0) is not included.
 * @throws `INVALID_INPUT` for more than two classes, and the errors of {@link rocAuc}.
 */
export function rocCurve<L extends Label>(
  actual: ArrayLike<L>,
  scores: Array1d | Array2d,
  options?: ClassesOptions<L>,
): RocPoint[] {
  const functionName = 'rocCurve';
  const problems = readBinaryProblems(functionName, actual, scores, options);
  if (problems.length > 1) {
    const message =
      'scores must be for 2 classes; for one class versus the rest, pass labels 0 and 1 and its column';
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const [{ isPositive, scores: values }] = problems;
  const positiveCount = isPositive.filter(Boolean).length;
  const order = range(values.length).sort((a, b) => values[b] - values[a]);
  const points: RocPoint[] = [];
  let truePositiveCount = 0;
  for (const [position, index] of order.entries()) {
    if (isPositive[index]) truePositiveCount++;
    if (values[order[position + 1]] === values[index]) continue;
    points.push({
      threshold: values[index],
      falsePositiveRate: (position + 1 - truePositiveCount) / (values.length - positiveCount),
      truePositiveRate: truePositiveCount / positiveCount,
    });
  }
  return points;
}
