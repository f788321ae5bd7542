import { Random } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import { runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import {
  caseFactories,
  createCasePrograms,
  createRecurrenceCase,
  describeFusedKernels,
  expectAgreementWithCpu,
  expectThreadIndependence,
} from './support';

describeFusedKernels({ activateBackend: () => useSimdBackend({ threads: 1 }) });

test('fused kernels return the same bits on any number of threads', async () => {
  await expectThreadIndependence(
    Object.values(caseFactories).flatMap((factory) => createCasePrograms(factory, 2, 'computeFused')),
  );
});

test.each(['lstm', 'gru'] as const)('a %s whose units are split among threads matches cpu', async (cell) => {
  const createCase = () => createRecurrenceCase(new Random(1), cell, [3, 3, 224]);
  await expectAgreementWithCpu([() => createCase().computeFused()], [() => createCase().computeReference()]);
});

describe('MiAdam', () => {
  const settings = { step: 1, learningRate: 0.5, beta1: 0.9, beta2: 0.99, epsilon: 0, weightDecay: 0, l2: 0 };
  const updateValue = (value: tf.Tensor) =>
    runFusedKernel(
      'MiAdam',
      { value, firstMoment: tf.zeros([1]), secondMoment: tf.zeros([1]), gradient: tf.ones([1]) },
      settings,
    )[0];

  test('leaves a clone of the value unchanged', async () => {
    await useSimdBackend({ threads: 1 });
    const value = tf.tensor([2]);
    const clone = value.clone();
    expect([updateValue(value).arraySync(), clone.arraySync()]).toEqual([[expect.closeTo(1.5)], [2]]);
  });

  test('updates a Float32 tensor that was cast from integers', async () => {
    await useSimdBackend({ threads: 1 });
    const value = tf.tidy(() => tf.cast(tf.tensor([1], [1], 'int32'), 'float32'));
    expect(updateValue(value).arraySync()).toEqual([expect.closeTo(0.5)]);
  });
});
