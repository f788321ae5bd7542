import * as tf from '@tensorflow/tfjs';
import { multiplyBatches } from '../../compute/batch-products';
import { defineKernel } from '../../runtime/define-kernel';

export const batchMatMulKernel = defineKernel(tf.BatchMatMul, multiplyBatches);
