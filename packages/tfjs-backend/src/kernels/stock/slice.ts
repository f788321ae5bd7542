import * as tf from '@tensorflow/tfjs';
import { sliceTensor } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const sliceKernel = defineKernel(
  tf.Slice,
  (context, { x }: Inputs<'x'>, attributes: tf.SliceAttrs) => {
    const [begin, size] = tf.slice_util.parseSliceParams(x, attributes.begin, attributes.size);
    tf.slice_util.assertParamsValid(x, begin, size);
    return sliceTensor(context, x, begin, size);
  },
);
