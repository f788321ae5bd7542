// Extended Infomax (Lee, Girolami and Sejnowski 1999), solved as Picard does (Ablin, Cardoso and Gramfort 2018):
// L-BFGS on relative updates, preconditioned by a sparse approximation of the Hessian.
// A source's log density is -y²/2 - sign ln cosh y, with sign 1 if it is super-Gaussian and -1 if sub-Gaussian.
import { dot, range, rowsOf, sum } from '@mi/core';
import { CholeskyDecomposition, type Matrix } from 'ml-matrix';
import {
  addScaled,
  computeGramMatrix,
  computeLongDot,
  multiplyMatrices,
  toMatrix,
  toRowMajor,
} from '../linear-algebra/matrices';
import { runFastIca } from './fastica';
import type { IcaProblem, IcaSolution, IcaStopReason } from './problem';
import type { Moments } from './whitened-samples';

const WARM_START = { maxIterations: 10, tolerance: 1e-3, onProgress: undefined };
const HISTORY_LENGTH = 30;
// The Hessian changes slowly and costs a third of a pass, so it is recomputed only at this interval.
const HESSIAN_INTERVAL = 5;
const MAX_BACKTRACK_COUNT = 10;
const MIN_CURVATURE = 0.01;
// Without a limit, a source that is Gaussian within sampling error would switch signs indefinitely.
const MAX_SIGN_SWITCH_COUNT = 6;
// An upper bound on the Float32 rounding error of the loss, per component.
const LOSS_RESOLUTION = 2e-7;

interface Iterate extends Moments {
  unmixing: Matrix;
  sourceCovariance: Matrix;
  logDeterminant: number;
}

/** One correction pair of L-BFGS. */
interface Correction {
  step: Float64Array;
  gradientChange: Float64Array;
  /** 1 / (step · gradientChange) */
  inverseProduct: number;
}

function evaluateIterate({ samples }: IcaProblem, unmixing: Matrix, cachedCurvature?: Matrix): Iterate {
  const moments = samples.computeMoments(unmixing, cachedCurvature === undefined);
  const sourceCovariance = computeGramMatrix(
    rowsOf({ data: toRowMajor(unmixing), shape: [unmixing.rows, unmixing.columns] }),
  );
  const pivots = new CholeskyDecomposition(sourceCovariance).lowerTriangularMatrix.diag();
  return {
    ...moments,
    curvature: cachedCurvature ?? moments.curvature,
    unmixing,
    sourceCovariance,
    logDeterminant: sum(pivots.map(Math.log)),
  };
}

function computeLoss({ sourceCovariance, logCosh, logDeterminant }: Iterate, signs: number[]): number {
  return sourceCovariance.trace() / 2 + dot(signs, logCosh) - logDeterminant;
}

/** Applies the switching rule of Lee, Girolami and Sejnowski. */
function estimateSign({ sourceCovariance, products, tanhSquared }: Iterate, source: number): number {
  return (1 - tanhSquared[source]) * sourceCovariance.get(source, source) >= products.get(source, source)
    ? 1
    : -1;
}

function computeRelativeGradient({ sourceCovariance, products }: Iterate, signs: number[]): Float64Array {
  const size = signs.length;
  const gradient = toRowMajor(sourceCovariance);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++)
      gradient[row * size + column] += signs[row] * products.get(row, column);
    gradient[row * size + row] -= 1;
  }
  return gradient;
}

/** Solves with the Hessian of independent sources: one 2 x 2 block per pair, shifted to be positive definite. */
function applyPreconditioner(iterate: Iterate, signs: number[], vector: Float64Array): Float64Array {
  const size = signs.length;
  const curvature = iterate.curvature as Matrix;
  const getEntry = (row: number, column: number) =>
    (1 + signs[row]) * iterate.sourceCovariance.get(column, column) - signs[row] * curvature.get(row, column);
  const solution = new Float64Array(vector.length);
  for (let row = 0; row < size; row++) {
    solution[row * size + row] = vector[row * size + row] / (getEntry(row, row) + 1);
    for (let column = 0; column < row; column++) {
      const lowerIndex = row * size + column;
      const upperIndex = column * size + row;
      const lowerEntry = getEntry(row, column);
      const upperEntry = getEntry(column, row);
      const minEigenvalue = (lowerEntry + upperEntry - Math.sqrt((lowerEntry - upperEntry) ** 2 + 4)) / 2;
      const shift = Math.max(MIN_CURVATURE - minEigenvalue, 0);
      const determinant = (lowerEntry + shift) * (upperEntry + shift) - 1;
      solution[lowerIndex] = ((upperEntry + shift) * vector[lowerIndex] - vector[upperIndex]) / determinant;
      solution[upperIndex] = ((lowerEntry + shift) * vector[upperIndex] - vector[lowerIndex]) / determinant;
    }
  }
  return solution;
}

