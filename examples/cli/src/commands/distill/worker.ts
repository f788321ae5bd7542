import { folderStore, runWorker, type WorkerEvent } from '@mi/study/node';
import type { CommandResult } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import { startDevice } from '../../shell/device';
import { printNote } from '../../shell/progress';

interface WorkerFlags extends DeviceFlags {
  queue: string;
  queueName?: string;
  store: string;
  lockSeconds?: number;
}

const EVENT_PREFIXES: Record<WorkerEvent['kind'], string> = {
  ready: 'Waiting for runs. Stop with Ctrl+C.',
  started: 'Started',
  finished: 'Finished',
  failed: 'Failed at',
  rejected: 'Leaving runs to other workers:',
  disconnected: 'Lost the connection to Redis; retrying.',
  error: 'Retrying after a Redis error:',
};

/** Runs `mi distill worker`. */
export async function runCommand(flags: WorkerFlags): Promise<CommandResult> {
  await startDevice(flags);
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => controller.abort());
  const counts = await runWorker(flags.queue, {
    name: flags.queueName,
    store: folderStore(flags.store),
    lockSeconds: flags.lockSeconds,
    signal: controller.signal,
    onEvent: ({ kind, detail }) => printNote(`${EVENT_PREFIXES[kind]} ${detail}`.trimEnd()),
  });
  return {
    json: counts,
    lines: [`Stopped after ${counts.finished} finished and ${counts.failed} failed runs.`],
  };
}
