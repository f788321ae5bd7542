// An in-place FFT of four complex signals at once, one in each lane, so eight real signals.
// The forward transform writes digit-reversed order and the inverse reads it, so neither needs a permutation.
// src/engine/fft-plan.ts builds the plan.
import { vectorBits } from '../../kernels/assembly/features';
import {
  applyOddRadix,
  applyRadix2,
  applyRadix4,
  applyRadix5,
  applyWeightedRadix4,
  HALF_OFFSET,
  POINT_BYTES,
  storePoint,
} from './butterflies';
import { toByteCount } from './rows';
import { applyWideRadix4 } from './wide-butterfly';

// A block of this size stays in the L1 cache for all its remaining stages.
const CACHED_BLOCK_BYTES: usize = 20480;

// @inline
function getPlanValue(plan: usize, index: i32): i32 {
  return load<f64>(plan + toByteCount(index)) as i32;
}

/** Returns the transform size of `plan`. */
// @inline
export function getFftSize(plan: usize): i32 {
  return getPlanValue(plan, 0);
}

/** Interleaves four real rows into one half of each point. For an odd `size`, it reads and writes one extra point. */
export function interleaveRows(points: usize, size: i32, a: usize, b: usize, c: usize, d: usize): void {
  for (
    let offset: usize = 0, destination = points;
    offset < toByteCount(size);
    offset += 16, destination += 2 * POINT_BYTES
  ) {
    const valuesA = v128.load(a + offset);
    const valuesB = v128.load(b + offset);
    const valuesC = v128.load(c + offset);
    const valuesD = v128.load(d + offset);
    storePoint(
      destination,
      v128.shuffle<f64>(valuesA, valuesB, 0, 2),
      v128.shuffle<f64>(valuesC, valuesD, 0, 2),
    );
    storePoint(
      destination + POINT_BYTES,
      v128.shuffle<f64>(valuesA, valuesB, 1, 3),
      v128.shuffle<f64>(valuesC, valuesD, 1, 3),
    );
  }
}

/** Inverts `interleaveRows`. `pointCount` must be even. */
export function deinterleaveRows(
  points: usize,
  pointCount: i32,
  a: usize,
  b: usize,
  c: usize,
  d: usize,
): void {
  for (
    let offset: usize = 0, source = points;
    offset < toByteCount(pointCount);
    offset += 16, source += 2 * POINT_BYTES
  ) {
    const re = v128.load(source);
    const im = v128.load(source, 32);
    const nextRe = v128.load(source, 64);
    const nextIm = v128.load(source, 96);
    v128.store(d + offset, v128.shuffle<f64>(im, nextIm, 1, 3));
    v128.store(c + offset, v128.shuffle<f64>(im, nextIm, 0, 2));
    v128.store(b + offset, v128.shuffle<f64>(re, nextRe, 1, 3));
    v128.store(a + offset, v128.shuffle<f64>(re, nextRe, 0, 2));
  }
}

// @inline
function getSpanBytes(plan: usize, stage: i32): usize {
  return (getPlanValue(plan, 3 + 3 * stage) as usize) * POINT_BYTES;
}

// @inline
function runRadix4Stage(
  start: usize,
  end: usize,
  span: usize,
  twiddles: usize,
  isInverse: bool,
  hasTwiddle: bool,
): void {
  if (vectorBits === 256) {
    for (let block = start; block < end; block += 4 * span) {
      for (
        let address = block, twiddle = twiddles;
        address < block + span;
        address += POINT_BYTES, twiddle += 48
      )
        applyWideRadix4(address, address, span, twiddle, isInverse, hasTwiddle);
    }
    return;
  }
  for (let block = start; block < end; block += 4 * span) {
    for (
      let address = block, twiddle = twiddles;
      address < block + span;
      address += POINT_BYTES, twiddle += 48
    ) {
      applyRadix4(address, span, twiddle, isInverse, hasTwiddle);
      applyRadix4(address + HALF_OFFSET, span, twiddle, isInverse, hasTwiddle);
    }
  }
}

