import { clamp } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import { TRANSFORM_SCRATCH_BYTES } from '../../../assembly/convolution/winograd-constants';
import {
  type PointMatricesFields,
  writeEpilogue,
  writePointMatrices,
  writeWinogradArguments,
} from '../../generated/kernels';
import type { KernelContext } from '../../runtime/kernel-context';
import {
  computeEvenBlockSize,
  computeTargetItemCount,
  isLargeJob,
  MULTIPLIES_PER_CYCLE,
  PANEL_WIDTH,
  roundUp,
  roundUpToOddCacheLines,
  TILE_ROW_COUNT,
} from '../blocking';
import { encodeGeometry, type Geometry } from '../geometry';
import { NO_EPILOGUE } from '../products';
import type { ForwardOperands } from './method';
import { computeTiling, type Tiling } from './winograd-tiling';

// Above this size, transformed weights are read from main memory. With few tiles, it is then faster for each item to
// transform the weights that it needs.
const MAX_CACHED_WEIGHT_BYTES = 2 ** 21;
const MAX_LOCAL_TILE_COUNT = 128;
/**
 * Replaces `MAX_LOCAL_TILE_COUNT` for a constant filter, whose shared transform is cached, and for a BLAS, which
 * needs whole rows.
 */
const MAX_LOCAL_TILE_COUNT_PREFERRING_SHARED = 32;
const LOCAL_BLOCK_CHANNEL_COUNT = 256;
const SHARED_BLOCK_CHANNEL_COUNT = 8;

// A block of transformed tiles is about the size of the level 2 cache, and the weights stream through it.
const BLOCK_BYTES = 2 ** 19;
const MIN_BLOCK_TILE_COUNT = 12;
const MAX_BLOCK_TILE_COUNT = 96;
/** A BLAS packs its operands at every call, which takes more rows to amortize. */
const MIN_BLAS_BLOCK_TILE_COUNT = 48;
const MIN_BLOCK_COLUMN_COUNT = 64;
const ITEMS_PER_THREAD = 4;

type Layout = Pick<PointMatricesFields, 'stride' | 'pointStride'>;

/** How the products are split into items. */
interface Schedule {
  /** Whether a first job transforms the whole filter. Otherwise each item transforms the block that it reads. */
  sharesWeights: boolean;
  blockTileCount: number;
  blockColumnCount: number;
  blockChannelCount: number;
}

function planSchedule(
  { tileCount, pointCount, innerCount, multiplyCount }: Tiling,
  columnCount: number,
  isFilterConstant: boolean,
  { usesBlas, threadCount }: KernelContext,
): Schedule {
  // Larger blocks are faster. Their size may depend on the thread count, since a packed product's order of summation
  // does not depend on it.
  const targetItemCount = Math.min(
    computeTargetItemCount(multiplyCount),
    usesBlas ? Infinity : ITEMS_PER_THREAD * threadCount,
  );
  const maxTileCount =
    usesBlas || isFilterConstant ? MAX_LOCAL_TILE_COUNT_PREFERRING_SHARED : MAX_LOCAL_TILE_COUNT;
  if (4 * pointCount * innerCount * columnCount > MAX_CACHED_WEIGHT_BYTES && tileCount <= maxTileCount) {
    const blockColumnCount = roundUp(columnCount / targetItemCount, PANEL_WIDTH);
    const tileBlockCount = isLargeJob(multiplyCount)
      ? Math.ceil(targetItemCount / Math.ceil(columnCount / blockColumnCount))
      : 1;
    return {
      sharesWeights: false,
      blockTileCount: Math.ceil(tileCount / tileBlockCount),
      blockColumnCount,
      blockChannelCount: Math.min(innerCount, LOCAL_BLOCK_CHANNEL_COUNT),
    };
  }
  const cachedTileCount = BLOCK_BYTES / (4 * pointCount * Math.max(innerCount, columnCount));
  const tileLimit = clamp(
    Math.min(cachedTileCount, tileCount / targetItemCount),
    usesBlas ? MIN_BLAS_BLOCK_TILE_COUNT : MIN_BLOCK_TILE_COUNT,
    MAX_BLOCK_TILE_COUNT,
  );
  const blockTileCount = Math.min(
    tileCount,
    computeEvenBlockSize(tileCount, tileLimit, tileCount > targetItemCount * tileLimit ? TILE_ROW_COUNT : 2),
  );
  const columnBlockCount = Math.ceil(targetItemCount / Math.ceil(tileCount / blockTileCount));
  const blockColumnCount = computeEvenBlockSize(
    columnCount,
    Math.max(columnCount / columnBlockCount, MIN_BLOCK_COLUMN_COUNT),
    PANEL_WIDTH,
  );
  return {
    sharesWeights: true,
    blockTileCount,
    blockColumnCount,
    blockChannelCount: SHARED_BLOCK_CHANNEL_COUNT,
  };
}

function layOutRows(rowCount: number, rowLength: number): Layout {
  const stride = roundUp(4 * rowLength, 32);
  return { stride, pointStride: roundUpToOddCacheLines(rowCount * stride) };
}

