// Applies the options that all formats share: the selection of channels and of a time span.
import {
  clamp,
  median,
  type Recording,
  type RecordingEvent,
  type RecordingSource,
  range,
  rule,
  toNdArray,
} from '@mi/core';
import type { FileContext } from '../file/context';
import { type Channel, findChannelIndices } from './channels';
import type { EegSettings } from './options';
import {
  allocateSamples,
  type ParsedEegFile,
  SAMPLE_TOLERANCE,
  type SampleReader,
  searchLastIndex,
  type TimeSpan,
} from './parsed-file';
import { findSegments, listGaps, type Segment } from './segments';
import { collectEvents } from './triggers';

/** The labels with which EEGLAB, MNE and BrainVision mark a splice. */
const SPLICE_LABEL_PATTERN = /^((edge )?boundary$|new segment(\/|$))/i;
const MAX_RATE_MISMATCH = 1e-3;
/** Amplifier noise alone exceeds this peak-to-peak range in microvolts, so a smaller one implies volts or millivolts. */
const MIN_MICROVOLT_RANGE = 0.25;
const [MIN_UNIT_CHECK_SAMPLES, MAX_UNIT_CHECK_SAMPLES] = [100, 2048];

/** Returns the events in `span`, with times from the first segment and durations clipped to the last. */
function cropEvents(
  events: RecordingEvent[],
  segments: Segment[],
  span: TimeSpan,
  sampleRate: number,
): RecordingEvent[] {
  const origin = segments[0].onset;
  const last = segments[segments.length - 1];
  const totalSeconds = last.onset + last.count / sampleRate - origin;
  const tolerance = SAMPLE_TOLERANCE / sampleRate;
  const minOnset = -Math.min(origin - span.start, 1 / sampleRate) - tolerance;
  // An event at the very end of a file is kept. At the end of a span, it belongs to the next span.
  const maxOnset = Math.min(totalSeconds + tolerance, span.end - origin - tolerance);
  return events
    .map(({ onset, duration, label }) => {
      // A rejected interval that starts before the span still applies to it.
      const overlap = /^bad/i.test(label) && onset < origin ? onset + duration - origin : 0;
      return overlap > tolerance
        ? { onset: 0, duration: overlap, label }
        : { onset: onset - origin, duration, label };
    })
    .filter(({ onset }) => onset >= minOnset && onset < maxOnset)
    .map(({ onset, duration, label }) => {
      const start = clamp(onset, 0, totalSeconds);
      const isOverlong = start + duration > totalSeconds + tolerance;
      return {
        onset: start,
        duration: isOverlong ? totalSeconds - start : Math.max(duration || 0, 0),
        label,
      };
    })
    .sort((a, b) => a.onset - b.onset);
}

function validateSampleRate(context: FileContext, { sampleRate }: SampleReader, expected = sampleRate): void {
  if (!(sampleRate > 0 && Number.isFinite(sampleRate)))
    throw context.createError(`invalid sample rate of ${sampleRate} Hz`);
  if (Math.abs(expected / sampleRate - 1) <= MAX_RATE_MISMATCH) return;
  throw context.createError(
    `sampleRate (${expected}) contradicts the file's rate of ${sampleRate} Hz`,
    'INVALID_OPTION',
  );
}

/** Throws `AMBIGUOUS_INPUT` if the electrodes that declare no unit vary too little to be in microvolts. */
function validateAssumedUnit(context: FileContext, channels: Channel[], rows: Float64Array[]): void {
  const ranges = rows
    .filter((_, row) => channels[row].isUnitAssumed && channels[row].type === 'eeg')
    .map((values) => values.filter(Number.isFinite))
    .map((values) => Math.max(...values) - Math.min(...values))
    .filter((valueRange) => valueRange > 0);
  if (ranges.length === 0 || median(ranges) >= MIN_MICROVOLT_RANGE) return;
  const likelyUnit = median(ranges) < 0.005 ? 'V' : 'mV';
  throw context.createError(
    `the electrodes declare no unit, and span only ${median(ranges).toPrecision(2)}, too little for microvolts; set unit, probably to ${likelyUnit}`,
    'AMBIGUOUS_INPUT',
  );
}

