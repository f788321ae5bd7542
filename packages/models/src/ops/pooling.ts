import { hasFusedKernel, type PoolAttributes, runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { applyConvolution } from './convolution';
import { type KernelGradient, runDifferentiable } from './gradients';
import { padSpatialAxes } from './padding';

type Pair = [number, number];
type Triple = [number, number, number];

// Finite, because GPUs differ in their handling of infinities.
const MAX_POOL_PADDING_VALUE = -1e30;

const fusedMaxPool: KernelGradient<'MiMaxPool'> = {
  name: 'MiMaxPool',
  savedInputs: ['x'],
  savedOutputCount: 1,
  computeGradients: (dy, [x, y], attributes) => ({
    x: runFusedKernel('MiMaxPoolGrad', { dy, x, y }, attributes),
  }),
};

/** Computes the maximum of each window of `x`, which is [batch, ...spatialShape, channels]. */
export function applyMaxPool(x: tf.Tensor, attributes: PoolAttributes): tf.Tensor {
  if (hasFusedKernel(fusedMaxPool.name)) return runDifferentiable(fusedMaxPool, { x }, attributes);
  const { size, strides } = attributes;
  return tf.tidy(() => {
    const padded = padSpatialAxes(x, attributes, MAX_POOL_PADDING_VALUE);
    if (size.length === 3)
      return tf.maxPool3d(padded as tf.Tensor5D, size as Triple, strides as Triple, 'valid');
    if (size.length === 2) return tf.maxPool(padded as tf.Tensor4D, size as Pair, strides as Pair, 'valid');
    const image = tf.expandDims<tf.Tensor4D>(padded, 1);
    return tf.squeeze(tf.maxPool(image, [1, size[0]], [1, strides[0]], 'valid'), [1]);
  });
}

function computeGreatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : computeGreatestCommonDivisor(b, a % b);
}

/**
 * Computes the mean of each window along the time axis of `x`, which is [batch, time, channels]. It uses only kernels
 * that every backend tunes: a mean over disjoint blocks, then a convolution over the blocks if windows span several.
 */
export function applyAveragePool(x: tf.Tensor, size: number, stride: number): tf.Tensor {
  const [batchSize, length, channelCount] = x.shape as number[];
  const blockSize = computeGreatestCommonDivisor(size, stride);
  const blockCount = Math.floor(length / blockSize);
  return tf.tidy(() => {
    const cropped = length % blockSize === 0 ? x : tf.slice(x, [0, 0, 0], [-1, blockCount * blockSize, -1]);
    const blockMeans = tf.mean(tf.reshape(cropped, [batchSize, blockCount, blockSize, channelCount]), 2);
    if (size === stride) return blockMeans;
    const tapCount = size / blockSize;
    const weights = new Float32Array(tapCount * channelCount ** 2);
    for (let row = 0; row < tapCount * channelCount; row++)
      weights[row * channelCount + (row % channelCount)] = 1 / tapCount;
    const filter = tf.tensor(weights, [tapCount, channelCount, channelCount]);
    const attributes = {
      strides: [stride / blockSize],
      padBefore: [0],
      padAfter: [0],
      dilations: [1],
      relu: false,
    };
    return applyConvolution({ x: blockMeans, filter }, attributes);
  });
}
