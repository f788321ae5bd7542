import * as tf from '@tensorflow/tfjs';
import { UnaryOperation } from '../../../assembly/operations';
import { applyUnary } from '../../compute/elementwise';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

/** Converts booleans to Float32 without leaving the heap. */
export const castKernel = defineKernel(
  tf.Cast,
  (context, { x }: Inputs<'x'>, { dtype }: tf.CastAttrs) =>
    dtype === 'float32' ? applyUnary(context, UnaryOperation.Scale, x, 1) : undefined,
  { x: 'bool' },
);
