import { type Array2d, type Label, standardDeviation, sum } from '@mi/core';
import { readLabeledRows } from './classes';

const BIN_COUNT = 96;

/** Returns a Parzen density estimate per bin, with Silverman's bandwidth, scaled to sum to `positions.length`. */
function estimateDensity(positions: number[]): Float64Array {
  const bandwidth = Math.max(standardDeviation(positions) * (4 / (3 * positions.length)) ** 0.2, 0.5);
  const kernel = new Float64Array(BIN_COUNT).map((_, distance) =>
    Math.exp(-0.5 * (distance / bandwidth) ** 2),
  );
  const counts = new Float64Array(BIN_COUNT);
  for (const position of positions) counts[Math.round(position)]++;
  const smoothed = new Float64Array(BIN_COUNT);
  for (let sourceBin = 0; sourceBin < BIN_COUNT; sourceBin++) {
    if (counts[sourceBin] > 0)
      for (let bin = 0; bin < BIN_COUNT; bin++)
        smoothed[bin] += counts[sourceBin] * kernel[Math.abs(bin - sourceBin)];
  }
  const scale = positions.length / sum(smoothed);
  return smoothed.map((value) => value * scale);
}

/**
 * Estimates the mutual information between each feature and the class, with Parzen windows.
 *
 * @param features [trialCount, featureCount].
 * @param labels One per trial.
 * @returns [featureCount], in bits.
 * @throws `INSUFFICIENT_DATA` for fewer than 2 classes, or a class with one trial.
 */
export function mutualInformation(features: Array2d, labels: ArrayLike<Label>): Float64Array {
  const {
    dense: {
      data,
      shape: [trialCount, featureCount],
    },
    groups,
  } = readLabeledRows('mutualInformation', features, labels);
  const classes = [...groups.values()];
  return new Float64Array(featureCount).map((_, feature) => {
    const column = new Float64Array(trialCount).map((__, trial) => data[trial * featureCount + feature]);
    const [low, high] = [column.reduce((a, b) => Math.min(a, b)), column.reduce((a, b) => Math.max(a, b))];
    if (low === high) return 0;
    // The values take the middle two thirds of the grid, which leaves a margin for the kernel tails.
    const toGrid = (value: number) => BIN_COUNT * (1 / 6 + (2 / 3) * ((value - low) / (high - low)));
    const densities = classes.map((rows) => estimateDensity(rows.map((row) => toGrid(column[row]))));
    let bits = 0;
    for (let bin = 0; bin < BIN_COUNT; bin++) {
      const marginal = sum(densities.map((values) => values[bin]));
      for (const [index, values] of densities.entries()) {
        if (values[bin] > 0)
          bits +=
            (values[bin] / trialCount) *
            Math.log2(((values[bin] / marginal) * trialCount) / classes[index].length);
      }
    }
    return Math.max(bits, 0);
  });
}
