// Splits work into items. Nothing here may depend on the thread count or the vector width, or results would too.
import { clamp } from '@mi/core';

/** The assumed throughput of a matrix product, for estimates of a job's cycle count. */
export const MULTIPLIES_PER_CYCLE = 16;
/** The columns of a packed panel, as in assembly/tiles-f32.ts of @mi/kernels. */
export const PANEL_WIDTH = 16;
/** A common multiple of the row counts of the full register tiles. */
export const TILE_ROW_COUNT = 6;

const MIN_ITEM_MULTIPLY_COUNT = 400_000;
const MAX_TARGET_ITEM_COUNT = 32;
const MIN_LARGE_JOB_MULTIPLY_COUNT = 2 ** 28;
const MAX_BLOCK_SIZE = 256;
const MIN_BLOCK_SIZE = 32;
/** Blocks of up to this many rows are not rounded to whole register tiles, which would make their sizes uneven. */
const MAX_UNROUNDED_ROW_COUNT = 40;

/** Rounds `value` up to a multiple of `multiple`. */
export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Rounds `byteCount` up to an odd number of cache lines, a stride that spreads rows over all cache sets. */
export function roundUpToOddCacheLines(byteCount: number): number {
  return 64 * (2 * Math.ceil((byteCount / 64 - 1) / 2) + 1);
}

/** Returns the minimum number of items for a job of `multiplyCount` multiplications: a power of two up to 32. */
export function computeTargetItemCount(multiplyCount: number): number {
  return 2 ** Math.floor(Math.log2(clamp(multiplyCount / MIN_ITEM_MULTIPLY_COUNT, 1, MAX_TARGET_ITEM_COUNT)));
}

/** Returns whether a job is long enough that reaching its target item count matters more than efficient blocks. */
export function isLargeJob(multiplyCount: number): boolean {
  return multiplyCount >= MIN_LARGE_JOB_MULTIPLY_COUNT;
}

/** Returns the size of equal blocks that cover `length`: at most `maxSize` before rounding up to `multiple`. */
export function computeEvenBlockSize(length: number, maxSize: number, multiple = 1): number {
  return roundUp(Math.max(length, 1) / Math.max(Math.ceil(length / maxSize), 1), multiple);
}

/** The partition of a matrix into `blockCount` blocks of `rowCount` x `columnCount`. */
export interface BlockGrid {
  rowCount: number;
  columnCount: number;
  blockCount: number;
}

/** Splits an m x n result into at least `targetCount` blocks, unless they would be too small to be efficient. */
export function splitResult(
  m: number,
  n: number,
  targetCount: number,
  maxRowCount = MAX_BLOCK_SIZE,
): BlockGrid {
  // An odd number of blocks would leave one of two threads idle at the end.
  let rowBlockCount = m > maxRowCount ? 2 * Math.ceil(m / maxRowCount / 2) : 1;
  let columnCount = computeEvenBlockSize(n, MAX_BLOCK_SIZE, PANEL_WIDTH);
  const getRowCount = () =>
    rowBlockCount === 1
      ? Math.max(m, 1)
      : roundUp(m / rowBlockCount, m / rowBlockCount > MAX_UNROUNDED_ROW_COUNT ? TILE_ROW_COUNT : 2);
  const countBlocks = () => Math.ceil(m / getRowCount()) * Math.ceil(n / columnCount);
  while (countBlocks() < targetCount && Math.max(getRowCount(), columnCount) >= 2 * MIN_BLOCK_SIZE) {
    if (getRowCount() >= columnCount) rowBlockCount *= 2;
    else columnCount = roundUp(columnCount / 2, PANEL_WIDTH);
  }
  return { rowCount: getRowCount(), columnCount, blockCount: countBlocks() };
}

/**
 * Returns the size of the slabs that split a summed axis of `length` into about `targetCount`. Each slab costs a
 * partial result, so none is smaller than `minSize`.
 */
export function computeSlabSize(length: number, targetCount: number, minSize: number): number {
  const maxSlabCount = 2 ** Math.floor(Math.log2(Math.max(length / minSize, 1)));
  return Math.max(Math.ceil(length / clamp(2 ** Math.ceil(Math.log2(targetCount)), 1, maxSlabCount)), 1);
}
