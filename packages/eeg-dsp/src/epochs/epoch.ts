import {
  type Array2d,
  allocateLargeFloat64Array,
  type Epochs,
  MiError,
  mean,
  type Recording,
  range,
  readOptions,
  rule,
  toNdArray,
} from '@mi/core';
import { getIndicesOfType, getVoltageIndices } from '../channels/info';
import { selectChannelInfo } from '../channels/names';
import { SignalView } from '../signals';
import { getSegments, isAnnotationLabel, type Timeline } from '../timeline';
import {
  createTrialLabelsRule,
  createWindowRules,
  type DroppedTrial,
  locateTrials,
  type TimeWindow,
  type TrialLabels,
  toSampleWindow,
} from './locate';

export interface EpochOptions extends TimeWindow {
  /** The events that start a trial. By default all but `BAD_` and splice annotations. */
  labels?: TrialLabels;
  /** The window whose mean is subtracted from each channel. It may lie outside the trial. By default there is no correction. */
  baseline?: TimeWindow;
  /** Drops a trial in which an EEG channel spans more microvolts than this. */
  maxPeakToPeak?: number;
}

export interface FixedLengthOptions {
  /** The duration of each epoch. */
  durationSeconds: number;
  /** The overlap between consecutive epochs. The default is 0. */
  overlapSeconds?: number;
  /** The label of every epoch. The default is `'epoch'`. */
  label?: string;
  /** Drops an epoch in which an EEG channel spans more microvolts than this. */
  maxPeakToPeak?: number;
}

/** Epochs that account for every selected event: it is in `trialIds` or in `dropped`. */
export interface CutEpochs extends Epochs {
  start: number;
  trialIds: number[];
  dropped: DroppedTrial[];
}

const MAX_VALUE_COUNT = 2 ** 30;
const MAX_FIXED_LENGTH_EPOCH_COUNT = 2 ** 22;
const INTEGER_TOLERANCE = 1e-6;

/** Returns the validation rules of {@link EpochOptions}. */
export function createEpochRules() {
  return {
    labels: createTrialLabelsRule().optional(),
    ...createWindowRules(),
    baseline: rule.object(createWindowRules()).optional(),
    maxPeakToPeak: rule.number({ above: 0 }).optional(),
  };
}

/** Returns the maximum minus the minimum of `values`, which must not be empty. */
export function computePeakToPeak(values: Float64Array): number {
  let [low, high] = [values[0], values[0]];
  for (let index = 1; index < values.length; index++) {
    if (values[index] < low) low = values[index];
    if (values[index] > high) high = values[index];
  }
  return high - low;
}

/** Describes the first of `rows` whose range exceeds `maxPeakToPeak` microvolts, or returns undefined. */
export function describeExcessAmplitude(
  rows: Float64Array[],
  channels: readonly string[],
  maxPeakToPeak: number,
): string | undefined {
  for (const [channel, row] of rows.entries()) {
    const peakToPeak = computePeakToPeak(row);
    if (peakToPeak > maxPeakToPeak)
      return `${channels[channel]} spans ${peakToPeak.toPrecision(4)} uV, more than ${maxPeakToPeak}`;
  }
  return undefined;
}

/** Subtracts `offset` from every value of `row`, in place. */
export function subtractOffset(row: Float64Array, offset: number): void {
  for (let index = 0; index < row.length; index++) row[index] -= offset;
}

