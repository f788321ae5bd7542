import { Random, range } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { beforeEach, describe, expect, test } from 'vitest';
import {
  computeValueAndGradients,
  drawTensor,
  evaluatePrograms,
  expectAgreementWithCpu,
  expectResultsClose,
} from './support';

beforeEach(async () => {
  await useSimdBackend({ threads: 1 });
});

describe('negative zero', () => {
  const createInput = () => tf.tensor([-0, -1, Number.NaN, 7]);

  test('is not returned by relu or relu6', () => {
    expect(tf.relu(createInput()).arraySync()).toEqual([0, 0, Number.NaN, 7]);
    expect(tf.relu6(createInput()).arraySync()).toEqual([0, 0, Number.NaN, 6]);
  });

  test('is preserved by where', () => {
    expect(tf.where([true, true, false, false], createInput(), tf.scalar(-0)).arraySync()).toEqual([
      -0, -1, -0, -0,
    ]);
  });
});

describe('tensorScatterUpdate', () => {
  test.each(['float32', 'int32'] as const)('does not modify its %s input', (dtype) => {
    const x = tf.tensor1d([1, 2, 3], dtype);
    const y = tf.tensorScatterUpdate(x, tf.tensor2d([[1]], [1, 1], 'int32'), tf.tensor1d([9], dtype));
    expect([x.arraySync(), y.arraySync()]).toEqual([
      [1, 2, 3],
      [1, 9, 3],
    ]);
  });
});

describe("dimRoundingMode 'ceil'", () => {
  test.each<[string, (x: any, filter: any, pad: any, mode?: 'ceil') => tf.Tensor, number]>([
    ['maxPool', (x, _, pad, mode) => tf.maxPool(x, 2, 2, pad, mode), 1],
    ['avgPool', (x, _, pad, mode) => tf.avgPool(x, 2, 2, pad, mode), 1],
    ['conv2d', (x, filter, pad, mode) => tf.conv2d(x, filter, 2, pad, 'NHWC', 1, mode), 2],
  ])("gives %s the gradients of 'same' padding", async (_, operation, inputCount) => {
    const random = new Random(1);
    const inputs = [tf.add(drawTensor(random, [2, 5, 7, 3]), 2), drawTensor(random, [2, 2, 3, 4])].slice(
      0,
      inputCount,
    );
    const [rounded, padded] = await evaluatePrograms([
      () => computeValueAndGradients((x, filter) => operation(x, filter, 0, 'ceil'), inputs),
      () => computeValueAndGradients((x, filter) => operation(x, filter, 'same'), inputs),
    ]);
    expectResultsClose([rounded], [padded]);
  });
});

describe('avgPool', () => {
  // The gradient of cpu divides by the whole window, although its forward pass does not count padding.
  test('has the adjoint of its forward pass as its gradient under padding', () => {
    const random = new Random(1);
    const [x, dy] = [drawTensor(random, [2, 5, 4, 3]), drawTensor(random, [2, 3, 2, 3])];
    const pool = (input) => tf.avgPool(input, 3, 2, 'same');
    const computeDot = (a: tf.Tensor, b: tf.Tensor) => tf.sum(tf.mul(a, b)).arraySync() as number;
    expect(computeDot(tf.grad(pool)(x, dy), x)).toBeCloseTo(computeDot(pool(x), dy), 5);
  });
});

describe('matMul', () => {
  test('matches cpu for a few rows times a large matrix', async () => {
    await expectAgreementWithCpu(
      [1, 3].map((rowCount) => () => {
        const random = new Random(rowCount);
        return tf.matMul(drawTensor(random, [rowCount, 3001]), drawTensor(random, [3001, 100]));
      }),
    );
  });
});

describe('layout kernels', () => {
  test('match cpu for every data type, for empty tensors and for rank 6', async () => {
    const shapes = [
      [0, 2],
      [2, 0],
      [1, 2],
      [2, 2, 1, 3, 1, 2],
    ];
    const programs = (['float32', 'int32', 'bool'] as const).flatMap((dtype) =>
      shapes.map((shape) => () => {
        const values = tf.mul(drawTensor(new Random(2), shape), 5);
        const x = dtype === 'bool' ? tf.greater(values, 0) : tf.cast(values, dtype);
        return [
          tf.transpose(x),
          tf.reverse(x, -1),
          tf.concat([x, x], -1),
          tf.stack([x, x], -1),
          tf.tile(x, range(x.rank).fill(2)),
          tf.stridedSlice(x, [-1], [0], [-1], 0, 1),
          tf.where(tf.equal(x, x), x, x),
          tf.add(x, values),
          tf.sum(x, -1),
        ];
      }),
    );
    await expectAgreementWithCpu(programs);
  });
});
