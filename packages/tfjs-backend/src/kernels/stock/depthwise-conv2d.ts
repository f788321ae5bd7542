import * as tf from '@tensorflow/tfjs';
import { computeDepthwise } from '../../compute/convolution/depthwise';
import { defineKernel } from '../../runtime/define-kernel';

export const depthwiseConv2dKernel = defineKernel(tf.DepthwiseConv2dNative, computeDepthwise);
