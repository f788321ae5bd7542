import { countElements, type Dense, toTypedDense } from '@mi/core';

/** Returns a row-major array whose axis i is axis `axes[i]` of the input. */
export function transposeArray({ data, shape }: Dense<Float32Array>, axes: number[]): Dense<Float32Array> {
  const view = {
    data,
    shape: axes.map((axis) => shape[axis]),
    stride: axes.map((axis) => countElements(shape.slice(axis + 1))),
  };
  return toTypedDense(Float32Array, 'transposeArray', 'array', view, { rank: axes.length, values: 'any' });
}
