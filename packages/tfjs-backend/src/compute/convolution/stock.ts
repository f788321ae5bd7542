// Adapts the stock convolution kernels, with their padding modes and data formats, to a `Geometry`.
import * as tf from '@tensorflow/tfjs';
import type { Inputs } from '../../runtime/define-kernel';
import type { KernelContext } from '../../runtime/kernel-context';
import type { Address } from '../../runtime/tensor-data';
import { convertStockInfo, findInfoForGradient, type StockWindowInfo } from '../geometry';
import type { Epilogue } from '../products';
import { transposeTensor } from '../strided';
import { computeConvolution, computeFilterGradient, computeInputGradient } from './index';

type InfoFactory = (dimRoundingMode: tf.Conv2DAttrs['dimRoundingMode']) => StockWindowInfo;
type Shape4d = [number, number, number, number];
type Shape5d = [number, number, number, number, number];

/** Describes a stock 2-D convolution. */
export function computeConv2dInfo(
  inputShape: number[],
  filterShape: number[],
  attributes: Omit<tf.Conv2DAttrs, 'dilations'> & Partial<tf.Conv2DAttrs>,
): StockWindowInfo {
  const { strides, dilations = 1, pad, dimRoundingMode, dataFormat } = attributes;
  const format = tf.backend_util.convertConv2DDataFormat(dataFormat);
  return tf.backend_util.computeConv2DInfo(
    inputShape as Shape4d,
    filterShape as Shape4d,
    strides,
    dilations,
    pad,
    dimRoundingMode,
    false,
    format,
  );
}

/** Describes a stock 3-D convolution. */
export function computeConv3dInfo(
  inputShape: number[],
  filterShape: number[],
  { strides, dilations = 1, pad }: Pick<tf.Conv3DAttrs, 'strides' | 'pad'> & Partial<tf.Conv3DAttrs>,
): StockWindowInfo {
  return tf.backend_util.computeConv3DInfo(
    inputShape as Shape5d,
    filterShape as Shape5d,
    strides,
    dilations,
    pad,
  );
}

/** Returns the address of `images` with their channels last. */
function getChannelsLastAddress(
  context: KernelContext,
  { dataFormat }: StockWindowInfo,
  images: tf.TensorInfo,
): Address {
  return context.getAddress(
    dataFormat === 'channelsFirst' ? transposeTensor(context, images, [0, 2, 3, 1]) : images,
  );
}

/** Creates a tensor of `shape`, which `write` fills with its channels last. */
function createFromChannelsLast(
  context: KernelContext,
  { dataFormat }: StockWindowInfo,
  shape: number[],
  write: (address: Address) => void,
): tf.TensorInfo {
  const isChannelsFirst = dataFormat === 'channelsFirst';
  const y = context.createOutput(isChannelsFirst ? [shape[0], ...shape.slice(2), shape[1]] : shape);
  write(y.address);
  return isChannelsFirst ? transposeTensor(context, y, [0, 3, 1, 2]) : y;
}

/** Computes a stock convolution. Returns undefined if its output is empty. */
export function computeStockConvolution(
  context: KernelContext,
  info: StockWindowInfo,
  { x, filter }: Inputs<'x' | 'filter'>,
  epilogue?: Epilogue,
): tf.TensorInfo | undefined {
  if (info.outShape.some((size) => size <= 0)) return undefined;
  context.assertShapes({ x }, info.inShape);
  const operands = {
    x: getChannelsLastAddress(context, info, x),
    filter: context.getAddress(filter),
    epilogue,
  };
  return createFromChannelsLast(context, info, info.outShape, (y) =>
    computeConvolution(context, convertStockInfo(info), { ...operands, y }),
  );
}

/**
 * Computes the gradient of a stock convolution's input. Returns undefined if `dy` is not the shape of its output, which
 * transposed convolutions allow.
 */
export function computeStockInputGradient(
  context: KernelContext,
  { dy, filter }: Inputs<'dy' | 'filter'>,
  computeInfo: InfoFactory,
): tf.TensorInfo | undefined {
  const info = findInfoForGradient(dy, computeInfo);
  if (info === undefined) return undefined;
  const operands = { dy: getChannelsLastAddress(context, info, dy), filter: context.getAddress(filter) };
  return createFromChannelsLast(context, info, info.inShape, (dx) =>
    computeInputGradient(context, convertStockInfo(info), { ...operands, dx }),
  );
}

/** Computes the gradient of a stock convolution's filter. Returns undefined if `dy` is not the shape of its output. */
export function computeStockFilterGradient(
  context: KernelContext,
  { x, dy }: Inputs<'x' | 'dy'>,
  computeInfo: InfoFactory,
): tf.TensorInfo | undefined {
  const info = findInfoForGradient(dy, computeInfo);
  if (info === undefined) return undefined;
  context.assertShapes({ x }, info.inShape);
  const dFilter = context.createOutput(info.filterShape);
  computeFilterGradient(context, convertStockInfo(info), {
    x: getChannelsLastAddress(context, info, x),
    dy: getChannelsLastAddress(context, info, dy),
    dFilter: dFilter.address,
  });
  return dFilter;
}
