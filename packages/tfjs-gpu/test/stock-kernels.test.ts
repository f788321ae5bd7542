import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { kernels } from '../src/kernels';
import { expectBackendsToAgree, hasTestAdapter, type Sampler, useTestBackend } from './support';

type Compute = (sampler: Sampler) => tf.Tensor | tf.Tensor[];

const drawInput = (sampler: Sampler, rank = sampler.drawInteger(0, 3)) =>
  sampler.drawTensor(sampler.drawShape(rank));
const applyUnary =
  (operation: (x: tf.Tensor) => tf.Tensor | tf.Tensor[]): Compute =>
  (sampler) =>
    operation(drawInput(sampler));
const applyToPositive = (operation: (x: tf.Tensor) => tf.Tensor) =>
  applyUnary((x) => operation(tf.add(tf.abs(x), 0.1)));

function applyBinary(operation: (a: tf.Tensor, b: tf.Tensor) => tf.Tensor): Compute {
  return (sampler) => {
    const shape = sampler.drawShape(3);
    const drawBroadcast = () =>
      sampler.drawTensor(
        shape.slice(sampler.drawInteger(0, 1)).map((size) => (sampler.drawInteger(0, 3) ? size : 1)),
      );
    return operation(drawBroadcast(), drawBroadcast());
  };
}

const applyComparison = (operation: typeof tf.less) =>
  applyBinary((a, b) => operation(tf.floor(a), tf.floor(b)));
const applyLogical = (operation: typeof tf.logicalOr) =>
  applyBinary((a, b) => operation(tf.less(a, 0), tf.less(b, 0)));

function applyAlongAxis(
  operation: (x: tf.Tensor, axis: number, sampler: Sampler) => tf.Tensor | tf.Tensor[],
): Compute {
  return (sampler) => operation(drawInput(sampler, 3), sampler.drawInteger(-3, 2), sampler);
}

function applyReduction(operation: typeof tf.sum): Compute {
  return applyAlongAxis((x, axis, sampler) => [
    operation(x),
    operation(x, axis, true),
    operation(x, [0, 2]),
    operation(tf.add(sampler.drawTensor([5000, sampler.drawInteger(1, 5)]), 1), 0),
  ]);
}

