import { type Array3d, type Epochs, MiError, mean, readOptions, rule } from '@mi/core';
import { checkCount, getVoltageIndices, requireEegIndices } from '../channels/info';
import { selectChannelInfo } from '../channels/names';
import { type Processed, SignalView } from '../signals';
import { roundHalfEven } from '../timeline';
import { type CutEpochs, describeExcessAmplitude, subtractOffset } from './epoch';
import { createWindowRules, type DroppedTrial, type TimeWindow, toSampleWindow } from './locate';
import { selectTrials } from './trials';

function readWindow(functionName: string, epochs: Epochs<Array3d>, options: TimeWindow) {
  const window = readOptions(functionName, options, createWindowRules());
  const view = SignalView.read(functionName, epochs, [3]);
  const epochStart = rule.number().default(0).check(functionName, 'epochs.start', epochs.start);
  const { offset: windowOffset, sampleCount } = toSampleWindow(functionName, window, view.sampleRate);
  const startIndex = windowOffset - roundHalfEven(epochStart * view.sampleRate);
  if (startIndex < 0 || startIndex + sampleCount > view.sampleCount) {
    const message = `the window must lie within ${epochStart} to ${epochStart + view.sampleCount / view.sampleRate} s, got ${window.start} to ${window.end}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  return { view, startIndex, endIndex: startIndex + sampleCount, start: windowOffset / view.sampleRate };
}

/**
 * Crops each trial to a window.
 *
 * @param epochs [trialCount, channelCount, sampleCount].
 * @param window Seconds from each trial's event.
 * @returns A cropped copy, with its new `start`.
 * @throws `INVALID_OPTION` if the window is not within the trials.
 */
export function cropEpochs<Input extends Epochs<Array3d>>(
  epochs: Input,
  window: TimeWindow,
): Processed<Input> & { start: number } {
  const { view, startIndex, endIndex, start } = readWindow('cropEpochs', epochs, window);
  const channelIndices = [...view.fields.channels.keys()];
  const cropped = view.createEmpty({}, endIndex - startIndex);
  const outputs = cropped.getRows(channelIndices).flat();
  for (const [index, row] of view.getRows(channelIndices).flat().entries())
    outputs[index].set(row.subarray(startIndex, endIndex));
  return { ...cropped.toSignals<Input>(), start };
}

/**
 * Subtracts from each voltage channel of each trial its mean over a window.
 *
 * @param epochs [trialCount, channelCount, sampleCount].
 * @param window Seconds from each trial's event.
 * @returns A corrected copy.
 * @throws `INVALID_OPTION` if the window is not within the trials.
 */
export function subtractBaseline<Input extends Epochs<Array3d>>(
  epochs: Input,
  window: TimeWindow,
): Processed<Input> {
  const { view, startIndex, endIndex } = readWindow('subtractBaseline', epochs, window);
  const result = view.copyExcept();
  for (const row of result.getRows(getVoltageIndices(view.fields)).flat())
    subtractOffset(row, mean(row.subarray(startIndex, endIndex)));
  return result.toSignals();
}

/**
 * Drops the trials in which an EEG channel exceeds a peak-to-peak amplitude.
 *
 * @param epochs [trialCount, channelCount, sampleCount].
 * @param options `maxPeakToPeak`, in microvolts.
 * @returns The remaining trials; the others are appended to `dropped`.
 * @throws `INSUFFICIENT_DATA` without EEG channels; `SHAPE_MISMATCH` without labels.
 */
export function rejectEpochs(
  epochs: Epochs<Array3d> & { dropped?: DroppedTrial[] },
  options: { maxPeakToPeak: number },
): CutEpochs {
  const functionName = 'rejectEpochs';
  const { maxPeakToPeak } = readOptions(functionName, options, { maxPeakToPeak: rule.number({ above: 0 }) });
  const view = SignalView.read(functionName, epochs, [3]);
  checkCount(functionName, 'labels', epochs.labels?.length ?? 0, view.trialCount, 'trial');
  const eegIndices = requireEegIndices(functionName, view.fields);
  const names = selectChannelInfo(view.fields, eegIndices).channels;
  const { labels, start = 0, trialIds = [...labels.keys()] } = epochs;
  const dropped = [...(epochs.dropped ?? [])];
  const keptTrials: number[] = [];
  for (const [trial, rows] of view.getRows(eegIndices).entries()) {
    const reason = describeExcessAmplitude(rows, names, maxPeakToPeak);
    if (reason) dropped.push({ trialId: trialIds[trial], label: labels[trial], kind: 'amplitude', reason });
    else keptTrials.push(trial);
  }
  return selectTrials({ ...view.toSignals<Epochs>(), start, trialIds, dropped }, keptTrials);
}
