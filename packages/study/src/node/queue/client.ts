import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MiError, readOptions, rule } from '@mi/core';
import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { QueueContext, RunJob, RunQueue } from '../../runs/queue';
import { findResult } from '../../runs/result';
import { getRelease } from '../../store/hash';
import {
  createQueueNameRule,
  getBullQueueName,
  getJobId,
  getTokenEntryName,
  type JobData,
  listWorkers,
  type QueueOptions,
  type WorkerStatus,
} from './protocol';
import {
  connectRedis,
  createRedisError,
  importQueueLibraries,
  isReplyError,
  parseRedisUrl,
  probeWrite,
} from './redis';

/** Options of {@link connectQueue}. */
export interface ConnectQueueOptions extends QueueOptions {
  /**
   * A study fails if workers are connected but none can train its runs for this long, or if a finished run does not
   * appear in the store. The default, 60, allows for the attribute cache of a network file system.
   */
  timeoutSeconds?: number;
}

/** A {@link RunQueue} on Redis. */
export interface ConnectedQueue extends RunQueue, AsyncDisposable {
  /** Disconnects. Workers finish the jobs that were sent, and a later study finds their results. */
  close(): Promise<void>;
}

interface Client {
  connection: Redis;
  name: string;
  timeoutSeconds: number;
}

const FUNCTION_NAME = 'queue';
/** Each poll costs a request per pending job, so the interval grows with their number. */
const MIN_POLL_MS = 100;
const POLL_MS_PER_JOB = 20;
const FINISHED_JOB_RETENTION = { age: 3600 };
/** With the back-off of ioredis, a study survives about 10 s without Redis. */
const RETRY_OPTIONS = { maxRetriesPerRequest: 20, commandTimeout: 60_000 };
const TOKEN_BYTES = 16;

/**
 * Creates the worker check of each poll. Its argument returns the reason why a worker is unusable, or undefined.
 *
 * @returns A function that resolves to the usable workers and a progress detail for when none is working. It throws
 * `WORKER_FAILED` once all connected workers have been unusable for the timeout.
 */
function createWorkerMonitor({ connection, name, timeoutSeconds }: Client) {
  let lastUsableTime = Date.now();
  return async (getReason: (worker: WorkerStatus) => string | undefined) => {
    await probeWrite(connection, name);
    const workers = await listWorkers(connection, name);
    const reasons = workers.map((worker) =>
      worker.release === getRelease()
        ? getReason(worker)
        : `it has ${worker.release}, and the study has ${getRelease()}`,
    );
    const usableWorkers = workers.filter((_, index) => reasons[index] === undefined);
    if (usableWorkers.length > 0 || workers.length === 0) {
      lastUsableTime = Date.now();
      return { usableWorkers, idleDetail: 'waiting for a worker' };
    }
    const idleDetail = `no worker can train the runs (${workers[0].name}: ${reasons[0]})`;
    if (Date.now() - lastUsableTime < 1000 * timeoutSeconds) return { usableWorkers, idleDetail };
    throw new MiError('WORKER_FAILED', FUNCTION_NAME, idleDetail);
  };
}

async function findWorkerTier(
  client: Client,
  context: QueueContext,
  shouldWait: boolean,
): Promise<string | undefined> {
  const checkWorkers = createWorkerMonitor(client);
  while (true) {
    const { usableWorkers, idleDetail } = await checkWorkers(() => undefined);
    const workersByTier = Map.groupBy(usableWorkers, ({ numericalTier }) => numericalTier);
    if (workersByTier.has(context.numericalTier)) return context.numericalTier;
    const [mostCommon] = [...workersByTier].sort(([, a], [, b]) => b.length - a.length);
    if (mostCommon || !shouldWait) return mostCommon?.[0];
    context.onProgress(0, idleDetail);
    await sleep(MIN_POLL_MS);
    context.signal?.throwIfAborted();
  }
}

/** Sends a job. A job from an earlier study is replaced if it has ended, and otherwise updated with `storeToken`. */
async function sendJob(queue: Queue<JobData>, { key, name, run }: RunJob, storeToken: string): Promise<void> {
  const jobId = getJobId(key);
  const existing = await queue.getJob(jobId);
  if (existing?.finishedOn) await existing.remove();
  else await existing?.updateData({ run, storeToken });
  await queue.add(
    name,
    { run, storeToken },
    { jobId, removeOnComplete: FINISHED_JOB_RETENTION, removeOnFail: FINISHED_JOB_RETENTION },
  );
}

