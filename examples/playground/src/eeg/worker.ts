import { getChannelTypes, mean, type Recording, range, rowsOf } from '@mi/core';
import {
  type ComponentClassification,
  channelPositions,
  cleanRecording,
  type Ica,
  parseLocs,
  selectChannels,
  topographySvg,
  welch,
  withPositions,
} from '@mi/eeg-dsp';
import { decodeText, EEG_EXTENSIONS, type EegOptions, formatEdf, parseEeg } from '@mi/io';
import { simulateEeg, simulateScenes } from '@mi/simulate';
import { exposeApi } from '../page/worker-api';
import { isCompanionFile } from './companions';

export interface Component extends ComponentClassification {
  /** An SVG document, unless too few channels have positions. */
  map?: string;
}

/** A recording that has been split into components. */
export interface Overview {
  description: string;
  seconds: number;
  components: Component[];
}

/** Values before and after the chosen components are removed. */
export interface BeforeAfter {
  before: Float64Array;
  after: Float64Array;
}

export interface Traces {
  times: number[];
  channels: (BeforeAfter & { name: string })[];
}

export type Spectra = BeforeAfter & { frequencies: Float64Array };

// A longer recording barely improves ICA, and would make the page slow.
const MAX_DURATION_SECONDS = 600;

let recordingFile: File | undefined;
let companionFiles = new Map<string, File>();
let current: { name: string; ica: Ica; filtered: Recording; cleaned: Recording };

const getStem = (fileName: string) => fileName.replace(/\.\w+$/, '');

function analyzeRecording(name: string, raw: Recording): Overview {
  const { filtered, recording, components, mainsHz, lowHz, highHz, ...fitted } = cleanRecording(raw);
  const ica = fitted.ica as Ica;
  current = { name, ica, filtered, cleaned: recording };
  const montage = selectChannels(filtered, ica.channels);
  const hasMaps = channelPositions(montage).filter(Boolean).length >= 3;
  const seconds = raw.data.shape[1] / raw.sampleRate;
  const filters = `${lowHz} to ${highHz} Hz${mainsHz ? `, with ${mainsHz} Hz line noise removed` : ''}`;
  const length = `${seconds >= MAX_DURATION_SECONDS ? 'the first ' : ''}${Math.round(seconds)} s`;
  return {
    description: `${name}: ${length} of ${raw.channels.length} channels at ${raw.sampleRate} Hz, filtered to ${filters}.${hasMaps ? '' : ' Scalp maps need 10-20 channel names or a .locs file.'}`,
    seconds,
    components: components.map((classification) => ({
      ...classification,
      map: hasMaps ? topographySvg(ica.map(classification.component), montage) : undefined,
    })),
  };
}

function computeMeanSpectrum(recording: Recording) {
  const { frequencies, power } = welch(selectChannels(recording, current.ica.channels));
  const rows = rowsOf(power);
  return { frequencies, power: frequencies.map((_, bin) => mean(rows.map((row) => row[bin]))) };
}

const api = {
  simulateRecording: () =>
    analyzeRecording('A simulated recording', simulateEeg(simulateScenes({ count: 12 }), { blocks: 1 })),

  /** Opens a recording and its companion files (data, markers or positions). With no `files`, it rereads the current recording. */
  async openFiles(files: File[], options: EegOptions): Promise<Overview> {
    const isRecording = (file: File) =>
      !isCompanionFile(file) &&
      (files.length === 1 || EEG_EXTENSIONS.some((extension) => file.name.toLowerCase().endsWith(extension)));
    const [newRecording, extraRecording] = files.filter(isRecording);
    if (extraRecording)
      throw new Error(
        `Open one recording at a time, not both ${newRecording.name} and ${extraRecording.name}.`,
      );
    // One recording's positions must not apply to the next. Other companions are matched by name.
    if (newRecording && recordingFile)
      companionFiles = new Map(
        companionFiles.entries().filter(([name]) => getStem(name) === getStem(newRecording.name)),
      );
    recordingFile = newRecording ?? recordingFile;
    for (const file of files) if (file !== newRecording) companionFiles.set(file.name, file);
    if (recordingFile === undefined)
      throw new Error(
        `${[...companionFiles.keys()].at(-1)} is loaded. Open the .set, .vhdr or other recording that it belongs to.`,
      );

    const companions = Object.fromEntries(
      await Promise.all(companionFiles.values().map(async (file) => [file.name, await file.arrayBuffer()])),
    );
    const recording = await parseEeg(recordingFile.name, await recordingFile.arrayBuffer(), {
      ...options,
      companions,
      duration: MAX_DURATION_SECONDS,
    });
    const locsName = Object.keys(companions).findLast((name) => /\.locs$/i.test(name));
    return analyzeRecording(
      recordingFile.name,
      locsName ? withPositions(recording, parseLocs(decodeText(companions[locsName]))) : recording,
    );
  },

  /** Returns the cleaned recording. If the recording was truncated, the file name has the suffix `-first-600s`. */
  exportEdf(): File {
    const { name, cleaned } = current;
    const suffix =
      cleaned.data.shape[1] / cleaned.sampleRate >= MAX_DURATION_SECONDS
        ? `-first-${MAX_DURATION_SECONDS}s`
        : '';
    return new File([formatEdf(cleaned) as Uint8Array<ArrayBuffer>], `${getStem(name)}-cleaned${suffix}.edf`);
  },

  removeComponents(components: number[]): Spectra {
    current.cleaned = current.ica.remove(current.filtered, components);
    const { frequencies, power: before } = computeMeanSpectrum(current.filtered);
    return { frequencies, before, after: computeMeanSpectrum(current.cleaned).power };
  },

  /** Returns every EEG channel, from front to back where positions are known, since blinks are frontal. */
  getTraces(startSeconds: number, seconds: number): Traces {
    const { filtered, cleaned } = current;
    const { sampleRate, channels } = filtered;
    const [startIndex, endIndex] = [startSeconds, startSeconds + seconds].map((time) =>
      Math.min(Math.round(time * sampleRate), filtered.data.shape[1]),
    );
    const eegIndices = getChannelTypes(filtered).flatMap((type, index) => (type === 'eeg' ? [index] : []));
    const positions = channelPositions(filtered);
    const getFrontCoordinate = (index: number) => positions[index]?.[1] ?? -1;
    const order = eegIndices.toSorted((a, b) => getFrontCoordinate(b) - getFrontCoordinate(a));
    const [before, after] = [filtered, cleaned].map(({ data }) => rowsOf(data));
    return {
      times: range(endIndex - startIndex).map((offset) => (startIndex + offset) / sampleRate),
      channels: order.map((index) => ({
        name: channels[index],
        before: before[index].slice(startIndex, endIndex),
        after: after[index].slice(startIndex, endIndex),
      })),
    };
  },
};

export type EegApi = typeof api;
exposeApi(api);
