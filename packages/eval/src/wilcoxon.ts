import { type Array1d, erfc, MiError, readOptions, rule, sum, toDense } from '@mi/core';
import { computeRanks } from './ranks';

/** Options of {@link wilcoxon}, with SciPy's meanings and defaults. */
export interface WilcoxonOptions {
  /** `'greater'` asks whether `x` tends to exceed `y`. The default is `'two-sided'`. */
  alternative?: 'two-sided' | 'greater' | 'less';
  /**
   * Zero differences are dropped (`'wilcox'`, the default), ranked and then dropped (`'pratt'`), or split
   * between the signs (`'zsplit'`).
   */
  zeroMethod?: 'wilcox' | 'pratt' | 'zsplit';
  /**
   * `'auto'`, the default, is exact up to 50 pairs, or up to 13 with ties or zeros. With ties, `'exact'` counts
   * the sign patterns of the tied ranks, as SciPy's permutation method does.
   */
  method?: 'auto' | 'exact' | 'asymptotic';
  /** Applies the continuity correction to the normal approximation. The default is false. */
  correction?: boolean;
}

/** The outcome of {@link wilcoxon}. */
export interface WilcoxonResult {
  /** The rank sum of the positive differences; when two-sided, the smaller of the two sums. */
  statistic: number;
  pValue: number;
  /** How the p-value was computed. */
  method: 'exact' | 'asymptotic';
}

/** The probabilities of a rank sum at most, and at least, as large as the observed one. */
type TailProbabilities = { less: number; greater: number };

const MAX_AUTO_EXACT_PAIRS = 50;
const MAX_AUTO_EXACT_TIED_PAIRS = 13;
const MAX_EXACT_PAIRS = 1000;

/** Enumerates the null distribution of the rank sum. Ranks are doubled, because tied ranks can be half-integers. */
function computeExactTails(ranks: Float64Array, observedRankSum: number): TailProbabilities {
  const probabilities = new Float64Array(2 * sum(ranks) + 1);
  probabilities[0] = 1;
  let maxTotal = 0;
  for (const rank of ranks) {
    const step = 2 * rank;
    maxTotal += step;
    for (let total = maxTotal; total >= 0; total--) {
      probabilities[total] = (probabilities[total] + (total >= step ? probabilities[total - step] : 0)) / 2;
    }
  }
  return {
    less: sum(probabilities.subarray(0, 2 * observedRankSum + 1)),
    greater: sum(probabilities.subarray(2 * observedRankSum)),
  };
}

function computeNormalTails(deviation: number, variance: number, correction: number): TailProbabilities {
  if (variance === 0) return { less: 1, greater: 1 };
  const scale = Math.sqrt(2 * variance);
  return {
    less: erfc(-(deviation + correction) / scale) / 2,
    greater: erfc((deviation - correction) / scale) / 2,
  };
}

function readDifferences(functionName: string, x: Array1d, y?: Array1d): Float64Array {
  const xValues = toDense(functionName, 'x', x, { rank: 1 }).data;
  if (xValues.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'x is empty; it must have at least one pair');
  if (y === undefined) return xValues;
  const yValues = toDense(functionName, 'y', y, { rank: 1 }).data;
  if (yValues.length === xValues.length) return xValues.map((value, index) => value - yValues[index]);
  throw new MiError(
    'SHAPE_MISMATCH',
    functionName,
    `y must have ${xValues.length} entries like x, got ${yValues.length}`,
  );
}

/**
 * Runs the Wilcoxon signed-rank test of paired samples, as `scipy.stats.wilcoxon` does. It differs in two cases: if every
 * difference is zero the p-value is 1, and `method: 'exact'` stays exact with ties.
 *
 * @param x [pairCount] values, or the differences if `y` is undefined.
 * @param y [pairCount] values.
 * @throws `INSUFFICIENT_DATA` if `x` is empty; `SHAPE_MISMATCH`; `NON_FINITE`; `LIMIT_EXCEEDED` for an exact test of over
 * 1,000 pairs.
 */
export function wilcoxon(x: Array1d, y?: Array1d, options?: WilcoxonOptions): WilcoxonResult {
  const functionName = 'wilcoxon';
  const settings = readOptions(functionName, options, {
    alternative: rule.oneOf(['two-sided', 'greater', 'less']).default('two-sided'),
    zeroMethod: rule.oneOf(['wilcox', 'pratt', 'zsplit']).default('wilcox'),
    method: rule.oneOf(['auto', 'exact', 'asymptotic']).default('auto'),
    correction: rule.boolean().default(false),
  });
  const { alternative, zeroMethod } = settings;
  const allDifferences = readDifferences(functionName, x, y);
  const differences =
    zeroMethod === 'wilcox' ? allDifferences.filter((value) => value !== 0) : allDifferences;
  const ranks = computeRanks(differences.map(Math.abs));
  const computeRankSum = (sign: number) =>
    sum(ranks.filter((_, index) => Math.sign(differences[index]) === sign));
  const [positiveRankSum, negativeRankSum] = [computeRankSum(1), computeRankSum(-1)];
  const nonzeroRanks = ranks.filter((_, index) => differences[index] !== 0);

  const maxExactPairCount =
    new Set(nonzeroRanks).size === allDifferences.length ? MAX_AUTO_EXACT_PAIRS : MAX_AUTO_EXACT_TIED_PAIRS;
  const automaticMethod = allDifferences.length <= maxExactPairCount ? 'exact' : 'asymptotic';
  const method = settings.method === 'auto' ? automaticMethod : settings.method;
  if (method === 'exact' && allDifferences.length > MAX_EXACT_PAIRS) {
    const message = `method "exact" takes at most ${MAX_EXACT_PAIRS} pairs, got ${allDifferences.length}; use "asymptotic"`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const variance = sum((zeroMethod === 'zsplit' ? ranks : nonzeroRanks).map((rank) => rank ** 2)) / 4;
  const tails =
    method === 'exact'
      ? computeExactTails(nonzeroRanks, positiveRankSum)
      : computeNormalTails((positiveRankSum - negativeRankSum) / 2, variance, settings.correction ? 0.5 : 0);

  const zeroRankSum = zeroMethod === 'zsplit' ? computeRankSum(0) / 2 : 0;
  const isTwoSided = alternative === 'two-sided';
  return {
    statistic: (isTwoSided ? Math.min(positiveRankSum, negativeRankSum) : positiveRankSum) + zeroRankSum,
    pValue: Math.min(1, isTwoSided ? 2 * Math.min(tails.less, tails.greater) : tails[alternative]),
    method,
  };
}
