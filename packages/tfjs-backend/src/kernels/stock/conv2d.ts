import * as tf from '@tensorflow/tfjs';
import { computeConv2dInfo, computeStockConvolution } from '../../compute/convolution/stock';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const conv2dKernel = defineKernel(
  tf.Conv2D,
  (context, inputs: Inputs<'x' | 'filter'>, attributes: tf.Conv2DAttrs) =>
    computeStockConvolution(
      context,
      computeConv2dInfo(inputs.x.shape, inputs.filter.shape, attributes),
      inputs,
    ),
);
