import * as tf from '@tensorflow/tfjs';
import { transposeTensor } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const transposeKernel = defineKernel(
  tf.Transpose,
  (context, { x }: Inputs<'x'>, { perm }: tf.TransposeAttrs) => transposeTensor(context, x, perm),
);
