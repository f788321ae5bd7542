import * as tf from '@tensorflow/tfjs';
import { createDenseView, materializeView } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const stridedSliceKernel = defineKernel(
  tf.StridedSlice,
  (context, { x }: Inputs<'x'>, attributes: tf.StridedSliceAttrs) => {
    const { beginMask, endMask, ellipsisMask, newAxisMask, shrinkAxisMask } = attributes;
    const {
      finalShape,
      begin,
      end,
      strides: steps,
    } = tf.slice_util.sliceInfo(
      x.shape,
      attributes.begin,
      attributes.end,
      attributes.strides,
      beginMask,
      endMask,
      ellipsisMask,
      newAxisMask,
      shrinkAxisMask,
    );
    const size = tf.slice_util.computeOutShape(begin, end, steps);
    if (size.some((length) => length <= 0)) return undefined;
    const { address, strides } = createDenseView(context.getAddress(x), x.shape, begin);
    const y = materializeView(context, size, {
      address,
      strides: strides.map((stride, axis) => stride * steps[axis]),
    });
    return context.createAlias(y, finalShape);
  },
);
