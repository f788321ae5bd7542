// Spatial, spectral and temporal features of ICA components, which artifacts.ts classifies.
import { dot, mean, median, type Position, range, rowsOf, sum } from '@mi/core';
import { getIndicesOfType } from '../channels/info';
import { channelPositions } from '../channels/positions';
import type { Band } from '../filters/band';
import { designButterworth } from '../filters/iir-design';
import { filterForwardBackward } from '../filters/iir-rows';
import type { SignalView } from '../signals';
import { MAINS_FREQUENCIES } from '../spectra/mains';
import { selectBand, welch } from '../spectra/welch';

export interface ComponentFeatures {
  /** The fraction of the 1-40 Hz power that lies below 5 Hz. */
  lowFrequencyPowerFraction: number;
  /** The skewness and excess kurtosis of the 1-10 Hz signal. Both are 0 for Gaussian noise. */
  skewness: number;
  excessKurtosis: number;
  /** The strongest correlation with an EOG channel, at 1-10 Hz. */
  eog?: { channel: string; correlation: number };
  /** The map's RMS on the forehead divided by its RMS behind the frontal row. */
  frontalRatio?: number;
  /** The fraction of the map's energy at its strongest channel. */
  peakEnergyFraction: number;
  /** Whether that channel is on the cap's rim, where the muscles are. */
  peaksAtRim?: boolean;
  /** The median power density at 30-45 Hz over the mean at 7-20 Hz. */
  highFrequencyPowerRatio: number;
  /** The fraction of the power above 1 Hz that is within 1 Hz of a mains frequency or its multiples. */
  mains: { frequencyHz: number; powerFraction: number };
}

const MIN_FOREHEAD_Y = 0.75;
const MAX_POSTERIOR_Y = 0.45;
const MAX_RIM_Z = 0.4;

/** Returns each channel band-passed to 1-10 Hz, with its segments concatenated, scaled to unit norm. */
function extractLowFrequencySignals(view: SignalView, channelIndices: number[]): Float64Array[] {
  const { goodRanges } = view;
  const sampleCount = view.trialCount * sum(goodRanges.map(({ start, end }) => end - start));
  const signals = channelIndices.map(() => new Float64Array(sampleCount));
  let end = 0;
  const pairs = view.getSegmentRows(channelIndices, goodRanges).flatMap((rows) => {
    const start = end;
    end += rows[0]?.length ?? 0;
    return rows.map((input, row) => ({ input, output: signals[row].subarray(start, end) }));
  });
  const { sampleRate } = view;
  filterForwardBackward(
    pairs,
    designButterworth(
      2,
      { lowHz: Math.min(1, sampleRate / 8), highHz: Math.min(10, sampleRate / 3) },
      sampleRate,
    ),
  );
  for (const signal of signals) {
    const scale = 1 / (Math.sqrt(dot(signal, signal)) || 1);
    for (let index = 0; index < signal.length; index++) signal[index] *= scale;
  }
  return signals;
}

function computeHigherMoments(
  unitSignal: Float64Array,
): Pick<ComponentFeatures, 'skewness' | 'excessKurtosis'> {
  let [thirdMoment, fourthMoment] = [0, 0];
  for (let index = 0; index < unitSignal.length; index++) {
    const square = unitSignal[index] * unitSignal[index];
    thirdMoment += square * unitSignal[index];
    fourthMoment += square * square;
  }
  return {
    skewness: thirdMoment * Math.sqrt(unitSignal.length),
    excessKurtosis: fourthMoment * unitSignal.length - 3,
  };
}

function computeMapFeatures(
  map: number[],
  positions: (Position | null)[],
): Pick<ComponentFeatures, 'frontalRatio' | 'peakEnergyFraction' | 'peaksAtRim'> {
  const positioned = map.flatMap((value, channel) =>
    positions[channel] ? [{ value, y: positions[channel][1] }] : [],
  );
  const posteriorValues = positioned.filter(({ y }) => y < MAX_POSTERIOR_Y).map(({ value }) => value);
  // A montage without forehead electrodes records blinks in its frontal row.
  const frontY = Math.min(MIN_FOREHEAD_Y, Math.max(MAX_POSTERIOR_Y, ...positioned.map(({ y }) => y - 0.1)));
  const frontalValues = positioned.filter(({ y }) => y >= frontY).map(({ value }) => value);
  // Centering on the median makes the result independent of the reference.
  const computeRms = (values: number[], center: number) =>
    Math.sqrt(mean(values.map((value) => (value - center) ** 2)));
  const center = median(map);
  const energies = map.map((value) => (value - center) ** 2);
  const peak = positions[energies.indexOf(Math.max(...energies))];
  return {
    frontalRatio:
      frontalValues.length > 0 && posteriorValues.length > 2
        ? computeRms(frontalValues, median(posteriorValues)) /
            computeRms(posteriorValues, median(posteriorValues)) || 0
        : undefined,
    peakEnergyFraction: Math.max(...energies) / sum(energies) || 0,
    peaksAtRim: peak ? peak[2] < MAX_RIM_Z : undefined,
  };
}

function computeSpectralFeatures(
  frequencies: Float64Array,
  power: Float64Array,
): Pick<ComponentFeatures, 'lowFrequencyPowerFraction' | 'highFrequencyPowerRatio' | 'mains'> {
  const getBandValues = (edges: Band) => selectBand(frequencies, power, edges);
  const total = sum(getBandValues([1, Number.POSITIVE_INFINITY]));
  const [mains] = MAINS_FREQUENCIES.map((frequencyHz) => {
    const harmonicPowers = power.filter(
      (_, bin) => frequencies[bin] > frequencyHz / 2 && (frequencies[bin] + 1) % frequencyHz <= 2,
    );
    return { frequencyHz, powerFraction: sum(harmonicPowers) / total || 0 };
  }).sort((a, b) => b.powerFraction - a.powerFraction);
  return {
    lowFrequencyPowerFraction: sum(getBandValues([1, 5])) / sum(getBandValues([1, 40])) || 0,
    highFrequencyPowerRatio: median(getBandValues([30, 45])) / mean(getBandValues([7, 20])) || 0,
    mains,
  };
}

/**
 * Computes the features of every component.
 *
 * @param view The signals that were unmixed.
 * @param fittedIndices The indices in `view` of the fitted channels.
 * @param sources The component signals.
 * @param maps [componentCount][fitted channel count].
 */
export function computeComponentFeatures(
  view: SignalView,
  fittedIndices: number[],
  sources: SignalView,
  maps: number[][],
): ComponentFeatures[] {
  const { frequencies, power } = welch(sources.toSignals());
  const spectra = rowsOf(power);
  const allPositions = channelPositions(view.fields);
  const positions = fittedIndices.map((channel) => allPositions[channel]);
  const eogIndices = getIndicesOfType(view.fields, 'eog');
  const eogSignals = extractLowFrequencySignals(view, eogIndices);
  return extractLowFrequencySignals(sources, range(maps.length)).map((signal, component) => ({
    ...computeHigherMoments(signal),
    ...computeMapFeatures(maps[component], positions),
    ...computeSpectralFeatures(frequencies, spectra[component]),
    eog: eogIndices
      .map((channel, index) => ({
        channel: view.fields.channels[channel],
        correlation: Math.abs(dot(signal, eogSignals[index])),
      }))
      .sort((a, b) => b.correlation - a.correlation)[0],
  }));
}
