import { range } from '@mi/core';
import { TIME_TOLERANCE } from './study-data';

/** Every clip's signal is resampled to this many time steps. */
export const SIGNAL_STEP_COUNT = 32;
/** A clip has no signal if the samples of a channel span less than this fraction of it. */
const MIN_COVERAGE = 0.5;

/** Returns the first index of the ascending `times` whose value is not below `time`. */
function findLowerBound(times: ArrayLike<number>, time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] < time - TIME_TOLERANCE) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Resamples a signal to bin means. An empty bin repeats the previous one. No sample outside the interval is used,
 * because the label may be derived from the samples that follow it.
 *
 * @param times Ascending sample times, in seconds.
 * @param channels [channelCount, sampleCount]; NaN is missing.
 * @returns [SIGNAL_STEP_COUNT, channelCount], or undefined if a channel covers less than half of the interval.
 */
export function resampleSignal(
  times: ArrayLike<number>,
  channels: readonly ArrayLike<number>[],
  { start, end }: { start: number; end: number },
): Float64Array[] | undefined {
  const binEdges = range(SIGNAL_STEP_COUNT + 1).map((bin) =>
    findLowerBound(times, start + ((end - start) * bin) / SIGNAL_STEP_COUNT),
  );
  const rows = range(SIGNAL_STEP_COUNT).map(() => new Float64Array(channels.length));
  for (const [channel, values] of channels.entries()) {
    let [first, last] = [binEdges[0], binEdges[SIGNAL_STEP_COUNT] - 1];
    while (first <= last && Number.isNaN(values[first])) first++;
    while (last > first && Number.isNaN(values[last])) last--;
    if (first > last || times[last] - times[first] < MIN_COVERAGE * (end - start) - TIME_TOLERANCE) {
      return undefined;
    }
    let binMean = values[first];
    for (const [bin, row] of rows.entries()) {
      let [total, count] = [0, 0];
      for (let index = binEdges[bin]; index < binEdges[bin + 1]; index++) {
        if (Number.isNaN(values[index])) continue;
        total += values[index];
        count++;
      }
      if (count > 0) binMean = total / count;
      row[channel] = binMean;
    }
  }
  return rows;
}
