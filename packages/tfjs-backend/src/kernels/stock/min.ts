import * as tf from '@tensorflow/tfjs';
import { Reduction } from '../../../assembly/operations';
import { reduceTensor } from '../../compute/reduce';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const minKernel = defineKernel(
  tf.Min,
  (context, { x }: Inputs<'x'>, { axis, keepDims }: tf.MinAttrs) =>
    reduceTensor(context, Reduction.Min, x, axis, keepDims),
);
