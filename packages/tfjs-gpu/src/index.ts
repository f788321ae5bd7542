/** @module @mi/tfjs-gpu */

export type { GpuMemoryReport, Precision } from './backend/backend';
export { findGpuAdapter, type GpuAdapterInfo } from './device/adapter';
export type { DispatchProfile } from './device/profiler';

export * from './use';
