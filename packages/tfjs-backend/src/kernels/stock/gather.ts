import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { writeIndexedRowsArguments } from '../../generated/kernels';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

/** Gathers along one axis, as `LayersModel.fit` does for each batch and an embedding does for each lookup. */
export const gatherKernel = defineKernel(
  tf.GatherV2,
  (context, { x, indices }: Inputs<'x' | 'indices'>, attributes: tf.GatherV2Attrs) => {
    const [axis] = tf.util.parseAxisParam(attributes.axis, x.shape);
    const axisSize = x.shape[axis];
    const indexValues = context.backend.readSync(indices.dataId) as Int32Array;
    if (attributes.batchDims || !indexValues.every((index) => index >= 0 && index < axisSize))
      return undefined;
    const y = context.createOutput(x.shape.toSpliced(axis, 1, ...indices.shape));
    const indexCount = indexValues.length;
    context.runJob(
      context.exports.gatherRows,
      {
        itemCount: countElements(x.shape.slice(0, axis)) * indexCount,
        cycleCount: countElements(y.shape) / 2,
      },
      writeIndexedRowsArguments(context.arena, {
        indices: context.writeIntegers(indexValues),
        indexCount,
        axisSize,
        rowBytes: 4 * countElements(x.shape.slice(axis + 1)),
        x: context.getAddress(x),
        y: y.address,
      }),
    );
    return y;
  },
  { indices: 'int32' },
);
