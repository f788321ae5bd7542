import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { BinaryOperation, UnaryOperation } from '../../../assembly/operations';
import { computeBatchNorm } from '../../compute/batch-norm';
import { applyBinary, applyUnary } from '../../compute/elementwise';
import { createFilledTensor } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

const DEFAULT_EPSILON = 0.001;

export const fusedBatchNormKernel = defineKernel(
  tf.FusedBatchNorm,
  (
    context,
    { x, mean, variance, scale, offset }: Inputs<'x' | 'mean' | 'variance', 'scale' | 'offset'>,
    { varianceEpsilon }: tf.FusedBatchNormAttrs,
  ) => {
    const epsilon = varianceEpsilon ?? DEFAULT_EPSILON;
    const channelCount = x.shape[x.shape.length - 1];
    const isPerChannel = (input?: tf.TensorInfo) =>
      !input || (input.shape.at(-1) === channelCount && countElements(input.shape) === channelCount);
    if ([mean, variance, scale, offset].every(isPerChannel)) {
      const toVector = (input: tf.TensorInfo | undefined, defaultValue = 0) =>
        input
          ? context.createAlias(input, [channelCount])
          : createFilledTensor(context, [channelCount], defaultValue);
      const inputs = {
        x,
        mean: toVector(mean),
        variance: toVector(variance),
        scale: toVector(scale, 1),
        offset: toVector(offset),
      };
      return computeBatchNorm(context, inputs, { epsilon, relu: false })[0];
    }
    const regularizedVariance = applyBinary(
      context,
      BinaryOperation.Add,
      variance,
      createFilledTensor(context, [], epsilon),
    );
    const inverseDeviation = applyUnary(context, UnaryOperation.Rsqrt, regularizedVariance);
    const gain = scale
      ? applyBinary(context, BinaryOperation.Multiply, inverseDeviation, scale)
      : inverseDeviation;
    const y = applyBinary(
      context,
      BinaryOperation.Multiply,
      applyBinary(context, BinaryOperation.Subtract, x, mean),
      gain,
    );
    return offset ? applyBinary(context, BinaryOperation.Add, y, offset) : y;
  },
);
