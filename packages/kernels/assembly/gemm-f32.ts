// The Float32 matrix product on one thread. Matrices are row-major, and strides are in bytes.
import { blasGemm, hasBlas } from './blas';
import { multiplyByFourRows } from './dot-f32';
import { addRow, copyMatrix, transposeMatrix } from './rows-f32';
import { multiplyNarrowPanel, multiplyPanel, PANEL_ROW_BYTES, PANEL_WIDTH } from './tiles-f32';
import { loadHigh, loadLow, storeWide, WIDE_BYTES } from './wide-f32';

// Bits of a product's mode.
export const TRANSPOSE_A = 1;
export const TRANSPOSE_B = 2;
export const ACCUMULATE = 4;
/** b is laid out by `packPanels`, and `bStride` is the distance between its panels. Such a product never uses a BLAS. */
export const PACKED_B = 8;

// At this depth, a panel of b takes half of a 32 KiB level 1 cache.
const BLOCK_DEPTH = 256;
// A block of a and a block of b share the level 2 cache.
const BLOCK_ROW_COUNT = 96;
const BLOCK_COLUMN_COUNT = 128;
// An odd number of cache lines, so that rows do not compete for a cache set.
const COPIED_A_STRIDE = (4 * BLOCK_ROW_COUNT) | 64;
// With fewer columns of b, a transposed a is read too few times to amortize a copy.
const MIN_COPIED_A_COLUMN_COUNT = 64;

// Up to this many rows, packing b costs more than it saves. It is read in place, STREAMED_DEPTH rows at a time, which
// is as many streams as a hardware prefetcher follows.
const MAX_STREAMED_ROW_COUNT = 8;
const STREAMED_DEPTH = 16;
// With this few rows and a b of this many elements, the product is bound by memory latency.
const MAX_PREFETCHED_ROW_COUNT = 4;
const MIN_PREFETCHED_ELEMENT_COUNT = 131072;
const PAGE_BYTES = 4096;

// An operand of this size stays in the level 1 cache in any layout.
const L1_OPERAND_BYTES = 16384;

const EDGE_BUFFER_BYTES = BLOCK_ROW_COUNT * PANEL_ROW_BYTES;
const PACKED_B_BYTES = 4 * (BLOCK_DEPTH | 1) * BLOCK_COLUMN_COUNT;

/** The scratch memory that each thread needs. */
export const GEMM_SCRATCH_BYTES = EDGE_BUFFER_BYTES + PACKED_B_BYTES + BLOCK_DEPTH * COPIED_A_STRIDE;

// Below this many multiplications, the call into a native library costs more than it saves.
const MIN_BLAS_MULTIPLY_COUNT: f32 = 65536;

/** Returns the byte offset of element (`row`, `column`) of b. With PACKED_B, `column` must be a multiple of 16. */
// @inline
export function getOffsetInB(mode: i32, row: i32, column: i32, bStride: i32): i32 {
  if (mode & PACKED_B) return row * PANEL_ROW_BYTES + (column / PANEL_WIDTH) * bStride;
  return mode & TRANSPOSE_B ? column * bStride + 4 * row : row * bStride + 4 * column;
}

/** Copies a k x n matrix into panels of k x 16, `panelStride` bytes apart. Columns past n are left undefined. */
export function packPanels(
  isTransposed: bool,
  n: i32,
  k: i32,
  b: usize,
  bStride: i32,
  panels: usize,
  panelStride: i32,
): void {
  if (isTransposed) {
    for (let column = 0; column < n; column += PANEL_WIDTH, panels += panelStride) {
      transposeMatrix(
        min(PANEL_WIDTH, n - column),
        k,
        b + column * bStride,
        bStride,
        panels,
        PANEL_ROW_BYTES,
      );
    }
    return;
  }
  for (let row = 0; row < k; row++) {
    let source = b + row * bStride;
    let target = panels + row * PANEL_ROW_BYTES;
    for (
      let column = 0;
      column < n;
      column += PANEL_WIDTH, source += PANEL_ROW_BYTES, target += panelStride
    ) {
      storeWide(target, loadLow(source), loadHigh(source));
      storeWide(target + WIDE_BYTES, loadLow(source + WIDE_BYTES), loadHigh(source + WIDE_BYTES));
    }
  }
}

/** Computes c = a b, or c += a b, for at most BLOCK_ROW_COUNT rows. A partial last panel goes through `edgeBuffer`. */
function multiplyBlock(
  accumulate: bool,
  m: i32,
  n: i32,
  k: i32,
  a: usize,
  aRowStride: i32,
  aColumnStride: i32,
  b: usize,
  bStride: i32,
  panelStride: i32,
  c: usize,
  cStride: i32,
  edgeBuffer: usize,
): void {
  for (; n > 0; n -= PANEL_WIDTH, b += panelStride, c += PANEL_ROW_BYTES) {
    const isPartial = n < PANEL_WIDTH && n !== PANEL_WIDTH / 2;
    const target = isPartial ? edgeBuffer : c;
    const targetStride = isPartial ? PANEL_ROW_BYTES : cStride;
    const addsToTarget = accumulate && !isPartial;
    if (n > PANEL_WIDTH / 2)
      multiplyPanel(addsToTarget, m, k, a, aRowStride, aColumnStride, b, bStride, target, targetStride);
    else
      multiplyNarrowPanel(addsToTarget, m, k, a, aRowStride, aColumnStride, b, bStride, target, targetStride);
    if (!isPartial) continue;
    if (!accumulate) copyMatrix(m, 4 * n, edgeBuffer, PANEL_ROW_BYTES, c, cStride);
    else
      for (let row = 0; row < m; row++) addRow(edgeBuffer + row * PANEL_ROW_BYTES, c + row * cStride, 4 * n);
  }
}

