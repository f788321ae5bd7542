// The one-dimensional transforms of F(4, 3) (Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks"):
//   y = Aᵀ (G g · Bᵀ d), and for the filter's gradient dg = Gᵀ (A dy · Bᵀ d).
// The points are 0, ±1/√2, ±√2 and infinity, which have less Float32 rounding error than the usual ±1 and ±2.
// Each function transforms `byteCount` bytes of channels. Bit i of `mask` is set if image row i is inside the image.
import { multiplyAddF32x4 } from '../../../kernels/assembly/simd';
import {
  loadHigh,
  loadLow,
  storeWide,
  storeWidePartial,
  WIDE_BYTES,
} from '../../../kernels/assembly/wide-f32';
import { add, mul, splat, sub } from '../vectors';
import { CHUNK_BYTES } from './winograd-constants';

const INNER_POINT = f32(Math.SQRT1_2);
const OUTER_POINT = f32(Math.SQRT2);
// The Lagrange weights: one over the product of a point's distances from the other points.
const INNER_WEIGHT: f32 = -1.0 / 1.5;
const OUTER_WEIGHT: f32 = 1.0 / 6;

// Coefficients are loaded before each loop, since V8 rebuilds a literal vector at every use.
const INPUT_COEFFICIENTS = memory.data<f32>([
  INNER_POINT,
  -INNER_POINT,
  OUTER_POINT,
  -OUTER_POINT,
  -0.5,
  -2,
  -2.5,
]);
const OUTPUT_COEFFICIENTS = memory.data<f32>([INNER_POINT, INNER_POINT / 2, 0.5, 2, 8]);
const OUTPUT_GRADIENT_COEFFICIENTS = memory.data<f32>([
  INNER_POINT,
  -INNER_POINT,
  OUTER_POINT,
  -OUTER_POINT,
  0.5,
  2,
]);
const FILTER_COEFFICIENTS = memory.data<f32>([
  INNER_WEIGHT,
  OUTER_WEIGHT,
  INNER_POINT * INNER_WEIGHT,
  -INNER_POINT * INNER_WEIGHT,
  OUTER_POINT * OUTER_WEIGHT,
  -OUTER_POINT * OUTER_WEIGHT,
  0.5,
  2,
]);
const FILTER_GRADIENT_COEFFICIENTS = memory.data<f32>([
  INNER_WEIGHT,
  OUTER_WEIGHT,
  INNER_POINT * INNER_WEIGHT,
  OUTER_POINT * OUTER_WEIGHT,
  INNER_WEIGHT / 2,
  2 * OUTER_WEIGHT,
]);

/** CHUNK_BYTES of zeros in this thread's scratch memory. */
export let zeroRowAddress: usize = 0;

/** Reserves TRANSFORM_SCRATCH_BYTES at `scratch` for this thread's transforms. */
export function initializeTransformScratch(scratch: usize): void {
  zeroRowAddress = scratch;
  memory.fill(zeroRowAddress, 0, CHUNK_BYTES);
}

// @inline
function selectRow(rows: usize, stride: i32, mask: i32, index: i32): usize {
  return mask & (1 << index) ? rows + index * stride : zeroRowAddress;
}

/** Returns a + factor b. */
// @inline
function addProduct(a: v128, b: v128, factor: v128): v128 {
  return multiplyAddF32x4(b, factor, a);
}

/** Stores even + factor odd, and `stride` bytes later even - factor odd: the values at two opposite points. */
// @inline
function storeOppositePoints(
  target: usize,
  stride: i32,
  factor: v128,
  minusFactor: v128,
  evenLow: v128,
  evenHigh: v128,
  oddLow: v128,
  oddHigh: v128,
): void {
  storeWide(target, addProduct(evenLow, oddLow, factor), addProduct(evenHigh, oddHigh, factor));
  storeWide(
    target + stride,
    addProduct(evenLow, oddLow, minusFactor),
    addProduct(evenHigh, oddHigh, minusFactor),
  );
}

