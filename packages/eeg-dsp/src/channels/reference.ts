import { MiError, readOptions, rule } from '@mi/core';
import { addScaled } from '../linear-algebra/matrices';
import { type Processed, type Signals, SignalView } from '../signals';
import { requireEegIndices } from './info';
import { findChannels } from './names';

export interface AverageReferenceOptions {
  /** Channels, such as bad ones, to exclude from the average. They are still re-referenced. */
  exclude?: readonly string[];
}

const BLOCK_LENGTH = 2048;

function subtractInto(output: Float64Array, input: Float64Array, referenceSignal: Float64Array): void {
  for (let index = 0; index < referenceSignal.length; index++)
    output[index] = input[index] - referenceSignal[index];
}

function subtractMean(view: SignalView, referenceIndices: readonly number[]): SignalView {
  if (referenceIndices.length === 0)
    throw new MiError(
      'INSUFFICIENT_DATA',
      view.functionName,
      'channels must name at least one reference channel',
    );
  const eegIndices = requireEegIndices(view.functionName, view.fields);
  const result = view.copyExcept(eegIndices);
  const buffer = new Float64Array(BLOCK_LENGTH);
  for (let trial = 0; trial < view.trialCount; trial++) {
    for (let start = 0; start < view.sampleCount; start += BLOCK_LENGTH) {
      const referenceSignal = buffer.subarray(0, view.sampleCount - start).fill(0);
      for (const channel of referenceIndices)
        addScaled(referenceSignal, view.getRow(channel, trial).subarray(start), 1 / referenceIndices.length);
      for (const channel of eegIndices)
        subtractInto(
          result.getRow(channel, trial).subarray(start),
          view.getRow(channel, trial).subarray(start),
          referenceSignal,
        );
    }
  }
  return result;
}

/**
 * Subtracts the mean of the EEG channels from each of them. Other channels are unchanged.
 *
 * @param signals A recording or epochs.
 * @param options The channels to exclude from the mean.
 * @returns A re-referenced copy.
 * @throws `INSUFFICIENT_DATA` if fewer than 2 channels are averaged; `NON_FINITE`.
 */
export function averageReference<Input extends Signals>(
  signals: Input,
  options?: AverageReferenceOptions,
): Processed<Input> {
  const functionName = 'averageReference';
  const { exclude } = readOptions(functionName, options, { exclude: rule.array(rule.string()).default([]) });
  const view = SignalView.read(functionName, signals);
  const excludedIndices = findChannels(functionName, view.fields.channels, exclude);
  const referenceIndices = requireEegIndices(functionName, view.fields).filter(
    (channel) => !excludedIndices.includes(channel),
  );
  if (referenceIndices.length >= 2) return subtractMean(view, referenceIndices).toSignals();
  throw new MiError(
    'INSUFFICIENT_DATA',
    functionName,
    `an average needs at least 2 good EEG channels, got ${referenceIndices.length}; keep the original reference`,
  );
}

/**
 * Subtracts the mean of the named channels from each EEG channel.
 *
 * @param signals A recording or epochs.
 * @param channels The reference channels, such as `['M1', 'M2']`.
 * @returns A re-referenced copy.
 * @throws `INVALID_INPUT` for an unknown name; `NON_FINITE`.
 */
export function rereference<Input extends Signals>(
  signals: Input,
  channels: readonly string[],
): Processed<Input> {
  const functionName = 'rereference';
  const view = SignalView.read(functionName, signals);
  const names = rule.array(rule.string()).check(functionName, 'channels', channels);
  return subtractMean(view, findChannels(functionName, view.fields.channels, names)).toSignals();
}
