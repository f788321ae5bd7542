import { getFftPlan } from './fft-plan';
import type { DspWorkspace } from './workspace';

/** A point of assembly/fft.ts is this many real parts, followed by as many imaginary parts. */
const LANE_COUNT = 4;
const POINT_LENGTH = 2 * LANE_COUNT;

/** An odd number of conjugate-symmetric taps. */
interface Taps {
  real: Float64Array;
  imaginary?: Float64Array;
}

/** Writes `taps` to one lane of `points`, centered on point 0, so that their spectrum is real. */
function writeCenteredTaps(points: Float64Array, lane: number, taps: Float64Array): void {
  const fftSize = points.length / POINT_LENGTH;
  for (let tap = 0; tap < taps.length; tap++)
    points[((tap - (taps.length >> 1) + fftSize) % fftSize) * POINT_LENGTH + lane] = taps[tap];
}

/**
 * Writes the FFT plan and the spectra of `filters` into `workspace`, for fast convolution.
 *
 * @returns The addresses of the FFT plan and of the gains: [filterCount, fftSize], in digit-reversed order and divided
 * by `fftSize`.
 */
export function loadSpectra(
  workspace: DspWorkspace,
  filters: readonly Taps[],
  fftSize: number,
): { planAddress: number; gainsAddress: number } {
  const planAddress = workspace.copyF64(getFftPlan(fftSize));
  const gainsAddress = workspace.allocateF64(filters.length * fftSize);
  const pointsAddress = workspace.allocateF64(POINT_LENGTH * fftSize);
  const points = workspace.viewF64(pointsAddress, POINT_LENGTH * fftSize);
  for (let firstFilterIndex = 0; firstFilterIndex < filters.length; firstFilterIndex += LANE_COUNT) {
    const group = filters.slice(firstFilterIndex, firstFilterIndex + LANE_COUNT);
    points.fill(0);
    for (const [lane, { real, imaginary }] of group.entries()) {
      writeCenteredTaps(points, lane, real);
      if (imaginary) writeCenteredTaps(points, LANE_COUNT + lane, imaginary);
    }
    workspace.exports.runForwardFft(pointsAddress, planAddress);
    for (const lane of group.keys()) {
      const row = workspace.viewF64(gainsAddress + 8 * (firstFilterIndex + lane) * fftSize, fftSize);
      for (let bin = 0; bin < fftSize; bin++) row[bin] = points[bin * POINT_LENGTH + lane] / fftSize;
    }
  }
  return { planAddress, gainsAddress };
}
