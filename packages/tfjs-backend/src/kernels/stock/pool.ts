import * as tf from '@tensorflow/tfjs';
import {
  computePooling,
  computeStockPoolInfo,
  convertStockPooling,
  type StockPoolAttributes,
} from '../../compute/pooling';
import { defineKernel, type Inputs, type KernelDefinition } from '../../runtime/define-kernel';

function definePoolKernel(kernelName: string, isAverage: boolean): KernelDefinition {
  return defineKernel(kernelName, (context, { x }: Inputs<'x'>, attributes: StockPoolAttributes) => {
    const pooling = convertStockPooling(isAverage, computeStockPoolInfo(x, attributes));
    return pooling && computePooling(context, pooling, x);
  });
}

export const poolKernels = [
  definePoolKernel(tf.AvgPool, true),
  definePoolKernel(tf.AvgPool3D, true),
  definePoolKernel(tf.MaxPool, false),
  definePoolKernel(tf.MaxPool3D, false),
];
