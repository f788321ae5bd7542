import * as tf from '@tensorflow/tfjs';
import { computeConv3dInfo, computeStockFilterGradient } from '../../compute/convolution/stock';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const conv3dBackpropFilterKernel = defineKernel(
  tf.Conv3DBackpropFilterV2,
  (context, inputs: Inputs<'x' | 'dy'>, attributes: tf.Conv3DBackpropFilterV2Attrs) =>
    computeStockFilterGradient(context, inputs, () =>
      computeConv3dInfo(inputs.x.shape, attributes.filterShape, attributes),
    ),
);
