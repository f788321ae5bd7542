import { clamp } from '@mi/core';
import { MAX_PIXEL_VALUE, RGB_CHANNEL_COUNT } from './pixels';

/** An affine warp, followed by `clamp(gain * value + offset, 0, 255)`. */
export interface PixelTransform {
  /**
   * Maps an output position (u, v) to its source, x = a u + b v + c and y = d u + e v + f. Positions are measured from
   * the frame's center, in frame widths.
   */
  matrix: [a: number, b: number, c: number, d: number, e: number, f: number];
  gain: number;
  offset: number;
}

/** The transform that changes no pixel. */
export const IDENTITY_TRANSFORM: PixelTransform = { matrix: [1, 0, 0, 0, 1, 0], gain: 1, offset: 0 };

/** The bilinear interpolation of one output row, which is the same in every frame. */
interface RowInterpolation {
  /** Per column: the byte offset of the top-left source pixel, and the strides to its right and lower neighbors. */
  offsets: Int32Array;
  /** Per column: the weights of the right and of the lower neighbors. */
  weights: Float32Array;
}

/** Transforms [frameCount, size, size, 3] bytes into `target`. Positions outside a frame take the nearest edge. */
export function transformPixels(
  clip: Uint8Array,
  size: number,
  transform: PixelTransform,
  target: Float32Array,
): void {
  const [a, b, c, d, e, f] = transform.matrix;
  const center = (size - 1) / 2;
  const rowLength = RGB_CHANNEL_COUNT * size;
  const offsets = new Int32Array(3 * size);
  const weights = new Float32Array(2 * size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const x = clamp(a * (column - center) + b * (row - center) + c * size + center, 0, size - 1);
      const y = clamp(d * (column - center) + e * (row - center) + f * size + center, 0, size - 1);
      offsets[3 * column] = Math.floor(y) * rowLength + RGB_CHANNEL_COUNT * Math.floor(x);
      offsets[3 * column + 1] = x < size - 1 ? RGB_CHANNEL_COUNT : 0;
      offsets[3 * column + 2] = y < size - 1 ? rowLength : 0;
      weights[2 * column] = x % 1;
      weights[2 * column + 1] = y % 1;
    }
    for (let frameStart = 0; frameStart < clip.length; frameStart += size * rowLength)
      interpolateRow(clip, frameStart, { offsets, weights }, target, frameStart + row * rowLength);
  }
  const { gain, offset } = transform;
  if (gain === 1 && offset === 0) return;
  for (let index = 0; index < target.length; index++)
    target[index] = clamp(gain * target[index] + offset, 0, MAX_PIXEL_VALUE);
}

function interpolateRow(
  clip: Uint8Array,
  frameStart: number,
  { offsets, weights }: RowInterpolation,
  target: Float32Array,
  targetStart: number,
): void {
  for (let column = 0, targetIndex = targetStart; 2 * column < weights.length; column++) {
    const rightStride = offsets[3 * column + 1];
    const downStride = offsets[3 * column + 2];
    const weightX = weights[2 * column];
    const weightY = weights[2 * column + 1];
    for (let channel = 0, index = frameStart + offsets[3 * column]; channel < 3; channel++, index++) {
      const upper = clip[index] + weightX * (clip[index + rightStride] - clip[index]);
      const lower =
        clip[index + downStride] +
        weightX * (clip[index + downStride + rightStride] - clip[index + downStride]);
      target[targetIndex++] = upper + weightY * (lower - upper);
    }
  }
}
