import {
  type Array1d,
  type Array3d,
  type ChannelInfo,
  type Epochs,
  MiError,
  mean,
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
import { loadSpectra } from '../engine/spectra';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';
import { createWindowRules, type TimeWindow } from '../epochs/locate';
import { listSampleTimes } from '../erp/average';
import { checkBelowNyquist } from '../filters/band';
import { writeMorletJob } from '../generated/kernels';
import { addScaled } from '../linear-algebra/matrices';
import { SignalView } from '../signals';

export interface MorletOptions {
  /** The center frequencies, in hertz. */
  frequenciesHz: Array1d;
  /**
   * The number of cycles per wavelet: one number for all frequencies, or one per frequency. A higher count improves the
   * frequency resolution and reduces the time resolution. The default is 7.
   */
  cycles?: number | Array1d;
  /** The decimation factor of the output's time axis: n keeps every nth sample. The default is 1. */
  decimation?: number;
}

/** A time-frequency representation of the voltage channels, averaged over trials. */
export interface TimeFrequency extends ChannelInfo {
  frequencies: Float64Array;
  /** Seconds from the event. */
  times: Float64Array;
  /** [channelCount, frequencyCount, timeCount], scaled as in MNE. */
  power: NdArray;
  /** The inter-trial phase coherence, from 0 to 1, with the same shape. */
  coherence: NdArray;
}

const MAX_VALUE_COUNT = 2 ** 28;
// A wavelet extends this many standard deviations of its envelope to each side, as in MNE.
const ENVELOPE_HALF_WIDTH = 5;
const MAX_TRIALS_PER_ITEM = 32;

/** Designs MNE's zero-mean Morlet wavelet, whose squared norm is 2. */
function designWavelet(frequencyHz: number, cycleCount: number, sampleRate: number) {
  const deviationSeconds = cycleCount / (2 * Math.PI * frequencyHz);
  const halfLength = Math.ceil(ENVELOPE_HALF_WIDTH * deviationSeconds * sampleRate) - 1;
  const times = new Float64Array(2 * halfLength + 1).map((_, index) => (index - halfLength) / sampleRate);
  const envelope = times.map((time) => Math.exp(-0.5 * (time / deviationSeconds) ** 2));
  const real = times.map(
    (time, index) =>
      envelope[index] * (Math.cos(2 * Math.PI * frequencyHz * time) - Math.exp(-0.5 * cycleCount ** 2)),
  );
  const imaginary = times.map((time, index) => envelope[index] * Math.sin(2 * Math.PI * frequencyHz * time));
  const scale = Math.sqrt(
    2 / real.reduce((total, value, index) => total + value ** 2 + imaginary[index] ** 2, 0),
  );
  return { real: real.map((value) => scale * value), imaginary: imaginary.map((value) => scale * value) };
}

function readWavelets(view: SignalView, frequencies: Float64Array, cycles: unknown) {
  const { functionName, sampleRate, sampleCount } = view;
  const positiveNumbers = rule.array(rule.number({ above: 0 }));
  positiveNumbers.check(functionName, 'frequenciesHz', frequencies);
  if (frequencies.length === 0)
    throw new MiError('INVALID_OPTION', functionName, 'frequenciesHz must not be empty');
  const cycleCounts =
    typeof cycles === 'number'
      ? frequencies.map(() => cycles)
      : toDense(functionName, 'cycles', cycles, { rank: 1 }).data;
  positiveNumbers.check(functionName, 'cycles', cycleCounts);
  if (cycleCounts.length !== frequencies.length) {
    const message = `cycles must be one number or have ${frequencies.length} entries, one per frequency, got ${cycleCounts.length}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  return Array.from(frequencies, (frequencyHz, index) => {
    checkBelowNyquist(functionName, `frequenciesHz[${index}]`, frequencyHz, sampleRate);
    const length =
      2 * Math.ceil((ENVELOPE_HALF_WIDTH * cycleCounts[index] * sampleRate) / (2 * Math.PI * frequencyHz)) -
      1;
    if (length <= sampleCount) return designWavelet(frequencyHz, cycleCounts[index], sampleRate);
    const message = `the wavelet at ${frequencyHz} Hz has ${length} samples, but a trial has only ${sampleCount}; use fewer cycles or longer trials`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  });
}

/**
 * Computes Morlet wavelet power and inter-trial coherence, as MNE's `tfr_array_morlet` does. Trials are padded with
 * zeros, so values within half a wavelet of either end are too low.
 *
 * @param epochs [trialCount, channelCount, sampleCount], in microvolts.
 * @param options The frequencies, cycles and decimation.
 * @returns The averages over all trials. Use `selectTrials` for one class.
 * @throws `INSUFFICIENT_DATA` if a wavelet is longer than a trial; `LIMIT_EXCEEDED` above 2^28 values; `NON_FINITE`.
 */
export function computeMorletPower(epochs: Epochs<Array3d>, options: MorletOptions): TimeFrequency {
  const functionName = 'computeMorletPower';
  const settings = readOptions(functionName, options, {
    frequenciesHz: rule.required(),
    cycles: rule.required().default(7),
    decimation: rule.integer({ min: 1 }).default(1),
  });
  const view = SignalView.read(functionName, epochs, [3]);
  const { sampleCount, trialCount } = view;
  const frequencies = toDense(functionName, 'frequenciesHz', settings.frequenciesHz, {
    rank: 1,
  }).data.slice();
  const times = listSampleTimes(view, epochs, settings.decimation);
  const channelIndices = getVoltageIndices(view.fields);
  const shape = [channelIndices.length, frequencies.length, times.length];
  const cellCount = frequencies.length * times.length;
  if (Math.max(channelIndices.length * cellCount, frequencies.length * sampleCount) > MAX_VALUE_COUNT) {
    throw new MiError(
      'LIMIT_EXCEEDED',
      functionName,
      `shape [${shape.join(', ')}] exceeds ${MAX_VALUE_COUNT} values; use fewer frequencies or a higher decimation`,
    );
  }
  const wavelets = readWavelets(view, frequencies, settings.cycles);

  // This much padding keeps the circular convolution from wrapping into the trial.
  const minSize = sampleCount + wavelets.reduce((max, { real }) => Math.max(max, real.length >> 1), 0);
  const powerOfTwo = 2 ** Math.max(Math.ceil(Math.log2(minSize)), 5);
  const fftSize = 0.625 * powerOfTwo >= minSize ? 0.625 * powerOfTwo : powerOfTwo;
  using workspace = acquireWorkspace();
  const { planAddress, gainsAddress } = loadSpectra(workspace, wavelets, fftSize);
  const scratchAddress = allocatePerThread(workspace, 16 * fftSize);
  const trialsPerItem = 4 * Math.ceil(trialCount / Math.ceil(trialCount / MAX_TRIALS_PER_ITEM) / 4);
  const jobAddress = writeMorletJob(workspace, {
    planAddress,
    gainsAddress,
    scratchAddress,
    sampleCount,
    trialsPerItem,
    frequencyCount: wavelets.length,
    decimation: settings.decimation,
    timeCount: times.length,
  });
  const [power, coherence] = range(2).map(() =>
    toNdArray(new Float64Array(channelIndices.length * cellCount), shape),
  );
  const sums = new Float64Array(3 * cellCount);
  runInBatches(workspace, {
    items: [...channelIndices.keys()].flatMap((row) =>
      range(Math.ceil(trialCount / trialsPerItem)).map((item) => ({ row, firstTrial: item * trialsPerItem })),
    ),
    inputLength: trialsPerItem * sampleCount,
    outputLength: 3 * cellCount,
    relativeCost: wavelets.length,
    minBatchSize: 2 * workspace.kernels.threads,
    load({ row, firstTrial }, input) {
      const itemTrialCount = Math.min(trialsPerItem, trialCount - firstTrial);
      for (let trial = 0; trial < itemTrialCount; trial++)
        input.set(view.getRow(channelIndices[row], firstTrial + trial), trial * sampleCount);
      input.fill(0, itemTrialCount * sampleCount);
    },
    launch: (run, itemCount, inputAddress, outputAddress) =>
      run(workspace.exports.sumMorletPower, itemCount, inputAddress, outputAddress, jobAddress),
    store({ row, firstTrial }, output) {
      addScaled(sums, output, 1 / trialCount);
      if (firstTrial + trialsPerItem < trialCount) return;
      for (let cell = 0; cell < cellCount; cell++) {
        power.data[row * cellCount + cell] = sums[3 * cell];
        coherence.data[row * cellCount + cell] = Math.sqrt(sums[3 * cell + 1] ** 2 + sums[3 * cell + 2] ** 2);
      }
      sums.fill(0);
    },
  });
  return { ...selectChannelInfo(view.fields, channelIndices), frequencies, times, power, coherence };
}

/**
 * Computes event-related desynchronization and synchronization (Pfurtscheller and Lopes da Silva 1999): the change of
 * power from its mean over a baseline.
 *
 * @param timeFrequency A result of {@link computeMorletPower}.
 * @param baseline Seconds from the event. `end` is not included.
 * @returns [channelCount, frequencyCount, timeCount], in percent. Desynchronization is negative, and a flat channel is 0.
 * @throws `INVALID_OPTION` if the baseline contains none of the times.
 */
export function computeErd(
  timeFrequency: Pick<TimeFrequency, 'times' | 'power'>,
  baseline: TimeWindow,
): NdArray {
  const functionName = 'computeErd';
  rule.required().check(functionName, 'timeFrequency', timeFrequency);
  const { data, shape } = toDense(functionName, 'timeFrequency.power', timeFrequency.power, { rank: 3 });
  const times = toDense(functionName, 'timeFrequency.times', timeFrequency.times, { rank: 1 }).data;
  checkCount(functionName, 'timeFrequency.times', times.length, shape[2], 'time index of power');
  const { start, end } = readOptions(functionName, baseline, createWindowRules());
  // The tolerance keeps a time such as -0.2 + 20 / 100 on the intended side of a bound.
  const [startIndex, endIndex] = [start, end].map(
    (bound) => times.filter((time) => time < bound - 1e-9).length,
  );
  if (endIndex <= startIndex) {
    const message = `the baseline must overlap ${times[0]} to ${times[times.length - 1]} s, got ${start} to ${end}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const changes = data.slice();
  for (const row of rowsOf({ data: changes, shape: [shape[0] * shape[1], shape[2]] })) {
    const reference = mean(row.subarray(startIndex, endIndex));
    for (let index = 0; index < row.length; index++)
      row[index] = reference > 0 ? 100 * (row[index] / reference - 1) : 0;
  }
  return toNdArray(changes, shape);
}
