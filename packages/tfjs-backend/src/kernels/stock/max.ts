import * as tf from '@tensorflow/tfjs';
import { Reduction } from '../../../assembly/operations';
import { reduceTensor } from '../../compute/reduce';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const maxKernel = defineKernel(
  tf.Max,
  (context, { x }: Inputs<'x'>, { reductionIndices, keepDims }: tf.MaxAttrs) =>
    reduceTensor(context, Reduction.Max, x, reductionIndices, keepDims),
);
