import { MiError, readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';

/** Options of the losses that compare features or signals. */
export interface MaskOptions {
  /** Shape [batch]; 1 for an example that has a teacher, 0 for one that has none. All ones by default. */
  mask?: tf.Tensor;
}

/** Subtracted from a logit to exclude it from a softmax. Finite, because 0 * Infinity is NaN. */
export const EXCLUDED_LOGIT_OFFSET = 1e9;

/** Throws unless `tensor` is a non-empty tensor of shape [batch, size] or [batch, frameCount, size]. */
export function assertBatchTensor(functionName: string, name: string, tensor: tf.Tensor): void {
  rule.predicate('a tf.Tensor', (value) => value instanceof tf.Tensor).check(functionName, name, tensor);
  if ((tensor.rank === 2 || tensor.rank === 3) && tensor.size > 0) return;
  const message = `${name} must be non-empty with shape [batch, size] or [batch, frames, size], got [${tensor.shape.join(', ')}]`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}

/** Throws unless all `tensors`, keyed by parameter name, are batch tensors of one shape. */
export function assertSameShape(functionName: string, tensors: Record<string, tf.Tensor>): void {
  const [firstName] = Object.keys(tensors);
  for (const [name, tensor] of Object.entries(tensors)) {
    assertBatchTensor(functionName, name, tensor);
    const { shape } = tensors[firstName];
    if (tf.util.arraysEqual(tensor.shape, shape)) continue;
    const message = `${name} must have the shape of ${firstName}, [${shape.join(', ')}], got [${tensor.shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
}

/** Creates the validation rule of {@link MaskOptions.mask}. */
export function createMaskRule(batchSize: number) {
  const isMask = (value: unknown) => value instanceof tf.Tensor && value.shape.join() === String(batchSize);
  return rule.predicate<tf.Tensor>(`a tensor of shape [${batchSize}]`, isMask).optional();
}

/** Returns `mask` as float32, or ones if it is undefined. */
export function resolveMask(mask: tf.Tensor | undefined, batchSize: number): tf.Tensor {
  if (mask === undefined) return tf.ones([batchSize]);
  return mask.dtype === 'float32' ? mask : tf.cast(mask, 'float32');
}

/** Validates {@link MaskOptions} and returns the float32 mask, [batchSize]. */
export function readMask(
  functionName: string,
  options: MaskOptions | undefined,
  batchSize: number,
): tf.Tensor {
  return resolveMask(readOptions(functionName, options, { mask: createMaskRule(batchSize) }).mask, batchSize);
}

/** Returns `tensor` as a constant, through which no gradient flows. */
export function stopGradient(tensor: tf.Tensor): tf.Tensor {
  return tf.customGrad((input) => ({
    value: tf.clone(input as tf.Tensor),
    gradFunc: (gradient) => tf.zerosLike(gradient),
  }))(tensor);
}

/** Reduces [batch, frameCount] losses to their mean over frames, and returns [batch] losses unchanged. */
export function averageOverFrames(losses: tf.Tensor): tf.Tensor1D {
  return (losses.rank === 1 ? losses : tf.mean(losses, 1)) as tf.Tensor1D;
}
