// Minimizes the softmax cross-entropy of logits that are linear in their parameters. Logistic regression, temperature
// scaling and Platt scaling are all of this form. The functions do not validate: callers check at their own boundary.
import { clamp, dot, sum } from './statistics';

/** A convex objective: the weighted softmax cross-entropy of linear logits, plus a penalty. */
export interface SoftmaxObjective {
  classCount: number;
  /** [rowCount, classCount], holding each row's target distribution multiplied by the row's weight. */
  weightedTargets: Float64Array;
  /** Writes the [rowCount, classCount] logits. */
  computeLogits(parameters: Float64Array, logits: Float64Array): void;
  /** Adds the transposed Jacobian of the logits, multiplied by [rowCount, classCount] `residuals`, to `gradient`. */
  addGradient(residuals: Float64Array, gradient: Float64Array): void;
  /** Returns the penalty and writes its gradient. */
  computePenalty(parameters: Float64Array, gradient: Float64Array): number;
  /** Multiplies `vector` in place by an approximation of the inverse Hessian. */
  precondition(vector: Float64Array): void;
}

interface Iterate {
  parameters: Float64Array;
  loss: number;
  gradient: Float64Array;
}

interface CurvaturePair {
  step: Float64Array;
  gradientChange: Float64Array;
  curvature: number;
}

const MAX_ITERATIONS = 500;
const MAX_STEP_HALVINGS = 40;
const HISTORY_LENGTH = 12;
const ARMIJO_FACTOR = 1e-4;

function addScaled(target: Float64Array, source: Float64Array, factor: number): void {
  for (let index = 0; index < target.length; index++) target[index] += factor * source[index];
}

/** Returns the cross-entropy, and overwrites `logits` with its derivatives. */
function convertLogitsToResiduals(logits: Float64Array, targets: Float64Array, classCount: number): number {
  let loss = 0;
  for (let start = 0; start < logits.length; start += classCount) {
    const end = start + classCount;
    let maxLogit = -Infinity;
    for (let index = start; index < end; index++) if (logits[index] > maxLogit) maxLogit = logits[index];
    let normalizer = 0;
    let rowWeight = 0;
    for (let index = start; index < end; index++) {
      const shifted = logits[index] - maxLogit;
      loss -= targets[index] * shifted;
      rowWeight += targets[index];
      logits[index] = shifted === 0 ? 1 : Math.exp(shifted);
      normalizer += logits[index];
    }
    loss += rowWeight * Math.log(normalizer);
    const factor = rowWeight / normalizer;
    for (let index = start; index < end; index++) logits[index] = factor * logits[index] - targets[index];
  }
  return loss;
}

/** Runs the L-BFGS two-loop recursion. Returns the gradient multiplied by the inverse Hessian estimate. */
function computeQuasiNewtonStep(
  objective: SoftmaxObjective,
  gradient: Float64Array,
  history: readonly CurvaturePair[],
): Float64Array {
  const direction = gradient.slice();
  const coefficients = new Float64Array(history.length);
  for (let index = history.length - 1; index >= 0; index--) {
    const { step, gradientChange, curvature } = history[index];
    coefficients[index] = dot(step, direction) / curvature;
    addScaled(direction, gradientChange, -coefficients[index]);
  }
  objective.precondition(direction);
  const latest = history.at(-1);
  if (latest) {
    const preconditioned = latest.gradientChange.slice();
    objective.precondition(preconditioned);
    const scale = latest.curvature / dot(latest.gradientChange, preconditioned);
    for (let index = 0; index < direction.length; index++) direction[index] *= scale;
  }
  for (const [index, { step, gradientChange, curvature }] of history.entries()) {
    addScaled(direction, step, coefficients[index] - dot(gradientChange, direction) / curvature);
  }
  return direction;
}

/**
 * Minimizes a {@link SoftmaxObjective} by preconditioned L-BFGS with a backtracking line search.
 *
 * @param objective The data, the linear model and the penalty.
 * @param initialParameters The starting point, which is not modified.
 * @param tolerance Iteration stops when the predicted decrease of the loss is below this.
 * @returns The parameters at the minimum.
 */
export function minimizeSoftmaxLoss(
  objective: SoftmaxObjective,
  initialParameters: Float64Array,
  tolerance: number,
): Float64Array {
  const logits = new Float64Array(objective.weightedTargets.length);
  const evaluateObjective = (parameters: Float64Array): Iterate => {
    const gradient = new Float64Array(parameters.length);
    const penalty = objective.computePenalty(parameters, gradient);
    objective.computeLogits(parameters, logits);
    const loss = penalty + convertLogitsToResiduals(logits, objective.weightedTargets, objective.classCount);
    objective.addGradient(logits, gradient);
    return { parameters, loss, gradient };
  };
  const searchLine = (start: Iterate, direction: Float64Array, slope: number) => {
    for (let halvingCount = 0; halvingCount < MAX_STEP_HALVINGS; halvingCount++) {
      const stepSize = 2 ** -halvingCount;
      const trial = evaluateObjective(
        start.parameters.map((value, index) => value - stepSize * direction[index]),
      );
      if (trial.loss < start.loss - ARMIJO_FACTOR * stepSize * slope) return trial;
    }
    return undefined;
  };

  let current = evaluateObjective(initialParameters.slice());
  const history: CurvaturePair[] = [];
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const { parameters, gradient } = current;
    const direction = computeQuasiNewtonStep(objective, gradient, history);
    const slope = dot(gradient, direction);
    const next = slope > tolerance ? searchLine(current, direction, slope) : undefined;
    if (next === undefined) break;
    const step = next.parameters.map((value, index) => value - parameters[index]);
    const gradientChange = next.gradient.map((value, index) => value - gradient[index]);
    const curvature = dot(step, gradientChange);
    if (curvature > 0) history.push({ step, gradientChange, curvature });
    if (history.length > HISTORY_LENGTH) history.shift();
    current = next;
  }
  return current.parameters;
}

