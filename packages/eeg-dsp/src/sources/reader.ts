// Uniform, block-wise access to recordings in memory and to sources that are read on demand.
import {
  type Array2d,
  type ChannelInfo,
  describeValue,
  MiError,
  type Recording,
  type RecordingSource,
  range,
  rowsOf,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import { readChannelInfo } from '../channels/info';
import { isAllFinite } from '../finite';
import { SignalView } from '../signals';
import { readTimeline, type Timeline } from '../timeline';

/** Continuous EEG: in memory, or read on demand as by `openEeg` of `@mi/io/node`. */
export type RecordingInput = Recording<Array2d> | RecordingSource;

/** A validated {@link RecordingInput}. */
export interface SampleReader {
  /** Every field except the samples. */
  fields: Omit<Recording, 'data'>;
  timeline: Timeline;
  /** Returns samples `start` up to `end` of every channel. The rows may be views of the input, and are read-only. */
  readRows(start: number, end: number): Float64Array[];
}

/** The number of values that are read and processed at once. */
export const BLOCK_VALUE_COUNT = 2 ** 20;

/**
 * Validates everything but the sample values.
 *
 * @throws `INVALID_INPUT`, `SHAPE_MISMATCH`, or `INSUFFICIENT_DATA` without samples.
 */
export function openReader(functionName: string, input: RecordingInput): SampleReader {
  const info = readChannelInfo(functionName, input);
  const simulated = input.simulated ? { simulated: true } : {};
  if (!('readSamples' in input)) {
    const view = SignalView.read(functionName, input, [2], true);
    const { events = [], gaps } = view.fields;
    const [rows] = view.getRows(range(info.channels.length));
    return {
      fields: { ...info, ...simulated, events, ...(gaps && { gaps }) },
      timeline: view.timeline,
      readRows: (start, end) => rows.map((row) => row.subarray(start, end)),
    };
  }
  const sampleCount = rule.integer({ min: 1 }).check(functionName, 'sampleCount', input.sampleCount);
  const timing = readTimeline(functionName, input, sampleCount);
  return {
    fields: { ...info, ...simulated, ...timing },
    timeline: { sampleRate: info.sampleRate, sampleCount, ...timing },
    readRows(start, end) {
      const block = toDense(functionName, 'readSamples()', input.readSamples(start, end), {
        rank: 2,
        values: 'any',
      });
      if (block.shape[0] === info.channels.length && block.shape[1] === end - start) return rowsOf(block);
      const message = `readSamples(${start}, ${end}) must return shape [${info.channels.length}, ${end - start}], got [${block.shape.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    },
  };
}

/**
 * Selects channels from rows that begin at sample `start`.
 *
 * @throws `NON_FINITE`, naming the channel and the sample.
 */
export function selectFiniteRows(
  functionName: string,
  { channels }: Pick<ChannelInfo, 'channels'>,
  rows: Float64Array[],
  channelIndices: readonly number[],
  start: number,
): Float64Array[] {
  return channelIndices.map((channel) => {
    const row = rows[channel];
    if (isAllFinite(row)) return row;
    const index = row.findIndex((value) => !Number.isFinite(value));
    const message = `in channel ${describeValue(channels[channel])}, sample ${start + index} is ${row[index]}; values must be finite`;
    throw new MiError('NON_FINITE', functionName, message);
  });
}

/** Returns at most `maxCount` items, evenly spaced and in order. */
export function sampleEvenly<Item>(items: readonly Item[], maxCount: number): Item[] {
  const count = Math.min(items.length, Math.max(Math.floor(maxCount), 1));
  return range(count).map((index) => items[Math.floor(((index + 0.5) * items.length) / count)]);
}

/** Exposes a reader as a source whose blocks the caller owns. */
export function toRecordingSource({
  fields,
  timeline: { sampleCount },
  readRows,
}: SampleReader): RecordingSource {
  return {
    ...fields,
    sampleCount,
    readSamples(start, end) {
      rule.integer({ min: 0, max: sampleCount }).check('readSamples', 'start', start);
      rule.integer({ min: start, max: sampleCount }).check('readSamples', 'end', end);
      const data = new Float64Array(fields.channels.length * (end - start));
      if (end > start)
        for (const [channel, row] of readRows(start, end).entries()) data.set(row, channel * row.length);
      return toNdArray(data, [fields.channels.length, end - start]);
    },
  };
}
