import { rule } from '@mi/core';
import { getThreadCount, MAX_THREAD_COUNT, setThreadCount, type Workspace, WorkspacePool } from '@mi/kernels';
import { type KernelExports, kernelBinary } from '../generated/kernels';

/** This package's kernels, with memory that lasts for one call. */
export type DspWorkspace = Workspace<KernelExports>;

const workspacePool = /* @__PURE__ */ new WorkspacePool(kernelBinary);

/** Returns an empty workspace with the process-wide thread count, for a `using` declaration. */
export function acquireWorkspace(): DspWorkspace {
  return workspacePool.acquire(getThreadCount());
}

/** Returns the address of `length` uninitialized Float64 values per thread. */
export function allocatePerThread(workspace: DspWorkspace, length: number): number {
  return workspace.allocateF64(workspace.kernels.threads * length);
}

/**
 * Sets the process-wide thread count, as `setThreadCount` of `@mi/kernels` does. Results do not depend on it.
 *
 * @param threadCount From 1 to 256, including the calling thread. The default is one per core, up to 8.
 * @throws `INVALID_INPUT` for any other value.
 */
export function setThreads(threadCount: number): void {
  setThreadCount(
    rule.integer({ min: 1, max: MAX_THREAD_COUNT }).check('setThreads', 'threadCount', threadCount),
  );
}
