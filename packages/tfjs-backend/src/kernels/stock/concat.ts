import * as tf from '@tensorflow/tfjs';
import { concatenateTensors } from '../../compute/strided';
import { defineKernel } from '../../runtime/define-kernel';

export const concatKernel = defineKernel(
  tf.Concat,
  (context, parts: tf.TensorInfo[], { axis }: tf.ConcatAttrs) =>
    concatenateTensors(context, parts, tf.util.parseAxisParam(axis, parts[0].shape)[0]),
);
