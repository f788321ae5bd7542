import { type Random, range } from '@mi/core';
import { ProbabilityTable } from '../em/probability-table';
import type { Sequences } from '../em/sequences';
import { clusterRows } from '../k-means';
import type { MixtureLayout } from './layout';

/** How initialization divides frames among states. By default it uses k-means++. */
export interface StateAssignment {
  /** Divides each sequence into equal consecutive segments instead, as suits a left-right model. */
  isOrdered?: boolean;
  /** The column that holds each frame's known state, or NaN where it is unknown. */
  labelColumn?: number;
}

/** The cluster of frames from which each Gaussian is initialized. */
export interface ClusterSummary {
  weights: ProbabilityTable;
  /** [gaussianCount, dimensionCount]. */
  means: Float64Array;
  /** Sums of squared deviations, [gaussianCount, dimensionCount], pooled in the first Gaussian of a tied group. */
  scatters: Float64Array;
  /** The number of frames in each entry of `scatters`, [gaussianCount]. */
  counts: Float64Array;
}

const MIN_SAMPLE_SIZE = 4096;
const SAMPLE_SIZE_PER_GAUSSIAN = 64;
const LLOYD_ITERATIONS = 10;
// Pseudo-frames with the pooled variance that are added to each cluster, so that a small cluster starts wide.
const SHRINKAGE_FRAME_COUNT = 2;
// Rounding makes standardized values identical in any units, so that ties between distances break identically.
const QUANTIZATION_LEVELS = 2 ** 20;

/** Standardizes the observed columns to mean 0 and variance 1. A missing value becomes 0. */
function standardizeColumns(frames: Float64Array, columnCount: number, layout: MixtureLayout) {
  const { dimensionCount, regressorCount } = layout;
  const rowCount = frames.length / columnCount;
  const rows = new Float64Array(rowCount * dimensionCount);
  const columns = range(dimensionCount).map((dimension) => {
    const column = regressorCount + dimension;
    let [count, center, sumOfSquares] = [0, 0, 0];
    for (let index = column; index < frames.length; index += columnCount) {
      const difference = frames[index] - center;
      if (Number.isNaN(difference)) continue;
      center += difference / ++count;
      sumOfSquares += difference * (frames[index] - center);
    }
    const deviation = Math.sqrt(sumOfSquares / count) || 0;
    for (let row = 0; row < rowCount; row++) {
      const zScore = (frames[row * columnCount + column] - center) / deviation || 0;
      rows[row * dimensionCount + dimension] = Math.round(zScore * QUANTIZATION_LEVELS) / QUANTIZATION_LEVELS;
    }
    return { center, deviation };
  });
  return { rows, columns };
}

/**
 * Returns a function that divides a sample of the frames among the states, then each state's frames among its
 * components by k-means++, and summarizes the clusters in the units of the data.
 */
export function createClusterSummarizer(
  layout: MixtureLayout,
  sequences: Sequences,
  { isOrdered = false, labelColumn }: StateAssignment,
): (random: Random) => ClusterSummary {
  const { stateCount, componentCount, dimensionCount, gaussianCount, tiedGroupSize } = layout;
  const { columnCount } = sequences;
  const { frames, positions } = sequences.sampleFrames(
    Math.max(MIN_SAMPLE_SIZE, SAMPLE_SIZE_PER_GAUSSIAN * gaussianCount),
  );
  const { rows, columns } = standardizeColumns(frames, columnCount, layout);
  const allRows = range(positions.length);
  const knownStates =
    labelColumn === undefined
      ? undefined
      : positions.map((_, row) => frames[row * columnCount + labelColumn]);

  const assignStates = (random: Random): number[] => {
    if (!isOrdered && stateCount > 1)
      return clusterRows(rows, dimensionCount, stateCount, LLOYD_ITERATIONS, random, knownStates).labels;
    return allRows.map((row) =>
      knownStates && knownStates[row] >= 0 ? knownStates[row] : Math.floor(positions[row] * stateCount),
    );
  };

  return (random) => {
    const states = assignStates(random);
    const rowsByState = Map.groupBy(allRows, (row) => states[row]);
    const weights = new Float64Array(gaussianCount);
    const means = new Float64Array(gaussianCount * dimensionCount);
    const counts = new Float64Array(gaussianCount).fill(SHRINKAGE_FRAME_COUNT);
    const scatters = new Float64Array(gaussianCount * dimensionCount);
    const pooledVariances = new Float64Array(dimensionCount);
    for (let state = 0; state < stateCount; state++) {
      const memberRows = rowsByState.get(state) ?? allRows;
      const stateRows = new Float64Array(memberRows.length * dimensionCount);
      for (let row = 0, targetIndex = 0; row < memberRows.length; row++) {
        for (let index = 0; index < dimensionCount; index++)
          stateRows[targetIndex++] = rows[memberRows[row] * dimensionCount + index];
      }
      const { centers, labels } = clusterRows(
        stateRows,
        dimensionCount,
        componentCount,
        LLOYD_ITERATIONS,
        random,
      );
      const firstGaussian = state * componentCount;
      means.set(centers.data, firstGaussian * dimensionCount);
      for (let row = 0; row < labels.length; row++) {
        const gaussian = firstGaussian + labels[row];
        const groupStart = gaussian - (gaussian % tiedGroupSize);
        weights[gaussian]++;
        counts[groupStart]++;
        for (let index = 0; index < dimensionCount; index++) {
          const square =
            (stateRows[row * dimensionCount + index] - means[gaussian * dimensionCount + index]) ** 2;
          scatters[groupStart * dimensionCount + index] += square;
          pooledVariances[index] += square / allRows.length;
        }
      }
      for (let gaussian = firstGaussian; gaussian < firstGaussian + componentCount; gaussian++)
        weights[gaussian] = (weights[gaussian] + 1) / (labels.length + componentCount);
    }
    for (let index = 0; index < means.length; index++) {
      const { center, deviation } = columns[index % dimensionCount];
      means[index] = center + means[index] * deviation;
      scatters[index] += SHRINKAGE_FRAME_COUNT * pooledVariances[index % dimensionCount];
      scatters[index] *= deviation ** 2;
    }
    return { weights: new ProbabilityTable(weights, layout.shapes.weights), means, scatters, counts };
  };
}
