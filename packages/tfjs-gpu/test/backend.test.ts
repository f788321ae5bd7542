import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createReplayable } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { build } from 'esbuild';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';
import { findGpuAdapter, profileGpuDispatches, useGpuBackend } from '../src';
import { GpuBackend } from '../src/backend/backend';
import { runSelfTest } from '../src/backend/self-test';
import { getGpuBackend, hasTestAdapter, isOnSwiftShader, useTestBackend } from './support';

const getDevice = () => getGpuBackend().configuration.runtime.device.native;

/** Runs a program that prints the outcome of `useGpuBackend` and of one kernel, in a process of its own. */
async function runProgram({ hasPackage = true, environment = {} } = {}): Promise<string> {
  const directory = createTemporaryDirectory();
  if (hasPackage) symlinkSync(join(import.meta.dirname, '../node_modules'), join(directory, 'node_modules'));
  const contents = `
    import * as tf from '@tensorflow/tfjs';
    import { useGpuBackend } from '../src';
    useGpuBackend({ allowSoftwareAdapter: true })
      .then(() => tf.square(tf.scalar(3)).array())
      .then(console.log, ({ code, message }) => console.log(code, message));`;
  const outfile = join(directory, 'program.cjs');
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    outfile,
  });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile], {
    env: { ...process.env, ...environment },
    timeout: 60_000,
  });
  return stdout.trim();
}

describe.skipIf(!hasTestAdapter)('useGpuBackend', () => {
  test.runIf(isOnSwiftShader)(
    'rejects a software adapter by default, and keeps the active backend',
    async () => {
      await tf.setBackend('cpu');
      await expect(useGpuBackend()).rejects.toThrow(matchMiError('UNAVAILABLE', 'is a software adapter'));
      expect(tf.getBackend()).toBe('cpu');
    },
  );

  test.runIf(isOnSwiftShader)('reports float32 on an adapter without mixed precision', async () => {
    const info = await useGpuBackend({ precision: 'mixed', allowSoftwareAdapter: true });
    expect(info).toEqual({
      adapter: expect.stringMatching(/swiftshader/i),
      precision: 'float32',
      isSoftwareAdapter: true,
    });
  });

  test('rejects an unknown precision', async () => {
    await expect(useGpuBackend({ precision: 'float16' as never })).rejects.toThrow(
      matchMiError('INVALID_OPTION', 'precision'),
    );
  });

  test('keeps tensors valid when it is called again', async () => {
    await useTestBackend();
    const x = tf.square(tf.scalar(3));
    await useTestBackend();
    expect(await tf.neg(x).array()).toBe(-9);
  });

  test('lets the process exit', async () => {
    expect(await runProgram()).toBe('9');
  });

  test('throws UNAVAILABLE with the install command when the webgpu package is missing', async () => {
    expect(await runProgram({ hasPackage: false })).toMatch(/^UNAVAILABLE .*npm install webgpu/);
  });

  test.runIf(isOnSwiftShader)('throws UNAVAILABLE with a driver hint when there is no adapter', async () => {
    const environment = { VK_ICD_FILENAMES: join(createTemporaryDirectory(), 'missing.json') };
    expect(await runProgram({ environment })).toMatch(/^UNAVAILABLE .*no WebGPU adapter.*driver/);
  });
});

describe.runIf(isOnSwiftShader)('findGpuAdapter', () => {
  test('ignores a software adapter', async () => {
    expect(await findGpuAdapter()).toBeUndefined();
  });
});

describe.skipIf(!hasTestAdapter)('GpuBackend', () => {
  beforeEach(async () => void (await useTestBackend()));

  test('reads the values from before a later reuse of the buffer', async () => {
    const reads = [1, 2, 3].map((value) => {
      const y = tf.tidy(() => tf.exp(tf.log(tf.tensor([[value, value, value]]))));
      const read = y.data();
      y.dispose();
      return read;
    });
    expect((await Promise.all(reads)).map(([value]) => Math.round(value))).toEqual([1, 2, 3]);
  });

  test('throws UNAVAILABLE for a synchronous read of a computed tensor', () => {
    expect(() => tf.neg(tf.scalar(1)).dataSync()).toThrow(matchMiError('UNAVAILABLE', 'await tensor.data()'));
  });

  test('moves a tensor to another backend once it has been read', async () => {
    const x = tf.neg(tf.scalar(2));
    await x.data();
    await tf.setBackend('cpu');
    expect(tf.square(x).arraySync()).toBe(4);
  });

  test('throws UNAVAILABLE for complex numbers', () => {
    expect(() => tf.complex([1], [2])).toThrow(matchMiError('UNAVAILABLE', 'Complex'));
  });

  test('replays a function that contains a stock kernel', async () => {
    const compute = vi.fn(({ x }: tf.NamedTensorMap) => [tf.neg(tf.cumsum(tf.square(x)))]);
    using replayable = createReplayable(compute);
    const results = [1, 2, 3, 4].map((value) => replayable.run({ x: tf.tensor([value, 1]) })[0].array());
    expect(await Promise.all(results)).toEqual([1, 4, 9, 16].map((square) => [-square, -square - 1]));
    expect(compute).toHaveBeenCalledTimes(2);
  });

  test('omits unused results from a replay', async () => {
    using replayable = createReplayable(({ x }) => [tf.exp(x), tf.neg(x)].slice(1));
    const runOnce = () => replayable.run({ x: tf.tensor([1, 2]) });
    runOnce();
    runOnce();
    expect(await profileGpuDispatches(runOnce)).toEqual([
      { label: 'Neg [2]', workgroupCount: 1, byteCount: 16, milliseconds: expect.any(Number) },
    ]);
  });

  test('throws OUT_OF_MEMORY for a tensor above the buffer limit, and stays usable', async () => {
    expect(() => tf.fill([2 ** 16, 2 ** 16], 1)).toThrow(
      matchMiError('OUT_OF_MEMORY', 'lower the batch size'),
    );
    expect(await tf.fill([], 1).array()).toBe(1);
  });

  test('rejects a read with OUT_OF_MEMORY after an allocation has failed', async () => {
    const device = getDevice();
    const popErrorScope = device.popErrorScope.bind(device);
    device.popErrorScope = () => popErrorScope().then(() => ({ message: 'out of memory' }) as GPUError);
    await expect(tf.fill([100_000], 1).data()).rejects.toThrow(
      matchMiError('OUT_OF_MEMORY', 'lower the batch size'),
    );
  });

  test('rejects a read with DEVICE_LOST after the device is lost', async () => {
    const x = tf.neg(tf.scalar(1));
    getDevice().destroy();
    await expect(x.data()).rejects.toThrow(matchMiError('DEVICE_LOST', 'last checkpoint'));
  });

  test('keeps host copies when a lost device is replaced', async () => {
    const uploaded = tf.scalar(2);
    const computed = tf.neg(uploaded);
    getDevice().destroy();
    await getDevice().lost;
    await useTestBackend();
    expect(await tf.square(uploaded).array()).toBe(4);
    expect(() => tf.square(computed)).toThrow(matchMiError('DEVICE_LOST', 'last checkpoint'));
  });
});

describe.skipIf(!hasTestAdapter)('runSelfTest', () => {
  test('throws UNAVAILABLE for a wrong product', async () => {
    await useTestBackend();
    const backend = new GpuBackend(getGpuBackend().configuration);
    backend.read = async () => new Float32Array(36 * 36);
    await expect(runSelfTest('useGpuBackend', backend)).rejects.toThrow(
      matchMiError('UNAVAILABLE', 'wrong matrix product'),
    );
  });
});
