import * as tf from '@tensorflow/tfjs';
import { Reduction } from '../../../assembly/operations';
import { reduceTensor } from '../../compute/reduce';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const sumKernel = defineKernel(
  tf.Sum,
  (context, { x }: Inputs<'x'>, { axis, keepDims }: tf.SumAttrs) =>
    reduceTensor(context, Reduction.Sum, x, axis, keepDims),
);
