// The calibration of artifact subspace reconstruction (Mullen et al. 2015).
import { dot, MiError, mean, median, range, sum } from '@mi/core';
import type { Matrix } from 'ml-matrix';
import { mixRows } from '../engine/mix';
import { applyBilinearTransform, prewarpFrequency, type Section } from '../filters/iir-design';
import { CausalIirFilter } from '../filters/iir-rows';
import { decomposeSymmetric } from '../linear-algebra/eigen';
import { addScaled, computeRowProducts, toMatrix, toRowMajor } from '../linear-algebra/matrices';

/** The statistics of clean EEG. */
export interface AsrCalibration {
  /** The covariance of the spectrally weighted signal, [channelCount, channelCount]. */
  covariance: Matrix;
  /** One row per principal axis, whose length is the largest acceptable RMS amplitude along it. */
  thresholds: Matrix;
  /** The duration of the windows that were classified as clean. */
  cleanSeconds: number;
}

/** The number of steps per analysis window, which is 0.5 s long. */
export const STEPS_PER_WINDOW = 4;

const STEP_SECONDS = 0.125;
const MIN_CLEAN_SECONDS = 10;
// The criteria of clean windows in EEGLAB's clean_rawdata.
const Z_SCORE_RANGE = [-3.5, 5.5];
const MAX_OUTLIER_CHANNEL_FRACTION = 0.075;
// Converts the median absolute deviation of a Gaussian to its standard deviation.
const MAD_TO_STANDARD_DEVIATION = 1.4826;

/** Returns the number of samples between two updates of the reconstruction. */
export function getStepLength(sampleRate: number): number {
  return Math.max(Math.round(STEP_SECONDS * sampleRate), 1);
}

/**
 * Designs the filter that weights the statistics by an inverse EEG spectrum: it attenuates 3 to 13 Hz to about a
 * third, so that brain rhythms do not trigger it, and amplifies the bands of drift and muscle up to three times.
 */
export function designSpectralWeighting(sampleRate: number): Section[] {
  const prewarpEdge = (frequencyHz: number) =>
    prewarpFrequency(Math.min(frequencyHz, 0.4 * sampleRate), sampleRate);
  const stopbandSections = [4.5, 9.5]
    .map(prewarpEdge)
    .map((center) => applyBilinearTransform([1, 0.5 * center, center ** 2], [1, 1.15 * center, center ** 2]));
  const [low, high] = [0.6, 100].map(prewarpEdge);
  // (s + 3 low) (3 s + high) / ((s + low) (s + high))
  return [
    ...stopbandSections,
    applyBilinearTransform([3, high + 9 * low, 3 * low * high], [1, low + high, low * high]),
  ];
}

function estimateDistribution(values: ArrayLike<number>): { center: number; deviation: number } {
  const center = median(values);
  return {
    center,
    deviation: MAD_TO_STANDARD_DEVIATION * median(Array.from(values, (value) => Math.abs(value - center))),
  };
}

/** Returns [channelCount][windowCount] RMS amplitudes. */
function computeWindowAmplitudes(windows: Float64Array[][]): number[][] {
  return windows[0].map((_, channel) =>
    windows.map((rows) => Math.sqrt(dot(rows[channel], rows[channel]) / rows[channel].length)),
  );
}

function selectCleanWindows(windows: Float64Array[][]): Float64Array[][] {
  if (windows.length === 0) return [];
  const outlierCounts = new Uint32Array(windows.length);
  for (const amplitudes of computeWindowAmplitudes(windows)) {
    const { center, deviation } = estimateDistribution(amplitudes);
    const [low, high] = Z_SCORE_RANGE.map((zScore) => center + zScore * deviation);
    for (const [index, amplitude] of amplitudes.entries())
      if (amplitude < low || amplitude > high) outlierCounts[index]++;
  }
  return windows.filter(
    (rows, index) => outlierCounts[index] <= Math.round(MAX_OUTLIER_CHANNEL_FRACTION * rows.length),
  );
}

function checkZeroMean(functionName: string, segments: Float64Array[][]): void {
  const sampleCount = sum(segments.map(([row]) => row.length));
  const averagePerChannel = (sumRow: (row: Float64Array) => number) =>
    segments[0].map((_, channel) => sum(segments.map((rows) => sumRow(rows[channel]))) / sampleCount);
  const means = averagePerChannel(sum);
  const offsetPower = dot(means, means) / means.length;
  if (offsetPower <= 0.5 * mean(averagePerChannel((row) => dot(row, row)))) return;
  throw new MiError(
    'INVALID_INPUT',
    functionName,
    `the channel offsets (RMS ${Math.sqrt(offsetPower).toPrecision(3)} uV) are more than half of the signal's power; apply highpass with lowHz 0.5 or more first`,
  );
}

/**
 * Estimates the covariance and amplitude thresholds from the clean windows of high-passed EEG.
 *
 * @param segments Per segment, one row per channel.
 * @param cutoff The threshold, in robust standard deviations above the median amplitude.
 * @throws `INSUFFICIENT_DATA` for less than 10 s of clean data; `INVALID_INPUT` if DC offsets exceed half of the
 * signal power.
 */
export function calibrateAsr(
  functionName: string,
  segments: Float64Array[][],
  sampleRate: number,
  cutoff: number,
): AsrCalibration {
  checkZeroMean(functionName, segments);
  const channelCount = segments[0].length;
  const windowLength = STEPS_PER_WINDOW * getStepLength(sampleRate);
  const sections = designSpectralWeighting(sampleRate);
  const windows = selectCleanWindows(
    segments.flatMap((rows) => {
      const pairs = rows.map((input) => ({ input, output: new Float64Array(input.length) }));
      new CausalIirFilter(sections).push(pairs);
      return range(Math.floor(rows[0].length / windowLength)).map((index) =>
        pairs.map(({ output }) => output.subarray(index * windowLength, (index + 1) * windowLength)),
      );
    }),
  );
  const cleanSeconds = (windows.length * windowLength) / sampleRate;
  if (cleanSeconds < MIN_CLEAN_SECONDS) {
    const message = `ASR needs ${MIN_CLEAN_SECONDS} s of clean data in windows of 0.5 s, got ${cleanSeconds.toFixed(1)} s`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const sums = new Float64Array(channelCount ** 2);
  for (const rows of windows) addScaled(sums, computeRowProducts(rows), 1 / (windows.length * windowLength));
  const covariance = toMatrix(sums, channelCount);
  const { vectors } = decomposeSymmetric(covariance);
  mixRows(
    windows.map((rows) => ({ inputs: rows, outputs: rows })),
    { matrix: toRowMajor(vectors), offsets: new Float64Array(channelCount) },
  );
  const limits = computeWindowAmplitudes(windows)
    .map(estimateDistribution)
    .map(({ center, deviation }) => center + cutoff * deviation);
  return { covariance, thresholds: vectors.mulColumnVector(limits), cleanSeconds };
}
