import {
  type ConvAttributes,
  type ConvGradAttributes,
  type FusedInputs,
  hasFusedKernel,
  runFusedKernel,
} from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type KernelGradient, runDifferentiable } from './gradients';
import { padSpatialAxes } from './padding';

/** The attributes of {@link applyConvolution}. */
export interface ConvolutionAttributes extends ConvAttributes {
  dilations: number[];
  /** A hint that no trainable weight precedes `x`, so that its gradient is computed only on demand. */
  isFirstLayer?: boolean;
}

const FIR_BLOCK_SIZE = 8;

const fusedConvolution: KernelGradient<
  'MiConv',
  ConvolutionAttributes & Pick<ConvGradAttributes, 'biasGradient' | 'residual'>
> = {
  name: 'MiConv',
  savedInputs: ['x', 'filter'],
  savedOutputCount: 1,
  computeGradients(dy, [x, filter, y], attributes) {
    const inputs = { dy, x, filter, y: attributes.relu ? y : undefined };
    const runBackwardPass = (inputGradient: boolean) =>
      runFusedKernel('MiConvGrad', inputs, { ...attributes, inputGradient });
    const [dFilter, dBias, dx, dResidual] = runBackwardPass(!attributes.isFirstLayer);
    return {
      x: attributes.isFirstLayer ? () => runBackwardPass(true)[2] as tf.Tensor : dx,
      filter: dFilter,
      bias: dBias,
      residual: dResidual,
    };
  },
};

/** Inserts zeros between the taps, because stock convolutions have no gradient when dilated. */
function dilateFilter(filter: tf.Tensor, dilations: number[]): tf.Tensor {
  return dilations.reduce((dilated, dilation, axis) => {
    if (dilation === 1 || dilated.shape[axis] === 1) return dilated;
    const zeros = tf.zeros(dilated.shape.with(axis, dilation - 1));
    const taps = tf.split(dilated, dilated.shape[axis], axis);
    return tf.concat(
      taps.flatMap((tap, index) => (index === 0 ? [tap] : [zeros, tap])),
      axis,
    );
  }, filter);
}

function applyStockConvolution(x: tf.Tensor, filter: tf.Tensor, strides: number[]): tf.Tensor {
  switch (strides.length) {
    case 0:
      return tf.matMul(x, filter);
    case 1:
      return tf.conv1d(x as tf.Tensor3D, filter as tf.Tensor3D, strides[0], 'valid');
    case 2:
      return tf.conv2d(x as tf.Tensor4D, filter as tf.Tensor4D, strides as [number, number], 'valid');
    default:
      return tf.conv3d(x as tf.Tensor5D, filter as tf.Tensor5D, strides as [number, number, number], 'valid');
  }
}

/** Returns whether a convolution is a long FIR filter along the last spatial axis of one channel, as EEGNet's first is. */
function isLongFirFilter(
  { filter, residual }: FusedInputs<'MiConv'>,
  attributes: ConvolutionAttributes,
): boolean {
  const { strides, dilations, padBefore, padAfter } = attributes;
  const [tapCount = 0, channelCount] = filter.rank > 2 ? filter.shape.slice(-3) : [];
  return (
    channelCount === 1 &&
    tapCount >= 4 * FIR_BLOCK_SIZE &&
    filter.size === tapCount * (filter.shape.at(-1) as number) &&
    residual === undefined &&
    [...strides, ...dilations].every((step) => step === 1) &&
    [...padBefore.slice(0, -1), ...padAfter.slice(0, -1)].every((length) => length === 0)
  );
}

/**
 * Computes a long FIR filter as a convolution over blocks of samples with a block Toeplitz filter. That needs slightly
 * more multiplications, but the kernels are faster on `FIR_BLOCK_SIZE` input channels than on one.
 */
