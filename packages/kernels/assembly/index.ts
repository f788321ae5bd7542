import { multiplyAddF64x2 } from './simd';

/** Returns a * b + c, for the probe of src/numerics.ts. */
export function multiplyAdd(a: f64, b: f64, c: f64): f64 {
  return f64x2.extract_lane(multiplyAddF64x2(f64x2.splat(a), f64x2.splat(b), f64x2.splat(c)), 0);
}
