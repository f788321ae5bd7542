import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { BinaryOperation, Reduction } from '../../../assembly/operations';
import { applyBinary } from '../../compute/elementwise';
import { reduceTensor } from '../../compute/reduce';
import { createFilledTensor } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const meanKernel = defineKernel(
  tf.Mean,
  (context, { x }: Inputs<'x'>, { axis, keepDims }: tf.MeanAttrs) => {
    const sums = reduceTensor(context, Reduction.Sum, x, axis, keepDims);
    const termCount = createFilledTensor(context, [], countElements(x.shape) / countElements(sums.shape));
    return applyBinary(context, BinaryOperation.Divide, sums, termCount);
  },
);
