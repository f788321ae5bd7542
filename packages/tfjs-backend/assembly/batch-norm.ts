// Batch normalization of [rows, channels]. Sums are taken per slab of rows in Float32, and merged in Float64.
import { fillRow } from '../../kernels/assembly/rows-f32';
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { accumulateWide, add, divideRoundingUp, maskPositive, mul, splat, sub } from './vectors';

/** The input's shape and its split into slabs. Each slab has two rows of sums. */
@unmanaged
class Slabs {
  rowCount: i32;
  channelCount: i32;
  slabRowCount: i32;
  sums: usize;
  /** The bytes per row of sums, a whole number of cache lines. */
  sumStride: i32;

  // @inline
  get slabCount(): i32 {
    return divideRoundingUp(this.rowCount, this.slabRowCount);
  }

  // @inline
  getSumsAddress(slabIndex: i32): usize {
    return this.sums + 2 * slabIndex * this.sumStride;
  }

  /** Returns the byte offset of a slab in the input. */
  // @inline
  getOffset(slabIndex: i32): usize {
    return 4 * min(this.rowCount, slabIndex * this.slabRowCount) * this.channelCount;
  }
}

@unmanaged
class MomentsArguments {
  slabs: Slabs;
  x: usize;
  mean: usize;
  variance: usize;
}

@unmanaged
class GainsArguments {
  channelCount: i32;
  scale: usize;
  variance: usize;
  epsilon: f32;
  gain: usize;
}

@unmanaged
class BatchNormArguments {
  channelCount: i32;
  x: usize;
  mean: usize;
  gain: usize;
  offset: usize;
  /** 0 without a residual. */
  residual: usize;
  relu: bool;
  y: usize;
}

@unmanaged
class BatchNormGradientArguments {
  slabs: Slabs;
  x: usize;
  mean: usize;
  variance: usize;
  gain: usize;
  epsilon: f64;
  usesBatchStatistics: bool;
  /** The output of the ReLU, or 0 without one. */
  y: usize;
  dy: usize;
  /** The gradient before the ReLU. It is `dy` without a ReLU, and may be `dx`. */
  dNormalized: usize;
  dx: usize;
  dScale: usize;
  dOffset: usize;
  /** The batch statistics subtract `intercept + slope (x - mean)` from each gradient. */
  intercept: usize;
  slope: usize;
}

/** Sums the differences from each slab's first row, which avoids cancellation, and their squares. Items are slabs. */
export function sumMoments(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<MomentsArguments>(argsAddress);
  const slabs = args.slabs;
  const rowBytes = 4 * slabs.channelCount;
  for (let slabIndex = begin; slabIndex < end; slabIndex++) {
    const firstRowAddress = args.x + slabs.getOffset(slabIndex);
    const endAddress = args.x + slabs.getOffset(slabIndex + 1);
    const sums = slabs.getSumsAddress(slabIndex);
    const squareSums = sums + slabs.sumStride;
    fillRow(sums, 2 * slabs.sumStride, 0);
    for (let rowAddress = firstRowAddress; rowAddress !== endAddress; rowAddress += rowBytes) {
      for (let offset = 0; offset < rowBytes; offset += WIDE_BYTES) {
        const low = sub(loadLow(rowAddress + offset), loadLow(firstRowAddress + offset));
        const high = sub(loadHigh(rowAddress + offset), loadHigh(firstRowAddress + offset));
        accumulateWide(sums + offset, low, high);
        accumulateWide(squareSums + offset, mul(low, low), mul(high, high));
      }
    }
  }
}

/** Writes the mean and the biased variance. Items are channels. */
export function mergeMomentSums(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<MomentsArguments>(argsAddress);
  const slabs = args.slabs;
  const rowCount = slabs.rowCount;
  const slabCount = slabs.slabCount;
  for (let offset = 4 * begin; offset < 4 * end; offset += 4) {
    const origin = f64(load<f32>(args.x + offset));
    let sum: f64 = 0;
    let squareSum: f64 = 0;
    for (let slabIndex = 0; slabIndex < slabCount; slabIndex++) {
      const source = slabs.getSumsAddress(slabIndex) + offset;
      const count = f64(min(slabs.slabRowCount, rowCount - slabIndex * slabs.slabRowCount));
      const shift = f64(load<f32>(args.x + slabs.getOffset(slabIndex) + offset)) - origin;
      const slabSum = f64(load<f32>(source));
      sum += slabSum + count * shift;
      squareSum += f64(load<f32>(source + slabs.sumStride)) + shift * (2 * slabSum + count * shift);
    }
    const shiftedMean = sum / f64(rowCount);
    store<f32>(args.mean + offset, f32(origin + shiftedMean));
    store<f32>(args.variance + offset, f32(max(0, squareSum / f64(rowCount) - shiftedMean * shiftedMean)));
  }
}

/** Writes gain = scale / sqrt(variance + epsilon). There is one item. */
export function computeGains(_begin: i32, _end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<GainsArguments>(argsAddress);
  for (let offset = 0; offset < 4 * args.channelCount; offset += 16) {
    const deviation = f32x4.sqrt(add(v128.load(args.variance + offset), splat(args.epsilon)));
    v128.store(args.gain + offset, f32x4.div(v128.load(args.scale + offset), deviation));
  }
}

