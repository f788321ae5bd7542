import { MiError, range, toNdArray } from '@mi/core';
import { alignCovariances, type BandCovariances, Fbcsp, selectTrials } from '@mi/eeg-dsp';
import { hashUniqueRecording, type RecordingSource } from '../data/recordings';
import type { Experiment } from '../experiment';
import type { TeacherSettings } from '../options/settings';
import { type EegWindows, joinWindows, loadWindows } from './eeg-windows';
import type { Trials } from './trials';

/** Divides each channel by its root mean square over the windows `referenceIndices`. */
function normalizeChannels(windows: EegWindows, referenceIndices: number[]): EegWindows {
  const [windowCount, channelCount, sampleCount] = windows.data.shape;
  const values = windows.data.data.slice();
  const getRow = (window: number, channel: number) =>
    values.subarray(
      (window * channelCount + channel) * sampleCount,
      (window * channelCount + channel + 1) * sampleCount,
    );
  for (const channel of range(channelCount)) {
    let sumOfSquares = 0;
    for (const window of referenceIndices)
      for (const value of getRow(window, channel)) sumOfSquares += value * value;
    const scale = Math.sqrt(sumOfSquares / (referenceIndices.length * sampleCount)) || 1;
    for (const window of range(windowCount)) {
      const row = getRow(window, channel);
      for (let sample = 0; sample < sampleCount; sample++) row[sample] /= scale;
    }
  }
  return { ...windows, data: toNdArray(values, windows.data.shape) };
}

/** Normalizes one subject's windows by the statistics of those outside the test set, or of all if there are none. */
function normalizeSubject(windows: EegWindows, testClips: Set<number>, teacher: TeacherSettings): EegWindows {
  const trainingIndices = windows.labels.flatMap((clip, index) => (testClips.has(Number(clip)) ? [] : index));
  const referenceIndices = trainingIndices.length > 0 ? trainingIndices : range(windows.labels.length);
  if (teacher.input === 'raw') return normalizeChannels(windows, referenceIndices);
  if (!teacher.align) return windows;
  const covariances = windows as BandCovariances;
  return alignCovariances(covariances, { reference: selectTrials(covariances, referenceIndices) });
}

async function loadWindowsBySubject(experiment: Experiment, teacher: TeacherSettings) {
  const { functionName, data, settings, split, store, onProgress, signal } = experiment;
  const { recordings, skip, clipDuration } = data;
  const testClips = new Set(split.test);
  const nameByHash = new Map<string, string>();
  const loadRecording = async ({ name, trials, read }: RecordingSource) => {
    signal?.throwIfAborted();
    onProgress?.({ stage: 'recordings', done: nameByHash.size, total: recordings.length, detail: name });
    const recording = await read();
    const samplesHash = await hashUniqueRecording(functionName, name, recording, nameByHash);
    return loadWindows(
      store,
      { name, recording, samplesHash },
      {
        skip,
        clipDuration,
        channels: recordings[0].channels,
        cleaning: {
          preset: settings.preset === 'paper' ? 'paper' : undefined,
          ica: teacher.ica && 'infomax',
          seed: settings.seed,
        },
        windowCount: teacher.windows,
        isRaw: teacher.input === 'raw',
        trainingTrials: trials.filter(({ clip }) => !testClips.has(clip)),
        testTrials: trials.filter(({ clip }) => testClips.has(clip)),
      },
    );
  };

  const windowsBySubject = new Map<string, EegWindows>();
  for (const [subject, sources] of Map.groupBy(recordings, ({ subject }) => subject)) {
    const parts = (await Array.fromAsync(sources, loadRecording)).flat();
    if (parts.length === 0) {
      const message = `no trial of ${clipDuration} s is entirely within the recording`;
      throw new MiError('INSUFFICIENT_DATA', sources[0].name, message);
    }
    windowsBySubject.set(subject, normalizeSubject(joinWindows(parts), testClips, teacher));
  }
  return windowsBySubject;
}

/**
 * Cleans every recording and cuts its trials. No other trial depends on the EEG of a test clip.
 *
 * @throws `INVALID_INPUT` if two recordings have the same samples; `INSUFFICIENT_DATA` for a subject without trials.
 */
export async function loadEegTrials(experiment: Experiment, teacher: TeacherSettings): Promise<Trials> {
  const { data } = experiment;
  const windowsBySubject = await loadWindowsBySubject(experiment, teacher);
  const joined = joinWindows([...windowsBySubject.values()]);
  const windows = { ...joined, labels: joined.labels.map((clip) => data.clips[Number(clip)].label ?? '') };
  const windowCount = teacher.windows;
  const isFirstWindow = (_: unknown, index: number) => index % windowCount === 0;
  const clipIndices = joined.labels.filter(isFirstWindow).map(Number);
  const selectWindows = (trialIndices: number[]) =>
    selectTrials(
      windows,
      trialIndices.flatMap((trial) => range(windowCount).map((window) => trial * windowCount + window)),
    );
  return {
    source: 'eeg',
    clipIndices,
    subjects: [...windowsBySubject].flatMap(([subject, { labels }]) =>
      labels.filter(isFirstWindow).map(() => subject),
    ),
    droppedCount: data.recordings.flatMap(({ trials }) => trials).length - clipIndices.length,
    viewCount: teacher.input === 'sequence' ? 1 : windowCount,
    isStandardized: teacher.input === 'raw',
    fitExtractor(trainIndices) {
      if (teacher.input === 'raw') return (trialIndices) => selectWindows(trialIndices).data;
      const preset = teacher.shrink ? undefined : 'paper';
      const fbcsp = Fbcsp.fit(selectWindows(trainIndices) as BandCovariances, { preset });
      return (trialIndices) => {
        const features = fbcsp.transform(selectWindows(trialIndices) as BandCovariances);
        if (teacher.input === 'vector') return features;
        return { data: features.data, shape: [trialIndices.length, windowCount, features.shape[1]] };
      };
    },
  };
}
