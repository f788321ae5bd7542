// Combines the classifiers into calibrated probabilities, by stacking their held-out scores (Wolpert 1992).
import { dot, mean, minimizeSoftmaxLoss, softmax } from '@mi/core';
import type { Discriminants } from '../features/discriminants';

/** The result of {@link fitStacking}. */
export interface Stacking {
  /** The factor of each classifier's scores. */
  scales: number[];
  /** Each classifier's fraction of the spread of the logits, from 0 to 1. */
  weights: number[];
  /** The penalized cross-entropy. */
  loss: number;
}

// A Gaussian prior on the weights of scores with unit spread, centered on equal weights with this sum. It regularizes
// the weights on few trials, and keeps them finite on separable folds.
const PRIOR_WEIGHT_SUM = 1.5;
const PRIOR_PRECISION = 2;
// If no classifier helps, the probabilities stay near the priors, but still rank the classes.
const FALLBACK_WEIGHT = 0.01;
const TOLERANCE = 1e-9;

/** Returns the class scores of one feature vector, centered on their mean. */
export function computeScores({ weights, biases }: Discriminants, features: Float64Array): Float64Array {
  const scores = Float64Array.from(weights, (row, index) => dot(row, features) + biases[index]);
  const center = mean(scores);
  return scores.map((score) => score - center);
}

function fitWeights(columns: Float64Array[], targets: Float64Array, logPriors: number[]) {
  const classCount = logPriors.length;
  const computeLogits = (weights: Float64Array, logits: Float64Array) => {
    for (let index = 0; index < logits.length; index++) {
      logits[index] = logPriors[index % classCount];
      for (let column = 0; column < columns.length; column++)
        logits[index] += weights[column] * columns[column][index];
    }
  };
  const computePenalty = (weights: Float64Array, gradient: Float64Array) => {
    const deviations = weights.map((weight) => weight - PRIOR_WEIGHT_SUM / weights.length);
    gradient.set(deviations.map((deviation) => PRIOR_PRECISION * deviation));
    return dot(deviations, gradient) / 2;
  };
  const weights = minimizeSoftmaxLoss(
    {
      classCount,
      weightedTargets: targets,
      computeLogits,
      addGradient(residuals, gradient) {
        for (const [index, column] of columns.entries()) gradient[index] += dot(column, residuals);
      },
      computePenalty,
      precondition(vector) {
        vector.set(vector.map((value) => (value * classCount) / targets.length));
      },
    },
    new Float64Array(columns.length),
    TOLERANCE,
  );
  const logits = new Float64Array(targets.length);
  computeLogits(weights, logits);
  let loss = computePenalty(weights, new Float64Array(weights.length));
  for (let start = 0; start < logits.length; start += classCount) {
    loss -= Math.log(dot(softmax(logits.subarray(start, start + classCount)), targets.subarray(start)));
  }
  return { weights: [...weights], loss };
}

/**
 * Finds non-negative factors for which softmax(log priors + Σ factor × scores) best predicts held-out classes.
 *
 * @param scores Per classifier, the held-out results of {@link computeScores}, one per trial.
 * @param classIndices The class of each trial.
 * @param logPriors [classCount].
 */
export function fitStacking(
  scores: readonly Float64Array[][],
  classIndices: readonly number[],
  logPriors: number[],
): Stacking {
  const classCount = logPriors.length;
  const targets = new Float64Array(classIndices.length * classCount);
  for (const [trial, classIndex] of classIndices.entries()) targets[trial * classCount + classIndex] = 1;
  const flatScores = scores.map((rows) => Float64Array.from(rows.flatMap((row) => [...row])));
  // The root mean square difference between two classes' scores.
  const spreads = flatScores.map(
    (values) => Math.sqrt((2 * dot(values, values)) / (classIndices.length * (classCount - 1))) || 1,
  );
  const columns = flatScores.map((values, index) => values.map((value) => value / spreads[index]));

  const activeIndices = [...columns.keys()];
  let fit = fitWeights(columns, targets, logPriors);
  while (fit.weights.some((weight) => weight < 0)) {
    activeIndices.splice(fit.weights.indexOf(Math.min(...fit.weights)), 1);
    fit = fitWeights(
      activeIndices.map((index) => columns[index]),
      targets,
      logPriors,
    );
  }
  const hasPositiveWeight = fit.weights.some((weight) => weight > 0);
  const weights = columns.map((_, index) =>
    hasPositiveWeight ? (fit.weights[activeIndices.indexOf(index)] ?? 0) : FALLBACK_WEIGHT,
  );
  const totalWeight = weights.reduce((total, weight) => total + weight);
  return {
    scales: weights.map((weight, index) => weight / spreads[index]),
    weights: weights.map((weight) => weight / totalWeight),
    loss: fit.loss,
  };
}
