import {
  allocateLargeFloat64Array,
  type Gap,
  type Recording,
  range,
  readOptions,
  rule,
  sum,
  toNdArray,
} from '@mi/core';
import { findLastSorted, getSegments, type Segment } from '../timeline';
import { BLOCK_VALUE_COUNT, openReader, type RecordingInput, sampleEvenly } from './reader';

export interface ExcerptOptions {
  /** The maximum of channels × samples. The default is 2^23, which is 64 MiB. */
  maxValueCount?: number;
  /** The duration of each part. The default is 30. */
  partSeconds?: number;
  /** The times at which parts may start, in seconds. By default they may start at every multiple of `partSeconds`. */
  onsets?: readonly number[];
}

function listParts(
  segments: Segment[],
  sampleRate: number,
  partLength: number,
  onsets?: number[],
): Segment[] {
  const createPart = ({ start, end, time }: Segment, offset: number) => ({
    start: start + offset,
    end: Math.min(start + offset + partLength, end),
    time: time + offset / sampleRate,
  });
  if (!onsets) {
    return segments.flatMap((segment) =>
      range(Math.ceil((segment.end - segment.start) / partLength)).map((index) =>
        createPart(segment, index * partLength),
      ),
    );
  }
  const parts = onsets.map((onset) => {
    const segment = segments[findLastSorted(segments, ({ time }) => time <= onset)];
    return createPart(segment, Math.max(Math.floor((onset - segment.time) * sampleRate), 0));
  });
  return parts.filter(({ start, end }) => end > start).sort((a, b) => a.start - b.start);
}

/**
 * Reads a recording whole if it fits `maxValueCount`, and otherwise evenly spaced parts of it. The omitted samples
 * become gaps, so every sample and event keeps its time.
 *
 * @param source A recording, or a source such as `openEeg` returns.
 * @param options The size limit and the parts.
 * @returns A recording in memory.
 * @throws `INVALID_INPUT` or `INVALID_OPTION`.
 */
export function readExcerpt(source: RecordingInput, options?: ExcerptOptions): Recording {
  const functionName = 'readExcerpt';
  const { maxValueCount, partSeconds, onsets } = readOptions(functionName, options, {
    maxValueCount: rule.number({ min: 1 }).default(2 ** 23),
    partSeconds: rule.number({ above: 0 }).default(30),
    onsets: rule.array(rule.number()).optional(),
  });
  const { fields, timeline, readRows } = openReader(functionName, source);
  const { sampleRate } = fields;
  const channelCount = fields.channels.length;
  const maxSampleCount = Math.max(Math.floor(maxValueCount / channelCount), 1);
  const isWhole = timeline.sampleCount <= maxSampleCount;
  const partLength = Math.min(Math.ceil(partSeconds * sampleRate), maxSampleCount);
  const segments = getSegments(timeline);
  const candidates = isWhole ? [] : listParts(segments, sampleRate, partLength, onsets);
  const parts: Segment[] = isWhole ? [{ start: 0, end: timeline.sampleCount, time: 0 }] : [];
  for (const part of sampleEvenly(candidates, maxSampleCount / partLength)) {
    const previous = parts.at(-1);
    if (previous && part.start < previous.end) previous.end = part.end;
    else parts.push(part);
  }

  const sampleCount = sum(parts.map(({ start, end }) => end - start));
  const data = allocateLargeFloat64Array(channelCount * sampleCount, import.meta.url);
  const blockLength = Math.ceil(BLOCK_VALUE_COUNT / channelCount);
  const gaps: Gap[] = [];
  let [offset, previousEndTime] = [0, 0];
  for (const { start, end, time } of parts) {
    if (offset > 0 || time > 0) gaps.push({ sample: offset, duration: time - previousEndTime });
    for (let blockStart = start; blockStart < end; blockStart += blockLength) {
      const rows = readRows(blockStart, Math.min(blockStart + blockLength, end));
      for (const [channel, row] of rows.entries()) data.set(row, channel * sampleCount + offset);
      offset += rows[0].length;
    }
    previousEndTime = time + (end - start) / sampleRate;
  }
  return { ...fields, ...(!isWhole && { gaps }), data: toNdArray(data, [channelCount, sampleCount]) };
}
