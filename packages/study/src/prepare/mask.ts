import { type Array2d, clamp, type Recording, rowsOf, toDense, toNdArray } from '@mi/core';

/** Converts seconds to a fractional sample index. A time within a gap maps to the gap's index. */
function toSampleIndex({ sampleRate, gaps = [] }: Recording<Array2d>, time: number): number {
  let index = time * sampleRate;
  for (const { sample, duration } of gaps) {
    if (index > sample) index = Math.max(sample, index - duration * sampleRate);
  }
  return index;
}

/** Overwrites `row[start:end]` with the reflection of the preceding samples, plus a ramp that meets `row[end]`. */
function fillByReflection(row: Float64Array, start: number, end: number): void {
  const getReflectedSample = (index: number) =>
    start > 0 ? row[Math.max(2 * start - 1 - index, 0)] : (row[end] ?? 0);
  const slope = end < row.length ? (row[end] - getReflectedSample(end)) / (end - start) : 0;
  for (let index = start; index < end; index++)
    row[index] = getReflectedSample(index) + slope * (index - start);
}

/**
 * Replaces segments of a recording with the surrounding EEG, so that filters see no step and ICA no constant segment.
 *
 * @param onsets The start of each segment, in seconds.
 * @param duration The length of each segment, in seconds.
 * @returns A copy that does not depend on the segments' samples.
 */
export function maskSegments(recording: Recording<Array2d>, onsets: number[], duration: number): Recording {
  const { data, shape } = toDense('maskSegments', 'data', recording.data, { rank: 2, values: 'any' });
  const segments: { start: number; end: number }[] = [];
  for (const onset of onsets.toSorted((a, b) => a - b)) {
    const start = clamp(Math.floor(toSampleIndex(recording, onset)), 0, shape[1]);
    const end = clamp(Math.ceil(toSampleIndex(recording, onset + duration)) + 1, 0, shape[1]);
    const previous = segments.at(-1);
    if (previous && start <= previous.end) previous.end = end;
    else segments.push({ start, end });
  }
  const masked = toNdArray(data.slice(), shape);
  for (const row of rowsOf(masked)) for (const { start, end } of segments) fillByReflection(row, start, end);
  return { ...recording, data: masked };
}
