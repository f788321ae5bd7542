// Convolution of each channel with its own filter. For a channel multiplier M, `filter` is [M, taps, channels] and
// `y` is [M, batch, height, width, channels], so that every operand is contiguous along the channels.
import { fillRow } from '../../../kernels/assembly/rows-f32';
import { multiplyAddF32x4 } from '../../../kernels/assembly/simd';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../../kernels/assembly/wide-f32';
import { Axis, Geometry } from '../geometry';
import { divideRoundingUp, splat } from '../vectors';

@unmanaged
class DepthwiseArguments {
  geometry: Geometry;
  multiplier: i32;
  x: usize;
  filter: usize;
  y: usize;
  /** The filter gradient sums this many output rows into each of its partial sums. */
  slabRowCount: i32;

  /** Returns the address of one output row in `y`. */
  // @inline
  getOutputRowAddress(multiplierIndex: i32, outputRow: i32): usize {
    const geometry = this.geometry;
    const pixel = multiplierIndex * geometry.outputPixelCount + outputRow * geometry.width.outputSize;
    return this.y + 4 * pixel * geometry.inputChannelCount;
  }

  // @inline
  getInputRowAddress(inputRow: i32): usize {
    return this.x + 4 * inputRow * this.geometry.width.inputSize * this.geometry.inputChannelCount;
  }

  /** Returns the address of one row of taps. `filterIndex` counts multipliers, and then partial sums. */
  // @inline
  getFilterRowAddress(filterIndex: i32, filterRow: i32): usize {
    return (
      this.filter +
      4 * (filterIndex * this.geometry.filterRowCount + filterRow) * this.geometry.filterRowLength
    );
  }
}

/** The operand that `convolveRow` accumulates into. */
enum Operand {
  Input,
  Filter,
  Output,
}

/** target[i] += source[i] * weights for `pixelCount` pixels, which are `sourceStride` and `targetStride` bytes apart. */
function addWeightedPixels(
  pixelCount: i32,
  pixelBytes: i32,
  source: usize,
  sourceStride: i32,
  weights: usize,
  target: usize,
  targetStride: i32,
): void {
  for (let offset = 0; offset < pixelBytes; offset += WIDE_BYTES) {
    const weightLow = loadLow(weights + offset);
    const weightHigh = loadHigh(weights + offset);
    const sourceEnd = source + offset + pixelCount * sourceStride;
    let targetAddress = target + offset;
    for (
      let address = source + offset;
      address !== sourceEnd;
      address += sourceStride, targetAddress += targetStride
    ) {
      const low = multiplyAddF32x4(loadLow(address), weightLow, loadLow(targetAddress));
      const high = multiplyAddF32x4(loadHigh(address), weightHigh, loadHigh(targetAddress));
      storeWidePartial(targetAddress, low, high, pixelBytes - offset);
    }
  }
}

/** target += the sum of a[i] * b[i] over `pixelCount` pixels. The pixels of `b` are contiguous. */
function addPixelProducts(
  pixelCount: i32,
  pixelBytes: i32,
  a: usize,
  aStride: i32,
  b: usize,
  target: usize,
): void {
  for (let offset = 0; offset < pixelBytes; offset += WIDE_BYTES) {
    let low = splat(0);
    let high = low;
    const aEnd = a + offset + pixelCount * aStride;
    let bAddress = b + offset;
    for (let aAddress = a + offset; aAddress !== aEnd; aAddress += aStride, bAddress += pixelBytes) {
      low = multiplyAddF32x4(loadLow(aAddress), loadLow(bAddress), low);
      high = multiplyAddF32x4(loadHigh(aAddress), loadHigh(bAddress), high);
    }
    const address = target + offset;
    storeWidePartial(
      address,
      f32x4.add(low, loadLow(address)),
      f32x4.add(high, loadHigh(address)),
      pixelBytes - offset,
    );
  }
}

/** Returns the first output whose input through `tap` is at least `inputIndex`, within the axis. */
// @inline
function findFirstOutput(axis: Axis, tap: i32, inputIndex: i32): i32 {
  return min(divideRoundingUp(max(inputIndex - axis.getInputIndex(0, tap), 0), axis.stride), axis.outputSize);
}

/**
 * Given one row each of the input, the filter and the output, adds to the row `target` the products of the other two.
 */
