import * as tf from '@tensorflow/tfjs';
import { createAxisIndex, createDenseView, materializeView } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const unpackKernel = defineKernel(
  tf.Unpack,
  (context, { value }: Inputs<'value'>, attributes: tf.UnpackAttrs) => {
    const { shape } = value;
    const [axis] = tf.util.parseAxisParam(attributes.axis, shape);
    return Array.from({ length: shape[axis] }, (_, index) => {
      const { address, strides } = createDenseView(
        context.getAddress(value),
        shape,
        createAxisIndex(shape, axis, index),
      );
      return materializeView(context, shape.toSpliced(axis, 1), {
        address,
        strides: strides.toSpliced(axis, 1),
      });
    });
  },
);