/** Applies Bᵀ: six input rows to six points. */
export function transformInputRows(
  source: usize,
  sourceStride: i32,
  mask: i32,
  target: usize,
  stride: i32,
  byteCount: i32,
): void {
  const inner = v128.load32_splat(INPUT_COEFFICIENTS);
  const minusInner = v128.load32_splat(INPUT_COEFFICIENTS, 4);
  const outer = v128.load32_splat(INPUT_COEFFICIENTS, 8);
  const minusOuter = v128.load32_splat(INPUT_COEFFICIENTS, 12);
  const minusHalf = v128.load32_splat(INPUT_COEFFICIENTS, 16);
  const minusTwo = v128.load32_splat(INPUT_COEFFICIENTS, 20);
  const minusFiveHalves = v128.load32_splat(INPUT_COEFFICIENTS, 24);
  const row0 = selectRow(source, sourceStride, mask, 0);
  const row1 = selectRow(source, sourceStride, mask, 1);
  const row2 = selectRow(source, sourceStride, mask, 2);
  const row3 = selectRow(source, sourceStride, mask, 3);
  const row4 = selectRow(source, sourceStride, mask, 4);
  const row5 = selectRow(source, sourceStride, mask, 5);
  let offset = 0;
  do {
    const d2Low = loadLow(row2 + offset);
    const d2High = loadHigh(row2 + offset);
    const d4Low = loadLow(row4 + offset);
    const d4High = loadHigh(row4 + offset);
    storeWide(
      target,
      addProduct(add(loadLow(row0 + offset), d4Low), d2Low, minusFiveHalves),
      addProduct(add(loadHigh(row0 + offset), d4High), d2High, minusFiveHalves),
    );
    const d1Low = loadLow(row1 + offset);
    const d1High = loadHigh(row1 + offset);
    const d3Low = loadLow(row3 + offset);
    const d3High = loadHigh(row3 + offset);
    storeOppositePoints(
      target + stride,
      stride,
      inner,
      minusInner,
      addProduct(d4Low, d2Low, minusTwo),
      addProduct(d4High, d2High, minusTwo),
      addProduct(d3Low, d1Low, minusTwo),
      addProduct(d3High, d1High, minusTwo),
    );
    storeOppositePoints(
      target + 3 * stride,
      stride,
      outer,
      minusOuter,
      addProduct(d4Low, d2Low, minusHalf),
      addProduct(d4High, d2High, minusHalf),
      addProduct(d3Low, d1Low, minusHalf),
      addProduct(d3High, d1High, minusHalf),
    );
    storeWide(
      target + 5 * stride,
      addProduct(add(loadLow(row5 + offset), d1Low), d3Low, minusFiveHalves),
      addProduct(add(loadHigh(row5 + offset), d1High), d3High, minusFiveHalves),
    );
    offset += WIDE_BYTES;
    target += WIDE_BYTES;
  } while (offset < byteCount);
}

// @inline
function storeOutput(
  target: usize,
  low: v128,
  high: v128,
  residualOffset: usize,
  lowerBound: v128,
  byteCount: i32,
): void {
  if (residualOffset) {
    low = add(low, loadLow(target + residualOffset));
    high = add(high, loadHigh(target + residualOffset));
  }
  storeWidePartial(target, f32x4.pmax(low, lowerBound), f32x4.pmax(high, lowerBound), byteCount);
}

/**
 * Applies Aᵀ, then adds `bias` and the residual, and clips at `minValue`. `residualOffset` is the residual's address
 * minus the output's, or 0 without a residual.
 */
