// Cleans one recording and cuts its trials into windows.
import { type Epochs, getErrorMessage, MiError, type NdArray, range, toNdArray } from '@mi/core';
import {
  type BandCovariances,
  bandCovariances,
  type CleanOptions,
  cropEpochs,
  joinTrials,
  preprocess,
  resample,
  selectChannels,
  selectTrials,
} from '@mi/eeg-dsp';
import type { RecordingSource, Trial } from '../data/recordings';
import type { ClipTiming } from '../data/study-data';
import { getBlobBuffer, putBlob } from '../store/blobs';
import { computeCached } from '../store/cache';
import type { Store } from '../store/store';
import { maskSegments } from './mask';

type Recording = Awaited<ReturnType<RecordingSource['read']>>;

/** The windows of each trial in time order, as band covariances or as samples. Labels are clip indices. */
export type EegWindows = BandCovariances | (Epochs & { data: NdArray });

/** Everything that determines a recording's windows, in addition to its samples. */
export interface WindowSettings extends ClipTiming {
  channels: string[];
  cleaning: Pick<CleanOptions, 'preset' | 'ica' | 'seed'>;
  windowCount: number;
  /** Whether to keep the samples in place of the band covariances. */
  isRaw: boolean;
  trainingTrials: Trial[];
  testTrials: Trial[];
}

/** Raw EEG is downsampled to the rate for which EEGNet's kernels were designed. The band-pass ends at 49 Hz. */
export const RAW_SAMPLE_RATE = 128;

/** Concatenates windows of one kind. */
export function joinWindows(parts: EegWindows[]): EegWindows {
  return joinTrials(parts as BandCovariances[]);
}

function cutWindows(trials: Epochs, { channels, windowCount, isRaw }: WindowSettings): EegWindows {
  const selected = selectChannels(trials, channels);
  const epochs =
    isRaw && selected.sampleRate > RAW_SAMPLE_RATE
      ? resample(selected, { sampleRate: RAW_SAMPLE_RATE })
      : selected;
  const { sampleRate, start = 0 } = epochs;
  const [trialCount, , sampleCount] = epochs.data.shape;
  const windowLength = windowCount === 1 ? sampleCount : Math.floor(sampleCount / 2);
  const byWindow = range(windowCount).map((window) => {
    const offset = Math.round((window * (sampleCount - windowLength)) / Math.max(windowCount - 1, 1));
    const windowStart = start + offset / sampleRate;
    const cropped = cropEpochs(epochs, { start: windowStart, end: windowStart + windowLength / sampleRate });
    return isRaw ? { ...cropped, start: 0 } : bandCovariances(cropped);
  });
  const trialMajorOrder = range(trialCount * windowCount).map(
    (index) => (index % windowCount) * trialCount + Math.floor(index / windowCount),
  );
  return selectTrials(joinWindows(byWindow), trialMajorOrder);
}

/**
 * Filters and ICA would leak test trials into the others, so training trials are cleaned on a copy in which the test
 * trials are masked. Test trials are then cleaned with the parameters that were fitted on that copy.
 */
function computeWindows(recording: Recording, settings: WindowSettings): EegWindows[] {
  const { trainingTrials, testTrials, skip, clipDuration, cleaning } = settings;
  const cutTrials = (source: Recording, trials: Trial[], options: CleanOptions) => {
    const events = trials.map(({ clip, onset }) => ({ onset, duration: clipDuration, label: `${clip}` }));
    return preprocess({ ...source, events }, { ...options, start: skip, end: clipDuration });
  };
  const testOnsets = testTrials.map(({ onset }) => onset);
  const training =
    trainingTrials.length > 0
      ? cutTrials(maskSegments(recording, testOnsets, clipDuration), trainingTrials, cleaning)
      : undefined;
  const test =
    testTrials.length > 0
      ? cutTrials(recording, testTrials, training ? { like: training } : cleaning)
      : undefined;
  return [training, test].flatMap((part) =>
    part?.epochs.labels.length ? cutWindows(part.epochs, settings) : [],
  );
}

/**
 * Returns the windows of a recording's training trials and of its test trials, cached in `store`.
 *
 * @param source `samplesHash` identifies the samples of `recording`, and `name` prefixes error messages.
 */
export async function loadWindows(
  store: Store,
  { name, recording, samplesHash }: { name: string; recording: Recording; samplesHash: string },
  settings: WindowSettings,
): Promise<EegWindows[]> {
  const { data, events, ...metadata } = recording;
  const computeEntries = () =>
    Array.fromAsync(computeWindows(recording, settings), async ({ data: { data, shape }, ...fields }) => ({
      fields,
      shape,
      key: await putBlob(store, data),
    }));
  const entries = await computeCached(store, { samplesHash, metadata, settings }, computeEntries, (stored) =>
    stored.map(({ key }) => key),
  ).catch((cause) => {
    throw cause instanceof MiError ? new MiError(cause.code, name, getErrorMessage(cause), { cause }) : cause;
  });
  return Array.fromAsync(entries, async ({ fields, shape, key }) => {
    const values = new Float64Array(await getBlobBuffer(store, key));
    return { ...fields, data: toNdArray(values, shape) } as EegWindows;
  });
}
