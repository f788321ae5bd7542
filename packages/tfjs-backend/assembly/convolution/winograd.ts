// Convolution as one matrix product per point of Winograd's transform.
import { ACCUMULATE, gemm, getOffsetInB, PACKED_B, packPanels } from '../../../kernels/assembly/gemm-f32';
import { copyMatrix, transposeMatrix } from '../../../kernels/assembly/rows-f32';
import { PANEL_ROW_BYTES, PANEL_WIDTH } from '../../../kernels/assembly/tiles-f32';
import { Epilogue } from '../epilogue';
import { Geometry } from '../geometry';
import { getGemmScratch, getKernelScratch } from '../scratch';
import { divideRoundingUp } from '../vectors';
import {
  countPoints,
  countTiles,
  locateTile,
  transformFilterTile,
  transformInputTile,
  transformOutputTile,
} from './winograd-tiles';
import { initializeTransformScratch } from './winograd-transforms';

/**
 * One matrix per point. If `isShared`, it holds the whole operand, which an earlier job transforms. Otherwise each item
 * transforms its own block, and `address` is an offset into the thread's scratch memory.
 */
@unmanaged
class PointMatrices {
  isShared: bool;
  address: usize;
  /** The distance between rows, or between the panels of packed weights. */
  stride: i32;
  pointStride: i32;

  // @inline
  resolveAddress(scratch: usize): usize {
    return this.isShared ? this.address : scratch + this.address;
  }
}

@unmanaged
class WinogradArguments {
  geometry: Geometry;
  x: usize;
  filter: usize;
  /** For an input gradient: the filter's taps are reversed, and each is [output channels, input channels]. */
  isFilterFlipped: bool;
  y: usize;
  epilogue: Epilogue;
  blockTileCount: i32;
  blockColumnCount: i32;
  /** The input channels of the filter that are transformed at a time. */
  blockChannelCount: i32;
  inputs: PointMatrices;
  weights: PointMatrices;
  /** PACKED_B or 0. Weights that are not packed are shared, and transformed in whole rows. */
  weightMode: i32;
  products: PointMatrices;
  /** One block of the filter's taps, in the layout of `weights`. */
  taps: PointMatrices;
}

function transformInputs(args: WinogradArguments, firstTile: i32, tileCount: i32, target: usize): void {
  const geometry = args.geometry;
  const pixelBytes = 4 * geometry.inputChannelCount;
  for (let tile = firstTile; tile < firstTile + tileCount; tile++, target += args.inputs.stride) {
    locateTile(geometry, tile);
    for (let depthTap = 0; depthTap < geometry.depth.filterSize; depthTap++) {
      transformInputTile(
        geometry,
        depthTap,
        args.x,
        pixelBytes,
        target + depthTap * pixelBytes,
        args.inputs.pointStride,
      );
    }
  }
}

function transformWeights(
  args: WinogradArguments,
  scratch: usize,
  depthTap: i32,
  channel: i32,
  channelCount: i32,
  column: i32,
  columnCount: i32,
  target: usize,
): void {
  const geometry = args.geometry;
  const isFlipped = args.isFilterFlipped;
  const isPacked = args.weightMode === PACKED_B;
  const planeTapCount = geometry.height.filterSize * geometry.width.filterSize;
  const lastTap = geometry.depth.filterSize * planeTapCount - 1;
  const sourceStride = 4 * (isFlipped ? geometry.inputChannelCount : geometry.outputChannelCount);
  const block =
    args.filter + (isFlipped ? column * sourceStride + 4 * channel : channel * sourceStride + 4 * column);
  const taps = args.taps.resolveAddress(scratch);
  const stride = args.taps.stride;
  for (let index = 0; index < planeTapCount; index++) {
    const tap = depthTap * planeTapCount + index;
    const source =
      block +
      4 * (isFlipped ? lastTap - tap : tap) * geometry.inputChannelCount * geometry.outputChannelCount;
    const tapCopy = taps + index * args.taps.pointStride;
    if (isPacked) packPanels(isFlipped, columnCount, channelCount, source, sourceStride, tapCopy, stride);
    else if (isFlipped) transposeMatrix(columnCount, channelCount, source, sourceStride, tapCopy, stride);
    else copyMatrix(channelCount, 4 * columnCount, source, sourceStride, tapCopy, stride);
  }
  const panelCount = isPacked ? divideRoundingUp(columnCount, PANEL_WIDTH) : 1;
  const panelBytes = channelCount * (isPacked ? PANEL_ROW_BYTES : stride);
  for (let panel = 0; panel < panelCount; panel++) {
    transformFilterTile(
      geometry,
      taps + panel * stride,
      args.taps.pointStride,
      panelBytes,
      target + panel * args.weights.stride,
      args.weights.pointStride,
    );
  }
}

