import type { BatchNormAttributes, FusedInputs, FusedOutputs } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import {
  writeBatchNormArguments,
  writeGainsArguments,
  writeMomentsArguments,
  writeSlabs,
} from '../generated/kernels';
import type { KernelContext, Workload } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { roundUp } from './blocking';
import { computeRowLayout, type RowLayout } from './rows';

/** Writes the `Slabs` of assembly/batch-norm.ts, and returns them with the workload that merges their sums. */
export function allocateSlabSums(
  context: KernelContext,
  { rowCount, columnCount, slabRowCount, slabWorkload }: RowLayout,
): { slabs: Address; mergeWorkload: Workload } {
  const paddedLength = roundUp(columnCount, 16);
  const sums = context.allocateTemporary(2 * slabWorkload.itemCount * paddedLength);
  return {
    slabs: writeSlabs(context.arena, {
      rowCount,
      channelCount: columnCount,
      slabRowCount,
      sums,
      sumStride: 4 * paddedLength,
    }),
    mergeWorkload: { itemCount: columnCount, cycleCount: 4 * slabWorkload.itemCount * columnCount },
  };
}

/** Returns the address of `scale / sqrt(variance + epsilon)`. */
export function computeGains(
  context: KernelContext,
  scale: tf.TensorInfo,
  variance: tf.TensorInfo,
  epsilon: number,
): Address {
  const [channelCount] = scale.shape;
  const gain = context.allocateTemporary(channelCount);
  const args = {
    channelCount,
    scale: context.getAddress(scale),
    variance: context.getAddress(variance),
    epsilon,
    gain,
  };
  context.runJob(
    context.exports.computeGains,
    { itemCount: 1, cycleCount: 0 },
    writeGainsArguments(context.arena, args),
  );
  return gain;
}

function computeMoments(context: KernelContext, x: tf.TensorInfo, layout: RowLayout): tf.TensorInfo[] {
  const { slabs, mergeWorkload } = allocateSlabSums(context, layout);
  const [mean, variance] = [
    context.createOutput([layout.columnCount]),
    context.createOutput([layout.columnCount]),
  ];
  const args = writeMomentsArguments(context.arena, {
    slabs,
    x: context.getAddress(x),
    mean: mean.address,
    variance: variance.address,
  });
  context.runJob(context.exports.sumMoments, layout.slabWorkload, args);
  context.runJob(context.exports.mergeMomentSums, mergeWorkload, args);
  return [mean, variance];
}

/**
 * Computes `MiBatchNorm` of `@mi/tfjs-common`.
 * @throws SHAPE_MISMATCH if a per-channel input or the residual does not match `x`.
 */
export function computeBatchNorm(
  context: KernelContext,
  inputs: FusedInputs<'MiBatchNorm', tf.TensorInfo>,
  { epsilon, relu }: BatchNormAttributes,
): FusedOutputs<'MiBatchNorm', tf.TensorInfo> {
  const { x, scale, offset, residual } = inputs;
  const layout = computeRowLayout(x);
  context.assertShapes({ scale, offset, mean: inputs.mean, variance: inputs.variance }, [layout.columnCount]);
  context.assertShapes({ residual }, x.shape);
  const [mean, variance] =
    inputs.mean && inputs.variance
      ? [context.createAlias(inputs.mean), context.createAlias(inputs.variance)]
      : computeMoments(context, x, layout);
  const gain = computeGains(context, scale, variance, epsilon);
  const y = context.createOutput(x.shape);
  context.runJob(
    context.exports.normalizeBatch,
    layout.rowWorkload,
    writeBatchNormArguments(context.arena, {
      channelCount: layout.columnCount,
      x: context.getAddress(x),
      mean: context.getAddress(mean),
      gain,
      offset: context.getAddress(offset),
      residual: context.getAddress(residual),
      relu,
      y: y.address,
    }),
  );
  return [y, mean, variance];
}
