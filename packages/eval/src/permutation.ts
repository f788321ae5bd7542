import {
  createLabelRule,
  createSeedRule,
  describeValue,
  groupIndicesByLabel,
  type Label,
  MiError,
  Random,
  range,
  readLabels,
  readOptions,
  rule,
} from '@mi/core';
import { readActual } from './classes';

/** Options of {@link permutationTest}. */
export interface PermutationTestOptions {
  /** The number of random permutations. The default is 1,000. */
  permutations?: number;
  /** A label per item, such as its run or subject. Labels are permuted within each group, as in scikit-learn. */
  groups?: ArrayLike<Label>;
  /** `'greater'`, the default, tests a score where higher is better; `'less'` tests a loss. */
  alternative?: 'greater' | 'less';
  seed?: number;
}

/** The result of {@link permutationTest}. */
export interface PermutationTestResult {
  /** The score of the unpermuted labels. */
  statistic: number;
  /** (1 + the number of permutations that score at least as well) / (1 + permutations). */
  pValue: number;
  /** The score of each permutation. */
  nullDistribution: number[];
}

// Scores that differ only by the order of summation count as ties.
const RELATIVE_TIE_TOLERANCE = 100 * Number.EPSILON;

/**
 * Tests whether a score is better than chance, by recomputing it with permuted labels.
 *
 * @param actual [itemCount] labels.
 * @param computeScore Scores one labeling. It may compare with fixed held-out predictions, as in
 * `(labels) => accuracy(labels, predicted)`, or repeat a whole cross-validation.
 * @throws `INSUFFICIENT_DATA` if no group contains two classes; `NON_FINITE` for a score that is not finite.
 */
export function permutationTest<L extends Label>(
  actual: ArrayLike<L>,
  computeScore: (labels: L[]) => number,
  options?: PermutationTestOptions,
): PermutationTestResult {
  const functionName = 'permutationTest';
  const { permutations, groups, alternative, seed } = readOptions(functionName, options, {
    permutations: rule.integer({ min: 1, max: 10_000_000 }).default(1000),
    groups: rule.array(createLabelRule()).optional(),
    alternative: rule.oneOf(['greater', 'less']).default('greater'),
    seed: createSeedRule(),
  });
  const labels = readActual(functionName, actual);
  rule.callback().check(functionName, 'computeScore', computeScore);
  const groupLabels = readLabels(functionName, 'groups', groups ?? labels.map(() => 0), labels.length);
  const groupIndices = [...groupIndicesByLabel(groupLabels).values()];
  if (groupIndices.every((indices) => indices.every((index) => labels[index] === labels[indices[0]]))) {
    const message = `actual must contain at least 2 classes${groups ? ' within one of the groups' : ''}, or no permutation changes it`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const computeFiniteScore = (labeling: L[]) => {
    const score = computeScore(labeling);
    if (Number.isFinite(score)) return score;
    throw new MiError('NON_FINITE', functionName, `computeScore returned ${describeValue(score)}`);
  };

  const statistic = computeFiniteScore([...labels]);
  const random = new Random(seed);
  const nullDistribution = range(permutations).map(() => {
    const permuted = [...labels];
    for (const indices of groupIndices) {
      const shuffled = random.toShuffled(indices);
      for (let position = 0; position < indices.length; position++) {
        permuted[indices[position]] = labels[shuffled[position]];
      }
    }
    return computeFiniteScore(permuted);
  });
  const sign = alternative === 'greater' ? 1 : -1;
  const tolerance = RELATIVE_TIE_TOLERANCE * Math.abs(statistic);
  const extremeCount = nullDistribution.filter((score) => sign * (score - statistic) >= -tolerance).length;
  return { statistic, pValue: (1 + extremeCount) / (1 + permutations), nullDistribution };
}
