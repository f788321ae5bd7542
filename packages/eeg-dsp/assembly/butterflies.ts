// The butterflies of fft.ts. A point is four complex values: the real parts, then the imaginary parts. Each function
// here works on one half of a point: two real parts at its address, and two imaginary parts 32 bytes later.
import { multiplyAddF64x2 } from '../../kernels/assembly/simd';
import { subtractProduct, toByteCount } from './rows';

export const POINT_BYTES: usize = 64;
export const HALF_OFFSET: usize = 16;

/** Stores the real and imaginary vectors of half a point. */
// @inline
export function storePoint(destination: usize, re: v128, im: v128): void {
  v128.store(destination, re);
  v128.store(destination, im, 32);
}

// @inline
export function multiplyComplexRe(re: v128, im: v128, cos: v128, sin: v128): v128 {
  return subtractProduct(im, sin, f64x2.mul(re, cos));
}

// @inline
export function multiplyComplexIm(re: v128, im: v128, cos: v128, sin: v128): v128 {
  return multiplyAddF64x2(re, sin, f64x2.mul(im, cos));
}

// @inline
function storeTwiddled(destination: usize, re: v128, im: v128, twiddle: usize): void {
  const cos = v128.load64_splat(twiddle);
  const sin = v128.load64_splat(twiddle, 8);
  storePoint(destination, multiplyComplexRe(re, im, cos, sin), multiplyComplexIm(re, im, cos, sin));
}

// Swapping the real and imaginary parts on both sides of a transform inverts it. So the inverse passes are
// the transposed forward ones, with the same twiddles, that load and store the parts in swapped order.

// @inline
function loadSwappedRe(address: usize, twiddle: usize): v128 {
  return multiplyComplexRe(
    v128.load(address, 32),
    v128.load(address),
    v128.load64_splat(twiddle),
    v128.load64_splat(twiddle, 8),
  );
}

// @inline
function loadSwappedIm(address: usize, twiddle: usize): v128 {
  return multiplyComplexIm(
    v128.load(address, 32),
    v128.load(address),
    v128.load64_splat(twiddle),
    v128.load64_splat(twiddle, 8),
  );
}

// @inline
function loadRe(address: usize, twiddle: usize, isInverse: bool, hasTwiddle: bool): v128 {
  if (!isInverse) return v128.load(address);
  return hasTwiddle ? loadSwappedRe(address, twiddle) : v128.load(address, 32);
}

// @inline
function loadIm(address: usize, twiddle: usize, isInverse: bool, hasTwiddle: bool): v128 {
  if (!isInverse) return v128.load(address, 32);
  return hasTwiddle ? loadSwappedIm(address, twiddle) : v128.load(address);
}

// @inline
function storeResult(
  destination: usize,
  re: v128,
  im: v128,
  twiddle: usize,
  isInverse: bool,
  hasTwiddle: bool,
): void {
  if (isInverse) storePoint(destination, im, re);
  else if (hasTwiddle) storeTwiddled(destination, re, im, twiddle);
  else storePoint(destination, re, im);
}

/** Applies a radix-2 butterfly in place to the points at `a` and `a + span`. */
// @inline
export function applyRadix2(a: usize, span: usize, twiddle: usize, isInverse: bool): void {
  const aRe = loadRe(a, 0, isInverse, false);
  const aIm = loadIm(a, 0, isInverse, false);
  const bRe = loadRe(a + span, twiddle, isInverse, true);
  const bIm = loadIm(a + span, twiddle, isInverse, true);
  storeResult(a, f64x2.add(aRe, bRe), f64x2.add(aIm, bIm), 0, isInverse, false);
  storeResult(a + span, f64x2.sub(aRe, bRe), f64x2.sub(aIm, bIm), twiddle, isInverse, true);
}

/** Applies a radix-4 butterfly in place to four points that are `span` bytes apart. */
// @inline
export function applyRadix4(a: usize, span: usize, twiddle: usize, isInverse: bool, hasTwiddle: bool): void {
  const b = a + span;
  const c = b + span;
  const d = c + span;
  const aRe = loadRe(a, 0, isInverse, false);
  const aIm = loadIm(a, 0, isInverse, false);
  const cRe = loadRe(c, twiddle + 16, isInverse, hasTwiddle);
  const cIm = loadIm(c, twiddle + 16, isInverse, hasTwiddle);
  const bRe = loadRe(b, twiddle, isInverse, hasTwiddle);
  const bIm = loadIm(b, twiddle, isInverse, hasTwiddle);
  const dRe = loadRe(d, twiddle + 32, isInverse, hasTwiddle);
  const dIm = loadIm(d, twiddle + 32, isInverse, hasTwiddle);
  combineRadix4(a, span, twiddle, isInverse, hasTwiddle, aRe, aIm, bRe, bIm, cRe, cIm, dRe, dIm);
}

