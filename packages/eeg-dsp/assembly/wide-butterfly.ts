// The radix-4 butterfly on both halves of each point at once. V8 merges two operations into one of 256 bits only if
// their loads and stores are adjacent, so the halves are written side by side. It rounds like butterflies.ts.
import { multiplyComplexIm, multiplyComplexRe } from './butterflies';

// @inline
function loadLow(address: usize, isImaginary: bool): v128 {
  return isImaginary ? v128.load(address, 32) : v128.load(address);
}

// @inline
function loadHigh(address: usize, isImaginary: bool): v128 {
  return isImaginary ? v128.load(address, 48) : v128.load(address, 16);
}

// @inline
function storeParts(destination: usize, re0: v128, re1: v128, im0: v128, im1: v128): void {
  v128.store(destination, re0);
  v128.store(destination, re1, 16);
  v128.store(destination, im0, 32);
  v128.store(destination, im1, 48);
}

// @inline
function storeResult(
  destination: usize,
  re0: v128,
  re1: v128,
  im0: v128,
  im1: v128,
  twiddle: usize,
  isInverse: bool,
  hasTwiddle: bool,
): void {
  if (isInverse) storeParts(destination, im0, im1, re0, re1);
  else if (!hasTwiddle) storeParts(destination, re0, re1, im0, im1);
  else {
    const cos = v128.load64_splat(twiddle);
    const sin = v128.load64_splat(twiddle, 8);
    storeParts(
      destination,
      multiplyComplexRe(re0, im0, cos, sin),
      multiplyComplexRe(re1, im1, cos, sin),
      multiplyComplexIm(re0, im0, cos, sin),
      multiplyComplexIm(re1, im1, cos, sin),
    );
  }
}

/**
 * Applies a radix-4 butterfly to the four points that are `span` bytes apart from `source`, and stores them from
 * `destination`. `factors` are twiddles if `hasTwiddle`, and otherwise, for the inverse, each point's real gain.
 */
