import { computeStrides } from '@mi/tfjs-common';
import type { ProgramBuilder } from '../program/builder';
import { type Operand, reshapeOperand } from '../program/operand';
import { emitElementwise } from './elementwise';
import type { View } from './view';

/** Returns the part of `operand` that starts at the coordinates `begin`. */
export function createSliceView(operand: Operand, begin: readonly number[]): View {
  const strides = computeStrides(operand.shape);
  return {
    operand,
    strides,
    offset: begin.reduce((offset, start, axis) => offset + start * strides[axis], 0),
  };
}

/** Copies the elements of `view` over the iteration space `shape` into a new tensor. */
export function emitCopy(builder: ProgramBuilder, label: string, view: View, shape: number[]): Operand {
  return emitElementwise(builder, {
    label,
    shape,
    inputs: { x: view },
    dtype: view.operand.dtype,
    expression: 'x',
  });
}

/** Permutes the axes of `x`, without a copy if only axes of size 1 move. */
export function emitTranspose(builder: ProgramBuilder, x: Operand, permutation: number[]): Operand {
  const shape = permutation.map((axis) => x.shape[axis]);
  const movedAxes = permutation.filter((axis) => x.shape[axis] !== 1);
  if (movedAxes.every((axis, index) => index === 0 || axis > movedAxes[index - 1]))
    return reshapeOperand(x, shape);
  const strides = computeStrides(x.shape);
  const view = { operand: x, strides: permutation.map((axis) => strides[axis]), offset: 0 };
  return builder.memoize(['transpose', x, permutation], () => emitCopy(builder, 'Transpose', view, shape));
}
