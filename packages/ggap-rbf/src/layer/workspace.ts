import { lazily, Workspace, WorkspacePool } from '@mi/kernels';
import { kernelBinary } from '../generated/kernels';

export const workspaces = /* @__PURE__ */ new WorkspacePool(kernelBinary);

/** Returns the workspace of single-row calls, whose contents last from one call to the next. */
export const getRowWorkspace = /* @__PURE__ */ lazily(() => {
  using pooledWorkspace = workspaces.acquire();
  return new Workspace(pooledWorkspace.kernels);
});
