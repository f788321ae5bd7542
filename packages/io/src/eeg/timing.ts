// Derives uniform sampling and real gaps from the jittery timestamps of consumer devices and network streams.
import { mean, median, range } from '@mi/core';
import { type Run, searchLastIndex } from './parsed-file';

/** A least-squares line through the timestamps of `count` consecutive samples. */
interface LineFit {
  count: number;
  /** The fitted timestamp of the first sample. */
  start: number;
  period: number;
}

export interface Timeline {
  runs: Run[];
  /** Converts a timestamp to seconds in the recording. */
  toRecordingTime(timestamp: number): number;
}

/** Devices send samples in bursts. A delay is a gap only if it persists for this long. */
const MAX_BURST_SECONDS = 2;
const MAX_WINDOW_LENGTH = 2048;

/** A timestamp that decreases by more than this is a clock reset. */
export const MAX_JITTER_SECONDS = 1;

export const COMMON_RATES = [100, 125, 128, 160, 200, 220, 250, 256, 300, 500, 512, 1000, 1024, 2000, 2048];

/** Returns the median over blocks of the mean timestamp step, which is robust to both bursts and gaps. */
export function estimatePeriod(timestamps: Float64Array): number {
  const blockLength = Math.min(Math.max(timestamps.length >> 3, 1), 256);
  const blocks = range(Math.floor((timestamps.length - 1) / blockLength));
  return median(
    blocks.map(
      (block) => (timestamps[(block + 1) * blockLength] - timestamps[block * blockLength]) / blockLength,
    ),
  );
}

/** Returns whether all timestamps in a window after `index` lag a uniform clock by more than any before it. */
function isPersistentStep(
  timestamps: Float64Array,
  firstIndex: number,
  index: number,
  period: number,
): boolean {
  const windowLength = Math.min(Math.ceil(MAX_BURST_SECONDS / period), MAX_WINDOW_LENGTH);
  const getLag = (sample: number) => timestamps[sample] - (sample - index) * period;
  let [maxLagBefore, minLagAfter] = [-Infinity, Infinity];
  for (let distance = 0; distance < windowLength; distance++) {
    maxLagBefore = Math.max(maxLagBefore, getLag(Math.max(index - 1 - distance, firstIndex)));
    minLagAfter = Math.min(minLagAfter, getLag(Math.min(index + distance, timestamps.length - 1)));
    if (minLagAfter - maxLagBefore < period / 2) return false;
  }
  return true;
}

function fitLine(timestamps: Float64Array, fallbackPeriod: number): LineFit {
  const count = timestamps.length;
  const [meanIndex, meanTime] = [(count - 1) / 2, mean(timestamps)];
  let covariance = 0;
  for (let index = 0; index < count; index++)
    covariance += (index - meanIndex) * (timestamps[index] - meanTime);
  const slope = covariance / ((count * (count * count - 1)) / 12);
  const period = slope > 0 ? slope : fallbackPeriod;
  return { count, period, start: meanTime - meanIndex * period };
}

/** Splits `timestamps` at resets and persistent steps, and fits a line to each part. */
function fitPiecewiseLines(timestamps: Float64Array, period: number): LineFit[] {
  const lines = [];
  let firstIndex = 0;
  for (let index = 1; index < timestamps.length; index++) {
    const step = timestamps[index] - timestamps[index - 1];
    const isBreak =
      step < -MAX_JITTER_SECONDS ||
      (step > 1.5 * period && isPersistentStep(timestamps, firstIndex, index, period));
    if (!isBreak) continue;
    lines.push(fitLine(timestamps.subarray(firstIndex, index), period));
    firstIndex = index;
  }
  return [...lines, fitLine(timestamps.subarray(firstIndex), period)];
}

/** Returns the rate of `timestamps`, snapped to a common rate or one of `deviceRates`, since device clocks drift. */
export function measureRate(timestamps: Float64Array, deviceRates: number[] = []): number {
  const longest = fitPiecewiseLines(timestamps, estimatePeriod(timestamps)).reduce((a, b) =>
    b.count > a.count ? b : a,
  );
  const measured = 1 / longest.period;
  const isWithin = (tolerance: number) => (rate: number) => Math.abs(rate / measured - 1) < tolerance;
  const integerRate = [Math.round(measured)].find(isWithin(1e-4));
  const commonRate = COMMON_RATES.find(isWithin(5e-3));
  if (commonRate) return integerRate ?? commonRate;
  return deviceRates.find(isWithin(0.1)) ?? integerRate ?? measured;
}

/** Places samples on a grid of `sampleRate`, with a gap wherever their timestamps jump by at least `minGapSeconds`. */
export function createTimeline(
  timestamps: Float64Array,
  sampleRate: number,
  minGapSeconds = 0.5 / sampleRate,
): Timeline {
  const period = estimatePeriod(timestamps);
  const segments: (LineFit & Run)[] = [];
  const runs: Run[] = [];
  const getEnd = (line: LineFit) => line.start + line.count * line.period;
  for (const line of fitPiecewiseLines(timestamps, period > 0 ? period : 1 / sampleRate)) {
    const previous = segments.at(-1);
    const jump = previous ? line.start - getEnd(previous) : 0;
    const isGap = !previous || jump >= minGapSeconds || jump < -MAX_JITTER_SECONDS;
    const onset = previous
      ? previous.onset + previous.count / sampleRate + (isGap ? Math.max(jump, 0) : 0)
      : 0;
    if (isGap) runs.push({ onset, count: 0 });
    runs[runs.length - 1].count += line.count;
    segments.push({ ...line, onset });
  }
  return {
    runs,
    toRecordingTime(timestamp) {
      const segment =
        segments[searchLastIndex(segments.length, (index) => segments[index].start <= timestamp)];
      const clamped = Math.min(timestamp, getEnd(segment));
      return segment.onset + (clamped - segment.start) / segment.period / sampleRate + (timestamp - clamped);
    },
  };
}
