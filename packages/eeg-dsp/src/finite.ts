import { checkFinite, type Dense, toDense } from '@mi/core';

/** Returns whether every value is finite. It relies on 0 × x being NaN exactly when x is NaN or infinite. */
export function isAllFinite(row: Float64Array): boolean {
  let sum0 = 0;
  let sum1 = 0;
  let sum2 = 0;
  let sum3 = 0;
  let index = 0;
  for (; index + 3 < row.length; index += 4) {
    sum0 += 0 * row[index];
    sum1 += 0 * row[index + 1];
    sum2 += 0 * row[index + 2];
    sum3 += 0 * row[index + 3];
  }
  for (; index < row.length; index++) sum0 += 0 * row[index];
  return sum0 + sum1 + sum2 + sum3 === 0;
}

/**
 * Converts the argument `name` as `toDense` does, with a faster finiteness scan for large arrays.
 *
 * @throws `SHAPE_MISMATCH` for another rank; `NON_FINITE`, naming the first such entry.
 */
export function toFiniteDense(
  functionName: string,
  name: string,
  input: unknown,
  rank: number | number[],
): Dense {
  const dense = toDense(functionName, name, input, { rank, values: 'any' });
  if (!isAllFinite(dense.data)) checkFinite(functionName, name, dense);
  return dense;
}
