/** @module @mi/kernels */

export { type Allocator, Arena } from './arena';
export type { BinaryPatch, KernelBinary } from './binary';
export { type BlasSource, GemmMode } from './blas';
export { Heap } from './heap';
export { type KernelOptions, Kernels } from './kernels';
export { lazily } from './lazily';
export { getVectorBits, hasFusedMultiplyAdd, setVectorBits, type VectorBits } from './numerics';
export { availableThreads } from './platform';
export { getThreadCount, MAX_THREAD_COUNT, setThreadCount } from './thread-count';
export type { RangeKernel } from './work-queue';
export { Workspace, WorkspacePool } from './workspace';
