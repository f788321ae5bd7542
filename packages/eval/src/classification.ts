import { getDistinctLabels, type Label, MiError, mean, readLabels, readOptions, sum } from '@mi/core';
import { type ClassesOptions, createClassesRule, readActual, toClassIndices } from './classes';

/** `counts[i][j]` items of class `classes[i]` were predicted as `classes[j]`. */
export interface ConfusionMatrix<L extends Label = Label> {
  classes: L[];
  counts: number[][];
}

/** Each is 0 where its denominator is 0, as in scikit-learn. */
export interface Averages {
  precision: number;
  recall: number;
  f1: number;
}

/** The scores of one class. `support` is the number of items that belong to it. */
export interface ClassScores<L extends Label = Label> extends Averages {
  label: L;
  support: number;
}

/** Every score that follows from a confusion matrix, as plain data. */
export interface ClassificationReport<L extends Label = Label> {
  count: number;
  accuracy: number;
  /** The mean recall of the classes that have items. */
  balancedAccuracy: number;
  /** Cohen's kappa: 0 for chance agreement, 1 for perfect. It is 0 when only one class occurs. */
  kappa: number;
  /** The mean over classes. */
  macro: Averages;
  /** The mean over classes, weighted by support. */
  weighted: Averages;
  perClass: ClassScores<L>[];
  confusion: ConfusionMatrix<L>;
}

const MAX_CLASSES = 5000;

const divideOrZero = (numerator: number, denominator: number) =>
  denominator === 0 ? 0 : numerator / denominator;

