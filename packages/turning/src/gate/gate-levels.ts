import { clamp, median, quantile, type SignalName } from '@mi/core';
import { type Drive, getSampleRange, toSampleIndex } from '../data/drives';
import { computeFeatureColumns } from '../features/features';
import { isStandstill } from './gate-stream';

export const MIN_STRAIGHT_SAMPLES = 10;

/** Lane keeping on a highway stays below these, regardless of the variance of the training drives. */
const MAX_LANE_KEEPING_LEVELS: Partial<Record<SignalName, number>> = { yawRate: 3, lateralAcceleration: 0.8 };
/** A turn's onset is at this fraction of the median peak, as in the definition of rise time. */
const ONSET_PEAK_FRACTION = 0.1;
/** Three in four turns should have opened the gate this long after their labeled start. */
const TARGET_DELAY_SECONDS = 0.3;
/** Differences over this lag, in straight driving, are mostly sensor noise. */
const NOISE_LAG_SECONDS = 0.1;

/** Statistics of one signal, measured from each drive's own center. */
export interface SignalStatistics {
  signal: SignalName;
  center: number;
  straight: number[];
  /** The magnitudes of its short-lag differences in straight driving. */
  jitter: number[];
  /** Its magnitude shortly after each turn's start, and at each turn's peak. */
  earlyMagnitudes: number[];
  peaks: number[];
}

/** Collects a signal's values in straight driving and in the labeled turns. */
export function computeSignalStatistics(drives: readonly Drive[], signal: SignalName): SignalStatistics {
  const perDrive = drives.map(({ log, turns }) => {
    const [values, speed] = computeFeatureColumns(log, [signal, 'speed']);
    const straightValues = values.slice();
    for (const turn of turns) straightValues.fill(Number.NaN, ...getSampleRange(log, turn));
    const lag = Math.ceil(NOISE_LAG_SECONDS * log.sampleRate);
    const [straight, jitter]: number[][] = [[], []];
    for (let index = 0; index < straightValues.length; index++) {
      if (isStandstill(speed[index])) straightValues[index] = Number.NaN;
      if (Number.isNaN(straightValues[index])) continue;
      straight.push(straightValues[index]);
      if (index > 0 && index % lag === 0 && !Number.isNaN(straightValues[index - lag]))
        jitter.push(Math.abs(straightValues[index] - straightValues[index - lag]));
    }
    const center = straight.length >= MIN_STRAIGHT_SAMPLES ? median(straight) : 0;
    const getMagnitude = (value: number) => Math.abs(value - center) || 0;
    return {
      center,
      straight: straight.map((value) => value - center),
      jitter,
      earlyMagnitudes: turns.map(({ start }) =>
        getMagnitude(values[toSampleIndex(log, start + TARGET_DELAY_SECONDS)]),
      ),
      peaks: turns.map((turn) =>
        values
          .subarray(...getSampleRange(log, turn))
          .reduce((max, value) => Math.max(max, getMagnitude(value)), 0),
      ),
    };
  });
  const concatenate = (key: 'straight' | 'jitter' | 'earlyMagnitudes' | 'peaks') =>
    ([] as number[]).concat(...perDrive.map((drive) => drive[key]));
  return {
    signal,
    center: median(perDrive.map(({ center }) => center)),
    straight: concatenate('straight'),
    jitter: concatenate('jitter'),
    earlyMagnitudes: concatenate('earlyMagnitudes'),
    peaks: concatenate('peaks').filter((peak) => peak > 0),
  };
}

const getMinLevel = ({ signal, peaks }: SignalStatistics) =>
  Math.max(ONSET_PEAK_FRACTION * median(peaks), MAX_LANE_KEEPING_LEVELS[signal] ?? 0);
const getTenthPercentilePeak = ({ peaks }: SignalStatistics) => quantile(peaks, 0.1);

/**
 * Computes the level at which the gate opens: the half-width of the t-test's bounds, within limits. On a winding road,
 * unlabeled bends widen those bounds, which must not delay the gate; sensor noise may.
 */
export function computeOpeningLevel(statistics: SignalStatistics, boundHalfWidth: number): number {
  const noise = 3 * (median(statistics.jitter) || 0);
  const maxLevel = Math.max(quantile(statistics.earlyMagnitudes, 0.25), noise);
  const level = Math.max(Math.min(boundHalfWidth, maxLevel), getMinLevel(statistics));
  return Math.min(level, getTenthPercentilePeak(statistics) / 2);
}

/** Computes the threshold above which a detection is confirmed as a turn. Nearly every labeled turn reaches it. */
export function computeEstablishedLevel(statistics: SignalStatistics, threshold: number): number {
  const maxLevel = 3 * Math.max(threshold, getMinLevel(statistics));
  return clamp(0.7 * getTenthPercentilePeak(statistics), threshold, maxLevel);
}
