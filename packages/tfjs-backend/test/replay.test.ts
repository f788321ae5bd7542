import { Random, range } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import { createReplayable, runFusedKernel, type TensorFunction, updateStatistics } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { drawTensor, getHeapReport, reserveHeapBytes } from './support';

const NO_WINDOW = { strides: [], padBefore: [], padAfter: [] };

beforeEach(async () => {
  await useSimdBackend({ threads: 1 });
});

/** Wraps `compute`. `expectSameAsDirect` compares a run on new inputs with a direct call, which `spy` does not count. */
function createChecker(
  compute: TensorFunction,
  drawInputs = (random: Random): tf.NamedTensorMap => ({ x: drawTensor(random, [6, 20]) }),
) {
  const spy = vi.fn(compute);
  const replayable = createReplayable(spy);
  const random = new Random(1);
  const expectSameAsDirect = (runCount = 1) => {
    for (const _ of range(runCount)) {
      tf.tidy(() => {
        const inputs = drawInputs(random);
        const actual = replayable.run(inputs).map((output) => output.arraySync());
        expect(actual).toEqual(compute(inputs).map((output) => output.arraySync()));
      });
    }
  };
  return { spy, expectSameAsDirect, [Symbol.dispose]: () => replayable.dispose() };
}

describe('recording', () => {
  test('replays from the third call, with constants, aliases and reused blocks', () => {
    const captured = drawTensor(new Random(2), [20, 20]);
    using checker = createChecker(({ x }) => {
      const hidden = range(4).reduce(
        (y, index) => tf.tidy(() => tf.tanh(tf.add(tf.matMul(y, captured), index))),
        x,
      );
      return [
        tf.grad((input) => tf.sum(tf.mul(input, tf.exp(hidden))))(x),
        tf.greater(hidden, 0),
        x,
        captured,
        tf.scalar(3),
      ];
    });
    checker.expectSameAsDirect(6);
    expect(checker.spy).toHaveBeenCalledTimes(2);
  });

  test('reads an integer input both as integers and after a cast', () => {
    using checker = createChecker(
      ({ x, seeds }) => [
        tf.add(runFusedKernel('MiDropout', { x, seeds }, { rate: 0.5, seed: 0 }), tf.cast(seeds, 'float32')),
      ],
      (random) => ({
        x: tf.neg(drawTensor(random, [40])),
        seeds: tf.tensor1d([random.integer(1000)], 'int32'),
      }),
    );
    checker.expectSameAsDirect(5);
    expect(checker.spy).toHaveBeenCalledTimes(2);
  });

  test.each<[string, TensorFunction]>([
    ['an input', ({ x }) => [tf.cumsum(x)]],
    ['a computed tensor', ({ x }) => [tf.neg(tf.sin(tf.exp(x)))]],
    ['indices', ({ x }) => [tf.gather(x, tf.argMax(x, 0))]],
  ])('does not replay if an untuned kernel reads %s', (_, compute) => {
    using checker = createChecker(compute);
    checker.expectSameAsDirect(6);
    expect(checker.spy).toHaveBeenCalledTimes(6);
  });

  test('does not replay if an untuned kernel reads a variable', () => {
    const variable = tf.tidy(() => tf.variable(tf.ones([20])));
    using checker = createChecker(({ x }) => [tf.mul(x, tf.sin(variable))]);
    for (const _ of range(5)) {
      checker.expectSameAsDirect();
      tf.tidy(() =>
        updateStatistics([{ running: variable, batch: tf.ones([20]), oldWeight: 1, newWeight: 1 }]),
      );
    }
  });

  test('reads the current values of assigned and updated variables, including packed constant filters', () => {
    const random = new Random(2);
    const filter = tf.tidy(() => tf.variable(drawTensor(random, [20, 40])));
    const update = createReplayable(({ batch }) => {
      updateStatistics([{ running: filter, batch, oldWeight: 0.5, newWeight: 1 }]);
      return [];
    });
    using checker = createChecker(({ x }) => [
      runFusedKernel('MiConv', { x, filter }, { ...NO_WINDOW, relu: false, constantFilter: true }),
    ]);
    for (const round of range(5)) {
      checker.expectSameAsDirect(3);
      tf.tidy(() => {
        if (round === 0) filter.assign(drawTensor(random, [20, 40]));
        else update.run({ batch: drawTensor(random, [20, 40]) });
        const x = drawTensor(random, [6, 20]);
        const packed = runFusedKernel(
          'MiConv',
          { x, filter },
          { ...NO_WINDOW, relu: false, constantFilter: true },
        );
        expect(packed.arraySync()).toEqual(tf.matMul(x, filter).arraySync());
      });
    }
    update.dispose();
    expect(checker.spy.mock.calls.length).toBeLessThan(9);
  });

  test('records again after a change of options', async () => {
    using checker = createChecker(({ x }) => [tf.exp(x)]);
    checker.expectSameAsDirect(3);
    await useSimdBackend({ threads: 2 });
    checker.expectSameAsDirect(3);
    expect(checker.spy).toHaveBeenCalledTimes(3);
  });

  test('frees its memory when it is disposed or the function throws', () => {
    const { heapUsedBytes } = getHeapReport();
    {
      using checker = createChecker(({ x }) => [tf.mul(tf.exp(x), 2)]);
      checker.expectSameAsDirect(3);
      using failing = createChecker(({ x }) => [
        tf.mul(tf.exp(x), failing.spy.mock.calls.length < 2 ? 2 : tf.ones([7])),
      ]);
      expect(() => failing.expectSameAsDirect(2)).toThrow('broadcast');
    }
    expect(getHeapReport().heapUsedBytes).toBe(heapUsedBytes);
  });

  test('releases its memory when the heap is full', async () => {
    await useSimdBackend({ threads: 2 });
    using checker = createChecker(({ x }) => [tf.sum(tf.tile(x, [1000, 100]))]);
    checker.expectSameAsDirect(3);
    reserveHeapBytes(2 ** 32 - getHeapReport().heapUsedBytes - 2 ** 24);
    expect(tf.tidy(() => tf.max(tf.tile(tf.ones([100]), [100_000])).arraySync())).toBe(1);
    checker.expectSameAsDirect(3);
  });
});
