// The tests that every backend with fused kernels runs. They read tensors asynchronously, as a GPU requires.
import { Random, range } from '@mi/core';
import { applyAdamW, runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../../test/matchers';
import { type CaseFactory, caseFactories, type KernelCase } from './cases';
import { evaluatePrograms, expectResultsClose, type Program } from './tensors';

export * from './cases';
export * from './tensors';

export interface SuiteOptions {
  /** Makes the backend under test the active one. */
  activateBackend(): Promise<unknown>;
  /** The number of seeded cases per kernel. The first is large. */
  caseCount?: number;
  /** As in `expectResultsClose`. */
  tolerance?: number;
}

/** Returns one side of each of `caseCount` seeded cases. */
export function createCasePrograms(
  factory: CaseFactory,
  caseCount: number,
  side: keyof KernelCase,
): Program[] {
  return range(caseCount).map((seed) => () => factory(new Random(seed), seed === 0)[side]());
}

/** Declares the tests that compare a backend's fused kernels with stock operations on `cpu`. */
export function describeFusedKernels({ activateBackend, caseCount = 10, tolerance }: SuiteOptions): void {
  describe('fused kernels', () => {
    test.each(Object.entries(caseFactories))('%s matches stock operations on cpu', async (_, factory) => {
      await tf.setBackend('cpu');
      const expected = await evaluatePrograms(createCasePrograms(factory, caseCount, 'computeReference'));
      await activateBackend();
      expectResultsClose(
        await evaluatePrograms(createCasePrograms(factory, caseCount, 'computeFused')),
        expected,
        tolerance,
      );
    });

    test('MiBatchNorm computes the variance of data with a large mean', async () => {
      await activateBackend();
      const x = tf.tensor(range(20_000).map((row) => [10_000 + (row % 2 ? 0.5 : -0.5)]));
      const [, mean, variance] = runFusedKernel(
        'MiBatchNorm',
        { x, scale: tf.ones([1]), offset: tf.zeros([1]) },
        { epsilon: 1e-5, relu: false },
      );
      expect([await mean.array(), await variance.array()]).toEqual([
        [expect.closeTo(10_000, 2)],
        [expect.closeTo(0.25, 4)],
      ]);
    });

    test('throws SHAPE_MISMATCH that names the input', async () => {
      await activateBackend();
      const inputs = { x: tf.ones([2, 8]), scale: tf.ones([4]), offset: tf.ones([8]) };
      expect(() => runFusedKernel('MiLayerNorm', inputs, { epsilon: 1e-5 })).toThrow(
        matchMiError('SHAPE_MISMATCH', 'MiLayerNorm: scale must have shape [8], got [4]'),
      );
    });
  });

  describe('bounds checks', () => {
    const updateGroup = (x: tf.Tensor, groupIndex: number) => {
      const [value, firstMoment, secondMoment] = range(3).map(() => tf.variable(x));
      const attributes = { beta1: 0.9, beta2: 0.99, groupIndices: [groupIndex] };
      applyAdamW(
        [{ value, firstMoment, secondMoment, gradient: x }],
        { hyperparameters: tf.ones([1, 4]) },
        attributes,
      );
    };

    test.each<[string, (x: tf.Tensor) => unknown, string]>([
      ['a negative slice start', (x) => tf.slice(x, [-2, 0], [1, 2]), 'begin [-2,0]'],
      ['a split size that exceeds the axis', (x) => tf.split(x, [5, -2]), 'size [5,2]'],
      ['a repeated transpose axis', (x) => tf.transpose(x, [0, 0]), 'perm [0,0]'],
      ['a negative tile count', (x) => tf.tile(x, [-1, -1]), 'non-negative integers'],
      [
        'a negative AdamW group index',
        (x) => updateGroup(x, -1),
        'groupIndices must be integers from 0 to 0',
      ],
    ])('throw SHAPE_MISMATCH for %s', async (_, operation, message) => {
      await activateBackend();
      expect(() => operation(tf.ones([3, 2]))).toThrow(matchMiError('SHAPE_MISMATCH', message));
    });
  });
}
