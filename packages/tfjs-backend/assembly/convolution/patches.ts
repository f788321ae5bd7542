// Any convolution by im2col: the inputs of each output pixel are gathered into a patch, a block of patches at a time.
import { ACCUMULATE, gemm, getOffsetInB, TRANSPOSE_A } from '../../../kernels/assembly/gemm-f32';
import { loadHigh, loadLow, storeWide, WIDE_BYTES } from '../../../kernels/assembly/wide-f32';
import { applyEpilogue, Epilogue } from '../epilogue';
import { Geometry } from '../geometry';
import { getGemmScratch, getKernelScratch } from '../scratch';
import { divideRoundingUp, splat } from '../vectors';

/** The size of one block of work. */
@unmanaged
class PatchBlock {
  pixelCount: i32;
  /** Output channels. */
  columnCount: i32;
  filterRowCount: i32;
  /** The distance between gathered patches, in bytes. */
  patchStride: i32;
}

@unmanaged
class PatchesArguments {
  geometry: Geometry;
  block: PatchBlock;
  x: usize;
  filter: usize;
  /** PACKED_B or 0. */
  filterMode: i32;
  filterStride: i32;
  y: usize;
  epilogue: Epilogue;
}

@unmanaged
class PatchesGradientArguments {
  geometry: Geometry;
  block: PatchBlock;
  slabPixelCount: i32;
  x: usize;
  dy: usize;
  /** One filter gradient per slab. */
  partialSums: usize;
}

// `copyPadded` and `clearPadded` write whole vectors. Bytes past `byteCount` are overwritten later, or lie in the
// patch's padding.

// @inline
function copyPadded(source: usize, target: usize, byteCount: i32): void {
  const sourceEnd = source + byteCount;
  do {
    storeWide(target, loadLow(source), loadHigh(source));
    source += WIDE_BYTES;
    target += WIDE_BYTES;
  } while (source < sourceEnd);
}

// @inline
function clearPadded(target: usize, byteCount: i32): void {
  for (let offset = 0; offset < byteCount; offset += WIDE_BYTES)
    storeWide(target + offset, splat(0), splat(0));
}

/** Gathers one filter row for `pixelCount` consecutive outputs from the input row at `source`. */
function gatherFilterRow(
  geometry: Geometry,
  source: usize,
  firstOutput: i32,
  pixelCount: i32,
  target: usize,
  patchStride: i32,
): void {
  const width = geometry.width;
  const tapCount = width.filterSize;
  const pixelBytes = 4 * geometry.inputChannelCount;
  const lastContiguousStart = width.dilation === 1 ? width.inputSize - tapCount : -1;
  const stride = width.stride;
  for (
    let start = width.getInputIndex(firstOutput, 0);
    pixelCount > 0;
    pixelCount--, start += stride, target += patchStride
  ) {
    if (start >= 0 && start <= lastContiguousStart) {
      copyPadded(source + start * pixelBytes, target, tapCount * pixelBytes);
      continue;
    }
    for (let tap = 0; tap < tapCount; tap++) {
      const inputIndex = start + tap * width.dilation;
      if (width.containsInput(inputIndex))
        copyPadded(source + inputIndex * pixelBytes, target + tap * pixelBytes, pixelBytes);
      else clearPadded(target + tap * pixelBytes, pixelBytes);
    }
  }
}

function gatherPatches(
  geometry: Geometry,
  x: usize,
  pixel: i32,
  pixelCount: i32,
  firstFilterRow: i32,
  filterRowCount: i32,
  patches: usize,
  patchStride: i32,
): void {
  const width = geometry.width;
  const filterRowBytes = 4 * geometry.filterRowLength;
  const inputRowBytes = 4 * width.inputSize * geometry.inputChannelCount;
  while (pixelCount > 0) {
    const firstOutput = pixel % width.outputSize;
    const count = min(pixelCount, width.outputSize - firstOutput);
    for (let index = 0; index < filterRowCount; index++) {
      const inputRow = geometry.getInputRowIndex(pixel / width.outputSize, firstFilterRow + index);
      const target = patches + index * filterRowBytes;
      if (inputRow >= 0)
        gatherFilterRow(geometry, x + inputRow * inputRowBytes, firstOutput, count, target, patchStride);
      else
        for (let patch = 0; patch < count; patch++) clearPadded(target + patch * patchStride, filterRowBytes);
    }
    pixel += count;
    pixelCount -= count;
    patches += count * patchStride;
  }
}