/** Transforms the input tiles into the shared `inputs`. Items are tiles. */
export function transformAllInputs(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<WinogradArguments>(argsAddress);
  initializeTransformScratch(getKernelScratch(threadIndex));
  transformInputs(args, begin, end - begin, args.inputs.address + begin * args.inputs.stride);
}

/** Transforms the filter into the shared `weights`. Items are blocks of input channels in one depth tap. */
export function transformAllWeights(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<WinogradArguments>(argsAddress);
  const geometry = args.geometry;
  const scratch = getKernelScratch(threadIndex);
  initializeTransformScratch(scratch);
  const channelBlockCount = divideRoundingUp(geometry.inputChannelCount, args.blockChannelCount);
  for (let item = begin; item < end; item++) {
    const depthTap = item / channelBlockCount;
    const channel = (item % channelBlockCount) * args.blockChannelCount;
    const channelCount = min(args.blockChannelCount, geometry.inputChannelCount - channel);
    const offset = getOffsetInB(
      args.weightMode,
      depthTap * geometry.inputChannelCount + channel,
      0,
      args.weights.stride,
    );
    transformWeights(
      args,
      scratch,
      depthTap,
      channel,
      channelCount,
      0,
      geometry.outputChannelCount,
      args.weights.address + offset,
    );
  }
}

function multiplyPoints(
  args: WinogradArguments,
  threadIndex: i32,
  mode: i32,
  tileCount: i32,
  columnCount: i32,
  innerCount: i32,
  inputs: usize,
  weights: usize,
): void {
  const products = args.products.resolveAddress(getKernelScratch(threadIndex));
  const pointCount = countPoints(args.geometry);
  for (let point = 0; point < pointCount; point++) {
    gemm(
      mode,
      tileCount,
      columnCount,
      innerCount,
      inputs + point * args.inputs.pointStride,
      args.inputs.stride,
      weights + point * args.weights.pointStride,
      args.weights.stride,
      products + point * args.products.pointStride,
      args.products.stride,
      getGemmScratch(threadIndex),
    );
  }
}

/** Writes the convolution of `x` and `filter` to `y`. Items are blocks of tiles and output channels. */
export function convolveWinograd(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<WinogradArguments>(argsAddress);
  const geometry = args.geometry;
  const scratch = getKernelScratch(threadIndex);
  initializeTransformScratch(scratch);
  const inputChannelCount = geometry.inputChannelCount;
  const weights = args.weights.resolveAddress(scratch);
  const products = args.products.resolveAddress(scratch);
  const tileBlockCount = divideRoundingUp(countTiles(geometry), args.blockTileCount);
  for (let item = begin; item < end; item++) {
    const firstTile = (item % tileBlockCount) * args.blockTileCount;
    const column = (item / tileBlockCount) * args.blockColumnCount;
    const tileCount = min(args.blockTileCount, countTiles(geometry) - firstTile);
    const columnCount = min(args.blockColumnCount, geometry.outputChannelCount - column);
    let inputs = args.inputs.resolveAddress(scratch);
    if (args.inputs.isShared) inputs += firstTile * args.inputs.stride;
    else transformInputs(args, firstTile, tileCount, inputs);

    if (args.weights.isShared) {
      const block = weights + getOffsetInB(args.weightMode, 0, column, args.weights.stride);
      multiplyPoints(
        args,
        threadIndex,
        args.weightMode,
        tileCount,
        columnCount,
        geometry.depth.filterSize * inputChannelCount,
        inputs,
        block,
      );
    } else {
      let mode = PACKED_B;
      for (
        let depthTap = 0;
        depthTap < geometry.depth.filterSize;
        depthTap++, inputs += 4 * inputChannelCount
      ) {
        for (
          let channel = 0;
          channel < inputChannelCount;
          channel += args.blockChannelCount, mode |= ACCUMULATE
        ) {
          const channelCount = min(args.blockChannelCount, inputChannelCount - channel);
          transformWeights(args, scratch, depthTap, channel, channelCount, column, columnCount, weights);
          multiplyPoints(
            args,
            threadIndex,
            mode,
            tileCount,
            columnCount,
            channelCount,
            inputs + 4 * channel,
            weights,
          );
        }
      }
    }

    for (let index = 0; index < tileCount; index++) {
      locateTile(geometry, firstTile + index);
      transformOutputTile(
        geometry,
        products + index * args.products.stride,
        args.products.pointStride,
        args.y,
        column,
        4 * columnCount,
        args.epilogue,
      );
    }
  }
}
