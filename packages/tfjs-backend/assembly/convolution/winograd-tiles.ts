// Moves tiles between images and the transformed domain. A height or width of three taps is tiled, and one of a single
// tap is not. With a dilation, a tile takes every `dilation`th position. Depth taps act as additional input channels.
import { Epilogue } from '../epilogue';
import { Axis, Geometry } from '../geometry';
import { divideRoundingUp } from '../vectors';
import { CHUNK_BYTES, POINT_COUNT, TAP_COUNT, TILE_SIZE } from './winograd-constants';
import {
  transformFilterGradientRows,
  transformFilterRows,
  transformInputRows,
  transformOutputGradientRows,
  transformOutputRows,
  zeroRowAddress,
} from './winograd-transforms';

enum Transform {
  Input,
  Output,
  OutputGradient,
  Filter,
  FilterGradient,
}

const FULL_MASK = (1 << POINT_COUNT) - 1;

// The first output of the tile that `locateTile` found. WebAssembly globals are per thread.
let tilePlane = 0;
let tileTop = 0;
let tileLeft = 0;

/** Returns `stride` if the axis is tiled, and otherwise 0. */
// @inline
function getTiledStride(axis: Axis, stride: i32): i32 {
  return axis.filterSize === TAP_COUNT ? stride : 0;
}

// @inline
function countAxisPoints(axis: Axis): i32 {
  return axis.filterSize === TAP_COUNT ? POINT_COUNT : 1;
}

// @inline
function countAxisTiles(axis: Axis): i32 {
  if (axis.filterSize !== TAP_COUNT) return axis.outputSize;
  return axis.dilation * divideRoundingUp(axis.outputSize, TILE_SIZE * axis.dilation);
}

// @inline
function getFirstOutput(axis: Axis, tile: i32): i32 {
  if (axis.filterSize !== TAP_COUNT) return tile;
  return (tile / axis.dilation) * TILE_SIZE * axis.dilation + (tile % axis.dilation);
}

/** Returns a mask whose bit i, for i < `count`, is set if `start + i * dilation` lies in [0, `size`). */
// @inline
function computeMask(axis: Axis, start: i32, count: i32, size: i32): i32 {
  if (axis.filterSize !== TAP_COUNT) count = 1;
  if (start >= 0 && start + (count - 1) * axis.dilation < size) return (1 << count) - 1;
  let mask = 0;
  for (let index = 0; index < count; index++) {
    if (u32(start + index * axis.dilation) < u32(size)) mask |= 1 << index;
  }
  return mask;
}

/** Returns the number of points in a transformed Winograd tile. */
export function countPoints(geometry: Geometry): i32 {
  return countAxisPoints(geometry.height) * countAxisPoints(geometry.width);
}

/** Returns the number of Winograd tiles. */
export function countTiles(geometry: Geometry): i32 {
  return (
    geometry.batchSize *
    geometry.depth.outputSize *
    countAxisTiles(geometry.height) *
    countAxisTiles(geometry.width)
  );
}

/** Selects the tile that the following transforms of inputs, outputs and output gradients work on. */
export function locateTile(geometry: Geometry, tile: i32): void {
  const widthTileCount = countAxisTiles(geometry.width);
  const heightTileCount = countAxisTiles(geometry.height);
  tileLeft = getFirstOutput(geometry.width, tile % widthTileCount);
  tileTop = getFirstOutput(geometry.height, (tile / widthTileCount) % heightTileCount);
  tilePlane = tile / widthTileCount / heightTileCount;
}

// @inline
function transformRows(
  transform: Transform,
  source: usize,
  sourceStride: i32,
  target: usize,
  targetStride: i32,
  mask: i32,
  byteCount: i32,
  bias: usize,
  residualOffset: usize,
  lowerBound: f32,
): void {
  if (transform === Transform.Input)
    transformInputRows(source, sourceStride, mask, target, targetStride, byteCount);
  else if (transform === Transform.Output)
    transformOutputRows(
      source,
      sourceStride,
      target,
      targetStride,
      mask,
      byteCount,
      bias,
      residualOffset,
      lowerBound,
    );
  else if (transform === Transform.OutputGradient)
    transformOutputGradientRows(source, sourceStride, mask, target, targetStride, byteCount);
  else if (transform === Transform.Filter)
    transformFilterRows(source, sourceStride, target, targetStride, byteCount);
  else transformFilterGradientRows(source, sourceStride, target, targetStride, byteCount);
}

