// The register tiles of the Float32 product. Every tile sums in the same order, so results do not depend on the tile.
// Element (i, j) of a is at `a + i * aRowStride + j * aColumnStride`; all strides are in bytes.
import { vectorBits } from './features';
import { multiplyAddF32x4 } from './simd';
import { loadHigh, loadLow, storeWide, WIDE_BYTES } from './wide-f32';

/** The columns of b that one tile reads. */
export const PANEL_WIDTH = 16;
export const PANEL_ROW_BYTES = 4 * PANEL_WIDTH;

// @inline
function storeSums(accumulate: bool, address: usize, low: v128, high: v128): void {
  // With a store in each branch, the optimizer would move the low one out, away from its pair.
  if (accumulate) {
    low = f32x4.add(low, loadLow(address));
    high = f32x4.add(high, loadHigh(address));
  }
  storeWide(address, low, high);
}

// @inline
function storeTileRow(
  isNarrow: bool,
  accumulate: bool,
  address: usize,
  c0: v128,
  c1: v128,
  c2: v128,
  c3: v128,
): void {
  storeSums(accumulate, address, c0, c1);
  if (!isNarrow) storeSums(accumulate, address + WIDE_BYTES, c2, c3);
}

/**
 * Multiplies `m` rows, a multiple of `rowCount`, in tiles of `rowCount` x 16, or x 8 if `isNarrow`. Both must be
 * constants, so that the compiler removes the unused accumulators.
 */
// @inline
function multiplyTiles(
  rowCount: i32,
  isNarrow: bool,
  accumulate: bool,
  m: i32,
  k: i32,
  aStart: usize,
  aRowStride: i32,
  aColumnStride: i32,
  panel: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
): void {
  const panelEnd = panel + k * bStride;
  for (; m > 0; m -= rowCount, aStart += rowCount * aRowStride, c += rowCount * cStride) {
    const zero = f32x4.splat(0);
    let c00 = zero;
    let c01 = zero;
    let c02 = zero;
    let c03 = zero;
    let c10 = zero;
    let c11 = zero;
    let c12 = zero;
    let c13 = zero;
    let c20 = zero;
    let c21 = zero;
    let c22 = zero;
    let c23 = zero;
    let c30 = zero;
    let c31 = zero;
    let c32 = zero;
    let c33 = zero;
    let c40 = zero;
    let c41 = zero;
    let c42 = zero;
    let c43 = zero;
    let c50 = zero;
    let c51 = zero;
    let c52 = zero;
    let c53 = zero;
    let a = aStart;
    let b = panel;
    do {
      const b0 = v128.load(b);
      const b1 = v128.load(b, 16);
      const b2 = isNarrow ? b0 : v128.load(b, 32);
      const b3 = isNarrow ? b1 : v128.load(b, 48);
      const a0 = v128.load32_splat(a);
      c00 = multiplyAddF32x4(a0, b0, c00);
      c01 = multiplyAddF32x4(a0, b1, c01);
      c02 = multiplyAddF32x4(a0, b2, c02);
      c03 = multiplyAddF32x4(a0, b3, c03);
      if (rowCount > 1) {
        const a1 = v128.load32_splat(a + aRowStride);
        c10 = multiplyAddF32x4(a1, b0, c10);
        c11 = multiplyAddF32x4(a1, b1, c11);
        c12 = multiplyAddF32x4(a1, b2, c12);
        c13 = multiplyAddF32x4(a1, b3, c13);
      }
      if (rowCount > 2) {
        const a2 = v128.load32_splat(a + 2 * aRowStride);
        c20 = multiplyAddF32x4(a2, b0, c20);
        c21 = multiplyAddF32x4(a2, b1, c21);
        c22 = multiplyAddF32x4(a2, b2, c22);
        c23 = multiplyAddF32x4(a2, b3, c23);
      }
      if (rowCount > 3) {
        const a3 = v128.load32_splat(a + 3 * aRowStride);
        c30 = multiplyAddF32x4(a3, b0, c30);
        c31 = multiplyAddF32x4(a3, b1, c31);
        c32 = multiplyAddF32x4(a3, b2, c32);
        c33 = multiplyAddF32x4(a3, b3, c33);
      }
      if (rowCount > 4) {
        const a4 = v128.load32_splat(a + 4 * aRowStride);
        c40 = multiplyAddF32x4(a4, b0, c40);
        c41 = multiplyAddF32x4(a4, b1, c41);
        c42 = multiplyAddF32x4(a4, b2, c42);
        c43 = multiplyAddF32x4(a4, b3, c43);
      }
      if (rowCount > 5) {
        const a5 = v128.load32_splat(a + 5 * aRowStride);
        c50 = multiplyAddF32x4(a5, b0, c50);
        c51 = multiplyAddF32x4(a5, b1, c51);
        c52 = multiplyAddF32x4(a5, b2, c52);
        c53 = multiplyAddF32x4(a5, b3, c53);
      }
      a += aColumnStride;
      b += bStride;
    } while (b !== panelEnd);
    storeTileRow(isNarrow, accumulate, c, c00, c01, c02, c03);
    if (rowCount > 1) storeTileRow(isNarrow, accumulate, c + cStride, c10, c11, c12, c13);
    if (rowCount > 2) storeTileRow(isNarrow, accumulate, c + 2 * cStride, c20, c21, c22, c23);
    if (rowCount > 3) storeTileRow(isNarrow, accumulate, c + 3 * cStride, c30, c31, c32, c33);
    if (rowCount > 4) storeTileRow(isNarrow, accumulate, c + 4 * cStride, c40, c41, c42, c43);
    if (rowCount > 5) storeTileRow(isNarrow, accumulate, c + 5 * cStride, c50, c51, c52, c53);
  }
}

