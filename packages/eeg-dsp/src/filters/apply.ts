// Filters for recordings and epochs. Non-voltage channels, such as a status channel, are copied unchanged.

import { readOptions, rule } from '@mi/core';
import { getVoltageIndices } from '../channels/info';
import { type Processed, type Signals, SignalView } from '../signals';
import { getMaxLength, getSegments, getUniformRanges } from '../timeline';
import {
  createNotchRules,
  createPassRules,
  designNotchCoefficients,
  designPassCoefficients,
  type NotchOptions,
  type PassOptions,
} from './design';
import { type Coefficients, checkFilterLength, filterSegments } from './filter';
import { MIN_HOP } from './fir-rows';

/**
 * Checks one output per block. Every filter spreads a NaN over a whole block, so this replaces a scan of the
 * input.
 */
function areBlocksFinite(output: Float64Array): boolean {
  for (let index = output.length - 1; index >= 0; index -= MIN_HOP)
    if (!Number.isFinite(output[index])) return false;
  return true;
}

function filterSignals<Input extends Signals>(
  functionName: string,
  signals: Input,
  designCoefficients: (sampleRate: number) => Coefficients,
): Processed<Input> {
  const view = SignalView.read(functionName, signals, [2, 3], true);
  const coefficients = designCoefficients(view.sampleRate);
  const channelIndices = getVoltageIndices(view.fields);
  const result = view.copyExcept(channelIndices);
  const segments = view.pairSegmentsWith(result, channelIndices, getUniformRanges);
  if (channelIndices.length > 0)
    checkFilterLength(functionName, coefficients, getMaxLength(getSegments(view.timeline)));
  filterSegments(segments, coefficients);
  if (!segments.flat().every(({ output }) => areBlocksFinite(output))) view.checkVoltages();
  return result.toSignals();
}

/**
 * Applies a band-pass filter: by default a zero-phase FIR filter equal to MNE's `filter`. No sample affects
 * another across a trial boundary, a gap, a splice or either end of a `BAD_` annotation.
 * Channels that are not voltages are copied unchanged.
 *
 * @param signals A recording or epochs, in microvolts.
 * @param options The band edges in hertz, and the design.
 * @returns A filtered copy.
 * @throws `INVALID_OPTION` for an edge at or above the Nyquist frequency; `INSUFFICIENT_DATA` if a zero-phase
 * filter is longer than the signal; `NON_FINITE`.
 */
export function bandpass<Input extends Signals>(signals: Input, options: PassOptions): Processed<Input> {
  const settings = readOptions('bandpass', options, createPassRules());
  return filterSignals('bandpass', signals, (sampleRate) =>
    designPassCoefficients('bandpass', settings, sampleRate),
  );
}

/**
 * Applies a low-pass filter. Results and errors are as for {@link bandpass}.
 *
 * @param signals A recording or epochs, in microvolts.
 * @param options The edge `highHz`, and the design.
 */
export function lowpass<Input extends Signals>(
  signals: Input,
  options: Omit<PassOptions, 'lowHz'> & { highHz: number },
): Processed<Input> {
  const { lowHz: _, ...rules } = createPassRules();
  const settings = readOptions('lowpass', options, { ...rules, highHz: rule.number({ above: 0 }) });
  return filterSignals('lowpass', signals, (sampleRate) =>
    designPassCoefficients('lowpass', { ...settings, lowHz: undefined }, sampleRate),
  );
}

/**
 * Applies a high-pass filter. Results and errors are as for {@link bandpass}.
 *
 * @param signals A recording or epochs, in microvolts.
 * @param options The edge `lowHz`, and the design.
 */
export function highpass<Input extends Signals>(
  signals: Input,
  options: Omit<PassOptions, 'highHz'> & { lowHz: number },
): Processed<Input> {
  const { highHz: _, ...rules } = createPassRules();
  const settings = readOptions('highpass', options, { ...rules, lowHz: rule.number({ above: 0 }) });
  return filterSignals('highpass', signals, (sampleRate) =>
    designPassCoefficients('highpass', { ...settings, highHz: undefined }, sampleRate),
  );
}

/**
 * Removes line noise: by default with a zero-phase FIR filter equal to MNE's `notch_filter`. Results and errors
 * are as for {@link bandpass}.
 *
 * @param signals A recording or epochs, in microvolts.
 * @param options The line frequency in hertz, and the design.
 */
export function notch<Input extends Signals>(signals: Input, options: NotchOptions): Processed<Input> {
  const settings = readOptions('notch', options, createNotchRules());
  return filterSignals('notch', signals, (sampleRate) =>
    designNotchCoefficients('notch', settings, sampleRate),
  );
}
