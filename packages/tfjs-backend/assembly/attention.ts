// Scaled dot-product attention on [batch, steps, heads * headSize]. Items are the heads of each example. Weights are
// computed per block of queries and never stored, so memory grows linearly with the sequence length.
import { ACCUMULATE, gemm, TRANSPOSE_A, TRANSPOSE_B } from '../../kernels/assembly/gemm-f32';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { Reduction } from './operations';
import { reduceRow } from './reduce';
import { getGemmScratch, getKernelScratch } from './scratch';
import { computeSoftmaxRow } from './softmax';
import { addScaled, mul, splat } from './vectors';

@unmanaged
class Attention {
  headCount: i32;
  headSize: i32;
  queryCount: i32;
  keyCount: i32;
  blockQueryCount: i32;
  query: usize;
  key: usize;
  value: usize;

  // @inline
  get stride(): i32 {
    return 4 * this.headCount * this.headSize;
  }

  // @inline
  get gain(): f32 {
    return 1 / sqrt<f32>(f32(this.headSize));
  }

  /** Returns the byte offset of an item in an array of `stepCount` steps. */
  // @inline
  getOffset(item: i32, stepCount: i32): usize {
    return (item / this.headCount) * stepCount * this.stride + 4 * (item % this.headCount) * this.headSize;
  }
}

@unmanaged
class AttentionArguments {
  attention: Attention;
  y: usize;
}

@unmanaged
class AttentionGradientArguments {
  attention: Attention;
  dy: usize;
  dQuery: usize;
  dKey: usize;
  dValue: usize;
}

function computeWeights(
  attention: Attention,
  rowCount: i32,
  queryOffset: usize,
  keyOffset: usize,
  weights: usize,
  scratch: usize,
): void {
  const stride = attention.stride;
  const rowBytes = 4 * attention.keyCount;
  gemm(
    TRANSPOSE_B,
    rowCount,
    attention.keyCount,
    attention.headSize,
    attention.query + queryOffset,
    stride,
    attention.key + keyOffset,
    stride,
    weights,
    rowBytes,
    scratch,
  );
  for (let row = 0; row < rowCount; row++)
    computeSoftmaxRow(weights + row * rowBytes, weights + row * rowBytes, rowBytes, attention.gain);
}

/** Overwrites the gradient of a row of weights with the gradient of its scores. */
function backpropagateSoftmaxRow(weights: usize, gradient: usize, rowBytes: i32, gain: f32): void {
  for (let offset = 0; offset < rowBytes; offset += WIDE_BYTES) {
    const low = mul(mul(loadLow(weights + offset), loadLow(gradient + offset)), splat(gain));
    const high = mul(mul(loadHigh(weights + offset), loadHigh(gradient + offset)), splat(gain));
    storeWidePartial(gradient + offset, low, high, rowBytes - offset);
  }
  const negativeSum = -f32x4.extract_lane(reduceRow(Reduction.Sum, gradient, rowBytes), 0);
  for (let offset = 0; offset < rowBytes; offset += WIDE_BYTES) {
    const low = addScaled(loadLow(gradient + offset), loadLow(weights + offset), negativeSum);
    const high = addScaled(loadHigh(gradient + offset), loadHigh(weights + offset), negativeSum);
    storeWidePartial(gradient + offset, low, high, rowBytes - offset);
  }
}

/** Computes the forward pass of scaled dot-product attention for items `begin` to `end` - 1. */
export function computeAttention(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<AttentionArguments>(argsAddress);
  const attention = args.attention;
  const scratch = getGemmScratch(threadIndex);
  const stride = attention.stride;
  const keyCount = attention.keyCount;
  const weights = getKernelScratch(threadIndex);
  for (let item = begin; item < end; item++) {
    const keyOffset = attention.getOffset(item, keyCount);
    for (let row = 0; row < attention.queryCount; row += attention.blockQueryCount) {
      const rowCount = min(attention.blockQueryCount, attention.queryCount - row);
      const queryOffset = attention.getOffset(item, attention.queryCount) + row * stride;
      computeWeights(attention, rowCount, queryOffset, keyOffset, weights, scratch);
      gemm(
        0,
        rowCount,
        attention.headSize,
        keyCount,
        weights,
        4 * keyCount,
        attention.value + keyOffset,
        stride,
        args.y + queryOffset,
        stride,
        scratch,
      );
    }
  }
}

/** Computes the backward pass of attention for items `begin` to `end` - 1. */
export function computeAttentionGradient(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<AttentionGradientArguments>(argsAddress);
  const attention = args.attention;
  const scratch = getGemmScratch(threadIndex);
  const stride = attention.stride;
  const keyCount = attention.keyCount;
  const headSize = attention.headSize;
  const rowBytes = 4 * keyCount;
  const weights = getKernelScratch(threadIndex);
  const dScores = weights + attention.blockQueryCount * rowBytes;
  for (let item = begin; item < end; item++) {
    const keyOffset = attention.getOffset(item, keyCount);
    for (let row = 0; row < attention.queryCount; row += attention.blockQueryCount) {
      const rowCount = min(attention.blockQueryCount, attention.queryCount - row);
      const queryOffset = attention.getOffset(item, attention.queryCount) + row * stride;
      const dy = args.dy + queryOffset;
      const sumMode = row > 0 ? TRANSPOSE_A | ACCUMULATE : TRANSPOSE_A;
      computeWeights(attention, rowCount, queryOffset, keyOffset, weights, scratch);
      gemm(
        sumMode,
        keyCount,
        headSize,
        rowCount,
        weights,
        rowBytes,
        dy,
        stride,
        args.dValue + keyOffset,
        stride,
        scratch,
      );
      gemm(
        TRANSPOSE_B,
        rowCount,
        keyCount,
        headSize,
        dy,
        stride,
        attention.value + keyOffset,
        stride,
        dScores,
        rowBytes,
        scratch,
      );
      for (let index = 0; index < rowCount; index++) {
        backpropagateSoftmaxRow(
          weights + index * rowBytes,
          dScores + index * rowBytes,
          rowBytes,
          attention.gain,
        );
      }
      gemm(
        0,
        rowCount,
        headSize,
        keyCount,
        dScores,
        rowBytes,
        attention.key + keyOffset,
        stride,
        args.dQuery + queryOffset,
        stride,
        scratch,
      );
      gemm(
        sumMode,
        keyCount,
        headSize,
        rowCount,
        dScores,
        rowBytes,
        attention.query + queryOffset,
        stride,
        args.dKey + keyOffset,
        stride,
        scratch,
      );
    }
  }
}
