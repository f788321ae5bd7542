import { countElements, sum } from '@mi/core';
import { assertPermutation, assertSliceBounds, computeStrides } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { writeStridedArguments, writeStridedAxis } from '../generated/kernels';
import type { HeapTensor, KernelContext } from '../runtime/kernel-context';
import type { Job } from '../runtime/tape';
import type { Address } from '../runtime/tensor-data';

/** Values in the heap, with strides that count elements. */
export interface View {
  address: Address;
  strides: readonly number[];
}

/** An axis with each operand's stride, in elements. */
interface LoopAxis {
  size: number;
  a: number;
  b: number;
  target: number;
}

const BLOCK_ELEMENT_COUNT = 4096;
const TRANSPOSED_BLOCK_COLUMN_COUNT = 64;

/** Returns a view of a dense array of `shape` that starts at the index `begin`. */
export function createDenseView(
  address: Address,
  shape: readonly number[],
  begin: readonly number[] = [],
): View {
  const strides = computeStrides(shape);
  return {
    address: begin.reduce((start, index, axis) => start + 4 * index * strides[axis], address),
    strides,
  };
}

/** Returns a view of a dense array of `shape`, repeated along its axes of size 1 and along new leading ones up to `rank`. */
export function createBroadcastView(address: Address, shape: readonly number[], rank: number): View {
  const strides = computeStrides(shape).map((stride, axis) => (shape[axis] === 1 ? 0 : stride));
  while (strides.length < rank) strides.unshift(0);
  return { address, strides };
}

/** Returns the index in `shape` that is `offset` along `axis` and 0 elsewhere. */
export function createAxisIndex(shape: readonly number[], axis: number, offset: number): number[] {
  return shape.map((_, index) => (index === axis ? offset : 0));
}

/** Returns at least two axes, innermost first, with adjacent ones merged wherever all three operands allow it. */
function mergeAxes(shape: readonly number[], a: View, b: View, target: View): LoopAxis[] {
  const axes: LoopAxis[] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const outer = { size: shape[axis], a: a.strides[axis], b: b.strides[axis], target: target.strides[axis] };
    const inner = axes.at(-1);
    if (
      inner &&
      outer.a === inner.a * inner.size &&
      outer.b === inner.b * inner.size &&
      outer.target === inner.target * inner.size
    )
      inner.size *= outer.size;
    else axes.push(outer);
  }
  while (axes.length < 2) axes.push({ size: 1, a: 0, b: 0, target: 1 });
  return axes;
}

/** Runs a kernel of assembly/strided.ts over `shape`. `operation` is a `BinaryOperation`, if the kernel takes one. */
export function runStridedJob(
  context: KernelContext,
  kernel: Job['kernel'],
  shape: readonly number[],
  a: View,
  b: View,
  target: View,
  operation = 0,
): void {
  const axes = mergeAxes(shape, a, b, target);
  const contiguousAxis = axes.findIndex((axis) => axis.a === 1);
  const isTranspose = contiguousAxis > 0 && axes[0].a > 1;
  if (isTranspose) axes.splice(1, 0, ...axes.splice(contiguousAxis, 1));
  const columnCount = Math.min(
    axes[0].size || 1,
    isTranspose ? TRANSPOSED_BLOCK_COLUMN_COUNT : BLOCK_ELEMENT_COUNT,
  );
  const blockSizes = [columnCount, Math.floor(BLOCK_ELEMENT_COUNT / columnCount)];
  let itemCount = 1;
  const columnAxisAddress = axes.reduceRight((next, axis, index) => {
    const blockSize = blockSizes[index] ?? 1;
    itemCount *= Math.ceil(axis.size / blockSize);
    return writeStridedAxis(context.arena, {
      size: axis.size,
      blockSize,
      aStride: 4 * axis.a,
      bStride: 4 * axis.b,
      targetStride: 4 * axis.target,
      next,
    });
  }, 0);
  context.runJob(
    kernel,
    { itemCount, cycleCount: countElements(shape) / 2 },
    writeStridedArguments(context.arena, {
      columnAxis: columnAxisAddress,
      operation,
      a: a.address,
      b: b.address,
      target: target.address,
    }),
  );
}

/** Copies an array of `shape` from `source` to `target`. */
export function copyView(context: KernelContext, shape: readonly number[], source: View, target: View): void {
  runStridedJob(context, context.exports.copyStrided, shape, source, source, target);
}

/** Sets an array of `shape` at `target` to `value`. */
export function fillView(
  context: KernelContext,
  shape: readonly number[],
  value: number,
  target: View,
): void {
  copyView(context, shape, createBroadcastView(context.writeFloats([value]), [], shape.length), target);
}

/** Creates a tensor of `shape` with the values of `source`. */
export function materializeView(context: KernelContext, shape: number[], source: View): HeapTensor {
  const y = context.createOutput(shape);
  copyView(context, shape, source, createDenseView(y.address, shape));
  return y;
}

/** Creates a tensor of `shape` in which every element is `value`. */
export function createFilledTensor(context: KernelContext, shape: number[], value: number): HeapTensor {
  const y = context.createOutput(shape);
  fillView(context, shape, value, createDenseView(y.address, shape));
  return y;
}

/**
 * Copies the part of `x` of `size` that starts at `begin`.
 * @throws SHAPE_MISMATCH if it exceeds `x`.
 */
export function sliceTensor(
  context: KernelContext,
  x: tf.TensorInfo,
  begin: number[],
  size: number[],
): HeapTensor {
  assertSliceBounds(context.kernelName, x.shape, begin, size);
  return materializeView(context, size, createDenseView(context.getAddress(x), x.shape, begin));
}

/**
 * Copies `x` with its axes in the order `permutation`.
 * @throws SHAPE_MISMATCH if `permutation` repeats an axis.
 */
export function transposeTensor(context: KernelContext, x: tf.TensorInfo, permutation: number[]): HeapTensor {
  assertPermutation(context.kernelName, x.shape, permutation);
  const strides = computeStrides(x.shape);
  const view = { address: context.getAddress(x), strides: permutation.map((axis) => strides[axis]) };
  return materializeView(
    context,
    permutation.map((axis) => x.shape[axis]),
    view,
  );
}

/** Concatenates `parts` along `axis`. TensorFlow.js throws if their other axes differ. */
export function concatenateTensors(context: KernelContext, parts: tf.TensorInfo[], axis: number): HeapTensor {
  const shapes = parts.map(({ shape }) => shape);
  tf.backend_util.assertParamsConsistent(shapes, axis);
  const y = context.createOutput(shapes[0].with(axis, sum(shapes.map((shape) => shape[axis]))));
  let offset = 0;
  for (const part of parts) {
    const target = createDenseView(y.address, y.shape, createAxisIndex(y.shape, axis, offset));
    copyView(context, part.shape, createDenseView(context.getAddress(part), part.shape), target);
    offset += part.shape[axis];
  }
  return y;
}
