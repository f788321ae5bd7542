import type { WindowAttributes } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';

/** Pads the spatial axes of `x`, which is [batch, ...spatialShape, channels], with `value`. */
export function padSpatialAxes(
  x: tf.Tensor,
  { padBefore, padAfter }: WindowAttributes,
  value = 0,
): tf.Tensor {
  if ([...padBefore, ...padAfter].every((length) => length === 0)) return x;
  const paddings = padBefore.map((before, axis): [number, number] => [before, padAfter[axis]]);
  return tf.pad(x, [[0, 0], ...paddings, [0, 0]], value);
}
