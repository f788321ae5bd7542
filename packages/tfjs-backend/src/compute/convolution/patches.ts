import { clamp } from '@mi/core';
import {
  writeEpilogue,
  writePatchBlock,
  writePatchesArguments,
  writePatchesGradientArguments,
} from '../../generated/kernels';
import {
  computeEvenBlockSize,
  computeSlabSize,
  computeTargetItemCount,
  MULTIPLIES_PER_CYCLE,
  PANEL_WIDTH,
  roundUp,
  roundUpToOddCacheLines,
  splitResult,
} from '../blocking';
import { countOutputPixels, encodeGeometry, type Geometry } from '../geometry';
import { prepareWeights } from '../packing';
import { NO_EPILOGUE } from '../products';
import { sumPartialResults } from '../reduce';
import { type ConvolutionMethod, WEIGHT_COST } from './method';

// A block of patches stays in the level 2 cache.
const BLOCK_PATCH_LENGTH = 256;
const BLOCK_PIXEL_COUNT = 192;
const BLOCK_BYTES = 2 ** 18;
// With long filter rows, a block may exceed BLOCK_BYTES to keep the products efficient, up to MAX_BLOCK_BYTES.
const MIN_BLOCK_PIXEL_COUNT = 48;
const MAX_BLOCK_BYTES = 2 ** 22;
const GRADIENT_BLOCK_COLUMN_COUNT = 128;
const MIN_SLAB_PIXEL_COUNT = 192;
/** The cost of gathering one value, in multiplications. */
const GATHER_COST = 5;
/** The minimum cost of one patch, in multiplications. */
const MIN_PATCH_COST = 400;

function planPatches(geometry: Geometry) {
  const [depth, height, width] = geometry.axes;
  const filterRowCount = depth.filterSize * height.filterSize;
  const filterRowLength = width.filterSize * geometry.inputChannelCount;
  const blockFilterRowCount = computeEvenBlockSize(
    filterRowCount,
    Math.max(1, Math.floor(BLOCK_PATCH_LENGTH / filterRowLength)),
  );
  const pixelCount = countOutputPixels(geometry);
  const patchLength = filterRowCount * filterRowLength;
  // A row's last vector is stored whole, so patches are padded by one vector.
  const patchStride = roundUpToOddCacheLines(4 * blockFilterRowCount * filterRowLength + 32);
  return {
    pixelCount,
    patchLength,
    multiplyCount:
      pixelCount *
      Math.max(
        patchLength * (roundUp(geometry.outputChannelCount, PANEL_WIDTH / 2) + GATHER_COST),
        MIN_PATCH_COST,
      ),
    blockFilterRowCount,
    filterBlockCount: Math.ceil(filterRowCount / blockFilterRowCount),
    patchStride,
    maxPixelCount: Math.min(
      clamp(BLOCK_BYTES / patchStride, MIN_BLOCK_PIXEL_COUNT, BLOCK_PIXEL_COUNT),
      Math.max(MAX_BLOCK_BYTES / patchStride, 2),
    ),
  };
}

/** im2col: gathers the inputs of each output pixel into a row, and multiplies those by the filter. It always applies. */
export const patchesMethod: ConvolutionMethod = {
  estimateCost(geometry) {
    const { multiplyCount, patchLength } = planPatches(geometry);
    return multiplyCount + WEIGHT_COST * patchLength * geometry.outputChannelCount;
  },

  convolve(context, geometry, { x, filter, y, epilogue = NO_EPILOGUE, constantTensor }) {
    const { pixelCount, patchLength, multiplyCount, blockFilterRowCount, patchStride, maxPixelCount } =
      planPatches(geometry);
    const n = geometry.outputChannelCount;
    const { rowCount, columnCount, blockCount } = splitResult(
      pixelCount,
      n,
      computeTargetItemCount(multiplyCount),
      maxPixelCount,
    );
    const weights = prepareWeights(
      context,
      { address: filter, k: patchLength, n, constantTensor },
      pixelCount,
      pixelCount / rowCount,
    );
    context.runJob(
      context.exports.convolvePatches,
      {
        itemCount: blockCount,
        cycleCount: multiplyCount / MULTIPLIES_PER_CYCLE + (pixelCount * n) / 2,
        scratchBytes: rowCount * patchStride,
      },
      writePatchesArguments(context.arena, {
        geometry: encodeGeometry(context, geometry),
        block: writePatchBlock(context.arena, {
          pixelCount: rowCount,
          columnCount,
          filterRowCount: blockFilterRowCount,
          patchStride,
        }),
        x,
        filter: weights.address,
        filterMode: weights.mode,
        filterStride: weights.stride,
        y,
        epilogue: writeEpilogue(context.arena, epilogue),
      }),
    );
  },

  computeFilterGradient(context, geometry, { x, dy, dFilter }) {
    const {
      pixelCount,
      patchLength,
      multiplyCount,
      blockFilterRowCount,
      filterBlockCount,
      patchStride,
      maxPixelCount,
    } = planPatches(geometry);
    const n = geometry.outputChannelCount;
    const columnCount = computeEvenBlockSize(n, GRADIENT_BLOCK_COLUMN_COUNT, PANEL_WIDTH);
    const blockCount = filterBlockCount * Math.ceil(n / columnCount);
    const slabPixelCount = computeSlabSize(
      pixelCount,
      computeTargetItemCount(multiplyCount) / blockCount,
      MIN_SLAB_PIXEL_COUNT,
    );
    const slabCount = Math.ceil(pixelCount / slabPixelCount);
    const block = {
      pixelCount: computeEvenBlockSize(slabPixelCount, maxPixelCount),
      columnCount,
      filterRowCount: blockFilterRowCount,
      patchStride,
    };
    sumPartialResults(context, slabCount, patchLength * n, dFilter, (partialSums) =>
      context.runJob(
        context.exports.computePatchesFilterGradient,
        {
          itemCount: slabCount * blockCount,
          cycleCount: multiplyCount / MULTIPLIES_PER_CYCLE,
          scratchBytes: block.pixelCount * patchStride,
        },
        writePatchesGradientArguments(context.arena, {
          geometry: encodeGeometry(context, geometry),
          block: writePatchBlock(context.arena, block),
          slabPixelCount,
          x,
          dy,
          partialSums,
        }),
      ),
    );
  },
};
