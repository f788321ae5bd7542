import * as tf from '@tensorflow/tfjs';
import { computeConv2dInfo, computeStockFilterGradient } from '../../compute/convolution/stock';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const conv2dBackpropFilterKernel = defineKernel(
  tf.Conv2DBackpropFilter,
  (context, inputs: Inputs<'x' | 'dy'>, attributes: tf.Conv2DBackpropFilterAttrs) =>
    computeStockFilterGradient(context, inputs, (dimRoundingMode) =>
      computeConv2dInfo(inputs.x.shape, attributes.filterShape, { ...attributes, dimRoundingMode }),
    ),
);
