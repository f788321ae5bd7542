// The M-step of input-driven transitions: one softmax regression per source state, on the transitions' posteriors.
import { minimizeSoftmaxLoss, range, type SoftmaxObjective, softmax, sum } from '@mi/core';
import { ProbabilityTable } from '@mi/gmm/em';
import type { Transitions } from './transitions';

/** The transition inputs of the training data. */
export interface InputRegression {
  /** The centered inputs divided by `scale`, [frameCount, inputCount]. */
  inputs: Float64Array;
  /** The typical deviation of each input. */
  scale: readonly number[];
  /** The precision of the Gaussian prior on the coefficients of the scaled inputs. */
  penalty: number;
  /** The tolerance of EM, per frame. */
  tolerance: number;
}

// Frames with a smaller posterior for the source state are omitted.
const MIN_ROW_WEIGHT = 1e-9;
// The M-step stops at this fraction of the tolerance of EM, but not below the minimum. Both are per frame.
const RELATIVE_TOLERANCE = 0.1;
const MIN_TOLERANCE = 1e-10;
// Keeps an allowed transition's probability from underflowing to 0, which would forbid it.
const MIN_PROBABILITY = 1e-300;
// Added to each curvature, to bound the step of a transition that was never observed.
const CURVATURE_DAMPING = 1e-3;

/** One source state's regression data. A row of `design` is 1, then the inputs. */
interface RegressionData {
  design: Float64Array;
  weightedTargets: Float64Array;
  featureCount: number;
  targetCount: number;
}

/** Selects the frames that edges `firstEdge` to `endEdge` - 1 lead into, and adds the prior as a row with inputs of 0. */
function selectRows(
  inputs: Float64Array,
  inputCount: number,
  edgePosteriors: Float64Array,
  [firstEdge, endEdge]: readonly number[],
  prior: number,
): RegressionData {
  const frameCount = inputs.length / inputCount;
  const edgeCount = edgePosteriors.length / frameCount;
  const [featureCount, targetCount] = [1 + inputCount, endEdge - firstEdge];
  const design = new Float64Array((frameCount + 1) * featureCount);
  const weightedTargets = new Float64Array((frameCount + 1) * targetCount).fill(prior, 0, targetCount);
  design[0] = 1;
  let rowCount = 1;
  for (let frame = 0; frame < frameCount; frame++) {
    let rowWeight = 0;
    for (let target = 0; target < targetCount; target++) {
      const posterior = edgePosteriors[frame * edgeCount + firstEdge + target];
      weightedTargets[rowCount * targetCount + target] = posterior;
      rowWeight += posterior;
    }
    if (rowWeight < MIN_ROW_WEIGHT) continue;
    design[rowCount * featureCount] = 1;
    for (let input = 0; input < inputCount; input++)
      design[rowCount * featureCount + 1 + input] = inputs[frame * inputCount + input];
    rowCount++;
  }
  return {
    design: design.subarray(0, rowCount * featureCount),
    weightedTargets: weightedTargets.subarray(0, rowCount * targetCount),
    featureCount,
    targetCount,
  };
}

/** Adds the transpose of `factors`, [rowCount, targetCount], times `design` to `sums`, [targetCount, featureCount]. */
function addWeightedRows(
  { design, featureCount, targetCount }: RegressionData,
  factors: Float64Array,
  sums: Float64Array,
): void {
  for (let rowStart = 0, index = 0; rowStart < design.length; rowStart += featureCount) {
    for (let target = 0, offset = 0; target < targetCount; target++, offset += featureCount) {
      const factor = factors[index++];
      for (let feature = 0; feature < featureCount; feature++)
        sums[offset + feature] += factor * design[rowStart + feature];
    }
  }
}

/**
 * Returns a preconditioner that treats the inputs as uncorrelated within each target. At the optimum, the Hessian's
 * block for a target is close to the second moment of the rows, weighted by that target's posteriors.
 */
