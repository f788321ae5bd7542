import * as tf from '@tensorflow/tfjs';
import { BinaryOperation } from '../../../assembly/operations';
import { applyBinary } from '../../compute/elementwise';
import { defineKernel, type Inputs, type KernelDefinition } from '../../runtime/define-kernel';

function defineBinaryKernel(
  kernelName: string,
  operation: BinaryOperation,
  dtype?: tf.DataType,
): KernelDefinition {
  return defineKernel(kernelName, (context, { a, b }: Inputs<'a' | 'b'>) =>
    applyBinary(context, operation, a, b, dtype),
  );
}

function defineSwappedComparison(kernelName: string, operation: BinaryOperation): KernelDefinition {
  return defineKernel(kernelName, (context, { a, b }: Inputs<'a' | 'b'>) =>
    applyBinary(context, operation, b, a, 'bool'),
  );
}

/** The kernels that apply one operation to each pair of values, with broadcasting. */
export const binaryKernels = [
  defineBinaryKernel(tf.Add, BinaryOperation.Add),
  defineBinaryKernel(tf.Sub, BinaryOperation.Subtract),
  defineBinaryKernel(tf.Multiply, BinaryOperation.Multiply),
  defineBinaryKernel(tf.RealDiv, BinaryOperation.Divide),
  defineBinaryKernel(tf.Maximum, BinaryOperation.Maximum),
  defineBinaryKernel(tf.Minimum, BinaryOperation.Minimum),
  defineBinaryKernel(tf.SquaredDifference, BinaryOperation.SquaredDifference),
  defineBinaryKernel(tf.Equal, BinaryOperation.Equal, 'bool'),
  defineBinaryKernel(tf.NotEqual, BinaryOperation.NotEqual, 'bool'),
  defineBinaryKernel(tf.Greater, BinaryOperation.Greater, 'bool'),
  defineBinaryKernel(tf.GreaterEqual, BinaryOperation.GreaterEqual, 'bool'),
  defineSwappedComparison(tf.Less, BinaryOperation.Greater),
  defineSwappedComparison(tf.LessEqual, BinaryOperation.GreaterEqual),
  defineKernel(
    tf.LogicalAnd,
    (context, { a, b }: Inputs<'a' | 'b'>) => applyBinary(context, BinaryOperation.Multiply, a, b, 'bool'),
    { a: 'bool', b: 'bool' },
  ),
  defineKernel(tf.Prelu, (context, { x, alpha }: Inputs<'x' | 'alpha'>) =>
    applyBinary(context, BinaryOperation.Prelu, x, alpha),
  ),
  defineKernel(tf.EluGrad, (context, { dy, y }: Inputs<'dy' | 'y'>) =>
    applyBinary(context, BinaryOperation.EluGradient, dy, y),
  ),
];
