import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage, MiError, readOptions, rule } from '@mi/core';
import type { Job } from 'bullmq';
import { getNumericalTier } from '../../runs/numerical-tier';
import { runJobsLocally } from '../../runs/queue';
import { computeRunKey, createRunRule } from '../../runs/run';
import { createHashRule, getRelease } from '../../store/hash';
import { createStoreRule, type Store } from '../../store/store';
import { startLeaseRenewer } from './lease';
import {
  createQueueNameRule,
  getBullQueueName,
  getJobId,
  getStatusKey,
  getTokenEntryName,
  publishStatus,
  type QueueOptions,
  type WorkerStatus,
} from './protocol';
import { connectRedis, importQueueLibraries } from './redis';

/** A change in a worker's state. */
export interface WorkerEvent {
  /**
   * `'rejected'`: the worker returned a run to the queue, because its store or its machine cannot train it.
   * `'disconnected'` and `'error'`: Redis is unreachable or rejects commands, and the worker keeps retrying.
   */
  kind: 'ready' | 'started' | 'finished' | 'failed' | 'rejected' | 'disconnected' | 'error';
  /** The run's name, and the cause of any failure. */
  detail: string;
}

/** Options of {@link runWorker}. */
export interface WorkerOptions extends QueueOptions {
  /** The study's store. */
  store: Store;
  /** A run is reassigned if its worker's process is dead or suspended for this long. The default is 30. */
  lockSeconds?: number;
  onEvent?: (event: WorkerEvent) => void;
  /** Stops the worker, which returns its current run to the queue. */
  signal?: AbortSignal;
}

type Outcome = { kind: 'finished' | 'interrupted' } | { kind: 'failed' | 'rejected'; reason: string };

interface JobContext {
  store: Store;
  numericalTier: string;
  signal: AbortSignal;
  /** The errors that are specific to this worker, by the store token of the study that they occurred in. */
  rejectionByToken: Map<string, string>;
  onStart(): Promise<void>;
}

const FUNCTION_NAME = 'runWorker';
/** A job fails after this many workers died while training it. */
const MAX_STALLED_COUNT = 5;
/** The delay after a rejected job or a Redis error. It lets another worker take the job. */
const RETRY_DELAY_MS = 1000;
/** The maximum time for which a request for the next job blocks on an empty queue. */
const MAX_BLOCK_SECONDS = 5;
const MACHINE_ERROR_CODES = ['UNAVAILABLE', 'OUT_OF_MEMORY', 'DEVICE_LOST'];

/** Returns whether another worker might succeed, as after a full disk, and unlike after a diverging loss. */
function isMachineError(error: unknown): boolean {
  const { code = '', syscall } = Object(error) as NodeJS.ErrnoException;
  return syscall !== undefined || MACHINE_ERROR_CODES.includes(code);
}

async function processJob({ id, name, data }: Job, context: JobContext): Promise<Outcome> {
  const { store, numericalTier, signal, rejectionByToken } = context;
  try {
    const { run, storeToken } = rule
      .object({ run: createRunRule(), storeToken: createHashRule() })
      .check(FUNCTION_NAME, 'job', data);
    const key = await computeRunKey(run, numericalTier);
    if (id !== getJobId(key))
      throw new MiError('INVALID_INPUT', FUNCTION_NAME, `the job id ${id} is not the hash of its run`);
    const hasStore = await store.has(getTokenEntryName(storeToken));
    const reason = hasStore
      ? rejectionByToken.get(storeToken)
      : 'the worker and the study must use the same store';
    if (reason !== undefined) return { kind: 'rejected', reason };
    await context.onStart();
    await runJobsLocally([{ key, name, run }], { store, numericalTier, signal, onProgress: () => {} });
    return { kind: 'finished' };
  } catch (error) {
    if (signal.aborted) return { kind: 'interrupted' };
    const reason = getErrorMessage(error);
    if (!isMachineError(error)) return { kind: 'failed', reason };
    rejectionByToken.set(data.storeToken, reason);
    return { kind: 'rejected', reason };
  }
}

/** Resolves to the result of `command`, or to undefined once `signal` aborts, even if Redis never replies. */
async function raceWithAbort<Value>(
  command: Promise<Value>,
  signal: AbortSignal,
): Promise<Value | undefined> {
  // One promise per call, because a pending promise retains the result of every race that it is part of.
  const { promise: aborted, resolve } = Promise.withResolvers<undefined>();
  using _listener = addAbortListener(signal, () => resolve(undefined));
  return await Promise.race([command, aborted]);
}

