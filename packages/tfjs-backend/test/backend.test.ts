import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getThreadCount, setThreadCount } from '@mi/kernels';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { fitStockModel } from './stock-model';
import { getHeapReport, getSimdBackend, reserveHeapBytes } from './support';

afterEach(() => vi.restoreAllMocks());

/** Returns 200, the mean of a product that is large enough to run in parallel. */
const computeParallelProduct = () =>
  tf.tidy(() => tf.mean(tf.matMul(tf.ones([200, 200]), tf.ones([200, 200]))).arraySync());

describe('useSimdBackend', () => {
  test('activates the backend and returns its configuration', async () => {
    const info = await useSimdBackend({ threads: 2 });
    expect(info).toEqual({
      threads: 2,
      blas: undefined,
      vectorBits: 128,
      numericalTier: expect.stringMatching(/^simd \S+ (un)?fused$/),
    });
    expect([tf.getBackend(), getSimdBackend().numericalTier]).toEqual(['simd', info.numericalTier]);
  });

  test.each([
    [{ threads: 0 }, 'INVALID_OPTION', 'threads'],
    [{ blas: '' }, 'INVALID_OPTION', 'blas'],
    [{ vectorBits: 512 }, 'INVALID_OPTION', 'vectorBits'],
    [{ thread: 2 }, 'UNKNOWN_OPTION', 'thread'],
  ] as const)('rejects %o', async (options, code, name) => {
    await expect(useSimdBackend(options as any)).rejects.toEqual(matchMiError(code, name));
  });

  test('sets the process-wide thread count until a call without threads', async () => {
    const { threads: defaultCount } = await useSimdBackend();
    await useSimdBackend({ threads: defaultCount + 1 });
    expect(getThreadCount()).toBe(defaultCount + 1);
    expect((await useSimdBackend()).threads).toBe(defaultCount);
  });

  test('uses the count of setThreadCount by default', async () => {
    setThreadCount(5);
    expect((await useSimdBackend()).threads).toBe(5);
    setThreadCount(undefined);
  });

  test('keeps tensors valid across other options, other backends and overlapping calls', async () => {
    await tf.setBackend('cpu');
    const fromCpu = tf.tensor([1, 2]);
    await useSimdBackend({ threads: 1 });
    const variable = tf.variable(tf.add(fromCpu, 1));
    const isLarge = tf.greater(variable, 2);
    await Promise.all([useSimdBackend({ threads: 3 }), useSimdBackend({ threads: 2 })]);
    variable.assign(tf.mul(variable, 2));
    await tf.setBackend('cpu');
    expect(tf.where(isLarge, variable, fromCpu).arraySync()).toEqual([1, 6]);
    await useSimdBackend({ threads: 2 });
    expect(tf.neg(variable).arraySync()).toEqual([-4, -6]);
  });

  test('receives complex and string tensors from another backend', async () => {
    await tf.setBackend('cpu');
    const [complex, strings] = [tf.complex([1, 2], [3, 4]), tf.tensor(['a', 'b'])];
    await useSimdBackend({ threads: 1 });
    const dataIdCount = tf.backend().numDataIds();
    expect(
      tf.tidy(() => [tf.real(complex), tf.imag(complex), tf.slice(strings, 1)].map((y) => y.arraySync())),
    ).toEqual([[1, 2], [3, 4], ['b']]);
    tf.dispose([complex, strings]);
    expect(tf.backend().numDataIds()).toBe(dataIdCount);
  });

  test('registers the backend again after tf.removeBackend', async () => {
    await useSimdBackend({ threads: 2 });
    tf.removeBackend('simd');
    await useSimdBackend({ threads: 2 });
    expect(computeParallelProduct()).toBe(200);
  });
});

