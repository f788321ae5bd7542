import * as tf from '@tensorflow/tfjs';
import { computeConv2dInfo, computeStockInputGradient } from '../../compute/convolution/stock';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const conv2dBackpropInputKernel = defineKernel(
  tf.Conv2DBackpropInput,
  (context, inputs: Inputs<'dy' | 'filter'>, attributes: tf.Conv2DBackpropInputAttrs) =>
    computeStockInputGradient(context, inputs, (dimRoundingMode) =>
      computeConv2dInfo(attributes.inputShape, inputs.filter.shape, { ...attributes, dimRoundingMode }),
    ),
);
