import * as tf from '@tensorflow/tfjs';
import { ACTIVATION_FUNCTIONS, formatRelu } from '../compute/activation';
import { emitElementwise } from '../compute/elementwise';
import type { ProgramBuilder } from '../program/builder';
import { getScalarType, type Operand } from '../program/operand';
import type { Inputs, Kernel, KernelTable } from './kernel';

const FLOAT_UNARY_EXPRESSIONS = {
  Abs: 'abs(x)',
  Elu: 'select(x, exp(x) - 1.0, x < 0.0)',
  Exp: 'exp(x)',
  Floor: 'floor(x)',
  Log: 'log(x)',
  Neg: '-x',
  Reciprocal: '1.0 / x',
  Relu: formatRelu('x'),
  Rsqrt: 'inverseSqrt(x)',
  Sigmoid: 'computeSigmoid(x)',
  Sqrt: 'sqrt(x)',
  Square: 'x * x',
  Tanh: 'computeTanh(x)',
};

const ARITHMETIC_EXPRESSIONS = {
  Add: 'a + b',
  Maximum: 'max(a, b)',
  Minimum: 'min(a, b)',
  Multiply: 'a * b',
  RealDiv: 'a / b',
  SquaredDifference: '(a - b) * (a - b)',
  Sub: 'a - b',
};

const COMPARISON_OPERATORS = {
  Equal: '==',
  Greater: '>',
  GreaterEqual: '>=',
  Less: '<',
  LessEqual: '<=',
  NotEqual: '!=',
};

const LOGICAL_OPERATORS = { LogicalAnd: '&', LogicalOr: '|' };

function createKernels(
  definitions: Record<string, string>,
  create: (label: string, definition: string) => Kernel,
): KernelTable {
  return Object.fromEntries(
    Object.entries(definitions).map(([name, definition]) => [name, create(name, definition)]),
  );
}

function emitUnary(
  builder: ProgramBuilder,
  label: string,
  x: Operand,
  expression: string,
  floats?: Record<string, number>,
) {
  if (x.dtype !== 'float32') return undefined;
  return emitElementwise(builder, {
    label,
    shape: x.shape,
    inputs: { x },
    floats,
    declarations: ACTIVATION_FUNCTIONS,
    expression,
  });
}

function emitBinary(
  builder: ProgramBuilder,
  label: string,
  { a, b }: Inputs<'a' | 'b'>,
  expression: string,
  dtype: tf.DataType,
) {
  if (a.dtype !== b.dtype) return undefined;
  const shape = tf.backend_util.assertAndGetBroadcastShape(a.shape, b.shape);
  return emitElementwise(builder, { label, shape, inputs: { a, b }, dtype, expression });
}

/** Emits a tensor whose elements all equal `value`. */
export function emitFill(
  builder: ProgramBuilder,
  shape: number[],
  value: number,
  dtype: tf.DataType,
): Operand {
  const argument = dtype === 'float32' ? { floats: { value } } : { integers: { value } };
  return emitElementwise(builder, { label: 'Fill', shape, dtype, ...argument, expression: 'args.value' });
}

function emitCast(builder: ProgramBuilder, { x }: Inputs<'x'>, { dtype }: tf.CastAttrs) {
  if (dtype === x.dtype) return x;
  if (dtype === 'complex64' || dtype === 'string') return undefined;
  const expression = dtype === 'bool' ? 'i32(x != 0)' : `${getScalarType({ ...x, dtype })}(x)`;
  return emitElementwise(builder, { label: 'Cast', shape: x.shape, inputs: { x }, dtype, expression });
}

function emitSelect(builder: ProgramBuilder, { condition, t, e }: Inputs<'condition' | 't' | 'e'>) {
  if (t.dtype !== e.dtype) return undefined;
  const expression = 'select(e, t, condition != 0)';
  return emitElementwise(builder, {
    label: 'Select',
    shape: t.shape,
    inputs: { condition, t, e },
    dtype: t.dtype,
    expression,
  });
}

/** The elementwise kernels: arithmetic, comparisons, casts and fills. */
export const arithmeticKernels: KernelTable = {
  ...createKernels(
    FLOAT_UNARY_EXPRESSIONS,
    (label, expression) =>
      (builder, { x }: Inputs<'x'>) =>
        emitUnary(builder, label, x, expression),
  ),
  ...createKernels(
    ARITHMETIC_EXPRESSIONS,
    (label, expression) => (builder, inputs: Inputs<'a' | 'b'>) =>
      inputs.a.dtype === 'float32' ? emitBinary(builder, label, inputs, expression, 'float32') : undefined,
  ),
  ...createKernels(
    { ...COMPARISON_OPERATORS, ...LOGICAL_OPERATORS },
    (label, operator) => (builder, inputs: Inputs<'a' | 'b'>) =>
      emitBinary(builder, label, inputs, `i32(a ${operator} b)`, 'bool'),
  ),
  AddN: (builder, inputs: Operand[]) =>
    inputs.reduce((a, b) => emitBinary(builder, 'AddN', { a, b }, 'a + b', a.dtype) as Operand),
  Cast: emitCast,
  EluGrad: (builder, { dy, y }: Inputs<'dy' | 'y'>) =>
    emitBinary(builder, 'EluGrad', { a: dy, b: y }, 'select(a * (b + 1.0), a, b >= 0.0)', 'float32'),
  ClipByValue: (builder, { x }: Inputs<'x'>, { clipValueMin, clipValueMax }: tf.ClipByValueAttrs) =>
    emitUnary(
      builder,
      'ClipByValue',
      x,
      'select(select(x, args.high, x > args.high), args.low, x < args.low)',
      {
        low: clipValueMin,
        high: clipValueMax,
      },
    ),
  Fill: (builder, _: never, { shape, value, dtype = 'float32' }: tf.FillAttrs) =>
    typeof value === 'string' ? undefined : emitFill(builder, shape, Number(value), dtype),
  LogicalNot: (builder, { x }: Inputs<'x'>) =>
    emitElementwise(builder, {
      label: 'LogicalNot',
      shape: x.shape,
      inputs: { x },
      dtype: 'bool',
      expression: 'i32(x == 0)',
    }),
  OnesLike: (builder, { x }: Inputs<'x'>) => emitFill(builder, x.shape, 1, x.dtype),
  Select: emitSelect,
  Step: (builder, { x }: Inputs<'x'>, { alpha }: tf.StepAttrs) =>
    emitUnary(builder, 'Step', x, 'select(args.alpha, 1.0, x > 0.0)', { alpha }),
  ZerosLike: (builder, { x }: Inputs<'x'>) => emitFill(builder, x.shape, 0, x.dtype),
};