// @inline
function runStage(start: usize, end: usize, plan: usize, stage: i32, isInverse: bool, scratch: usize): void {
  const radix = getPlanValue(plan, 2 + 3 * stage);
  const span = getSpanBytes(plan, stage);
  const roots = plan + toByteCount(getPlanValue(plan, 4 + 3 * stage));
  const twiddles = roots + toByteCount(2 * radix);
  if (radix === 4 && span === POINT_BYTES && !isInverse) runRadix4Stage(start, end, span, 0, false, false);
  else if (radix === 4) runRadix4Stage(start, end, span, twiddles, isInverse, true);
  else {
    for (let block = start; block < end; block += radix * span) {
      for (
        let point = block, twiddle = twiddles;
        point < block + span;
        point += POINT_BYTES, twiddle += 16 * (radix - 1)
      ) {
        for (let address = point; address <= point + HALF_OFFSET; address += HALF_OFFSET) {
          if (radix === 2) applyRadix2(address, span, twiddle, isInverse);
          else if (radix === 5) applyRadix5(address, span, twiddle, isInverse);
          else if (!isInverse) applyOddRadix(address, span, twiddle, radix, roots, scratch);
        }
      }
    }
  }
}

/** Runs the stages from `stage` on, depth first while the block from `start` to `end` exceeds the cache. */
function runForwardStages(start: usize, end: usize, plan: usize, stage: i32, scratch: usize): void {
  for (; stage < getPlanValue(plan, 1); stage++) {
    runStage(start, end, plan, stage, false, scratch);
    if (end - start <= CACHED_BLOCK_BYTES) continue;
    for (let block = start, span = getSpanBytes(plan, stage); block < end; block += span)
      runForwardStages(block, block + span, plan, stage + 1, scratch);
    return;
  }
}

/** Transforms `points` in place. An odd radix other than 5 needs scratch memory for that many points after the last point. */
export function runForwardFft(points: usize, plan: usize): void {
  const end = points + getFftSize(plan) * POINT_BYTES;
  runForwardStages(points, end, plan, 0, end);
}

/**
 * Runs the first inverse stage, multiplying by `gains`. `span` always equals `POINT_BYTES`, but as a constant it would be
 * folded into the addresses, and V8 would not merge adjacent loads into 256-bit ones.
 */
function runWeightedStage(spectrum: usize, gains: usize, points: usize, byteCount: usize, span: usize): void {
  if (vectorBits === 256) {
    for (let offset: usize = 0; offset < byteCount; offset += 4 * POINT_BYTES)
      applyWideRadix4(spectrum + offset, points + offset, span, gains + (offset >> 3), true, false);
    return;
  }
  for (let offset: usize = 0; offset < byteCount; offset += 4 * POINT_BYTES) {
    applyWeightedRadix4(spectrum + offset, gains + (offset >> 3), points + offset);
    applyWeightedRadix4(
      spectrum + offset + HALF_OFFSET,
      gains + (offset >> 3),
      points + offset + HALF_OFFSET,
    );
  }
}

/** Inverts the stages from `firstStage` on, in the reverse order of `runForwardStages`. */
function runInverseStages(
  spectrum: usize,
  gains: usize,
  points: usize,
  byteCount: usize,
  plan: usize,
  firstStage: i32,
): void {
  let stage = firstStage;
  if (byteCount > CACHED_BLOCK_BYTES) {
    for (let offset: usize = 0, span = getSpanBytes(plan, stage); offset < byteCount; offset += span)
      runInverseStages(spectrum + offset, gains + (offset >> 3), points + offset, span, plan, stage + 1);
  } else {
    stage = getPlanValue(plan, 1) - 2;
    runWeightedStage(spectrum, gains, points, byteCount, getSpanBytes(plan, stage + 1));
  }
  for (; stage >= firstStage; stage--) runStage(points, points + byteCount, plan, stage, true, 0);
}

/**
 * Computes the unnormalized inverse transform of `spectrum` times the real `gains`. `points` may alias `spectrum`.
 * The size must be a multiple of 4 with no prime factors other than 2 and 5.
 */
export function runWeightedInverseFft(spectrum: usize, gains: usize, points: usize, plan: usize): void {
  runInverseStages(spectrum, gains, points, POINT_BYTES * getFftSize(plan), plan, 0);
}
