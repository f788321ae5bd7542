import {
  type Array2d,
  argMax,
  describeValue,
  getChannelTypes,
  getErrorMessage,
  MiError,
  type Recording,
  rule,
  sum,
  toDense,
} from '@mi/core';
import { selectChannels } from '@mi/eeg-dsp';
import { hashBytes, viewAsBytes } from '../store/hash';

/** One presentation of a clip to a subject. */
export interface Trial {
  /** The clip's index. */
  clip: number;
  /** Seconds from the start of the recording. */
  onset: number;
}

/** A validated recording, whose samples are read on demand. */
export interface RecordingSource {
  name: string;
  subject: string;
  sampleRate: number;
  /** The names of its EEG channels. */
  channels: string[];
  trials: Trial[];
  read(): Promise<Recording<Array2d>>;
}

/** The band-pass filter extends to 49 Hz. */
const MIN_SAMPLE_RATE = 100;
const MIN_CHANNEL_COUNT = 3;
const MAX_LISTED_EVENT_COUNT = 5;

/** Matches events to clips by the list of markers that matches the most events. */
function findTrials(events: Recording['events'], markerLists: readonly (readonly string[])[]): Trial[] {
  const candidates = markerLists.map((markers) => {
    const clipByMarker = new Map(markers.map((marker, clip) => [marker, clip]));
    return events.flatMap(({ label, onset }) => {
      const clip = clipByMarker.get(label);
      return clip === undefined ? [] : { clip, onset };
    });
  });
  return candidates[argMax(candidates.map(({ length }) => length))];
}

/**
 * Validates a recording and finds its trials.
 *
 * @param name The recording's name in error messages.
 * @param markerLists Alternative lists of event labels, each with one label per clip.
 * @returns The sample rate, the EEG channels and the trials.
 * @throws `NON_FINITE` for missing samples; `INSUFFICIENT_DATA` for too few channels or no trial; `INVALID_INPUT` for
 * a trial outside the recording.
 */
export function describeRecording(
  functionName: string,
  name: string,
  recording: Recording<Array2d>,
  markerLists: readonly (readonly string[])[],
): Pick<RecordingSource, 'sampleRate' | 'channels' | 'trials'> {
  const sampleRate = rule
    .number({ min: MIN_SAMPLE_RATE })
    .check(functionName, `the sample rate of ${name}`, recording.sampleRate);
  const channelNames = rule
    .array(rule.string())
    .check(functionName, `the channels of ${name}`, recording.channels);
  const events = rule
    .array(rule.required<Recording['events'][number]>())
    .check(functionName, `the events of ${name}`, recording.events);
  const { data, shape } = toDense(functionName, `the data of ${name}`, recording.data, {
    rank: 2,
    values: 'any',
  });
  const types = getChannelTypes(recording);
  const incompleteChannel = channelNames.find(
    (_, row) =>
      types[row] === 'eeg' && !data.subarray(row * shape[1], (row + 1) * shape[1]).every(Number.isFinite),
  );
  if (incompleteChannel !== undefined) {
    const message = `channel ${describeValue(incompleteChannel)} of ${name} has missing samples; interpolate them or remove the channel`;
    throw new MiError('NON_FINITE', functionName, message);
  }
  const channels = channelNames.filter((_, row) => types[row] === 'eeg');
  if (channels.length < MIN_CHANNEL_COUNT) {
    const message = `${name} must have at least ${MIN_CHANNEL_COUNT} EEG channels, got ${channels.length}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }

  const trials = findTrials(events, markerLists);
  const duration = shape[1] / sampleRate + sum((recording.gaps ?? []).map((gap) => gap.duration));
  const invalidTrial = trials.find(({ onset }) => !(onset >= 0 && onset <= duration));
  if (invalidTrial) {
    const message = `${name} lasts ${duration.toFixed(1)} s, but its event ${describeValue(markerLists[0][invalidTrial.clip])} is at ${invalidTrial.onset} s`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  if (trials.length > 0) return { sampleRate, channels, trials };
  const labels = [...new Set(events.map(({ label }) => label))].slice(0, MAX_LISTED_EVENT_COUNT);
  const actual =
    labels.length > 0 ? `its events include ${labels.map(describeValue).join(', ')}` : 'it has no events';
  const message = `no event of ${name} matches a clip id or marker, such as ${describeValue(markerLists[0][0])}; ${actual}`;
  throw new MiError('INSUFFICIENT_DATA', functionName, message);
}

/**
 * Checks that one teacher can read all recordings. Channels are matched by name.
 *
 * @throws `SHAPE_MISMATCH` if a recording has another sample rate than the first, or lacks one of its channels.
 */
export function checkCompatibleRecordings(
  functionName: string,
  [first, ...others]: readonly RecordingSource[],
): void {
  for (const { name, sampleRate, channels } of others) {
    if (Math.abs(sampleRate / first.sampleRate - 1) > 1e-9) {
      const message = `${name} is sampled at ${sampleRate} Hz and ${first.name} at ${first.sampleRate} Hz; resample them to one rate`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    try {
      selectChannels({ data: channels.map(() => [0]), sampleRate, channels, events: [] }, first.channels);
    } catch (cause) {
      const message = `${name} must have every EEG channel of the first recording, ${first.name} (${getErrorMessage(cause)})`;
      throw new MiError('SHAPE_MISMATCH', functionName, message, { cause });
    }
  }
}

/**
 * Hashes a recording's samples, and records the hash to detect copies, which would count as additional subjects.
 *
 * @param nameByHash The recordings that were hashed before. This one is added.
 * @returns The hash.
 * @throws `INVALID_INPUT`, with both names, if an earlier recording has the same samples.
 */
export async function hashUniqueRecording(
  functionName: string,
  name: string,
  recording: Recording<Array2d>,
  nameByHash: Map<string, string>,
): Promise<string> {
  const { data } = toDense(functionName, `the data of ${name}`, recording.data, { rank: 2, values: 'any' });
  const hash = await hashBytes(viewAsBytes(data));
  if (nameByHash.has(hash)) {
    const message = `${name} has the same samples as ${nameByHash.get(hash)}; remove the copy`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  nameByHash.set(hash, name);
  return hash;
}
