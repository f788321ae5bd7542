import * as tf from '@tensorflow/tfjs';
import { computeConv2dInfo, computeStockConvolution } from '../../compute/convolution/stock';
import { type ActivationInputs, applyBiasAndActivation } from '../../compute/elementwise';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const fusedConv2dKernel = defineKernel(
  tf.FusedConv2D,
  (context, inputs: Inputs<'x' | 'filter'> & ActivationInputs, attributes: tf.FusedConv2DAttrs) => {
    const { x, filter, bias, preluActivationWeights: alpha } = inputs;
    const channelCount = filter.shape[3];
    const isPerChannel = ({ shape }: tf.TensorInfo) => tf.util.arraysEqual(shape, [channelCount]);
    // A bias per output channel, and a ReLU after it, are applied while the product is still in the cache.
    const hasEpilogue = !bias || isPerChannel(bias);
    const relu = hasEpilogue && attributes.activation === 'relu';
    const epilogue = hasEpilogue ? { bias: context.getAddress(bias), residual: 0, relu } : undefined;
    const y = computeStockConvolution(
      context,
      computeConv2dInfo(x.shape, filter.shape, attributes),
      inputs,
      epilogue,
    );
    if (relu) return y;
    const hasChannelsFirstAlpha = alpha && isPerChannel(alpha) && attributes.dataFormat === 'NCHW';
    const remainingInputs = {
      bias: hasEpilogue ? undefined : bias,
      preluActivationWeights: hasChannelsFirstAlpha
        ? context.createAlias(alpha, [channelCount, 1, 1])
        : alpha,
    };
    return applyBiasAndActivation(context, y, remainingInputs, attributes);
  },
);
