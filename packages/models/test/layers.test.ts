import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  BatchNorm,
  Conv,
  Dropout,
  Gru,
  JoinFrames,
  LayerNorm,
  Lstm,
  MaxPool,
  SelfAttention,
  SplitFrames,
} from '../src';
import type { MiLayer } from '../src/layers/base';
import {
  BACKENDS,
  createRandomArray,
  expectFloatsClose,
  readPytorchArray,
  readPytorchArrays,
  toTensor,
  useBackend,
} from './support';

const applyInTraining = (layer: tf.layers.Layer, x: tf.Tensor) =>
  layer.apply(x, { training: true }) as tf.Tensor;

const pytorchCases: Record<string, () => MiLayer> = {
  causalConv: () => new Conv({ filters: 3, kernelSize: 3, dilations: 2, padding: 'causal' }),
  conv2d: () => new Conv({ filters: 3, kernelSize: 3, strides: 2 }),
  conv3d: () => new Conv({ filters: 3, kernelSize: 3, strides: [1, 2, 2] }),
  maxPool: () => new MaxPool({ size: 3, strides: 2, padding: 'same' }),
  batchNorm: () => new BatchNorm(),
  layerNorm: () => new LayerNorm(),
  lstm: () => new Lstm({ units: 4, bidirectional: true }),
  gru: () => new Gru({ units: 4, bidirectional: true }),
  lastLstm: () => new Lstm({ units: 4, bidirectional: true, output: 'last' }),
  attention: () => new SelfAttention({ heads: 2 }),
};

/** Creates a causal convolution of one channel whose taps are all 1. */
function createMovingSum(kernelSize: number, dilations: number): Conv {
  const layer = new Conv({ filters: 1, kernelSize, dilations, padding: 'causal', bias: false });
  layer.build([null, 5, 1]);
  layer.setWeights([tf.ones([kernelSize, 1, 1])]);
  return layer;
}

describe.each(BACKENDS)('layers on %s', (backend) => {
  beforeAll(() => useBackend(backend));

  test.each(Object.keys(pytorchCases))("%s matches PyTorch's output, gradients and statistics", (name) => {
    const layer = pytorchCases[name]();
    const readArray = (role: string) => readPytorchArray(name, role);
    const variables = new Map([['input', tf.variable(toTensor(readArray('input')))]]);
    const x = variables.get('input') as tf.Variable;
    layer.build(x.shape);
    for (const [key, array] of readPytorchArrays(`${name}/weight`)) {
      layer.getParameter(key).assign(toTensor(array));
      variables.set(key, layer.getParameter(key));
    }
    expect(variables.size).toBe(layer.trainableWeights.length + 1);

    const { grads } = tf.variableGrads(() => {
      const y = applyInTraining(layer, x);
      expect(y.shape).toEqual(readArray('output').shape);
      expectFloatsClose(y.dataSync(), readArray('output').data);
      return tf.sum(tf.mul(y, toTensor(readArray('probe'))));
    }, [...variables.values()]);
    for (const [key, variable] of variables)
      expectFloatsClose(grads[variable.name].dataSync(), readArray(`gradient/${key}`).data, 3e-5);
    for (const [key, { data }] of readPytorchArrays(`${name}/after`))
      expectFloatsClose(layer.getParameter(key).dataSync(), data);
  });

  test('a causal convolution depends only on earlier inputs', () => {
    const y = applyInTraining(createMovingSum(3, 1), tf.tensor([1, 2, 3, 4], [1, 4, 1]));
    expect([...y.dataSync()]).toEqual([1, 3, 6, 9]);
  });

  test.each([
    [32, 'causal'],
    [33, 'same'],
    [34, 'valid'],
  ] as const)(
    'a long filter of %i taps on one channel with %s padding equals its direct sum',
    (kernelSize, padding) => {
      const layer = new Conv({ filters: 2, kernelSize, padding, relu: true });
      const x = toTensor(createRandomArray([2, 45, 1]));
      const y = applyInTraining(layer, x);
      const { padBefore, padAfter } = layer.getAttributes(x.shape);
      const padded = tf.pad(x, [
        [0, 0],
        [...padBefore, ...padAfter],
        [0, 0],
      ]);
      const expected = tf.relu(
        tf.add(tf.conv1d(padded, layer.getParameter('weight'), 1, 'valid'), layer.getParameter('bias')),
      );
      expectFloatsClose(y.arraySync(), expected.arraySync());
    },
  );

  test('a dilated convolution has a gradient', () => {
    const layer = createMovingSum(2, 2);
    const weight = layer.getParameter('weight');
    const { grads } = tf.variableGrads(
      () => tf.sum(applyInTraining(layer, tf.tensor([1, 2, 3, 4, 5], [1, 5, 1]))),
      [weight],
    );
    expect([...grads[weight.name].dataSync()]).toEqual([6, 15]);
  });

  test('batch norm between SplitFrames and JoinFrames computes its statistics over batch and time', () => {
    const layers = [new SplitFrames({ inputShape: [2, 1] }), new BatchNorm(), new JoinFrames({ frames: 2 })];
    const y = applyInTraining(tf.sequential({ layers }), tf.tensor([0, 10, 0, 10], [2, 2, 1]));
    expectFloatsClose(y.dataSync(), [-1, 1, -1, 1]);
  });

  test('frozen batch norm uses its running statistics and does not update them', () => {
    const layer = new BatchNorm({ trainable: false });
    expectFloatsClose(applyInTraining(layer, tf.tensor([4, 6], [2, 1])).dataSync(), [4, 6], 1e-4);
    expect(layer.getWeights().map((weight) => weight.dataSync()[0])).toEqual([1, 0, 0, 1]);
  });

  test('dropout draws a new mask at each step, and the same masks for the same seed', () => {
    const drawMasks = (seed: number) => {
      const layer = new Dropout({ rate: 0.2, seed });
      return [0, 1].map(() => applyInTraining(layer, tf.ones([1, 4000])).dataSync());
    };
    const [first, second] = drawMasks(5);
    expect(second).not.toEqual(first);
    expect(drawMasks(5)).toEqual([first, second]);
    expect(drawMasks(6)[0]).not.toEqual(first);
    expect(new Set(first)).toEqual(new Set([0, 1.25]));
    expect(first.filter((value) => value === 0).length / 4000).toBeCloseTo(0.2, 1);
  });

  test('dropout is the identity outside training', () => {
    const x = createRandomArray([2, 9]);
    expect((new Dropout({ rate: 0.5 }).apply(toTensor(x)) as tf.Tensor).dataSync()).toEqual(x.data);
  });
});

test('layers throw for an unknown option and for an incompatible input shape', () => {
  const input = tf.input({ shape: [4, 6] });
  expect(() => new Conv({ filters: 2, kernel: 3 } as never)).toThrow(
    matchMiError('UNKNOWN_OPTION', 'kernel'),
  );
  expect(() => new Conv({ filters: 2, kernelSize: [3, 3] }).apply(input)).toThrow(
    matchMiError('SHAPE_MISMATCH', 'kernelSize'),
  );
  expect(() => new Conv({ filters: 2, kernelSize: 5, padding: 'valid' }).apply(input)).toThrow(
    matchMiError('SHAPE_MISMATCH', 'window'),
  );
  expect(() => new SelfAttention({ heads: 4 }).apply(input)).toThrow(
    matchMiError('SHAPE_MISMATCH', 'multiple of 4'),
  );
});