export function transformOutputRows(
  source: usize,
  stride: i32,
  target: usize,
  targetStride: i32,
  mask: i32,
  byteCount: i32,
  bias: usize,
  residualOffset: usize,
  minValue: f32,
): void {
  const inner = v128.load32_splat(OUTPUT_COEFFICIENTS);
  const halfInner = v128.load32_splat(OUTPUT_COEFFICIENTS, 4);
  const half = v128.load32_splat(OUTPUT_COEFFICIENTS, 8);
  const two = v128.load32_splat(OUTPUT_COEFFICIENTS, 12);
  const eight = v128.load32_splat(OUTPUT_COEFFICIENTS, 16);
  const lowerBound = splat(minValue);
  do {
    const m1Low = loadLow(source + stride);
    const m1High = loadHigh(source + stride);
    const m2Low = loadLow(source + 2 * stride);
    const m2High = loadHigh(source + 2 * stride);
    const innerEvenLow = add(m1Low, m2Low);
    const innerEvenHigh = add(m1High, m2High);
    const innerOddLow = sub(m1Low, m2Low);
    const innerOddHigh = sub(m1High, m2High);
    const m3Low = loadLow(source + 3 * stride);
    const m3High = loadHigh(source + 3 * stride);
    const m4Low = loadLow(source + 4 * stride);
    const m4High = loadHigh(source + 4 * stride);
    const outerEvenLow = add(m3Low, m4Low);
    const outerEvenHigh = add(m3High, m4High);
    const outerOddLow = sub(m3Low, m4Low);
    const outerOddHigh = sub(m3High, m4High);
    const biasLow = loadLow(bias);
    const biasHigh = loadHigh(bias);
    if (mask & 1) {
      const low = add(add(loadLow(source), biasLow), add(innerEvenLow, outerEvenLow));
      const high = add(add(loadHigh(source), biasHigh), add(innerEvenHigh, outerEvenHigh));
      storeOutput(target, low, high, residualOffset, lowerBound, byteCount);
    }
    if (mask & 2) {
      const low = addProduct(biasLow, addProduct(innerOddLow, outerOddLow, two), inner);
      const high = addProduct(biasHigh, addProduct(innerOddHigh, outerOddHigh, two), inner);
      storeOutput(target + targetStride, low, high, residualOffset, lowerBound, byteCount);
    }
    if (mask & 4) {
      const low = addProduct(addProduct(biasLow, innerEvenLow, half), outerEvenLow, two);
      const high = addProduct(addProduct(biasHigh, innerEvenHigh, half), outerEvenHigh, two);
      storeOutput(target + 2 * targetStride, low, high, residualOffset, lowerBound, byteCount);
    }
    if (mask & 8) {
      const low = addProduct(
        add(loadLow(source + 5 * stride), biasLow),
        addProduct(innerOddLow, outerOddLow, eight),
        halfInner,
      );
      const high = addProduct(
        add(loadHigh(source + 5 * stride), biasHigh),
        addProduct(innerOddHigh, outerOddHigh, eight),
        halfInner,
      );
      storeOutput(target + 3 * targetStride, low, high, residualOffset, lowerBound, byteCount);
    }
    source += WIDE_BYTES;
    target += WIDE_BYTES;
    bias += WIDE_BYTES;
    byteCount -= WIDE_BYTES;
  } while (byteCount > 0);
}

/** Applies A: four rows of output gradients to six points. */
export function transformOutputGradientRows(
  source: usize,
  sourceStride: i32,
  mask: i32,
  target: usize,
  stride: i32,
  byteCount: i32,
): void {
  const inner = v128.load32_splat(OUTPUT_GRADIENT_COEFFICIENTS);
  const minusInner = v128.load32_splat(OUTPUT_GRADIENT_COEFFICIENTS, 4);
  const outer = v128.load32_splat(OUTPUT_GRADIENT_COEFFICIENTS, 8);
  const minusOuter = v128.load32_splat(OUTPUT_GRADIENT_COEFFICIENTS, 12);
  const half = v128.load32_splat(OUTPUT_GRADIENT_COEFFICIENTS, 16);
  const two = v128.load32_splat(OUTPUT_GRADIENT_COEFFICIENTS, 20);
  const row0 = selectRow(source, sourceStride, mask, 0);
  const row1 = selectRow(source, sourceStride, mask, 1);
  const row2 = selectRow(source, sourceStride, mask, 2);
  const row3 = selectRow(source, sourceStride, mask, 3);
  let offset = 0;
  do {
    const y0Low = loadLow(row0 + offset);
    const y0High = loadHigh(row0 + offset);
    const y1Low = loadLow(row1 + offset);
    const y1High = loadHigh(row1 + offset);
    const y2Low = loadLow(row2 + offset);
    const y2High = loadHigh(row2 + offset);
    const y3Low = loadLow(row3 + offset);
    const y3High = loadHigh(row3 + offset);
    storeOppositePoints(
      target + stride,
      stride,
      inner,
      minusInner,
      addProduct(y0Low, y2Low, half),
      addProduct(y0High, y2High, half),
      addProduct(y1Low, y3Low, half),
      addProduct(y1High, y3High, half),
    );
    storeOppositePoints(
      target + 3 * stride,
      stride,
      outer,
      minusOuter,
      addProduct(y0Low, y2Low, two),
      addProduct(y0High, y2High, two),
      addProduct(y1Low, y3Low, two),
      addProduct(y1High, y3High, two),
    );
    storeWide(target, y0Low, y0High);
    storeWide(target + 5 * stride, y3Low, y3High);
    offset += WIDE_BYTES;
    target += WIDE_BYTES;
  } while (offset < byteCount);
}

