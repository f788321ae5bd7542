import { lazily, type Workspace, WorkspacePool } from '@mi/kernels';
import { type KernelExports, kernelBinary } from './generated/kernels';

export type HmmWorkspace = Workspace<KernelExports>;

/** The workspaces of this package's kernels. */
export const workspaces = /* @__PURE__ */ new WorkspacePool(kernelBinary);

/** Immutable parameters that can copy themselves into WebAssembly memory. */
export interface Loadable {
  /** Returns the address of their struct. */
  load(workspace: HmmWorkspace): number;
}

// The cache is emptied when it exceeds both this size and this multiple of its largest entry.
const MAX_CACHED_BYTES = 2 ** 24;
const MIN_CACHED_ENTRIES = 3;

/** Keeps recently used parameters in WebAssembly memory, because copying them would dominate a stream's push. */
class ParameterCache {
  // A pool of its own, since a workspace that is never disposed of would keep the shared pool from shrinking.
  readonly workspace = new WorkspacePool(kernelBinary).acquire();
  readonly #emptyMark = this.workspace.getMark();
  #cacheMark = this.#emptyMark;
  #maxEntryBytes = 0;
  #addresses = new WeakMap<Loadable, number>();

  /** Frees the workspace's allocations since the previous call, and returns the address of `parameters`. */
  getAddress(parameters: Loadable): number {
    this.workspace.releaseTo(this.#cacheMark);
    let address = this.#addresses.get(parameters);
    if (address !== undefined) return address;
    if (this.#cacheMark > Math.max(MAX_CACHED_BYTES, MIN_CACHED_ENTRIES * this.#maxEntryBytes)) {
      this.#maxEntryBytes = 0;
      this.#addresses = new WeakMap();
      this.#cacheMark = this.#emptyMark;
      this.workspace.releaseTo(this.#emptyMark);
    }
    address = parameters.load(this.workspace);
    this.#addresses.set(parameters, address);
    this.#maxEntryBytes = Math.max(this.#maxEntryBytes, this.workspace.getMark() - this.#cacheMark);
    this.#cacheMark = this.workspace.getMark();
    return address;
  }
}

/** Returns the process-wide cache, which is created on first use. */
export const getParameterCache = /* @__PURE__ */ lazily(() => new ParameterCache());
