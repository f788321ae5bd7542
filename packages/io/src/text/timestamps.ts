import type { ErrorCode } from '@mi/core';
import { isMissingValue } from './numbers';

export const SECONDS_PER_DAY = 86_400;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const TIMESTAMP =
  /^(?:(.{6,24}?),?[ T_]{1,2})?(\d{1,3}):(\d\d)(?::(\d\d))?([.,]\d+)? ?([ap]m)? ?(?:z|utc|([-+]\d\d):?(\d\d)?)?$/i;
/** `Wed Jan 01 10:00:00 GMT+01:00 2020`, from Java's `Date.toString`. */
const JAVA_DATE = /^[a-z]{3} ([a-z]{3} \d\d) ([\d:]{8}) [a-z]{3,5}([-+][\d:]+)? (\d{4})$/i;
/** Splits a timestamp around its seconds field. */
const SECONDS_FIELD = /^(.*?\d:\d\d:)(\d\d(?:\.\d+)?)(|[^,\d].*)$/;

interface Timestamp {
  /** The date as written, or '' for a time of day. */
  date: string;
  /** Seconds since that date's midnight, in UTC if a zone is given. */
  seconds: number;
}

/** Parses `2024-01-31 10:31:37.5`, `1/31/2024 10:31 AM`, `10:31:37` or minutes and seconds, `31:37.5`. */
export function parseTimestamp(text: string): Timestamp | undefined {
  const match = TIMESTAMP.exec(text.replace(JAVA_DATE, '$1 $4 $2$3'));
  if (!match) return undefined;
  const [, date = '', first, second, third, fraction = '', meridiem, zoneHours = '0', zoneMinutes = '0'] =
    match;
  const hasHours = third !== undefined || meridiem !== undefined || date !== '';
  const [hours, minutes, seconds] = (hasHours ? [first, second, third ?? 0] : [0, first, second]).map(Number);
  if (seconds > 60 || (minutes > 59 && hasHours)) return undefined;
  const hourOfDay = meridiem ? (hours % 12) + (meridiem.toLowerCase() === 'pm' ? 12 : 0) : hours;
  const zoneOffset = 60 * Number(zoneHours) + (zoneHours.startsWith('-') ? -1 : 1) * Number(zoneMinutes);
  return {
    date,
    seconds:
      3600 * hourOfDay + 60 * (minutes - zoneOffset) + seconds + Number(`0${fraction.replace(',', '.')}`),
  };
}

/** Returns the Unix time of a date's midnight, or NaN. `isDayFirst` applies only to dates such as 01/02/2024. */
function parseDate(date: string, isDayFirst: boolean): number {
  const fields = date.toLowerCase().split(/[-/., ]+/);
  if (fields.length !== 3) return Number.NaN;
  const monthNameIndex = fields.findIndex((field) => MONTHS.includes(field.slice(0, 3)));
  const [a, b, c] = fields.map((field, index) =>
    index === monthNameIndex ? MONTHS.indexOf(field.slice(0, 3)) + 1 : Number(field),
  );
  const startsWithDay = monthNameIndex >= 0 ? monthNameIndex === 1 : isDayFirst || date.includes('.');
  const [year, month, day] = a > 31 ? [a, b, c] : startsWithDay ? [c, b, a] : [c, a, b];
  const time = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day));
  return time.getUTCMonth() === month - 1 ? time.getTime() / 1000 : Number.NaN;
}

/** Returns a stateful function that adds a day whenever a time of day, in seconds, wraps at midnight. */
export function createMidnightUnwrapper(): (seconds: number) => number {
  let offset = 0;
  let previous = Number.NaN;
  return (seconds) => {
    if (previous - seconds > SECONDS_PER_DAY - 3600) offset += SECONDS_PER_DAY;
    if (!Number.isNaN(seconds)) previous = seconds;
    return seconds + offset;
  };
}

/** Creates the error for the timestamp in `row`. `reason` continues a sentence whose subject is that value. */
type TimestampErrorFactory = (row: number, reason: string, code?: ErrorCode) => Error;

/** Converts a column of timestamps, in one or more batches, to seconds since the midnight of its first date. */
export class TimestampParser {
  #firstDate?: string;
  #previousTime = Number.NaN;
  /** The values of `isDayFirst` with which all dates so far are valid. */
  #dateOrders = [true, false];
  readonly #unwrapMidnight = createMidnightUnwrapper();
  /** The previous timestamp without its seconds. Most rows share it, and skip the pattern match. */
  #minute?: Timestamp & { prefix: string; suffix: string };

  /** Returns the seconds of each of `texts`, or NaN for a missing value. */
  parse(texts: readonly string[], createError: TimestampErrorFactory): Float64Array {
    const times = new Float64Array(texts.length).fill(Number.NaN);
    const dateRuns: { date: string; row: number }[] = [];
    for (let row = 0; row < texts.length; row++) {
      const timestamp = this.#parseCached(texts[row]);
      if (!timestamp && isMissingValue(texts[row])) continue;
      if (!timestamp) throw createError(row, 'is not a time such as 10:31:37.5 or 2024-01-31 10:31:37.5');
      const { date, seconds } = timestamp;
      times[row] = date ? seconds : this.#unwrapMidnight(seconds);
      if (date && date !== dateRuns.at(-1)?.date) dateRuns.push({ date, row });
    }
    for (const { date, row } of dateRuns) {
      this.#firstDate ??= date;
      this.#dateOrders = this.#dateOrders.filter((isDayFirst) => !Number.isNaN(parseDate(date, isDayFirst)));
      if (this.#dateOrders.length === 0)
        throw createError(row, 'has an invalid date; use the form 2024-01-31');
    }
    for (const [index, { date, row }] of dateRuns.entries()) {
      const getOffset = (isDayFirst: boolean) =>
        parseDate(date, isDayFirst) - parseDate(this.#firstDate ?? date, isDayFirst);
      // A log that runs through midnight determines the order of day and month.
      const previous = times[row - 1] ?? this.#previousTime;
      const continuous = this.#dateOrders.filter(
        (isDayFirst) => Math.abs(getOffset(isDayFirst) + times[row] - previous) < 3600,
      );
      if (continuous.length > 0) this.#dateOrders = continuous;
      const [offset, alternative = offset] = this.#dateOrders.map(getOffset);
      if (offset !== alternative) {
        throw createError(
          row,
          'may have the day or the month first; use the form 2024-01-31',
          'AMBIGUOUS_INPUT',
        );
      }
      const endRow = dateRuns[index + 1]?.row ?? times.length;
      for (let current = row; current < endRow; current++) times[current] += offset;
    }
    this.#previousTime = times.at(-1) ?? this.#previousTime;
    return times;
  }

  #parseCached(text: string): Timestamp | undefined {
    const minute = this.#minute;
    if (minute && text.startsWith(minute.prefix) && text.endsWith(minute.suffix)) {
      const seconds = Number(text.slice(minute.prefix.length, text.length - minute.suffix.length));
      if (seconds > 0 && seconds < 61) return { date: minute.date, seconds: minute.seconds + seconds };
    }
    const timestamp = parseTimestamp(text);
    const [, prefix, , suffix] = (timestamp && SECONDS_FIELD.exec(text)) ?? [];
    const start = prefix ? parseTimestamp(`${prefix}00${suffix}`) : undefined;
    this.#minute = start && { ...start, prefix, suffix };
    return timestamp;
  }
}
