import { transposeGeometry } from '../geometry';
import { type ConvolutionMethod, WEIGHT_COST } from './method';
import { convolveWinograd } from './winograd-forward';
import { computeWinogradFilterGradient } from './winograd-gradient';
import { computeTiling, isTiledAxis } from './winograd-tiling';

const MIN_CHANNEL_COUNT = 8;
// In multiplications: transforming one value, the fixed cost per tile and point, and transforming one weight.
const TRANSFORM_COST = 6;
const POINT_COST = 250;
const FILTER_TRANSFORM_COST = 4;

/** Winograd's F(4, 3) along the height, the width or both, which takes a half or a quarter of the multiplications. */
export const winogradMethod: ConvolutionMethod = {
  estimateCost(geometry, isFilterConstant) {
    const { inputChannelCount, outputChannelCount } = geometry;
    const planeAxes = geometry.axes.slice(1);
    const isApplicable =
      planeAxes.some(isTiledAxis) && planeAxes.every((axis) => isTiledAxis(axis) || axis.filterSize === 1);
    if (!isApplicable || Math.min(inputChannelCount, outputChannelCount) < MIN_CHANNEL_COUNT) return Infinity;
    const { tileCount, pointCount, innerCount, multiplyCount } = computeTiling(geometry);
    const tileCost = TRANSFORM_COST * (innerCount + outputChannelCount) + POINT_COST;
    const weightCost = WEIGHT_COST + (isFilterConstant ? 0 : FILTER_TRANSFORM_COST);
    return multiplyCount + pointCount * (tileCount * tileCost + innerCount * outputChannelCount * weightCost);
  },

  convolve: convolveWinograd,

  tryComputeInputGradient(context, geometry, { dy, filter, dx }) {
    if (geometry.axes.some(({ stride }) => stride > 1)) return false;
    convolveWinograd(context, transposeGeometry(geometry), { x: dy, filter, y: dx }, true);
    return true;
  },

  computeFilterGradient: computeWinogradFilterGradient,
};
