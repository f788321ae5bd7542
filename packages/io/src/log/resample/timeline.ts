import type { FileContext } from '../../file/context';
import type { RowBatch } from '../source';
import { SNAP_FRACTION } from './series';

/** A part of a log that was recorded without interruption. */
export interface DriveSegment {
  /** Seconds from the log's start. */
  start: number;
  end: number;
  /** The time on the file's own clock at `start`, in seconds. */
  clock: number;
}

/** A smaller decrease in time is a reordered row, as written by loggers that merge several sources. */
export const REORDER_TOLERANCE_SECONDS = 0.3;
/** Segments that are further apart on the file's clock are concatenated. */
const MAX_PRESERVED_PAUSE_SECONDS = 3600;

export const DUPLICATE_TIMES_MESSAGE =
  'many rows have the same time; write times with more digits, or set columns.time to null and set sampleRate';

/** Returns the start of a segment that is appended after `end`: on a sample, after a gap that is not interpolated. */
export function getNextSegmentStart(end: number, sampleRate: number, maxGap: number): number {
  const earliest = end + Math.max(1, 2 / sampleRate, 1.1 * maxGap);
  return Math.ceil(earliest * sampleRate - SNAP_FRACTION) / sampleRate;
}

/** Returns the prefix "line N: " for a message about `row`, or '' in a binary format. */
function formatLocation(batch: RowBatch, row: number): string {
  return batch.getLine ? `line ${batch.getLine(row)}: ` : '';
}

/** A segment's first row and its time range on the file's clock. */
interface ClockSpan {
  firstRow: number;
  firstTime: number;
  lastTime: number;
}

/** Splits a log into segments during the first pass, and maps its clock to log time during the second. */
export class Timeline {
  rowCount = 0;
  missingTimeCount = 0;
  reorderedCount = 0;
  /** The largest forward step in time, and the {@link formatLocation} of its row. */
  readonly largestStep = { seconds: 0, location: '' };
  segments: DriveSegment[] = [];
  readonly #spans: ClockSpan[] = [];
  #isSegmentDeclared = false;

  /** If `isOrdered` is false, the rows may be in any order, and form one segment. */
  constructor(
    readonly context: FileContext,
    readonly isOrdered: boolean,
  ) {}

  /** Throws `INVALID_FILE` if the time decreases other than by a clock reset. */
  scanBatch(batch: RowBatch): void {
    const { times, segmentRows = [] } = batch;
    let span = this.#spans.at(-1);
    let nextDeclaredIndex = 0;
    for (let row = 0; row < times.length; row++) {
      const time = times[row];
      if (nextDeclaredIndex < segmentRows.length && segmentRows[nextDeclaredIndex] === row) {
        nextDeclaredIndex++;
        this.#isSegmentDeclared = true;
      }
      if (!Number.isFinite(time)) {
        this.missingTimeCount++;
      } else if (!span || this.#isSegmentDeclared) {
        span = this.#startSpan(row, time);
      } else if (time >= span.lastTime) {
        if (time - span.lastTime > this.largestStep.seconds) {
          this.largestStep.seconds = time - span.lastTime;
          this.largestStep.location = formatLocation(batch, row);
        }
        span.lastTime = time;
      } else if (!this.isOrdered) {
        span.firstTime = Math.min(span.firstTime, time);
      } else if (time >= span.lastTime - REORDER_TOLERANCE_SECONDS) {
        this.reorderedCount++;
      } else {
        this.#assertClockReset(span, time, formatLocation(batch, row));
        span = this.#startSpan(row, time);
      }
    }
    this.rowCount += times.length;
  }

  /**
   * Computes `segments`. They keep their distances if each follows the previous one within an hour, and are otherwise
   * concatenated with a short gap.
   */
  layOutSegments(sampleRate: number, maxGap: number): void {
    const spans = this.#spans;
    const isClockContinuous = spans.slice(1).every(({ firstTime }, index) => {
      const pause = firstTime - spans[index].lastTime;
      return pause > 0 && pause <= MAX_PRESERVED_PAUSE_SECONDS;
    });
    let nextStart = 0;
    this.segments = spans.map(({ firstTime, lastTime }) => {
      const start = isClockContinuous ? firstTime - spans[0].firstTime : nextStart;
      const end = start + (lastTime - firstTime);
      nextStart = getNextSegmentStart(end, sampleRate, maxGap);
      return { start, end, clock: firstTime };
    });
  }

  /** Returns a function that converts the times of successive batches to seconds from the log's start. */
  createTimeMapper(): (times: Float64Array) => Float64Array {
    let firstRow = 0;
    let index = 0;
    return (times) => {
      const logTimes = new Float64Array(times.length);
      for (let row = 0; row < times.length; ) {
        const { start, clock } = this.segments[index];
        const spanEnd = (this.#spans[index + 1]?.firstRow ?? Infinity) - firstRow;
        const endRow = Math.min(spanEnd, times.length);
        for (; row < endRow; row++) {
          logTimes[row] = Number.isFinite(times[row]) ? start + (times[row] - clock) : Number.NaN;
        }
        if (row === spanEnd) index++;
      }
      firstRow += times.length;
      return logTimes;
    };
  }

  #startSpan(row: number, time: number): ClockSpan {
    const span = { firstRow: this.rowCount + row, firstTime: time, lastTime: time };
    this.#spans.push(span);
    this.#isSegmentDeclared = false;
    return span;
  }

  /** Without a segment column, only a clock that returns to its initial value starts a new segment. */
  #assertClockReset({ firstTime, lastTime }: ClockSpan, time: number, location: string): void {
    if (lastTime > firstTime && time < firstTime + (lastTime - firstTime) / 100) return;
    const change = `${Number(lastTime.toFixed(6))} s to ${Number(time.toFixed(6))} s`;
    throw this.context.createError(
      `${location}time decreases from ${change}; sort the rows, or identify the recordings in a segment column`,
    );
  }
}