describe('SimdBackend', () => {
  test('returns data that stays valid after the heap is reused and grown', async () => {
    await useSimdBackend({ threads: 1 });
    const input = Float32Array.of(1, 2, 3);
    const y = tf.neg(tf.tensor(input));
    const output = y.dataSync();
    y.dispose();
    tf.square(tf.ones([5_000_000])).dispose();
    expect([...output, ...input]).toEqual([-1, -2, -3, 1, 2, 3]);
  });

  test('trains a model of stock layers as cpu does, without a leak', async () => {
    await tf.setBackend('cpu');
    const expected = await fitStockModel();
    await useSimdBackend({ threads: 2 });
    const { heapUsedBytes } = getHeapReport();
    expectClose(await fitStockModel(), expected, { tolerance: 1e-4, scale: 'peak' });
    expect(getHeapReport().heapUsedBytes).toBe(heapUsedBytes);
  });
});

describe('workers', () => {
  test('a trap throws WORKER_FAILED, and the next kernel runs', async () => {
    await useSimdBackend({ threads: 3 });
    const { heapUsedBytes } = getHeapReport();
    vi.spyOn(getSimdBackend().tensorHeap, 'getAddress').mockReturnValueOnce(2 ** 32 - 2 ** 20);
    expect(computeParallelProduct).toThrow(matchMiError('WORKER_FAILED', 'out of bounds'));
    expect(computeParallelProduct()).toBe(200);
    expect(getHeapReport().heapUsedBytes).toBe(heapUsedBytes);
  });

  test('a failure to start rejects with WORKER_FAILED, and keeps the previous configuration', async () => {
    await useSimdBackend({ threads: 1 });
    const workerThreads = process.getBuiltinModule('node:worker_threads');
    const { Worker } = workerThreads;
    // biome-ignore lint/complexity/useArrowFunction: it is called with new
    vi.spyOn(workerThreads, 'Worker').mockImplementation(function () {
      return new Worker('process.exit(1)', { eval: true });
    });
    await expect(useSimdBackend({ threads: 2 })).rejects.toEqual(
      matchMiError('WORKER_FAILED', 'set threads to 1'),
    );
    expect([computeParallelProduct(), getThreadCount()]).toEqual([200, 1]);
  });

  test('use no processor time while idle', async () => {
    await useSimdBackend({ threads: 3 });
    computeParallelProduct();
    const measureBusyMilliseconds = async () => {
      const startUsage = process.cpuUsage();
      await sleep(200);
      const { user, system } = process.cpuUsage(startUsage);
      return (user + system) / 1000;
    };
    await expect.poll(measureBusyMilliseconds, { timeout: 30_000 }).toBeLessThan(5);
  });

  test('do not keep the process alive', () => {
    const program = `import { useSimdBackend } from '${join(import.meta.dirname, '../src')}';
      console.log((await useSimdBackend({ threads: 3 })).threads);`;
    const args = ['--import', 'tsx', '--input-type', 'module', '--eval', program];
    expect(execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 60_000 })).toContain('3');
  });
});

describe('heap limits', () => {
  test.each([1, 2])('addresses above 2 GB work on %i threads', async (threads) => {
    await useSimdBackend({ threads: 3 });
    const expected = await fitStockModel();
    await useSimdBackend({ threads });
    reserveHeapBytes(2.5 * 2 ** 30);
    expect(reserveHeapBytes(400_000)).toBeGreaterThan(2 ** 31);
    expect(await fitStockModel()).toEqual(expected);
    expect(computeParallelProduct()).toBe(200);
  });

  test("a full heap throws OUT_OF_MEMORY, frees the step's tensors and leaves the backend usable", async () => {
    await useSimdBackend({ threads: 3 });
    reserveHeapBytes(2 ** 32 - 2 ** 26);
    const { heapUsedBytes } = getHeapReport();
    const applyLayers = (x: tf.Tensor, layerCount: number) =>
      layerCount === 0 ? tf.sum(x) : applyLayers(tf.tanh(x), layerCount - 1);
    const runStep = (batchSize: number) =>
      tf.tidy(() =>
        tf
          .grad((x) => applyLayers(x, 20))(tf.zeros([batchSize, 1000]))
          .mean()
          .arraySync(),
      );
    expect(() => runStep(1000)).toThrow(matchMiError('OUT_OF_MEMORY', 'lower the batch size'));
    expect(getHeapReport().heapUsedBytes).toBe(heapUsedBytes);
    expect(runStep(10)).toBe(1);
  });
});