/** Writes the convolution of `x` and `filter` to `y`. Items are blocks of output pixels and output channels. */
export function convolvePatches(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<PatchesArguments>(argsAddress);
  const geometry = args.geometry;
  const block = args.block;
  const patches = getKernelScratch(threadIndex);
  const yStride = 4 * geometry.outputChannelCount;
  const columnBlockCount = divideRoundingUp(geometry.outputChannelCount, block.columnCount);
  for (let item = begin; item < end; item++) {
    const pixel = (item / columnBlockCount) * block.pixelCount;
    const column = (item % columnBlockCount) * block.columnCount;
    const pixelCount = min(block.pixelCount, geometry.outputPixelCount - pixel);
    const columnCount = min(block.columnCount, geometry.outputChannelCount - column);
    const blockOffset = pixel * yStride + 4 * column;
    for (let filterRow = 0; filterRow < geometry.filterRowCount; filterRow += block.filterRowCount) {
      const filterRowCount = min(block.filterRowCount, geometry.filterRowCount - filterRow);
      gatherPatches(
        geometry,
        args.x,
        pixel,
        pixelCount,
        filterRow,
        filterRowCount,
        patches,
        block.patchStride,
      );
      gemm(
        filterRow > 0 ? args.filterMode | ACCUMULATE : args.filterMode,
        pixelCount,
        columnCount,
        filterRowCount * geometry.filterRowLength,
        patches,
        block.patchStride,
        args.filter +
          getOffsetInB(args.filterMode, filterRow * geometry.filterRowLength, column, args.filterStride),
        args.filterStride,
        args.y + blockOffset,
        yStride,
        getGemmScratch(threadIndex),
      );
    }
    applyEpilogue(args.epilogue, args.y, blockOffset, yStride, pixelCount, column, columnCount);
  }
}

/** Writes one filter gradient per slab of output pixels. Items are blocks of their filter rows and output channels. */
export function computePatchesFilterGradient(
  begin: i32,
  end: i32,
  threadIndex: i32,
  argsAddress: usize,
): void {
  const args = changetype<PatchesGradientArguments>(argsAddress);
  const geometry = args.geometry;
  const block = args.block;
  const patches = getKernelScratch(threadIndex);
  const stride = 4 * geometry.outputChannelCount;
  const columnBlockCount = divideRoundingUp(geometry.outputChannelCount, block.columnCount);
  const filterBlockCount = divideRoundingUp(geometry.filterRowCount, block.filterRowCount);
  for (let item = begin; item < end; item++) {
    const column = (item % columnBlockCount) * block.columnCount;
    const filterRow = ((item / columnBlockCount) % filterBlockCount) * block.filterRowCount;
    const slabIndex = item / columnBlockCount / filterBlockCount;
    const columnCount = min(block.columnCount, geometry.outputChannelCount - column);
    const filterRowCount = min(block.filterRowCount, geometry.filterRowCount - filterRow);
    const targetRow = (slabIndex * geometry.filterRowCount + filterRow) * geometry.filterRowLength;
    const slabStart = slabIndex * args.slabPixelCount;
    const slabEnd = min(slabStart + args.slabPixelCount, geometry.outputPixelCount);
    for (let pixel = slabStart; pixel < slabEnd; pixel += block.pixelCount) {
      const pixelCount = min(block.pixelCount, slabEnd - pixel);
      gatherPatches(
        geometry,
        args.x,
        pixel,
        pixelCount,
        filterRow,
        filterRowCount,
        patches,
        block.patchStride,
      );
      gemm(
        pixel > slabStart ? TRANSPOSE_A | ACCUMULATE : TRANSPOSE_A,
        filterRowCount * geometry.filterRowLength,
        columnCount,
        pixelCount,
        patches,
        block.patchStride,
        args.dy + pixel * stride + 4 * column,
        stride,
        args.partialSums + targetRow * stride + 4 * column,
        stride,
        getGemmScratch(threadIndex),
      );
    }
  }
}
