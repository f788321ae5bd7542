import {
  type Array2d,
  argMax,
  clamp,
  type Label,
  MiError,
  mean,
  range,
  readOptions,
  rowsOf,
  rule,
  sum,
  toDense,
} from '@mi/core';
import {
  type ClassesOptions,
  createClassesRule,
  inferColumnClasses,
  readActual,
  toClassIndices,
} from './classes';

/** Options of {@link calibrationError} and {@link reliabilityCurve}. */
export interface CalibrationOptions<L extends Label = Label> extends ClassesOptions<L> {
  /** The number of equally wide bins of confidence. The default is 10. */
  bins?: number;
}

/** The predictions whose largest probability is above `low` and at most `high`. */
export interface CalibrationBin {
  low: number;
  high: number;
  count: number;
  /** The mean of their largest probabilities. */
  confidence: number;
  accuracy: number;
}

interface Prediction {
  probabilities: Float64Array;
  classIndex: number;
}

// Accepts probabilities that were rounded for display.
const SUM_TOLERANCE = 0.02;

function readPredictions(
  functionName: string,
  actual: ArrayLike<Label>,
  probabilityTable: Array2d,
  explicitClasses?: Label[],
): Prediction[] {
  const labels = readActual(functionName, actual);
  const dense = toDense(functionName, 'probabilities', probabilityTable, { rank: 2 });
  const classes =
    explicitClasses ?? inferColumnClasses(functionName, 'probabilities', labels, dense.shape[1]);
  if (dense.shape[0] !== labels.length || dense.shape[1] !== classes.length) {
    const message = `probabilities must have shape [${labels.length}, ${classes.length}] (items, classes), got [${dense.shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const classIndices = toClassIndices(functionName, 'actual', labels, classes);
  return rowsOf(dense).map((probabilities, row) => {
    if (probabilities.some((value) => value < 0) || Math.abs(sum(probabilities) - 1) > SUM_TOLERANCE) {
      const message = `probabilities[${row}] must be non-negative and sum to 1, got [${probabilities.join(', ')}]; apply softmax to logits first`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
    return { probabilities, classIndex: classIndices[row] };
  });
}

function binPredictions(
  functionName: string,
  actual: ArrayLike<Label>,
  probabilityTable: Array2d,
  options: unknown,
): CalibrationBin[] {
  const { classes, bins } = readOptions(functionName, options, {
    classes: createClassesRule(),
    bins: rule.integer({ min: 1, max: 10_000 }).default(10),
  });
  const totals = range(bins).map((bin) => ({ bin, count: 0, confidence: 0, correctCount: 0 }));
  for (const { probabilities, classIndex } of readPredictions(
    functionName,
    actual,
    probabilityTable,
    classes,
  )) {
    const predictedIndex = argMax(probabilities);
    const total = totals[clamp(Math.ceil(probabilities[predictedIndex] * bins) - 1, 0, bins - 1)];
    total.count++;
    total.confidence += probabilities[predictedIndex];
    if (predictedIndex === classIndex) total.correctCount++;
  }
  return totals
    .filter(({ count }) => count > 0)
    .map(({ bin, count, confidence, correctCount }) => ({
      low: bin / bins,
      high: (bin + 1) / bins,
      count,
      confidence: confidence / count,
      accuracy: correctCount / count,
    }));
}

function computeMeanLoss(
  functionName: string,
  actual: ArrayLike<Label>,
  probabilityTable: Array2d,
  options: unknown,
  computeLoss: (prediction: Prediction) => number,
): number {
  const { classes } = readOptions(functionName, options, { classes: createClassesRule() });
  return mean(readPredictions(functionName, actual, probabilityTable, classes).map(computeLoss));
}

/**
 * Computes accuracy against confidence.
 *
 * @param actual [itemCount] labels.
 * @param probabilities [itemCount, classCount]. Without the `classes` option, the columns are the sorted labels, or
 * `actual` holds column indices.
 * @returns The non-empty bins, by ascending confidence.
 * @throws `SHAPE_MISMATCH`; `INVALID_INPUT` for a row that is not a distribution; `AMBIGUOUS_INPUT` if the columns cannot
 * be matched to classes.
 */
export function reliabilityCurve<L extends Label>(
  actual: ArrayLike<L>,
  probabilities: Array2d,
  options?: CalibrationOptions<L>,
): CalibrationBin[] {
  return binPredictions('reliabilityCurve', actual, probabilities, options);
}

/**
 * Computes the expected calibration error: the mean difference of confidence and accuracy on the {@link reliabilityCurve}.
 *
 * @param actual [itemCount] labels.
 * @param probabilities [itemCount, classCount]. Without the `classes` option, the columns are the sorted labels, or
 * `actual` holds column indices.
 * @throws The errors of {@link reliabilityCurve}.
 */
export function calibrationError<L extends Label>(
  actual: ArrayLike<L>,
  probabilities: Array2d,
  options?: CalibrationOptions<L>,
): number {
  const bins = binPredictions('calibrationError', actual, probabilities, options);
  return sum(bins.map((bin) => bin.count * Math.abs(bin.accuracy - bin.confidence))) / actual.length;
}

/**
 * Computes the mean of -ln p(actual class). As in scikit-learn, p is at least 2^-52, so the loss is finite.
 *
 * @param actual [itemCount] labels.
 * @param probabilities [itemCount, classCount]. Without the `classes` option, the columns are the sorted labels, or
 * `actual` holds column indices.
 * @throws The errors of {@link reliabilityCurve}.
 */
export function logLoss<L extends Label>(
  actual: ArrayLike<L>,
  probabilities: Array2d,
  options?: ClassesOptions<L>,
): number {
  const computeLoss = (prediction: Prediction) =>
    -Math.log(Math.max(prediction.probabilities[prediction.classIndex], Number.EPSILON));
  return computeMeanLoss('logLoss', actual, probabilities, options, computeLoss);
}

/**
 * Computes the mean squared distance from the one-hot label, summed over classes: 0 at best and 2 at worst.
 *
 * @param actual [itemCount] labels.
 * @param probabilities [itemCount, classCount]. Without the `classes` option, the columns are the sorted labels, or
 * `actual` holds column indices.
 * @throws The errors of {@link reliabilityCurve}.
 */
export function brierScore<L extends Label>(
  actual: ArrayLike<L>,
  probabilities: Array2d,
  options?: ClassesOptions<L>,
): number {
  const computeLoss = (prediction: Prediction) =>
    sum(
      prediction.probabilities.map(
        (value, index) => (value - (index === prediction.classIndex ? 1 : 0)) ** 2,
      ),
    );
  return computeMeanLoss('brierScore', actual, probabilities, options, computeLoss);
}
