import { getErrorMessage, MiError, readOptions, rule } from '@mi/core';
import type { KernelBinary } from './binary';
import type { BlasSource } from './blas';
import { compileModule } from './compile';
import { createMemory, Heap } from './heap';
import { type InstanceSetup, instantiateModule } from './instantiate';
import { getVectorBits, supportsRelaxedSimd, type VectorBits } from './numerics';
import { canBlockThread, canShareMemory, startWorker } from './platform';
import { MAX_THREAD_COUNT } from './thread-count';
import { type RangeKernel, WorkQueue } from './work-queue';

/** The options of {@link Kernels}. */
export interface KernelOptions {
  /** The number of threads that share `parallel` calls, including the calling thread. 1 by default. */
  threads?: number;
  /** A CBLAS that serves `gemm` of assembly/gemm-f32.ts on every thread. Node only. */
  blas?: BlasSource;
  /** False selects the build without relaxed multiply-add even where the runtime supports it. True by default. */
  relaxedSimd?: boolean;
  /** The vector width that kernels select their tiles for. The default is that of `getVectorBits`. */
  vectorBits?: VectorBits;
}

// Several chunks per thread balance threads that start late or run slowly.
const CHUNKS_PER_THREAD = 4;

// A terminated worker cannot report its failure, so a job times out after this multiple of the calling thread's own
// working time, and after at least MIN_TIMEOUT_SECONDS.
const TIMEOUT_FACTOR = 50;
const MIN_TIMEOUT_SECONDS = 20;

/** An instance of a package's kernels, with its heap and its workers. */
export class Kernels<Exports extends object> implements Disposable {
  readonly exports: Exports;
  readonly heap: Heap;
  /** The thread count. It is 1 where memory cannot be shared, regardless of the option. */
  readonly threads: number;
  readonly vectorBits: VectorBits;
  readonly #setup: InstanceSetup;
  readonly #functions: RangeKernel[];
  readonly #canBlock = canBlockThread();
  #queue?: WorkQueue;

  /** @throws `UNAVAILABLE` if the binary does not compile; `OUT_OF_MEMORY` if its memory cannot be reserved. */
  constructor(binary: KernelBinary<Exports>, options?: KernelOptions) {
    const { threads, blas, relaxedSimd, vectorBits } = readOptions('Kernels', options, {
      threads: rule.integer({ min: 1, max: MAX_THREAD_COUNT }).default(1),
      blas: rule.object({ koffi: rule.string(), library: rule.string() }).optional(),
      relaxedSimd: rule.boolean().default(true),
      vectorBits: rule.oneOf<VectorBits>([128, 256]).default(getVectorBits()),
    });
    this.threads = canShareMemory() ? threads : 1;
    this.vectorBits = vectorBits;
    const shared = this.threads > 1 || blas !== undefined;
    const module = compileModule(binary, {
      relaxedSimd: relaxedSimd && supportsRelaxedSimd(),
      shared,
      wide: vectorBits === 256,
    });
    const memory = createMemory({ initial: binary.staticPageCount, shared });
    this.#setup = { module, memory, vectorBits, blas };
    this.exports = instantiateModule(this.#setup) as Exports;
    this.#functions = Object.values(this.exports);
    this.heap = new Heap(memory);
  }

  /**
   * Runs a kernel on all threads, and returns when every item is processed. Workers start at the first call and claim
   * chunks once they are ready, so no call waits for them to start. Idle workers poll for about a millisecond and then
   * sleep, and do not keep a process alive.
   *
   * @param kernel One of {@link Kernels.exports}.
   * @param itemCount The kernel receives disjoint ranges that cover 0 to `itemCount` - 1.
   * @param args The kernel's remaining arguments.
   * @throws `WORKER_FAILED` if the kernel traps, or if a worker does not finish within 20 s and 50 times the calling
   * thread's working time. The next call starts new workers.
   */
  parallel<Args extends number[]>(kernel: RangeKernel<Args>, itemCount: number, ...args: Args): void {
    if (this.threads === 1 || itemCount <= 1) kernel(0, itemCount, 0, ...args);
    else this.runParallelOverlapped(undefined, kernel, itemCount, ...args);
  }

  /**
   * Like {@link Kernels.parallel}, but the calling thread first runs `overlappedTask`, so that copying overlaps
   * computing. `overlappedTask` must neither allocate nor start another parallel call.
   */
  runParallelOverlapped<Args extends number[]>(
    overlappedTask: (() => void) | undefined,
    kernel: RangeKernel<Args>,
    itemCount: number,
    ...args: Args
  ): void {
    if (this.threads === 1) {
      kernel(0, itemCount, 0, ...args);
      overlappedTask?.();
      return;
    }
    // The threads that did start process every chunk, so a worker's failure to start does not fail the call.
    if (this.#queue === undefined) this.#spawnWorkers(false).catch(() => {});
    const queue = this.#queue as WorkQueue;
    const kernelIndex = this.#functions.indexOf(kernel as unknown as RangeKernel);
    const chunkCount = Math.min(itemCount, CHUNKS_PER_THREAD * this.threads);
    queue.submitJob(kernelIndex, itemCount, chunkCount, this.heap.reservedBytes, args);
    const startTime = Date.now();
    let errorMessage: string | undefined;
    try {
      overlappedTask?.();
    } finally {
      queue.runChunks(this.#functions, 0);
      const timeoutSeconds = Math.max(
        (TIMEOUT_FACTOR * (Date.now() - startTime)) / 1000,
        MIN_TIMEOUT_SECONDS,
      );
      errorMessage = queue.waitForCompletion(timeoutSeconds, this.#canBlock);
    }
    if (errorMessage !== undefined) {
      this.stopWorkers();
      const kernelName = Object.keys(this.exports)[kernelIndex];
      throw new MiError('WORKER_FAILED', 'Kernels.parallel', `${kernelName} failed: ${errorMessage}`);
    }
  }

  /**
   * Starts the workers now, and resolves once all are ready. Call it on a browser's main thread, where a worker cannot
   * start until the page yields.
   *
   * @throws `WORKER_FAILED` if a worker does not start.
   */
  async startWorkers(): Promise<void> {
    this.stopWorkers();
    if (this.threads === 1) return;
    try {
      await this.#spawnWorkers(true);
    } catch (cause) {
      this.stopWorkers();
      const message = `a worker did not start: ${getErrorMessage(cause)}; set threads to 1 to run without workers`;
      throw new MiError('WORKER_FAILED', 'Kernels.startWorkers', message, { cause });
    }
  }

  /** Terminates the workers. A later `parallel` call starts new ones. */
  stopWorkers(): void {
    this.#queue?.close();
    this.#queue = undefined;
  }

  [Symbol.dispose](): void {
    this.stopWorkers();
  }

  #spawnWorkers(isAwaited: boolean): Promise<unknown> {
    this.#queue = new WorkQueue();
    const setup = { ...this.#setup, queueBuffer: this.#queue.buffer };
    return Promise.all(
      Array.from({ length: this.threads - 1 }, (_, index) =>
        startWorker({ ...setup, threadIndex: index + 1 }, isAwaited),
      ),
    );
  }
}
