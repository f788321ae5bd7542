import {
  type FusedAttributes,
  type FusedInputs,
  type FusedKernelName,
  type FusedOutputs,
  runFusedKernel,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';

/** The backward pass of a fused kernel. Only its first output is differentiable. */
export interface KernelGradient<Name extends FusedKernelName, Attributes = FusedAttributes<Name>> {
  name: Name;
  /** `computeGradients` receives these inputs as `saved`, followed by the first `savedOutputCount` outputs. */
  savedInputs: string[];
  savedOutputCount: number;
  /** Returns the gradient of each input, or a function that computes it on demand. */
  computeGradients(
    dy: tf.Tensor,
    saved: tf.Tensor[],
    attributes: Attributes,
  ): Record<string, tf.Tensor | (() => tf.Tensor) | undefined>;
}

/** Runs a fused kernel, and registers its gradient on first use. */
export function runDifferentiable<Name extends FusedKernelName, Attributes extends FusedAttributes<Name>>(
  kernel: KernelGradient<Name, Attributes>,
  inputs: FusedInputs<Name>,
  attributes: Attributes,
): FusedOutputs<Name> {
  if (tf.getGradient(kernel.name) === undefined) tf.registerGradient(createGradientConfig(kernel));
  return runFusedKernel(kernel.name, inputs, attributes);
}

function createGradientConfig<Attributes>(
  kernel: KernelGradient<FusedKernelName, Attributes>,
): tf.GradConfig {
  return {
    kernelName: kernel.name,
    inputsToSave: kernel.savedInputs,
    outputsToSave: Array(kernel.savedOutputCount).fill(true),
    gradFunc(dy, saved, attributes) {
      const gradients = Object.entries(
        kernel.computeGradients(Array.isArray(dy) ? dy[0] : dy, saved, attributes as Attributes),
      );
      // The tape would hold every activation until the backward pass ends, which doubles peak memory.
      if (gradients.every(([, gradient]) => typeof gradient !== 'function')) tf.dispose(saved);
      return Object.fromEntries(
        gradients.map(([name, gradient]) => [
          name,
          typeof gradient === 'function' ? gradient : () => gradient as tf.Tensor,
        ]),
      );
    },
  };
}