function readLabelPairs<L extends Label>(
  functionName: string,
  actual: ArrayLike<L>,
  predicted: ArrayLike<L>,
): [L[], L[]] {
  const actualLabels = readActual(functionName, actual);
  const predictedLabels = readLabels(functionName, 'predicted', predicted, actualLabels.length);
  // String labels from a file never equal numeric labels from a model, which would silently score 0.
  const labelType = typeof predictedLabels[0];
  if (
    !actualLabels.some((label) => typeof label === labelType) &&
    predictedLabels.every((label) => typeof label === labelType)
  ) {
    const message = `actual holds ${typeof actualLabels[0]}s but predicted holds ${labelType}s, so none can match`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return [actualLabels, predictedLabels];
}

function computeConfusionMatrix<L extends Label>(
  functionName: string,
  actual: ArrayLike<L>,
  predicted: ArrayLike<L>,
  options?: ClassesOptions<L>,
): ConfusionMatrix<L> {
  const explicitClasses = readOptions(functionName, options, { classes: createClassesRule() }).classes as
    | L[]
    | undefined;
  const [actualLabels, predictedLabels] = readLabelPairs(functionName, actual, predicted);
  const classes = explicitClasses ?? getDistinctLabels(actualLabels.concat(predictedLabels));
  if (classes.length > MAX_CLASSES) {
    const message = `there are ${classes.length} classes and the limit is ${MAX_CLASSES}; pass labels, not scores`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const columns = toClassIndices(functionName, 'predicted', predictedLabels, classes);
  const counts = classes.map(() => classes.map(() => 0));
  const rows = toClassIndices(functionName, 'actual', actualLabels, classes);
  for (let item = 0; item < rows.length; item++) counts[rows[item]][columns[item]]++;
  return { classes, counts };
}

/**
 * Counts each pair of actual and predicted class. By default the classes are the labels that occur, sorted.
 *
 * @param actual [itemCount] labels.
 * @param predicted [itemCount] labels.
 * @returns The classes and [classCount, classCount] counts, with one row per actual class.
 * @throws `INSUFFICIENT_DATA` if `actual` is empty; `SHAPE_MISMATCH` if the lengths differ; `INVALID_INPUT` for an invalid label;
 * `LIMIT_EXCEEDED` above 5,000 classes.
 */
export function confusionMatrix<L extends Label>(
  actual: ArrayLike<L>,
  predicted: ArrayLike<L>,
  options?: ClassesOptions<L>,
): ConfusionMatrix<L> {
  return computeConfusionMatrix('confusionMatrix', actual, predicted, options);
}

/**
 * Computes the fraction of items that are predicted correctly.
 *
 * @param actual [itemCount] labels.
 * @param predicted [itemCount] labels.
 * @throws `INSUFFICIENT_DATA` if `actual` is empty; `SHAPE_MISMATCH` if the lengths differ; `INVALID_INPUT` for an invalid label.
 */
export function accuracy<L extends Label>(actual: ArrayLike<L>, predicted: ArrayLike<L>): number {
  const [actualLabels, predictedLabels] = readLabelPairs('accuracy', actual, predicted);
  return (
    actualLabels.reduce(
      (correctCount, label, index) => correctCount + Number(label === predictedLabels[index]),
      0,
    ) / actualLabels.length
  );
}

/**
 * Computes the mean recall of the classes in `actual`. A predicted label outside those classes counts as an error.
 *
 * @param actual [itemCount] labels.
 * @param predicted [itemCount] labels.
 * @throws `INSUFFICIENT_DATA` if `actual` is empty; `SHAPE_MISMATCH` if the lengths differ; `INVALID_INPUT` for an invalid label.
 */
export function balancedAccuracy<L extends Label>(actual: ArrayLike<L>, predicted: ArrayLike<L>): number {
  const [actualLabels, predictedLabels] = readLabelPairs('balancedAccuracy', actual, predicted);
  const countsByClass = new Map<L, { correctCount: number; support: number }>();
  for (let item = 0; item < actualLabels.length; item++) {
    const classCounts = countsByClass.get(actualLabels[item]) ?? { correctCount: 0, support: 0 };
    if (classCounts.support++ === 0) countsByClass.set(actualLabels[item], classCounts);
    if (predictedLabels[item] === actualLabels[item]) classCounts.correctCount++;
  }
  return mean(Array.from(countsByClass.values(), ({ correctCount, support }) => correctCount / support));
}

/**
 * Computes precision, recall and F1 per class and on average, the accuracies, kappa and the confusion matrix.
 *
 * @param actual [itemCount] labels.
 * @param predicted [itemCount] labels.
 * @throws The errors of {@link confusionMatrix}.
 */
export function classificationReport<L extends Label>(
  actual: ArrayLike<L>,
  predicted: ArrayLike<L>,
  options?: ClassesOptions<L>,
): ClassificationReport<L> {
  const confusion = computeConfusionMatrix('classificationReport', actual, predicted, options);
  const { classes, counts } = confusion;
  const count = actual.length;
  let totalCorrectCount = 0;
  let expectedCorrectCount = 0;
  const perClass = classes.map((label, index) => {
    const correctCount = counts[index][index];
    const support = sum(counts[index]);
    const predictedCount = sum(counts.map((row) => row[index]));
    totalCorrectCount += correctCount;
    expectedCorrectCount += (support * predictedCount) / count;
    const f1 = divideOrZero(2 * correctCount, support + predictedCount);
    return {
      label,
      precision: divideOrZero(correctCount, predictedCount),
      recall: divideOrZero(correctCount, support),
      f1,
      support,
    };
  });
  const computeAverages = (getWeight: (scores: ClassScores) => number): Averages => {
    const computeAverage = (key: keyof Averages) =>
      sum(perClass.map((scores) => getWeight(scores) * scores[key])) / sum(perClass.map(getWeight));
    return {
      precision: computeAverage('precision'),
      recall: computeAverage('recall'),
      f1: computeAverage('f1'),
    };
  };
  return {
    count,
    accuracy: totalCorrectCount / count,
    balancedAccuracy: mean(perClass.filter(({ support }) => support > 0).map(({ recall }) => recall)),
    kappa: divideOrZero(totalCorrectCount - expectedCorrectCount, count - expectedCorrectCount),
    macro: computeAverages(() => 1),
    weighted: computeAverages(({ support }) => support),
    perClass,
    confusion,
  };
}
