// The interface between the format parsers and the format-independent selection of channels and times.
import { allocateLargeFloat64Array, type RecordingEvent } from '@mi/core';
import type { FileContext } from '../file/context';
import type { Channel } from './channels';

/** From `start` up to `end`, in seconds. */
export interface TimeSpan {
  start: number;
  end: number;
}

/** `count` contiguous samples or records, starting at `onset` seconds. */
export interface Run {
  onset: number;
  count: number;
}

/** Random access to some channels of a file. Sample indices count through all runs. */
export interface SampleReader {
  sampleRate: number;
  runs: Run[];
  /** Writes the samples from `start` up to `end`, which lie in one run, to one array per channel. */
  read(start: number, end: number, outputs: Float64Array[]): void;
  /** All samples as [channels, samples], if they are already in memory. */
  data?: Float64Array;
}

export interface ParsedEegFile {
  channels: Channel[];
  events: RecordingEvent[];
  simulated?: boolean;
  /** The spans that only fill the last record of a run, in order. */
  padding?: TimeSpan[];
  /** The times of splices that have no event. */
  spliceTimes?: number[];
  createReader(channelIndices: number[]): SampleReader;
}

/** The tolerance, as a fraction of the sample period, for converting rounded times to sample indices. */
export const SAMPLE_TOLERANCE = 1e-2;

/** The maximum number of values in a recording: 8 GB of float64. */
const MAX_VALUE_COUNT = 2 ** 30;

/** Allocates [channelCount, sampleCount]. Throws `LIMIT_EXCEEDED` or `OUT_OF_MEMORY`. */
export function allocateSamples(
  context: FileContext,
  channelCount: number,
  sampleCount: number,
): Float64Array {
  const size = `${channelCount} channels of ${sampleCount} samples`;
  const remedy = 'set channels or set duration to read a part';
  if (channelCount * sampleCount > MAX_VALUE_COUNT) {
    throw context.createError(
      `${size} exceed the limit of ${MAX_VALUE_COUNT} values; ${remedy}`,
      'LIMIT_EXCEEDED',
    );
  }
  try {
    return allocateLargeFloat64Array(channelCount * sampleCount, import.meta.url);
  } catch {
    throw context.createError(`${size} do not fit in memory; ${remedy}`, 'OUT_OF_MEMORY');
  }
}

/** Returns the last index below `count` that satisfies `predicate`, which must hold for a prefix, or else 0. */
export function searchLastIndex(count: number, predicate: (index: number) => boolean): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (predicate(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
