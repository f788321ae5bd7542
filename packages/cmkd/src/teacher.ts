import { getErrorMessage, MiError, type NdArray, rule, toNdArray } from '@mi/core';
import * as tf from '@tensorflow/tfjs';

// The smallest positive float32, which bounds the logarithm of a probability that underflowed to 0.
const MIN_FLOAT32 = 2 ** -149;

function endsInSoftmax(layer: tf.layers.Layer): boolean {
  if (layer instanceof tf.LayersModel) return endsInSoftmax(layer.outputs[0].sourceLayer);
  return layer.getClassName() === 'Softmax' || layer.getConfig().activation === 'softmax';
}

/**
 * Computes a network's logits in inference mode: dropout is off, and batch norm uses its running statistics.
 * It reads synchronously, so on a GPU use `predictLogits` of `@mi/models`.
 *
 * @param teacher Its first output has shape [batch, classCount]; further outputs are ignored. If it ends in a
 * softmax, the log probabilities are returned, which equal the logits up to a constant per row.
 * @param inputs One tensor per input of `teacher`. They are not disposed.
 * @returns [batch, classCount].
 * @throws `SHAPE_MISMATCH` if the first output has another rank or `inputs` do not fit; `INVALID_INPUT`.
 */
export function teacherLogits(teacher: tf.LayersModel, inputs: tf.Tensor | tf.Tensor[]): NdArray {
  const functionName = 'teacherLogits';
  rule
    .predicate('a tf.LayersModel', (value) => value instanceof tf.LayersModel)
    .check(functionName, 'teacher', teacher);
  rule
    .predicate('a tensor or a list of tensors', (value) =>
      [value].flat().every((input) => input instanceof tf.Tensor),
    )
    .check(functionName, 'inputs', inputs);
  const { shape } = teacher.outputs[0];
  if (shape.length !== 2) {
    const message = `teacher.outputs[0] must have shape [batch, classes], got [batch, ${shape.slice(1).join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  let outputs: tf.Tensor[];
  try {
    outputs = [teacher.predict(inputs)].flat();
  } catch (cause) {
    // TensorFlow.js does not export the ValueError with which it rejects a shape.
    if (Object(cause).constructor.name !== 'ValueError') throw cause;
    throw new MiError('SHAPE_MISMATCH', functionName, getErrorMessage(cause), { cause });
  }
  const values = Float64Array.from(outputs[0].dataSync());
  tf.dispose(outputs);
  const logits = endsInSoftmax(teacher)
    ? values.map((value) => Math.log(Math.max(value, MIN_FLOAT32)))
    : values;
  return toNdArray(logits, outputs[0].shape);
}
