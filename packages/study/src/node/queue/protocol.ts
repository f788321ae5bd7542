// What a study and its workers exchange through Redis.
import { rule } from '@mi/core';
import type { Redis } from 'ioredis';
import type { Run } from '../../runs/run';
import { hashJson } from '../../store/hash';

/** The options that a study and its workers must share. */
export interface QueueOptions {
  /** Separates unrelated studies and workers on one Redis. The default is `'mi-distill'`. */
  name?: string;
}

/** The data of a job. It contains no code and no path. */
export interface JobData {
  run: Run;
  /** Names an entry that the study wrote to its store. A worker that cannot read it has another store. */
  storeToken: string;
}

/** What a running worker publishes about itself. */
export interface WorkerStatus {
  /** Its host name and process id. */
  name: string;
  release: string;
  numericalTier: string;
  /** The last job that it returned to the queue, unless it has accepted one since. */
  rejection?: { jobId: string; reason: string };
}

const QUEUE_SUFFIX_LENGTH = 12;

/** Creates the rule of {@link QueueOptions.name}. */
export function createQueueNameRule() {
  const isName = (value: unknown) => typeof value === 'string' && /^[\w.-]+$/.test(value);
  return rule.predicate<string>('letters, digits, ".", "_" and "-"', isName).default('mi-distill');
}

/** Returns the name of the BullMQ queue of this release and a numerical tier, so that no other worker gets its jobs. */
export async function getBullQueueName(name: string, numericalTier: string): Promise<string> {
  return `${name}-${(await hashJson(numericalTier)).slice(0, QUEUE_SUFFIX_LENGTH)}`;
}

/** Returns a run's job id. Sending a job with the same id again has no effect. */
export const getJobId = (runKey: string) => `run-${runKey}`;

/** Returns the name of the store entry for `storeToken`. */
export const getTokenEntryName = (storeToken: string) => `${storeToken}.token`;

/** Returns the Redis key of a worker's status, which expires unless the worker renews it. */
export const getStatusKey = (name: string, workerId: string) => `${name}:worker:${workerId}`;

const getRegistryKey = (name: string) => `${name}:workers`;

/** Publishes a worker's status for `ttlMs` milliseconds. */
export async function publishStatus(
  redis: Redis,
  name: string,
  workerId: string,
  status: WorkerStatus,
  ttlMs: number,
): Promise<void> {
  const statusKey = getStatusKey(name, workerId);
  await redis.set(statusKey, JSON.stringify(status), 'PX', ttlMs);
  await redis.sadd(getRegistryKey(name), statusKey);
}

/** Returns the status of each running worker, and unregisters those whose status has expired. */
export async function listWorkers(redis: Redis, name: string): Promise<WorkerStatus[]> {
  const statusKeys = await redis.smembers(getRegistryKey(name));
  const statuses = statusKeys.length > 0 ? await redis.mget(statusKeys) : [];
  const expiredKeys = statusKeys.filter((_, index) => statuses[index] === null);
  if (expiredKeys.length > 0) await redis.srem(getRegistryKey(name), expiredKeys);
  return statuses.flatMap((status) => (status === null ? [] : JSON.parse(status)));
}
