// exp and log on two Float64 lanes, within 2 units in the last place.
//
// Constants are loaded from tables, because V8 rebuilds a constant vector from general registers at every use.
import { multiplyAddF64x2 } from './simd';

// ln 2 in two parts, the first short enough that its product with an exponent is exact.
const LN2_HIGH: f64 = 0.6931471803691238;
const LN2_LOW: f64 = 1.9082149292705877e-10;
// Adding this rounds to an integer, which is stored in the low bits of the sum, plus the exponent bias.
const ROUNDING_BIAS: f64 = 6755399441055744 + 1023;
const MIN_NORMAL: f64 = 2.2250738585072014e-308;
// 2^54, which makes any subnormal number normal, and its logarithm.
const SUBNORMAL_SCALE: f64 = 18014398509481984;
const LOG_SUBNORMAL_SCALE: f64 = 54 * Math.LN2;

enum Constant {
  One,
  Log2E,
  NegativeLn2High,
  NegativeLn2Low,
  RoundingBias,
  MaxExpArgument,
  MinExpArgument,
  NegativeInfinity,
}

const CONSTANTS = memory.data<f64>([1, Math.LOG2E, -LN2_HIGH, -LN2_LOW, ROUNDING_BIAS, 710, -708, -Infinity]);

// The Taylor coefficients of r² to r¹³ in e^r.
const EXP_COEFFICIENTS = memory.data<f64>([
  1.0 / 2,
  1.0 / 6,
  1.0 / 24,
  1.0 / 120,
  1.0 / 720,
  1.0 / 5040,
  1.0 / 40320,
  1.0 / 362880,
  1.0 / 3628800,
  1.0 / 39916800,
  1.0 / 479001600,
  1.0 / 6227020800,
]);

// The Taylor coefficients of s³, s⁵ to s²¹ in 2 atanh s.
const ATANH_COEFFICIENTS = memory.data<f64>([
  2.0 / 3,
  2.0 / 5,
  2.0 / 7,
  2.0 / 9,
  2.0 / 11,
  2.0 / 13,
  2.0 / 15,
  2.0 / 17,
  2.0 / 19,
  2.0 / 21,
]);

// Bit patterns: that of 1 minus that of sqrt(1/2); and that of the rounding bias without the exponent bias.
const LOG_BIT_PATTERNS = memory.data<i64>([0x00095f619980c433, 0x4338000000000000]);

// @inline
function loadConstant(table: usize, index: i32): v128 {
  return v128.load64_splat(table + 8 * index);
}

/** Evaluates the polynomial whose two coefficients start at `index`. */
// @inline
function evaluateLinear(x: v128, coefficients: usize, index: i32): v128 {
  return multiplyAddF64x2(x, loadConstant(coefficients, index + 1), loadConstant(coefficients, index));
}

/** Evaluates the polynomial whose four coefficients start at `index`, as a tree, to shorten the dependency chain. */
// @inline
function evaluateCubic(x: v128, xSquared: v128, coefficients: usize, index: i32): v128 {
  return multiplyAddF64x2(
    xSquared,
    evaluateLinear(x, coefficients, index + 2),
    evaluateLinear(x, coefficients, index),
  );
}

/** e^x. Returns 0 below -708, so never a subnormal, and infinity above 709.43. */
// @inline
export function expF64x2(x: v128): v128 {
  const roundingBias = loadConstant(CONSTANTS, Constant.RoundingBias);
  const bounded = f64x2.pmin(x, loadConstant(CONSTANTS, Constant.MaxExpArgument));
  const shifted = multiplyAddF64x2(bounded, loadConstant(CONSTANTS, Constant.Log2E), roundingBias);
  const exponent = f64x2.sub(shifted, roundingBias);
  const coarse = multiplyAddF64x2(exponent, loadConstant(CONSTANTS, Constant.NegativeLn2High), bounded);
  const r = multiplyAddF64x2(exponent, loadConstant(CONSTANTS, Constant.NegativeLn2Low), coarse);

  const r2 = f64x2.mul(r, r);
  const r4 = f64x2.mul(r2, r2);
  const high = multiplyAddF64x2(
    r4,
    evaluateCubic(r, r2, EXP_COEFFICIENTS, 8),
    evaluateCubic(r, r2, EXP_COEFFICIENTS, 4),
  );
  const tail = multiplyAddF64x2(r4, high, evaluateCubic(r, r2, EXP_COEFFICIENTS, 0));
  const series = f64x2.add(multiplyAddF64x2(r2, tail, r), loadConstant(CONSTANTS, Constant.One));

  const result = f64x2.mul(series, i64x2.shl(shifted, 52));
  return v128.andnot(result, f64x2.lt(x, loadConstant(CONSTANTS, Constant.MinExpArgument)));
}

/** ln x, for x that is 0 or a positive, finite, normal number. */
// @inline
export function logF64x2(x: v128): v128 {
  // Splits x into 2^exponent times a mantissa between sqrt(1/2) and sqrt(2).
  const one = loadConstant(CONSTANTS, Constant.One);
  const biased = i64x2.shr_u(i64x2.add(x, loadConstant(LOG_BIT_PATTERNS, 0)), 52);
  const mantissa = i64x2.add(i64x2.sub(x, i64x2.shl(biased, 52)), one);
  const negativeExponent = f64x2.sub(
    loadConstant(CONSTANTS, Constant.RoundingBias),
    v128.or(biased, loadConstant(LOG_BIT_PATTERNS, 1)),
  );

  // ln m = 2 atanh s, with s = (m - 1) / (m + 1).
  const f = f64x2.sub(mantissa, one);
  const s = f64x2.div(f, f64x2.add(mantissa, one));
  const z = f64x2.mul(s, s);
  const z2 = f64x2.mul(z, z);
  const z4 = f64x2.mul(z2, z2);
  const high = multiplyAddF64x2(
    z4,
    evaluateLinear(z, ATANH_COEFFICIENTS, 8),
    evaluateCubic(z, z2, ATANH_COEFFICIENTS, 4),
  );
  const tail = f64x2.mul(z, multiplyAddF64x2(z4, high, evaluateCubic(z, z2, ATANH_COEFFICIENTS, 0)));
  const logMantissa = multiplyAddF64x2(s, f64x2.sub(tail, f), f);

  const fine = multiplyAddF64x2(
    negativeExponent,
    loadConstant(CONSTANTS, Constant.NegativeLn2Low),
    logMantissa,
  );
  const result = multiplyAddF64x2(negativeExponent, loadConstant(CONSTANTS, Constant.NegativeLn2High), fine);
  return v128.bitselect(
    loadConstant(CONSTANTS, Constant.NegativeInfinity),
    result,
    f64x2.eq(x, f64x2.splat(0)),
  );
}

// The scalar forms replace `Math.exp` and `Math.log`, whose tables would add 6 kB to each build.

/** {@link expF64x2} of one value. */
export function expF64(x: f64): f64 {
  return f64x2.extract_lane(expF64x2(f64x2.splat(x)), 0);
}

/** ln x, for any x that is not negative. */
export function logF64(x: f64): f64 {
  if (!F64.isFinite(x)) return x;
  const isSubnormal = x < MIN_NORMAL;
  const logarithm = f64x2.extract_lane(logF64x2(f64x2.splat(isSubnormal ? x * SUBNORMAL_SCALE : x)), 0);
  return isSubnormal ? logarithm - LOG_SUBNORMAL_SCALE : logarithm;
}
