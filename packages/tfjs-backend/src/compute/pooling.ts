import * as tf from '@tensorflow/tfjs';
import { writePoolingArguments, writePoolingGradientArguments } from '../generated/kernels';
import type { HeapTensor, KernelContext, Workload } from '../runtime/kernel-context';
import {
  convertStockInfo,
  countOutputPixels,
  countTaps,
  encodeGeometry,
  type Geometry,
  type StockWindowInfo,
} from './geometry';

/** A max or average pooling with validated shapes. */
export interface Pooling {
  isAverage: boolean;
  geometry: Geometry;
  outputShape: number[];
}

/** The attributes of the stock 2-D and 3-D poolings. */
export type StockPoolAttributes = tf.MaxPoolAttrs & tf.MaxPool3DAttrs;

/** Describes a stock 2-D or 3-D pooling of `x`. */
export function computeStockPoolInfo(
  { shape }: tf.TensorInfo,
  { filterSize, strides, pad, dimRoundingMode }: StockPoolAttributes,
): StockWindowInfo {
  const { computePool2DInfo, computePool3DInfo } = tf.backend_util;
  return shape.length === 4
    ? computePool2DInfo(
        shape as [number, number, number, number],
        filterSize,
        strides,
        1,
        pad,
        dimRoundingMode,
      )
    : computePool3DInfo(
        shape as [number, number, number, number, number],
        filterSize,
        strides,
        1,
        pad,
        dimRoundingMode,
      );
}

/** Converts a stock description. Returns undefined if there is none, or if the output is empty. */
export function convertStockPooling(isAverage: boolean, info?: StockWindowInfo): Pooling | undefined {
  if (!info?.outShape.every((size) => size > 0)) return undefined;
  return { isAverage, geometry: convertStockInfo(info), outputShape: info.outShape };
}

function createWorkload(geometry: Geometry, itemCount: number): Workload {
  const tapCount = countTaps(geometry);
  const cycleCount = countOutputPixels(geometry) * tapCount * (geometry.inputChannelCount / 3 + 4);
  return { itemCount, cycleCount, scratchBytes: 8 * tapCount };
}

/** Pools `x`. Padding is ignored. */
export function computePooling(
  context: KernelContext,
  { isAverage, geometry, outputShape }: Pooling,
  x: tf.TensorInfo,
): HeapTensor {
  const [depth, height] = geometry.axes;
  const y = context.createOutput(outputShape);
  context.runJob(
    context.exports.computePooling,
    createWorkload(geometry, geometry.batchSize * depth.outputSize * height.outputSize),
    writePoolingArguments(context.arena, {
      geometry: encodeGeometry(context, geometry),
      isAverage,
      x: context.getAddress(x),
      y: y.address,
    }),
  );
  return y;
}

/**
 * Computes the gradient of a pooling's input `x`. A max pooling's output `y` is recomputed if it is missing.
 * @throws SHAPE_MISMATCH if `dy` or `y` is not the shape of the output.
 */
export function computePoolingGradient(
  context: KernelContext,
  pooling: Pooling,
  x: tf.TensorInfo,
  dy: tf.TensorInfo,
  y?: tf.TensorInfo,
): HeapTensor {
  const { isAverage, geometry, outputShape } = pooling;
  context.assertShapes({ dy, y }, outputShape);
  const maximaAddress = isAverage ? 0 : context.getAddress(y ?? computePooling(context, pooling, x));
  const dx = context.createOutput(x.shape);
  context.runJob(
    context.exports.computePoolingGradient,
    createWorkload(geometry, geometry.batchSize),
    writePoolingGradientArguments(context.arena, {
      geometry: encodeGeometry(context, geometry),
      isAverage,
      x: context.getAddress(x),
      y: maximaAddress,
      dy: context.getAddress(dy),
      dx: dx.address,
    }),
  );
  return dx;
}