/**
 * Transforms `byteCount` bytes of channels of a tile along its height, its width or both. An axis that is not tiled
 * has a target stride of 0. Positions outside `rowMask` and `columnMask` read as zero, or are not written.
 */
// @inline
function transformTile(
  transform: Transform,
  source: usize,
  sourceRowStride: i32,
  sourceColumnStride: i32,
  target: usize,
  targetRowStride: i32,
  targetColumnStride: i32,
  rowMask: i32,
  columnMask: i32,
  byteCount: i32,
  bias: usize = 0,
  residualOffset: usize = 0,
  lowerBound: f32 = 0,
): void {
  const sourceCount =
    transform === Transform.Filter
      ? TAP_COUNT
      : transform === Transform.OutputGradient
        ? TILE_SIZE
        : POINT_COUNT;
  const targetCount =
    transform === Transform.FilterGradient
      ? TAP_COUNT
      : transform === Transform.Output
        ? TILE_SIZE
        : POINT_COUNT;
  const sourceColumnMask = transform === Transform.Output ? FULL_MASK : columnMask;
  const targetRowMask = transform === Transform.Output ? rowMask : FULL_MASK;
  const intermediate = zeroRowAddress + CHUNK_BYTES;
  for (
    let offset = 0;
    offset < byteCount;
    offset += CHUNK_BYTES, source += CHUNK_BYTES, target += CHUNK_BYTES
  ) {
    const chunkBytes = min(byteCount - offset, CHUNK_BYTES);
    const chunkBias = bias ? bias + offset : zeroRowAddress;
    if (targetColumnStride === 0) {
      transformRows(
        transform,
        source,
        sourceRowStride,
        target,
        targetRowStride,
        columnMask ? rowMask : 0,
        chunkBytes,
        chunkBias,
        residualOffset,
        lowerBound,
      );
    } else if (targetRowStride === 0) {
      transformRows(
        transform,
        source,
        sourceColumnStride,
        target,
        targetColumnStride,
        rowMask ? columnMask : 0,
        chunkBytes,
        chunkBias,
        residualOffset,
        lowerBound,
      );
    } else {
      const cellBytes = (chunkBytes + 31) & ~31;
      const rowBytes = POINT_COUNT * cellBytes;
      for (let column = 0; column < sourceCount; column++) {
        if (!(sourceColumnMask & (1 << column))) continue;
        transformRows(
          transform,
          source + column * sourceColumnStride,
          sourceRowStride,
          intermediate + column * cellBytes,
          rowBytes,
          rowMask,
          cellBytes,
          zeroRowAddress,
          0,
          -Infinity,
        );
      }
      for (let row = 0; row < targetCount; row++) {
        if (!(targetRowMask & (1 << row))) continue;
        transformRows(
          transform,
          intermediate + row * rowBytes,
          cellBytes,
          target + row * targetRowStride,
          targetColumnStride,
          columnMask,
          chunkBytes,
          chunkBias,
          residualOffset,
          lowerBound,
        );
      }
    }
  }
}

/** Transforms `byteCount` bytes of each pixel that the located tile reads through one depth tap. */
export function transformInputTile(
  geometry: Geometry,
  depthTap: i32,
  x: usize,
  byteCount: i32,
  target: usize,
  pointStride: i32,
): void {
  const depth = geometry.depth;
  const height = geometry.height;
  const width = geometry.width;
  const depthIndex = depth.getInputIndex(tilePlane % depth.outputSize, depthTap);
  const top = height.getInputIndex(tileTop, 0);
  const left = width.getInputIndex(tileLeft, 0);
  const plane = (tilePlane / depth.outputSize) * depth.inputSize + depthIndex;
  const pixelBytes = 4 * geometry.inputChannelCount;
  transformTile(
    Transform.Input,
    x + ((plane * height.inputSize + top) * width.inputSize + left) * pixelBytes,
    height.dilation * width.inputSize * pixelBytes,
    width.dilation * pixelBytes,
    target,
    getTiledStride(height, countAxisPoints(width) * pointStride),
    getTiledStride(width, pointStride),
    depth.containsInput(depthIndex) ? computeMask(height, top, POINT_COUNT, height.inputSize) : 0,
    computeMask(width, left, POINT_COUNT, width.inputSize),
    byteCount,
  );
}

