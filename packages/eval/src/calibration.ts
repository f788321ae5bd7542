import {
  type Array1d,
  type Array2d,
  argMax,
  fitLogitScaling,
  logSumExp,
  MiError,
  mean,
  type NdArray,
  readClassIndices,
  readOptions,
  rowsOf,
  rule,
  softmaxRows,
  sum,
  toDense,
  toNdArray,
} from '@mi/core';

/** Options of {@link fitTemperature}. */
export interface TemperatureOptions {
  /**
   * The probability mass that each target spreads over the other classes. The default, 1 / (rowCount + 2), is
   * Platt's: without it, a small validation set with no error would drive the temperature to 0.
   */
  labelSmoothing?: number;
  /** A non-negative weight per row. The default is 1. */
  rowWeights?: Array1d;
}

/** The result of {@link fitTemperature}. */
export interface TemperatureFit {
  /** The divisor of the logits. */
  temperature: number;
  /** `'uninformative'` if the logits predict no better than chance, so that the probabilities are nearly uniform. */
  stopReason: 'converged' | 'uninformative';
  /** The mean cross-entropy of the rows at temperature 1. */
  lossBefore: number;
  /** The mean cross-entropy of the rows at the fitted temperature. */
  lossAfter: number;
}

/** Options of {@link correctPriors}. Each is one non-negative number per class; counts work as well as fractions. */
export interface PriorCorrectionOptions {
  /** The class frequencies that the model was trained on. The default is uniform, as with balanced class weights. */
  trainingPriors?: Array1d;
  /** The class frequencies where the model is used. */
  targetPriors: Array1d;
}

// The temperature stays within this factor of the logits' spread, so the result does not depend on their unit.
const MAX_TEMPERATURE_RATIO = Math.exp(10);

function readWeights(functionName: string, name: string, weights: unknown, count: number): Float64Array {
  if (weights === undefined) return new Float64Array(count).fill(1);
  const { data } = toDense(functionName, name, weights, { rank: 1 });
  if (data.length !== count) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${name} must have ${count} entries, got ${data.length}`,
    );
  }
  const negativeIndex = data.findIndex((weight) => weight < 0);
  if (negativeIndex >= 0) {
    const message = `${name}[${negativeIndex}] must be non-negative, got ${data[negativeIndex]}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  if (sum(data) > 0) return data;
  throw new MiError('INVALID_OPTION', functionName, `${name} must have a positive sum, got 0`);
}

/**
 * Fits temperature scaling (Guo et al. 2017, "On Calibration of Modern Neural Networks"), which preserves the argmax.
 *
 * @param logits [rowCount, classCount], of examples that the model was not trained on. Log-probabilities also work.
 * @param labels [rowCount] class indices.
 * @returns The temperature for {@link applyTemperature}, with the loss before and after.
 * @throws `INSUFFICIENT_DATA` without a row or with fewer than 2 classes; `SHAPE_MISMATCH`; `NON_FINITE`;
 * `INVALID_INPUT` for a label that is not a class index.
 */
export function fitTemperature(
  logits: Array2d,
  labels: Array1d,
  options?: TemperatureOptions,
): TemperatureFit {
  const functionName = 'fitTemperature';
  const settings = readOptions(functionName, options, {
    labelSmoothing: rule.number({ min: 0, below: 1 }).optional(),
    rowWeights: rule.required().optional(),
  });
  const dense = toDense(functionName, 'logits', logits, { rank: 2 });
  const [rowCount, classCount] = dense.shape;
  if (rowCount === 0 || classCount < 2) {
    const message = `logits must have at least 1 row and 2 classes, got shape [${rowCount}, ${classCount}]`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const classIndices = readClassIndices(functionName, labels, classCount, rowCount);
  const rowWeights = readWeights(functionName, 'rowWeights', settings.rowWeights, rowCount);
  const { labelSmoothing = 1 / (rowCount + 2) } = settings;

  const weightedTargets = dense.data.map((_, index) => {
    const row = Math.floor(index / classCount);
    const isTarget = index % classCount === classIndices[row];
    return rowWeights[row] * (isTarget ? 1 - labelSmoothing : labelSmoothing / (classCount - 1));
  });
  const rows = rowsOf(dense);
  const spread = mean(rows.map((row) => row[argMax(row)] - mean(row)));
  const minScale = 1 / (MAX_TEMPERATURE_RATIO * (spread || 1));
  const { scale } = fitLogitScaling(dense.data, weightedTargets, classCount, {
    priorScale: spread > 0 ? 1 / spread : 1,
    minScale,
    maxScale: MAX_TEMPERATURE_RATIO / (spread || 1),
  });
  const computeMeanLoss = (factor: number) =>
    sum(
      rows.map(
        (row, index) =>
          rowWeights[index] * logSumExp(row.map((logit) => factor * (logit - row[classIndices[index]]))),
      ),
    ) / sum(rowWeights);
  return {
    temperature: 1 / scale,
    stopReason: spread === 0 || scale === minScale ? 'uninformative' : 'converged',
    lossBefore: computeMeanLoss(1),
    lossAfter: computeMeanLoss(scale),
  };
}

/**
 * Converts logits to calibrated probabilities.
 *
 * @param logits [rowCount, classCount].
 * @param temperature A positive number, from {@link fitTemperature}.
 * @returns The softmax of each row of `logits / temperature`, [rowCount, classCount].
 * @throws `SHAPE_MISMATCH`; `NON_FINITE`; `INVALID_INPUT` for a temperature that is not positive.
 */
export function applyTemperature(logits: Array2d, temperature: number): NdArray {
  const functionName = 'applyTemperature';
  rule.number({ above: 0 }).check(functionName, 'temperature', temperature);
  return softmaxRows(toDense(functionName, 'logits', logits, { rank: 2 }), temperature);
}

/**
 * Adjusts probabilities to other class frequencies by Bayes' rule: each is multiplied by the ratio of the target prior
 * to the training prior, and each row is normalized.
 *
 * @param probabilities [rowCount, classCount].
 * @returns [rowCount, classCount]. A class whose training prior is 0 gets probability 0. A row that has no mass on any
 * remaining class becomes the target priors.
 * @throws `SHAPE_MISMATCH`; `INVALID_INPUT` for a negative probability; `INVALID_OPTION` for invalid priors.
 */
export function correctPriors(probabilities: Array2d, options: PriorCorrectionOptions): NdArray {
  const functionName = 'correctPriors';
  const settings = readOptions(functionName, options, {
    trainingPriors: rule.required().optional(),
    targetPriors: rule.required(),
  });
  const { data, shape } = toDense(functionName, 'probabilities', probabilities, { rank: 2 });
  const negativeValue = data.find((value) => value < 0);
  if (negativeValue !== undefined) {
    const message = `probabilities must be non-negative, got ${negativeValue}; apply softmax to logits first`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const classCount = shape[1];
  const trainingPriors = readWeights(functionName, 'trainingPriors', settings.trainingPriors, classCount);
  const targetPriors = readWeights(functionName, 'targetPriors', settings.targetPriors, classCount);
  const ratios = trainingPriors.map((prior, index) => (prior > 0 ? targetPriors[index] / prior : 0));
  const corrected = data.map((value, index) => value * ratios[index % classCount]);
  for (const row of rowsOf({ data: corrected, shape })) {
    if (sum(row) === 0) row.set(targetPriors);
    const total = sum(row);
    for (let index = 0; index < classCount; index++) row[index] /= total;
  }
  return toNdArray(corrected, shape);
}
