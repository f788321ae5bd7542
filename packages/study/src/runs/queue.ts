import type { EpochReport } from '@mi/models';
import type { Store } from '../store/store';
import { findResult, saveResult } from './result';
import type { Run } from './run';
import { type CustomCode, trainRun } from './train';

/** The progress of a study. */
export interface StudyProgress {
  stage: 'clips' | 'recordings' | 'training' | 'test';
  /** The number of finished clips, recordings or runs. A run in progress counts fractionally. */
  done: number;
  total: number;
  /** In the training stage, the approximate fraction of the work that is done. Runs differ widely in cost. */
  workFraction?: number;
  detail: string;
  /** The epoch that has just ended, for runs that are trained in this process. */
  epoch?: EpochReport & { run: string };
}

/** A run and the hash under which its result is stored. */
export interface RunJob {
  key: string;
  /** For display, such as "teacher, fold 2". */
  name: string;
  run: Run;
}

/** The arguments of {@link RunQueue.run} that all of its jobs share. */
export interface QueueContext {
  store: Store;
  /** The numerical tier that the jobs must be trained in. */
  numericalTier: string;
  /** Reports the number of finished jobs, which may be fractional. */
  onProgress(done: number, detail: string, epoch?: StudyProgress['epoch']): void;
  signal?: AbortSignal;
}

/** Executes runs. `connectQueue` in `@mi/study/node` creates one that uses other machines. */
export interface RunQueue {
  /** Resolves when the result and the model of every job are in the store. */
  run(jobs: readonly RunJob[], context: QueueContext): Promise<void>;
  /**
   * Resolves to the numerical tier of the connected workers, preferring `context.numericalTier`. If there is no worker,
   * it waits for one if `shouldWait` is set, and otherwise resolves to undefined. Without this method, runs use the
   * tier of the study's own backend.
   */
  findWorkerTier?(context: QueueContext, shouldWait: boolean): Promise<string | undefined>;
}

/** A full-size checkpoint takes about a second to write, and short runs need none. */
const CHECKPOINT_SECONDS = 30;

/** Trains jobs in this process, one at a time. An interrupted run resumes from its last checkpoint. */
export async function runJobsLocally(
  jobs: readonly (RunJob & { custom?: CustomCode })[],
  { store, onProgress, signal }: QueueContext,
): Promise<void> {
  for (const [index, { key, name, run, custom }] of jobs.entries()) {
    // Another process that shares the store may have finished the run.
    if (await findResult(store, key, true)) continue;
    const checkpointName = `${key}.checkpoint`;
    const result = await trainRun(store, run, {
      custom,
      checkpoint: {
        load: () => store.get(checkpointName),
        save: (bytes) => store.put(checkpointName, bytes),
      },
      checkpointSeconds: CHECKPOINT_SECONDS,
      signal,
      onProgress: ({ done, total, report }) =>
        onProgress(
          index + done / total,
          `${name}, step ${done} of ${total}`,
          report && { ...report, run: name },
        ),
    });
    await saveResult(store, key, result);
    await store.delete(checkpointName);
  }
}