/** Returns the byte offset of the located tile in the output. */
// @inline
function getOutputOffset(geometry: Geometry, column: i32): usize {
  const pixel = (tilePlane * geometry.height.outputSize + tileTop) * geometry.width.outputSize + tileLeft;
  return 4 * (pixel * geometry.outputChannelCount + column);
}

/** Writes `byteCount` bytes of each output of the located tile, from output channel `column` on. */
export function transformOutputTile(
  geometry: Geometry,
  source: usize,
  pointStride: i32,
  y: usize,
  column: i32,
  byteCount: i32,
  epilogue: Epilogue,
): void {
  const height = geometry.height;
  const width = geometry.width;
  const pixelBytes = 4 * geometry.outputChannelCount;
  transformTile(
    Transform.Output,
    source,
    countAxisPoints(width) * pointStride,
    pointStride,
    y + getOutputOffset(geometry, column),
    getTiledStride(height, height.dilation * width.outputSize * pixelBytes),
    getTiledStride(width, width.dilation * pixelBytes),
    computeMask(height, tileTop, TILE_SIZE, height.outputSize),
    computeMask(width, tileLeft, TILE_SIZE, width.outputSize),
    byteCount,
    epilogue.bias ? epilogue.bias + 4 * column : 0,
    epilogue.residual ? epilogue.residual - y : 0,
    epilogue.lowerBound,
  );
}

/** Transforms the output gradients of the located tile. */
export function transformOutputGradientTile(
  geometry: Geometry,
  dy: usize,
  target: usize,
  pointStride: i32,
): void {
  const height = geometry.height;
  const width = geometry.width;
  const pixelBytes = 4 * geometry.outputChannelCount;
  transformTile(
    Transform.OutputGradient,
    dy + getOutputOffset(geometry, 0),
    height.dilation * width.outputSize * pixelBytes,
    width.dilation * pixelBytes,
    target,
    getTiledStride(height, countAxisPoints(width) * pointStride),
    getTiledStride(width, pointStride),
    computeMask(height, tileTop, TILE_SIZE, height.outputSize),
    computeMask(width, tileLeft, TILE_SIZE, width.outputSize),
    pixelBytes,
  );
}

/** Transforms `byteCount` contiguous bytes of each tap of one depth tap. The taps are `tapStride` bytes apart. */
export function transformFilterTile(
  geometry: Geometry,
  source: usize,
  tapStride: i32,
  byteCount: i32,
  target: usize,
  pointStride: i32,
): void {
  transformTile(
    Transform.Filter,
    source,
    geometry.width.filterSize * tapStride,
    tapStride,
    target,
    getTiledStride(geometry.height, countAxisPoints(geometry.width) * pointStride),
    getTiledStride(geometry.width, pointStride),
    FULL_MASK,
    FULL_MASK,
    byteCount,
  );
}

/** Writes `byteCount` bytes of one input channel's gradient to each tap of one depth tap. */
export function transformFilterGradientTile(
  geometry: Geometry,
  source: usize,
  pointStride: i32,
  target: usize,
  byteCount: i32,
): void {
  const tapStride = 4 * geometry.inputChannelCount * geometry.outputChannelCount;
  transformTile(
    Transform.FilterGradient,
    source,
    countAxisPoints(geometry.width) * pointStride,
    pointStride,
    target,
    getTiledStride(geometry.height, geometry.width.filterSize * tapStride),
    getTiledStride(geometry.width, tapStride),
    FULL_MASK,
    FULL_MASK,
    byteCount,
  );
}
