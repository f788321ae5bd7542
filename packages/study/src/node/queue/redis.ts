import { isIP } from 'node:net';
import { getErrorMessage, MiError } from '@mi/core';
import type { Redis, RedisOptions } from 'ioredis';

const CONNECT_TIMEOUT_MS = 4000;
const WRITE_PROBE_TTL_MS = 1000;

/**
 * Imports the optional peer dependencies.
 *
 * @throws `UNAVAILABLE` if they are not installed.
 */
export async function importQueueLibraries(functionName: string) {
  try {
    const [{ Queue, Worker }, { Redis }] = await Promise.all([import('bullmq'), import('ioredis')]);
    return { Queue, Worker, Redis };
  } catch (cause) {
    const message = 'a queue requires the packages bullmq and ioredis; run "npm install bullmq ioredis"';
    throw new MiError('UNAVAILABLE', functionName, message, { cause });
  }
}

/**
 * Parses a Redis URL.
 *
 * @returns `address` is the host and port, the only parts that messages may show, because the URL can contain a
 * password. `options` sets the TLS server name, which ioredis does not derive from the URL.
 * @throws `INVALID_INPUT`.
 */
export function parseRedisUrl(
  functionName: string,
  url: string,
): { address: string; options: Pick<RedisOptions, 'tls'> } {
  const parsed = URL.parse(url);
  if (!parsed?.host || !/^rediss?:$/.test(parsed.protocol)) {
    const message = 'the queue must be a URL such as redis://host:6379 or rediss://user:password@host';
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const hasServerName = parsed.protocol === 'rediss:' && !isIP(parsed.hostname.replace(/^\[|\]$/g, ''));
  return { address: parsed.host, options: hasServerName ? { tls: { servername: parsed.hostname } } : {} };
}

/** Returns whether Redis replied with `error`, as opposed to being unreachable. */
export function isReplyError(error: unknown): boolean {
  return (error as Error | undefined)?.name === 'ReplyError';
}

/** Creates the error for a Redis that is unreachable or rejects a command. */
export function createRedisError(functionName: string, address: string, cause: unknown): MiError {
  const message = isReplyError(cause)
    ? `Redis at ${address} rejected a command (${getErrorMessage(cause)}); check its memory limit, role and permissions`
    : `cannot reach Redis at ${address} (${(cause as NodeJS.ErrnoException).code ?? getErrorMessage(cause)}); check that it runs, and the URL`;
  return new MiError('UNAVAILABLE', functionName, message);
}

/** Rejects if Redis does not accept writes, as when it is full or is a replica. Reads would not reveal that. */
export async function probeWrite(redis: Redis, queueName: string): Promise<void> {
  await redis.set(`${queueName}:probe`, '', 'PX', WRITE_PROBE_TTL_MS);
}

/**
 * Connects to a Redis that accepts writes. The first attempt fails fast, and later disconnections are retried.
 *
 * @throws `UNAVAILABLE` within 4 s.
 */
export async function connectRedis(
  functionName: string,
  url: string,
  queueName: string,
  retryOptions: Pick<RedisOptions, 'maxRetriesPerRequest' | 'commandTimeout'>,
): Promise<Redis> {
  const { address, options } = parseRedisUrl(functionName, url);
  const { Redis } = await importQueueLibraries(functionName);
  const redis = new Redis(url, { ...options, ...retryOptions, disconnectTimeout: 0 });
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const timer = setTimeout(
    reject,
    CONNECT_TIMEOUT_MS,
    new Error(`no reply in ${CONNECT_TIMEOUT_MS / 1000} s`),
  );
  redis.on('error', reject).once('ready', () => probeWrite(redis, queueName).then(resolve, reject));
  try {
    await promise;
    return redis;
  } catch (cause) {
    redis.disconnect();
    throw createRedisError(functionName, address, cause);
  } finally {
    clearTimeout(timer);
  }
}