function createPreconditioner(data: RegressionData, penalty: number): SoftmaxObjective['precondition'] {
  const { design, weightedTargets, featureCount, targetCount } = data;
  const [sums, sumsOfSquares] = range(2).map(() => new Float64Array(targetCount * featureCount));
  addWeightedRows(data, weightedTargets, sums);
  const squares = new Float64Array(design.length);
  for (let index = 0; index < design.length; index++) squares[index] = design[index] ** 2;
  addWeightedRows({ ...data, design: squares }, weightedTargets, sumsOfSquares);
  return (vector) => {
    for (let start = 0; start < vector.length; start += featureCount) {
      const count = sums[start] + CURVATURE_DAMPING;
      const interceptGradient = vector[start];
      vector[start] /= count;
      for (let index = start + 1; index < start + featureCount; index++) {
        const mean = sums[index] / count;
        const curvature =
          Math.max(sumsOfSquares[index] - mean * sums[index], 0) + penalty + CURVATURE_DAMPING;
        vector[index] = (vector[index] - mean * interceptGradient) / curvature;
        vector[start] -= mean * vector[index];
      }
    }
  };
}

function createObjective(data: RegressionData, penalty: number): SoftmaxObjective {
  const { design, weightedTargets, featureCount, targetCount } = data;
  return {
    classCount: targetCount,
    weightedTargets,
    computeLogits(parameters, logits) {
      for (let rowStart = 0, index = 0; rowStart < design.length; rowStart += featureCount) {
        for (let offset = 0; offset < parameters.length; offset += featureCount) {
          let logit = 0;
          for (let feature = 0; feature < featureCount; feature++)
            logit += parameters[offset + feature] * design[rowStart + feature];
          logits[index++] = logit;
        }
      }
    },
    addGradient: (residuals, gradient) => addWeightedRows(data, residuals, gradient),
    computePenalty(parameters, gradient) {
      const slopes = parameters.map((value, index) => (index % featureCount === 0 ? 0 : value));
      gradient.set(slopes.map((slope) => penalty * slope));
      return (penalty / 2) * sum(slopes.map((slope) => slope ** 2));
    },
    precondition: createPreconditioner(data, penalty),
  };
}

/**
 * Maximizes the expected log-likelihood of input-driven transitions plus their log prior, starting from `transitions`.
 *
 * @param edgePosteriors The posterior of each allowed transition into each frame, [frameCount, edgeCount].
 * @param prior The pseudocount of each allowed transition.
 * @returns The matrix where all inputs are 0, and the coefficients, [stateCount, stateCount, inputCount].
 */
export function solveInputTransitions(
  transitions: Transitions,
  edgePosteriors: Float64Array,
  { inputs, scale, penalty, tolerance }: InputRegression,
  prior: number,
): { matrix: ProbabilityTable; coefficients: Float64Array } {
  const { stateCount, inputCount, stateEdgeStarts, edgeCoefficients, lattice } = transitions;
  const featureCount = 1 + inputCount;
  const matrix = transitions.matrix.values.slice();
  const coefficients = transitions.coefficients.slice();
  for (let state = 0; state < stateCount; state++) {
    const edgeRange = stateEdgeStarts.slice(state, state + 2);
    const indices = lattice.transitionIndices.subarray(...edgeRange);
    if (indices.length === 1) continue;
    const data = selectRows(inputs, inputCount, edgePosteriors, edgeRange, prior);
    const initialParameters = edgeCoefficients
      .subarray(edgeRange[0] * featureCount, edgeRange[1] * featureCount)
      .map((value, index) =>
        index % featureCount === 0 ? value : value * scale[(index % featureCount) - 1],
      );
    const minGain = Math.max(RELATIVE_TOLERANCE * tolerance, MIN_TOLERANCE) * sum(data.weightedTargets);
    const parameters = minimizeSoftmaxLoss(createObjective(data, penalty), initialParameters, minGain);
    const probabilities = softmax(parameters.filter((_, index) => index % featureCount === 0));
    for (const [target, index] of indices.entries()) {
      matrix[index] = Math.max(probabilities[target], MIN_PROBABILITY);
      for (let input = 0; input < inputCount; input++)
        coefficients[index * inputCount + input] =
          parameters[target * featureCount + 1 + input] / scale[input];
    }
  }
  return { matrix: new ProbabilityTable(matrix, transitions.matrix.shape), coefficients };
}