function applyBlockedFirFilter(
  { x, filter, bias }: FusedInputs<'MiConv'>,
  attributes: ConvolutionAttributes,
): tf.Tensor {
  const [tapCount, , filterCount] = filter.shape.slice(-3) as number[];
  const [length, padBefore, padAfter] = [x.shape.slice(0, -1), attributes.padBefore, attributes.padAfter].map(
    (values) => values[values.length - 1] as number,
  );
  const outputLength = padBefore + length + padAfter - tapCount + 1;
  const blockCount = Math.ceil(outputLength / FIR_BLOCK_SIZE);
  const blockTapCount = Math.ceil((tapCount - 1) / FIR_BLOCK_SIZE) + 1;
  const paddedLength = (blockCount + blockTapCount - 1) * FIR_BLOCK_SIZE;
  // Row (inputOffset, outputOffset) selects the tap inputOffset - outputOffset.
  const tapSelector = new Float32Array(blockTapCount * FIR_BLOCK_SIZE ** 2 * tapCount);
  for (let outputOffset = 0; outputOffset < FIR_BLOCK_SIZE; outputOffset++) {
    for (let tap = 0; tap < tapCount; tap++)
      tapSelector[((outputOffset + tap) * FIR_BLOCK_SIZE + outputOffset) * tapCount + tap] = 1;
  }
  return tf.tidy(() => {
    const padded = tf.pad(tf.reshape(x, [-1, length]), [
      [0, 0],
      [padBefore, paddedLength - padBefore - length],
    ]);
    const toeplitz = tf.matMul(
      tf.tensor(tapSelector, [tapSelector.length / tapCount, tapCount]),
      tf.reshape(filter, [tapCount, -1]),
    );
    const blocks = applyConvolution(
      {
        x: tf.reshape(padded, [padded.shape[0], -1, FIR_BLOCK_SIZE]),
        filter: tf.reshape(toeplitz, [blockTapCount, FIR_BLOCK_SIZE, -1]),
        bias: bias && tf.concat(Array(FIR_BLOCK_SIZE).fill(bias)),
      },
      { ...attributes, strides: [1], dilations: [1], padBefore: [0], padAfter: [0], constantFilter: false },
    );
    const rows = tf.slice(
      tf.reshape(blocks, [padded.shape[0], -1]),
      [0, 0],
      [-1, outputLength * filterCount],
    );
    return tf.reshape(rows, [...x.shape.slice(0, -2), outputLength, filterCount]);
  });
}

/**
 * Computes relu(conv(x, filter) + bias + residual) on zero to three spatial axes.
 *
 * @param inputs `x` is [batch, ...spatialShape, in] and `filter` [...kernelShape, in, out].
 */
export function applyConvolution(
  inputs: FusedInputs<'MiConv'>,
  attributes: ConvolutionAttributes,
): tf.Tensor {
  const { x, filter, bias, residual } = inputs;
  if (isLongFirFilter(inputs, attributes)) return applyBlockedFirFilter(inputs, attributes);
  if (hasFusedKernel(fusedConvolution.name))
    return runDifferentiable(fusedConvolution, inputs, {
      ...attributes,
      biasGradient: bias !== undefined,
      residual: residual !== undefined,
    });
  return tf.tidy(() => {
    const dilatedFilter = dilateFilter(filter, attributes.dilations);
    let y = applyStockConvolution(padSpatialAxes(x, attributes), dilatedFilter, attributes.strides);
    if (bias) y = tf.add(y, bias);
    if (residual) y = tf.add(y, residual);
    return attributes.relu ? tf.relu(y) : y;
  });
}

const NO_SPATIAL_AXES = { strides: [], padBefore: [], padAfter: [], dilations: [] };

/** Computes relu(x · filter + bias) over the last axis of `x`. `filter` is [in, out]; the ReLU is off by default. */
export function applyLinear(
  x: tf.Tensor,
  filter: tf.Tensor,
  bias?: tf.Tensor,
  options?: Partial<ConvolutionAttributes>,
): tf.Tensor {
  const attributes = { ...NO_SPATIAL_AXES, relu: false, ...options };
  if (x.rank === 2) return applyConvolution({ x, filter, bias }, attributes);
  const [inputSize, outputSize] = filter.shape as [number, number];
  return tf.tidy(() => {
    const rows = applyConvolution({ x: tf.reshape(x, [-1, inputSize]), filter, bias }, attributes);
    return tf.reshape(rows, x.shape.with(-1, outputSize));
  });
}
