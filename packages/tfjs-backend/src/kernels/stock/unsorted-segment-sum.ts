import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { createFilledTensor } from '../../compute/strided';
import { writeIndexedRowsArguments } from '../../generated/kernels';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

/** The gradient of a gather. */
export const unsortedSegmentSumKernel = defineKernel(
  tf.UnsortedSegmentSum,
  (context, { x, segmentIds }: Inputs<'x' | 'segmentIds'>, { numSegments }: tf.UnsortedSegmentSumAttrs) => {
    const [indexCount, ...rowShape] = x.shape;
    if (!tf.util.arraysEqual(segmentIds.shape, [indexCount])) return undefined;
    const y = createFilledTensor(context, [numSegments, ...rowShape], 0);
    context.runJob(
      context.exports.scatterAddRows,
      { itemCount: numSegments, cycleCount: countElements(x.shape) / 2 },
      writeIndexedRowsArguments(context.arena, {
        indices: context.getIntegerAddress(segmentIds),
        indexCount,
        axisSize: numSegments,
        rowBytes: 4 * countElements(rowShape),
        x: context.getAddress(x),
        y: y.address,
      }),
    );
    return y;
  },
  { segmentIds: 'int32' },
);
