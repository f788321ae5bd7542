import { isList, toDense } from './arrays';
import { MiError } from './errors';
import { type Rule, rule } from './rules';

/** The name of a class or of a group. */
export type Label = string | number;

const isLabel = (value: unknown) => typeof value === 'string' || Number.isFinite(value);

/** Creates the rule for a {@link Label}. */
export function createLabelRule(): Rule<Label> {
  return rule.predicate('a string or a finite number', isLabel);
}

/**
 * Checks that the argument `name` of `functionName` holds one label for each of `expectedCount` items, and returns a copy.
 *
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH`
 */
export function readLabels<L extends Label>(
  functionName: string,
  name: string,
  labels: ArrayLike<L>,
  expectedCount?: number,
): L[] {
  const checked = isList(labels) ? Array.from(labels) : undefined;
  // The rule prepares a name for every entry, so it runs only to produce the error.
  if (!checked?.every(isLabel)) return rule.array(createLabelRule()).check(functionName, name, labels) as L[];
  if (expectedCount !== undefined && checked.length !== expectedCount) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${name} must have ${expectedCount} entries, got ${checked.length}`,
    );
  }
  return checked;
}

/**
 * Checks that `labels` holds an index below `classCount` for each of `expectedCount` items.
 *
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH`
 */
export function readClassIndices(
  functionName: string,
  labels: unknown,
  classCount: number,
  expectedCount?: number,
): number[] {
  const { data } = toDense(functionName, 'labels', labels, { rank: 1 });
  return readLabels(functionName, 'labels', data, expectedCount).map((label, row) => {
    if (Number.isInteger(label) && label >= 0 && label < classCount) return label;
    const message = `labels[${row}] must be a class index from 0 to ${classCount - 1}, got ${label}`;
    throw new MiError('INVALID_INPUT', functionName, message);
  });
}

/** Returns the distinct labels, in an order that depends on neither the data's order nor the locale. */
export function getDistinctLabels<L extends Label>(labels: Iterable<L>): L[] {
  return [...new Set(labels)].sort((a, b) => {
    if (typeof a !== typeof b) return typeof a === 'number' ? -1 : 1;
    return a < b ? -1 : 1;
  });
}

/** Returns the indices at which each label occurs, in the order of {@link getDistinctLabels}. */
export function groupIndicesByLabel<L extends Label>(labels: readonly L[]): Map<L, number[]> {
  const indices = new Map(getDistinctLabels(labels).map((label) => [label, [] as number[]]));
  for (const [index, label] of labels.entries()) indices.get(label)?.push(index);
  return indices;
}

/**
 * Computes the weights that give every class the same total weight, as scikit-learn's `class_weight='balanced'` does.
 *
 * @param classIndices The class of each example, from 0 to `classCount` - 1.
 * @param classCount The number of classes.
 * @returns [classCount] weights whose mean over the examples is 1. A class without examples has weight 0.
 */
export function computeBalancedClassWeights(
  classIndices: ArrayLike<number>,
  classCount: number,
): Float64Array {
  const counts = new Float64Array(classCount);
  for (let index = 0; index < classIndices.length; index++) counts[classIndices[index]]++;
  const presentClassCount = counts.filter((count) => count > 0).length;
  return counts.map((count) => (count > 0 ? classIndices.length / (presentClassCount * count) : 0));
}
