import { vectorBits } from '../../assembly/features';
import { expF32x4, logF32x4, sigmoidF32x4, tanhF32x4 } from '../../assembly/math-f32';
import { expF64x2, logF64x2 } from '../../assembly/math-f64';
import { multiplyAddF64x2 } from '../../assembly/simd';

export { gemm } from '../../assembly/gemm-f32';
export { logF64 as logScalarF64 } from '../../assembly/math-f64';

// @inline
function mapVectors(transform: (x: v128) => v128, begin: i32, end: i32, values: usize): void {
  for (let offset = 16 * begin; offset < 16 * end; offset += 16) {
    v128.store(values + offset, transform(v128.load(values + offset)));
  }
}

export function expF32(begin: i32, end: i32, _threadIndex: i32, values: usize): void {
  mapVectors(expF32x4, begin, end, values);
}

export function logF32(begin: i32, end: i32, _threadIndex: i32, values: usize): void {
  mapVectors(logF32x4, begin, end, values);
}

export function tanhF32(begin: i32, end: i32, _threadIndex: i32, values: usize): void {
  mapVectors(tanhF32x4, begin, end, values);
}

export function sigmoidF32(begin: i32, end: i32, _threadIndex: i32, values: usize): void {
  mapVectors(sigmoidF32x4, begin, end, values);
}

export function expF64(begin: i32, end: i32, _threadIndex: i32, values: usize): void {
  mapVectors(expF64x2, begin, end, values);
}

export function logF64(begin: i32, end: i32, _threadIndex: i32, values: usize): void {
  mapVectors(logF64x2, begin, end, values);
}

export function multiplyAdd(a: f64, b: f64, c: f64): f64 {
  return f64x2.extract_lane(multiplyAddF64x2(f64x2.splat(a), f64x2.splat(b), f64x2.splat(c)), 0);
}

export function getVectorBits(): i32 {
  return vectorBits;
}

/** Stores `threadIndex` + 1 for each item, slowly enough that every thread claims some. */
export function writeThreadIds(
  begin: i32,
  end: i32,
  threadIndex: i32,
  target: usize,
  trapThreadIndex: i32,
): void {
  if (threadIndex === trapThreadIndex) unreachable();
  for (let item = begin; item < end; item++) {
    for (let repeat = 0; repeat < 2000; repeat++) atomic.store<i32>(target + 4 * item, threadIndex + 1);
  }
}

/** Has padding after `isNegated` and before `offset`. */
@unmanaged
class AffineMap {
  isNegated: bool;
  count: i32;
  scale: f32;
  offset: f64;
  address: usize;
}

export function evaluateAffineMap(structAddress: usize): f64 {
  const map = changetype<AffineMap>(structAddress);
  return (map.isNegated ? -1 : 1) * (map.count as f64) * map.scale + map.offset + map.address;
}
