import * as tf from '@tensorflow/tfjs';
import { BinaryOperation } from '../../../assembly/operations';
import { applyBinary } from '../../compute/elementwise';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const selectKernel = defineKernel(
  tf.Select,
  (context, { condition, t, e }: Inputs<'condition' | 't' | 'e'>) => {
    if (condition.shape.length !== t.shape.length) return undefined;
    const whereTrue = applyBinary(context, BinaryOperation.WherePositive, t, condition);
    return applyBinary(
      context,
      BinaryOperation.Or,
      whereTrue,
      applyBinary(context, BinaryOperation.WhereZero, e, condition),
    );
  },
  { condition: 'bool' },
);
