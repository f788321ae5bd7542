import {
  type Array1d,
  type Array2d,
  createSeedRule,
  groupIndicesByLabel,
  type Label,
  mean,
  type NdArray,
  Random,
  readClassIndices,
  readLabels,
  readOptions,
  rowsOf,
  sum,
  toNdArray,
} from '@mi/core';
import { readSoftLabels } from './soft-labels';

/** Applies `transform` to each class's non-zero rows. Rows of zeros, which have no teacher, stay zero. */
function transformRowsByClass(
  functionName: string,
  softLabels: Array2d,
  labels: Array1d,
  transform: (rows: Float64Array[], label: number) => Float64Array[],
): NdArray {
  const dense = readSoftLabels(functionName, softLabels);
  const [exampleCount, classCount] = dense.shape;
  const rows = rowsOf(dense);
  const result = new Float64Array(dense.data.length);
  const classIndices = readClassIndices(functionName, labels, classCount, exampleCount);
  for (const [label, classRowIndices] of groupIndicesByLabel(classIndices)) {
    const rowIndices = classRowIndices.filter((rowIndex) => sum(rows[rowIndex]) > 0);
    const newRows = transform(
      rowIndices.map((rowIndex) => rows[rowIndex]),
      label,
    );
    for (const [index, rowIndex] of rowIndices.entries()) result.set(newRows[index], rowIndex * classCount);
  }
  return toNdArray(result, dense.shape);
}

/**
 * Draws a random permutation that maps each example to an example of the same class: the shuffled control for targets
 * of any kind, such as features. A student that scores as well on permuted targets used no per-example information.
 *
 * @param labels The class of each example. Unlabeled examples may share any value, such as -1.
 * @returns For each example, the index of the example whose target it gets.
 * @throws `INVALID_INPUT` for a label that is neither a string nor a finite number.
 */
export function drawWithinClassPermutation(labels: ArrayLike<Label>, options?: { seed?: number }): number[] {
  const functionName = 'drawWithinClassPermutation';
  const random = new Random(readOptions(functionName, options, { seed: createSeedRule() }).seed);
  const permutation: number[] = [];
  for (const indices of groupIndicesByLabel(readLabels(functionName, 'labels', labels)).values()) {
    for (const [position, source] of random.toShuffled(indices).entries())
      permutation[indices[position]] = source;
  }
  return permutation;
}

/**
 * Creates the shuffled control: each example gets the soft label of a random example of its class. A student that
 * scores as well on these used no per-example information from the teacher.
 *
 * @param softLabels [exampleCount, classCount]. Rows of zeros stay zero.
 * @param labels The class index of each example.
 * @returns [exampleCount, classCount].
 * @throws `INVALID_INPUT` for an invalid label or soft label; `SHAPE_MISMATCH`.
 */
export function shuffleWithinClasses(
  softLabels: Array2d,
  labels: Array1d,
  options?: { seed?: number },
): NdArray {
  const functionName = 'shuffleWithinClasses';
  const random = new Random(readOptions(functionName, options, { seed: createSeedRule() }).seed);
  return transformRowsByClass(functionName, softLabels, labels, (rows) => random.toShuffled(rows));
}

/**
 * Creates the label-smoothing control: the true class gets the teacher's mean probability for it, and the other
 * classes equal parts of the rest. A student that scores as well on these was only regularized by the teacher.
 *
 * @param softLabels [exampleCount, classCount]. Rows of zeros stay zero.
 * @param labels The class index of each example.
 * @returns [exampleCount, classCount].
 * @throws `INVALID_INPUT` for an invalid label or soft label; `SHAPE_MISMATCH`.
 */
export function smoothWithinClasses(softLabels: Array2d, labels: Array1d): NdArray {
  return transformRowsByClass('smoothWithinClasses', softLabels, labels, (rows, label) => {
    const confidence = Math.min(1, mean(rows.map((row) => row[label])));
    return rows.map((row) =>
      row.map((_, index) => (index === label ? confidence : (1 - confidence) / (row.length - 1))),
    );
  });
}
