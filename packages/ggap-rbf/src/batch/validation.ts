import { argMax, sum } from '@mi/core';
import type { Split } from '../data/rows';
import type { Neurons, Rows } from '../layer/neurons';
import type { SymmetricMatrix } from '../layer/symmetric';
import type { FitOptions } from '../options';
import { computeSquaredError, eliminateBackward } from './least-squares';
import type { Refinement } from './refinement';

/** A split, with the candidate neurons that were grown on its training rows and their Gram matrix on those rows. */
export interface Fold extends Split {
  candidates: Neurons;
  gram: SymmetricMatrix;
}

const RIDGES = [1, 1e-1, 1e-2, 1e-4, 1e-6];
const DEFAULT_FOLDS = 5;
// Beyond this many held-out rows, further folds barely improve the estimate.
const SUFFICIENT_VALIDATION_ROWS = 1000;
// The smallest network whose error is within this fraction of the minimum is selected.
const SIZE_TOLERANCE = 0.01;
// Refinement ends when this many iterations have lowered the squared error by less than this fraction.
const [EARLY_STOPPING_ITERATIONS, MIN_IMPROVEMENT] = [10, 0.005];

/** The weighted root mean square error. */
export function computeRmse(neurons: Neurons, { inputs, targets, weights, outputCount }: Rows): number {
  const outputs = neurons.computeBatchOutputs(inputs);
  let squares = 0;
  for (let index = 0; index < targets.length; index++) {
    squares += weights[Math.floor(index / outputCount)] * (outputs[index] - targets[index]) ** 2;
  }
  return Math.sqrt(squares / (outputCount * sum(weights)));
}

/** The rows that each fold holds out. Groups are assigned round-robin, in order of first occurrence. */
export function createValidationFolds(
  order: number[],
  { groups, validationFolds = DEFAULT_FOLDS }: FitOptions,
): Set<number>[] {
  if (validationFolds === 0) return [];
  const groupIndices = new Map<unknown, number>();
  const folds: Set<number>[] = [];
  for (const [position, row] of order.entries()) {
    if (groups && !groupIndices.has(groups[row])) groupIndices.set(groups[row], groupIndices.size);
    const fold = (groupIndices.get(groups?.[row]) ?? position) % validationFolds;
    folds[fold] ??= new Set();
    folds[fold].add(position);
  }
  if (folds.length < 2) return [];
  // Correlated rows have a smaller effective sample size, so all folds are used.
  return groups ? folds : folds.slice(0, Math.ceil(SUFFICIENT_VALIDATION_ROWS / folds[0].size));
}

/** Selects the ridge and the size with the lowest held-out error. */
export function selectSize(folds: Fold[], { ridge, settings: { maxNeurons, prune } }: FitOptions) {
  const { outputCount } = folds[0].heldOut;
  const ridges = ridge === undefined ? RIDGES : [ridge];
  const maxSize = Math.min(maxNeurons, Math.max(...folds.map(({ candidates }) => candidates.size)));
  const totals = ridges.map(() => new Float64Array(maxSize + 1));
  for (const { candidates, gram, heldOut } of folds) {
    const heldOutGram = candidates.computeGram(heldOut);
    for (const [index, candidateRidge] of ridges.entries()) {
      // A fold with too few candidates contributes its full network to the larger sizes.
      let size = maxSize;
      for (const subset of eliminateBackward(gram, outputCount, candidateRidge, maxSize)) {
        const error = computeSquaredError(heldOutGram, subset);
        while (size >= subset.columns.length - 1) totals[index][size--] += error;
      }
    }
  }
  const weight = outputCount * sum(folds.map(({ heldOut }) => sum(heldOut.weights)));
  const choices = totals.map((total, index) => {
    const errors = Array.from(total, (squares) => Math.sqrt(squares / weight));
    const minError = prune ? Math.min(...errors) : errors[maxSize];
    const size = prune ? errors.findIndex((error) => error <= (1 + SIZE_TOLERANCE) * minError) : maxSize;
    return { ridge: ridges[index], size, errors, minError };
  });
  return choices[argMax(choices.map(({ minError }) => -minError))];
}

/** Refines all folds in lockstep, and returns the iteration with the lowest held-out error. */
export function selectIterationCount(folds: Fold[], refinements: Refinement[], maxIterations: number) {
  const weights = folds.map(({ heldOut }) => sum(heldOut.weights));
  const evaluateIteration = (iterations: number) => {
    const networks = refinements.map(({ neurons }) => neurons);
    const squares = folds.map(
      ({ heldOut }, fold) => weights[fold] * computeRmse(networks[fold], heldOut) ** 2,
    );
    return { iterations, networks, meanSquare: sum(squares) / sum(weights) };
  };
  let best = evaluateIteration(0);
  for (
    let iterations = 1;
    iterations <= Math.min(maxIterations, best.iterations + EARLY_STOPPING_ITERATIONS);
    iterations++
  ) {
    for (const refinement of refinements) refinement.step();
    const latest = evaluateIteration(iterations);
    if (latest.meanSquare < (1 - MIN_IMPROVEMENT) * best.meanSquare) best = latest;
  }
  return best;
}
