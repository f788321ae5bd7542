// Float64 matrix products for operands that fit the cache. Matrices are row-major, and strides are in bytes.
// A tile that extends past the last row repeats that row, so no shape needs padding.

import { multiplyAddF64x2, storeF64x8, sumLanesF64x2 } from './simd';

/** C = A B, where A is [rows, depth] with no gap between rows, and B is [depth, columns]. */
export function multiplyF64(
  a: usize,
  b: usize,
  bStride: usize,
  c: usize,
  cStride: usize,
  rowCount: i32,
  depth: i32,
  columnCount: i32,
): void {
  const aStride = (depth as usize) << 3;
  const rowBytes = (columnCount as usize) << 3;
  const tiledBytes = rowBytes & ~63;
  for (let row = 0; row < rowCount; row += 2) {
    const hasSecondRow = row + 1 < rowCount;
    const a0 = a + row * aStride;
    const a1 = hasSecondRow ? a0 + aStride : a0;
    const c0 = c + row * cStride;
    const c1 = hasSecondRow ? c0 + cStride : c0;
    for (let column: usize = 0; column < tiledBytes; column += 64) {
      let s00 = f64x2.splat(0);
      let s01 = s00;
      let s02 = s00;
      let s03 = s00;
      let s10 = s00;
      let s11 = s00;
      let s12 = s00;
      let s13 = s00;
      for (let k: usize = 0, source = b + column; k < aStride; k += 8, source += bStride) {
        const x0 = v128.load64_splat(a0 + k);
        const x1 = v128.load64_splat(a1 + k);
        const y0 = v128.load(source);
        s00 = multiplyAddF64x2(x0, y0, s00);
        s10 = multiplyAddF64x2(x1, y0, s10);
        const y1 = v128.load(source, 16);
        s01 = multiplyAddF64x2(x0, y1, s01);
        s11 = multiplyAddF64x2(x1, y1, s11);
        const y2 = v128.load(source, 32);
        s02 = multiplyAddF64x2(x0, y2, s02);
        s12 = multiplyAddF64x2(x1, y2, s12);
        const y3 = v128.load(source, 48);
        s03 = multiplyAddF64x2(x0, y3, s03);
        s13 = multiplyAddF64x2(x1, y3, s13);
      }
      storeF64x8(c0 + column, s00, s01, s02, s03);
      storeF64x8(c1 + column, s10, s11, s12, s13);
    }
    for (let column = tiledBytes; column < rowBytes; column += 8) {
      let s0: f64 = 0;
      let s1: f64 = 0;
      for (let k: usize = 0, source = b + column; k < aStride; k += 8, source += bStride) {
        s0 += load<f64>(a0 + k) * load<f64>(source);
        s1 += load<f64>(a1 + k) * load<f64>(source);
      }
      store<f64>(c0 + column, s0);
      store<f64>(c1 + column, s1);
    }
  }
}

/**
 * C += A Bᵀ, where A is [rows, depth], B is [columns, depth], both with the same stride, and C has no gaps.
 * With `lowerOnly`, entries above the diagonal are unspecified.
 */
export function addRowProductsF64(
  a: usize,
  b: usize,
  stride: usize,
  c: usize,
  rowCount: i32,
  columnCount: i32,
  depth: i32,
  lowerOnly: bool,
): void {
  const pairedBytes = ((depth & ~1) as usize) << 3;
  for (let row = 0; row < rowCount; row += 2) {
    const a0 = a + row * stride;
    const a1 = row + 1 < rowCount ? a0 + stride : a0;
    const endColumn = lowerOnly ? min(row + 2, columnCount) : columnCount;
    for (let column = 0; column < endColumn; column += 4) {
      const b0 = b + column * stride;
      const b1 = column + 1 < columnCount ? b0 + stride : b0;
      const b2 = column + 2 < columnCount ? b1 + stride : b0;
      const b3 = column + 3 < columnCount ? b2 + stride : b0;
      let s00 = f64x2.splat(0);
      let s01 = s00;
      let s02 = s00;
      let s03 = s00;
      let s10 = s00;
      let s11 = s00;
      let s12 = s00;
      let s13 = s00;
      for (let k: usize = 0; k < pairedBytes; k += 16) {
        const x0 = v128.load(a0 + k);
        const x1 = v128.load(a1 + k);
        const y0 = v128.load(b0 + k);
        s00 = multiplyAddF64x2(x0, y0, s00);
        s10 = multiplyAddF64x2(x1, y0, s10);
        const y1 = v128.load(b1 + k);
        s01 = multiplyAddF64x2(x0, y1, s01);
        s11 = multiplyAddF64x2(x1, y1, s11);
        const y2 = v128.load(b2 + k);
        s02 = multiplyAddF64x2(x0, y2, s02);
        s12 = multiplyAddF64x2(x1, y2, s12);
        const y3 = v128.load(b3 + k);
        s03 = multiplyAddF64x2(x0, y3, s03);
        s13 = multiplyAddF64x2(x1, y3, s13);
      }
      const target = c + (((row * columnCount + column) as usize) << 3);
      accumulateLaneSums(target, columnCount - column, s00, s01, s02, s03);
      if (row + 1 < rowCount)
        accumulateLaneSums(target + ((columnCount as usize) << 3), columnCount - column, s10, s11, s12, s13);
    }
  }
  if (depth & 1) addOuterProduct(a + pairedBytes, b + pairedBytes, stride, c, rowCount, columnCount);
}

// @inline
function accumulateLaneSums(
  target: usize,
  remainingColumnCount: i32,
  first: v128,
  second: v128,
  third: v128,
  fourth: v128,
): void {
  store<f64>(target, load<f64>(target) + sumLanesF64x2(first));
  if (remainingColumnCount > 1) store<f64>(target, load<f64>(target, 8) + sumLanesF64x2(second), 8);
  if (remainingColumnCount > 2) store<f64>(target, load<f64>(target, 16) + sumLanesF64x2(third), 16);
  if (remainingColumnCount > 3) store<f64>(target, load<f64>(target, 24) + sumLanesF64x2(fourth), 24);
}

function addOuterProduct(a: usize, b: usize, stride: usize, c: usize, rowCount: i32, columnCount: i32): void {
  for (let row = 0, target = c; row < rowCount; row++) {
    const factor = load<f64>(a + row * stride);
    for (let column = 0; column < columnCount; column++, target += 8) {
      store<f64>(target, load<f64>(target) + factor * load<f64>(b + column * stride));
    }
  }
}
