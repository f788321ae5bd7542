import { WorkspacePool } from '@mi/kernels';
import { kernelBinary } from './generated/kernels';

/** The workspaces of this package's kernels. */
export const workspaces = /* @__PURE__ */ new WorkspacePool(kernelBinary);
