import {
  type ChannelInfo,
  dot,
  MiError,
  type NdArray,
  range,
  readOptions,
  rowsOf,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import { checkCount, getVoltageIndices } from '../channels/info';
import { selectChannelInfo } from '../channels/names';
import { runInBatches } from '../engine/batches';
import { computeBinOrder, getFftPlan } from '../engine/fft-plan';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';
import type { Band } from '../filters/band';
import { addScaled } from '../linear-algebra/matrices';
import { type Signals, SignalView } from '../signals';
import { getMaxLength } from '../timeline';

export interface WelchOptions {
  /** The duration of each segment, whose inverse is the resolution in hertz. The default is 2, or all of a shorter signal. */
  segmentSeconds?: number;
  /** The fraction by which consecutive segments overlap. The default is 0.5. */
  overlap?: number;
  /** The default is `'hann'`, as in SciPy. MNE's is `'hamming'`, with no overlap. */
  window?: 'hann' | 'hamming';
}

/** The spectra of the voltage channels. */
export interface Spectrum extends ChannelInfo {
  frequencies: Float64Array;
  /** [channelCount, frequencyCount], in square microvolts per hertz. */
  power: NdArray;
}

const TILE_LENGTH = 2 ** 14;

/**
 * Sums each channel's squared FFT magnitudes over segments.
 *
 * @returns The sums, in digit-reversed order, and the segment count.
 */
function sumSegments(
  contiguousRanges: Float64Array[][],
  taper: Float64Array,
  hop: number,
): { sums: Float64Array[]; segmentCount: number } {
  const fftSize = taper.length;
  const countSegments = (rows: Float64Array[]) =>
    Math.max(Math.floor((rows[0].length - fftSize) / hop) + 1, 0);
  const maxSegmentCount = contiguousRanges.reduce((count, rows) => Math.max(count, countSegments(rows)), 0);
  const segmentsPerItem = Math.min(
    8 * Math.ceil(Math.max(TILE_LENGTH, 4 * fftSize) / hop / 8),
    maxSegmentCount,
  );
  const items = contiguousRanges.flatMap((rows) =>
    rows.flatMap((row, channel) =>
      range(Math.ceil(countSegments(rows) / segmentsPerItem)).map((item) => ({
        row: row.subarray(item * segmentsPerItem * hop),
        channel,
        segmentCount: Math.min(segmentsPerItem, countSegments(rows) - item * segmentsPerItem),
      })),
    ),
  );
  const sums = contiguousRanges[0].map(() => new Float64Array(2 * fftSize));
  using workspace = acquireWorkspace();
  const [planAddress, taperAddress] = [workspace.copyF64(getFftPlan(fftSize)), workspace.copyF64(taper)];
  const zerosAddress = workspace.allocateZerosF64(fftSize + 1);
  const scratchAddress = allocatePerThread(workspace, 16 * fftSize);
  const inputLength = 1 + (segmentsPerItem - 1) * hop + fftSize;
  runInBatches(workspace, {
    items,
    inputLength,
    outputLength: 2 * fftSize,
    load({ row, segmentCount }, input) {
      input[0] = segmentCount;
      input.set(row.subarray(0, inputLength - 1), 1);
    },
    launch: (run, itemCount, inputAddress, outputAddress) =>
      run(
        workspace.exports.sumSegmentPower,
        itemCount,
        inputAddress,
        outputAddress,
        inputLength,
        hop,
        planAddress,
        taperAddress,
        zerosAddress,
        scratchAddress,
      ),
    store: ({ channel }, output) => addScaled(sums[channel], output, 1),
  });
  return { sums, segmentCount: contiguousRanges.reduce((count, rows) => count + countSegments(rows), 0) };
}

/**
 * Estimates the power spectral density as `scipy.signal.welch` does. No segment spans a gap, a `BAD_` annotation
 * or two trials. A segment length with a large prime factor is slow.
 *
 * @param signals A recording or epochs, in microvolts.
 * @param options The segment length, overlap and window.
 * @returns The spectrum of each voltage channel.
 * @throws `INSUFFICIENT_DATA` if a segment is longer than the signal; `NON_FINITE`.
 */
export function welch(signals: Signals, options?: WelchOptions): Spectrum {
  const functionName = 'welch';
  const { segmentSeconds, overlap, window } = readOptions(functionName, options, {
    segmentSeconds: rule.number({ above: 0 }).optional(),
    overlap: rule.number({ min: 0, below: 1 }).default(0.5),
    window: rule.oneOf(['hann', 'hamming']).default('hann'),
  });
  const view = SignalView.read(functionName, signals);
  const { sampleRate } = view;
  const channelIndices = getVoltageIndices(view.fields);
  const goodRows = view.getGoodRows(channelIndices);
  const maxSegmentLength = getMaxLength(view.goodRanges);
  const fftSize = Math.min(
    Math.round((segmentSeconds ?? 2) * sampleRate),
    segmentSeconds ? Infinity : maxSegmentLength,
  );
  if (fftSize < 2)
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `a segment must have at least 2 samples, got ${fftSize} at ${sampleRate} Hz`,
    );
  if (fftSize > maxSegmentLength) {
    const message = `segmentSeconds (${segmentSeconds}) gives ${fftSize} samples, but the longest contiguous range has ${maxSegmentLength}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  if (channelIndices.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'no channel is EEG, EOG, ECG or EMG');

  const windowOffset = window === 'hann' ? 0.5 : 0.54;
  const taper = new Float64Array(fftSize).map(
    (_, index) => windowOffset - (1 - windowOffset) * Math.cos((2 * Math.PI * index) / fftSize),
  );
  const { sums, segmentCount } = sumSegments(goodRows, taper, fftSize - Math.floor(overlap * fftSize));

  // Two real segments share a complex transform, so folding the negative frequencies over separates them.
  const binCount = (fftSize >> 1) + 1;
  const foldedBins = computeBinOrder(fftSize).map((bin) => Math.min(bin, fftSize - bin));
  const scale = 1 / (segmentCount * sampleRate * dot(taper, taper));
  const power = new Float64Array(channelIndices.length * binCount);
  for (const [channel, lanes] of sums.entries()) {
    for (let index = 0; index < fftSize; index++)
      power[channel * binCount + foldedBins[index]] += scale * (lanes[2 * index] + lanes[2 * index + 1]);
  }
  return {
    ...selectChannelInfo(view.fields, channelIndices),
    frequencies: new Float64Array(binCount).map((_, bin) => (bin * sampleRate) / fftSize),
    power: toNdArray(power, [channelIndices.length, binCount]),
  };
}

/**
 * Validates a result of {@link welch}.
 *
 * @returns The frequencies, and one row of power per channel.
 * @throws `INVALID_INPUT`, `SHAPE_MISMATCH` or `NON_FINITE`.
 */
export function readSpectrum(
  functionName: string,
  spectrum: Spectrum,
): { frequencies: Float64Array; rows: Float64Array[] } {
  rule.required().check(functionName, 'spectrum', spectrum);
  const power = toDense(functionName, 'spectrum.power', spectrum.power, { rank: 2 });
  const frequencies = toDense(functionName, 'spectrum.frequencies', spectrum.frequencies, { rank: 1 }).data;
  checkCount(functionName, 'spectrum.frequencies', frequencies.length, power.shape[1], 'column of power');
  return { frequencies, rows: rowsOf(power) };
}

/** Returns the values of one channel's spectrum within a band, both edges included. */
export function selectBand(
  frequencies: Float64Array,
  power: Float64Array,
  [lowHz, highHz]: Band,
): Float64Array {
  return power.filter((_, bin) => frequencies[bin] >= lowHz && frequencies[bin] <= highHz);
}

/**
 * Integrates a spectrum by the trapezoid rule, so that the powers of adjacent bands add up.
 *
 * @param spectrum A result of {@link welch}.
 * @param options The band edges in hertz.
 * @returns [channelCount], in square microvolts.
 * @throws `INVALID_OPTION` unless 0 <= `lowHz` < `highHz` <= the Nyquist frequency.
 */
export function bandPower(spectrum: Spectrum, options: { lowHz: number; highHz: number }): Float64Array {
  const functionName = 'bandPower';
  const { frequencies, rows } = readSpectrum(functionName, spectrum);
  const { lowHz, highHz } = readOptions(functionName, options, {
    lowHz: rule.number({ min: 0 }),
    highHz: rule.number({ max: spectrum.sampleRate / 2 }),
  });
  if (lowHz >= highHz)
    throw new MiError('INVALID_OPTION', functionName, `lowHz must be below highHz ${highHz}, got ${lowHz}`);
  const weights = new Float64Array(frequencies.length);
  for (let bin = 0; bin + 1 < frequencies.length; bin++) {
    const [overlapStart, overlapEnd] = [
      Math.max(frequencies[bin], lowHz),
      Math.min(frequencies[bin + 1], highHz),
    ];
    if (overlapEnd <= overlapStart) continue;
    const upperWeight =
      ((overlapStart + overlapEnd) / 2 - frequencies[bin]) / (frequencies[bin + 1] - frequencies[bin]);
    weights[bin] += (overlapEnd - overlapStart) * (1 - upperWeight);
    weights[bin + 1] += (overlapEnd - overlapStart) * upperWeight;
  }
  return Float64Array.from(rows, (row) => dot(row, weights));
}