/**
 * Computes c = a b, or c += a b, for a panel of 16 columns of b. The 15 vector registers of x86-64 hold a tile of
 * 6 x 16 with 256-bit vectors, and of 2 x 16 with 128-bit vectors.
 */
export function multiplyPanel(
  accumulate: bool,
  m: i32,
  k: i32,
  a: usize,
  aRowStride: i32,
  aColumnStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
): void {
  if (vectorBits === 256) {
    // Four rows keep both multiply-add units busy and two do not, so 4 + 4 is faster than 6 + 2.
    const sixRowCount = m - (m % 6) - (m > 6 && m % 6 === 2 ? 6 : 0);
    const fourRowCount = (m - sixRowCount) & ~3;
    multiplyTiles(6, false, accumulate, sixRowCount, k, a, aRowStride, aColumnStride, b, bStride, c, cStride);
    a += sixRowCount * aRowStride;
    c += sixRowCount * cStride;
    multiplyTiles(
      4,
      false,
      accumulate,
      fourRowCount,
      k,
      a,
      aRowStride,
      aColumnStride,
      b,
      bStride,
      c,
      cStride,
    );
    a += fourRowCount * aRowStride;
    c += fourRowCount * cStride;
    m -= sixRowCount + fourRowCount;
  }
  multiplyTiles(2, false, accumulate, m & ~1, k, a, aRowStride, aColumnStride, b, bStride, c, cStride);
  a += (m & ~1) * aRowStride;
  c += (m & ~1) * cStride;
  multiplyTiles(1, false, accumulate, m & 1, k, a, aRowStride, aColumnStride, b, bStride, c, cStride);
}

/** Like `multiplyPanel`, for 8 columns. */
export function multiplyNarrowPanel(
  accumulate: bool,
  m: i32,
  k: i32,
  a: usize,
  aRowStride: i32,
  aColumnStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
): void {
  const sixRowCount = m - (m % 6);
  multiplyTiles(6, true, accumulate, sixRowCount, k, a, aRowStride, aColumnStride, b, bStride, c, cStride);
  a += sixRowCount * aRowStride;
  c += sixRowCount * cStride;
  m -= sixRowCount;
  multiplyTiles(2, true, accumulate, m & ~1, k, a, aRowStride, aColumnStride, b, bStride, c, cStride);
  a += (m & ~1) * aRowStride;
  c += (m & ~1) * cStride;
  multiplyTiles(1, true, accumulate, m & 1, k, a, aRowStride, aColumnStride, b, bStride, c, cStride);
}