/** Loads rows into the cache in address order. Without the store to `sink`, the compiler removes the loads. */
function prefetchRows(rowCount: i32, rowBytes: i32, address: usize, stride: i32, sink: usize): void {
  let bits = 0;
  for (; rowCount > 0; rowCount--, address += stride) {
    for (let offset = 0; offset < rowBytes; offset += 64) bits |= load<i32>(address + offset);
  }
  store<i32>(sink, bits);
}

/** Returns whether `rowCount` rows can be read down a column without evicting each other from the level 1 cache. */
// @inline
function isCacheFriendly(rowCount: i32, stride: i32): bool {
  return stride <= L1_OPERAND_BYTES / rowCount || (stride < PAGE_BYTES && stride % 128 !== 0);
}

function multiplyMatrices(
  mode: i32,
  m: i32,
  n: i32,
  k: i32,
  a: usize,
  aStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
  scratch: usize,
): void {
  if (m <= MAX_STREAMED_ROW_COUNT && mode === TRANSPOSE_B && (n | k) % 4 === 0) {
    for (let column = 0; column < n; column += 4)
      multiplyByFourRows(m, k, a, aStride, b + column * bStride, bStride, c + 4 * column, cStride);
    return;
  }
  const isPacked = (mode & PACKED_B) !== 0;
  const transposesB = (mode & TRANSPOSE_B) !== 0;
  const streamsB = !isPacked && !transposesB && m <= MAX_STREAMED_ROW_COUNT && bStride > L1_OPERAND_BYTES / k;
  const packsB = transposesB || !(isPacked || streamsB || isCacheFriendly(min(k, BLOCK_DEPTH), bStride));
  // Rows that share a page, read one panel at a time, defeat the hardware prefetcher.
  const prefetchesB =
    streamsB && m <= MAX_PREFETCHED_ROW_COUNT && bStride < PAGE_BYTES && k > MIN_PREFETCHED_ELEMENT_COUNT / n;
  const blockColumnCount = packsB ? BLOCK_COLUMN_COUNT : n;
  const blockDepth = streamsB ? STREAMED_DEPTH : (k - 1) / ((k - 1) / BLOCK_DEPTH + 1) + 1;
  const packedB = scratch + EDGE_BUFFER_BYTES;
  const copiedA = packedB + PACKED_B_BYTES;
  for (let depthStart = 0; depthStart < k; depthStart += blockDepth) {
    const depth = min(blockDepth, k - depthStart);
    const accumulate = depthStart > 0 || (mode & ACCUMULATE) !== 0;
    for (let column = 0; column < n; column += blockColumnCount) {
      const columnCount = min(blockColumnCount, n - column);
      let bBlock = b + getOffsetInB(mode, depthStart, column, bStride);
      let panelStride = isPacked ? bStride : PANEL_ROW_BYTES;
      if (packsB) {
        panelStride = (depth | 1) * PANEL_ROW_BYTES;
        packPanels(transposesB, columnCount, depth, bBlock, bStride, packedB, panelStride);
        bBlock = packedB;
      }
      if (prefetchesB && depthStart + 2 * depth <= k)
        prefetchRows(depth, 4 * n, bBlock + depth * bStride, bStride, packedB);
      for (let row = 0; row < m; row += BLOCK_ROW_COUNT) {
        const rowCount = min(BLOCK_ROW_COUNT, m - row);
        const aRowStride = mode & TRANSPOSE_A ? 4 : aStride;
        let aColumnStride = mode & TRANSPOSE_A ? aStride : 4;
        let aBlock = a + row * aRowStride + depthStart * aColumnStride;
        if (columnCount >= MIN_COPIED_A_COLUMN_COUNT && !isCacheFriendly(depth, aColumnStride)) {
          copyMatrix(depth, 4 * rowCount, aBlock, aColumnStride, copiedA, COPIED_A_STRIDE);
          aBlock = copiedA;
          aColumnStride = COPIED_A_STRIDE;
        }
        multiplyBlock(
          accumulate,
          rowCount,
          columnCount,
          depth,
          aBlock,
          aRowStride,
          aColumnStride,
          bBlock,
          isPacked || packsB ? PANEL_ROW_BYTES : bStride,
          panelStride,
          c + row * cStride + 4 * column,
          cStride,
          scratch,
        );
      }
    }
  }
}

/**
 * Computes c = a b, where c is m x n and k is at least 1. The rows of a may overlap, and `scratch` holds
 * GEMM_SCRATCH_BYTES. The system's BLAS computes large products if `Kernels` was given one.
 */
export function gemm(
  mode: i32,
  m: i32,
  n: i32,
  k: i32,
  a: usize,
  aStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
  scratch: usize,
): void {
  // With few rows or a short inner axis, a product is bound by memory, and a BLAS would add a pass to pack it.
  const usesBlas = hasBlas && !(mode & PACKED_B) && min(m, k) > MAX_STREAMED_ROW_COUNT;
  const hasOverlappingRows = aStride < 4 * (mode & TRANSPOSE_A ? m : k);
  if (usesBlas && !hasOverlappingRows && f32(m) * f32(n) * f32(k) >= MIN_BLAS_MULTIPLY_COUNT)
    blasGemm(mode, m, n, k, a, aStride, b, bStride, c, cStride);
  else multiplyMatrices(mode, m, n, k, a, aStride, b, bStride, c, cStride, scratch);
}
