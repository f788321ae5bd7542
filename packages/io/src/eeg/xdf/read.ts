import { describeValue, getErrorMessage, type RecordingEvent, range, sum } from '@mi/core';
import { type FileContext, formatNames } from '../../file/context';
import { createMemoryFile, type InputFile, toDataView } from '../../file/input-file';
import { StringDecoder } from '../../text/decode';
import { type DeclaredChannel, describeChannels } from '../channels';
import type { EegSettings } from '../options';
import type { ParsedEegFile } from '../parsed-file';
import { createMultiplexedReaderFactory } from '../records';
import { BYTES_PER_SAMPLE, readSample, type SampleType } from '../sample-types';
import { createTimeline, measureRate, type Timeline } from '../timing';
import { ByteCursor, type StoredStream, splitStreams } from './chunks';
import { synchronizeTimestamps } from './clocks';

const CHANNEL_FORMATS = new Map<string, SampleType | 'string'>([
  ...(['string', 'int8', 'int16', 'int32', 'int64', 'float32'] as const).map(
    (format) => [format, format] as const,
  ),
  ['double64', 'float64'],
]);

/** Timestamps are often taken on sending, so a shorter pause does not imply lost samples. */
const MIN_GAP_SECONDS = 0.5;
/** Markers may legitimately precede or follow the signal by this much. */
const MAX_MARKER_DISTANCE_SECONDS = 30;

interface Stream<Format = SampleType | 'string'> extends StoredStream {
  name: string;
  type: string;
  format: Format;
  channelCount: number;
  sampleCount: number;
  /** 0 for a stream that has no regular rate. */
  sampleRate: number;
  channels: XmlNode[];
}

type XmlNode = { [tag: string]: XmlNode | undefined };

const getText = (node: unknown) => (typeof node === 'string' ? node : '');
const isNumeric = (stream: Stream): stream is Stream<SampleType> => stream.format !== 'string';

function describeStream(
  context: FileContext,
  stored: StoredStream,
  parseXml: (xml: string) => XmlNode,
): Stream {
  let info: XmlNode;
  try {
    info = parseXml(stored.xml).info ?? {};
  } catch (cause) {
    throw context.createError(`a stream header is not valid XML (${getErrorMessage(cause)})`);
  }
  const name = getText(info.name);
  const format = CHANNEL_FORMATS.get(getText(info.channel_format));
  const [channelCount, sampleRate] = [info.channel_count, info.nominal_srate].map((node) =>
    Number(getText(node)),
  );
  const createFieldError = (field: string) =>
    context.createError(
      `stream ${describeValue(name)} has the invalid ${field} ${describeValue(getText(info[field]))}`,
    );
  if (!format) throw createFieldError('channel_format');
  if (!(Number.isSafeInteger(channelCount) && channelCount >= 0)) throw createFieldError('channel_count');
  if (!(sampleRate >= 0)) throw createFieldError('nominal_srate');
  const minSampleBytes = 1 + channelCount * (format === 'string' ? 2 : BYTES_PER_SAMPLE[format]);
  const shortChunk = stored.chunks.find(
    ({ sampleCount, bytes }) => sampleCount * minSampleBytes > bytes.length,
  );
  if (shortChunk) {
    throw context.createError(
      `a chunk of stream ${describeValue(name)} declares ${shortChunk.sampleCount} samples of ${channelCount} channels, but has only ${shortChunk.bytes.length} bytes`,
    );
  }
  const sampleCount = sum(stored.chunks.map((chunk) => chunk.sampleCount));
  const channels = [info.desc?.channels?.channel ?? []].flat();
  return {
    ...stored,
    name,
    type: getText(info.type),
    format,
    channelCount,
    sampleCount,
    sampleRate,
    channels,
  };
}

/** Returns each sample's time on the recorder's clock. `readValues` must consume the sample's values. */
function readSamples(
  context: FileContext,
  stream: Stream,
  readValues: (cursor: ByteCursor, sample: number) => void,
): Float64Array {
  const timestamps = new Float64Array(stream.sampleCount);
  const period = stream.sampleRate > 0 ? 1 / stream.sampleRate : 0;
  let [sample, timestamp] = [0, 0];
  for (const { sampleCount, bytes } of stream.chunks) {
    const cursor = new ByteCursor(context, bytes);
    for (const end = sample + sampleCount; sample < end; sample++) {
      timestamp = cursor.readByte() > 0 ? cursor.readFloat64() : timestamp + period;
      timestamps[sample] = timestamp;
      readValues(cursor, sample);
    }
  }
  synchronizeTimestamps(timestamps, stream.offsets);
  if (timestamps.every(Number.isFinite)) return timestamps;
  throw context.createError(`stream ${describeValue(stream.name)} has a timestamp that is not finite`);
}

