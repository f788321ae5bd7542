import type { WindowAxis } from '@mi/tfjs-common';
import { POINT_COUNT, TAP_COUNT, TILE_SIZE } from '../../../assembly/convolution/winograd-constants';
import { roundUp } from '../blocking';
import type { Geometry } from '../geometry';

/**
 * The sizes of a convolution in the transformed domain: per point, a product of [tileCount, innerCount] by
 * [innerCount, output channels].
 */
export interface Tiling {
  tileCount: number;
  pointCount: number;
  /** Depth taps times input channels. */
  innerCount: number;
  multiplyCount: number;
}

/** Returns whether F(4, 3) applies along the axis. */
export function isTiledAxis({ filterSize, stride }: WindowAxis): boolean {
  return filterSize === TAP_COUNT && stride === 1;
}

/** Computes the tiling of assembly/convolution/winograd-tiles.ts. */
export function computeTiling({
  batchSize,
  inputChannelCount,
  outputChannelCount,
  axes: [depthAxis, ...planeAxes],
}: Geometry): Tiling {
  let tileCount = batchSize * depthAxis.outputSize;
  let pointCount = 1;
  for (const axis of planeAxes) {
    tileCount *= isTiledAxis(axis)
      ? roundUp(axis.outputSize, TILE_SIZE * axis.dilation) / TILE_SIZE
      : axis.outputSize;
    pointCount *= isTiledAxis(axis) ? POINT_COUNT : 1;
  }
  const innerCount = depthAxis.filterSize * inputChannelCount;
  return {
    tileCount,
    pointCount,
    innerCount,
    multiplyCount: tileCount * pointCount * innerCount * outputChannelCount,
  };
}
