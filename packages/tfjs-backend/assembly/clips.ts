// Decodes, warps and standardizes RGB frames, as `MiSampleClips` of @mi/tfjs-common specifies.
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import { storePartial } from '../../kernels/assembly/wide-f32';
import { addScaled, splat, sub } from './vectors';

/** One row of the `transforms` input. */
@unmanaged
class ClipTransform {
  a: f32;
  b: f32;
  c: f32;
  d: f32;
  e: f32;
  f: f32;
  gain: f32;
  offset: f32;
}

@unmanaged
class SampleClipsArguments {
  size: i32;
  frameCount: i32;
  frameStride: i32;
  /** The address of each example's clip. */
  clipAddresses: usize;
  /** The number of frames in each example's clip. */
  clipFrameCounts: usize;
  frameIndices: usize;
  transforms: usize;
  /** Three values each: a byte becomes `scale * byte + shift`. */
  scale: usize;
  shift: usize;
  y: usize;
}

const PIXEL_BYTES = 3;

// @inline
function loadPixel(address: usize): v128 {
  return f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(v128.load8x8_u(address)));
}

// @inline
function interpolateLinear(start: v128, end: v128, fraction: f32): v128 {
  return addScaled(start, sub(end, start), fraction);
}

/** Clamps to [0, `upperBound`], and maps NaN to 0. */
// @inline
function clampCoordinate(coordinate: f32, upperBound: f32): f32 {
  return coordinate > 0 ? (coordinate < upperBound ? coordinate : upperBound) : 0;
}

function sampleRow(
  args: SampleClipsArguments,
  transform: ClipTransform,
  frameAddress: usize,
  row: i32,
  y: usize,
): void {
  const size = args.size;
  const lastIndex = f32(size - 1);
  const center = lastIndex / 2;
  const rowBytes = PIXEL_BYTES * size;
  const centerX = transform.b * (f32(row) - center) + transform.c * f32(size) + center;
  const centerY = transform.e * (f32(row) - center) + transform.f * f32(size) + center;
  const scale = v128.load(args.scale);
  const shift = v128.load(args.shift);
  let column = 0;
  do {
    const sourceX = clampCoordinate(transform.a * (f32(column) - center) + centerX, lastIndex);
    const sourceY = clampCoordinate(transform.d * (f32(column) - center) + centerY, lastIndex);
    const left = i32(sourceX);
    const top = i32(sourceY);
    // At the last column the fraction is 0, so the bytes past the row's end have no effect.
    const upperAddress = frameAddress + top * rowBytes + left * PIXEL_BYTES;
    const lowerAddress = top < size - 1 ? upperAddress + rowBytes : upperAddress;
    const fraction = sourceX - f32(left);
    const sample = interpolateLinear(
      interpolateLinear(loadPixel(upperAddress), loadPixel(upperAddress + PIXEL_BYTES), fraction),
      interpolateLinear(loadPixel(lowerAddress), loadPixel(lowerAddress + PIXEL_BYTES), fraction),
      sourceY - f32(top),
    );
    const adjusted = f32x4.pmin(
      f32x4.pmax(addScaled(splat(transform.offset), sample, transform.gain), splat(0)),
      splat(255),
    );
    storePartial(y + 12 * column, multiplyAddF32x4(adjusted, scale, shift), 12 * (size - column));
  } while (++column < size);
}

/**
 * Writes the warped and standardized frames to `y`. Items are the rows of all output frames. A frame index is clamped
 * to its clip.
 */
export function sampleClips(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<SampleClipsArguments>(argsAddress);
  for (let item = begin; item < end; item++) {
    const outputFrameIndex = item / args.size;
    const example = outputFrameIndex / args.frameCount;
    const lastFrameIndex = load<i32>(args.clipFrameCounts + 4 * example) - 1;
    const frameIndex = min(max(load<i32>(args.frameIndices + 4 * outputFrameIndex), 0), lastFrameIndex);
    const frameAddress = load<usize>(args.clipAddresses + 4 * example) + frameIndex * args.frameStride;
    const transform = changetype<ClipTransform>(args.transforms + example * offsetof<ClipTransform>());
    sampleRow(args, transform, frameAddress, item % args.size, args.y + 12 * item * args.size);
  }
}