/** Only the store determines which runs are finished, so a crash of any process neither loses nor repeats a result. */
async function runJobs(
  client: Client,
  queue: Queue<JobData>,
  jobs: readonly RunJob[],
  context: QueueContext,
): Promise<void> {
  const { store, numericalTier, onProgress, signal } = context;
  const storeToken = randomBytes(TOKEN_BYTES).toHex();
  await store.put(getTokenEntryName(storeToken), new Uint8Array());
  for (const job of jobs) await sendJob(queue, job, storeToken);

  const pendingJobs = new Map(jobs.map((job) => [getJobId(job.key), job]));
  const jobIds = new Set(pendingJobs.keys());
  const completionTimes = new Map<string, number>();
  const checkPendingJob = async (jobId: string, job: RunJob) => {
    const state = await queue.getJobState(jobId);
    if (state === 'unknown') await sendJob(queue, job, storeToken);
    if (state === 'failed') {
      const message = `a worker failed at "${job.name}": ${(await queue.getJob(jobId))?.failedReason}`;
      throw new MiError('WORKER_FAILED', FUNCTION_NAME, message);
    }
    if (
      state === 'completed' &&
      Date.now() - completionTimes.getOrInsert(jobId, Date.now()) > 1000 * client.timeoutSeconds
    ) {
      const message = `result ${job.key} not found in the store ${client.timeoutSeconds} s after "${job.name}" finished; the workers and the study must use the same store`;
      throw new MiError('UNAVAILABLE', FUNCTION_NAME, message);
    }
  };
  const getUnusableReason = ({ numericalTier: workerTier, rejection }: WorkerStatus) => {
    if (workerTier !== numericalTier)
      return `it computes with ${workerTier}, and the study with ${numericalTier}`;
    return rejection && jobIds.has(rejection.jobId) ? rejection.reason : undefined;
  };

  const checkWorkers = createWorkerMonitor(client);
  while (pendingJobs.size > 0) {
    await sleep(MIN_POLL_MS + POLL_MS_PER_JOB * pendingJobs.size);
    signal?.throwIfAborted();
    for (const [jobId, job] of pendingJobs) {
      if (await findResult(store, job.key, true)) pendingJobs.delete(jobId);
      else await checkPendingJob(jobId, job);
    }
    const { idleDetail } = await checkWorkers(getUnusableReason);
    const activeCount = await queue.getActiveCount();
    const isIdle = activeCount === 0 && pendingJobs.size > 0;
    onProgress(jobs.length - pendingJobs.size, isIdle ? idleDetail : `${activeCount} in progress`);
  }
  await store.delete(getTokenEntryName(storeToken));
}

/**
 * Connects to Redis, for the `queue` option of a study.
 *
 * @param url Such as `redis://host:6379` or `rediss://user:password@host`.
 * @throws `UNAVAILABLE` within 4 s if Redis is unreachable or read-only, or if bullmq or ioredis is not installed.
 */
export async function connectQueue(url: string, options?: ConnectQueueOptions): Promise<ConnectedQueue> {
  const functionName = 'connectQueue';
  const { name, timeoutSeconds } = readOptions(functionName, options, {
    name: createQueueNameRule(),
    timeoutSeconds: rule.number({ above: 0 }).default(60),
  });
  const connection = await connectRedis(functionName, url, name, RETRY_OPTIONS);
  const { Queue } = await importQueueLibraries(functionName);
  const client = { connection, name, timeoutSeconds };
  const throwWithAddress = (cause: unknown): never => {
    if (connection.status === 'ready' && !isReplyError(cause)) throw cause;
    const reason = isReplyError(cause) ? cause : new Error('the connection was lost');
    throw createRedisError(FUNCTION_NAME, parseRedisUrl(functionName, url).address, reason);
  };
  const close = async () => connection.disconnect();
  return {
    async run(jobs, context) {
      const queue = new Queue<JobData>(await getBullQueueName(name, context.numericalTier), { connection });
      // A connection error also rejects the pending command, which reports it.
      queue.on('error', () => {});
      await runJobs(client, queue, jobs, context)
        .catch(throwWithAddress)
        .finally(() => queue.close());
    },
    findWorkerTier: (context, shouldWait) =>
      findWorkerTier(client, context, shouldWait).catch(throwWithAddress),
    close,
    [Symbol.asyncDispose]: close,
  };
}
