/** @module @mi/tfjs-common */

export * from './kernels/adam';
export * from './kernels/dropout';
export * from './kernels/run';
export * from './kernels/sequence';
export * from './kernels/shape';
export * from './kernels/signatures';
export * from './kernels/updates';
export * from './kernels/window';
export * from './recording/backend';
export * from './recording/replayable';
export type { Trace, TracedKernel, TracedValue, ValueSource } from './recording/trace';
