import { countElements } from '@mi/core';
import type { WindowAxis, WindowInfo } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { writeAxis, writeGeometry } from '../generated/kernels';
import type { KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';

/** A window over [batch, depth, height, width, channels]. Every convolution and pooling is converted to this form. */
export interface Geometry {
  batchSize: number;
  inputChannelCount: number;
  outputChannelCount: number;
  axes: [depth: WindowAxis, height: WindowAxis, width: WindowAxis];
}

/** TensorFlow.js's description of a convolution or pooling. */
export type StockWindowInfo = tf.backend_util.Conv2DInfo | tf.backend_util.Conv3DInfo;

type RoundingMode = 'floor' | 'ceil' | 'round';

/** Returns an axis of `size` along which the window does not slide. */
export function createPointwiseAxis(size: number): WindowAxis {
  return { inputSize: size, outputSize: size, filterSize: 1, stride: 1, dilation: 1, padBefore: 0 };
}

/** Returns whether each output along the axis reads only the input at its own index. */
export function isPointwiseAxis({
  inputSize,
  outputSize,
  filterSize,
  stride,
  padBefore,
}: WindowAxis): boolean {
  return filterSize === 1 && padBefore === 0 && inputSize === outputSize && (stride === 1 || inputSize === 1);
}

/** Converts up to three axes to exactly three. Adjacent pointwise axes are merged, and leading ones join the batch. */
export function createGeometry({
  batchSize,
  inputChannelCount,
  outputChannelCount,
  axes: windowAxes,
}: Omit<WindowInfo, 'outputShape'>): Geometry {
  const axes: WindowAxis[] = [];
  for (const axis of windowAxes) {
    const previous = axes.at(-1);
    if (!isPointwiseAxis(axis)) axes.push(axis);
    else if (previous === undefined) batchSize *= axis.inputSize;
    else if (isPointwiseAxis(previous))
      axes[axes.length - 1] = createPointwiseAxis(previous.inputSize * axis.inputSize);
    else if (axis.inputSize > 1) axes.push(createPointwiseAxis(axis.inputSize));
  }
  while (axes.length < 3) axes.unshift(createPointwiseAxis(1));
  return { batchSize, inputChannelCount, outputChannelCount, axes: axes as Geometry['axes'] };
}

/**
 * Returns the description whose output has the shape of `dy`, or undefined. TensorFlow.js does not pass the forward
 * pass's `dimRoundingMode` to gradient kernels.
 */
export function findInfoForGradient<Info extends StockWindowInfo>(
  dy: tf.TensorInfo,
  computeInfo: (dimRoundingMode: RoundingMode) => Info,
): Info | undefined {
  const modes: RoundingMode[] = ['floor', 'ceil', 'round'];
  return modes
    .values()
    .map(computeInfo)
    .find(({ outShape }) => tf.util.arraysEqual(outShape, dy.shape));
}

/** Converts TensorFlow.js's description of a convolution or pooling. */
export function convertStockInfo(info: StockWindowInfo): Geometry {
  const axes = [
    {
      inputSize: info.inHeight,
      outputSize: info.outHeight,
      filterSize: info.filterHeight,
      stride: info.strideHeight,
      dilation: info.dilationHeight,
      padBefore: info.padInfo.top,
    },
    {
      inputSize: info.inWidth,
      outputSize: info.outWidth,
      filterSize: info.filterWidth,
      stride: info.strideWidth,
      dilation: info.dilationWidth,
      padBefore: info.padInfo.left,
    },
  ];
  if ('inDepth' in info) {
    axes.unshift({
      inputSize: info.inDepth,
      outputSize: info.outDepth,
      filterSize: info.filterDepth,
      stride: info.strideDepth,
      dilation: info.dilationDepth,
      padBefore: info.padInfo.front,
    });
  }
  return createGeometry({
    batchSize: info.batchSize,
    inputChannelCount: info.inChannels,
    outputChannelCount: info.outChannels,
    axes,
  });
}

/** Returns the convolution that maps the gradient of the output to that of the input. Every stride must be 1. */
export function transposeGeometry({
  batchSize,
  inputChannelCount,
  outputChannelCount,
  axes,
}: Geometry): Geometry {
  const transposedAxes = axes.map((axis) => ({
    ...axis,
    inputSize: axis.outputSize,
    outputSize: axis.inputSize,
    padBefore: (axis.filterSize - 1) * axis.dilation - axis.padBefore,
  }));
  return {
    batchSize,
    inputChannelCount: outputChannelCount,
    outputChannelCount: inputChannelCount,
    axes: transposedAxes as Geometry['axes'],
  };
}

/** Returns the number of taps in the filter. */
export function countTaps({ axes }: Geometry): number {
  return countElements(axes.map(({ filterSize }) => filterSize));
}

/** Returns the number of output pixels in the whole batch. */
export function countOutputPixels({ batchSize, axes }: Geometry): number {
  return batchSize * countElements(axes.map(({ outputSize }) => outputSize));
}

/** Copies `geometry` into the job arguments, and returns its address. */
export function encodeGeometry(
  { arena }: KernelContext,
  { batchSize, inputChannelCount, outputChannelCount, axes }: Geometry,
): Address {
  const [depth, height, width] = axes.map((axis) => writeAxis(arena, axis));
  return writeGeometry(arena, { batchSize, inputChannelCount, outputChannelCount, depth, height, width });
}
