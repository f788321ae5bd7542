import * as tf from '@tensorflow/tfjs';
import { computeDepthwise } from '../../compute/convolution/depthwise';
import { type ActivationInputs, applyBiasAndActivation } from '../../compute/elementwise';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const fusedDepthwiseConv2dKernel = defineKernel(
  tf.FusedDepthwiseConv2D,
  (context, inputs: Inputs<'x' | 'filter'> & ActivationInputs, attributes: tf.FusedDepthwiseConv2DAttrs) =>
    applyBiasAndActivation(context, computeDepthwise(context, inputs, attributes), inputs, attributes),
);
