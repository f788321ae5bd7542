import { readOptions, rule } from '@mi/core';
import {
  getThreadCount,
  getVectorBits,
  hasFusedMultiplyAdd,
  Kernels,
  MAX_THREAD_COUNT,
  setThreadCount,
  setVectorBits,
} from '@mi/kernels';
import * as tf from '@tensorflow/tfjs';
import manifest from '../package.json' with { type: 'json' };
import { kernelBinary } from './generated/kernels';
import { BACKEND_NAME, registerKernels } from './register-kernels';
import { SimdBackend } from './runtime/backend';
import { Executor } from './runtime/executor';
import { selectBlas } from './tiers/blas';
import { confirmWideVectors } from './tiers/wide-vectors';

/** The options of {@link useSimdBackend}. */
export interface SimdBackendOptions {
  /**
   * The number of threads that compute, including the calling thread. It also becomes the thread count of the other
   * `@mi` packages. By default, the count of `setThreadCount` in `@mi/kernels`, or else one per core, up to 32.
   */
  threads?: number;
  /**
   * Whether the system's CBLAS computes large matrix products: true to look for OpenBLAS, MKL or Accelerate, or a
   * library's path. Requires Node and the `koffi` package. With 256-bit vectors, the library is used only if a
   * load-time check finds it faster. False by default.
   */
  blas?: boolean | string;
  /**
   * 256 nearly doubles the speed in Node on x86-64, with identical results. It sets an experimental V8 flag that affects
   * all WebAssembly in the process. By default, the width of `setVectorBits` in `@mi/kernels`, which is 128 unless set.
   */
  vectorBits?: 128 | 256;
}

/** The configuration that {@link useSimdBackend} has activated. */
export interface SimdBackendInfo {
  /** 1 on a page that is not cross-origin isolated, regardless of the option. */
  threads: number;
  /** The CBLAS library in use, if any. */
  blas?: string;
  /** 256 only if it was requested, and a load-time check confirmed its speed and its results. */
  vectorBits: 128 | 256;
  /** Equal for two configurations only if they compute the same bits. Also a property of `tf.backend()`. */
  numericalTier: string;
}

const DEFAULT_THREAD_LIMIT = 32;

let activeConfiguration: { key: string; info: SimdBackendInfo; backend: SimdBackend } | undefined;
/** The process-wide settings that the last call changed, which the next call resets. */
let processOverrides: Pick<SimdBackendOptions, 'threads' | 'vectorBits'> = {};
let pendingActivation: Promise<unknown> = Promise.resolve();

function applyProcessOverrides({ threads, vectorBits }: typeof processOverrides): void {
  if (processOverrides.threads === getThreadCount()) setThreadCount(undefined);
  if (processOverrides.vectorBits === 256) setVectorBits(128);
  processOverrides = { threads, vectorBits: getVectorBits() === 128 ? vectorBits : undefined };
  if (threads !== undefined) setThreadCount(threads);
  if (vectorBits === 256) setVectorBits(256);
}

function registerBackend(backend: SimdBackend): SimdBackend {
  if (tf.findBackendFactory(BACKEND_NAME)) tf.removeBackend(BACKEND_NAME);
  registerKernels();
  tf.registerBackend(BACKEND_NAME, () => backend);
  return backend;
}

async function activateBackend(options: SimdBackendOptions): Promise<SimdBackendInfo> {
  const threads = getThreadCount(DEFAULT_THREAD_LIMIT);
  const vectorBits = (options.vectorBits ?? getVectorBits()) === 256 ? await confirmWideVectors() : 128;
  const key = JSON.stringify([threads, options.blas, vectorBits]);
  if (!tf.findBackendFactory(BACKEND_NAME) || tf.findBackend(BACKEND_NAME) !== activeConfiguration?.backend)
    activeConfiguration = undefined;
  if (activeConfiguration?.key !== key) {
    const blas = options.blas ? await selectBlas(options.blas, vectorBits) : undefined;
    const kernels = new Kernels(kernelBinary, { threads, blas: blas?.source, vectorBits });
    await kernels.startWorkers();
    const executor = new Executor(kernels, blas !== undefined);
    const rounding = hasFusedMultiplyAdd() ? 'fused' : 'unfused';
    const numericalTier = `${BACKEND_NAME} ${manifest.version} ${rounding}${blas ? ` blas:${blas.fingerprint}` : ''}`;
    activeConfiguration?.backend.replaceExecutor(executor, numericalTier);
    const backend = activeConfiguration?.backend ?? registerBackend(new SimdBackend(executor, numericalTier));
    activeConfiguration = {
      key,
      info: { threads: kernels.threads, blas: blas?.source.library, vectorBits, numericalTier },
      backend,
    };
  }
  await tf.setBackend(BACKEND_NAME);
  return { ...activeConfiguration.info };
}

async function switchConfiguration(options: SimdBackendOptions): Promise<SimdBackendInfo> {
  const previousOverrides = processOverrides;
  applyProcessOverrides(options);
  try {
    return await activateBackend(options);
  } catch (error) {
    applyProcessOverrides(previousOverrides);
    throw error;
  }
}

/**
 * Makes `'simd'` the active TensorFlow.js backend. Calling it again switches to the new options, and existing tensors
 * and models stay valid. If it rejects, the backend that was active still is.
 * @returns The configuration in use.
 * @throws INVALID_OPTION or UNKNOWN_OPTION for bad options; UNAVAILABLE if WebAssembly SIMD or the requested BLAS is
 * missing; WORKER_FAILED if a worker does not start; OUT_OF_MEMORY if the address space is limited.
 */
export async function useSimdBackend(options?: SimdBackendOptions): Promise<SimdBackendInfo> {
  const checkedOptions = readOptions('useSimdBackend', options, {
    threads: rule.integer({ min: 1, max: MAX_THREAD_COUNT }).optional(),
    blas: rule
      .predicate<boolean | string>(
        "true, false or a library's path",
        (value) => typeof value === 'boolean' || (typeof value === 'string' && value !== ''),
      )
      .default(false),
    vectorBits: rule.oneOf<128 | 256>([128, 256]).optional(),
  });
  // Overlapping calls take effect in call order.
  const activation = pendingActivation.then(() => switchConfiguration(checkedOptions));
  pendingActivation = activation.catch(() => {});
  return activation;
}
