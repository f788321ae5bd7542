import * as tf from '@tensorflow/tfjs';
import { multiplyBatches } from '../../compute/batch-products';
import { type ActivationInputs, applyBiasAndActivation } from '../../compute/elementwise';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const fusedMatMulKernel = defineKernel(
  tf._FusedMatMul,
  (context, inputs: Inputs<'a' | 'b'> & ActivationInputs, attributes: tf._FusedMatMulAttrs) =>
    applyBiasAndActivation(context, multiplyBatches(context, inputs, attributes), inputs, attributes),
);
