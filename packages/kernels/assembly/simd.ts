// The build compiles every package twice: with relaxed SIMD, where these round once on processors with FMA, and
// without, where they round twice.

/** Returns a * b + c on four Float32 lanes. */
// @inline
export function multiplyAddF32x4(a: v128, b: v128, c: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return f32x4.relaxed_madd(a, b, c);
  return f32x4.add(f32x4.mul(a, b), c);
}

/** Returns a * b + c on two Float64 lanes. */
// @inline
export function multiplyAddF64x2(a: v128, b: v128, c: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return f64x2.relaxed_madd(a, b, c);
  return f64x2.add(f64x2.mul(a, b), c);
}

/** Returns the sum of both Float64 lanes. */
// @inline
export function sumLanesF64x2(vector: v128): f64 {
  return f64x2.extract_lane(vector, 0) + f64x2.extract_lane(vector, 1);
}

/** Stores eight consecutive Float64 values, in the order that V8 merges into two 256-bit stores (see wide-f32.ts). */
// @inline
export function storeF64x8(address: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(address, b, 16);
  v128.store(address, a);
  v128.store(address, d, 48);
  v128.store(address, c, 32);
}