/** Moves a job out of the active state. */
function settleJob(job: Job, token: string, outcome: Outcome): Promise<unknown> {
  if (outcome.kind === 'finished') return job.moveToCompleted(undefined, token, false);
  if (outcome.kind === 'failed') return job.moveToFailed(new Error(outcome.reason), token, false);
  return job.moveToWait(token);
}

/**
 * Trains the runs that studies send to a Redis, one at a time, until `options.signal` aborts. It takes only the runs
 * of its own release and numerical tier, so select the backend first.
 *
 * @param url Such as `redis://host:6379` or `rediss://user:password@host`.
 * @returns The numbers of finished and failed runs.
 * @throws `UNAVAILABLE` if Redis is unreachable or read-only at the start, or if bullmq or ioredis is not installed.
 */
export async function runWorker(
  url: string,
  options: WorkerOptions,
): Promise<{ finished: number; failed: number }> {
  const { name, store, lockSeconds, onEvent, signal } = readOptions(FUNCTION_NAME, options, {
    name: createQueueNameRule(),
    store: createStoreRule(),
    lockSeconds: rule.number({ min: 1 }).default(30),
    onEvent: rule.callback<WorkerOptions['onEvent']>().optional(),
    signal: rule.signal().default(new AbortController().signal),
  });
  const lockMs = Math.round(1000 * lockSeconds);
  await using resources = new AsyncDisposableStack();
  const connection = await connectRedis(FUNCTION_NAME, url, name, { maxRetriesPerRequest: null });
  resources.defer(() => connection.disconnect());
  const renewer = resources.use(await startLeaseRenewer(FUNCTION_NAME, url, lockMs, signal));
  const numericalTier = getNumericalTier();
  const { Worker } = await importQueueLibraries(FUNCTION_NAME);
  // Jobs are fetched manually, because BullMQ's own loop retries a rejected command without a delay.
  const worker = new Worker(await getBullQueueName(name, numericalTier), null, {
    connection,
    lockDuration: lockMs,
    stalledInterval: lockMs,
    maxStalledCount: MAX_STALLED_COUNT,
    drainDelay: MAX_BLOCK_SECONDS,
  });
  resources.defer(() => worker.close(true));

  let lastEvent = '';
  const emitEvent = (kind: WorkerEvent['kind'], detail = '') => {
    if (lastEvent !== kind + detail) onEvent?.({ kind, detail });
    lastEvent = kind + detail;
  };
  // The loop below reports the errors of its own commands, which have the same causes.
  worker.on('error', () => {});
  connection.on('reconnecting', () => emitEvent('disconnected')).on('ready', () => emitEvent('ready'));
  const workerId = randomUUID();
  const statusKey = getStatusKey(name, workerId);
  const status: WorkerStatus = { name: `${hostname()}:${process.pid}`, release: getRelease(), numericalTier };
  const updateStatus = () => publishStatus(connection, name, workerId, status, lockMs);
  const sleepBeforeRetry = () => sleep(RETRY_DELAY_MS, undefined, { signal }).catch(() => {});
  const counts = { finished: 0, failed: 0 };
  const rejectionByToken = new Map<string, string>();

  const processNextJob = async () => {
    renewer.setKeys([statusKey]);
    await raceWithAbort(updateStatus(), signal);
    if (lastEvent.startsWith('error')) emitEvent('ready');
    const token = randomUUID();
    const job = await raceWithAbort(worker.getNextJob(token), signal);
    if (!job) return;
    renewer.setKeys([statusKey, `${worker.toKey(job.id as string)}:lock`]);
    const onStart = async () => {
      status.rejection = undefined;
      await raceWithAbort(updateStatus(), signal);
      emitEvent('started', job.name);
    };
    const outcome = await processJob(job, { store, numericalTier, signal, rejectionByToken, onStart });
    if (outcome.kind === 'finished' || outcome.kind === 'failed') counts[outcome.kind]++;
    if (outcome.kind === 'finished') emitEvent('finished', job.name);
    if (outcome.kind === 'failed') emitEvent('failed', `${job.name}: ${outcome.reason}`);
    if (outcome.kind === 'rejected') status.rejection = { jobId: job.id as string, reason: outcome.reason };
    if (connection.status === 'ready') await settleJob(job, token, outcome);
    if (outcome.kind !== 'rejected') return;
    emitEvent('rejected', outcome.reason);
    await raceWithAbort(updateStatus(), signal);
    await sleepBeforeRetry();
  };

  emitEvent('ready');
  await worker.startStalledCheckTimer();
  while (!signal.aborted) {
    await processNextJob().catch((error) => {
      emitEvent('error', getErrorMessage(error));
      return sleepBeforeRetry();
    });
  }
  if (connection.status === 'ready') await connection.del(statusKey).catch(() => {});
  return counts;
}
