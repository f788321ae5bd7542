import { computeStrides } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { materializeView } from '../../compute/strided';
import { defineKernel, type Inputs } from '../../runtime/define-kernel';

export const tileKernel = defineKernel(tf.Tile, (context, { x }: Inputs<'x'>, { reps }: tf.TileAttrs) => {
  // Each axis is preceded by one of stride 0 that repeats it.
  const repeatedShape = x.shape.flatMap((size, axis) => [reps[axis], size]);
  const strides = computeStrides(x.shape).flatMap((stride) => [0, stride]);
  const outputShape = x.shape.map((size, axis) => reps[axis] * size);
  return context.createAlias(
    materializeView(context, repeatedShape, { address: context.getAddress(x), strides }),
    outputShape,
  );
});