function extractEpochs(
  view: SignalView,
  timeline: Timeline,
  settings: Omit<EpochOptions, 'labels'> & { labels?: Map<string, string> },
): CutEpochs {
  const { functionName, sampleRate, fields } = view;
  const { labels, baseline, maxPeakToPeak } = settings;
  const trialWindow = toSampleWindow(functionName, settings, sampleRate);
  const baselineWindow = baseline ? toSampleWindow(functionName, baseline, sampleRate) : trialWindow;
  const offset = Math.min(trialWindow.offset, baselineWindow.offset);
  const endOffset = Math.max(
    trialWindow.offset + trialWindow.sampleCount,
    baselineWindow.offset + baselineWindow.sampleCount,
  );
  const { trials, dropped } = locateTrials(
    functionName,
    timeline,
    { offset, sampleCount: endOffset - offset },
    labels,
  );

  const getWindow = (channel: number, sample: number, window = trialWindow) =>
    view.getRow(channel).subarray(sample + window.offset, sample + window.offset + window.sampleCount);
  const eegIndices = getIndicesOfType(fields, 'eeg');
  const eegNames = selectChannelInfo(fields, eegIndices).channels;
  const keptTrials = trials.filter(({ trialId, label, sample }) => {
    const reason =
      maxPeakToPeak &&
      describeExcessAmplitude(
        eegIndices.map((channel) => getWindow(channel, sample)),
        eegNames,
        maxPeakToPeak,
      );
    if (reason) dropped.push({ trialId, label, kind: 'amplitude', reason });
    return !reason;
  });

  const channelIndices = [...fields.channels.keys()];
  const shape = [keptTrials.length, channelIndices.length, trialWindow.sampleCount];
  const valueCount = shape[0] * shape[1] * shape[2];
  if (valueCount > MAX_VALUE_COUNT) {
    const message = `epochs of shape [${shape.join(', ')}] exceed the limit of ${MAX_VALUE_COUNT} values; select fewer events`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const data = allocateLargeFloat64Array(valueCount, import.meta.url);
  const correctedChannels = new Set(baseline ? getVoltageIndices(fields) : []);
  let rowStart = 0;
  for (const { sample } of keptTrials) {
    for (const channel of channelIndices) {
      data.set(getWindow(channel, sample), rowStart);
      if (correctedChannels.has(channel)) {
        subtractOffset(
          data.subarray(rowStart, rowStart + shape[2]),
          mean(getWindow(channel, sample, baselineWindow)),
        );
      }
      rowStart += shape[2];
    }
  }
  return {
    ...selectChannelInfo(fields, channelIndices),
    data: toNdArray(data, shape),
    labels: keptTrials.map(({ label }) => label),
    start: trialWindow.offset / sampleRate,
    trialIds: keptTrials.map(({ trialId }) => trialId),
    dropped: dropped.sort((a, b) => a.trialId - b.trialId),
  };
}

/**
 * Extracts a trial of `round((end - start) * sampleRate)` samples at each selected event. A trial is dropped if it
 * extends past the recording, spans a gap or a splice, or overlaps a `BAD_` annotation.
 *
 * @param recording [channelCount, sampleCount], in microvolts.
 * @param options The events, the window in seconds from each, the baseline and the rejection threshold.
 * @returns [trialCount, channelCount, sampleCount], with the dropped trials and their reasons.
 * @throws `INSUFFICIENT_DATA` if no event is selected; `LIMIT_EXCEEDED` above 2^30 values; `NON_FINITE`.
 */
export function epoch(recording: Recording<Array2d>, options: EpochOptions): CutEpochs {
  const settings = readOptions('epoch', options, createEpochRules());
  const view = SignalView.read('epoch', recording, [2]);
  return extractEpochs(view, view.timeline, settings);
}

/** Returns the nearest integer if `value` differs from it only by rounding error, as (4 - 3.99) × 100 does from 1. */
function snapToInteger(value: number): number {
  return Math.abs(value - Math.round(value)) < INTEGER_TOLERANCE ? Math.round(value) : value;
}

/**
 * Returns the times of consecutive windows, which restart after each gap.
 *
 * @param windowLength In samples.
 * @param stepLength In samples; each onset is rounded down to a sample, as in MNE.
 * @throws `LIMIT_EXCEEDED` above 2^22 windows.
 */
function listWindowOnsets(
  functionName: string,
  timeline: Timeline,
  windowLength: number,
  stepLength: number,
): number[] {
  if (timeline.sampleCount / stepLength > MAX_FIXED_LENGTH_EPOCH_COUNT) {
    const message = `a step of ${stepLength} samples gives more than ${MAX_FIXED_LENGTH_EPOCH_COUNT} windows`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const roundDown = (value: number) => Math.floor(snapToInteger(value));
  return getSegments(timeline).flatMap(({ start, end, time }) =>
    range(roundDown((end - start - windowLength) / stepLength) + 1).map(
      (index) => time + roundDown(index * stepLength) / timeline.sampleRate,
    ),
  );
}

/**
 * Divides a recording into epochs of equal length, as MNE's `make_fixed_length_epochs` does. Epochs restart after a
 * gap, and those that overlap a `BAD_` annotation are dropped.
 *
 * @param recording [channelCount, sampleCount], in microvolts.
 * @param options The duration and overlap in seconds.
 * @returns [epochCount, channelCount, sampleCount]. `trialIds` index `onsets`, which is in seconds.
 * @throws `INSUFFICIENT_DATA` if the recording is shorter than one epoch; `LIMIT_EXCEEDED` above 2^30 values.
 */
export function createFixedLengthEpochs(
  recording: Recording<Array2d>,
  options: FixedLengthOptions,
): CutEpochs & { onsets: number[] } {
  const functionName = 'createFixedLengthEpochs';
  const { durationSeconds, overlapSeconds, label, maxPeakToPeak } = readOptions(functionName, options, {
    durationSeconds: rule.number({ above: 0 }),
    overlapSeconds: rule.number({ min: 0 }).default(0),
    label: rule.string().default('epoch'),
    maxPeakToPeak: rule.number({ above: 0 }).optional(),
  });
  const view = SignalView.read(functionName, recording, [2]);
  const { sampleRate, timeline } = view;
  const stepLength = snapToInteger((durationSeconds - overlapSeconds) * sampleRate);
  if (stepLength < 1) {
    const message = `overlapSeconds (${overlapSeconds}) must be at least one sample less than durationSeconds (${durationSeconds})`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const onsets = listWindowOnsets(
    functionName,
    timeline,
    Math.round(durationSeconds * sampleRate),
    stepLength,
  );
  if (onsets.length === 0) {
    const message = `durationSeconds (${durationSeconds}) exceeds the longest contiguous part of the recording`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const settings = { start: 0, end: durationSeconds, labels: new Map([['', label]]), maxPeakToPeak };
  return { ...extractEpochs(view, replaceTrialEvents(timeline, onsets), settings), onsets };
}

/** Returns a timeline whose events are one with the empty label per onset, followed by the annotations. */
function replaceTrialEvents(timeline: Timeline, onsets: readonly number[]): Timeline {
  const annotations = (timeline.events ?? []).filter(({ label }) => isAnnotationLabel(label));
  return {
    ...timeline,
    events: [...onsets.map((onset) => ({ onset, duration: 0, label: '' })), ...annotations],
  };
}
