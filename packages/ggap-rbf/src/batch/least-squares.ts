import { range } from '@mi/core';
import type { Neurons } from '../layer/neurons';
import { getEntryIndex, type SymmetricMatrix } from '../layer/symmetric';
import { Tableau } from '../layer/tableau';

/** Some of the candidate neurons with their least-squares weights. */
export interface Subset {
  /** Indices into the Gram matrix: that of the bias, and then those of the neurons. */
  columns: number[];
  /** [outputCount, columns.length]. */
  coefficients: Float64Array;
}

// The bias is not penalized; this only keeps its pivot from being zero.
const BIAS_RIDGE = 1e-12;

/**
 * Backward elimination: drops the neuron whose removal increases the squared error least, and refits. Yields the
 * subsets from `maxSize` neurons, or all candidates, down to none.
 */
export function* eliminateBackward(
  gram: SymmetricMatrix,
  outputCount: number,
  ridge: number,
  maxSize: number,
): Generator<Subset, void> {
  using tableau = new Tableau(gram);
  const columns = range(gram.size).slice(outputCount);
  for (const column of columns) tableau.sweep(column, column === outputCount ? BIAS_RIDGE : ridge);
  for (;;) {
    if (columns.length - 1 <= maxSize) {
      const coefficients = new Float64Array(outputCount * columns.length);
      for (let output = 0, offset = 0; output < outputCount; output++) {
        for (let index = outputCount; index < tableau.size; index++)
          coefficients[offset++] = tableau.get(index, output);
      }
      yield { columns: [...columns], coefficients };
    }
    if (columns.length === 1) return;
    const index = tableau.dropLeastUsefulPredictor(outputCount);
    columns[index - outputCount] = columns[columns.length - 1];
    columns.pop();
  }
}

/** The weighted sum of squared errors of a subset on the rows that `gram` was made from. */
export function computeSquaredError(
  { stride, values }: SymmetricMatrix,
  { columns, coefficients }: Subset,
): number {
  let total = 0;
  for (let output = 0, start = 0; start < coefficients.length; output++, start += columns.length) {
    total += values[getEntryIndex(stride, output, output)];
    for (let a = 0; a < columns.length; a++) {
      let crossTerm = -values[getEntryIndex(stride, columns[a], output)];
      for (let b = 0; b < a; b++)
        crossTerm += coefficients[start + b] * values[getEntryIndex(stride, columns[a], columns[b])];
      const coefficient = coefficients[start + a];
      total +=
        coefficient * (2 * crossTerm + coefficient * values[getEntryIndex(stride, columns[a], columns[a])]);
    }
  }
  return Math.max(total, 0);
}

/** The network of the `size` most useful candidates, with the least-squares bias and weights. */
export function refitOutputWeights(
  candidates: Neurons,
  gram: SymmetricMatrix,
  ridge: number,
  size: number,
): Neurons {
  const { featureCount } = candidates;
  const outputCount = candidates.bias.length;
  const [{ columns, coefficients }] = eliminateBackward(gram, outputCount, ridge, size);
  const neurons = candidates.select(columns.slice(1).map((column) => column - outputCount - 1));
  for (let output = 0, offset = 0; output < outputCount; output++) {
    neurons.bias[output] = coefficients[offset++];
    for (let neuron = 0; neuron < neurons.size; neuron++)
      neurons.set(neuron, featureCount + 1 + output, coefficients[offset++]);
  }
  return neurons;
}