// @inline
export function applyWideRadix4(
  source: usize,
  destination: usize,
  span: usize,
  factors: usize,
  isInverse: bool,
  hasTwiddle: bool,
): void {
  const b = source + span;
  const c = source + 2 * span;
  const d = source + 3 * span;
  let aRe0 = loadLow(source, isInverse);
  let aRe1 = loadHigh(source, isInverse);
  let aIm0 = loadLow(source, !isInverse);
  let aIm1 = loadHigh(source, !isInverse);
  let bRe0 = loadLow(b, isInverse);
  let bRe1 = loadHigh(b, isInverse);
  let bIm0 = loadLow(b, !isInverse);
  let bIm1 = loadHigh(b, !isInverse);
  let cRe0 = loadLow(c, isInverse);
  let cRe1 = loadHigh(c, isInverse);
  let cIm0 = loadLow(c, !isInverse);
  let cIm1 = loadHigh(c, !isInverse);
  let dRe0 = loadLow(d, isInverse);
  let dRe1 = loadHigh(d, isInverse);
  let dIm0 = loadLow(d, !isInverse);
  let dIm1 = loadHigh(d, !isInverse);
  if (isInverse && hasTwiddle) {
    const bCos = v128.load64_splat(factors, 0);
    const bSin = v128.load64_splat(factors, 8);
    const bRotated0 = multiplyComplexRe(bRe0, bIm0, bCos, bSin);
    const bRotated1 = multiplyComplexRe(bRe1, bIm1, bCos, bSin);
    bIm0 = multiplyComplexIm(bRe0, bIm0, bCos, bSin);
    bIm1 = multiplyComplexIm(bRe1, bIm1, bCos, bSin);
    bRe0 = bRotated0;
    bRe1 = bRotated1;
    const cCos = v128.load64_splat(factors, 16);
    const cSin = v128.load64_splat(factors, 24);
    const cRotated0 = multiplyComplexRe(cRe0, cIm0, cCos, cSin);
    const cRotated1 = multiplyComplexRe(cRe1, cIm1, cCos, cSin);
    cIm0 = multiplyComplexIm(cRe0, cIm0, cCos, cSin);
    cIm1 = multiplyComplexIm(cRe1, cIm1, cCos, cSin);
    cRe0 = cRotated0;
    cRe1 = cRotated1;
    const dCos = v128.load64_splat(factors, 32);
    const dSin = v128.load64_splat(factors, 40);
    const dRotated0 = multiplyComplexRe(dRe0, dIm0, dCos, dSin);
    const dRotated1 = multiplyComplexRe(dRe1, dIm1, dCos, dSin);
    dIm0 = multiplyComplexIm(dRe0, dIm0, dCos, dSin);
    dIm1 = multiplyComplexIm(dRe1, dIm1, dCos, dSin);
    dRe0 = dRotated0;
    dRe1 = dRotated1;
  } else if (isInverse) {
    const aGain = v128.load64_splat(factors, 0);
    aRe0 = f64x2.mul(aRe0, aGain);
    aRe1 = f64x2.mul(aRe1, aGain);
    aIm0 = f64x2.mul(aIm0, aGain);
    aIm1 = f64x2.mul(aIm1, aGain);
    const bGain = v128.load64_splat(factors, 8);
    bRe0 = f64x2.mul(bRe0, bGain);
    bRe1 = f64x2.mul(bRe1, bGain);
    bIm0 = f64x2.mul(bIm0, bGain);
    bIm1 = f64x2.mul(bIm1, bGain);
    const cGain = v128.load64_splat(factors, 16);
    cRe0 = f64x2.mul(cRe0, cGain);
    cRe1 = f64x2.mul(cRe1, cGain);
    cIm0 = f64x2.mul(cIm0, cGain);
    cIm1 = f64x2.mul(cIm1, cGain);
    const dGain = v128.load64_splat(factors, 24);
    dRe0 = f64x2.mul(dRe0, dGain);
    dRe1 = f64x2.mul(dRe1, dGain);
    dIm0 = f64x2.mul(dIm0, dGain);
    dIm1 = f64x2.mul(dIm1, dGain);
  }
  const evenSumRe0 = f64x2.add(aRe0, cRe0);
  const evenSumRe1 = f64x2.add(aRe1, cRe1);
  const evenSumIm0 = f64x2.add(aIm0, cIm0);
  const evenSumIm1 = f64x2.add(aIm1, cIm1);
  const evenDiffRe0 = f64x2.sub(aRe0, cRe0);
  const evenDiffRe1 = f64x2.sub(aRe1, cRe1);
  const evenDiffIm0 = f64x2.sub(aIm0, cIm0);
  const evenDiffIm1 = f64x2.sub(aIm1, cIm1);
  const oddSumRe0 = f64x2.add(bRe0, dRe0);
  const oddSumRe1 = f64x2.add(bRe1, dRe1);
  const oddSumIm0 = f64x2.add(bIm0, dIm0);
  const oddSumIm1 = f64x2.add(bIm1, dIm1);
  const oddDiffRe0 = f64x2.sub(bRe0, dRe0);
  const oddDiffRe1 = f64x2.sub(bRe1, dRe1);
  const oddDiffIm0 = f64x2.sub(bIm0, dIm0);
  const oddDiffIm1 = f64x2.sub(bIm1, dIm1);
  storeResult(
    destination,
    f64x2.add(evenSumRe0, oddSumRe0),
    f64x2.add(evenSumRe1, oddSumRe1),
    f64x2.add(evenSumIm0, oddSumIm0),
    f64x2.add(evenSumIm1, oddSumIm1),
    0,
    isInverse,
    false,
  );
  storeResult(
    destination + span,
    f64x2.add(evenDiffRe0, oddDiffIm0),
    f64x2.add(evenDiffRe1, oddDiffIm1),
    f64x2.sub(evenDiffIm0, oddDiffRe0),
    f64x2.sub(evenDiffIm1, oddDiffRe1),
    factors,
    isInverse,
    hasTwiddle,
  );
  storeResult(
    destination + 2 * span,
    f64x2.sub(evenSumRe0, oddSumRe0),
    f64x2.sub(evenSumRe1, oddSumRe1),
    f64x2.sub(evenSumIm0, oddSumIm0),
    f64x2.sub(evenSumIm1, oddSumIm1),
    factors + 16,
    isInverse,
    hasTwiddle,
  );
  storeResult(
    destination + 3 * span,
    f64x2.sub(evenDiffRe0, oddDiffIm0),
    f64x2.sub(evenDiffRe1, oddDiffIm1),
    f64x2.add(evenDiffIm0, oddDiffRe0),
    f64x2.add(evenDiffIm1, oddDiffRe1),
    factors + 32,
    isInverse,
    hasTwiddle,
  );
}
