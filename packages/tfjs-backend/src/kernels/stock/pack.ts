import * as tf from '@tensorflow/tfjs';
import { concatenateTensors } from '../../compute/strided';
import { defineKernel } from '../../runtime/define-kernel';

export const packKernel = defineKernel(
  tf.Pack,
  (context, parts: tf.TensorInfo[], attributes: tf.PackAttrs) => {
    const axis = attributes.axis < 0 ? attributes.axis + parts[0].shape.length + 1 : attributes.axis;
    if (axis < 0) return undefined;
    const expandedParts = parts.map(({ dataId, dtype, shape }) => ({
      dataId,
      dtype,
      shape: shape.toSpliced(axis, 0, 1),
    }));
    return concatenateTensors(context, expandedParts, axis);
  },
);
