import { workerSource } from './generated/worker';
import type { WorkerSetup } from './worker';

// Not an import, so that bundlers for the browser have nothing to resolve.
const getWorkerThreadsModule = () => globalThis.process?.getBuiltinModule?.('node:worker_threads');

/** Returns the number of threads that can run in parallel: one per core, or 1 on a page that is not cross-origin isolated. */
export function availableThreads(): number {
  if (getWorkerThreadsModule()) return process.getBuiltinModule('node:os').availableParallelism();
  return globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1;
}

/** Returns whether workers can share a WebAssembly memory. */
export function canShareMemory(): boolean {
  return getWorkerThreadsModule() !== undefined || globalThis.crossOriginIsolated === true;
}

/** Returns false on a browser's main thread, where `Atomics.wait` throws. */
export function canBlockThread(): boolean {
  return getWorkerThreadsModule() !== undefined || globalThis.document === undefined;
}

/**
 * Starts a worker, and settles once it is ready or has failed. A failed worker claims no chunks. It keeps the
 * process alive only while it starts, and only if `isAwaited`.
 */
export function startWorker(setup: WorkerSetup, isAwaited: boolean): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const workerThreads = getWorkerThreadsModule();
    if (workerThreads) {
      const worker = new workerThreads.Worker(workerSource, { eval: true, workerData: setup, execArgv: [] });
      worker.on('error', reject).on('exit', () => reject(new Error('the worker exited before it was ready')));
      worker.once('message', () => resolve(worker.unref()));
      if (!isAwaited) worker.unref();
      return;
    }
    const url = URL.createObjectURL(new Blob([workerSource], { type: 'text/javascript' }));
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    worker.onmessage = resolve;
    worker.onerror = ({ message }) =>
      reject(new Error(message ?? 'a content security policy must allow worker-src blob:'));
    worker.postMessage(setup);
  });
}
