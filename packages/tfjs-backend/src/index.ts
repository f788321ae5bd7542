/** @module @mi/tfjs-backend */

export type { HeapReport } from './runtime/backend';
export { type SimdBackendInfo, type SimdBackendOptions, useSimdBackend } from './use-simd-backend';