/** Writes `(x - mean) * gain + offset + residual`, with an optional ReLU. Items are rows. */
export function normalizeBatch(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<BatchNormArguments>(argsAddress);
  const x = args.x;
  const mean = args.mean;
  const gain = args.gain;
  const bias = args.offset;
  const residual = args.residual;
  const y = args.y;
  const rowBytes = 4 * args.channelCount;
  const lowerBound = splat(args.relu ? 0 : -Infinity);
  for (let rowOffset = begin * rowBytes; rowOffset !== end * rowBytes; rowOffset += rowBytes) {
    for (let columnOffset = 0; columnOffset < rowBytes; columnOffset += WIDE_BYTES) {
      const offset = rowOffset + columnOffset;
      let low = multiplyAddF32x4(
        sub(loadLow(x + offset), loadLow(mean + columnOffset)),
        loadLow(gain + columnOffset),
        loadLow(bias + columnOffset),
      );
      let high = multiplyAddF32x4(
        sub(loadHigh(x + offset), loadHigh(mean + columnOffset)),
        loadHigh(gain + columnOffset),
        loadHigh(bias + columnOffset),
      );
      if (residual) {
        low = add(low, loadLow(residual + offset));
        high = add(high, loadHigh(residual + offset));
      }
      storeWidePartial(
        y + offset,
        f32x4.pmax(low, lowerBound),
        f32x4.pmax(high, lowerBound),
        rowBytes - columnOffset,
      );
    }
  }
}

/** Writes `dNormalized`, and sums it and its product with x - mean. Items are slabs. */
export function sumGradients(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<BatchNormGradientArguments>(argsAddress);
  const slabs = args.slabs;
  const x = args.x;
  const mean = args.mean;
  const y = args.y;
  const dy = args.dy;
  const dNormalized = args.dNormalized;
  const rowBytes = 4 * slabs.channelCount;
  for (let slabIndex = begin; slabIndex < end; slabIndex++) {
    const endOffset = slabs.getOffset(slabIndex + 1);
    const sums = slabs.getSumsAddress(slabIndex);
    const productSums = sums + slabs.sumStride;
    fillRow(sums, 2 * slabs.sumStride, 0);
    for (let rowOffset = slabs.getOffset(slabIndex); rowOffset !== endOffset; rowOffset += rowBytes) {
      for (let columnOffset = 0; columnOffset < rowBytes; columnOffset += WIDE_BYTES) {
        const offset = rowOffset + columnOffset;
        let low = loadLow(dy + offset);
        let high = loadHigh(dy + offset);
        if (y) {
          low = maskPositive(low, loadLow(y + offset));
          high = maskPositive(high, loadHigh(y + offset));
          storeWidePartial(dNormalized + offset, low, high, rowBytes - columnOffset);
        }
        accumulateWide(sums + columnOffset, low, high);
        accumulateWide(
          productSums + columnOffset,
          mul(low, sub(loadLow(x + offset), loadLow(mean + columnOffset))),
          mul(high, sub(loadHigh(x + offset), loadHigh(mean + columnOffset))),
        );
      }
    }
  }
}

/** Writes `dScale`, `dOffset`, `intercept` and `slope`. Items are channels. */
export function mergeGradientSums(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<BatchNormGradientArguments>(argsAddress);
  const slabs = args.slabs;
  const slabCount = slabs.slabCount;
  const rowWeight: f64 = args.usesBatchStatistics ? 1 / f64(slabs.rowCount) : 0;
  for (let offset = 4 * begin; offset < 4 * end; offset += 4) {
    let sum: f64 = 0;
    let productSum: f64 = 0;
    for (let slabIndex = 0; slabIndex < slabCount; slabIndex++) {
      sum += f64(load<f32>(slabs.getSumsAddress(slabIndex) + offset));
      productSum += f64(load<f32>(slabs.getSumsAddress(slabIndex) + slabs.sumStride + offset));
    }
    const precision = 1 / (f64(load<f32>(args.variance + offset)) + args.epsilon);
    store<f32>(args.dOffset + offset, f32(sum));
    store<f32>(args.dScale + offset, f32(productSum * sqrt(precision)));
    store<f32>(args.intercept + offset, f32(sum * rowWeight));
    store<f32>(args.slope + offset, f32(productSum * rowWeight * precision));
  }
}

/** Writes `dx`. Items are rows. */
export function computeBatchNormGradient(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<BatchNormGradientArguments>(argsAddress);
  const x = args.x;
  const mean = args.mean;
  const gain = args.gain;
  const intercept = args.intercept;
  const slope = args.slope;
  const dNormalized = args.dNormalized;
  const dx = args.dx;
  const rowBytes = 4 * args.slabs.channelCount;
  for (let rowOffset = begin * rowBytes; rowOffset !== end * rowBytes; rowOffset += rowBytes) {
    for (let columnOffset = 0; columnOffset < rowBytes; columnOffset += WIDE_BYTES) {
      const offset = rowOffset + columnOffset;
      const low = multiplyAddF32x4(
        sub(loadLow(x + offset), loadLow(mean + columnOffset)),
        loadLow(slope + columnOffset),
        loadLow(intercept + columnOffset),
      );
      const high = multiplyAddF32x4(
        sub(loadHigh(x + offset), loadHigh(mean + columnOffset)),
        loadHigh(slope + columnOffset),
        loadHigh(intercept + columnOffset),
      );
      storeWidePartial(
        dx + offset,
        mul(sub(loadLow(dNormalized + offset), low), loadLow(gain + columnOffset)),
        mul(sub(loadHigh(dNormalized + offset), high), loadHigh(gain + columnOffset)),
        rowBytes - columnOffset,
      );
    }
  }
}
