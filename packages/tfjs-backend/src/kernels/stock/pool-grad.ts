import * as tf from '@tensorflow/tfjs';
import { findInfoForGradient } from '../../compute/geometry';
import {
  computePoolingGradient,
  computeStockPoolInfo,
  convertStockPooling,
  type StockPoolAttributes,
} from '../../compute/pooling';
import { defineKernel, type Inputs, type KernelDefinition } from '../../runtime/define-kernel';

function definePoolGradKernel(kernelName: string, isAverage: boolean): KernelDefinition {
  return defineKernel(
    kernelName,
    (context, { input, dy, output }: Inputs<'input' | 'dy', 'output'>, attributes: StockPoolAttributes) => {
      const info = findInfoForGradient(dy, (dimRoundingMode) =>
        computeStockPoolInfo(input, { ...attributes, dimRoundingMode }),
      );
      const pooling = convertStockPooling(isAverage, info);
      return pooling && computePoolingGradient(context, pooling, input, dy, output);
    },
  );
}

export const poolGradKernels = [
  definePoolGradKernel(tf.AvgPoolGrad, true),
  definePoolGradKernel(tf.AvgPool3DGrad, true),
  definePoolGradKernel(tf.MaxPoolGrad, false),
  definePoolGradKernel(tf.MaxPool3DGrad, false),
];
