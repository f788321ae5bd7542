import { MiError, readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { type BackendConfiguration, GpuBackend, type Precision } from './backend/backend';
import { runSelfTest } from './backend/self-test';
import { STOCK_BACKEND_NAME, StockKernels } from './backend/stock-kernels';
import { describeAdapter, isSoftwareAdapter, requestAdapter } from './device/adapter';
import { Device } from './device/device';
import type { DispatchProfile } from './device/profiler';
import { createRuntime } from './device/runtime';
import { kernels } from './kernels';

/** The name under which TensorFlow.js knows this backend. */
export const GPU_BACKEND_NAME = 'gpu';

/** The options of {@link useGpuBackend}. */
export interface GpuBackendOptions {
  /**
   * `'float32'` (the default), or `'mixed'`: large convolutions and dense layers multiply float16 copies of their
   * operands with float32 sums, and gradients are scaled per tensor. Weights, activations and optimizer state stay
   * float32. On an adapter without float16 subgroup matrices, `'mixed'` computes in float32.
   */
  precision?: Precision;
  /** Accepts an adapter that emulates a GPU on the CPU, which is only useful for tests. False by default. */
  allowSoftwareAdapter?: boolean;
}

/** What {@link useGpuBackend} has set up. */
export interface GpuBackendInfo {
  /** The adapter's name. */
  adapter: string;
  /** The precision in effect. */
  precision: Precision;
  isSoftwareAdapter: boolean;
}

const FUNCTION_NAME = 'useGpuBackend';
/** Below this, converting the factors of a product to float16 costs more than the subgroup matrices save. */
const MIN_HALF_FLOP_COUNT = 2e8;

let registeredBackend: GpuBackend | undefined;
let pendingActivation: Promise<unknown> = Promise.resolve();

function registerKernels(): void {
  const stockNames = tf.getKernelsForBackend(STOCK_BACKEND_NAME).map(({ kernelName }) => kernelName);
  for (const kernelName of new Set([...Object.keys(kernels), ...stockNames])) {
    if (tf.getKernel(kernelName, GPU_BACKEND_NAME)) continue;
    const kernelFunc: tf.KernelFunc = ({ backend, inputs, attrs }) =>
      (backend as GpuBackend).runKernel(kernelName, inputs, attrs);
    tf.registerKernel({ kernelName, backendName: GPU_BACKEND_NAME, kernelFunc });
  }
}

/** Creates and self-tests a configuration. It reuses the current device unless that has failed. */
async function createConfiguration(
  currentConfiguration: BackendConfiguration | undefined,
  { precision, allowSoftwareAdapter }: Required<GpuBackendOptions>,
): Promise<BackendConfiguration> {
  const handle = await requestAdapter(FUNCTION_NAME, allowSoftwareAdapter);
  const reusableConfiguration = currentConfiguration?.runtime.device.failure
    ? undefined
    : currentConfiguration;
  if (!reusableConfiguration) currentConfiguration?.runtime.device.native.destroy();
  const runtime = reusableConfiguration?.runtime ?? createRuntime(await Device.create(FUNCTION_NAME, handle));
  const { adapter } = runtime.device.handle;
  const effectivePrecision = describeAdapter(adapter).supportsMixedPrecision ? precision : 'float32';
  if (reusableConfiguration?.precision === effectivePrecision) return reusableConfiguration;
  const configuration = {
    runtime,
    precision: effectivePrecision,
    minHalfFlopCount: effectivePrecision === 'mixed' ? MIN_HALF_FLOP_COUNT : Infinity,
    minimizesCompilation: isSoftwareAdapter(adapter),
    stockKernels: reusableConfiguration?.stockKernels ?? (await StockKernels.load(runtime)),
  };
  await runSelfTest(FUNCTION_NAME, new GpuBackend(configuration));
  return configuration;
}

async function activateBackend(options: Required<GpuBackendOptions>): Promise<GpuBackendInfo> {
  if (!tf.findBackendFactory(GPU_BACKEND_NAME)) registeredBackend = undefined;
  const configuration = await createConfiguration(registeredBackend?.configuration, options);
  if (!registeredBackend) {
    const backend = new GpuBackend(configuration);
    registerKernels();
    tf.registerBackend(GPU_BACKEND_NAME, () => backend);
    registeredBackend = backend;
  }
  if (registeredBackend.configuration !== configuration) registeredBackend.configure(configuration);
  await tf.setBackend(GPU_BACKEND_NAME);
  const { adapter } = configuration.runtime.device.handle;
  return {
    adapter: describeAdapter(adapter).name,
    precision: configuration.precision,
    isSoftwareAdapter: isSoftwareAdapter(adapter),
  };
}

/**
 * Makes the GPU the backend of TensorFlow.js, after checking its matrix products against the host's. Calling it again
 * switches to the new options, and replaces a device that was lost or ran out of memory. If it rejects, the active
 * backend is unchanged. Tensors on the GPU are read with `await tensor.data()`, not `dataSync()`.
 * @throws UNAVAILABLE without WebGPU (in Node, the `webgpu` package), without a hardware adapter, or if the check fails.
 * Later calls throw DEVICE_LOST or OUT_OF_MEMORY if the device fails.
 */
export async function useGpuBackend(options?: GpuBackendOptions): Promise<GpuBackendInfo> {
  const settings = readOptions(FUNCTION_NAME, options, {
    precision: rule.oneOf<Precision>(['float32', 'mixed']).default('float32'),
    allowSoftwareAdapter: rule.boolean().default(false),
  });
  // Overlapping calls take effect in the order in which they were made.
  const activation = pendingActivation.then(() => activateBackend(settings));
  pendingActivation = activation.catch(() => {});
  return activation;
}

/**
 * Times each shader dispatch that `execute` queues. Each runs in its own pass, so their sum exceeds the
 * time of a normal run.
 * @param execute May be asynchronous, such as `() => trainer.step(inputs, labels)`.
 * @throws UNAVAILABLE if the GPU backend is not active.
 */
export async function profileGpuDispatches(execute: () => unknown): Promise<DispatchProfile[]> {
  const backend = tf.backend();
  if (backend instanceof GpuBackend) return backend.profileDispatches(execute);
  throw new MiError(
    'UNAVAILABLE',
    'profileGpuDispatches',
    `the active backend is "${tf.getBackend()}"; call useGpuBackend() first`,
  );
}
