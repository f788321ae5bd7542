import { countElements, range } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import type { WindowAxis } from '@mi/tfjs-common';
import { PANEL_WIDTH, roundUp } from '../blocking';
import { countTaps, createPointwiseAxis, type Geometry, isPointwiseAxis } from '../geometry';
import { prepareWeights } from '../packing';
import { type ProductTerm, sumProducts } from '../products';
import { type ConvolutionMethod, TERM_COST, WEIGHT_COST } from './method';

/** An input position, an output position that reads it, and the filter tap between them. */
interface Connection {
  input: number;
  output: number;
  tap: number;
}

// These limits bound the time and memory spent on listing the terms.
const MAX_POSITION_COUNT = 256;
const MAX_TERM_COUNT = 2 ** 16;
/** The cost of adding a product to its result, as an equivalent increase of the inner dimension. */
const ACCUMULATION_INNER_COUNT = 12;

function listAxisConnections({
  inputSize,
  outputSize,
  filterSize,
  stride,
  dilation,
  padBefore,
}: WindowAxis): Connection[] {
  const connections: Connection[] = [];
  for (let output = 0; output < outputSize; output++) {
    for (let tap = 0; tap < filterSize; tap++) {
      const input = output * stride - padBefore + tap * dilation;
      if (input >= 0 && input < inputSize) connections.push({ input, output, tap });
    }
  }
  return connections;
}

function countConnections(axes: WindowAxis[]): number {
  return countElements(axes.map((axis) => listAxisConnections(axis).length));
}

/** Returns the terms of each of `resultCount` results, which the field `key` of a connection indexes. */
function groupTerms(
  axes: WindowAxis[],
  key: keyof Connection,
  resultCount: number,
  createTerm: (connection: Connection) => ProductTerm,
): ProductTerm[][] {
  let connections: Connection[] = [{ input: 0, output: 0, tap: 0 }];
  for (const axis of axes) {
    const axisConnections = listAxisConnections(axis);
    connections = connections.flatMap((outer) =>
      axisConnections.map(({ input, output, tap }) => ({
        input: outer.input * axis.inputSize + input,
        output: outer.output * axis.outputSize + output,
        tap: outer.tap * axis.filterSize + tap,
      })),
    );
  }
  const sums = range(resultCount).map((): ProductTerm[] => []);
  for (const connection of connections) sums[connection[key]].push(createTerm(connection));
  return sums;
}

/**
 * Chooses the rows of each product, and the axes that hold the positions. The rows are the batch, unless the window does
 * not slide along the width, as in a convolution over frames: then they are the width. Strides are in bytes.
 */
function planPositions({
  batchSize,
  inputChannelCount,
  outputChannelCount,
  axes: [depth, height, width],
}: Geometry) {
  const hasWidthRows = isPointwiseAxis(width) && width.inputSize > batchSize;
  const axes = hasWidthRows ? [createPointwiseAxis(batchSize), depth, height] : [depth, height, width];
  const rowCount = hasWidthRows ? width.inputSize : batchSize;
  const describeLayout = (positionCount: number, channelCount: number) => ({
    positionCount,
    positionStride: 4 * channelCount * (hasWidthRows ? rowCount : 1),
    rowStride: 4 * channelCount * (hasWidthRows ? 1 : positionCount),
  });
  return {
    axes,
    rowCount,
    inputs: describeLayout(countElements(axes.map(({ inputSize }) => inputSize)), inputChannelCount),
    outputs: describeLayout(countElements(axes.map(({ outputSize }) => outputSize)), outputChannelCount),
    tapBytes: 4 * inputChannelCount * outputChannelCount,
  };
}

/** One product per connected pair of positions. It gathers nothing, and skips the many taps of a small map that fall on padding. */
export const positionsMethod: ConvolutionMethod = {
  estimateCost(geometry) {
    const { inputChannelCount, outputChannelCount } = geometry;
    const { axes, rowCount } = planPositions(geometry);
    const slidingAxes = axes.filter((axis) => !isPointwiseAxis(axis));
    if (countElements(slidingAxes.map(({ outputSize }) => outputSize)) > MAX_POSITION_COUNT) return Infinity;
    const termCount = countConnections(axes);
    if (termCount > MAX_TERM_COUNT) return Infinity;
    const columnCost =
      rowCount * (inputChannelCount + ACCUMULATION_INNER_COUNT) + WEIGHT_COST * inputChannelCount;
    return termCount * (columnCost * roundUp(outputChannelCount, PANEL_WIDTH / 2) + TERM_COST);
  },

  convolve(context, geometry, { x, filter, y, epilogue, constantTensor }) {
    const { inputChannelCount: k, outputChannelCount: n } = geometry;
    const { axes, rowCount, inputs, outputs } = planPositions(geometry);
    const tapCount = countTaps(geometry);
    const weights = prepareWeights(
      context,
      { address: filter, k: tapCount * k, n, constantTensor },
      rowCount,
      countConnections(axes) / tapCount,
    );
    const sums = groupTerms(axes, 'output', outputs.positionCount, ({ input, tap }) => [
      x + input * inputs.positionStride,
      weights.address + tap * k * weights.innerStride,
      k,
    ]);
    sumProducts(context, {
      mode: weights.mode,
      m: rowCount,
      n,
      sums,
      aStride: inputs.rowStride,
      bStride: weights.stride,
      c: y,
      cStride: outputs.rowStride,
      resultStride: outputs.positionStride,
      epilogue,
    });
  },

  tryComputeInputGradient(context, geometry, { dy, filter, dx }) {
    const { inputChannelCount: n, outputChannelCount: k } = geometry;
    const { axes, rowCount, inputs, outputs } = planPositions(geometry);
    const tapCount = countTaps(geometry);
    // The transposed taps are consecutive column ranges, so they can be packed only if each starts at a panel boundary.
    const useCount = n % PANEL_WIDTH === 0 ? countConnections(axes) / tapCount : 1;
    const weights = prepareWeights(
      context,
      { address: filter, k, n: tapCount * n, isTransposed: true },
      rowCount,
      useCount,
    );
    const tapStride = weights.stride * (weights.mode === GemmMode.packedB ? n / PANEL_WIDTH : n);
    const sums = groupTerms(axes, 'input', inputs.positionCount, ({ output, tap }) => [
      dy + output * outputs.positionStride,
      weights.address + tap * tapStride,
      k,
    ]);
    sumProducts(context, {
      mode: weights.mode,
      m: rowCount,
      n,
      sums,
      aStride: outputs.rowStride,
      bStride: weights.stride,
      c: dx,
      cStride: inputs.rowStride,
      resultStride: inputs.positionStride,
    });
    return true;
  },

  computeFilterGradient(context, geometry, { x, dy, dFilter }) {
    const { inputChannelCount: m, outputChannelCount: n } = geometry;
    const { axes, rowCount, inputs, outputs, tapBytes } = planPositions(geometry);
    const sums = groupTerms(axes, 'tap', countTaps(geometry), ({ input, output }) => [
      x + input * inputs.positionStride,
      dy + output * outputs.positionStride,
      rowCount,
    ]);
    sumProducts(context, {
      mode: GemmMode.transposeA,
      m,
      n,
      sums,
      aStride: inputs.rowStride,
      bStride: outputs.rowStride,
      c: dFilter,
      cStride: 4 * n,
      resultStride: tapBytes,
    });
  },
};
