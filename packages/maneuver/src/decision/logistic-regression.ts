// Bayesian multinomial logistic regression with a Laplace posterior, which serves both batch and online learning.
import { dot, minimizeSoftmaxLoss, range, rowsOf, type SoftmaxObjective, softmax } from '@mi/core';
import { inverse } from 'ml-matrix';

/** One training example. */
export interface WeightedRow {
  inputs: Float64Array;
  classIndex: number;
  weight: number;
}

/** A Gaussian distribution over the weights of a multinomial logistic regression. */
export interface GaussianPosterior {
  /** The mean, [classCount][inputCount]. */
  weights: number[][];
  /** The inverse covariance of each class's weights, [inputCount][inputCount]. */
  precision: number[][];
}

const LOSS_TOLERANCE = 1e-5;
/** Böhning's upper bound on the curvature of the softmax cross-entropy. */
const MAX_CURVATURE = 0.5;

/** Writes each class's logit, the product of its row of `weights` and `inputs`, to `logits` from `offset` on. */
export function computeLogits(
  weights: readonly Float64Array[],
  inputs: Float64Array,
  logits: Float64Array,
  offset = 0,
): void {
  for (let classIndex = 0; classIndex < weights.length; classIndex++) {
    const row = weights[classIndex];
    // Two independent accumulators hide the latency of the additions.
    let column = row.length % 2;
    let firstSum = column ? row[0] * inputs[0] : 0;
    let secondSum = 0;
    for (; column < row.length; column += 2) {
      firstSum += row[column] * inputs[column];
      secondSum += row[column + 1] * inputs[column + 1];
    }
    logits[offset + classIndex] = firstSum + secondSum;
  }
}

/** Returns `matrix` plus each row's outer product, multiplied by the row's weight and curvature. */
function addOuterProducts(
  matrix: number[][],
  rows: readonly WeightedRow[],
  getCurvature: (row: WeightedRow) => number,
): number[][] {
  const total = matrix.map((matrixRow) => Float64Array.from(matrixRow));
  for (const row of rows) {
    const { inputs } = row;
    const factor = row.weight * getCurvature(row);
    for (let i = 0; i < inputs.length; i++) {
      const totalRow = total[i];
      const scaled = factor * inputs[i];
      for (let j = 0; j <= i; j++) totalRow[j] += scaled * inputs[j];
    }
  }
  return total.map((totalRow, i) => Array.from(totalRow, (value, j) => (j > i ? total[j][i] : value)));
}

/** Returns the maximum a posteriori weights, one row per class. */
function computeMapWeights(prior: GaussianPosterior, rows: readonly WeightedRow[]): Float64Array[] {
  const classCount = prior.weights.length;
  const splitByClass = (data: Float64Array) => rowsOf({ data, shape: [classCount, prior.precision.length] });
  const toTypedRows = (matrix: number[][]) => matrix.map((row) => Float64Array.from(row));
  const precision = toTypedRows(prior.precision);
  const inverseHessianBound = toTypedRows(
    inverse(addOuterProducts(prior.precision, rows, () => MAX_CURVATURE)).to2DArray(),
  );
  const priorMean = Float64Array.from(prior.weights.flat());
  const weightedTargets = new Float64Array(rows.length * classCount);
  for (const [index, { classIndex, weight }] of rows.entries())
    weightedTargets[index * classCount + classIndex] = weight;

  const objective: SoftmaxObjective = {
    classCount,
    weightedTargets,
    computeLogits(parameters, logits) {
      const weights = splitByClass(parameters);
      for (let index = 0; index < rows.length; index++)
        computeLogits(weights, rows[index].inputs, logits, index * classCount);
    },
    addGradient(residuals, gradient) {
      const classGradients = splitByClass(gradient);
      for (let index = 0; index < rows.length; index++) {
        const { inputs } = rows[index];
        for (let classIndex = 0; classIndex < classCount; classIndex++) {
          const residual = residuals[index * classCount + classIndex];
          const classGradient = classGradients[classIndex];
          for (let column = 0; column < inputs.length; column++)
            classGradient[column] += residual * inputs[column];
        }
      }
    },
    computePenalty(parameters, gradient) {
      const deviations = parameters.map((value, index) => value - priorMean[index]);
      for (const [classIndex, deviation] of splitByClass(deviations).entries()) {
        computeLogits(precision, deviation, gradient, classIndex * precision.length);
      }
      return dot(deviations, gradient) / 2;
    },
    precondition(vector) {
      for (const row of splitByClass(vector)) computeLogits(inverseHessianBound, row.slice(), row);
    },
  };
  return splitByClass(minimizeSoftmaxLoss(objective, priorMean, LOSS_TOLERANCE));
}

/** Creates a zero-mean prior with one precision per input. */
export function createPrior(classCount: number, precisions: readonly number[]): GaussianPosterior {
  return {
    weights: range(classCount).map(() => precisions.map(() => 0)),
    precision: precisions.map((value, i) => precisions.map((_, j) => (i === j ? value : 0))),
  };
}

/** Returns the posterior after observing `rows`, by Laplace's approximation. */
export function updatePosterior(prior: GaussianPosterior, rows: readonly WeightedRow[]): GaussianPosterior {
  const weights = computeMapWeights(prior, rows);
  const logits = new Float64Array(weights.length);
  const precision = addOuterProducts(prior.precision, rows, ({ inputs }) => {
    computeLogits(weights, inputs, logits);
    const probabilities = softmax(logits);
    return (1 - dot(probabilities, probabilities)) / Math.max(1, probabilities.length - 1);
  });
  return { weights: weights.map((row) => [...row]), precision };
}

/** Keeps `factor` of the precision that `posterior` has gained over `prior`, so that later rows can still move it. */
export function applyForgettingFactor(
  posterior: GaussianPosterior,
  prior: GaussianPosterior,
  factor: number,
): GaussianPosterior {
  return {
    weights: posterior.weights,
    precision: posterior.precision.map((row, i) =>
      row.map((value, j) => prior.precision[i][j] + factor * (value - prior.precision[i][j])),
    ),
  };
}
