import { countElements, sum } from '@mi/core';
import { assertPermutation, assertSliceBounds, computeStrides, isNonNegativeInteger } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { writeElementwise } from '../compute/elementwise';
import { createSliceView, emitCopy, emitTranspose } from '../compute/layout';
import type { ProgramBuilder } from '../program/builder';
import { type Operand, reshapeOperand } from '../program/operand';
import { emitFill } from './arithmetic';
import type { Inputs, KernelTable } from './kernel';

function resolveAxis(axis: number, rank: number): number {
  return tf.util.parseAxisParam(axis, new Array(rank))[0];
}

function emitSlice(builder: ProgramBuilder, x: Operand, begin: number[], shape: number[]): Operand {
  assertSliceBounds('Slice', x.shape, begin, shape);
  return tf.util.arraysEqual(shape, x.shape)
    ? x
    : emitCopy(builder, 'Slice', createSliceView(x, begin), shape);
}

function writeSlice(
  builder: ProgramBuilder,
  label: string,
  destination: Operand,
  begin: number[],
  x: Operand,
): void {
  writeElementwise(builder, createSliceView(destination, begin), {
    label,
    shape: x.shape,
    inputs: { x },
    expression: 'x',
  });
}

/** Returns the coordinates at which consecutive parts of the given sizes start along `axis`. */
function computePartOrigins(sizes: number[], axis: number, rank: number): number[][] {
  let end = 0;
  return sizes.map((size) => {
    end += size;
    return new Array<number>(rank).fill(0).with(axis, end - size);
  });
}

function emitSplit(builder: ProgramBuilder, x: Operand, sizes: number[], axis: number): Operand[] {
  const origins = computePartOrigins(sizes, axis, x.shape.length);
  return sizes.map((size, index) => emitSlice(builder, x, origins[index], x.shape.with(axis, size)));
}

function emitConcat(builder: ProgramBuilder, parts: Operand[], axis: number): Operand | undefined {
  const [{ shape, dtype }] = parts;
  if (parts.some((part) => part.dtype !== dtype)) return undefined;
  tf.backend_util.assertParamsConsistent(
    parts.map((part) => part.shape),
    axis,
  );
  const sizes = parts.map((part) => part.shape[axis]);
  const result = builder.allocate(shape.with(axis, sum(sizes)), dtype);
  for (const [index, origin] of computePartOrigins(sizes, axis, shape.length).entries())
    writeSlice(builder, 'Concat', result, origin, parts[index]);
  return result;
}

function insertAxis(x: Operand, axis: number): Operand {
  return reshapeOperand(x, x.shape.toSpliced(resolveAxis(axis, x.shape.length + 1), 0, 1));
}

function emitPad(
  builder: ProgramBuilder,
  { x }: Inputs<'x'>,
  { paddings, constantValue }: tf.PadV2Attrs,
): Operand | undefined {
  if (paddings.length !== x.shape.length || !paddings.flat().every(isNonNegativeInteger)) return undefined;
  if (paddings.flat().every((size) => size === 0)) return x;
  const result = emitFill(
    builder,
    x.shape.map((size, axis) => size + sum(paddings[axis])),
    constantValue,
    x.dtype,
  );
  writeSlice(
    builder,
    'Pad',
    result,
    paddings.map(([before]) => before),
    x,
  );
  return result;
}

function emitTile(builder: ProgramBuilder, { x }: Inputs<'x'>, { reps }: tf.TileAttrs): Operand {
  const view = { operand: x, strides: computeStrides(x.shape).flatMap((stride) => [0, stride]), offset: 0 };
  const tiled = emitCopy(
    builder,
    'Tile',
    view,
    x.shape.flatMap((size, axis) => [reps[axis], size]),
  );
  return reshapeOperand(
    tiled,
    x.shape.map((size, axis) => size * reps[axis]),
  );
}

/** Kernels that only change the shape. The backend runs them without uploading their input. */
export const reshapingKernels: Record<string, (shape: number[], attributes: never) => number[]> = {
  Identity: (shape) => shape,
  Reshape(shape, attributes: tf.ReshapeAttrs) {
    const newShape = tf.util.inferFromImplicitShape(attributes.shape, countElements(shape));
    tf.util.assert(
      countElements(newShape) === countElements(shape),
      () => `cannot reshape [${shape}] to [${newShape}]`,
    );
    return newShape;
  },
};

/** The kernels that copy or reinterpret elements without arithmetic. */
export const layoutKernels: KernelTable = {
  Concat: (builder, parts: Operand[], { axis }: tf.ConcatAttrs) =>
    emitConcat(builder, parts, resolveAxis(axis, parts[0].shape.length)),
  ExpandDims: (_, { input }: Inputs<'input'>, { dim }: tf.ExpandDimsAttrs) => insertAxis(input, dim),
  Identity: (_, { x }: Inputs<'x'>) => x,
  Pack: (builder, parts: Operand[], { axis }: tf.PackAttrs) =>
    emitConcat(
      builder,
      parts.map((part) => insertAxis(part, axis)),
      resolveAxis(axis, parts[0].shape.length + 1),
    ),
  PadV2: emitPad,
  Reshape: (_, { x }: Inputs<'x'>, attributes: never) =>
    reshapeOperand(x, reshapingKernels.Reshape(x.shape, attributes)),
  Slice(builder, { x }: Inputs<'x'>, attributes: tf.SliceAttrs) {
    const tensor = { shape: x.shape } as tf.Tensor;
    const [begin, size] = tf.slice_util.parseSliceParams(tensor, attributes.begin, attributes.size);
    tf.slice_util.assertParamsValid(tensor, begin, size);
    return emitSlice(builder, x, begin, size);
  },
  SplitV(builder, { x }: Inputs<'x'>, attributes: tf.SplitVAttrs) {
    const axis = resolveAxis(attributes.axis, x.shape.length);
    const sizes = tf.backend_util.prepareSplitSize(
      { shape: x.shape } as tf.Tensor,
      attributes.numOrSizeSplits,
      axis,
    );
    return emitSplit(builder, x, sizes, axis);
  },
  Tile: emitTile,
  Transpose(builder, { x }: Inputs<'x'>, { perm }: tf.TransposeAttrs) {
    assertPermutation('Transpose', x.shape, perm);
    return emitTranspose(builder, x, perm);
  },
  Unpack(builder, { value }: Inputs<'value'>, attributes: tf.UnpackAttrs) {
    const axis = resolveAxis(attributes.axis, value.shape.length);
    const parts = emitSplit(builder, value, new Array(value.shape[axis]).fill(1), axis);
    return parts.map((part) => reshapeOperand(part, value.shape.toSpliced(axis, 1)));
  },
};
