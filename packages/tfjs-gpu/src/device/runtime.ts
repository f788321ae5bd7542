import { BufferPool } from './buffer-pool';
import { CommandQueue } from './command-queue';
import type { Device } from './device';
import { PipelineCache } from './pipelines';
import type { Profiler } from './profiler';

/** Everything that lives as long as one device. */
export interface Runtime {
  readonly device: Device;
  readonly queue: CommandQueue;
  readonly pool: BufferPool;
  readonly pipelines: PipelineCache;
  /** Set while dispatches are timed. */
  profiler?: Profiler;
}

/** Creates an empty queue, pool and pipeline cache for `device`. */
export function createRuntime(device: Device): Runtime {
  const queue = new CommandQueue(device);
  const pool = new BufferPool(device, (buffer) => queue.destroyBuffer(buffer));
  return { device, queue, pool, pipelines: new PipelineCache(device) };
}
