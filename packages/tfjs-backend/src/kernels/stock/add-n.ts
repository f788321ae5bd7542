import * as tf from '@tensorflow/tfjs';
import { BinaryOperation } from '../../../assembly/operations';
import { applyBinary } from '../../compute/elementwise';
import { defineKernel } from '../../runtime/define-kernel';

export const addNKernel = defineKernel(tf.AddN, (context, [first, ...rest]: tf.TensorInfo[]) =>
  rest.reduce(
    (total, next) => applyBinary(context, BinaryOperation.Add, total, next),
    context.createAlias(first),
  ),
);
