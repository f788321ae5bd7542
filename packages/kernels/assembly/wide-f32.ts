// Eight Float32 lanes as a low and a high 128-bit half. V8's revectorizer merges two operations into one 256-bit
// instruction if they are in the same basic block, read adjacent constant offsets of one address, and lead to a pair of
// adjacent stores. Without it, the same code is a loop unrolled twice, with the same results.
// A v128 parameter of a function that is not inlined prevents the merge, so pass scalars and splat them.

export const WIDE_BYTES = 32;

/** Loads the first 16 bytes of a 32-byte vector. */
// @inline
export function loadLow(address: usize): v128 {
  return v128.load(address);
}

/** Loads the last 16 bytes of a 32-byte vector. */
// @inline
export function loadHigh(address: usize): v128 {
  return v128.load(address, 16);
}

/** Stores the high half first. In the other order, V8 keeps the low store to preserve the order of traps. */
// @inline
export function storeWide(address: usize, low: v128, high: v128): void {
  v128.store(address, high, 16);
  v128.store(address, low);
}

/** Stores the first `byteCount` bytes of `value`, and at most 16. */
// @inline
export function storePartial(address: usize, value: v128, byteCount: i32): void {
  if (byteCount >= 16) {
    v128.store(address, value);
  } else if (byteCount >= 8) {
    v128.store64_lane(address, value, 0);
    if (byteCount > 8) v128.store32_lane(address + 8, value, 2);
  } else {
    v128.store32_lane(address, value, 0);
  }
}

/** Stores the first `byteCount` bytes of both halves, and at most 32. */
// @inline
export function storeWidePartial(address: usize, low: v128, high: v128, byteCount: i32): void {
  if (byteCount >= WIDE_BYTES) {
    storeWide(address, low, high);
  } else {
    storePartial(address, low, byteCount);
    if (byteCount > 16) storePartial(address + 16, high, byteCount - 16);
  }
}
