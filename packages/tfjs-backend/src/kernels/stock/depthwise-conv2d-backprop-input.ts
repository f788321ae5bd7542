import * as tf from '@tensorflow/tfjs';
import { computeDepthwiseInputGradient } from '../../compute/convolution/depthwise';
import { defineKernel } from '../../runtime/define-kernel';

export const depthwiseConv2dBackpropInputKernel = defineKernel(
  tf.DepthwiseConv2dNativeBackpropInput,
  computeDepthwiseInputGradient,
);
