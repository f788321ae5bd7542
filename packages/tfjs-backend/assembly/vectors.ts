// Short names for arithmetic on four Float32 lanes, so that formulas stay readable.
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import { loadHigh, loadLow, storeWide } from '../../kernels/assembly/wide-f32';

/** Returns `value` in all four Float32 lanes. */
// @inline
export function splat(value: f32): v128 {
  return f32x4.splat(value);
}

/** Adds four Float32 lanes. */
// @inline
export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

/** Subtracts four Float32 lanes. */
// @inline
export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

/** Multiplies four Float32 lanes. */
// @inline
export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

/** Returns a + factor b. */
// @inline
export function addScaled(a: v128, b: v128, factor: f32): v128 {
  return multiplyAddF32x4(b, splat(factor), a);
}

/** Adds eight lanes to the values at `address`. */
// @inline
export function accumulateWide(address: usize, low: v128, high: v128): void {
  storeWide(address, add(loadLow(address), low), add(loadHigh(address), high));
}

/** Returns `value` where `condition` is positive, and 0 elsewhere. */
// @inline
export function maskPositive(value: v128, condition: v128): v128 {
  return v128.and(value, f32x4.lt(splat(0), condition));
}

/** Returns the sum of four Float32 lanes. */
// @inline
export function sumLanes(value: v128): f32 {
  const pairSums = add(value, v128.shuffle<f32>(value, value, 2, 3, 0, 1));
  return f32x4.extract_lane(pairSums, 0) + f32x4.extract_lane(pairSums, 1);
}

/** Replaces the lanes of `value` past `byteCount` by those of `padding`. */
// @inline
export function padLanes(value: v128, byteCount: i32, padding: v128): v128 {
  return byteCount >= 16
    ? value
    : v128.bitselect(value, padding, i32x4.lt_s(i32x4(0, 4, 8, 12), i32x4.splat(byteCount)));
}

/** Returns the ceiling of `dividend` / `divisor`, for positive integers. */
// @inline
export function divideRoundingUp(dividend: i32, divisor: i32): i32 {
  return (dividend + divisor - 1) / divisor;
}

/** Returns whether `guardAddress` is the address of a NaN or an infinity, which cancels an in-place update. */
// @inline
export function isUpdateCanceled(guardAddress: usize): bool {
  return guardAddress !== 0 && !(abs<f32>(load<f32>(guardAddress)) < Infinity);
}
