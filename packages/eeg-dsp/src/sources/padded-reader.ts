import type { BufferPair } from '../engine/batches';
import { type Coefficients, filterSegments } from '../filters/filter';
import { findLastSorted, getUniformRanges, type SampleRange } from '../timeline';
import { type SampleReader, selectFiniteRows } from './reader';

// The level to which an IIR filter's response to a block's edge decays within the margin.
const IIR_TRUNCATION_ERROR = 1e-10;

/** Returns how many samples on each side affect a filtered sample. */
function computeMargin(coefficients: Coefficients): number {
  if ('taps' in coefficients) return coefficients.taps.length >> 1;
  const poleRadii = coefficients.sections.map(([, , , , a1, a2]) =>
    a1 * a1 < 4 * a2 ? Math.sqrt(a2) : (Math.abs(a1) + Math.sqrt(a1 * a1 - 4 * a2)) / 2,
  );
  return Math.ceil(Math.log(IIR_TRUNCATION_ERROR) / Math.log(Math.max(...poleRadii, 0.5)));
}

/** An operation whose result at a sample depends only on nearby samples of the same range. */
export interface LocalOperation {
  /** The ranges that it processes independently. They cover the recording. */
  ranges: readonly SampleRange[];
  /** The number of samples on each side that affect a result. */
  margin: number;
  /** Its input must start a multiple of this many samples into a range. */
  alignment: number;
  /** Fills the outputs of each segment, which has one buffer pair per channel. */
  apply(segments: BufferPair[][]): void;
}

/**
 * Applies an operation on demand, by reading each block with a margin.
 *
 * @param channelIndices The channels to process. The others are returned unchanged.
 * @returns A reader that throws `NON_FINITE` for such a sample in those channels.
 */
export function createPaddedReader(
  functionName: string,
  reader: SampleReader,
  channelIndices: readonly number[],
  operation: LocalOperation,
): SampleReader {
  const { ranges, margin, alignment } = operation;
  const findRangeIndex = (sample: number) => findLastSorted(ranges, ({ start }) => start <= sample);
  return {
    ...reader,
    readRows(start, end) {
      const overlapping = ranges.slice(findRangeIndex(start), findRangeIndex(end - 1) + 1);
      const rangeStart = overlapping[0].start;
      const paddedStart =
        rangeStart + alignment * Math.floor(Math.max(start - margin - rangeStart, 0) / alignment);
      const paddedEnd = Math.min(end + margin, overlapping[overlapping.length - 1].end);
      const rows = reader.readRows(paddedStart, paddedEnd);
      const inputs = selectFiniteRows(functionName, reader.fields, rows, channelIndices, paddedStart);
      const outputs = inputs.map((row) => new Float64Array(row.length));
      operation.apply(
        overlapping.map((segment) => {
          const bounds = [Math.max(segment.start - paddedStart, 0), segment.end - paddedStart];
          return inputs.map((row, index) => ({
            input: row.subarray(...bounds),
            output: outputs[index].subarray(...bounds),
          }));
        }),
      );
      return rows.map((row, channel) =>
        (outputs[channelIndices.indexOf(channel)] ?? row).subarray(start - paddedStart, end - paddedStart),
      );
    },
  };
}

/**
 * Applies a zero-phase filter on demand. The result equals that of filtering the whole recording: to rounding for a
 * FIR filter, and to about 1e-10 of the signal for an IIR filter.
 */
export function createFilteredReader(
  functionName: string,
  reader: SampleReader,
  channelIndices: readonly number[],
  coefficients: Coefficients,
): SampleReader {
  return createPaddedReader(functionName, reader, channelIndices, {
    ranges: getUniformRanges(reader.timeline),
    margin: computeMargin(coefficients),
    alignment: 1,
    apply: (segments) => filterSegments(segments, coefficients),
  });
}