/** Selects the channels and times of `settings`, without reading the samples. */
function selectRecording(context: FileContext, file: ParsedEegFile, settings: EegSettings) {
  if (file.channels.length === 0) throw context.createError('file has no signals', 'INSUFFICIENT_DATA');
  const indices = settings.channels
    ? findChannelIndices(context, file.channels, settings.channels)
    : range(file.channels.length);
  const span = { start: settings.start, end: settings.start + settings.duration };
  const reader = file.createReader(indices);
  const { sampleRate } = reader;
  validateSampleRate(context, reader, settings.sampleRate);
  const spliceTimes = file.events
    .filter(({ label }) => SPLICE_LABEL_PATTERN.test(label))
    .map(({ onset }) => onset)
    .concat(file.spliceTimes ?? [])
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const segments = findSegments(reader, span, file.padding, spliceTimes);
  const last = segments.at(-1);
  if (!last) {
    const limits =
      span.start > 0 ? ` from ${span.start} s ${span.end < Infinity ? `to ${span.end} s` : 'on'}` : '';
    throw context.createError(`file has no samples${limits}`, 'INSUFFICIENT_DATA');
  }
  const channels = indices.map((index) => file.channels[index]);
  const metadata = {
    sampleRate,
    channels: channels.map(({ name }) => name),
    types: channels.map(({ type }) => type),
    units: channels.map(({ unit }) => unit),
    events: cropEvents(collectEvents(file, span, sampleRate), segments, span, sampleRate),
    ...(channels.some(({ position }) => position) && { positions: channels.map(({ position }) => position) }),
    ...(segments.length > 1 && { gaps: listGaps(segments, sampleRate) }),
    ...(file.simulated && { simulated: true }),
  };

  function readSamples(start: number, end: number): Float64Array {
    const length = end - start;
    const data = allocateSamples(context, channels.length, length);
    const firstSegmentIndex = searchLastIndex(
      segments.length,
      (index) => segments[index].outputIndex <= start,
    );
    for (let index = firstSegmentIndex; segments[index]?.outputIndex < end; index++) {
      const { fileIndex, outputIndex, count } = segments[index];
      const [from, to] = [Math.max(start, outputIndex), Math.min(end, outputIndex + count)];
      const outputs = channels.map((_, row) =>
        data.subarray(row * length + from - start, row * length + to - start),
      );
      if (to > from) reader.read(fileIndex + from - outputIndex, fileIndex + to - outputIndex, outputs);
    }
    return data;
  }

  const sampleCount = last.outputIndex + last.count;
  if (sampleCount >= MIN_UNIT_CHECK_SAMPLES && channels.some(({ isUnitAssumed }) => isUnitAssumed)) {
    // The check reads the middle of the recording, because its start may be all zeros.
    const length = Math.min(sampleCount, MAX_UNIT_CHECK_SAMPLES);
    const start = (sampleCount - length) >> 1;
    const data = readSamples(start, start + length);
    validateAssumedUnit(
      context,
      channels,
      channels.map((_, row) => data.subarray(row * length, (row + 1) * length)),
    );
  }
  return { metadata, sampleCount, readSamples, residentData: reader.data };
}

/** Returns the selected part of `file` as a source that reads samples on demand. */
export function createRecordingSource(
  context: FileContext,
  file: ParsedEegFile,
  settings: EegSettings,
): RecordingSource {
  const { metadata, sampleCount, readSamples } = selectRecording(context, file, settings);
  return {
    ...metadata,
    sampleCount,
    readSamples(start, end) {
      rule.integer({ min: 0, max: sampleCount }).check('readSamples', 'start', start);
      rule.integer({ min: start, max: sampleCount }).check('readSamples', 'end', end);
      return toNdArray(readSamples(start, end), [metadata.channels.length, end - start]);
    },
  };
}

/** Reads the selected part of `file` into memory. */
export function readRecording(context: FileContext, file: ParsedEegFile, settings: EegSettings): Recording {
  const { metadata, sampleCount, readSamples, residentData } = selectRecording(context, file, settings);
  const channelCount = metadata.channels.length;
  const data =
    residentData?.length === channelCount * sampleCount ? residentData : readSamples(0, sampleCount);
  return { data: toNdArray(data, [channelCount, sampleCount]), ...metadata };
}
