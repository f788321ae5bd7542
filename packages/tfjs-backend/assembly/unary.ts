import { expF32x4, logF32x4, sigmoidF32x4, tanhF32x4 } from '../../kernels/assembly/math-f32';
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import { loadHigh, loadLow, storeWide, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { UnaryOperation } from './operations';
import { add, mul, splat, sub } from './vectors';

@unmanaged
class UnaryArguments {
  /** A `UnaryOperation`. */
  operation: i32;
  x: usize;
  y: usize;
  /** The operation's constants, such as the bounds of a clip. */
  alpha: f32;
  beta: f32;
}

// Abramowitz and Stegun's formula 7.1.26, which the other backends use too.
function evaluateErf(x: v128): v128 {
  const t = f32x4.div(splat(1), multiplyAddF32x4(f32x4.abs(x), splat(0.3275911), splat(1)));
  let series = multiplyAddF32x4(t, splat(1.061405429), splat(-1.453152027));
  series = multiplyAddF32x4(t, series, splat(1.421413741));
  series = multiplyAddF32x4(t, series, splat(-0.284496736));
  series = multiplyAddF32x4(t, series, splat(0.254829592));
  const magnitude = f32x4.abs(sub(splat(1), mul(mul(t, series), expF32x4(f32x4.neg(mul(x, x))))));
  return v128.and(v128.or(magnitude, v128.and(x, i32x4.splat(0x80000000))), f32x4.ne(x, splat(0)));
}

// @inline
function evaluateUnary(operation: UnaryOperation, x: v128, alpha: v128, beta: v128): v128 {
  switch (operation) {
    case UnaryOperation.Abs:
      return f32x4.abs(x);
    case UnaryOperation.Ceil:
      return f32x4.ceil(x);
    case UnaryOperation.Clip:
      return f32x4.pmin(f32x4.pmax(x, alpha), beta);
    case UnaryOperation.Elu:
      return v128.bitselect(x, sub(expF32x4(x), splat(1)), f32x4.ge(x, splat(0)));
    case UnaryOperation.Erf:
      return evaluateErf(x);
    case UnaryOperation.Exp:
      return expF32x4(x);
    case UnaryOperation.Floor:
      return f32x4.floor(x);
    case UnaryOperation.LeakyRelu:
      return v128.bitselect(mul(x, alpha), x, f32x4.lt(x, splat(0)));
    case UnaryOperation.Log:
      return logF32x4(x);
    case UnaryOperation.Reciprocal:
      return f32x4.div(splat(1), x);
    case UnaryOperation.Relu:
      return f32x4.pmin(add(f32x4.pmax(x, splat(0)), splat(0)), alpha);
    case UnaryOperation.Rsqrt:
      return f32x4.div(splat(1), f32x4.sqrt(x));
    case UnaryOperation.Scale:
      return mul(x, alpha);
    case UnaryOperation.Sigmoid:
      return sigmoidF32x4(x);
    case UnaryOperation.Sqrt:
      return f32x4.sqrt(x);
    case UnaryOperation.Square:
      return mul(x, x);
    case UnaryOperation.Step:
      return v128.or(v128.bitselect(splat(1), alpha, f32x4.gt(x, splat(0))), f32x4.ne(x, x));
    default:
      return tanhF32x4(x);
  }
}

// @inline
function applyUnaryToRange(operation: UnaryOperation, args: UnaryArguments, begin: i32, end: i32): void {
  const x = args.x;
  const y = args.y;
  const alpha = splat(args.alpha);
  const beta = splat(args.beta);
  let offset = WIDE_BYTES * begin;
  do {
    storeWide(
      y + offset,
      evaluateUnary(operation, loadLow(x + offset), alpha, beta),
      evaluateUnary(operation, loadHigh(x + offset), alpha, beta),
    );
    offset += WIDE_BYTES;
  } while (offset !== WIDE_BYTES * end);
}

// Each function inlines the loop with a constant operation, which eliminates the switch. Inside a single function, the
// optimizer would merge these specialized loops.

function applyRelu(args: UnaryArguments, begin: i32, end: i32): void {
  applyUnaryToRange(UnaryOperation.Relu, args, begin, end);
}

function applyElu(args: UnaryArguments, begin: i32, end: i32): void {
  applyUnaryToRange(UnaryOperation.Elu, args, begin, end);
}

function applyExp(args: UnaryArguments, begin: i32, end: i32): void {
  applyUnaryToRange(UnaryOperation.Exp, args, begin, end);
}

function applySigmoid(args: UnaryArguments, begin: i32, end: i32): void {
  applyUnaryToRange(UnaryOperation.Sigmoid, args, begin, end);
}

function applyTanh(args: UnaryArguments, begin: i32, end: i32): void {
  applyUnaryToRange(UnaryOperation.Tanh, args, begin, end);
}

/** Writes `operation` of each value of `x` to `y`. Items are groups of eight values. */
export function applyUnary(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<UnaryArguments>(argsAddress);
  const operation = args.operation;
  if (operation === UnaryOperation.Relu) applyRelu(args, begin, end);
  else if (operation === UnaryOperation.Elu) applyElu(args, begin, end);
  else if (operation === UnaryOperation.Exp) applyExp(args, begin, end);
  else if (operation === UnaryOperation.Sigmoid) applySigmoid(args, begin, end);
  else if (operation === UnaryOperation.Tanh) applyTanh(args, begin, end);
  else applyUnaryToRange(operation, args, begin, end);
}
