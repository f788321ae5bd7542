import { join } from 'node:path';
import { Random, range } from '@mi/core';
import { createTrainer, lrcn } from '@mi/models';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { pythonPath } from '../../../test/environment';
import { expectClose, matchMiError } from '../../../test/matchers';
import { drawTensor, reserveHeapBytes } from './support';

afterEach(() => vi.restoreAllMocks());

describe('useSimdBackend with blas', () => {
  test('rejects a missing library by name, and keeps the active backend', async () => {
    await tf.setBackend('cpu');
    await expect(useSimdBackend({ blas: '/missing/libblas.so' })).rejects.toEqual(
      matchMiError('UNAVAILABLE', /\/missing\/libblas.so.*omit blas/),
    );
    expect(tf.getBackend()).toBe('cpu');
  });

  test('rejects a library that returns incorrect products', async () => {
    const koffi = process.getBuiltinModule('node:module').createRequire(import.meta.url)('koffi');
    vi.spyOn(koffi, 'load').mockReturnValue({ func: () => () => {} });
    await expect(useSimdBackend({ blas: 'libnoop.so' })).rejects.toEqual(
      matchMiError('UNAVAILABLE', 'libnoop.so: cblas_sgemm returns incorrect products'),
    );
  });
});

describe.skipIf(!pythonPath)('training with the OpenBLAS of the Python peers', () => {
  const blas = join(pythonPath ?? '', '../../lib/libopenblas.so.0');

  async function computeLosses(): Promise<number[]> {
    const network = lrcn({ frames: 4, size: 48, width: 16 });
    const trainer = createTrainer(network, { learningRate: 1e-5 });
    const inputs = drawTensor(new Random(1), [4, 4, 48, 48, 3]);
    const losses: number[] = [];
    for (const _ of range(3)) losses.push(await trainer.step(inputs, range(4)));
    for (const resource of [trainer, network, inputs]) resource.dispose();
    return losses;
  }

  test('matches the portable kernels, under another numerical tier', async () => {
    const portable = await useSimdBackend({ threads: 1 });
    const expected = await computeLosses();
    expect(await useSimdBackend({ threads: 1, blas })).toMatchObject({
      blas,
      numericalTier: expect.stringContaining(`${portable.numericalTier} blas:`),
    });
    expectClose(await computeLosses(), expected, { tolerance: 1e-4, scale: 'peak' });
  });

  test('returns the same bits on more threads and at addresses above 2 GB', async () => {
    await useSimdBackend({ threads: 1, blas });
    const expected = await computeLosses();
    await useSimdBackend({ threads: 3, blas });
    reserveHeapBytes(2 ** 31);
    expect(await computeLosses()).toEqual(expected);
  });
});
