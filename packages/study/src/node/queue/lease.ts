import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { parseRedisUrl } from './redis';

/** Keeps Redis keys from expiring while this process is running. */
export interface LeaseRenewer extends AsyncDisposable {
  /** Replaces the set of keys that are renewed. */
  setKeys(keys: string[]): void;
}

const RENEWALS_PER_TTL = 4;

// Errors are ignored here, because the main connection fails in the same way and reports them.
const THREAD_SOURCE = `
const { parentPort, workerData } = process.getBuiltinModule('node:worker_threads');
const { modulePath, url, options, ttlMs, intervalMs } = workerData;
const { Redis } = process.getBuiltinModule('node:module').createRequire(modulePath)(modulePath);
const redis = new Redis(url, { ...options, enableOfflineQueue: false }).on('error', () => {});
let keys = [];
parentPort.on('message', (newKeys) => { keys = newKeys; });
setInterval(() => keys.forEach((key) => redis.pexpire(key, ttlMs).catch(() => {})), intervalMs);
redis.once('ready', () => parentPort.postMessage('ready'));
`;

/**
 * Starts a thread that renews the expiry of keys. A timer on the main thread would not fire during a training step,
 * which blocks the event loop and may take longer than `ttlMs`.
 *
 * @returns The renewer, once its connection is ready.
 */
export async function startLeaseRenewer(
  functionName: string,
  url: string,
  ttlMs: number,
  signal: AbortSignal,
): Promise<LeaseRenewer> {
  const { options } = parseRedisUrl(functionName, url);
  const modulePath = createRequire(import.meta.url).resolve('ioredis');
  const workerData = { modulePath, url, options, ttlMs, intervalMs: ttlMs / RENEWALS_PER_TTL };
  const thread = new Worker(THREAD_SOURCE, { eval: true, workerData, execArgv: [] });
  await new Promise((resolve, reject) => {
    thread.once('message', resolve).once('error', reject);
    if (signal.aborted) resolve(undefined);
    signal.addEventListener('abort', resolve, { once: true });
  });
  return {
    setKeys: (keys) => thread.postMessage(keys),
    [Symbol.asyncDispose]: async () => void (await thread.terminate()),
  };
}
