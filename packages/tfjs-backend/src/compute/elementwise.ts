import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { BinaryOperation, UnaryOperation } from '../../assembly/operations';
import { writeUnaryArguments } from '../generated/kernels';
import type { Inputs } from '../runtime/define-kernel';
import type { HeapTensor, KernelContext, Workload } from '../runtime/kernel-context';
import { createBroadcastView, createDenseView, runStridedJob } from './strided';

/** The optional inputs of every `tf.fused` kernel. */
export type ActivationInputs = Inputs<never, 'bias' | 'preluActivationWeights'>;

/** The attributes of every `tf.fused` kernel. */
export interface ActivationAttributes {
  activation?: tf.fused.Activation;
  leakyreluAlpha?: number;
}

/** Returns the workload of a kernel whose items are groups of eight values of a tensor of `shape`. */
export function createVectorWorkload(shape: readonly number[], cyclesPerValue = 0.5): Workload {
  const length = countElements(shape);
  return { itemCount: Math.ceil(length / 8), cycleCount: length * cyclesPerValue };
}

/** Applies `operation` to each value of `x`. `alpha` and `beta` are its constants, such as the bounds of a clip. */
export function applyUnary(
  context: KernelContext,
  operation: UnaryOperation,
  x: tf.TensorInfo,
  alpha = 0,
  beta = 0,
): HeapTensor {
  const y = context.createOutput(x.shape);
  const args = { operation, x: context.getAddress(x), y: y.address, alpha, beta };
  context.runJob(
    context.exports.applyUnary,
    createVectorWorkload(x.shape),
    writeUnaryArguments(context.arena, args),
  );
  return y;
}

/** Applies `operation` to `a` and `b`, with broadcasting. The result is Float32 unless `dtype` is `'bool'`. */
export function applyBinary(
  context: KernelContext,
  operation: BinaryOperation,
  a: tf.TensorInfo,
  b: tf.TensorInfo,
  dtype?: tf.DataType,
): HeapTensor {
  const shape = tf.broadcast_util.assertAndGetBroadcastShape(a.shape, b.shape);
  const aView = createBroadcastView(context.getAddress(a), a.shape, shape.length);
  const bView = createBroadcastView(context.getAddress(b), b.shape, shape.length);
  const y = context.createOutput(shape, dtype);
  runStridedJob(
    context,
    context.exports.applyBinary,
    shape,
    aView,
    bView,
    createDenseView(y.address, shape),
    operation,
  );
  return y;
}

/** Applies the bias and the activation of a `tf.fused` kernel to its `product`. Undefined passes through. */
export function applyBiasAndActivation(
  context: KernelContext,
  product: tf.TensorInfo | undefined,
  { bias, preluActivationWeights }: ActivationInputs,
  { activation = 'linear', leakyreluAlpha = 0.2 }: ActivationAttributes,
): tf.TensorInfo | undefined {
  if (product === undefined) return undefined;
  const x = bias ? applyBinary(context, BinaryOperation.Add, product, bias) : product;
  switch (activation) {
    case 'linear':
      return x;
    case 'relu':
      return applyUnary(context, UnaryOperation.Relu, x, Infinity);
    case 'relu6':
      return applyUnary(context, UnaryOperation.Relu, x, 6);
    case 'elu':
      return applyUnary(context, UnaryOperation.Elu, x);
    case 'sigmoid':
      return applyUnary(context, UnaryOperation.Sigmoid, x);
    case 'leakyrelu':
      return applyUnary(context, UnaryOperation.LeakyRelu, x, leakyreluAlpha);
    case 'prelu':
      return applyBinary(context, BinaryOperation.Prelu, x, preluActivationWeights as tf.TensorInfo);
  }
}
