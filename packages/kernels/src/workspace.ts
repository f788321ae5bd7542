import { Arena } from './arena';
import type { KernelBinary } from './binary';
import type { Heap } from './heap';
import { Kernels } from './kernels';
import { getVectorBits } from './numerics';

const CHUNK_BYTES = 2 ** 17;
const DEFAULT_MAX_RETAINED_BYTES = 2 ** 26;

/**
 * Kernels with a stack of memory that lasts for one call. Models keep their parameters in JavaScript and copy them in
 * per call, which is cheap relative to the kernels, so no model needs disposing of.
 */
export class Workspace<Exports extends object> extends Arena<Heap> {
  readonly exports: Exports;
  readonly #baseMark: number;
  readonly #onDispose?: (workspace: Workspace<Exports>) => void;

  /** @param onDispose Called after disposal. The workspace is then empty, and can be used again. */
  constructor(
    readonly kernels: Kernels<Exports>,
    onDispose?: (workspace: Workspace<Exports>) => void,
  ) {
    super(kernels.heap, CHUNK_BYTES);
    this.exports = kernels.exports;
    this.#onDispose = onDispose;
    // Pins the first chunk, so that small calls never reach the heap.
    this.allocate(0);
    this.#baseMark = this.getMark();
  }

  /** Returns the address of `length` uninitialized Float64 values. */
  allocateF64(length: number): number {
    return this.allocate(8 * length);
  }

  /** Returns the address of `length` Float64 zeros. */
  allocateZerosF64(length: number): number {
    return this.zeros(8 * length);
  }

  /** Copies `values`, which must not be a view of this heap, into a new Float64 block, and returns its address. */
  copyF64(values: ArrayLike<number>): number {
    const address = this.allocate(8 * values.length);
    this.heap.float64.set(values, address >>> 3);
    return address;
  }

  /** Returns a view that is valid until the next allocation in any workspace of the same kernels. */
  viewF64(address: number, length: number): Float64Array {
    return this.heap.view(Float64Array, address, length);
  }

  /** Returns a copy that the caller owns. */
  readF64(address: number, length: number): Float64Array {
    return this.heap.float64.slice(address / 8, address / 8 + length);
  }

  override [Symbol.dispose](): void {
    this.releaseTo(this.#baseMark);
    this.#onDispose?.(this);
  }
}

interface PooledInstance<Exports extends object> {
  kernels: Kernels<Exports>;
  requestedThreadCount: number;
  idleWorkspaces: Workspace<Exports>[];
  activeCount: number;
}

/**
 * The workspaces of one package's binary. It compiles nothing until first use, and then keeps one single-threaded
 * instance and one multithreaded instance.
 */
export class WorkspacePool<Exports extends object> {
  readonly #binary: KernelBinary<Exports>;
  readonly #maxRetainedBytes: number;
  /** The single-threaded instance, then the multithreaded one. */
  readonly #instances: (PooledInstance<Exports> | undefined)[] = [undefined, undefined];

  /**
   * @param options.maxRetainedBytes WebAssembly memory never shrinks, so an idle instance that grew past this size is
   * left to the garbage collector. 64 MiB by default.
   */
  constructor(binary: KernelBinary<Exports>, { maxRetainedBytes = DEFAULT_MAX_RETAINED_BYTES } = {}) {
    this.#binary = binary;
    this.#maxRetainedBytes = maxRetainedBytes;
  }

  /**
   * Returns an empty workspace, as in `using workspace = pool.acquire(getThreadCount())`. Calls may nest.
   *
   * @param threadCount The number of threads of `workspace.kernels.parallel`, including the calling thread.
   */
  acquire(threadCount = 1): Workspace<Exports> {
    const slot = threadCount === 1 ? 0 : 1;
    let instance = this.#instances[slot];
    if (instance?.requestedThreadCount !== threadCount || instance.kernels.vectorBits !== getVectorBits()) {
      instance?.kernels.stopWorkers();
      const kernels = new Kernels(this.#binary, { threads: threadCount });
      instance = { kernels, requestedThreadCount: threadCount, idleWorkspaces: [], activeCount: 0 };
      this.#instances[slot] = instance;
    }
    const workspace = instance.idleWorkspaces.pop() ?? this.#createWorkspace(instance, slot);
    instance.activeCount++;
    return workspace;
  }

  #createWorkspace(instance: PooledInstance<Exports>, slot: number): Workspace<Exports> {
    return new Workspace(instance.kernels, (workspace) => {
      instance.idleWorkspaces.push(workspace);
      if (--instance.activeCount > 0) return;
      if (this.#instances[slot] === instance) {
        if (instance.kernels.heap.reservedBytes <= this.#maxRetainedBytes) return;
        this.#instances[slot] = undefined;
      }
      instance.kernels.stopWorkers();
    });
  }
}
