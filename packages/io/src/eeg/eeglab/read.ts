import { type RecordingEvent, range } from '@mi/core';
import type { FileContext } from '../../file/context';
import {
  createMemoryFile,
  type InputFile,
  readExactly,
  replaceExtension,
  toDataView,
} from '../../file/input-file';
import { type DeclaredChannel, describeChannels, toUnitVector } from '../channels';
import type { EegSettings } from '../options';
import type { ParsedEegFile } from '../parsed-file';
import { createMultiplexedReaderFactory } from '../records';
import { BYTES_PER_SAMPLE, type SampleType } from '../sample-types';
import { type MatStruct, toNumber, toNumericArray, toStruct, toText } from './mat';
import { HEADER_BYTES, readMat5 } from './mat5';
import { readMat73 } from './mat73';

const MAX_CHANNEL_COUNT = 2 ** 14;
/** "IM" in ASCII. */
const LITTLE_ENDIAN_MARK = 0x494d;

function readCount(context: FileContext, set: MatStruct, field: string, fallback?: number): number {
  const value = set.get(field);
  const count = value === undefined ? fallback : toNumber(value);
  if (count !== undefined && Number.isSafeInteger(count) && count > 0) return count;
  throw context.createError(
    `invalid EEGLAB data set: ${field} must be a positive integer, got ${count ?? 'none'}`,
  );
}

function readChannels(context: FileContext, set: MatStruct, channelCount: number): DeclaredChannel[] {
  const locations = toStruct(set.get('chanlocs'));
  if (locations?.length && locations.length < channelCount)
    throw context.createError(`nbchan is ${channelCount}, but the length of chanlocs is ${locations.length}`);
  return range(channelCount).map((index) => {
    // EEGLAB's X points to the nose and its Y to the left ear.
    const [x, y, z] = ['X', 'Y', 'Z'].map((axis) => toNumber(locations?.get(axis, index)));
    return {
      name: toText(locations?.get('labels', index)) || `EEG ${String(index).padStart(3, '0')}`,
      type: toText(locations?.get('type', index)).trim(),
      unit: 'uV',
      position: toUnitVector(-y, x, z),
    };
  });
}

/** Reads the events. Latencies are one-based, possibly fractional sample indices. */
function readEvents(set: MatStruct, sampleRate: number): RecordingEvent[] {
  const events = toStruct(set.get('event'));
  if (!events) return [];
  return range(events.length).map((index) => ({
    onset: (toNumber(events.get('latency', index)) - 1) / sampleRate,
    duration: toNumber(events.get('duration', index)) / sampleRate,
    label: toText(events.get('type', index)),
  }));
}

function openSamples(file: InputFile, set: MatStruct): { samples: InputFile; type: SampleType } {
  const data = set.get('data');
  const numbers = toNumericArray(data);
  if (numbers) return { samples: createMemoryFile(file.context, numbers.bytes), type: numbers.type };
  if (typeof data !== 'string')
    throw file.context.createError('invalid EEGLAB data set: the field data is missing');
  if (/\.dat$/i.test(data)) {
    throw file.context.createError(
      'the legacy .dat layout is not supported; save the data set again in EEGLAB',
      'UNSUPPORTED_FORMAT',
    );
  }
  const names = [...(/\.fdt$/i.test(data) ? [data] : []), replaceExtension(file, '.fdt')];
  return { samples: file.openCompanion(names), type: 'float32' };
}

function readDataSet(file: InputFile, variables: MatStruct, { recover, unit }: EegSettings): ParsedEegFile {
  // Since 2021 EEGLAB saves each field of EEG as a variable of its own.
  const outer = toStruct(variables.get('EEG')) ?? variables;
  const set = toStruct(outer.get('EEG')) ?? outer;
  const [channelCount, samplesPerTrial] = ['nbchan', 'pnts'].map((field) =>
    readCount(file.context, set, field),
  );
  const trialCount = readCount(file.context, set, 'trials', 1);
  if (channelCount > MAX_CHANNEL_COUNT)
    throw file.context.createError(
      `nbchan is ${channelCount}; the limit is ${MAX_CHANNEL_COUNT}`,
      'LIMIT_EXCEEDED',
    );
  const sampleRate = toNumber(set.get('srate'));
  const { samples, type } = openSamples(file, set);

  const storedCount = samples.size / (channelCount * BYTES_PER_SAMPLE[type]);
  if (storedCount !== samplesPerTrial * trialCount && !recover) {
    const sizes = `${samplesPerTrial * trialCount} samples of ${channelCount} channels are declared, but ${Math.floor(storedCount)} are stored`;
    throw samples.context.createError(
      `file is truncated or contradicts its header: ${sizes}; set recover to true to read those`,
    );
  }
  // The trials of an epoched set are concatenated, as its latencies assume, with gaps of zero duration.
  const runs =
    trialCount === 1
      ? [{ onset: 0, count: Math.floor(storedCount) }]
      : range(Math.floor(storedCount / samplesPerTrial)).map((trial) => ({
          onset: (trial * samplesPerTrial) / sampleRate,
          count: samplesPerTrial,
        }));
  const channels = describeChannels(readChannels(file.context, set, channelCount), unit);
  return {
    channels,
    events: readEvents(set, sampleRate),
    createReader: createMultiplexedReaderFactory(samples, channels, { type, sampleRate, runs }),
  };
}

/** Opens a `.set` file, whose samples are embedded or in a `.fdt` companion. */
export async function openEeglab(file: InputFile, settings: EegSettings): Promise<ParsedEegFile> {
  const header = toDataView(readExactly(file, 0, HEADER_BYTES, 'the header'));
  const [version, byteOrder] = [header.getUint16(124, true), header.getUint16(126)];
  if (byteOrder !== LITTLE_ENDIAN_MARK) {
    const message = `not a little-endian MAT-file: its endian indicator is 0x${byteOrder.toString(16)}`;
    throw file.context.createError(message, 'UNSUPPORTED_FORMAT');
  }
  if (version === 0x100) return readDataSet(file, await readMat5(file), settings);
  if (version === 0x200) return readMat73(file, (variables) => readDataSet(file, variables, settings));
  const message = `the MAT-file version must be 0x100 (level 5) or 0x200 (7.3), got 0x${version.toString(16)}`;
  throw file.context.createError(message, 'UNSUPPORTED_FORMAT');
}
