import { Random, range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { describe, test } from 'vitest';
import {
  computeValueAndGradients,
  drawInteger,
  drawItem,
  drawShape,
  drawTensor,
  expectAgreementWithCpu,
} from './support';

type StockCase = (random: Random, isLarge: boolean) => tf.Tensor | tf.Tensor[];

const drawAnyShape = (random: Random, isLarge: boolean, minRank = 0) =>
  isLarge
    ? [drawInteger(random, 40, 50), drawInteger(random, 30, 40), drawInteger(random, 37, 45)]
    : drawShape(random, drawInteger(random, minRank, 4));

const drawBroadcastableShape = (random: Random, shape: number[]) =>
  shape.slice(random.integer(shape.length + 1)).map((size) => drawItem(random, [1, size, size]));

const unaryOperations = {
  abs: tf.abs,
  ceil: tf.ceil,
  elu: tf.elu,
  erf: tf.erf,
  exp: tf.exp,
  floor: tf.floor,
  log: tf.log,
  neg: tf.neg,
  reciprocal: tf.reciprocal,
  relu: tf.relu,
  relu6: tf.relu6,
  rsqrt: tf.rsqrt,
  sigmoid: tf.sigmoid,
  sqrt: tf.sqrt,
  square: tf.square,
  tanh: tf.tanh,
  onesLike: tf.onesLike,
  zerosLike: tf.zerosLike,
  clipByValue: (x) => tf.clipByValue(x, -0.5, 2),
  leakyRelu: (x) => tf.leakyRelu(x, 0.1),
  step: (x) => tf.step(x, 0.25),
};

const binaryOperations = {
  add: tf.add,
  sub: tf.sub,
  mul: tf.mul,
  div: tf.div,
  maximum: tf.maximum,
  minimum: tf.minimum,
  squaredDifference: tf.squaredDifference,
};

function drawConvolution(random: Random, isLarge: boolean, spatialRank: number) {
  const filterSizes = drawShape(random, spatialRank, 3);
  const inputSizes = filterSizes.map(
    (count) => count + drawInteger(random, 0, isLarge ? 7 - spatialRank : 4),
  );
  const [batchSize, inputChannelCount, outputChannelCount] = isLarge
    ? [3, drawInteger(random, 9, 12), drawInteger(random, 17, 20)]
    : drawShape(random, 3, 5);
  const inputs = [
    drawTensor(random, [batchSize, ...inputSizes, inputChannelCount]),
    drawTensor(random, [...filterSizes, inputChannelCount, outputChannelCount]),
  ];
  return {
    inputs,
    strides: drawShape(random, spatialRank, isLarge ? 1 : 3) as any,
    pad: drawItem(random, ['same', 'valid'] as const),
  };
}

function drawPooling(random: Random, isLarge: boolean, spatialRank: number) {
  const size = drawShape(random, spatialRank, 3) as any;
  const shape = [
    isLarge ? 5 : 2,
    ...size.map((count) => count + drawInteger(random, isLarge ? 6 : 0, 7)),
    drawInteger(random, 1, 9),
  ];
  // Rounding creates ties, whose gradient must go to the same input as on cpu.
  return {
    x: tf.round(tf.mul(drawTensor(random, shape), 3)),
    size,
    strides: drawShape(random, spatialRank, 3) as any,
  };
}

const cases: Record<string, StockCase> = {
  'unary operations and their gradients': (random, isLarge) => {
    const x = tf.mul(drawTensor(random, drawAnyShape(random, isLarge)), 7);
    return Object.values(unaryOperations).flatMap((operation) =>
      isLarge ? operation(x) : computeValueAndGradients(operation, [x]),
    );
  },
  'unary operations on extreme values': () => {
    const x = tf.tensor([Number.NaN, -Infinity, -200, -1e-30, 0, 1e-30, 200, Infinity]);
    return Object.entries(unaryOperations).flatMap(([name, operation]) =>
      name === 'leakyRelu' ? [] : operation(x),
    );
  },
  'binary operations with broadcasting': (random, isLarge) => {
    const shape = drawAnyShape(random, isLarge);
    const inputs = [
      drawTensor(random, isLarge ? shape : drawBroadcastableShape(random, shape)),
      drawTensor(random, drawBroadcastableShape(random, shape)),
    ];
    return [
      ...Object.values(binaryOperations).map((operation) => operation(inputs[0], inputs[1])),
      ...computeValueAndGradients(tf.mul, inputs),
    ];
  },
  'comparisons, select, prelu and addN': (random, isLarge) => {
    const shape = drawAnyShape(random, isLarge, 1);
    const [a, b] = [shape, drawBroadcastableShape(random, shape)].map((sizes) =>
      tf.round(tf.mul(drawTensor(random, sizes), 2)),
    );
    const comparisons = [tf.equal, tf.notEqual, tf.greater, tf.greaterEqual, tf.less, tf.lessEqual].map(
      (operation) => operation(a, b),
    );
    const conjunction = tf.logicalAnd(comparisons[1], comparisons[3]);
    return [
      ...comparisons,
      conjunction,
      tf.cast(conjunction, 'float32'),
      tf.cast(conjunction, 'int32'),
      tf.any(conjunction),
      tf.where(conjunction, a, b),
      tf.prelu(a, b),
      tf.addN([a, a, a]),
    ];
  },
  reductions: (random, isLarge) => {
    const x = drawTensor(random, drawAnyShape(random, isLarge));
    const axes = range(x.rank).filter(() => random.uniform() < 0.5);
    return [tf.sum, tf.mean, tf.max, tf.min].flatMap((operation) => [
      operation(x, axes),
      operation(x, axes, true),
      operation(x),
      ...(x.rank > 1 ? [operation(tf.reshape(x, [-1, x.shape[1]]), 0)] : []),
    ]);
  },
  softmax: (random, isLarge) =>
    computeValueAndGradients(
      (x) => tf.softmax(tf.mul(x, 30)),
      [drawTensor(random, drawAnyShape(random, isLarge, 1))],
    ),
  'transpose, reverse and tile': (random, isLarge) => {
    const x = drawTensor(random, drawAnyShape(random, isLarge, 1));
    const permutation = range(x.rank)
      .map((axis) => [random.uniform(), axis])
      .sort(([a], [b]) => a - b)
      .map(([, axis]) => axis);
    return [
      tf.transpose(x, permutation),
      tf.transpose(x),
      tf.reverse(x, permutation.slice(1)),
      tf.tile(x, drawShape(random, x.rank, isLarge ? 1 : 3)),
    ];
  },
  'slices and padding': (random, isLarge) => {
    const x = drawTensor(random, drawAnyShape(random, isLarge, 1));
    const begin = x.shape.map((size) => random.integer(Math.min(size, 4)));
    const steps = x.shape.map(() => drawItem(random, [1, 2, -1, -2]));
    return [
      ...computeValueAndGradients((input) => tf.slice(input, begin), [x]),
      tf.pad(
        x,
        x.shape.map(() => [random.integer(3), random.integer(3)]),
        4,
      ),
      tf.stridedSlice(x, begin, x.shape, steps, 0, 2 ** x.rank - 1),
      tf.stridedSlice(x, [0, 0], [0, 1], [1, 1], 0, 0, 0, 1, 2),
    ];
  },
  'concat, split, stack and unstack': (random, isLarge) => {
    const x = drawTensor(random, drawAnyShape(random, isLarge, 1));
    const axis = random.integer(x.rank);
    const concatenated = tf.concat([x, drawTensor(random, x.shape.with(axis, 3))], axis);
    return [
      concatenated,
      ...tf.split(concatenated, [2, -1], axis),
      tf.stack([x, tf.neg(x)], axis),
      ...tf.unstack(x, axis - x.rank),
    ];
  },
  'gathering, segment sums and powers': (random, isLarge) => {
    const x = drawTensor(random, isLarge ? [9, 80, 70] : drawAnyShape(random, false, 1));
    const axis = isLarge ? 0 : random.integer(x.rank);
    const drawIndices = (count: number, limit: number) =>
      tf.tensor1d(
        range(count).map(() => random.integer(limit)),
        'int32',
      );
    const gatherIndices = drawIndices(10, x.shape[axis]);
    return [
      tf.gather(x, tf.reshape(gatherIndices, [2, 5]), axis),
      tf.unsortedSegmentSum(x, drawIndices(x.shape[0], 4), 3),
      ...(isLarge ? [] : computeValueAndGradients((input) => tf.gather(input, gatherIndices, axis), [x])),
      ...[2, 3, 4].map((exponent) => tf.pow(x, exponent)),
    ];
  },
  'matrix products': (random, isLarge) => {
    const [m, n, k] = isLarge
      ? drawItem(random, [
          [300, 70, 40],
          [5, 33, 4000],
          [40, 270, 270],
        ])
      : drawShape(random, 3, 37);
    const batchShape = isLarge ? [] : drawShape(random, random.integer(3), 3);
    return [false, true].flatMap((transposeA) =>
      [false, true].map((transposeB) => {
        const a = drawTensor(random, [
          ...drawBroadcastableShape(random, batchShape),
          ...(transposeA ? [k, m] : [m, k]),
        ]);
        return tf.matMul(
          a,
          drawTensor(random, [
            ...drawBroadcastableShape(random, batchShape),
            ...(transposeB ? [n, k] : [k, n]),
          ]),
          transposeA,
          transposeB,
        );
      }),
    );
  },
  'fused products and convolutions': (random, isLarge) => {
    const { inputs, strides, pad } = drawConvolution(random, isLarge, 2);
    const [x, filter] = inputs as tf.Tensor4D[];
    const outputChannelCount = filter.shape[3];
    const activation = drawItem(random, [
      'linear',
      'relu',
      'relu6',
      'elu',
      'sigmoid',
      'leakyrelu',
      'prelu',
    ] as const);
    const activationOptions = {
      activation,
      bias: drawTensor(random, drawItem(random, [[outputChannelCount], []])),
      preluActivationWeights: drawTensor(random, [outputChannelCount]),
      leakyreluAlpha: 0.3,
    };
    return [
      tf.fused.conv2d({ x, filter, strides, pad, ...activationOptions }),
      tf.fused.conv2d({
        x: tf.transpose(x, [0, 3, 1, 2]),
        filter,
        strides,
        pad,
        dataFormat: 'NCHW',
        ...activationOptions,
      }),
      tf.fused.matMul({
        a: drawTensor(random, [5, 7]),
        b: drawTensor(random, [7, outputChannelCount]),
        ...activationOptions,
      }),
    ];
  },
  '1-D convolution and its gradients': (random, isLarge) => {
    const { inputs, strides, pad } = drawConvolution(random, isLarge, 1);
    return computeValueAndGradients((x, filter) => tf.conv1d(x, filter, strides[0], pad), inputs);
  },
  '2-D convolution and its gradients': (random, isLarge) => {
    const { inputs, strides, pad } = drawConvolution(random, isLarge, 2);
    return [
      ...computeValueAndGradients((x, filter) => tf.conv2d(x, filter, strides, pad), inputs),
      ...computeValueAndGradients((x, filter) => tf.conv2d(x, filter, strides, 2), inputs),
      tf.conv2d(inputs[0] as any, inputs[1] as any, 1, 'same', 'NHWC', drawShape(random, 2, 3) as any),
    ];
  },
  'depthwise and transposed convolution': (random, isLarge) => {
    const { inputs, strides, pad } = drawConvolution(random, isLarge, 2);
    const [x, filter] = inputs as tf.Tensor4D[];
    const singleFilter = tf.slice(filter, 0, [-1, -1, -1, 1]);
    return [
      ...computeValueAndGradients(
        (input, weights) => tf.depthwiseConv2d(input, weights, strides, pad),
        [x, singleFilter],
      ),
      ...computeValueAndGradients(
        (input, weights) => tf.depthwiseConv2d(input, weights, strides, pad),
        [x, filter],
      ),
      tf.fused.depthwiseConv2d({
        x,
        filter: singleFilter,
        strides: 1,
        pad: 'same',
        dilations: 2,
        bias: drawTensor(random, [x.shape[3]]),
        activation: 'relu6',
      }),
      tf.conv2dTranspose(tf.conv2d(x, filter, strides, pad), filter, x.shape, strides, pad),
    ];
  },
  '3-D convolution and its gradients': (random, isLarge) => {
    const { inputs, strides, pad } = drawConvolution(random, isLarge, 3);
    return [
      ...computeValueAndGradients((x, filter) => tf.conv3d(x, filter, strides, pad), inputs),
      tf.conv3d(inputs[0] as any, inputs[1] as any, 1, 'same', 'NDHWC', drawShape(random, 3, 2) as any),
    ];
  },
  '2-D pooling and its gradients': (random, isLarge) => {
    const { x, size, strides } = drawPooling(random, isLarge, 2);
    return [
      ...computeValueAndGradients((input) => tf.maxPool(input, size, strides, 'same'), [x]),
      ...computeValueAndGradients((input) => tf.avgPool(input, size, strides, 'valid'), [x]),
      tf.avgPool(x as any, size, strides, 'same'),
    ];
  },
  '3-D pooling and its gradients': (random) => {
    const { x, size, strides } = drawPooling(random, false, 3);
    return [
      // On cpu this gradient takes the last of equal maxima, and is wrong unless the window's height is its width.
      ...computeValueAndGradients(
        (input) => tf.maxPool3d(input, size.with(1, size[2]), strides, 'same'),
        [drawTensor(random, x.shape)],
      ),
      ...computeValueAndGradients((input) => tf.avgPool3d(input, size, strides, 'valid'), [x]),
    ];
  },
  'batch norm and its gradients': (random, isLarge) => {
    const x = drawTensor(random, drawAnyShape(random, isLarge, 2));
    const [mean, rawVariance, offset, scale] = range(4).map(() => drawTensor(random, x.shape.slice(-1)));
    const variance = tf.add(tf.abs(rawVariance), 0.1);
    return [
      ...computeValueAndGradients(
        (...inputs) => tf.batchNorm(inputs[0], inputs[1], inputs[2], inputs[3], inputs[4], 0.01),
        [x, mean, variance, offset, scale],
      ),
      tf.batchNorm(x, tf.mean(x), tf.scalar(2)),
    ];
  },
  'untuned kernels between tuned ones': (random) => {
    const x = tf.exp(drawTensor(random, [4, 8]));
    const spectrum = tf.spectral.rfft(x);
    const rows = tf.gather(x, tf.argMax(tf.slice(x, 0, [4, 4]), 1));
    const largeInteger = tf.tensor([2 ** 24 + 1], [1], 'int32');
    return [
      tf.abs(spectrum),
      tf.neg(tf.real(spectrum)),
      tf.add(tf.cumsum(rows), x),
      tf.mul(largeInteger, 0.5),
      tf.sub(largeInteger, tf.tensor([2 ** 24], [1], 'int32')),
      tf.sum(tf.zeros([0, 3]), 0),
    ];
  },
};

describe('stock kernels', () => {
  test.each(Object.entries(cases))('%s match cpu', async (_, program) => {
    await expectAgreementWithCpu(range(10).map((seed) => () => program(new Random(seed), seed === 0)));
  });
});
