import {
  type Array3d,
  type ChannelInfo,
  type Epochs,
  groupIndicesByLabel,
  type NdArray,
  rowsOf,
  rule,
  toNdArray,
} from '@mi/core';
import { checkCount, getVoltageIndices } from '../channels/info';
import { selectChannelInfo } from '../channels/names';
import { addScaled } from '../linear-algebra/matrices';
import { SignalView } from '../signals';

/** The event-related potential of one class, on the voltage channels. */
export interface Evoked extends ChannelInfo {
  label: string;
  trialCount: number;
  /** Seconds from the event, [sampleCount]. */
  times: Float64Array;
  /** The mean over trials, [channelCount, sampleCount], in microvolts. */
  data: NdArray;
  /** The standard error of that mean, from the sample standard deviation. It is NaN for a single trial. */
  standardError: NdArray;
}

/** Returns the time of every `step`th sample of epochs, in seconds from the event. */
export function listSampleTimes(view: SignalView, { start }: Pick<Epochs, 'start'>, step = 1): Float64Array {
  const startTime = rule.number().default(0).check(view.functionName, 'epochs.start', start);
  return new Float64Array(Math.ceil(view.sampleCount / step)).map(
    (_, index) => startTime + (index * step) / view.sampleRate,
  );
}

/**
 * Averages the trials of each class, as MNE's `Epochs.average(by_event_type=True)` does.
 *
 * @param epochs [trialCount, channelCount, sampleCount], with labels.
 * @returns One average per class, in sorted order of the labels.
 * @throws `SHAPE_MISMATCH` without labels; `INSUFFICIENT_DATA` without trials; `NON_FINITE`.
 */
export function averageEpochs(epochs: Epochs<Array3d>): Evoked[] {
  const functionName = 'averageEpochs';
  const view = SignalView.read(functionName, epochs, [3]);
  checkCount(functionName, 'labels', epochs.labels?.length ?? 0, view.trialCount, 'trial');
  const channelIndices = getVoltageIndices(view.fields);
  const allocateRows = () =>
    toNdArray(new Float64Array(channelIndices.length * view.sampleCount), [
      channelIndices.length,
      view.sampleCount,
    ]);
  return Array.from(groupIndicesByLabel(Array.from(epochs.labels)), ([label, trials]) => {
    const [data, standardError] = [allocateRows(), allocateRows()];
    const [means, errors] = [rowsOf(data), rowsOf(standardError)];
    for (const [index, channel] of channelIndices.entries()) {
      const [mean, error] = [means[index], errors[index]];
      for (const trial of trials) addScaled(mean, view.getRow(channel, trial), 1 / trials.length);
      for (const trial of trials) {
        const row = view.getRow(channel, trial);
        for (let sample = 0; sample < row.length; sample++)
          error[sample] += (row[sample] - mean[sample]) ** 2;
      }
      error.set(error.map((sumOfSquares) => Math.sqrt(sumOfSquares / (trials.length - 1) / trials.length)));
    }
    const times = listSampleTimes(view, epochs);
    return {
      ...selectChannelInfo(view.fields, channelIndices),
      label,
      trialCount: trials.length,
      times,
      data,
      standardError,
    };
  });
}
