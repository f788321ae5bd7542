import * as tf from '@tensorflow/tfjs';
import { createAxisIndex, sliceTensor } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const splitKernel = defineKernel(
  tf.SplitV,
  (context, { x }: Inputs<'x'>, attributes: tf.SplitVAttrs) => {
    const [axis] = tf.util.parseAxisParam(attributes.axis, x.shape);
    let end = 0;
    return tf.backend_util.prepareSplitSize(x, attributes.numOrSizeSplits, axis).map((size) => {
      end += size;
      return sliceTensor(context, x, createAxisIndex(x.shape, axis, end - size), x.shape.with(axis, size));
    });
  },
);