function convolveRow(
  geometry: Geometry,
  target: Operand,
  inputRowAddress: usize,
  filterRowAddress: usize,
  outputRowAddress: usize,
): void {
  const width = geometry.width;
  const pixelBytes = 4 * geometry.inputChannelCount;
  const inputStride = width.stride * pixelBytes;
  for (let tap = 0; tap < width.filterSize; tap++) {
    const firstOutput = findFirstOutput(width, tap, 0);
    const pixelCount = findFirstOutput(width, tap, width.inputSize) - firstOutput;
    const inputs = inputRowAddress + width.getInputIndex(firstOutput, tap) * pixelBytes;
    const weights = filterRowAddress + tap * pixelBytes;
    const outputs = outputRowAddress + firstOutput * pixelBytes;
    if (target === Operand.Output)
      addWeightedPixels(pixelCount, pixelBytes, inputs, inputStride, weights, outputs, pixelBytes);
    else if (target === Operand.Input)
      addWeightedPixels(pixelCount, pixelBytes, outputs, pixelBytes, weights, inputs, inputStride);
    else addPixelProducts(pixelCount, pixelBytes, inputs, inputStride, outputs, weights);
  }
}

/** Visits every filter row and multiplier of one output row. `firstFilterIndex` selects a partial sum of the filter. */
function convolveOutputRow(
  args: DepthwiseArguments,
  target: Operand,
  outputRow: i32,
  firstFilterIndex: i32,
): void {
  for (let filterRow = 0; filterRow < args.geometry.filterRowCount; filterRow++) {
    const inputRow = args.geometry.getInputRowIndex(outputRow, filterRow);
    for (let index = 0; inputRow >= 0 && index < args.multiplier; index++) {
      convolveRow(
        args.geometry,
        target,
        args.getInputRowAddress(inputRow),
        args.getFilterRowAddress(firstFilterIndex + index, filterRow),
        args.getOutputRowAddress(index, outputRow),
      );
    }
  }
}

/** Writes the depthwise convolution of `x` and `filter` to `y`. Items are output rows. */
export function computeDepthwise(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<DepthwiseArguments>(argsAddress);
  const rowBytes = 4 * args.geometry.width.outputSize * args.geometry.inputChannelCount;
  for (let outputRow = begin; outputRow < end; outputRow++) {
    for (let index = 0; index < args.multiplier; index++)
      fillRow(args.getOutputRowAddress(index, outputRow), rowBytes, 0);
    convolveOutputRow(args, Operand.Output, outputRow, 0);
  }
}

/** Writes `x` from the gradient in `y`. Items are input rows. The depth axis must have size 1. */
export function computeDepthwiseInputGradient(
  begin: i32,
  end: i32,
  _threadIndex: i32,
  argsAddress: usize,
): void {
  const args = changetype<DepthwiseArguments>(argsAddress);
  const geometry = args.geometry;
  const height = geometry.height;
  for (let inputRow = begin; inputRow < end; inputRow++) {
    fillRow(args.getInputRowAddress(inputRow), 4 * geometry.width.inputSize * geometry.inputChannelCount, 0);
    for (let tap = 0; tap < height.filterSize; tap++) {
      const outputIndex = findFirstOutput(height, tap, inputRow % height.inputSize);
      if (
        outputIndex === height.outputSize ||
        height.getInputIndex(outputIndex, tap) !== inputRow % height.inputSize
      )
        continue;
      const outputRow = (inputRow / height.inputSize) * height.outputSize + outputIndex;
      for (let index = 0; index < args.multiplier; index++) {
        convolveRow(
          geometry,
          Operand.Input,
          args.getInputRowAddress(inputRow),
          args.getFilterRowAddress(index, tap),
          args.getOutputRowAddress(index, outputRow),
        );
      }
    }
  }
}

/** Writes one gradient per slab of output rows to `filter`, from the gradient in `y`. Items are slabs. */
export function computeDepthwiseFilterGradient(
  begin: i32,
  end: i32,
  _threadIndex: i32,
  argsAddress: usize,
): void {
  const args = changetype<DepthwiseArguments>(argsAddress);
  const geometry = args.geometry;
  const rowCount = geometry.batchSize * geometry.height.outputSize;
  for (let slabIndex = begin; slabIndex < end; slabIndex++) {
    const firstFilterIndex = slabIndex * args.multiplier;
    fillRow(
      args.getFilterRowAddress(firstFilterIndex, 0),
      4 * args.multiplier * geometry.filterRowCount * geometry.filterRowLength,
      0,
    );
    const slabEnd = min((slabIndex + 1) * args.slabRowCount, rowCount);
    for (let outputRow = slabIndex * args.slabRowCount; outputRow < slabEnd; outputRow++)
      convolveOutputRow(args, Operand.Filter, outputRow, firstFilterIndex);
  }
}
