import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { Reduction } from '../../assembly/operations';
import { writeReduceArguments } from '../generated/kernels';
import type { HeapTensor, KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { createDenseView, fillView } from './strided';

// Reducing each slab and then the slabs' results splits the work, and limits the rounding error of a long sum.
const SLAB_ROW_COUNT = 128;
const SLAB_ELEMENT_COUNT = 1024;
const BLOCK_COLUMN_COUNT = 1024;

function reduceMiddleAxis(
  context: KernelContext,
  reduction: Reduction,
  [outerSize, axisSize, innerSize]: number[],
  x: Address,
  y: Address,
): void {
  const slabSize = innerSize === 1 ? SLAB_ELEMENT_COUNT : SLAB_ROW_COUNT;
  const slabCount = Math.ceil(axisSize / slabSize);
  const target = slabCount > 1 ? context.allocateTemporary(outerSize * slabCount * innerSize) : y;
  context.runJob(
    context.exports.reduceSlabs,
    {
      itemCount: outerSize * slabCount * Math.ceil(innerSize / BLOCK_COLUMN_COUNT),
      cycleCount: (outerSize * axisSize * innerSize) / 3,
    },
    writeReduceArguments(context.arena, {
      reduction,
      axisSize,
      innerSize,
      slabSize,
      blockColumnCount: BLOCK_COLUMN_COUNT,
      x,
      y: target,
    }),
  );
  if (slabCount > 1) reduceMiddleAxis(context, reduction, [outerSize, slabCount, innerSize], target, y);
}

/** Reduces `x` over `axis`. Each run of adjacent axes is reduced in turn, so nothing is transposed. */
export function reduceTensor(
  context: KernelContext,
  reduction: Reduction,
  x: tf.TensorInfo,
  axis: number | number[],
  keepDims: boolean,
): HeapTensor {
  const axes = tf.util.parseAxisParam(axis, x.shape);
  let reduced = x;
  for (let start = 0, end = 0; start < x.shape.length; start = ++end) {
    while (axes.includes(end)) end++;
    const { shape } = reduced;
    const sizes = [shape.slice(0, start), shape.slice(start, end), shape.slice(end)].map(countElements);
    if (sizes[1] === 1) continue;
    const y = context.createOutput([...shape].fill(1, start, end));
    reduceMiddleAxis(context, reduction, sizes, context.getAddress(reduced), y.address);
    reduced = y;
  }
  return context.createAlias(
    reduced,
    keepDims ? reduced.shape : x.shape.filter((_, index) => !axes.includes(index)),
  );
}

/** Writes the sum of the rows of the matrix `x` to `y`. */
export function sumRows(
  context: KernelContext,
  rowCount: number,
  columnCount: number,
  x: Address,
  y: Address,
): void {
  if (rowCount > 0) reduceMiddleAxis(context, Reduction.Sum, [1, rowCount, columnCount], x, y);
  else fillView(context, [columnCount], 0, createDenseView(y, [columnCount]));
}

/** Lets `compute` write `partCount` consecutive arrays of `length` values, and writes their sum to `y`. */
export function sumPartialResults(
  context: KernelContext,
  partCount: number,
  length: number,
  y: Address,
  compute: (partialSums: Address) => void,
): void {
  const partialSums = partCount === 1 ? y : context.allocateTemporary(partCount * length);
  compute(partialSums);
  if (partCount !== 1) sumRows(context, partCount, length, partialSums, y);
}
