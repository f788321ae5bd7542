import * as tf from '@tensorflow/tfjs';
import { UnaryOperation } from '../../../assembly/operations';
import { applyUnary } from '../../compute/elementwise';
import { createFilledTensor } from '../../compute/strided';
import { defineKernel, type Inputs, type KernelDefinition } from '../../runtime/define-kernel';

function defineUnaryKernel(kernelName: string, operation: UnaryOperation, alpha?: number): KernelDefinition {
  return defineKernel(kernelName, (context, { x }: Inputs<'x'>) => applyUnary(context, operation, x, alpha));
}

/** The kernels that apply one operation to each value. */
export const unaryKernels = [
  defineUnaryKernel(tf.Abs, UnaryOperation.Abs),
  defineUnaryKernel(tf.Ceil, UnaryOperation.Ceil),
  defineUnaryKernel(tf.Elu, UnaryOperation.Elu),
  defineUnaryKernel(tf.Erf, UnaryOperation.Erf),
  defineUnaryKernel(tf.Exp, UnaryOperation.Exp),
  defineUnaryKernel(tf.Floor, UnaryOperation.Floor),
  defineUnaryKernel(tf.Log, UnaryOperation.Log),
  defineUnaryKernel(tf.Reciprocal, UnaryOperation.Reciprocal),
  defineUnaryKernel(tf.Rsqrt, UnaryOperation.Rsqrt),
  defineUnaryKernel(tf.Sigmoid, UnaryOperation.Sigmoid),
  defineUnaryKernel(tf.Sqrt, UnaryOperation.Sqrt),
  defineUnaryKernel(tf.Square, UnaryOperation.Square),
  defineUnaryKernel(tf.Tanh, UnaryOperation.Tanh),
  defineUnaryKernel(tf.Neg, UnaryOperation.Scale, -1),
  defineUnaryKernel(tf.Relu, UnaryOperation.Relu, Infinity),
  defineUnaryKernel(tf.Relu6, UnaryOperation.Relu, 6),

  defineKernel(
    tf.ClipByValue,
    (context, { x }: Inputs<'x'>, { clipValueMin, clipValueMax }: tf.ClipByValueAttrs) =>
      applyUnary(context, UnaryOperation.Clip, x, clipValueMin, clipValueMax),
  ),
  defineKernel(tf.LeakyRelu, (context, { x }: Inputs<'x'>, { alpha }: tf.LeakyReluAttrs) =>
    applyUnary(context, UnaryOperation.LeakyRelu, x, alpha),
  ),
  defineKernel(tf.Step, (context, { x }: Inputs<'x'>, { alpha }: tf.StepAttrs) =>
    applyUnary(context, UnaryOperation.Step, x, alpha),
  ),
  defineKernel(tf.OnesLike, (context, { x }: Inputs<'x'>) => createFilledTensor(context, x.shape, 1)),
  defineKernel(tf.ZerosLike, (context, { x }: Inputs<'x'>) => createFilledTensor(context, x.shape, 0)),
];