// @inline
function loadWeighted(source: usize, gains: usize, point: usize, partOffset: usize): v128 {
  return f64x2.mul(
    v128.load(source + point * POINT_BYTES + partOffset),
    v128.load64_splat(gains + 8 * point),
  );
}

/** Applies the first inverse butterfly to four adjacent points, multiplying each by its gain on load. */
// @inline
export function applyWeightedRadix4(source: usize, gains: usize, destination: usize): void {
  combineRadix4(
    destination,
    POINT_BYTES,
    0,
    true,
    false,
    loadWeighted(source, gains, 0, 32),
    loadWeighted(source, gains, 0, 0),
    loadWeighted(source, gains, 1, 32),
    loadWeighted(source, gains, 1, 0),
    loadWeighted(source, gains, 2, 32),
    loadWeighted(source, gains, 2, 0),
    loadWeighted(source, gains, 3, 32),
    loadWeighted(source, gains, 3, 0),
  );
}

// @inline
function combineRadix4(
  a: usize,
  span: usize,
  twiddle: usize,
  isInverse: bool,
  hasTwiddle: bool,
  aRe: v128,
  aIm: v128,
  bRe: v128,
  bIm: v128,
  cRe: v128,
  cIm: v128,
  dRe: v128,
  dIm: v128,
): void {
  const b = a + span;
  const c = b + span;
  const d = c + span;
  const evenSumRe = f64x2.add(aRe, cRe);
  const evenSumIm = f64x2.add(aIm, cIm);
  const evenDiffRe = f64x2.sub(aRe, cRe);
  const evenDiffIm = f64x2.sub(aIm, cIm);
  const oddSumRe = f64x2.add(bRe, dRe);
  const oddSumIm = f64x2.add(bIm, dIm);
  const oddDiffRe = f64x2.sub(bRe, dRe);
  const oddDiffIm = f64x2.sub(bIm, dIm);
  storeResult(a, f64x2.add(evenSumRe, oddSumRe), f64x2.add(evenSumIm, oddSumIm), 0, isInverse, false);
  storeResult(
    b,
    f64x2.add(evenDiffRe, oddDiffIm),
    f64x2.sub(evenDiffIm, oddDiffRe),
    twiddle,
    isInverse,
    hasTwiddle,
  );
  storeResult(
    c,
    f64x2.sub(evenSumRe, oddSumRe),
    f64x2.sub(evenSumIm, oddSumIm),
    twiddle + 16,
    isInverse,
    hasTwiddle,
  );
  storeResult(
    d,
    f64x2.sub(evenDiffRe, oddDiffIm),
    f64x2.add(evenDiffIm, oddDiffRe),
    twiddle + 32,
    isInverse,
    hasTwiddle,
  );
}

const COS_FIFTH: f64 = 0.30901699437494745;
const COS_TWO_FIFTHS: f64 = -0.8090169943749475;
const SIN_FIFTH: f64 = 0.9510565162951535;
const SIN_TWO_FIFTHS: f64 = 0.5877852522924731;

// @inline
function combineLinearly(a: v128, aWeight: f64, b: v128, bWeight: f64): v128 {
  return multiplyAddF64x2(a, f64x2.splat(aWeight), f64x2.mul(b, f64x2.splat(bWeight)));
}