function readMarkers(context: FileContext, stream: Stream, { toRecordingTime }: Timeline): RecordingEvent[] {
  const { format, channelCount, sampleRate } = stream;
  const decoder = new StringDecoder(context);
  const readValue = (cursor: ByteCursor) =>
    format === 'string'
      ? decoder.decode(cursor.readBytes(cursor.readVarint()))
      : readSample(toDataView(cursor.readBytes(BYTES_PER_SAMPLE[format])), format, 0);
  const labels: string[] = [];
  const timestamps = readSamples(context, stream, (cursor) =>
    labels.push(
      range(channelCount)
        .map(() => readValue(cursor))
        .join('/'),
    ),
  );
  // A regularly sampled marker stream is 0 between markers, and may hold each code for several samples.
  const isIdleOrHeld = (label: string, sample: number) =>
    sampleRate > 0 &&
    format !== 'string' &&
    (/^[0/]+$/.test(label) ||
      (label === labels[sample - 1] && timestamps[sample] - timestamps[sample - 1] < 2 / sampleRate));
  return labels.flatMap((label, sample) =>
    label === '' || isIdleOrHeld(label, sample)
      ? []
      : { onset: toRecordingTime(timestamps[sample]), duration: 0, label },
  );
}

/** Throws if all `markers` of `stream` are far outside the recording, which means that its clock is not synchronized. */
function assertMarkersOverlap(
  context: FileContext,
  stream: Stream,
  markers: RecordingEvent[],
  recordingSeconds: number,
): void {
  const distance = markers.reduce(
    (min, { onset }) => Math.min(min, Math.max(-onset, onset - recordingSeconds)),
    Infinity,
  );
  if (markers.length === 0 || distance <= MAX_MARKER_DISTANCE_SECONDS) return;
  throw context.createError(
    `all ${markers.length} markers of stream ${describeValue(stream.name)} lie outside the recording, by ${Math.round(distance)} s or more, so its clock is not synchronized; set recover to true to ignore them`,
  );
}

function isMarkerStream(stream: Stream): boolean {
  return !isNumeric(stream) || /marker|event|trigger|stim/i.test(stream.type);
}

/** Returns the stream that `name` selects, or else the only EEG stream, or else the only regularly sampled one. */
function selectStream(context: FileContext, streams: Stream[], name?: string): Stream<SampleType> {
  const numeric = streams.filter(isNumeric);
  if (numeric.length === 0) throw context.createError('no stream has numeric samples', 'INSUFFICIENT_DATA');
  const getUniqueName = (stream: Stream<SampleType>) => {
    const sameNameStreams = numeric.filter((other) => other.name === stream.name);
    return sameNameStreams.length === 1
      ? stream.name
      : `${stream.name}#${sameNameStreams.indexOf(stream) + 1}`;
  };
  const eeg = numeric.filter(({ type }) => /^e[ex]g$/i.test(type));
  const defaults =
    eeg.length > 0 ? eeg : numeric.filter((stream) => stream.sampleRate > 0 && !isMarkerStream(stream));
  const candidates =
    name === undefined
      ? defaults
      : numeric.filter((stream) => [stream.name, getUniqueName(stream)].includes(name));
  if (candidates.length === 1) return candidates[0];
  const choices = formatNames((candidates.length > 0 ? candidates : numeric).map(getUniqueName));
  const subject = name === undefined ? 'could be the signal' : `are named ${describeValue(name)}`;
  throw context.createError(
    `${candidates.length} numeric streams ${subject}; set stream to one of ${choices}`,
    name === undefined ? 'AMBIGUOUS_INPUT' : 'INVALID_OPTION',
  );
}

function listChannels({ channelCount, channels }: Stream, defaultUnit = ''): DeclaredChannel[] {
  return range(channelCount).map((index) => ({
    name: getText(channels[index]?.label) || getText(channels[index]?.name) || `Ch${index + 1}`,
    unit: getText(channels[index]?.unit) || defaultUnit,
    type: getText(channels[index]?.type),
  }));
}

/** Opens an XDF file, with one stream as the signal and all marker streams as events. */
export async function openXdf(file: InputFile, settings: EegSettings): Promise<ParsedEegFile> {
  const { context } = file;
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({ parseTagValue: false });
  const streams = splitStreams(context, file.read(0, file.size), settings.recover)
    .map((stored) => describeStream(context, stored, (xml) => parser.parse(xml)))
    .filter(({ sampleCount }) => sampleCount > 0);

  const signal = selectStream(context, streams, settings.stream);
  const sampleBytes = signal.channelCount * BYTES_PER_SAMPLE[signal.format];
  const values = new Uint8Array(signal.sampleCount * sampleBytes);
  const timestamps = readSamples(context, signal, (cursor, sample) =>
    values.set(cursor.readBytes(sampleBytes), sample * sampleBytes),
  );
  const sampleRate = signal.sampleRate || measureRate(timestamps);
  const timeline = createTimeline(timestamps, sampleRate, MIN_GAP_SECONDS);
  const { runs } = timeline;
  const lastRun = runs[runs.length - 1];

  const events = streams
    .filter((stream) => stream !== signal && isMarkerStream(stream))
    .flatMap((stream) => {
      const markers = readMarkers(context, stream, timeline);
      if (!settings.recover)
        assertMarkersOverlap(context, stream, markers, lastRun.onset + lastRun.count / sampleRate);
      return markers;
    });
  const channels = describeChannels(listChannels(signal, settings.unit));
  const layout = { type: signal.format, sampleRate, runs };
  return {
    channels,
    events,
    createReader: createMultiplexedReaderFactory(createMemoryFile(context, values), channels, layout),
  };
}
