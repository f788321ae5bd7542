import { type Array2d, type Array3d, MiError, type StridedArray, toTypedDense } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { getExampleShape } from '../graph';

/** A network's inputs, with examples along the first axis. A last axis of length 1 may be omitted. */
export type Inputs = tf.Tensor | StridedArray | Array2d | Array3d;

/** Validates an array of examples and returns it as row-major Float32. */
export function readExamples(functionName: string, inputs: unknown) {
  return toTypedDense(Float32Array, functionName, 'inputs', inputs, { rank: [2, 3, 4, 5] });
}

/** Throws `INSUFFICIENT_DATA` if the argument `name` has no examples. */
export function assertNotEmpty(functionName: string, name: string, exampleCount: number): void {
  if (exampleCount > 0) return;
  throw new MiError('INSUFFICIENT_DATA', functionName, `${name} is empty; at least 1 example is required`);
}

/** Validates `inputs` and returns them as a new float32 tensor of the shape that `network` takes. */
export function toInputTensor(functionName: string, network: tf.LayersModel, inputs: Inputs): tf.Tensor {
  const source = inputs instanceof tf.Tensor ? inputs : readExamples(functionName, inputs);
  const [exampleCount, ...exampleShape] = source.shape;
  assertNotEmpty(functionName, 'inputs', exampleCount);
  const expected = getExampleShape(network);
  const actual = exampleShape.length < expected.length ? [...exampleShape, 1] : exampleShape;
  // A network of stock layers may have an axis of variable length, which is null.
  if (
    actual.length !== expected.length ||
    actual.some((length, axis) => length !== (expected[axis] ?? length))
  ) {
    const message = `inputs must have shape [batch, ${expected.join(', ')}], got [${source.shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const shape = [exampleCount, ...actual];
  if (!(source instanceof tf.Tensor)) return tf.tensor(source.data, shape);
  return tf.tidy(() => tf.reshape(source.dtype === 'float32' ? source : source.toFloat(), shape));
}