function layOutPanels(rowCount: number, rowLength: number): Layout {
  const stride = roundUpToOddCacheLines(4 * PANEL_WIDTH * rowCount);
  return { stride, pointStride: roundUpToOddCacheLines(Math.ceil(rowLength / PANEL_WIDTH) * stride) };
}

/**
 * Convolves by Winograd's F(4, 3).
 * @param isFilterFlipped Whether to read the filter with its taps reversed and its channel axes swapped.
 */
export function convolveWinograd(
  context: KernelContext,
  geometry: Geometry,
  { x, filter, y, epilogue = NO_EPILOGUE, constantTensor }: ForwardOperands,
  isFilterFlipped = false,
): void {
  const { arena, exports, usesBlas } = context;
  const { inputChannelCount, outputChannelCount: columnCount, axes } = geometry;
  const tiling = computeTiling(geometry);
  const { tileCount, pointCount, innerCount, multiplyCount } = tiling;
  const { sharesWeights, blockTileCount, blockColumnCount, blockChannelCount } = planSchedule(
    tiling,
    columnCount,
    constantTensor !== undefined,
    context,
  );
  const sharesInputs = blockColumnCount < columnCount;
  const isPacked = !(usesBlas && sharesWeights);
  const layOutWeights = isPacked ? layOutPanels : layOutRows;

  let scratchBytes = TRANSFORM_SCRATCH_BYTES;
  const allocateScratch = (layout: Layout, matrixCount = pointCount): PointMatricesFields => {
    const address = scratchBytes;
    scratchBytes += matrixCount * layout.pointStride;
    return { ...layout, isShared: false, address };
  };
  // The last vector of a depth tap is stored whole, so rows are padded by up to seven values.
  const inputRowLength = innerCount + (inputChannelCount % 8 && 7);
  let inputs: PointMatricesFields;
  let products: PointMatricesFields;
  if (sharesInputs || !sharesWeights) {
    const layout = layOutRows(tileCount, roundUpToOddCacheLines(4 * inputRowLength) / 4);
    inputs = sharesInputs
      ? {
          ...layout,
          isShared: true,
          address: context.allocateTemporary((pointCount * layout.pointStride) / 4),
        }
      : allocateScratch(layout);
    products = allocateScratch(layOutRows(blockTileCount, blockColumnCount));
  } else {
    // Each product overwrites the inputs of the previous point, which halves the working set.
    products = allocateScratch(
      layOutRows(blockTileCount, Math.max(inputRowLength, blockColumnCount)),
      pointCount + 1,
    );
    inputs = { ...products, address: products.address + products.pointStride };
  }
  const taps = allocateScratch(
    layOutWeights(blockChannelCount, sharesWeights ? columnCount : blockColumnCount),
    axes[1].filterSize * axes[2].filterSize,
  );
  const weights = sharesWeights
    ? { ...layOutWeights(innerCount, columnCount), isShared: true, address: 0 }
    : allocateScratch(layOutPanels(blockChannelCount, blockColumnCount));

  const sharedFields = {
    geometry: encodeGeometry(context, geometry),
    x,
    filter,
    isFilterFlipped,
    y,
    epilogue: writeEpilogue(arena, epilogue),
    blockTileCount,
    blockColumnCount,
    blockChannelCount,
    inputs: writePointMatrices(arena, inputs),
    weightMode: isPacked ? GemmMode.packedB : 0,
    products: writePointMatrices(arena, products),
    taps: writePointMatrices(arena, taps),
  };
  const writeArguments = (address: number) =>
    writeWinogradArguments(arena, {
      ...sharedFields,
      weights: writePointMatrices(arena, { ...weights, address }),
    });
  if (sharesWeights) {
    const workload = {
      itemCount: axes[0].filterSize * Math.ceil(inputChannelCount / blockChannelCount),
      cycleCount: 2 * pointCount * innerCount * columnCount,
      scratchBytes,
    };
    const layoutName = `winograd ${pointCount} x ${innerCount} x ${columnCount}`;
    weights.address = context.deriveBlock(
      constantTensor,
      layoutName,
      pointCount * weights.pointStride,
      (address) => context.runJob(exports.transformAllWeights, workload, writeArguments(address)),
    );
  }
  const args = writeArguments(weights.address);
  const transformCycleCount = (tileCount * pointCount * innerCount) / 2;
  if (sharesInputs)
    context.runJob(
      exports.transformAllInputs,
      { itemCount: tileCount, cycleCount: transformCycleCount, scratchBytes },
      args,
    );
  const itemCount = Math.ceil(tileCount / blockTileCount) * Math.ceil(columnCount / blockColumnCount);
  const cycleCount =
    multiplyCount / MULTIPLIES_PER_CYCLE + transformCycleCount + (pointCount * innerCount * columnCount) / 4;
  context.runJob(exports.convolveWinograd, { itemCount, cycleCount, scratchBytes }, args);
}
