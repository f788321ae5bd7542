import { describeValue, type Label, MiError, rule } from '@mi/core';

/**
 * Whether to flip clips horizontally, or the pairs of classes that a flip swaps. `true` pairs the classes whose names
 * differ by "left" and "right", and `[]` flips without changing a label.
 */
export type Mirror = boolean | readonly (readonly [Label, Label])[];

// A whole word, or a part of a camel-case name, so that "bright" and "copyright" do not match.
const SIDE_WORD = /(?<![a-z])(?:left|right)|(?<![A-Z])(?:LEFT|RIGHT)|Left|Right/;

function findLeftRightPairs(functionName: string, classes: readonly Label[]): [Label, Label][] {
  const findOpposite = (label: Label) => {
    const name = String(label).toLowerCase();
    const opposite = name.replace(/left|right/g, (side) => (side === 'left' ? 'right' : 'left'));
    return opposite === name ? undefined : classes.find((other) => String(other).toLowerCase() === opposite);
  };
  const pairs = classes
    .map((label) => [label, findOpposite(label)])
    .filter(([label, opposite]) => opposite !== undefined || SIDE_WORD.test(String(label)));
  if (pairs.length > 0 && pairs.every(([, opposite]) => opposite !== undefined))
    return pairs as [Label, Label][];
  const message = `classes ${classes.map(describeValue).join(', ')} do not form left/right pairs; set mirror to the pairs, or to [] if a flip changes no label`;
  throw new MiError('AMBIGUOUS_INPUT', functionName, message);
}

/**
 * Maps each class to the class that a horizontal flip turns it into.
 *
 * @param classes The label of each class index.
 * @returns [classCount] class indices.
 * @throws `AMBIGUOUS_INPUT` for a left or right class without its opposite, or a class in two pairs;
 * `INVALID_INPUT` for a pair with an unknown class.
 */
export function getMirroredClassIndices(classes: readonly Label[], mirror: Mirror = true): number[] {
  const functionName = 'getMirroredClassIndices';
  const oppositeIndices = new Map<number, number>();
  for (const pair of mirror === true ? findLeftRightPairs(functionName, classes) : mirror || []) {
    const indices = pair.map((label) =>
      classes.indexOf(rule.oneOf(classes).check(functionName, 'each class in mirror', label)),
    );
    for (const [index, oppositeIndex] of [indices, indices.toReversed()]) {
      if ((oppositeIndices.get(index) ?? oppositeIndex) !== oppositeIndex) {
        const message = `mirror lists class ${describeValue(classes[index])} in more than one pair`;
        throw new MiError('AMBIGUOUS_INPUT', functionName, message);
      }
      oppositeIndices.set(index, oppositeIndex);
    }
  }
  return classes.map((_, index) => oppositeIndices.get(index) ?? index);
}
