import * as tf from '@tensorflow/tfjs';
import { BinaryOperation, UnaryOperation } from '../../../assembly/operations';
import { applyBinary, applyUnary } from '../../compute/elementwise';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

/** Tuned for the exponents 2, 3 and 1.5, which norms, the GELU and the gradient of `rsqrt` use. */
export const powKernel = defineKernel(tf.Pow, (context, { a, b }: Inputs<'a' | 'b'>) => {
  const exponent = b.shape.length === 0 && context.backend.readSync(b.dataId)[0];
  if (exponent === 2) return applyUnary(context, UnaryOperation.Square, a);
  if (exponent !== 3 && exponent !== 1.5) return undefined;
  const factor = applyUnary(context, exponent === 3 ? UnaryOperation.Square : UnaryOperation.Sqrt, a);
  return applyBinary(context, BinaryOperation.Multiply, factor, a);
});
