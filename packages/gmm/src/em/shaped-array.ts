import { MiError, toDense } from '@mi/core';

/**
 * Validates the argument `name` of `functionName` and returns a row-major copy.
 *
 * @throws `SHAPE_MISMATCH` unless `input` has `shape`; `NON_FINITE` for NaN or an infinite entry.
 */
export function readArrayOfShape(
  functionName: string,
  name: string,
  input: unknown,
  shape: readonly number[],
): Float64Array {
  const dense = toDense(functionName, name, input, { rank: shape.length });
  if (shape.every((length, axis) => length === dense.shape[axis])) return dense.data.slice();
  const message = `${name} must have shape [${shape.join(', ')}], got [${dense.shape.join(', ')}]`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}
