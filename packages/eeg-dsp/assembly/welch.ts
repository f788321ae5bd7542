import { multiplyAddF64x2 } from '../../kernels/assembly/simd';
import { HALF_OFFSET, POINT_BYTES, storePoint } from './butterflies';
import { getFftSize, interleaveRows, runForwardFft } from './fft';
import { toByteCount } from './rows';

/**
 * Sums the squared FFT magnitudes of each row's segments: two lanes per bin, in digit-reversed order. A row's
 * first value is its segment count. `zeros` pads the last group to eight segments.
 */
export function sumSegmentPower(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  output: usize,
  length: i32,
  hop: i32,
  plan: usize,
  taper: usize,
  zeros: usize,
  scratch: usize,
): void {
  const fftSize = getFftSize(plan);
  const points = scratch + threadIndex * 2 * fftSize * POINT_BYTES;
  for (let row = begin; row < end; row++) {
    const sums = output + row * toByteCount(2 * fftSize);
    const start = input + row * toByteCount(length);
    const segmentCount = load<f64>(start) as i32;
    memory.fill(sums, 0, toByteCount(2 * fftSize));
    for (let group = 0; group < segmentCount; group += 8) {
      for (let half = 0; half < 2; half++) {
        const segment = group + 4 * half;
        const first = start + toByteCount(1 + segment * hop);
        interleaveRows(
          points + HALF_OFFSET * half,
          fftSize,
          segment < segmentCount ? first : zeros,
          segment + 1 < segmentCount ? first + toByteCount(hop) : zeros,
          segment + 2 < segmentCount ? first + toByteCount(2 * hop) : zeros,
          segment + 3 < segmentCount ? first + toByteCount(3 * hop) : zeros,
        );
        centerAndTaper(points + HALF_OFFSET * half, fftSize, taper);
      }
      runForwardFft(points, plan);
      for (
        let address = points, destination = sums;
        address < points + fftSize * POINT_BYTES;
        address += POINT_BYTES, destination += 16
      ) {
        v128.store(destination, addPower(address + HALF_OFFSET, addPower(address, v128.load(destination))));
      }
    }
  }
}

// @inline
function addPower(address: usize, sums: v128): v128 {
  const re = v128.load(address);
  const im = v128.load(address, 32);
  return multiplyAddF64x2(re, re, multiplyAddF64x2(im, im, sums));
}

function centerAndTaper(points: usize, fftSize: i32, taper: usize): void {
  const end = points + fftSize * POINT_BYTES;
  let meanRe = f64x2.splat(0);
  let meanIm = meanRe;
  for (let address = points; address < end; address += POINT_BYTES) {
    meanRe = f64x2.add(meanRe, v128.load(address));
    meanIm = f64x2.add(meanIm, v128.load(address, 32));
  }
  meanRe = f64x2.div(meanRe, f64x2.splat(fftSize));
  meanIm = f64x2.div(meanIm, f64x2.splat(fftSize));
  for (let address = points, taperAddress = taper; address < end; address += POINT_BYTES, taperAddress += 8) {
    const weight = v128.load64_splat(taperAddress);
    storePoint(
      address,
      f64x2.mul(f64x2.sub(v128.load(address), meanRe), weight),
      f64x2.mul(f64x2.sub(v128.load(address, 32), meanIm), weight),
    );
  }
}
