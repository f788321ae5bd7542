import { type Array3d, type Epochs, MiError, type NdArray, readOptions, rule, toNdArray } from '@mi/core';
import { requireEegIndices } from '../channels/info';
import { SignalView } from '../signals';

/** Returns the mean of each row in `binCount` consecutive bins of near-equal length, as [rowCount, binCount]. */
export function averageBins(rows: readonly Float64Array[], binCount: number): Float64Array {
  const means = new Float64Array(rows.length * binCount);
  for (const [channel, row] of rows.entries()) {
    for (let bin = 0, start = 0; bin < binCount; bin++) {
      const end = Math.floor(((bin + 1) * row.length) / binCount);
      let total = 0;
      for (let index = start; index < end; index++) total += row[index];
      means[channel * binCount + bin] = total / (end - start);
      start = end;
    }
  }
  return means;
}

/**
 * Computes the mean amplitude of each EEG channel in consecutive time bins, the usual features for event-related
 * potentials (Blankertz et al. 2011).
 *
 * @param epochs [trialCount, channelCount, sampleCount], high-passed or baseline-corrected.
 * @param options `binSeconds`: the approximate length of a bin, by default 0.05.
 * @returns [trialCount, eegChannelCount × binCount] in microvolts, by channel and then by bin.
 * @throws `INVALID_OPTION` for a bin shorter than a sample; `NON_FINITE`.
 */
export function computeAmplitudeFeatures(
  epochs: Epochs<Array3d>,
  options?: { binSeconds?: number },
): NdArray {
  const functionName = 'computeAmplitudeFeatures';
  const { binSeconds } = readOptions(functionName, options, {
    binSeconds: rule.number({ above: 0 }).default(0.05),
  });
  const view = SignalView.read(functionName, epochs, [3]);
  const binCount = Math.max(Math.round(view.sampleCount / view.sampleRate / binSeconds), 1);
  if (binCount > view.sampleCount) {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `binSeconds must be at least one sample (${1 / view.sampleRate}), got ${binSeconds}`,
    );
  }
  const eegIndices = requireEegIndices(functionName, view.fields);
  const featureCount = eegIndices.length * binCount;
  const features = new Float64Array(view.trialCount * featureCount);
  for (const [trial, rows] of view.getRows(eegIndices).entries())
    features.set(averageBins(rows, binCount), trial * featureCount);
  return toNdArray(features, [view.trialCount, featureCount]);
}
