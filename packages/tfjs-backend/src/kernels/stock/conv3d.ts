import * as tf from '@tensorflow/tfjs';
import { computeConv3dInfo, computeStockConvolution } from '../../compute/convolution/stock';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const conv3dKernel = defineKernel(
  tf.Conv3D,
  (context, inputs: Inputs<'x' | 'filter'>, attributes: tf.Conv3DAttrs) =>
    computeStockConvolution(
      context,
      computeConv3dInfo(inputs.x.shape, inputs.filter.shape, attributes),
      inputs,
    ),
);
