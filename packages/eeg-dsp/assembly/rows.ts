// Operations on rows of Float64 samples, shared by the kernels.
import { sumLanesF64x2 } from '../../kernels/assembly/simd';

/** Returns the size of `count` Float64 values in bytes. */
// @inline
export function toByteCount(count: i32): usize {
  return (count as usize) << 3;
}

/** Returns the sum of the `length` values at `row`. */
export function sumRow(row: usize, length: i32): f64 {
  let sum0 = f64x2.splat(0);
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  let address = row;
  for (const end = row + toByteCount(length & ~7); address < end; address += 64) {
    sum0 = f64x2.add(sum0, v128.load(address));
    sum1 = f64x2.add(sum1, v128.load(address, 16));
    sum2 = f64x2.add(sum2, v128.load(address, 32));
    sum3 = f64x2.add(sum3, v128.load(address, 48));
  }
  let total = sumLanesF64x2(f64x2.add(f64x2.add(sum0, sum1), f64x2.add(sum2, sum3)));
  for (const end = row + toByteCount(length); address < end; address += 8) total += load<f64>(address);
  return total;
}

/** Subtracts `offset` in place from the `length` values at `row`. */
export function subtractFromRow(row: usize, length: i32, offset: f64): void {
  const offsetVector = f64x2.splat(offset);
  let address = row;
  for (const end = row + toByteCount(length & ~1); address < end; address += 16)
    v128.store(address, f64x2.sub(v128.load(address), offsetVector));
  if (length & 1) store<f64>(address, load<f64>(address) - offset);
}

/** Returns c - a * b on two lanes, rounded once where `multiplyAddF64x2` is. */
// @inline
export function subtractProduct(a: v128, b: v128, c: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return f64x2.relaxed_nmadd(a, b, c);
  return f64x2.sub(c, f64x2.mul(a, b));
}
