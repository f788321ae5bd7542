// Indexed access to arrays in linear memory.

/** Returns the size of `count` Float64 values. */
// @inline
export function toF64Bytes(count: i32): usize {
  return (count as usize) << 3;
}

/** Rounds `byteCount` up to a multiple of the cache line. */
// @inline
export function alignToCacheLine(byteCount: usize): usize {
  return (byteCount + 63) & ~63;
}

/** Returns element `index` of an Int32 array. */
// @inline
export function loadI32(array: usize, index: i32): i32 {
  return load<i32>(array + ((index as usize) << 2));
}

/** Returns element `index` of a Float64 array. */
// @inline
export function loadF64(array: usize, index: i32): f64 {
  return load<f64>(array + toF64Bytes(index));
}

/** Sets element `index` of a Float64 array. */
// @inline
export function storeF64(array: usize, index: i32, value: f64): void {
  store<f64>(array + toF64Bytes(index), value);
}

/** Adds `value` to element `index` of a Float64 array. */
// @inline
export function addToF64(array: usize, index: i32, value: f64): void {
  storeF64(array, index, loadF64(array, index) + value);
}

/** Loads the Float64 values at two addresses into one vector. */
// @inline
export function gatherF64x2(first: usize, second: usize): v128 {
  return v128.load64_lane(second, v128.load64_zero(first), 1);
}
