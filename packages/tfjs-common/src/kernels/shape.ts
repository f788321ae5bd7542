import { MiError } from '@mi/core';

/**
 * Checks the shape of one kernel input.
 * @param kernelName Prefix of the error message.
 * @param inputName Name of the input in the error message.
 * @throws SHAPE_MISMATCH if `shape` differs from `expectedShape`.
 */
export function assertShape(
  kernelName: string,
  inputName: string,
  shape: readonly number[],
  expectedShape: readonly number[],
): void {
  if (shape.length === expectedShape.length && shape.every((size, axis) => size === expectedShape[axis]))
    return;
  const message = `${inputName} must have shape [${expectedShape}], got [${shape}]`;
  throw new MiError('SHAPE_MISMATCH', kernelName, message);
}

/**
 * Checks that several kernel inputs have one shape.
 * @param tensors Inputs by name; undefined entries are skipped.
 * @throws SHAPE_MISMATCH naming the first input whose shape differs from `expectedShape`.
 */
export function assertShapes(
  kernelName: string,
  tensors: Record<string, { shape: readonly number[] } | undefined>,
  expectedShape: readonly number[],
): void {
  for (const name in tensors)
    if (tensors[name]) assertShape(kernelName, name, tensors[name].shape, expectedShape);
}

/** Returns whether `value` is a valid size or index. */
export function isNonNegativeInteger(value: number): boolean {
  return Number.isInteger(value) && value >= 0;
}

/** Returns the row-major strides of `shape`, in elements. */
export function computeStrides(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 2; axis >= 0; axis--) strides[axis] = strides[axis + 1] * shape[axis + 1];
  return strides;
}

/**
 * Checks the shape of a tensor that a kernel is about to allocate.
 * @throws SHAPE_MISMATCH if a size is negative or not an integer.
 */
export function assertOutputShape(kernelName: string, shape: readonly number[]): void {
  if (shape.every(isNonNegativeInteger)) return;
  throw new MiError(
    'SHAPE_MISMATCH',
    kernelName,
    `output shape must be non-negative integers, got [${shape}]`,
  );
}

/**
 * Checks a slice of a tensor of `shape`. TensorFlow.js's own check accepts a negative `begin`.
 * @throws SHAPE_MISMATCH if the slice is not inside the tensor.
 */
export function assertSliceBounds(
  kernelName: string,
  shape: readonly number[],
  begin: readonly number[],
  size: readonly number[],
): void {
  if (shape.every((length, axis) => isNonNegativeInteger(begin[axis]) && begin[axis] + size[axis] <= length))
    return;
  const message = `slice with begin [${begin}] and size [${size}] exceeds shape [${shape}]`;
  throw new MiError('SHAPE_MISMATCH', kernelName, message);
}

/**
 * Checks the axis order of a transpose. TensorFlow.js checks only its length and the range of each axis.
 * @throws SHAPE_MISMATCH if `permutation` repeats an axis.
 */
export function assertPermutation(
  kernelName: string,
  shape: readonly number[],
  permutation: readonly number[],
): void {
  if (new Set(permutation).size === shape.length) return;
  const message = `perm [${permutation}] is not a permutation of the axes of shape [${shape}]`;
  throw new MiError('SHAPE_MISMATCH', kernelName, message);
}
