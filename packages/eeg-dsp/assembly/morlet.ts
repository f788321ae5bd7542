// Convolves trials with complex wavelets, four trials per transform. A wavelet is conjugate-symmetric, so its gains are real.
import { multiplyAddF64x2, sumLanesF64x2 } from '../../kernels/assembly/simd';
import { POINT_BYTES } from './butterflies';
import { getFftSize, runForwardFft, runWeightedInverseFft } from './fft';
import { toByteCount } from './rows';

@unmanaged
class MorletJob {
  planAddress: usize;
  /** [frequencyCount, fftSize] */
  gainsAddress: usize;
  /** Two transforms per thread. */
  scratchAddress: usize;
  sampleCount: i32;
  /** A multiple of 4. Missing trials are zeros, which add nothing. */
  trialsPerItem: i32;
  frequencyCount: i32;
  decimation: i32;
  timeCount: i32;
}

// @inline
function computeInverseSquareRoot(values: v128): v128 {
  return f64x2.div(f64x2.splat(1), f64x2.sqrt(f64x2.pmax(values, f64x2.splat(1e-300))));
}

// @inline
function addLanes(address: usize, values: v128): void {
  store<f64>(address, load<f64>(address) + sumLanesF64x2(values));
}

/**
 * For items `begin` to `end` - 1, each [trialsPerItem, sampleCount], writes [frequencyCount, timeCount, 3]: the sums
 * over trials of the power, and of the real and imaginary parts of the unit phasor.
 */
export function sumMorletPower(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  output: usize,
  jobAddress: usize,
): void {
  const job = changetype<MorletJob>(jobAddress);
  const fftSize = getFftSize(job.planAddress);
  const spectrum = job.scratchAddress + POINT_BYTES * 2 * fftSize * threadIndex;
  const points = spectrum + POINT_BYTES * fftSize;
  const rowBytes = toByteCount(job.sampleCount);
  const itemBytes = toByteCount(3 * job.frequencyCount * job.timeCount);
  const pointStep = POINT_BYTES * job.decimation;
  for (let item = begin; item < end; item++) {
    memory.fill(output + itemBytes * item, 0, itemBytes);
    for (let trial = 0; trial < job.trialsPerItem; trial += 4) {
      const row = input + rowBytes * (item * job.trialsPerItem + trial);
      memory.fill(spectrum, 0, POINT_BYTES * fftSize);
      for (let offset: usize = 0; offset < rowBytes; offset += 8) {
        for (let lane: usize = 0; lane < 4; lane++)
          store<f64>(spectrum + 8 * (offset + lane), load<f64>(row + lane * rowBytes + offset));
      }
      runForwardFft(spectrum, job.planAddress);
      let sums = output + itemBytes * item;
      for (let frequency = 0; frequency < job.frequencyCount; frequency++) {
        runWeightedInverseFft(
          spectrum,
          job.gainsAddress + toByteCount(frequency * fftSize),
          points,
          job.planAddress,
        );
        for (
          let point = points, remaining = job.timeCount;
          remaining > 0;
          remaining--, point += pointStep, sums += 24
        ) {
          const re0 = v128.load(point);
          const re1 = v128.load(point, 16);
          const im0 = v128.load(point, 32);
          const im1 = v128.load(point, 48);
          const power0 = multiplyAddF64x2(re0, re0, f64x2.mul(im0, im0));
          const power1 = multiplyAddF64x2(re1, re1, f64x2.mul(im1, im1));
          const scale0 = computeInverseSquareRoot(power0);
          const scale1 = computeInverseSquareRoot(power1);
          addLanes(sums, f64x2.add(power0, power1));
          addLanes(sums + 8, multiplyAddF64x2(re0, scale0, f64x2.mul(re1, scale1)));
          addLanes(sums + 16, multiplyAddF64x2(im0, scale0, f64x2.mul(im1, scale1)));
        }
      }
    }
  }
}
