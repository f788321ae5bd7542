import { type Array1d, MiError, mean, readOptions, rule, standardDeviation, toDense } from '@mi/core';
import { computeStudentTCriticalValue } from './student-t';

/** Options of {@link removeOutliers} and {@link tTestBounds}. */
export interface TTestOptions {
  /** The two-sided significance level. The default is 0.01. */
  alpha?: number;
  /** Whether to repeat the test on the remaining values until it removes none. The default is true. */
  repeat?: boolean;
}

/** A signal's range. */
export interface Bounds {
  low: number;
  high: number;
}

const MIN_VALUE_COUNT = 3;

/** T_p(n) of equations 16 and 17. */
function computeCriticalValue(count: number, alpha: number): number {
  return Math.sqrt(count / (count - 1)) * computeStudentTCriticalValue(alpha / 2, count - 2);
}

/** Keeps each value that lies within the bounds set by all the others. */
function removeOutliersOnce(values: Float64Array, alpha: number): Float64Array {
  const count = values.length;
  const center = mean(values);
  const critical = computeCriticalValue(count, alpha);
  // Leaving a value out moves the mean and the deviation by known amounts, so one limit applies to all values.
  const inflation = count / (count - 1);
  const sumOfSquares = (count - 1) * standardDeviation(values) ** 2;
  const limit = critical * Math.sqrt(sumOfSquares / (inflation * (inflation * (count - 2) + critical ** 2)));
  const retained = new Float64Array(count);
  let retainedCount = 0;
  for (const value of values) if (Math.abs(value - center) <= limit) retained[retainedCount++] = value;
  return retained.subarray(0, retainedCount);
}

function findInliers(functionName: string, input: Array1d, options?: TTestOptions) {
  const { alpha, repeat } = readOptions(functionName, options, {
    alpha: rule.number({ above: 0, below: 1 }).default(0.01),
    repeat: rule.boolean().default(true),
  });
  const { data } = toDense(functionName, 'values', input, { rank: 1, values: 'missing' });
  let inliers: Float64Array = data.filter((value) => !Number.isNaN(value));
  if (inliers.length < MIN_VALUE_COUNT) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `values must have at least ${MIN_VALUE_COUNT} numbers, got ${inliers.length}`,
    );
  }
  do {
    const retained = removeOutliersOnce(inliers, alpha);
    if (retained.length === inliers.length || retained.length < MIN_VALUE_COUNT) break;
    inliers = retained;
  } while (repeat);
  return { inliers, alpha };
}

/**
 * Removes the values that fail the t-test of equations 16 and 17.
 *
 * @param values [count] numbers. NaN is dropped.
 * @returns The remaining values, in their order.
 * @throws `INSUFFICIENT_DATA` with fewer than 3 numbers; `NON_FINITE` for an infinite value.
 */
export function removeOutliers(values: Array1d, options?: TTestOptions): Float64Array {
  return findInliers('removeOutliers', values, options).inliers.slice();
}

/**
 * Computes the bounds of equations 16 and 17, after {@link removeOutliers}.
 *
 * @param values [count] numbers. NaN is dropped.
 * @throws `INSUFFICIENT_DATA` with fewer than 3 numbers; `NON_FINITE` for an infinite value.
 */
export function tTestBounds(values: Array1d, options?: TTestOptions): Bounds {
  const { inliers, alpha } = findInliers('tTestBounds', values, options);
  const halfWidth = standardDeviation(inliers) * computeCriticalValue(inliers.length, alpha);
  const center = mean(inliers);
  return { low: center - halfWidth, high: center + halfWidth };
}
