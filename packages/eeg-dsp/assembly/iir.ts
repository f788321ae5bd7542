// Second-order sections in transposed direct form II, in place, on two rows at once.
// A section is b0, b1, b2, a1, a2, each in both lanes, and its state is two vectors. Sections run in groups of
// four: their states fit in registers, and their independent operations hide the recursion's latency.
import { multiplyAddF64x2 } from '../../kernels/assembly/simd';
import { subtractProduct, toByteCount } from './rows';

const SECTION_BYTES: usize = 80;
const STATE_BYTES: usize = 32;

// @inline
function loadPair(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}

// @inline
function computeSectionOutput(section: usize, x: v128, z1: v128): v128 {
  return multiplyAddF64x2(v128.load(section), x, z1);
}

// @inline
function updateZ1(section: usize, x: v128, y: v128, z2: v128): v128 {
  return subtractProduct(v128.load(section, 48), y, multiplyAddF64x2(v128.load(section, 16), x, z2));
}

// @inline
function updateZ2(section: usize, x: v128, y: v128): v128 {
  return subtractProduct(v128.load(section, 64), y, f64x2.mul(v128.load(section, 32), x));
}

/** Sets the state to the steady state for a constant input `initialValue`, which avoids a start-up transient. */
function initializeSteadyState(sections: usize, sectionCount: i32, state: usize, initialValue: v128): void {
  let x = initialValue;
  for (let index = 0; index < sectionCount; index++) {
    const section = sections + index * SECTION_BYTES;
    const numerator = load<f64>(section) + load<f64>(section, 16) + load<f64>(section, 32);
    const y = f64x2.mul(x, f64x2.splat(numerator / (1 + load<f64>(section, 48) + load<f64>(section, 64))));
    const z2 = updateZ2(section, x, y);
    v128.store(state + index * STATE_BYTES, updateZ1(section, x, y, z2));
    v128.store(state + index * STATE_BYTES, z2, 16);
    x = y;
  }
}

function runFourSections(
  sections: usize,
  state: usize,
  start: usize,
  pairStride: usize,
  length: i32,
  step: isize,
): void {
  let section0Z1 = v128.load(state);
  let section0Z2 = v128.load(state, 16);
  let section1Z1 = v128.load(state, 32);
  let section1Z2 = v128.load(state, 48);
  let section2Z1 = v128.load(state, 64);
  let section2Z2 = v128.load(state, 80);
  let section3Z1 = v128.load(state, 96);
  let section3Z2 = v128.load(state, 112);
  for (let remaining = length, address = start; remaining > 0; remaining--, address += step) {
    const x = loadPair(address, address + pairStride);
    const y0 = computeSectionOutput(sections, x, section0Z1);
    section0Z1 = updateZ1(sections, x, y0, section0Z2);
    section0Z2 = updateZ2(sections, x, y0);
    const y1 = computeSectionOutput(sections + SECTION_BYTES, y0, section1Z1);
    section1Z1 = updateZ1(sections + SECTION_BYTES, y0, y1, section1Z2);
    section1Z2 = updateZ2(sections + SECTION_BYTES, y0, y1);
    const y2 = computeSectionOutput(sections + 2 * SECTION_BYTES, y1, section2Z1);
    section2Z1 = updateZ1(sections + 2 * SECTION_BYTES, y1, y2, section2Z2);
    section2Z2 = updateZ2(sections + 2 * SECTION_BYTES, y1, y2);
    const y3 = computeSectionOutput(sections + 3 * SECTION_BYTES, y2, section3Z1);
    section3Z1 = updateZ1(sections + 3 * SECTION_BYTES, y2, y3, section3Z2);
    section3Z2 = updateZ2(sections + 3 * SECTION_BYTES, y2, y3);
    v128.store64_lane(address, y3, 0);
    v128.store64_lane(address + pairStride, y3, 1);
  }
  v128.store(state, section0Z1);
  v128.store(state, section0Z2, 16);
  v128.store(state, section1Z1, 32);
  v128.store(state, section1Z2, 48);
  v128.store(state, section2Z1, 64);
  v128.store(state, section2Z2, 80);
  v128.store(state, section3Z1, 96);
  v128.store(state, section3Z2, 112);
}

function runSections(
  sections: usize,
  sectionCount: i32,
  state: usize,
  start: usize,
  pairStride: usize,
  length: i32,
  step: isize,
): void {
  for (let index = 0; index < sectionCount; index += 4) {
    runFourSections(
      sections + index * SECTION_BYTES,
      state + index * STATE_BYTES,
      start,
      pairStride,
      length,
      step,
    );
  }
}

// With an odd rowCount, the last row is paired with itself.
// @inline
function getPairStride(pair: i32, rowCount: i32, length: i32): usize {
  return 2 * pair + 1 < rowCount ? toByteCount(length) : 0;
}

/**
 * Filters pairs of rows forward, in place. Each pair has its own state, which is initialized if `isFirstChunk`.
 */
export function filterIirCausal(
  begin: i32,
  end: i32,
  _threadIndex: i32,
  data: usize,
  rowCount: i32,
  length: i32,
  sections: usize,
  sectionCount: i32,
  states: usize,
  isFirstChunk: i32,
): void {
  for (let pair = begin; pair < end; pair++) {
    const first = data + 2 * pair * toByteCount(length);
    const pairStride = getPairStride(pair, rowCount, length);
    const state = states + pair * sectionCount * STATE_BYTES;
    if (isFirstChunk)
      initializeSteadyState(sections, sectionCount, state, loadPair(first, first + pairStride));
    runSections(sections, sectionCount, state, first, pairStride, length, 8);
  }
}

/** Filters pairs of rows forward and then backward, in place. `states` holds one state per thread. */
export function filterIirZeroPhase(
  begin: i32,
  end: i32,
  threadIndex: i32,
  data: usize,
  rowCount: i32,
  length: i32,
  sections: usize,
  sectionCount: i32,
  states: usize,
): void {
  const state = states + threadIndex * sectionCount * STATE_BYTES;
  for (let pair = begin; pair < end; pair++) {
    const first = data + 2 * pair * toByteCount(length);
    const last = first + toByteCount(length - 1);
    const pairStride = getPairStride(pair, rowCount, length);
    initializeSteadyState(sections, sectionCount, state, loadPair(first, first + pairStride));
    runSections(sections, sectionCount, state, first, pairStride, length, 8);
    initializeSteadyState(sections, sectionCount, state, loadPair(last, last + pairStride));
    runSections(sections, sectionCount, state, last, pairStride, length, -8);
  }
}
