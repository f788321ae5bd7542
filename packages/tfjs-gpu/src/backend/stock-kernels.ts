import { countElements, MiError } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import type { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import type { PooledBuffer } from '../device/buffer-pool';
import type { Runtime } from '../device/runtime';
import { type KernelInputs, mapInputs } from './kernel-inputs';

/** The name under which `@tensorflow/tfjs-backend-webgpu` registers its kernels. */
export const STOCK_BACKEND_NAME = 'webgpu';

/** The shape and type of a tensor. */
export type TensorType = Pick<tf.TensorInfo, 'shape' | 'dtype'>;

/** A tensor of this backend, as an input of a stock kernel. */
export interface StockInput extends TensorType {
  buffer: PooledBuffer;
  /** Returns the host copy, for the few kernels that read an input on the host. */
  readSync(): tf.backend_util.BackendValues;
}

/** Runs kernels of the stock WebGPU backend on this backend's device and buffers. */
export class StockKernels {
  readonly #runtime: Runtime;
  readonly #backend: WebGPUBackend;
  readonly #inputs = new WeakMap<object, StockInput>();

  private constructor(runtime: Runtime, backend: WebGPUBackend) {
    this.#runtime = runtime;
    this.#backend = backend;
    const readOwnData = backend.readSync.bind(backend);
    backend.readSync = (dataId) => this.#inputs.get(dataId)?.readSync() ?? readOwnData(dataId);
  }

  /** Imports the stock backend, which registers its kernels, and creates an instance on the device of `runtime`. */
  static async load(runtime: Runtime): Promise<StockKernels> {
    const { WebGPUBackend } = await import('./stock-backend');
    const { native, handle } = runtime.device;
    // Its constructor requires `navigator.gpu`, which Node lacks.
    const needsGlobal = !navigator.gpu;
    if (needsGlobal) Object.assign(navigator, { gpu: handle.gpu });
    const backend = new WebGPUBackend(native, handle.adapter.info);
    if (needsGlobal) Reflect.deleteProperty(navigator, 'gpu');
    return new StockKernels(runtime, backend);
  }

  /**
   * Runs one kernel, and copies its outputs.
   * @param getDestination Returns the buffer for each output.
   * @throws UNAVAILABLE if the kernel does not exist or returns complex numbers or strings.
   */
  run(
    name: string,
    inputs: KernelInputs<StockInput>,
    attributes: tf.NamedAttrMap | undefined,
    getDestination: (output: TensorType, index: number) => PooledBuffer,
  ): void {
    const backend = this.#backend;
    const { queue } = this.#runtime;
    const kernel = tf.getKernel(name, STOCK_BACKEND_NAME);
    if (!kernel) throw createUnsupportedKernelError(name);
    const temporaries: tf.TensorInfo[] = [];
    const tensors = mapInputs(inputs, (input) => {
      const tensor = backend.makeTensorInfo(input.shape, input.dtype);
      Object.assign(backend.tensorMap.get(tensor.dataId), { external: true, resource: input.buffer.native });
      this.#inputs.set(tensor.dataId, input);
      temporaries.push(tensor);
      return tensor;
    });
    queue.flushSync();
    try {
      const outputs = [
        kernel.kernelFunc({ inputs: tensors as tf.NamedTensorInfoMap, attrs: attributes, backend }),
      ].flat();
      temporaries.push(...outputs);
      if (!outputs.every(({ dtype }) => isGpuType(dtype))) throw createUnsupportedKernelError(name);
      for (const { dataId } of outputs) backend.uploadToGPU(dataId);
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      queue.encode((encoder) => {
        for (const [index, output] of outputs.entries()) {
          const source = backend.tensorMap.get(output.dataId).resource as GPUBuffer;
          encoder.copyBufferToBuffer(
            source,
            0,
            getDestination(output, index).native,
            0,
            4 * countElements(output.shape),
          );
        }
      });
    } finally {
      for (const { dataId } of temporaries) backend.disposeData(dataId);
    }
  }
}

/** Returns whether tensors of `dtype` can be stored on the GPU. */
export function isGpuType(dtype: tf.DataType): boolean {
  return dtype !== 'complex64' && dtype !== 'string';
}

/** Creates the UNAVAILABLE error for the kernel `name`. */
export function createUnsupportedKernelError(name: string): MiError {
  const message = 'the GPU backend does not support this kernel for these input types; use the CPU backend';
  return new MiError('UNAVAILABLE', name, message);
}
