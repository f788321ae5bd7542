import {
  type Array2d,
  type Dense,
  describeValue,
  groupIndicesByLabel,
  type Label,
  MiError,
  readLabels,
  rule,
  toDense,
} from '@mi/core';

/**
 * Returns the row indices of each class.
 *
 * @throws `INSUFFICIENT_DATA` for fewer than 2 classes, or a class with one row.
 */
export function groupRowsByClass<L extends Label>(
  functionName: string,
  labels: readonly L[],
): Map<L, number[]> {
  const groups = groupIndicesByLabel(labels);
  if (groups.size < 2)
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `labels must contain at least 2 classes, got ${groups.size}`,
    );
  for (const [label, rows] of groups) {
    if (rows.length < 2)
      throw new MiError(
        'INSUFFICIENT_DATA',
        functionName,
        `each class needs at least 2 trials, but ${describeValue(label)} has 1`,
      );
  }
  return groups;
}

/**
 * Validates [rowCount, featureCount] features with one label per row, and groups the rows by class.
 *
 * @throws `SHAPE_MISMATCH`, `NON_FINITE` or `INSUFFICIENT_DATA`.
 */
export function readLabeledRows<L extends Label>(
  functionName: string,
  features: Array2d,
  labels: ArrayLike<L>,
): { dense: Dense; groups: Map<L, number[]> } {
  const dense = toDense(functionName, 'features', features, { rank: 2 });
  if (dense.data.length === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'features is empty');
  return {
    dense,
    groups: groupRowsByClass(functionName, readLabels(functionName, 'labels', labels, dense.shape[0])),
  };
}

/** The shrinkage of a covariance toward a scaled identity: from 0 to 1, or estimated from the data. */
export type Shrinkage = number | 'auto';

/** Returns the validation rule of a {@link Shrinkage}. */
export function createShrinkageRule() {
  return rule.predicate<Shrinkage>(
    "'auto' or a number from 0 to 1",
    (value) => value === 'auto' || (typeof value === 'number' && value >= 0 && value <= 1),
  );
}
