import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { MiError, Random, range } from '@mi/core';
import { getVectorBits } from '@mi/kernels';
import { createTrainer, lrcn, rawEegModels, tcnCnn } from '@mi/models';
import { useSimdBackend } from '@mi/tfjs-backend';
import type * as tf from '@tensorflow/tfjs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { pythonPath } from '../../../test/environment';
import * as sampleProducts from '../src/tiers/sample-products';
import {
  caseFactories,
  createCasePrograms,
  drawTensor,
  evaluatePrograms,
  expectResultsClose,
} from './support';

afterEach(() => vi.restoreAllMocks());

/** Replaces the timed product by one that takes `milliseconds` at each width, on a fake clock. */
function mockProductTimes(milliseconds: { 128: number; 256: number; blas?: number }): void {
  let clock = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => clock);
  vi.spyOn(sampleProducts, 'createSampleProduct').mockImplementation(({ kernels, usesBlas }) => () => {
    clock += milliseconds[usesBlas ? 'blas' : kernels.vectorBits]!;
    return new Float32Array();
  });
}

async function computeLosses(network: tf.LayersModel): Promise<number[]> {
  const trainer = createTrainer(network, { learningRate: 1e-3 });
  const inputs = drawTensor(new Random(1), [4, ...(network.inputs[0].shape.slice(1) as number[])]);
  const losses: number[] = [];
  for (const _ of range(3)) losses.push(await trainer.step(inputs, range(4)));
  for (const resource of [trainer, network, inputs]) resource.dispose();
  return losses;
}

// A successful check lasts for the process, so the failing ones come first.
describe.runIf(process.arch === 'x64')('useSimdBackend with vectorBits 256', () => {
  test('falls back to 128 bits if the wide product is not faster', async () => {
    mockProductTimes({ 128: 1, 256: 2 });
    expect((await useSimdBackend({ threads: 1, vectorBits: 256 })).vectorBits).toBe(128);
    expect(getVectorBits()).toBe(128);
  });

  test('falls back to 128 bits if the wide product differs', async () => {
    mockProductTimes({ 128: 2, 256: 1 });
    vi.spyOn(sampleProducts, 'computeSampleProducts').mockImplementation(({ kernels }) => [
      Float32Array.of(kernels.vectorBits),
    ]);
    expect((await useSimdBackend({ threads: 1, vectorBits: 256 })).vectorBits).toBe(128);
    expect(getVectorBits()).toBe(128);
  });

  test('falls back to 128 bits if the address space cannot hold the check', async () => {
    vi.spyOn(sampleProducts, 'computeSampleProducts').mockImplementation(() => {
      throw new MiError('OUT_OF_MEMORY', 'Kernels', 'cannot reserve the address space');
    });
    expect((await useSimdBackend({ threads: 1, vectorBits: 256 })).vectorBits).toBe(128);
  });

  test('returns the same bits and the same numerical tier as 128 bits', async () => {
    const programs = Object.values(caseFactories).flatMap((factory) =>
      createCasePrograms(factory, 4, 'computeFused'),
    );
    const computeResults = async () => ({
      kernelResults: await evaluatePrograms(programs),
      losses: [
        await computeLosses(lrcn({ frames: 4, size: 48, width: 20 })),
        await computeLosses(tcnCnn({ width: 12 })),
        await computeLosses(rawEegModels.EEGNet({ channels: 5, samples: 128 })),
      ],
    });
    const narrow = await useSimdBackend({ threads: 1 });
    const expected = await computeResults();
    // Only optimized code is widened, so V8 is made to optimize each function during a first run.
    setFlagsFromString('--wasm-tiering-budget=1');
    setFlagsFromString('--wasm-sync-tier-up');
    mockProductTimes({ 128: 2, 256: 1 });
    expect(await useSimdBackend({ threads: 1, vectorBits: 256 })).toEqual({ ...narrow, vectorBits: 256 });
    vi.restoreAllMocks();
    await computeResults();
    const actual = await computeResults();
    expectResultsClose(actual.kernelResults, expected.kernelResults, 0);
    expect(actual.losses).toEqual(expected.losses);
  });

  test.runIf(pythonPath)('uses a BLAS only if it is faster', async () => {
    const blas = join(pythonPath!, '../../lib/libopenblas.so.0');
    mockProductTimes({ 128: 2, 256: 1, blas: 1 });
    expect((await useSimdBackend({ threads: 1, vectorBits: 256, blas })).blas).toBeUndefined();
    mockProductTimes({ 128: 2, 256: 1, blas: 0.5 });
    expect((await useSimdBackend({ threads: 2, vectorBits: 256, blas })).blas).toBe(blas);
  });

  test('is reset by a call without vectorBits', async () => {
    mockProductTimes({ 128: 2, 256: 1 });
    await useSimdBackend({ threads: 1, vectorBits: 256 });
    expect([(await useSimdBackend({ threads: 1 })).vectorBits, getVectorBits()]).toEqual([128, 128]);
  });
});
