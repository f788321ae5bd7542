import { range } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import type { KernelContext } from '../../runtime/kernel-context';
import type { Address } from '../../runtime/tensor-data';
import { computeSlabSize, computeTargetItemCount, PANEL_WIDTH, roundUp, splitResult } from '../blocking';
import { type Geometry, isPointwiseAxis } from '../geometry';
import { prepareWeights } from '../packing';
import { type ProductTerm, sumProducts } from '../products';
import { sumPartialResults } from '../reduce';
import { copyView, createDenseView, fillView } from '../strided';
import { type ConvolutionMethod, TERM_COST, WEIGHT_COST } from './method';

const MIN_SLAB_PIXEL_COUNT = 256;
/** The cost of copying one value into a padded input, in multiplications. */
const PADDING_COST = 16;

function planSliding({ batchSize, inputChannelCount, outputChannelCount, axes: [, , width] }: Geometry) {
  const { inputSize, outputSize, filterSize, stride, padBefore } = width;
  const paddedSize = Math.max((outputSize - 1) * stride + filterSize, padBefore + inputSize);
  const patchLength = filterSize * inputChannelCount;
  return {
    paddedSize,
    isPadded: paddedSize > inputSize,
    patchLength,
    patchStride: 4 * stride * inputChannelCount,
    exampleStride: 4 * paddedSize * inputChannelCount,
    multiplyCount: batchSize * outputSize * patchLength * roundUp(outputChannelCount, PANEL_WIDTH / 2),
  };
}

/** Returns the address of `x`, or of a zero-padded copy if a window extends past it. */
function padInput(context: KernelContext, geometry: Geometry, x: Address): Address {
  const { paddedSize, isPadded } = planSliding(geometry);
  if (!isPadded) return x;
  const { batchSize, inputChannelCount, axes } = geometry;
  const shape = [batchSize, axes[2].inputSize, inputChannelCount];
  const paddedShape = shape.with(1, paddedSize);
  const padded = context.allocateTemporary(batchSize * paddedSize * inputChannelCount);
  fillView(context, paddedShape, 0, createDenseView(padded, paddedShape));
  copyView(
    context,
    shape,
    createDenseView(x, shape),
    createDenseView(padded, paddedShape, [0, axes[2].padBefore]),
  );
  return padded;
}

/**
 * In one dimension and without dilation, each patch is contiguous in the input. So the input itself is the matrix of
 * patches, with overlapping rows, and long temporal filters need no gathering.
 */
export const slidingMethod: ConvolutionMethod = {
  estimateCost(geometry) {
    const { batchSize, inputChannelCount, outputChannelCount } = geometry;
    const [depth, height, width] = geometry.axes;
    if (!isPointwiseAxis(depth) || !isPointwiseAxis(height) || width.dilation > 1 || width.padBefore < 0)
      return Infinity;
    const { paddedSize, isPadded, patchLength, multiplyCount } = planSliding(geometry);
    const exampleCost = TERM_COST + (isPadded ? PADDING_COST * paddedSize * inputChannelCount : 0);
    return multiplyCount + batchSize * (exampleCost + WEIGHT_COST * patchLength * outputChannelCount);
  },

  convolve(context, geometry, { x, filter, y, epilogue, constantTensor }) {
    const { batchSize, outputChannelCount: n } = geometry;
    const m = geometry.axes[2].outputSize;
    const { patchLength, patchStride, exampleStride } = planSliding(geometry);
    const input = padInput(context, geometry, x);
    // A BLAS cannot read overlapping rows, so packing is never skipped for it.
    const weights = prepareWeights(
      context,
      { address: filter, k: patchLength, n, constantTensor },
      0,
      batchSize,
    );
    const sums = range(batchSize).map((example): ProductTerm[] => [
      [input + example * exampleStride, weights.address, patchLength],
    ]);
    sumProducts(context, {
      mode: weights.mode,
      m,
      n,
      sums,
      aStride: patchStride,
      bStride: weights.stride,
      c: y,
      cStride: 4 * n,
      resultStride: 4 * m * n,
      epilogue,
    });
  },

  computeFilterGradient(context, geometry, { x, dy, dFilter }) {
    const { batchSize, outputChannelCount: n } = geometry;
    const { outputSize } = geometry.axes[2];
    const { patchLength: m, patchStride, exampleStride, multiplyCount } = planSliding(geometry);
    const input = padInput(context, geometry, x);
    const pixelCount = batchSize * outputSize;
    const slabPixelCount = computeSlabSize(
      pixelCount,
      computeTargetItemCount(multiplyCount) / splitResult(m, n, 1).blockCount,
      MIN_SLAB_PIXEL_COUNT,
    );
    const sums = range(Math.ceil(pixelCount / slabPixelCount)).map((slabIndex) => {
      const terms: ProductTerm[] = [];
      const slabEnd = Math.min((slabIndex + 1) * slabPixelCount, pixelCount);
      for (let pixel = slabIndex * slabPixelCount, count = 0; pixel < slabEnd; pixel += count) {
        const position = pixel % outputSize;
        count = Math.min(outputSize - position, slabEnd - pixel);
        terms.push([
          input + Math.floor(pixel / outputSize) * exampleStride + position * patchStride,
          dy + 4 * pixel * n,
          count,
        ]);
      }
      return terms;
    });
    sumPartialResults(context, sums.length, m * n, dFilter, (partialSums) =>
      sumProducts(context, {
        mode: GemmMode.transposeA,
        m,
        n,
        sums,
        aStride: patchStride,
        bStride: 4 * n,
        c: partialSums,
        cStride: 4 * n,
        resultStride: 4 * m * n,
      }),
    );
  },
};
