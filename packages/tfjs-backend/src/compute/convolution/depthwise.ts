import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { type DepthwiseArgumentsFields, writeDepthwiseArguments } from '../../generated/kernels';
import type { Inputs } from '../../runtime/define-kernel';
import type { KernelContext } from '../../runtime/kernel-context';
import type { Job } from '../../runtime/tape';
import type { Address } from '../../runtime/tensor-data';
import { convertStockInfo, countTaps, encodeGeometry, findInfoForGradient, type Geometry } from '../geometry';
import { sumPartialResults } from '../reduce';
import { copyView } from '../strided';

type Info = tf.backend_util.Conv2DInfo;
type Attributes = tf.DepthwiseConv2dNativeAttrs;
type Shape4d = [number, number, number, number];

const MAX_SLAB_COUNT = 64;

function computeDepthwiseInfo(
  inputShape: number[],
  filterShape: number[],
  { strides, dilations, pad, dimRoundingMode }: Attributes,
): Info {
  return tf.backend_util.computeConv2DInfo(
    inputShape as Shape4d,
    filterShape as Shape4d,
    strides,
    dilations ?? 1,
    pad,
    dimRoundingMode,
    true,
  );
}

function isSupported(info: Info | undefined): info is Info {
  return (
    info !== undefined && info.filterShape[2] === info.inChannels && info.outShape.every((size) => size > 0)
  );
}

/** Returns views for copies between `interleaved`, [length, multiplier], and `planar`, [multiplier, length]. */
function createLayoutViews(shape: number[], multiplier: number, interleaved: Address, planar: Address) {
  const length = countElements(shape) / multiplier;
  return {
    shape: [multiplier, length],
    interleaved: { address: interleaved, strides: [1, multiplier] },
    planar: { address: planar, strides: [length, 1] },
  };
}

/** Returns the address of `tensor` with the channel multiplier as its outermost axis. */
function getPlanarAddress(context: KernelContext, { filterShape }: Info, tensor: tf.TensorInfo): Address {
  if (filterShape[3] === 1) return context.getAddress(tensor);
  const address = context.allocateTemporary(countElements(tensor.shape));
  const { shape, interleaved, planar } = createLayoutViews(
    tensor.shape,
    filterShape[3],
    context.getAddress(tensor),
    address,
  );
  copyView(context, shape, interleaved, planar);
  return address;
}

/** Creates a tensor of `outputShape`, which `write` fills with the channel multiplier as its outermost axis. */
function createFromPlanar(
  context: KernelContext,
  { filterShape }: Info,
  outputShape: number[],
  write: (address: Address) => void,
): tf.TensorInfo {
  const y = context.createOutput(outputShape);
  const address = filterShape[3] === 1 ? y.address : context.allocateTemporary(countElements(outputShape));
  write(address);
  if (address === y.address) return y;
  const { shape, interleaved, planar } = createLayoutViews(outputShape, filterShape[3], y.address, address);
  copyView(context, shape, planar, interleaved);
  return y;
}

function runDepthwiseJob(
  context: KernelContext,
  kernel: Job['kernel'],
  info: Info,
  geometry: Geometry,
  itemCount: number,
  operands: Pick<DepthwiseArgumentsFields, 'x' | 'filter' | 'y'>,
  slabRowCount = 0,
): void {
  const args = {
    ...operands,
    geometry: encodeGeometry(context, geometry),
    multiplier: info.filterShape[3],
    slabRowCount,
  };
  const cycleCount = (countElements(info.outShape) * countTaps(geometry)) / 3;
  context.runJob(kernel, { itemCount, cycleCount }, writeDepthwiseArguments(context.arena, args));
}

/** Computes a depthwise convolution. Returns undefined for shapes that `cpu` must reject or handle. */
export function computeDepthwise(
  context: KernelContext,
  { x, filter }: Inputs<'x' | 'filter'>,
  attributes: Attributes,
): tf.TensorInfo | undefined {
  const info = computeDepthwiseInfo(x.shape, filter.shape, attributes);
  if (!isSupported(info)) return undefined;
  const geometry = convertStockInfo(info);
  const operands = { x: context.getAddress(x), filter: getPlanarAddress(context, info, filter) };
  return createFromPlanar(context, info, info.outShape, (y) =>
    runDepthwiseJob(
      context,
      context.exports.computeDepthwise,
      info,
      geometry,
      geometry.batchSize * geometry.axes[1].outputSize,
      { ...operands, y },
    ),
  );
}

/** Computes the gradient of a depthwise convolution's input. Returns undefined as {@link computeDepthwise} does. */
export function computeDepthwiseInputGradient(
  context: KernelContext,
  { dy, filter }: Inputs<'dy' | 'filter'>,
  attributes: Attributes & { inputShape: number[] },
): tf.TensorInfo | undefined {
  const info = findInfoForGradient(dy, (dimRoundingMode) =>
    computeDepthwiseInfo(attributes.inputShape, filter.shape, { ...attributes, dimRoundingMode }),
  );
  if (!isSupported(info)) return undefined;
  const geometry = convertStockInfo(info);
  const dx = context.createOutput(info.inShape);
  const operands = {
    x: dx.address,
    filter: getPlanarAddress(context, info, filter),
    y: getPlanarAddress(context, info, dy),
  };
  runDepthwiseJob(
    context,
    context.exports.computeDepthwiseInputGradient,
    info,
    geometry,
    geometry.batchSize * geometry.axes[1].inputSize,
    operands,
  );
  return dx;
}

/** Computes the gradient of a depthwise convolution's filter. Returns undefined as {@link computeDepthwise} does. */
export function computeDepthwiseFilterGradient(
  context: KernelContext,
  { x, dy }: Inputs<'x' | 'dy'>,
  attributes: Attributes & { filterShape: number[] },
): tf.TensorInfo | undefined {
  const info = findInfoForGradient(dy, (dimRoundingMode) =>
    computeDepthwiseInfo(x.shape, attributes.filterShape, { ...attributes, dimRoundingMode }),
  );
  if (!isSupported(info)) return undefined;
  const geometry = convertStockInfo(info);
  const rowCount = geometry.batchSize * geometry.axes[1].outputSize;
  const slabRowCount = Math.ceil(rowCount / MAX_SLAB_COUNT);
  const slabCount = Math.ceil(rowCount / slabRowCount);
  const operands = { x: context.getAddress(x), y: getPlanarAddress(context, info, dy) };
  return createFromPlanar(context, info, info.filterShape, (dFilter) =>
    sumPartialResults(context, slabCount, countElements(info.filterShape), dFilter, (filter) =>
      runDepthwiseJob(
        context,
        context.exports.computeDepthwiseFilterGradient,
        info,
        geometry,
        slabCount,
        { ...operands, filter },
        slabRowCount,
      ),
    ),
  );
}
