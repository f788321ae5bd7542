// exp, log, tanh and the logistic function on four Float32 lanes, within 3 units in the last place.
// Constants are loaded from tables, since V8 rebuilds a literal vector from a general register at every use.
import { multiplyAddF32x4 } from './simd';

// ln 2 in two parts, the first short enough that its product with an exponent is exact.
const LN2_HIGH: f32 = 0.693359375;
const LN2_LOW: f32 = -2.12194440054690583e-4;
// Adding this rounds to an integer, which ends up in the low bits of the sum.
const ROUNDING_BIAS: f32 = 12582912;
const MIN_NORMAL: f32 = 1.17549435e-38;

const ONE = memory.data<f32>([1]);
const EXP_MIN_INPUT = memory.data<f32>([-86.9]);
const EXP_MAX_INPUT = memory.data<f32>([89]);
// The exponent bias is one less than 127 and the series is doubled, so that 2^128 need not be representable.
const EXP_EXPONENT_LINE = memory.data<f32>([ROUNDING_BIAS + 126, f32(Math.LOG2E)]);
const EXP_NEGATIVE_LN2 = memory.data<f32>([-LN2_HIGH, -LN2_LOW]);
const EXP_SERIES = memory.data<f32>([1, 2.0 / 6, 2.0 / 24, 2.0 / 120, 2.0 / 720, 2.0 / 5040, 2]);
const ATANH_SERIES = memory.data<f32>([2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9]);
const TANH_BOUNDS = memory.data<f32>([0.625, 10]);
const TANH_NUMERATOR = memory.data<f32>([1.0 / 9, 1.0 / 945]);
const TANH_DENOMINATOR = memory.data<f32>([4.0 / 9, 1.0 / 63]);

// @inline
function loadConstant(table: usize, index: i32 = 0): v128 {
  return v128.load32_splat(table + 4 * index);
}

/** Returns table[index] + table[index + 1] x. */
// @inline
function evaluateLinear(x: v128, table: usize, index: i32 = 0): v128 {
  return multiplyAddF32x4(x, loadConstant(table, index + 1), loadConstant(table, index));
}

/** Returns e^x. It is 0 below -86.9, and so never subnormal. */
// @inline
export function expF32x4(x: v128): v128 {
  const clamped = f32x4.pmin(x, loadConstant(EXP_MAX_INPUT));
  const biased = evaluateLinear(clamped, EXP_EXPONENT_LINE);
  const exponent = f32x4.sub(biased, loadConstant(EXP_EXPONENT_LINE));
  const coarseRemainder = multiplyAddF32x4(exponent, loadConstant(EXP_NEGATIVE_LN2), clamped);
  const r = multiplyAddF32x4(exponent, loadConstant(EXP_NEGATIVE_LN2, 1), coarseRemainder);

  const r2 = f32x4.mul(r, r);
  const highTerms = multiplyAddF32x4(r2, evaluateLinear(r, EXP_SERIES, 4), evaluateLinear(r, EXP_SERIES, 2));
  const tail = multiplyAddF32x4(r2, highTerms, evaluateLinear(r, EXP_SERIES));
  const series = f32x4.add(multiplyAddF32x4(r2, tail, f32x4.add(r, r)), loadConstant(EXP_SERIES, 6));
  return v128.andnot(f32x4.mul(series, i32x4.shl(biased, 23)), f32x4.lt(x, loadConstant(EXP_MIN_INPUT)));
}

/** Returns ln x, for any x. */
// @inline
export function logF32x4(x: v128): v128 {
  const isSubnormal = f32x4.lt(x, f32x4.splat(MIN_NORMAL));
  const normal = v128.bitselect(f32x4.mul(x, f32x4.splat(8388608)), x, isSubnormal);
  // Splits x into 2^exponent times a mantissa between sqrt(1/2) and sqrt(2).
  const power = i32x4.shr_s(i32x4.sub(normal, f32x4.splat(f32(Math.SQRT1_2))), 23);
  const mantissa = i32x4.sub(normal, i32x4.shl(power, 23));
  const exponent = f32x4.convert_i32x4_s(i32x4.sub(power, v128.and(isSubnormal, i32x4.splat(23))));

  // ln m = 2 atanh s, with s = (m - 1) / (m + 1).
  const f = f32x4.sub(mantissa, loadConstant(ONE));
  const s = f32x4.div(f, f32x4.add(mantissa, loadConstant(ONE)));
  const z = f32x4.mul(s, s);
  const tail = f32x4.mul(
    z,
    multiplyAddF32x4(f32x4.mul(z, z), evaluateLinear(z, ATANH_SERIES, 2), evaluateLinear(z, ATANH_SERIES)),
  );
  const lowPart = multiplyAddF32x4(
    exponent,
    f32x4.splat(LN2_LOW),
    multiplyAddF32x4(s, f32x4.sub(tail, f), f),
  );
  const result = multiplyAddF32x4(exponent, f32x4.splat(LN2_HIGH), lowPart);

  const zero = f32x4.splat(0);
  const finiteResult = v128.bitselect(f32x4.splat(-Infinity), result, f32x4.eq(x, zero));
  return v128.or(v128.bitselect(finiteResult, x, f32x4.lt(x, f32x4.splat(Infinity))), f32x4.lt(x, zero));
}

/** Returns 1 / (1 + e^-x). */
// @inline
export function sigmoidF32x4(x: v128): v128 {
  const one = loadConstant(ONE);
  return f32x4.div(one, f32x4.add(one, expF32x4(f32x4.neg(x))));
}

/** Returns tanh x. */
// @inline
export function tanhF32x4(x: v128): v128 {
  // Near 0, e^2x - 1 cancels, so Lambert's continued fraction is used there. Both end in the same division.
  const one = loadConstant(ONE);
  const absolute = f32x4.abs(x);
  const magnitude = f32x4.pmin(absolute, loadConstant(TANH_BOUNDS, 1));
  const isSmall = f32x4.lt(magnitude, loadConstant(TANH_BOUNDS));
  const z = f32x4.mul(magnitude, magnitude);
  const exponential = expF32x4(f32x4.add(magnitude, magnitude));
  const smallNumerator = f32x4.mul(magnitude, multiplyAddF32x4(z, evaluateLinear(z, TANH_NUMERATOR), one));
  const smallDenominator = multiplyAddF32x4(z, evaluateLinear(z, TANH_DENOMINATOR), one);
  const numerator = v128.bitselect(smallNumerator, f32x4.sub(exponential, one), isSmall);
  const denominator = v128.bitselect(smallDenominator, f32x4.add(exponential, one), isSmall);
  return v128.or(f32x4.div(numerator, denominator), v128.xor(x, absolute));
}