const CASES: Record<string, Compute> = {
  Abs: applyUnary(tf.abs),
  Add: applyBinary(tf.add),
  AddN: applyUnary((x) => tf.addN([x, x, tf.square(x)])),
  BatchMatMul(sampler) {
    const [batchSize, rowCount, columnCount, innerCount] = sampler.drawShape(4);
    const [transposeA, transposeB] = [0, 1].map(() => sampler.drawInteger(0, 1) === 1);
    const a = sampler.drawTensor([
      batchSize,
      ...(transposeA ? [innerCount, rowCount] : [rowCount, innerCount]),
    ]);
    const matrixShape = transposeB ? [columnCount, innerCount] : [innerCount, columnCount];
    return [[batchSize], []].map((batch) =>
      tf.matMul(a, sampler.drawTensor([...batch, ...matrixShape]), transposeA, transposeB),
    );
  },
  Cast: applyUnary((x) => [tf.cast(tf.mul(x, 3), 'int32'), tf.cast(tf.cast(tf.relu(x), 'bool'), 'float32')]),
  ClipByValue: applyUnary((x) => [tf.clipByValue(x, -0.5, 0.3), tf.clipByValue(x, 0, Infinity)]),
  Concat: applyAlongAxis((x, axis, sampler) =>
    tf.concat([x, sampler.drawTensor(x.shape.with(axis, 3)), x], axis),
  ),
  Elu: applyUnary(tf.elu),
  EluGrad: applyUnary(tf.grad(tf.elu)),
  Equal: applyComparison(tf.equal),
  Exp: applyUnary(tf.exp),
  ExpandDims: applyAlongAxis((x, axis) => tf.expandDims(x, axis)),
  Fill: (sampler) => [tf.fill(sampler.drawShape(2), 1.5), tf.fill([3], -7, 'int32'), tf.fill([0, 2], 1)],
  Floor: applyUnary(tf.floor),
  Greater: applyComparison(tf.greater),
  GreaterEqual: applyComparison(tf.greaterEqual),
  Identity: applyUnary(tf.clone),
  Less: applyComparison(tf.less),
  LessEqual: applyComparison(tf.lessEqual),
  Log: applyToPositive(tf.log),
  LogicalAnd: applyLogical(tf.logicalAnd),
  LogicalNot: applyUnary((x) => tf.logicalNot(tf.less(x, 0))),
  LogicalOr: applyLogical(tf.logicalOr),
  Max: applyReduction(tf.max),
  Maximum: applyBinary(tf.maximum),
  Mean: applyReduction(tf.mean),
  Min: applyReduction(tf.min),
  Minimum: applyBinary(tf.minimum),
  Multiply: applyBinary(tf.mul),
  Neg: applyUnary(tf.neg),
  NotEqual: applyComparison(tf.notEqual),
  OnesLike: applyUnary(tf.onesLike),
  Pack: applyAlongAxis((x, axis) => tf.stack([x, tf.neg(x)], axis)),
  PadV2: (sampler) =>
    tf.pad(
      drawInput(sampler, 3),
      [0, 1, 2].map(() => [sampler.drawInteger(0, 4), sampler.drawInteger(0, 2)]),
      -2,
    ),
  RealDiv: applyBinary(tf.div),
  Reciprocal: applyUnary(tf.reciprocal),
  Relu: applyUnary(tf.relu),
  Reshape: applyUnary((x) => tf.reshape(x, [-1, 1])),
  Rsqrt: applyToPositive(tf.rsqrt),
  Select: applyBinary((a, b) => tf.where(tf.less(a, b), a, b)),
  Sigmoid: applyUnary((x) => [tf.sigmoid(x), tf.sigmoid(tf.tensor([-200, 200]))]),
  Slice: (sampler) => {
    const x = drawInput(sampler, 3);
    return tf.slice(
      x,
      x.shape.map((size) => sampler.drawInteger(0, size - 1)),
    );
  },
  Softmax: (sampler) => tf.softmax(tf.add(tf.floor(drawInput(sampler, 3)), 1000)),
  SplitV: applyAlongAxis((x, axis) => tf.split(tf.concat([x, x], axis), [1, -1], axis)),
  Sqrt: applyToPositive(tf.sqrt),
  Square: applyUnary(tf.square),
  SquaredDifference: applyBinary(tf.squaredDifference),
  Step: applyUnary((x) => tf.step(x, 0.2)),
  Sub: applyBinary(tf.sub),
  Sum: applyReduction(tf.sum),
  Tanh: applyUnary((x) => [tf.tanh(x), tf.tanh(tf.tensor([-200, 200]))]),
  Tile: (sampler) => tf.tile(drawInput(sampler, 2), sampler.drawShape(2)),
  Transpose: (sampler) => tf.transpose(drawInput(sampler, 4), [2, 0, 3, 1]),
  Unpack: applyAlongAxis((x, axis) => tf.unstack(x, axis)),
  ZerosLike: applyUnary(tf.zerosLike),
};

describe.skipIf(!hasTestAdapter)('kernels that replace stock ones', () => {
  beforeAll(useTestBackend);

  test('every kernel has a test case', () => {
    expect(Object.keys(CASES)).toEqual(
      Object.keys(kernels)
        .filter((name) => !name.startsWith('Mi') || name.startsWith('Min'))
        .sort(),
    );
  });

  // Vulkan allows `exp` and `log` errors of this size, and SwiftShader has them.
  test.each(Object.entries(CASES))('%s agrees with the CPU backend on random shapes', async (_, compute) => {
    for (const seed of [1, 2, 3, 4, 5]) await expectBackendsToAgree(compute, { seed, tolerance: 1e-4 });
  });

  test('a grid of over 65,535 workgroups covers every element', () =>
    expectBackendsToAgree(() => tf.min(tf.fill([65_537 * 256 + 1], 3))));
});

describe.skipIf(!hasTestAdapter)('kernels of the stock backend', () => {
  beforeAll(useTestBackend);

  test('read and return tensors of this backend', () =>
    expectBackendsToAgree((sampler) => {
      const x = tf.neg(sampler.drawTensor([5, 6]));
      const { values, indices } = tf.topk(x, 2);
      return [
        tf.exp(tf.cumsum(x, 1)),
        tf.gather(x, tf.argMax(x, 0)),
        values,
        indices,
        tf.add(indices, indices),
      ];
    }));

  test('apply negative padding as a crop', async () => {
    expect(await tf.pad(tf.tensor([1, 2, 3]), [[-1, 1]]).array()).toEqual([2, 3, 0]);
  });

  test('return results that they compute on the host', () =>
    expectBackendsToAgree(() => tf.neg(tf.range(0, 5))));
});
