import { MiError } from '@mi/core';

/** A sliding window over `[batch, ...spatialShape, channels]`. Each array has one entry per spatial axis. */
export interface WindowAttributes {
  strides: number[];
  padBefore: number[];
  padAfter: number[];
  /** Distance between filter taps; 1 on every axis by default. */
  dilations?: number[];
}

/** One spatial axis. Output `o` reads input `o * stride - padBefore + tap * dilation` for each `tap < filterSize`. */
export interface WindowAxis {
  inputSize: number;
  outputSize: number;
  filterSize: number;
  stride: number;
  dilation: number;
  padBefore: number;
}

/** The validated shapes of a convolution or pooling. */
export interface WindowInfo {
  batchSize: number;
  inputChannelCount: number;
  outputChannelCount: number;
  /** Zero to three spatial axes, outermost first. */
  axes: WindowAxis[];
  /** `[batchSize, ...outputSizes, outputChannelCount]`. */
  outputShape: number[];
}

const MAX_SPATIAL_RANK = 3;

/**
 * Computes the output size on each spatial axis, without validation.
 * @param inputSizes Input size per spatial axis.
 * @param filterSizes Filter taps per spatial axis, before dilation.
 * @returns One size per axis; below 1 where the window is larger than the padded input.
 */
export function computeOutputSizes(
  inputSizes: readonly number[],
  filterSizes: readonly number[],
  { strides, padBefore, padAfter, dilations }: WindowAttributes,
): number[] {
  return inputSizes.map((inputSize, axis) => {
    const dilatedFilterSize = (filterSizes[axis] - 1) * (dilations?.[axis] ?? 1) + 1;
    return Math.floor((padBefore[axis] + inputSize + padAfter[axis] - dilatedFilterSize) / strides[axis]) + 1;
  });
}

function assertIntegers(
  kernelName: string,
  attributes: Record<string, number[]>,
  expected: 'integers' | 'positive integers',
): void {
  for (const [name, values] of Object.entries(attributes)) {
    if (values.every((value) => Number.isInteger(value) && (expected === 'integers' || value > 0))) continue;
    throw new MiError('INVALID_OPTION', kernelName, `${name} must be ${expected}, got [${values}]`);
  }
}

function computeWindowInfo(
  kernelName: string,
  inputShape: readonly number[],
  filterSizes: readonly number[],
  outputChannelCount: number,
  window: WindowAttributes,
): WindowInfo {
  const { strides, dilations = [], padBefore, padAfter } = window;
  assertIntegers(kernelName, { strides, dilations }, 'positive integers');
  assertIntegers(kernelName, { padBefore, padAfter }, 'integers');
  const inputSizes = inputShape.slice(1, -1);
  const outputSizes = computeOutputSizes(inputSizes, filterSizes, window);
  const isValid =
    inputShape.length >= 2 &&
    inputSizes.length <= MAX_SPATIAL_RANK &&
    inputSizes.length === filterSizes.length &&
    outputSizes.every((size) => size >= 1 && size < Infinity);
  if (!isValid) {
    const message = `window size [${filterSizes}] with strides [${window.strides}] is incompatible with input shape [${inputShape}]`;
    throw new MiError('SHAPE_MISMATCH', kernelName, message);
  }
  return {
    batchSize: inputShape[0],
    inputChannelCount: inputShape[inputShape.length - 1],
    outputChannelCount,
    axes: inputSizes.map((inputSize, axis) => ({
      inputSize,
      outputSize: outputSizes[axis],
      filterSize: filterSizes[axis],
      stride: window.strides[axis],
      dilation: window.dilations?.[axis] ?? 1,
      padBefore: window.padBefore[axis],
    })),
    outputShape: [inputShape[0], ...outputSizes, outputChannelCount],
  };
}

/**
 * Validates the shapes of a convolution and computes its output shape.
 * @param kernelName Prefix of error messages.
 * @param inputShape `[batch, ...spatialShape, inputChannels]`, with zero to three spatial axes.
 * @param filterShape `[...filterSizes, inputChannels, outputChannels]`.
 * @throws SHAPE_MISMATCH if the channel counts or ranks differ, or the window exceeds the padded input; INVALID_OPTION for a
 * stride or dilation that is not a positive integer.
 */
export function computeConvInfo(
  kernelName: string,
  inputShape: readonly number[],
  filterShape: readonly number[],
  window: WindowAttributes,
): WindowInfo {
  if (filterShape.at(-2) !== inputShape.at(-1)) {
    const message = `filter shape [${filterShape}] and input shape [${inputShape}] differ in input channels`;
    throw new MiError('SHAPE_MISMATCH', kernelName, message);
  }
  const outputChannelCount = filterShape[filterShape.length - 1];
  return computeWindowInfo(kernelName, inputShape, filterShape.slice(0, -2), outputChannelCount, window);
}

/**
 * Validates the shapes of a pooling and computes its output shape.
 * @param kernelName Prefix of error messages.
 * @param inputShape `[batch, ...spatialShape, channels]`, with up to three spatial axes.
 * @throws SHAPE_MISMATCH if the ranks differ, or the window exceeds the padded input; INVALID_OPTION for a
 * size, stride or dilation that is not a positive integer.
 */
export function computePoolInfo(
  kernelName: string,
  inputShape: readonly number[],
  window: WindowAttributes & { size: number[] },
): WindowInfo {
  assertIntegers(kernelName, { size: window.size }, 'positive integers');
  return computeWindowInfo(kernelName, inputShape, window.size, inputShape[inputShape.length - 1], window);
}
