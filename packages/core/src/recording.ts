import type { Array2d, Array3d, NdArray } from './arrays';

/** A marker or annotation. Times are seconds from the recording's start, gaps included. */
export interface RecordingEvent {
  onset: number;
  duration: number;
  label: string;
}

/** A discontinuity before the sample with index `sample`: a pause of `duration` seconds, or 0 for a splice. */
export interface Gap {
  sample: number;
  duration: number;
}

export type ChannelType = 'eeg' | 'eog' | 'ecg' | 'emg' | 'status' | 'other';

/** A unit vector from the head's center: x toward the right ear, y toward the nose, z up. */
export type Position = readonly [x: number, y: number, z: number];

/** Channel metadata. Each optional array has one entry per channel. */
export interface ChannelInfo {
  sampleRate: number;
  channels: string[];
  /** Inferred from the names if absent: see {@link getChannelTypes}. */
  types?: ChannelType[];
  /** Voltages are always in microvolts, written `'uV'`. */
  units?: string[];
  positions?: (Position | null)[];
}

/** Continuous EEG in microvolts. Functions accept any `Recording<Array2d>` and return ndarrays. */
export interface Recording<Data extends Array2d = NdArray> extends ChannelInfo {
  /** [channels, samples] */
  data: Data;
  events: RecordingEvent[];
  gaps?: Gap[];
  /** True for simulator output. EDF files preserve the flag, so that reports can state it. */
  simulated?: boolean;
}

/** A {@link Recording} whose samples are produced on demand, so that its length is not limited by memory. */
export interface RecordingSource extends Omit<Recording, 'data'> {
  /** Samples per channel. */
  sampleCount: number;
  /** Returns the samples from index `start` up to `end`, [channels, end - start]. Calls may come in any order. */
  readSamples(start: number, end: number): NdArray;
}

/** Trials of equal length, in microvolts. Functions accept any `Epochs<Array3d>` and return ndarrays. */
export interface Epochs<Data extends Array3d = NdArray> extends ChannelInfo {
  /** [trials, channels, samples] */
  data: Data;
  labels: string[];
  /** Seconds from a trial's event to its first sample. */
  start?: number;
  /** For each trial, the index of its event in the recording. */
  trialIds?: number[];
}

const TYPE_BY_NAME: [RegExp, ChannelType][] = [
  [/eog/i, 'eog'],
  [/ecg|ekg/i, 'ecg'],
  [/emg/i, 'emg'],
  [/^(status|trig(ger)?|stim?|markers?(index|type|value(int)?)?|events?)(?![a-z])/i, 'status'],
];

/**
 * Returns `types` if present, and otherwise infers each channel's type from its name. An unknown name is EEG.
 *
 * @returns One type per channel.
 */
export function getChannelTypes({ channels, types }: Pick<ChannelInfo, 'channels' | 'types'>): ChannelType[] {
  return types ?? channels.map((name) => TYPE_BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? 'eeg');
}
