import * as tf from '@tensorflow/tfjs';
import { computeDepthwiseFilterGradient } from '../../compute/convolution/depthwise';
import { defineKernel } from '../../runtime/define-kernel';

export const depthwiseConv2dBackpropFilterKernel = defineKernel(
  tf.DepthwiseConv2dNativeBackpropFilter,
  computeDepthwiseFilterGradient,
);
