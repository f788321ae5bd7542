import {
  createLabelRule,
  describeValue,
  getDistinctLabels,
  type Label,
  MiError,
  range,
  readLabels,
  rule,
} from '@mi/core';

/** Names the classes and fixes their order. */
export interface ClassesOptions<L extends Label = Label> {
  /** Must include every label that occurs. */
  classes?: readonly L[];
}

/** Creates the rule of the `classes` option. */
export const createClassesRule = () => rule.array(createLabelRule()).optional();

/** Validates the `actual` argument. Throws `INSUFFICIENT_DATA` if it is empty. */
export function readActual<L extends Label>(functionName: string, actual: ArrayLike<L>): L[] {
  const labels = readLabels(functionName, 'actual', actual);
  if (labels.length > 0) return labels;
  throw new MiError('INSUFFICIENT_DATA', functionName, 'actual is empty; it must have at least one item');
}

/** Returns each label's index in `classes`. Throws `INVALID_INPUT` for an unknown label. */
export function toClassIndices(
  functionName: string,
  argumentName: string,
  labels: Label[],
  classes: readonly Label[],
): number[] {
  const indexByLabel = new Map(classes.map((label, index) => [label, index]));
  if (indexByLabel.size < classes.length) {
    const duplicate = classes.find((label, index) => indexByLabel.get(label) !== index);
    const message = `classes must be unique, got duplicate ${describeValue(duplicate)}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  return labels.map((label, index) => {
    const classIndex = indexByLabel.get(label);
    if (classIndex !== undefined) return classIndex;
    const classList = classes.map(describeValue).join(', ');
    const message = `${argumentName}[${index}] is ${describeValue(label)}, which is not among the classes ${classList}`;
    throw new MiError('INVALID_INPUT', functionName, message);
  });
}

/** Returns the class of each column: the sorted labels, or the column indices. Throws `AMBIGUOUS_INPUT` otherwise. */
export function inferColumnClasses(
  functionName: string,
  argumentName: string,
  labels: Label[],
  columnCount: number,
): Label[] {
  const distinctLabels = getDistinctLabels(labels);
  if (distinctLabels.length === columnCount) return distinctLabels;
  const columnIndices = range(columnCount);
  if (distinctLabels.every((label) => columnIndices.includes(label as number))) return columnIndices;
  const message = `${argumentName} has ${columnCount} columns but actual has ${distinctLabels.length} classes; name the columns with the classes option`;
  throw new MiError('AMBIGUOUS_INPUT', functionName, message);
}
