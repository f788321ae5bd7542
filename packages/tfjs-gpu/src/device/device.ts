import { MiError } from '@mi/core';
import { type AdapterHandle, describeAdapter, MIXED_PRECISION_FEATURES } from './adapter';

const MAXIMIZED_LIMIT_NAMES = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeWorkgroupSizeX',
  'maxComputeInvocationsPerWorkgroup',
] as const;

/** The prefix of errors that are not tied to one call. */
export const ERROR_PREFIX = 'GPU backend';
/** The advice that ends each OUT_OF_MEMORY message. */
export const OUT_OF_MEMORY_REMEDY = 'lower the batch size or the input size, or use the CPU backend';

/** A `GPUDevice` with its failure state. WebGPU reports errors asynchronously, so the next read throws them. */
export class Device {
  readonly native: GPUDevice;
  readonly handle: AdapterHandle;
  #failure?: MiError;
  readonly #pendingChecks = new Set<Promise<void>>();

  private constructor(handle: AdapterHandle, native: GPUDevice) {
    this.handle = handle;
    this.native = native;
    native.lost.then(({ message, reason }) => {
      const remedy = 'call useGpuBackend() again and resume from the last checkpoint';
      this.recordFailure('DEVICE_LOST', `the device was lost (${message || reason}); ${remedy}`);
    });
    native.addEventListener('uncapturederror', (event) => {
      event.preventDefault();
      this.#recordUncapturedError((event as GPUUncapturedErrorEvent).error);
    });
  }

  /**
   * Creates a device with the adapter's highest limits.
   * @throws UNAVAILABLE if the driver rejects the request.
   */
  static async create(functionName: string, handle: AdapterHandle): Promise<Device> {
    const { adapter } = handle;
    const { name, supportsMixedPrecision } = describeAdapter(adapter);
    const features = ['timestamp-query', ...(supportsMixedPrecision ? MIXED_PRECISION_FEATURES : [])];
    const descriptor = {
      requiredFeatures: features.filter((feature) => adapter.features.has(feature)) as GPUFeatureName[],
      requiredLimits: Object.fromEntries(
        MAXIMIZED_LIMIT_NAMES.map((limit) => [limit, adapter.limits[limit]]),
      ),
    };
    const native = await adapter.requestDevice(descriptor).catch((cause) => {
      const message = `the adapter "${name}" did not provide a device; update its driver, or use the CPU backend`;
      throw new MiError('UNAVAILABLE', functionName, message, { cause });
    });
    return new Device(handle, native);
  }

  /** The first error. After it, the contents of all buffers are undefined. */
  get failure(): MiError | undefined {
    return this.#failure;
  }

  /** Sets {@link failure}, unless an earlier error has set it. */
  recordFailure(code: MiError['code'], message: string): void {
    this.#failure ??= new MiError(code, ERROR_PREFIX, message);
  }

  /** Throws {@link failure}, if there is one. */
  assertUsable(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Waits for the results of all allocations so far, then calls {@link assertUsable}. */
  async verifyUsable(): Promise<void> {
    await Promise.all(this.#pendingChecks);
    this.assertUsable();
  }

  /** Creates a buffer. A failed allocation becomes the device's {@link failure}. */
  createBuffer(size: number, usage: number): GPUBuffer {
    this.native.pushErrorScope('out-of-memory');
    const buffer = this.native.createBuffer({ size, usage });
    const check: Promise<void> = this.native
      .popErrorScope()
      .then((error) => {
        if (!error) return;
        const message = `GPU memory is exhausted (allocating ${size} bytes failed); call useGpuBackend() again, and ${OUT_OF_MEMORY_REMEDY}`;
        // Commands that used the invalid buffer may have reported validation errors first.
        this.#failure = new MiError('OUT_OF_MEMORY', ERROR_PREFIX, message);
      })
      .finally(() => this.#pendingChecks.delete(check));
    this.#pendingChecks.add(check);
    return buffer;
  }

  #recordUncapturedError({ message }: GPUError): void {
    this.recordFailure(
      'UNAVAILABLE',
      `WebGPU rejected a command; update the driver, or use the CPU backend: ${message}`,
    );
  }
}
