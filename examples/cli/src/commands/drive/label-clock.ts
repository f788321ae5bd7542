// Decides whether a label file's times count from each log's first row or are on the log's own time column.
import { MiError, sum } from '@mi/core';
import type { TimeInterval } from '@mi/maneuver';
import { getDuration, type NamedLog } from './logs';

export type LabelClock = 'elapsed' | 'log';

/** A label's interval with its log. */
export interface LoggedInterval extends TimeInterval {
  namedLog: NamedLog;
}

/** Measures the magnitude of the labeled activity, such as the mean yaw rate, in an interval of a log's elapsed seconds. */
export type ActivityMeasure = (log: NamedLog['log'], interval: TimeInterval) => number;

/** Clocks that differ by less than this many seconds are interchangeable. */
const MAX_NEGLIGIBLE_OFFSET_SECONDS = 0.25;
/** The activity under one clock must exceed that under the other by this factor to decide between them. */
const MIN_ACTIVITY_RATIO = 1.02;

/** Converts an interval on `clock` to seconds from its log's first row. */
export function toElapsedInterval({ namedLog, start, end }: LoggedInterval, clock: LabelClock): TimeInterval {
  if (clock === 'elapsed') return { start, end };
  const { segments } = namedLog.log;
  const segment = segments.findLast((candidate) => candidate.clock <= start + 1e-6) ?? segments[0];
  const shiftTime = (time: number) => Math.round((time - segment.clock + segment.start) * 1e6) / 1e6;
  return { start: shiftTime(start), end: shiftTime(end) };
}

/** Returns whether an interval of elapsed seconds starts inside its log. */
export function startsInLog({ log }: NamedLog, { start }: TimeInterval): boolean {
  return start >= 0 && start <= getDuration(log) + 1e-6;
}

/**
 * Returns the clock on which all labels fit their logs. If both do, the one under which the labels cover more activity.
 *
 * @throws `AMBIGUOUS_INPUT` if neither test decides.
 */
export function detectLabelClock(
  path: string,
  intervals: readonly LoggedInterval[],
  measureActivity?: ActivityMeasure,
): LabelClock {
  const shiftedInterval = intervals.find(
    (interval) =>
      Math.abs(toElapsedInterval(interval, 'log').start - interval.start) > MAX_NEGLIGIBLE_OFFSET_SECONDS,
  );
  if (!shiftedInterval) return 'elapsed';
  const fitsLogs = (clock: LabelClock) =>
    intervals.every((interval) => startsInLog(interval.namedLog, toElapsedInterval(interval, clock)));
  if (!fitsLogs('log')) return 'elapsed';
  if (!fitsLogs('elapsed')) return 'log';
  const [elapsedActivity, logActivity] = (['elapsed', 'log'] as const).map((clock) =>
    sum(
      intervals.map(
        (interval) => measureActivity?.(interval.namedLog.log, toElapsedInterval(interval, clock)) ?? 0,
      ),
    ),
  );
  if (elapsedActivity > MIN_ACTIVITY_RATIO * logActivity) return 'elapsed';
  if (logActivity > MIN_ACTIVITY_RATIO * elapsedActivity) return 'log';
  const { path: logPath, log } = shiftedInterval.namedLog;
  const message = `the time column of ${logPath} starts at ${log.segments[0].clock} s, and the labels fit both ways; add --label-clock log if they are on that column, or --label-clock elapsed if they count from the first row`;
  throw new MiError('AMBIGUOUS_INPUT', path, message);
}
