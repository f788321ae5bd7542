import { expect } from 'vitest';
import { type ErrorCode, getShape, isList, isStrided, toDense } from '../packages/core/src';

/**
 * The quantity that `tolerance` multiplies: 1 (`'absolute'`), each expected magnitude but at least 1 (`'element'`),
 * or the largest finite expected magnitude (`'peak'`).
 */
export type ToleranceScale = 'absolute' | 'element' | 'peak';

export interface CloseOptions {
  tolerance?: number;
  scale?: ToleranceScale;
  /** Prefix of the assertion message. */
  label?: string;
}

function flattenValues(array: unknown): ArrayLike<number> {
  if (!isList(array) && !isStrided(array)) return [array as number];
  return toDense('expectClose', 'array', array, { rank: getShape(array).length, values: 'any' }).data;
}

/** Returns the largest scaled difference. A non-finite value must match exactly, or the result is NaN or Infinity. */
export function computeMaxError(actual: unknown, expected: unknown, scale: ToleranceScale): number {
  const actualValues = flattenValues(actual);
  const expectedValues = flattenValues(expected);
  let maxError = 0;
  let peak = 0;
  for (let index = 0; index < expectedValues.length; index++) {
    const magnitude = Math.abs(expectedValues[index]);
    if (Number.isFinite(magnitude)) peak = Math.max(peak, magnitude);
    if (Object.is(actualValues[index], expectedValues[index])) continue;
    const error = Math.abs(actualValues[index] - expectedValues[index]);
    maxError = Math.max(maxError, scale === 'element' ? error / Math.max(1, magnitude) : error);
  }
  return scale === 'peak' && maxError !== 0 ? maxError / peak : maxError;
}

/** Asserts that numbers, nested arrays, typed arrays or ndarrays have the same shape and agree within `tolerance`. */
export function expectClose(
  actual: unknown,
  expected: unknown,
  { tolerance = 1e-9, scale = 'element', label }: CloseOptions = {},
): void {
  expect(getShape(actual), label).toEqual(getShape(expected));
  expect(computeMaxError(actual, expected, scale), label).toBeLessThanOrEqual(tolerance);
}

/** An asymmetric matcher for a `MiError`, for use with `toThrow`. A string `message` is matched as a substring. */
export function matchMiError(code: ErrorCode, message: string | RegExp = '') {
  const matchMessage = typeof message === 'string' ? expect.stringContaining : expect.stringMatching;
  return expect.objectContaining({ code, message: matchMessage.call(expect, message as string) });
}
