import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { createServer as createTlsServer } from 'node:tls';
import { memoryStore, type Store, trainStudent } from '@mi/study';
import { connectQueue, runWorker, type WorkerEvent } from '@mi/study/node';
import { useSimdBackend } from '@mi/tfjs-backend';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { publishStatus } from '../src/node/queue/protocol';
import { computeRunKey, type Run } from '../src/runs/run';
import { createToyData, TINY_OPTIONS } from './toy';

const OPTIONS = { ...TINY_OPTIONS, refit: false };
const RUN_COUNT = 4;
const hasRedisServer = spawnSync('redis-server', ['--version']).status === 0;

async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), 'close');
  return port;
}

describe('connectQueue', () => {
  test('omits the password from the error for an unreachable Redis', async () => {
    const port = await findFreePort();
    await expect(connectQueue(`redis://user:secret@127.0.0.1:${port}`)).rejects.toThrow(
      matchMiError(
        'UNAVAILABLE',
        new RegExp(
          `^connectQueue: cannot reach Redis at 127.0.0.1:${port} \\(ECONNREFUSED\\); check that it runs, and the URL$`,
        ),
      ),
    );
  });

  test('throws INVALID_INPUT for an invalid URL', async () => {
    await expect(connectQueue('not a url')).rejects.toThrow(matchMiError('INVALID_INPUT', 'must be a URL'));
  });

  test('sends the TLS server name', async () => {
    const serverNames: string[] = [];
    const server = createTlsServer({
      SNICallback(name, callback) {
        serverNames.push(name);
        callback(new Error('no certificate'));
      },
    });
    onTestFinished(() => void server.close());
    await expect(
      connectQueue(`rediss://localhost:${await listenOnLoopback(server)}?family=4`),
    ).rejects.toThrow(matchMiError('UNAVAILABLE'));
    expect(serverNames[0]).toBe('localhost');
  });
});

describe('computeRunKey', () => {
  test('depends on the version of @mi/models', async () => {
    vi.resetModules();
    vi.doMock('@mi/models', () => ({ version: '99.0.0' }));
    onTestFinished(() => vi.doUnmock('@mi/models'));
    const otherRelease = await import('../src/runs/run');
    expect(await otherRelease.computeRunKey({} as Run, 'cpu')).not.toBe(
      await computeRunKey({} as Run, 'cpu'),
    );
  });
});

// These tests reconfigure Redis, so they start their own server.
describe.skipIf(!hasRedisServer)('runWorker', () => {
  let url: string;
  let server: ChildProcess;
  let adminClient: Redis;

  beforeAll(async () => {
    await useSimdBackend({ threads: 1 });
    const port = await findFreePort();
    server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''], {
      cwd: tmpdir(),
      stdio: 'ignore',
    });
    url = `redis://127.0.0.1:${port}`;
    adminClient = new Redis(url).on('error', () => {});
    await adminClient.ping();
  });

  afterAll(() => {
    adminClient.disconnect();
    server.kill();
  });

  async function openQueue(timeoutSeconds?: number) {
    const name = `test-${randomUUID()}`;
    const [store, queue] = [memoryStore(), await connectQueue(url, { name, timeoutSeconds })];
    onTestFinished(() => queue.close());
    const startWorker = (
      workerStore: Store = store,
      onEvent?: (event: WorkerEvent, stop: () => void) => void,
    ) => {
      const controller = new AbortController();
      const events: WorkerEvent[] = [];
      const recordEvent = (event: WorkerEvent) => {
        events.push(event);
        onEvent?.(event, () => controller.abort());
      };
      const result = runWorker(url, {
        name,
        store: workerStore,
        lockSeconds: 1,
        signal: controller.signal,
        onEvent: recordEvent,
      });
      const stop = () => {
        controller.abort();
        return result;
      };
      onTestFinished(async () => void (await stop()));
      const waitForEvent = (kind: string) =>
        vi.waitUntil(() => events.find((event) => event.kind === kind), 20_000);
      return { result, stop, events, waitForEvent };
    };
    return {
      name,
      store,
      startWorker,
      train: (options = {}) => trainStudent(createToyData(), { ...OPTIONS, store, queue, ...options }),
    };
  }

  test('returns its run to the queue when stopped, and the result equals the local one', async () => {
    const { store, train, startWorker } = await openQueue();
    const study = train();
    const stoppedWorker = startWorker(store, ({ kind }, stop) => kind === 'started' && stop());
    expect(await stoppedWorker.result).toEqual({ finished: 0, failed: 0 });
    const worker = startWorker();
    expect(await study).toEqual(await trainStudent(createToyData(), OPTIONS));
    expect(await worker.stop()).toEqual({ finished: RUN_COUNT, failed: 0 });
  });

  test.each([
    ['another store', () => memoryStore(), 'same store'],
    [
      'a full disk',
      (store: Store) => ({
        ...store,
        put: () => Promise.reject(Object.assign(new Error('ENOSPC'), { syscall: 'write' })),
      }),
      'ENOSPC',
    ],
  ])('with %s leaves the runs to other workers', async (_, createStore, reason) => {
    const { store, train, startWorker } = await openQueue();
    const study = train();
    expect((await startWorker(createStore(store)).waitForEvent('rejected'))?.detail).toContain(reason);
    startWorker();
    expect((await study).report.runs.trained).toBe(RUN_COUNT);
  });

  test('fails the study if it is the only worker and has another store', async () => {
    const { train, startWorker } = await openQueue(0.2);
    startWorker(memoryStore());
    await expect(train()).rejects.toThrow(matchMiError('WORKER_FAILED', /no worker can train.*same store/));
  });

  test('fails the study if it is the only worker and has another release', async () => {
    const { name, train } = await openQueue(0.2);
    await publishStatus(
      adminClient,
      name,
      'id',
      { name: 'host:1', release: 'study 0.0.0-old', numericalTier: 'cpu' },
      60_000,
    );
    await expect(train()).rejects.toThrow(matchMiError('WORKER_FAILED', 'host:1: it has study 0.0.0-old'));
  });

  test('fails the study with the cause if the run itself fails', async () => {
    const { train, startWorker } = await openQueue();
    startWorker();
    await expect(train({ teacher: { ...OPTIONS.teacher, learningRate: 1e38 } })).rejects.toThrow(
      matchMiError('WORKER_FAILED', /failed at "teacher.*(finite|NaN)/),
    );
  });

  test('keeps its lock while the event loop is blocked for longer than lockSeconds', async () => {
    const { name, store, train, startWorker } = await openQueue();
    let lockKeys: Promise<string[]> | undefined;
    startWorker(store, ({ kind }) => {
      if (kind !== 'started' || lockKeys) return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
      lockKeys = adminClient.keys(`bull:${name}-*:lock`);
    });
    await train();
    expect(await lockKeys).toHaveLength(1);
  });

  test('reports a Redis that rejects writes once, and the study fails', async () => {
    const { train, startWorker } = await openQueue();
    const worker = startWorker();
    await worker.waitForEvent('ready');
    onTestFinished(async () => void (await adminClient.config('SET', 'maxmemory', '0')));
    await adminClient.config('SET', 'maxmemory', '1');
    await expect(train()).rejects.toThrow(matchMiError('UNAVAILABLE', /rejected a command \(OOM/));
    await worker.waitForEvent('error');
    await adminClient.config('SET', 'maxmemory', '0');
    await train();
    expect(worker.events.filter(({ kind }) => kind === 'error')).toHaveLength(1);
  });
});