/** Applies a radix-5 butterfly in place to five points that are `span` bytes apart. */
// @inline
export function applyRadix5(a: usize, span: usize, twiddle: usize, isInverse: bool): void {
  const b = a + span;
  const c = b + span;
  const d = c + span;
  const e = d + span;
  const bRe = loadRe(b, twiddle, isInverse, true);
  const bIm = loadIm(b, twiddle, isInverse, true);
  const eRe = loadRe(e, twiddle + 48, isInverse, true);
  const eIm = loadIm(e, twiddle + 48, isInverse, true);
  const outerSumRe = f64x2.add(bRe, eRe);
  const outerSumIm = f64x2.add(bIm, eIm);
  const outerDiffRe = f64x2.sub(bRe, eRe);
  const outerDiffIm = f64x2.sub(bIm, eIm);
  const cRe = loadRe(c, twiddle + 16, isInverse, true);
  const cIm = loadIm(c, twiddle + 16, isInverse, true);
  const dRe = loadRe(d, twiddle + 32, isInverse, true);
  const dIm = loadIm(d, twiddle + 32, isInverse, true);
  const innerSumRe = f64x2.add(cRe, dRe);
  const innerSumIm = f64x2.add(cIm, dIm);
  const innerDiffRe = f64x2.sub(cRe, dRe);
  const innerDiffIm = f64x2.sub(cIm, dIm);
  const aRe = loadRe(a, 0, isInverse, false);
  const aIm = loadIm(a, 0, isInverse, false);
  const totalRe = f64x2.add(aRe, f64x2.add(outerSumRe, innerSumRe));
  storeResult(a, totalRe, f64x2.add(aIm, f64x2.add(outerSumIm, innerSumIm)), 0, isInverse, false);
  let evenRe = f64x2.add(aRe, combineLinearly(outerSumRe, COS_FIFTH, innerSumRe, COS_TWO_FIFTHS));
  let evenIm = f64x2.add(aIm, combineLinearly(outerSumIm, COS_FIFTH, innerSumIm, COS_TWO_FIFTHS));
  let oddRe = combineLinearly(outerDiffRe, SIN_FIFTH, innerDiffRe, SIN_TWO_FIFTHS);
  let oddIm = combineLinearly(outerDiffIm, SIN_FIFTH, innerDiffIm, SIN_TWO_FIFTHS);
  storeResult(b, f64x2.add(evenRe, oddIm), f64x2.sub(evenIm, oddRe), twiddle, isInverse, true);
  storeResult(e, f64x2.sub(evenRe, oddIm), f64x2.add(evenIm, oddRe), twiddle + 48, isInverse, true);
  evenRe = f64x2.add(aRe, combineLinearly(outerSumRe, COS_TWO_FIFTHS, innerSumRe, COS_FIFTH));
  evenIm = f64x2.add(aIm, combineLinearly(outerSumIm, COS_TWO_FIFTHS, innerSumIm, COS_FIFTH));
  oddRe = combineLinearly(outerDiffRe, SIN_TWO_FIFTHS, innerDiffRe, -SIN_FIFTH);
  oddIm = combineLinearly(outerDiffIm, SIN_TWO_FIFTHS, innerDiffIm, -SIN_FIFTH);
  storeResult(c, f64x2.add(evenRe, oddIm), f64x2.sub(evenIm, oddRe), twiddle + 16, isInverse, true);
  storeResult(d, f64x2.sub(evenRe, oddIm), f64x2.add(evenIm, oddRe), twiddle + 32, isInverse, true);
}

/**
 * Applies a forward butterfly of any odd radix. Inputs k and radix - k share a cosine, so they are folded first.
 */
export function applyOddRadix(
  a: usize,
  span: usize,
  twiddle: usize,
  radix: i32,
  roots: usize,
  folded: usize,
): void {
  const half = radix >> 1;
  const firstRe = v128.load(a);
  const firstIm = v128.load(a, 32);
  let totalRe = firstRe;
  let totalIm = firstIm;
  for (let k = 1, destination = folded; k <= half; k++, destination += 2 * POINT_BYTES) {
    const low = a + k * span;
    const high = a + (radix - k) * span;
    const sumRe = f64x2.add(v128.load(low), v128.load(high));
    const sumIm = f64x2.add(v128.load(low, 32), v128.load(high, 32));
    storePoint(destination, sumRe, sumIm);
    storePoint(
      destination + POINT_BYTES,
      f64x2.sub(v128.load(low), v128.load(high)),
      f64x2.sub(v128.load(low, 32), v128.load(high, 32)),
    );
    totalRe = f64x2.add(totalRe, sumRe);
    totalIm = f64x2.add(totalIm, sumIm);
  }
  storePoint(a, totalRe, totalIm);
  for (let output = 1; output <= half; output++) {
    let evenRe = firstRe;
    let evenIm = firstIm;
    let oddRe = f64x2.splat(0);
    let oddIm = oddRe;
    for (let k = 1, rootIndex = output, source = folded; k <= half; k++, source += 2 * POINT_BYTES) {
      const cos = v128.load64_splat(roots + toByteCount(2 * rootIndex));
      const sin = v128.load64_splat(roots + toByteCount(2 * rootIndex), 8);
      evenRe = multiplyAddF64x2(v128.load(source), cos, evenRe);
      evenIm = multiplyAddF64x2(v128.load(source, 32), cos, evenIm);
      oddRe = multiplyAddF64x2(v128.load(source, 64), sin, oddRe);
      oddIm = multiplyAddF64x2(v128.load(source, 96), sin, oddIm);
      rootIndex += output;
      if (rootIndex >= radix) rootIndex -= radix;
    }
    const conjugateOutput = radix - output;
    storeTwiddled(
      a + output * span,
      f64x2.sub(evenRe, oddIm),
      f64x2.add(evenIm, oddRe),
      twiddle + 16 * (output - 1),
    );
    storeTwiddled(
      a + conjugateOutput * span,
      f64x2.add(evenRe, oddIm),
      f64x2.sub(evenIm, oddRe),
      twiddle + 16 * (conjugateOutput - 1),
    );
  }
}
