import { type Dense, MiError, range, toDenseBytes } from '@mi/core';

/** The length of a clip's last axis. */
export const RGB_CHANNEL_COUNT = 3;
/** The maximum value of an 8-bit color channel. */
export const MAX_PIXEL_VALUE = 255;

/** Validates a frame (`rank` 3) or a clip (`rank` 4) of bytes whose last axis has `channelCount` entries. */
export function readPixels(
  functionName: string,
  argumentName: string,
  input: unknown,
  rank: 3 | 4,
  channelCount = RGB_CHANNEL_COUNT,
): Dense<Uint8Array> {
  const pixels = toDenseBytes(functionName, argumentName, input, rank);
  if (pixels.shape[rank - 1] === channelCount && pixels.data.length > 0) return pixels;
  const expected = `[${rank === 4 ? 'frames, ' : ''}height, width, ${channelCount}]`;
  const message = `${argumentName} must have shape ${expected} and not be empty, got [${pixels.shape.join(', ')}]`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}

/**
 * Selects the last frame of each of a clip's equal parts, so the most recent frame is always included.
 *
 * @returns `frameCount` ascending indices below `sourceFrameCount`. They repeat if the clip has fewer frames.
 */
export function selectEvenFrames(sourceFrameCount: number, frameCount: number): number[] {
  return range(frameCount).map((part) => Math.ceil(((part + 1) * sourceFrameCount) / frameCount) - 1);
}

/** The weights of the source pixels from `firstIndex` on, for one output pixel. */
interface FilterTaps {
  firstIndex: number;
  weights: Float32Array;
}

/** Computes a triangle filter per output pixel. It is widened when downsampling, to prevent aliasing. */
function computeResamplingTaps(sourceLength: number, targetLength: number): FilterTaps[] {
  const scale = sourceLength / targetLength;
  const radius = Math.max(scale, 1);
  return range(targetLength).map((pixel) => {
    const center = (pixel + 0.5) * scale;
    const firstIndex = Math.max(Math.round(center - radius), 0);
    const weights = new Float32Array(Math.min(Math.round(center + radius), sourceLength) - firstIndex);
    let total = 0;
    for (let tap = 0; tap < weights.length; tap++) {
      weights[tap] = Math.max(1 - Math.abs(firstIndex + tap + 0.5 - center) / radius, 0);
      total += weights[tap];
    }
    return { firstIndex, weights: weights.map((weight) => weight / total) };
  });
}

/** Returns a function that resizes one RGB or RGBA frame to an RGB square, as PyTorch's antialiased bilinear mode does. */
export function createFrameResizer([height, width, channelCount]: number[], size: number) {
  if (height === size && width === size && channelCount === RGB_CHANNEL_COUNT)
    return (frame: Uint8Array, target: Uint8Array) => target.set(frame);
  const [rowTaps, columnTaps] = [computeResamplingTaps(height, size), computeResamplingTaps(width, size)];
  const line = new Float32Array(width * channelCount);
  return (frame: Uint8Array, target: Uint8Array): void => {
    for (const [y, taps] of rowTaps.entries()) {
      resampleVertically(frame, taps, line);
      resampleHorizontally(line, channelCount, columnTaps, target.subarray(y * size * RGB_CHANNEL_COUNT));
    }
  };
}

/**
 * Resizes the frames `frameIndices` of a [frameCount, height, width, 3] clip to RGB squares.
 *
 * @param frameStride The bytes from one output frame to the next; by default they are contiguous.
 */
export function resizeFrames(
  { data, shape }: Dense<Uint8Array>,
  frameIndices: number[],
  size: number,
  frameStride = size * size * RGB_CHANNEL_COUNT,
): Uint8Array {
  const resizeFrame = createFrameResizer(shape.slice(1), size);
  const sourceStride = data.length / shape[0];
  const resized = new Uint8Array(frameIndices.length * frameStride);
  for (const [position, index] of frameIndices.entries())
    resizeFrame(
      data.subarray(index * sourceStride, (index + 1) * sourceStride),
      resized.subarray(position * frameStride),
    );
  return resized;
}

function resampleVertically(
  frame: Uint8Array,
  { firstIndex, weights }: FilterTaps,
  line: Float32Array,
): void {
  const length = line.length;
  line.fill(0);
  // Two rows per pass halve the memory traffic to `line`.
  for (let tap = 0; tap < weights.length; tap += 2) {
    const isPair = tap + 1 < weights.length;
    const upperOffset = (firstIndex + tap) * length;
    const lowerOffset = isPair ? upperOffset + length : upperOffset;
    const upperWeight = weights[tap];
    const lowerWeight = isPair ? weights[tap + 1] : 0;
    for (let x = 0; x < length; x++)
      line[x] += upperWeight * frame[upperOffset + x] + lowerWeight * frame[lowerOffset + x];
  }
}

function resampleHorizontally(
  line: Float32Array,
  channelCount: number,
  columnTaps: FilterTaps[],
  target: Uint8Array,
): void {
  for (let x = 0; x < columnTaps.length; x++) {
    const { firstIndex, weights } = columnTaps[x];
    // Starting at 0.5 makes the truncation round to the nearest byte.
    let red = 0.5;
    let green = 0.5;
    let blue = 0.5;
    for (let tap = 0, index = firstIndex * channelCount; tap < weights.length; tap++, index += channelCount) {
      red += weights[tap] * line[index];
      green += weights[tap] * line[index + 1];
      blue += weights[tap] * line[index + 2];
    }
    target[3 * x] = red;
    target[3 * x + 1] = green;
    target[3 * x + 2] = blue;
  }
}
