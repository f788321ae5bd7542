import { countElements, MiError } from '@mi/core';
import type { FusedAttributes, FusedInputs, FusedKernelName, FusedOutputs } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import type { SimdBackend } from './backend';
import { KernelContext } from './kernel-context';

/** A kernel's inputs, by name. */
export type Inputs<Required extends string, Optional extends string = never> = Record<
  Required,
  tf.TensorInfo
> &
  Partial<Record<Optional, tf.TensorInfo>>;

/** A kernel that is ready to be registered. */
export type KernelDefinition = Omit<tf.KernelConfig, 'backendName'>;

type KernelResult = tf.TensorInfo | (tf.TensorInfo | undefined)[] | undefined;

function createOutOfMemoryError(kernelName: string, cause: MiError): MiError {
  // TensorFlow.js never frees what an unfinished backward pass has saved.
  for (const node of tf.engine().state.activeTape ?? []) tf.dispose(node.saved);
  const message =
    'the 4 GB WebAssembly heap is full; lower the batch size or the size of the input, and dispose of tensors that are no longer needed';
  return new MiError('OUT_OF_MEMORY', kernelName, message, { cause });
}

function runInContext<KernelInputs, Attributes>(
  kernelName: string,
  compute: (context: KernelContext, inputs: KernelInputs, attributes: Attributes) => KernelResult,
  { backend, inputs, attrs }: Parameters<tf.KernelFunc>[0],
): ReturnType<tf.KernelFunc> | undefined {
  const context = new KernelContext(backend as SimdBackend, kernelName);
  let result: KernelResult;
  try {
    result = compute(context, inputs as KernelInputs, attrs as Attributes);
  } catch (error) {
    throw error instanceof MiError && error.code === 'OUT_OF_MEMORY'
      ? createOutOfMemoryError(kernelName, error)
      : error;
  } finally {
    context.releaseAllExcept(Array.isArray(result) ? result : [result]);
  }
  return result as ReturnType<tf.KernelFunc> | undefined;
}

/**
 * Defines the tuned version of a stock kernel. The kernel of `cpu` runs instead for empty tensors, for other data
 * types, and when `compute` returns undefined.
 * @param inputTypes The inputs that are not Float32. The heap holds booleans as 0 and 1.
 */
export function defineKernel<KernelInputs, Attributes>(
  kernelName: string,
  compute: (context: KernelContext, inputs: KernelInputs, attributes: Attributes) => KernelResult,
  inputTypes: Record<string, tf.DataType> = {},
): KernelDefinition {
  const isSupported = (inputs: tf.NamedTensorInfoMap) => {
    for (const name in inputs) {
      const tensor = inputs[name];
      if (tensor && (tensor.dtype !== (inputTypes[name] ?? 'float32') || countElements(tensor.shape) === 0))
        return false;
    }
    return true;
  };
  return {
    kernelName,
    kernelFunc: (call) =>
      (isSupported(call.inputs) && runInContext(kernelName, compute, call)) ||
      tf.getKernel(kernelName, 'cpu').kernelFunc(call),
  };
}

/** Defines a fused kernel of `@mi/tfjs-common`, with the types of its signature. */
export function defineFusedKernel<Name extends FusedKernelName>(
  kernelName: Name,
  compute: (
    context: KernelContext,
    inputs: FusedInputs<Name, tf.TensorInfo>,
    attributes: FusedAttributes<Name>,
  ) => FusedOutputs<Name, tf.TensorInfo>,
): KernelDefinition {
  return {
    kernelName,
    kernelFunc: (call) => runInContext(kernelName, compute, call) as ReturnType<tf.KernelFunc>,
  };
}
