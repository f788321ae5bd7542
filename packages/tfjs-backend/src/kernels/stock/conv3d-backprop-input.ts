import * as tf from '@tensorflow/tfjs';
import { computeConv3dInfo, computeStockInputGradient } from '../../compute/convolution/stock';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const conv3dBackpropInputKernel = defineKernel(
  tf.Conv3DBackpropInputV2,
  (context, inputs: Inputs<'dy' | 'filter'>, attributes: tf.Conv3DBackpropInputV2Attrs) =>
    computeStockInputGradient(context, inputs, () =>
      computeConv3dInfo(attributes.inputShape, inputs.filter.shape, attributes),
    ),
);
