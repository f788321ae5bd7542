import {
  type Array2d,
  type Dense,
  describeValue,
  type Label,
  MiError,
  type NdArray,
  readLabels,
  rowsOf,
  rule,
  sum,
  toDense,
  toNdArray,
} from '@mi/core';

// Accepts probabilities that were rounded to three digits.
const SUM_TOLERANCE = 0.01;

/** Validates that each row is a distribution, or all zeros for an example without a teacher. */
export function readSoftLabels(functionName: string, softLabels: Array2d): Dense {
  const dense = toDense(functionName, 'softLabels', softLabels, { rank: 2 });
  for (const [index, row] of rowsOf(dense).entries()) {
    const total = sum(row);
    const isNonNegative = row.every((probability) => probability >= 0);
    if (isNonNegative && (total === 0 || Math.abs(total - 1) < SUM_TOLERANCE)) continue;
    const message = `softLabels[${index}] must be probabilities that sum to 1, or all 0 for no teacher, got [${row.join(', ')}]; apply a softmax to logits`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return dense;
}

/**
 * Orders consensus soft labels by the student's examples, as the losses take them.
 *
 * @param consensus The result of `consensusSoftLabels`.
 * @param stimuli The stimulus of each example.
 * @returns `softLabels`, [exampleCount, classCount], and the `missing` stimuli. Those have no soft label and get a row
 * of zeros, for which the losses use the hard label alone.
 * @throws `INSUFFICIENT_DATA` if every stimulus is missing; `INVALID_INPUT` for a row that is not a distribution.
 */
export function softLabelRows<Id extends Label>(
  consensus: ReadonlyMap<Id, ArrayLike<number>>,
  stimuli: ArrayLike<Id>,
): { softLabels: NdArray; missing: Id[] } {
  const functionName = 'softLabelRows';
  rule.predicate('a Map', (value) => value instanceof Map).check(functionName, 'consensus', consensus);
  const ids = readLabels(functionName, 'stimuli', stimuli);
  const classCount = ids.map((id) => consensus.get(id)).find((row) => row)?.length;
  if (classCount === undefined) {
    const message = `none of the ${ids.length} stimuli, such as ${describeValue(ids[0])}, has a soft label; use the ids of the teacher's trials`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const zeroRow = new Float64Array(classCount);
  const { data, shape } = readSoftLabels(
    functionName,
    ids.map((id) => consensus.get(id) ?? zeroRow),
  );
  return { softLabels: toNdArray(data, shape), missing: ids.filter((id) => !consensus.has(id)) };
}
