import { isNonNegativeInteger } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { copyView, createDenseView, createFilledTensor } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const padKernel = defineKernel(
  tf.PadV2,
  (context, { x }: Inputs<'x'>, { paddings, constantValue }: tf.PadV2Attrs) => {
    if (paddings.length !== x.shape.length || !paddings.flat().every(isNonNegativeInteger)) return undefined;
    const shape = paddings.map(([before, after], axis) => before + x.shape[axis] + after);
    const begin = paddings.map(([before]) => before);
    const y = createFilledTensor(context, shape, constantValue);
    copyView(
      context,
      x.shape,
      createDenseView(context.getAddress(x), x.shape),
      createDenseView(y.address, shape, begin),
    );
    return y;
  },
);
