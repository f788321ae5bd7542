// The transforms around the filter gradient's matrix products, of which there is one per point.
import { Geometry } from '../geometry';
import { getKernelScratch } from '../scratch';
import {
  locateTile,
  transformFilterGradientTile,
  transformInputTile,
  transformOutputGradientTile,
} from './winograd-tiles';
import { initializeTransformScratch } from './winograd-transforms';

/** One matrix per point. Strides are in bytes. */
@unmanaged
class MatrixStack {
  address: usize;
  rowStride: i32;
  pointStride: i32;
}

@unmanaged
class GradientOperandsArguments {
  geometry: Geometry;
  x: usize;
  dy: usize;
  firstTile: i32;
  /** [tiles, depth taps * input channels]. */
  inputs: MatrixStack;
  /** [tiles, output channels]. */
  gradients: MatrixStack;
}

@unmanaged
class GradientProductsArguments {
  geometry: Geometry;
  /** [depth taps * input channels, output channels]. */
  products: MatrixStack;
  dFilter: usize;
}

/** Transforms the inputs and the output gradients. Items are the tiles from `firstTile` on. */
export function transformGradientOperands(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<GradientOperandsArguments>(argsAddress);
  const geometry = args.geometry;
  const inputs = args.inputs;
  const gradients = args.gradients;
  const pixelBytes = 4 * geometry.inputChannelCount;
  initializeTransformScratch(getKernelScratch(threadIndex));
  for (let row = begin; row < end; row++) {
    locateTile(geometry, args.firstTile + row);
    for (let depthTap = 0; depthTap < geometry.depth.filterSize; depthTap++) {
      const target = inputs.address + row * inputs.rowStride + depthTap * pixelBytes;
      transformInputTile(geometry, depthTap, args.x, pixelBytes, target, inputs.pointStride);
    }
    const target = gradients.address + row * gradients.rowStride;
    transformOutputGradientTile(geometry, args.dy, target, gradients.pointStride);
  }
}

/** Transforms the products into the filter's gradient. Items are their rows. */
export function transformGradientProducts(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<GradientProductsArguments>(argsAddress);
  const geometry = args.geometry;
  const products = args.products;
  const channelCount = geometry.inputChannelCount;
  const planeRowCount = geometry.height.filterSize * geometry.width.filterSize * channelCount;
  const rowBytes = 4 * geometry.outputChannelCount;
  initializeTransformScratch(getKernelScratch(threadIndex));
  for (let row = begin; row < end; row++) {
    const target = args.dFilter + ((row / channelCount) * planeRowCount + (row % channelCount)) * rowBytes;
    const source = products.address + row * products.rowStride;
    transformFilterGradientTile(geometry, source, products.pointStride, target, rowBytes);
  }
}
