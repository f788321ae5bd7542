// The fused kernels' formulas in stock operations, whose gradients TensorFlow.js derives.
import { range } from '@mi/core';
import {
  hashIndex,
  type PoolAttributes,
  type SampleClipsAttributes,
  type WindowAttributes,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';

function padSpatialAxes(x: tf.Tensor, { padBefore, padAfter }: WindowAttributes, value = 0): tf.Tensor {
  return tf.pad(
    x,
    [[0, 0], ...padBefore.map((before, axis) => [before, padAfter[axis]]), [0, 0]] as any,
    value,
  );
}

/** Returns, for each tap in row-major order, the input values that it reads, as [batch, ...outputSizes, channels]. */
function listTapInputs(
  padded: tf.Tensor,
  filterSizes: number[],
  { strides, dilations }: WindowAttributes,
): tf.Tensor[] {
  return filterSizes.reduce(
    (views, filterSize, axis) => {
      const dilation = dilations?.[axis] ?? 1;
      const outputSize =
        Math.floor((padded.shape[axis + 1]! - (filterSize - 1) * dilation - 1) / strides[axis]) + 1;
      const getIndices = (tap: number) =>
        tf.tensor1d(
          range(outputSize).map((index) => index * strides[axis] + tap * dilation),
          'int32',
        );
      return views.flatMap((view) =>
        range(filterSize).map((tap) => gatherAxis(view, getIndices(tap), axis + 1)),
      );
    },
    [padded],
  );
}

/** A gather as a product with a one-hot matrix, since the stock gradient of a gather is slow. */
function gatherAxis(x: tf.Tensor, indices: tf.Tensor1D, axis: number): tf.Tensor {
  const axisSize = x.shape[axis]!;
  const selection = tf.cast(
    tf.equal(tf.expandDims(indices, 1), tf.range(0, axisSize, 1, 'int32')),
    'float32',
  );
  const permutation = range(x.rank).with(0, axis).with(axis, 0);
  const moved = tf.transpose(x, permutation);
  const selected = tf.matMul(selection, tf.reshape(moved, [axisSize, -1]));
  return tf.transpose(tf.reshape(selected, moved.shape.with(0, indices.size)), permutation);
}

export function convolve(x: tf.Tensor, filter: tf.Tensor, window: WindowAttributes): tf.Tensor {
  const outputChannelCount = filter.shape.at(-1)!;
  const patches = tf.concat(
    listTapInputs(padSpatialAxes(x, window), filter.shape.slice(0, -2) as number[], window),
    -1,
  );
  const patchLength = filter.size / outputChannelCount;
  const y = tf.matMul(
    tf.reshape(patches, [-1, patchLength]),
    tf.reshape(filter, [patchLength, outputChannelCount]),
  );
  return tf.reshape(y, patches.shape.with(-1, outputChannelCount));
}

/** Inputs must be above -10, and differ within a window. */
export function poolMaxima(x: tf.Tensor, attributes: PoolAttributes): tf.Tensor {
  return listTapInputs(padSpatialAxes(x, attributes, -10), attributes.size, attributes).reduce((a, b) =>
    tf.maximum(a, b),
  );
}

/** Returns the mean and the biased variance over `axes`. */
export function computeMoments(x: tf.Tensor, axes: number[]): tf.Tensor[] {
  const mean = tf.mean(x, axes, true);
  return [mean, tf.mean(tf.square(tf.sub(x, mean)), axes, true)];
}

export function normalize(
  x: tf.Tensor,
  [mean, variance]: tf.Tensor[],
  scale: tf.Tensor,
  offset: tf.Tensor,
  epsilon: number,
): tf.Tensor {
  return tf.add(tf.mul(tf.div(tf.sub(x, mean), tf.sqrt(tf.add(variance, epsilon))), scale), offset);
}

type State = [hidden: tf.Tensor, cell: tf.Tensor];

function scanSteps(
  gates: tf.Tensor,
  unitCount: number,
  reverse: boolean,
  advance: (input: tf.Tensor, state: State) => State,
): tf.Tensor {
  const [batchSize, stepCount] = gates.shape as number[];
  let state: State = [tf.zeros([batchSize, unitCount]), tf.zeros([batchSize, unitCount])];
  const outputs: tf.Tensor[] = [];
  for (const step of reverse ? range(stepCount).reverse() : range(stepCount)) {
    state = advance(tf.reshape(tf.slice(gates, [0, step], [-1, 1]), [batchSize, -1]), state);
    outputs[step] = state[0];
  }
  return tf.stack(outputs, 1);
}

export function runLstm(gates: tf.Tensor, recurrent: tf.Tensor, reverse: boolean): tf.Tensor {
  return scanSteps(gates, recurrent.shape[0], reverse, (inputGates, [hidden, cell]) => {
    const [input, forget, candidate, output] = tf.split(
      tf.add(inputGates, tf.matMul(hidden, recurrent)),
      4,
      1,
    );
    const nextCell = tf.add(tf.mul(tf.sigmoid(forget), cell), tf.mul(tf.sigmoid(input), tf.tanh(candidate)));
    return [tf.mul(tf.sigmoid(output), tf.tanh(nextCell)), nextCell];
  });
}

export function runGru(gates: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor, reverse: boolean): tf.Tensor {
  return scanSteps(gates, recurrent.shape[0], reverse, (inputGates, [hidden, cell]) => {
    const fromInput = tf.split(inputGates, 3, 1);
    const fromHidden = tf.split(tf.add(tf.matMul(hidden, recurrent), bias), 3, 1);
    const [reset, update] = [0, 1].map((gate) => tf.sigmoid(tf.add(fromInput[gate], fromHidden[gate])));
    const candidate = tf.tanh(tf.add(fromInput[2], tf.mul(reset, fromHidden[2])));
    return [tf.add(tf.mul(tf.sub(1, update), candidate), tf.mul(update, hidden)), cell];
  });
}

export function computeAttention(
  query: tf.Tensor,
  key: tf.Tensor,
  value: tf.Tensor,
  headCount: number,
): tf.Tensor {
  const headSize = query.shape[2]! / headCount;
  const heads = range(headCount).map((head) => {
    const [q, k, v] = [query, key, value].map((x) =>
      tf.slice(x, [0, 0, head * headSize], [-1, -1, headSize]),
    );
    return tf.matMul(tf.softmax(tf.div(tf.matMul(q, k, false, true), Math.sqrt(headSize))), v);
  });
  return tf.concat(heads, 2);
}

export function applyDropout(x: tf.Tensor, rate: number, seed: number): tf.Tensor {
  const factors = range(x.size).map((index) =>
    hashIndex(index, seed) < Math.floor(rate * 2 ** 24) ? 0 : 1 / (1 - rate),
  );
  return tf.mul(x, tf.tensor(factors, x.shape));
}

/** Warps one frame of RGB bytes with one row of `transforms`. */
export function sampleFrame(
  bytes: Uint8Array,
  [a, b, c, d, e, f, gain, offset]: number[],
  { size, mean, deviation }: SampleClipsAttributes,
): number[] {
  const center = (size - 1) / 2;
  const clampIndex = (index: number) => Math.min(Math.max(index, 0), size - 1);
  return range(3 * size * size).map((index) => {
    const [color, u, v] = [
      index % 3,
      (Math.floor(index / 3) % size) - center,
      Math.floor(index / 3 / size) - center,
    ];
    const [x, y] = [a * u + b * v + c * size + center, d * u + e * v + f * size + center].map(clampIndex);
    let sample = 0;
    for (let pixel = 0; pixel < size * size; pixel++) {
      const weight =
        Math.max(0, 1 - Math.abs(x - (pixel % size))) *
        Math.max(0, 1 - Math.abs(y - Math.floor(pixel / size)));
      sample += weight * bytes[3 * pixel + color];
    }
    return (Math.min(Math.max(gain * sample + offset, 0), 255) / 255 - mean[color]) / deviation[color];
  });
}
