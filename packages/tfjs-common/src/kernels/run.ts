import * as tf from '@tensorflow/tfjs';
import type { FusedAttributes, FusedInputs, FusedKernelName, FusedOutputs } from './signatures';

/** Returns whether the active backend implements the fused kernel `name`. */
export function hasFusedKernel(name: FusedKernelName): boolean {
  return tf.getKernel(name, tf.getBackend()) !== undefined;
}

/**
 * Runs a fused kernel on the active backend.
 * @param inputs Tensors by name; undefined entries are omitted.
 * @returns New tensors that the caller owns.
 * @throws SHAPE_MISMATCH if the input shapes disagree.
 */
export function runFusedKernel<Name extends FusedKernelName>(
  name: Name,
  inputs: FusedInputs<Name>,
  attributes: FusedAttributes<Name>,
): FusedOutputs<Name> {
  const definedInputs: tf.NamedTensorMap = {};
  for (const [key, tensor] of Object.entries(inputs)) if (tensor) definedInputs[key] = tensor;
  return tf.engine().runKernel(name, definedInputs, attributes as tf.NamedAttrMap) as FusedOutputs<Name>;
}