/** A calibration whose probabilities are the softmax of `scale * logit + offset`. */
export interface LogitScaling {
  /** The inverse temperature. */
  scale: number;
  /** One per class; all 0 unless `fitOffsets` is set. */
  offsets: number[];
}

/** Options of {@link fitLogitScaling}. */
export interface LogitScalingOptions {
  /** Also fits one offset per class. The default is false, which is temperature scaling. */
  fitOffsets?: boolean;
  /** The initial scale and the mean of its Gaussian prior. The default is 1. */
  priorScale?: number;
  /** The precision of the Gaussian prior on the scale and on each offset. The default is 0. */
  priorPrecision?: number;
  /** The lower bound of the scale. The default is 0. */
  minScale?: number;
  /** The upper bound of the scale. The default is Infinity. */
  maxScale?: number;
}

const SCALING_TOLERANCE_PER_ROW = 1e-13;

/**
 * Fits a scale, and optionally class offsets, that minimize the penalized cross-entropy of given logits.
 *
 * @param logits Finite values, [rowCount, classCount], row-major.
 * @param weightedTargets [rowCount, classCount]: each row's one-hot or soft target multiplied by the row's weight.
 * @param classCount The number of columns of both arrays.
 * @returns The scale, which is within `minScale` and `maxScale`, and the offsets.
 */
export function fitLogitScaling(
  logits: Float64Array,
  weightedTargets: Float64Array,
  classCount: number,
  options: LogitScalingOptions = {},
): LogitScaling {
  const {
    fitOffsets = false,
    priorScale = 1,
    priorPrecision = 0,
    minScale = 0,
    maxScale = Infinity,
  } = options;
  const totalWeight = sum(weightedTargets);
  // Centering changes no probability, and removes the rounding error of a large common term.
  const centered = new Float64Array(logits.length);
  let squaredNorm = 0;
  for (let start = 0; start < logits.length; start += classCount) {
    const rowMean = sum(logits.subarray(start, start + classCount)) / classCount;
    const rowWeight = sum(weightedTargets.subarray(start, start + classCount));
    for (let index = start; index < start + classCount; index++) {
      centered[index] = logits[index] - rowMean;
      squaredNorm += rowWeight * centered[index] ** 2;
    }
  }

  // The parameters are the scale, then the offsets. A zero in the preconditioner holds a parameter constant.
  const minimizeFromScale = (initialScale: number, fitScale: boolean) => {
    const scaleCurvature = squaredNorm / 2 + priorPrecision;
    const objective: SoftmaxObjective = {
      classCount,
      weightedTargets,
      computeLogits(parameters, output) {
        for (let start = 0; start < output.length; start += classCount) {
          for (let column = 0; column < classCount; column++) {
            output[start + column] = parameters[0] * centered[start + column] + parameters[1 + column];
          }
        }
      },
      addGradient(residuals, gradient) {
        gradient[0] += dot(residuals, centered);
        for (let start = 0; start < residuals.length; start += classCount) {
          for (let column = 0; column < classCount; column++)
            gradient[1 + column] += residuals[start + column];
        }
      },
      computePenalty(parameters, gradient) {
        const deviations = parameters.with(0, parameters[0] - priorScale);
        addScaled(gradient, deviations, priorPrecision);
        return (priorPrecision * dot(deviations, deviations)) / 2;
      },
      precondition(vector) {
        vector[0] = fitScale && scaleCurvature > 0 ? vector[0] / scaleCurvature : 0;
        const offsetFactor = fitOffsets ? 1 / (totalWeight / 2 + priorPrecision) : 0;
        for (let index = 1; index < vector.length; index++) vector[index] *= offsetFactor;
      },
    };
    const initial = new Float64Array(1 + classCount).with(0, initialScale);
    return minimizeSoftmaxLoss(objective, initial, SCALING_TOLERANCE_PER_ROW * totalWeight);
  };

  let parameters = minimizeFromScale(priorScale, true);
  // The loss is convex, so a constrained minimum lies on the violated bound.
  const scale = clamp(parameters[0], minScale, maxScale);
  if (scale !== parameters[0]) parameters = minimizeFromScale(scale, false);
  return { scale, offsets: [...parameters.subarray(1)] };
}
