import { clamp, type Gap } from '@mi/core';
import { type Run, SAMPLE_TOLERANCE, type SampleReader, type TimeSpan } from './parsed-file';

/** A contiguous part of the selected samples. */
export interface Segment extends Run {
  /** The index of its first sample in the file. */
  fileIndex: number;
  /** The index of its first sample in the result. */
  outputIndex: number;
}

/** Returns the parts of the reader's runs that lie in `span` and outside `padding`, split at the ascending `spliceTimes`. */
export function findSegments(
  { runs, sampleRate }: SampleReader,
  span: TimeSpan,
  padding: TimeSpan[] = [],
  spliceTimes: number[] = [],
): Segment[] {
  const segments: Segment[] = [];
  let [runStartIndex, outputIndex, nextPaddingIndex, nextSpliceIndex] = [0, 0, 0, 0];
  for (const { onset, count } of runs) {
    const toIndex = (time: number) =>
      clamp(Math.ceil((time - onset) * sampleRate - SAMPLE_TOLERANCE), 0, count);
    while (nextPaddingIndex < padding.length && padding[nextPaddingIndex].start < onset) nextPaddingIndex++;
    const paddingSpan = padding[nextPaddingIndex];
    const end = toIndex(
      Math.min(span.end, paddingSpan && toIndex(paddingSpan.end) === count ? paddingSpan.start : span.end),
    );
    for (let start = toIndex(span.start); start < end; ) {
      while (nextSpliceIndex < spliceTimes.length && toIndex(spliceTimes[nextSpliceIndex]) <= start)
        nextSpliceIndex++;
      const length = Math.min(toIndex(spliceTimes[nextSpliceIndex] ?? Infinity), end) - start;
      segments.push({
        onset: onset + start / sampleRate,
        count: length,
        fileIndex: runStartIndex + start,
        outputIndex,
      });
      outputIndex += length;
      start += length;
    }
    runStartIndex += count;
  }
  return segments;
}

/** Returns the gap before each segment but the first. */
export function listGaps(segments: Segment[], sampleRate: number): Gap[] {
  return segments.slice(1).map(({ onset, outputIndex }, index) => {
    const previous = segments[index];
    const duration = onset - previous.onset - previous.count / sampleRate;
    return { sample: outputIndex, duration: duration * sampleRate > 1e-6 ? duration : 0 };
  });
}