/** Applies G: three filter taps to six points. */
export function transformFilterRows(
  source: usize,
  sourceStride: i32,
  target: usize,
  stride: i32,
  byteCount: i32,
): void {
  const innerWeight = v128.load32_splat(FILTER_COEFFICIENTS);
  const outerWeight = v128.load32_splat(FILTER_COEFFICIENTS, 4);
  const innerOdd = v128.load32_splat(FILTER_COEFFICIENTS, 8);
  const minusInnerOdd = v128.load32_splat(FILTER_COEFFICIENTS, 12);
  const outerOdd = v128.load32_splat(FILTER_COEFFICIENTS, 16);
  const minusOuterOdd = v128.load32_splat(FILTER_COEFFICIENTS, 20);
  const half = v128.load32_splat(FILTER_COEFFICIENTS, 24);
  const two = v128.load32_splat(FILTER_COEFFICIENTS, 28);
  do {
    const g0Low = loadLow(source);
    const g0High = loadHigh(source);
    const g1Low = loadLow(source + sourceStride);
    const g1High = loadHigh(source + sourceStride);
    const g2Low = loadLow(source + 2 * sourceStride);
    const g2High = loadHigh(source + 2 * sourceStride);
    storeWide(target, g0Low, g0High);
    storeOppositePoints(
      target + stride,
      stride,
      innerOdd,
      minusInnerOdd,
      mul(addProduct(g0Low, g2Low, half), innerWeight),
      mul(addProduct(g0High, g2High, half), innerWeight),
      g1Low,
      g1High,
    );
    storeOppositePoints(
      target + 3 * stride,
      stride,
      outerOdd,
      minusOuterOdd,
      mul(addProduct(g0Low, g2Low, two), outerWeight),
      mul(addProduct(g0High, g2High, two), outerWeight),
      g1Low,
      g1High,
    );
    storeWide(target + 5 * stride, g2Low, g2High);
    source += WIDE_BYTES;
    target += WIDE_BYTES;
    byteCount -= WIDE_BYTES;
  } while (byteCount > 0);
}

/** Applies Gᵀ: six points to the gradients of three filter taps. */
export function transformFilterGradientRows(
  source: usize,
  stride: i32,
  target: usize,
  targetStride: i32,
  byteCount: i32,
): void {
  const innerWeight0 = v128.load32_splat(FILTER_GRADIENT_COEFFICIENTS);
  const outerWeight0 = v128.load32_splat(FILTER_GRADIENT_COEFFICIENTS, 4);
  const innerWeight1 = v128.load32_splat(FILTER_GRADIENT_COEFFICIENTS, 8);
  const outerWeight1 = v128.load32_splat(FILTER_GRADIENT_COEFFICIENTS, 12);
  const innerWeight2 = v128.load32_splat(FILTER_GRADIENT_COEFFICIENTS, 16);
  const outerWeight2 = v128.load32_splat(FILTER_GRADIENT_COEFFICIENTS, 20);
  do {
    const u1Low = loadLow(source + stride);
    const u1High = loadHigh(source + stride);
    const u2Low = loadLow(source + 2 * stride);
    const u2High = loadHigh(source + 2 * stride);
    const u3Low = loadLow(source + 3 * stride);
    const u3High = loadHigh(source + 3 * stride);
    const u4Low = loadLow(source + 4 * stride);
    const u4High = loadHigh(source + 4 * stride);
    const innerLow = add(u1Low, u2Low);
    const innerHigh = add(u1High, u2High);
    const outerLow = add(u3Low, u4Low);
    const outerHigh = add(u3High, u4High);
    storeWidePartial(
      target + targetStride,
      addProduct(mul(sub(u1Low, u2Low), innerWeight1), sub(u3Low, u4Low), outerWeight1),
      addProduct(mul(sub(u1High, u2High), innerWeight1), sub(u3High, u4High), outerWeight1),
      byteCount,
    );
    storeWidePartial(
      target,
      addProduct(addProduct(loadLow(source), innerLow, innerWeight0), outerLow, outerWeight0),
      addProduct(addProduct(loadHigh(source), innerHigh, innerWeight0), outerHigh, outerWeight0),
      byteCount,
    );
    storeWidePartial(
      target + 2 * targetStride,
      addProduct(addProduct(loadLow(source + 5 * stride), innerLow, innerWeight2), outerLow, outerWeight2),
      addProduct(addProduct(loadHigh(source + 5 * stride), innerHigh, innerWeight2), outerHigh, outerWeight2),
      byteCount,
    );
    source += WIDE_BYTES;
    target += WIDE_BYTES;
    byteCount -= WIDE_BYTES;
  } while (byteCount > 0);
}
