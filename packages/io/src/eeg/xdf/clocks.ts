import { median } from '@mi/core';
import { MAX_JITTER_SECONDS } from '../timing';
import type { ClockOffset } from './chunks';

/** A period in which a stream's clock was not reset, and its offset there: `offset + drift * (time - firstTime)`. */
interface ClockSegment {
  firstTime: number;
  lastTime: number;
  offset: number;
  drift: number;
}

/** Fits a line by medians, because network congestion causes outliers. */
function fitClockSegment(offsets: ClockOffset[]): ClockSegment {
  const halfLength = Math.ceil(offsets.length / 2);
  const slopes = offsets
    .slice(halfLength)
    .map(({ time, offset }, index) => (offset - offsets[index].offset) / (time - offsets[index].time))
    .filter(Number.isFinite);
  const drift = slopes.length > 0 ? median(slopes) : 0;
  const [firstTime, lastTime] = [offsets[0].time, offsets[offsets.length - 1].time];
  return {
    firstTime,
    lastTime,
    drift,
    offset: median(offsets.map(({ time, offset }) => offset - drift * (time - firstTime))),
  };
}

function findClockSegments(offsets: ClockOffset[]): ClockSegment[] {
  const periods: ClockOffset[][] = [];
  for (const [index, measurement] of offsets.entries()) {
    const isReset =
      index === 0 || Math.abs(measurement.offset - offsets[index - 1].offset) > MAX_JITTER_SECONDS;
    if (isReset) periods.push([]);
    periods[periods.length - 1].push(measurement);
  }
  // A single deviating measurement is an outlier, not two resets.
  const persistentPeriods = periods.filter(
    (period, index) => period.length > 1 || index === 0 || index === periods.length - 1,
  );
  return persistentPeriods.map(fitClockSegment);
}

/** Converts a stream's `timestamps`, in place, to the recorder's clock. */
export function synchronizeTimestamps(timestamps: Float64Array, offsets: ClockOffset[]): void {
  const clocks = findClockSegments(offsets);
  if (clocks.length === 0) return;
  const getDistance = ({ firstTime, lastTime }: ClockSegment, timestamp: number) =>
    Math.max(firstTime - timestamp, timestamp - lastTime, 0);
  let segmentIndex = 0;
  let previousTimestamp = -Infinity;
  for (let index = 0; index < timestamps.length; index++) {
    const timestamp = timestamps[index];
    if (segmentIndex + 1 < clocks.length && timestamp < previousTimestamp - MAX_JITTER_SECONDS)
      segmentIndex++;
    while (
      segmentIndex + 1 < clocks.length &&
      getDistance(clocks[segmentIndex + 1], timestamp) < getDistance(clocks[segmentIndex], timestamp) &&
      timestamp > clocks[segmentIndex].lastTime
    )
      segmentIndex++;
    const { firstTime, offset, drift } = clocks[segmentIndex];
    timestamps[index] += offset + drift * (timestamp - firstTime);
    previousTimestamp = timestamp;
  }
}
