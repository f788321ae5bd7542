import * as tf from '@tensorflow/tfjs';
import { computeRowLayout } from '../../compute/rows';
import { writeSoftmaxArguments } from '../../generated/kernels';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

const CYCLES_PER_VALUE = 3;

export const softmaxKernel = defineKernel(
  tf.Softmax,
  (context, { logits }: Inputs<'logits'>, { dim }: tf.SoftmaxAttrs) => {
    if (logits.shape.length === 0 || (dim !== -1 && dim !== logits.shape.length - 1)) return undefined;
    const { columnCount, rowWorkload } = computeRowLayout(logits, CYCLES_PER_VALUE);
    const y = context.createOutput(logits.shape);
    const args = { columnCount, x: context.getAddress(logits), y: y.address };
    context.runJob(context.exports.computeSoftmax, rowWorkload, writeSoftmaxArguments(context.arena, args));
    return y;
  },
);
