// The entry point of a pool's worker. The build inlines it as text, so that users need no asset path.
import { type InstanceSetup, instantiateModule } from './instantiate';
import { type RangeKernel, WorkQueue } from './work-queue';

/** The data that a worker receives when it starts. */
export interface WorkerSetup extends InstanceSetup {
  queueBuffer: SharedArrayBuffer;
  threadIndex: number;
}

function runWorkerLoop(setup: WorkerSetup, reportReady: () => void): void {
  const queue = new WorkQueue(setup.queueBuffer);
  const kernels = Object.values(instantiateModule(setup)) as RangeKernel[];
  let lastMemoryBytes = 0;
  const refreshMemorySize = (memoryBytes: number) => {
    // Bulk memory instructions check a size that each thread caches; growing by 0 pages refreshes it.
    if (memoryBytes !== lastMemoryBytes) setup.memory.grow(0);
    lastMemoryBytes = memoryBytes;
  };
  reportReady();
  while (queue.waitForJob()) queue.runChunks(kernels, setup.threadIndex, refreshMemorySize);
}

const workerThreads = globalThis.process?.getBuiltinModule?.('node:worker_threads');
if (workerThreads) {
  runWorkerLoop(workerThreads.workerData, () => workerThreads.parentPort?.postMessage('ready'));
} else {
  self.onmessage = ({ data }) => {
    runWorkerLoop(data, () => self.postMessage('ready'));
    self.close();
  };
}