/** Runs the two-loop recursion of L-BFGS. */
function computeDescentDirection(
  iterate: Iterate,
  signs: number[],
  gradient: Float64Array,
  history: Correction[],
): Float64Array {
  const residual = gradient.map((value) => -value);
  const coefficients: number[] = [];
  for (const { step, gradientChange, inverseProduct } of history.toReversed()) {
    coefficients.unshift(inverseProduct * computeLongDot(step, residual));
    addScaled(residual, gradientChange, -coefficients[0]);
  }
  const direction = applyPreconditioner(iterate, signs, residual);
  for (const [index, { step, gradientChange, inverseProduct }] of history.entries()) {
    addScaled(
      direction,
      step,
      coefficients[index] - inverseProduct * computeLongDot(gradientChange, direction),
    );
  }
  return direction;
}

/** Backtracks along `direction` until the loss decreases. Returns undefined if it does not. */
function runLineSearch(
  problem: IcaProblem,
  start: Iterate,
  signs: number[],
  direction: Float64Array,
  cachedCurvature?: Matrix,
) {
  const startLoss = computeLoss(start, signs);
  const startGradient = computeRelativeGradient(start, signs);
  // The quadratic model is not valid for a change larger than a source itself.
  const maxStepSize = Math.min(1, 1 / getMaxMagnitude(direction));
  for (let backtrack = 0; backtrack < MAX_BACKTRACK_COUNT; backtrack++) {
    const stepSize = maxStepSize / 2 ** backtrack;
    const step = direction.map((value) => value * stepSize);
    const unmixing = multiplyMatrices(toMatrix(step, signs.length), start.unmixing).add(start.unmixing);
    const iterate = evaluateIterate(problem, unmixing, cachedCurvature);
    const gradient = computeRelativeGradient(iterate, signs);
    let lossChange = computeLoss(iterate, signs) - startLoss;
    if (Math.abs(lossChange) < LOSS_RESOLUTION * signs.length) {
      // Below the rounding error, the trapezoid rule on the gradients is more accurate (Hager and Zhang 2005).
      lossChange = (computeLongDot(step, startGradient) + computeLongDot(step, gradient)) / 2;
    }
    if (lossChange < 0) return { iterate, step, gradient };
  }
  return undefined;
}

function getMaxMagnitude(values: Float64Array): number {
  let maxMagnitude = 0;
  for (let index = 0; index < values.length; index++)
    maxMagnitude = Math.max(maxMagnitude, Math.abs(values[index]));
  return maxMagnitude;
}

/**
 * Runs extended Infomax, after a few FastICA iterations.
 *
 * @param problem The whitened samples and the stopping criteria.
 * @param initialUnmixing An orthogonal matrix.
 * @returns The solution. Its residual is the largest entry of the relative gradient.
 */
export function runExtendedInfomax(problem: IcaProblem, initialUnmixing: Matrix): IcaSolution {
  const { maxIterations, tolerance, onProgress } = problem;
  let iterate = evaluateIterate(problem, runFastIca({ ...problem, ...WARM_START }, initialUnmixing).unmixing);
  const signs = range(initialUnmixing.rows).map((source) => estimateSign(iterate, source));
  const switchCounts = signs.map(() => 0);
  let gradient = computeRelativeGradient(iterate, signs);
  let history: Correction[] = [];
  const createSolution = (stopReason: IcaStopReason, iterations: number): IcaSolution => ({
    unmixing: iterate.unmixing,
    iterations,
    residual: getMaxMagnitude(gradient),
    stopReason,
  });

  for (let iteration = 1; iteration <= maxIterations; iteration++) {
    const cachedCurvature =
      history.length === 0 || iteration % HESSIAN_INTERVAL === 0 ? undefined : iterate.curvature;
    const searchAlongDescentDirection = () =>
      runLineSearch(
        problem,
        iterate,
        signs,
        computeDescentDirection(iterate, signs, gradient, history),
        cachedCurvature,
      );
    let accepted = searchAlongDescentDirection();
    if (!accepted && history.length > 0) {
      history = [];
      accepted = searchAlongDescentDirection();
    }
    if (!accepted)
      return createSolution(getMaxMagnitude(gradient) < tolerance ? 'converged' : 'stalled', iteration - 1);
    const { step, gradient: gradientChange } = accepted;
    iterate = accepted.iterate;

    addScaled(gradientChange, gradient, -1);
    const product = computeLongDot(step, gradientChange);
    if (product > 0)
      history = [...history.slice(1 - HISTORY_LENGTH), { step, gradientChange, inverseProduct: 1 / product }];
    for (const [source, sign] of signs.entries()) {
      if (estimateSign(iterate, source) === sign || switchCounts[source] >= MAX_SIGN_SWITCH_COUNT) continue;
      signs[source] = -sign;
      switchCounts[source]++;
      history = [];
    }
    gradient = computeRelativeGradient(iterate, signs);
    const residual = getMaxMagnitude(gradient);
    onProgress?.({ iteration, maxIterations, residual });
    if (residual < tolerance) return createSolution('converged', iteration);
  }
  return createSolution('maxIterations', maxIterations);
}
