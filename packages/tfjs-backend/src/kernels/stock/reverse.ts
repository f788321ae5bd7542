import * as tf from '@tensorflow/tfjs';
import { createDenseView, materializeView } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const reverseKernel = defineKernel(
  tf.Reverse,
  (context, { x }: Inputs<'x'>, { dims }: tf.ReverseAttrs) => {
    const axes = tf.util.parseAxisParam(dims, x.shape);
    const begin = x.shape.map((size, axis) => (axes.includes(axis) ? size - 1 : 0));
    const { address, strides } = createDenseView(context.getAddress(x), x.shape, begin);
    return materializeView(context, x.shape, {
      address,
      strides: strides.map((stride, axis) => (axes.includes(axis) ? -stride : stride)),
    });
  },
);
