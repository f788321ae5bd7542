import { type HeapReport, useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { expect } from 'vitest';
import {
  evaluatePrograms,
  expectResultsClose,
  type Program,
  type TensorValues,
} from '../../tfjs-common/test/suite';
import type { SimdBackend } from '../src/runtime/backend';

export * from '../../tfjs-common/test/suite';

tf.enableProdMode();

export function getHeapReport(): tf.MemoryInfo & HeapReport {
  return tf.memory() as tf.MemoryInfo & HeapReport;
}

export function getSimdBackend(): SimdBackend {
  return tf.backend() as SimdBackend;
}

/** Reserves heap memory. Its pages are never written, so they take no physical memory. */
export function reserveHeapBytes(byteCount: number): number {
  return getSimdBackend().tensorHeap.executor.kernels.heap.allocate(byteCount);
}

/** Runs the programs on 1 and 3 threads, and expects identical bits and no leak. Returns the results. */
export async function expectThreadIndependence(programs: Program[]): Promise<TensorValues[][]> {
  const runs: TensorValues[][][] = [];
  for (const threads of [1, 3]) {
    await useSimdBackend({ threads });
    const { heapUsedBytes } = getHeapReport();
    runs.push(await evaluatePrograms(programs));
    expect(getHeapReport().heapUsedBytes).toBe(heapUsedBytes);
  }
  expectResultsClose(runs[1], runs[0], 0);
  return runs[0];
}

/** Expects thread independence, and results close to those of `referencePrograms` on `cpu`. */
export async function expectAgreementWithCpu(
  programs: Program[],
  referencePrograms = programs,
): Promise<void> {
  await tf.setBackend('cpu');
  const expected = await evaluatePrograms(referencePrograms);
  expectResultsClose(await expectThreadIndependence(programs), expected);
}
