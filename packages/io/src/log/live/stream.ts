import { type DriveSample, readOptions, rule } from '@mi/core';
import { FileContext } from '../../file/context';
import { SECONDS_PER_DAY } from '../../text/timestamps';
import { createSampleRateRule, type LogSettings, selectLogRules } from '../options';
import type { ParseSignalLogOptions } from '../parse';
import { getDefaultMaxGap } from '../resample/rate';
import { interpolateLinearly, SNAP_FRACTION } from '../resample/series';
import {
  DUPLICATE_TIMES_MESSAGE,
  getNextSegmentStart,
  REORDER_TOLERANCE_SECONDS,
} from '../resample/timeline';
import { detectLineFormat } from './line-formats';
import { LiveSignals } from './signals';

/** One sample of a live log. */
export interface TimedSample {
  /** Seconds from the first sample. */
  time: number;
  /** The value of each signal, or NaN. */
  sample: DriveSample & Record<string, number>;
}

/** The options of {@link DriveLogStream}. Without `signals`, it reads the standard signals. */
export interface DriveLogStreamOptions extends ParseSignalLogOptions {
  /** The output rate in Hz, and the row rate of input without times. */
  sampleRate: number;
  /** If false, each row becomes exactly one sample, whatever its time. Default: true. */
  resample?: boolean;
}

const MAX_HEADER_LINE_COUNT = 200;
const MAX_LINE_LENGTH = 2 ** 20;
/** A longer pause starts a new segment, so that one corrupt time cannot produce unbounded output. */
const MAX_PAUSE_SECONDS = 60;
const MAX_EXCESS_DUPLICATE_COUNT = 100;

interface Row {
  /** Seconds on the input's clock. */
  clock: number;
  /** Seconds from the first sample. */
  time: number;
  sample: Record<string, number>;
}

/**
 * Reads a live log line by line in constant memory: delimited text with a header, JSON Lines, or candump, ASC or TRC
 * with `dbc`. It selects columns and units like `parseDriveLog`, and produces uniformly spaced samples.
 *
 * It cannot look ahead, so it differs from the file readers:
 * - An empty cell is always a dropout.
 * - A CAN or JSON signal holds its latest value for up to `maxGap`.
 * - A decrease in time, or a pause of over a minute, starts a new segment.
 * - Rows that are faster than `sampleRate` are interpolated and not averaged, which would delay every sample.
 */
export class DriveLogStream {
  readonly #context: FileContext;
  readonly #settings: LogSettings & { sampleRate: number; resample: boolean };
  #signals?: LiveSignals;
  #headerLines: string[] = [];
  #line = 0;
  #previous?: Row;
  /** The input's clock at time 0. */
  #clockOrigin = 0;
  #minStep?: number;
  #sampleCount = 0;
  /** The number of recent rows with a duplicate time, minus the number of those without. */
  #excessDuplicateCount = 0;

  /** Throws `INVALID_OPTION` or `UNKNOWN_OPTION`. */
  constructor(options: DriveLogStreamOptions) {
    const functionName = 'DriveLogStream';
    const { name, ...settings } = readOptions(functionName, options, {
      ...selectLogRules(options?.signals ? 'all' : 'standard'),
      signals: rule.array(rule.string()).optional(),
      sampleRate: createSampleRateRule(),
      resample: rule.boolean().default(true),
      name: rule.string().default('the input'),
    });
    this.#context = new FileContext(functionName, name);
    this.#settings = { ...settings, defaultSignals: 'standard' };
  }

  /** Warnings to show to the user. They are available from the first sample on, and more may follow. */
  get notes(): readonly string[] {
    return this.#signals?.notes ?? [];
  }

  /** The time of the latest row in seconds from the first sample, or undefined before the first row. */
  get time(): number | undefined {
    return this.#previous?.time;
  }

  /** The time of the latest row on the input's own clock, in seconds, or undefined if the input has no times. */
  get sourceTime(): number | undefined {
    return this.#signals?.format.hasTimes ? this.#previous?.clock : undefined;
  }

  /**
   * Consumes one line. After an error, the line is discarded and the stream remains usable.
   *
   * @returns The samples that the line completes: none for a header, several after a gap.
   * @throws The errors of `parseDriveLog`.
   */
  push(line: string): TimedSample[] {
    rule.string().check('DriveLogStream.push', 'line', line);
    this.#line++;
    if (line.length > MAX_LINE_LENGTH) {
      throw this.#context.createError(`line ${this.#line} exceeds ${MAX_LINE_LENGTH} characters`);
    }
    const text = line.replace(/^\ufeff|[\r\n]+$/g, '');
    this.#signals ??= this.#detectFormat(text);
    if (!this.#signals || text.trim() === '') return [];
    const { format } = this.#signals;
    const batch = format.parseLine(text, this.#line);
    const clock = batch.times.at(-1) ?? Number.NaN;
    const { resample, sampleRate } = this.#settings;
    if (resample ? !Number.isFinite(clock) : batch.times.length === 0) return [];
    const sample = this.#signals.update(batch, clock || 0);
    if (!resample) {
      this.#previous = { clock, time: this.#sampleCount++ / sampleRate, sample };
      return [{ time: this.#previous.time, sample }];
    }
    if (format.source.layout === 'rows') this.#countDuplicate(clock);
    return this.#resampleRow(clock, sample, Boolean(batch.segmentRows?.length));
  }

  /** Discards the header and the clock, to read another log. */
  reset(): void {
    this.#signals = this.#previous = this.#minStep = undefined;
    this.#headerLines = [];
    this.#line = this.#sampleCount = this.#excessDuplicateCount = 0;
  }

  #detectFormat(text: string): LiveSignals | undefined {
    const lines = [...this.#headerLines, text];
    const format = detectLineFormat(this.#context, this.#settings, lines);
    if (format) return new LiveSignals(this.#context, this.#settings, format);
    if (lines.length >= MAX_HEADER_LINE_COUNT) {
      throw this.#context.createError(`none of the first ${MAX_HEADER_LINE_COUNT} lines is a row of numbers`);
    }
    // Stored last, so that a line that throws does not become part of the header.
    this.#headerLines = lines;
    return undefined;
  }

  #countDuplicate(clock: number): void {
    const change = clock === this.#previous?.clock ? 1 : -1;
    this.#excessDuplicateCount = Math.max(0, this.#excessDuplicateCount + change);
    if (this.#excessDuplicateCount <= MAX_EXCESS_DUPLICATE_COUNT) return;
    throw this.#context.createError(`line ${this.#line}: ${DUPLICATE_TIMES_MESSAGE}`, 'AMBIGUOUS_INPUT');
  }

  /** Places a row on the timeline, and interpolates the samples between it and the previous row. */
  #resampleRow(clock: number, sample: Row['sample'], startsSegment: boolean): TimedSample[] {
    const { sampleRate } = this.#settings;
    const previous = this.#previous;
    let step = clock - (previous?.clock ?? Number.NaN);
    const isMidnight = step < MAX_PAUSE_SECONDS - SECONDS_PER_DAY && step > -SECONDS_PER_DAY;
    if (isMidnight) {
      this.#clockOrigin -= SECONDS_PER_DAY;
      step += SECONDS_PER_DAY;
    }
    if (!startsSegment && step <= 0 && step >= -REORDER_TOLERANCE_SECONDS) return [];
    const isContinuous = step > 0 && step <= MAX_PAUSE_SECONDS;
    if (isContinuous) this.#minStep = Math.min(this.#minStep ?? step, step);
    const maxGap = this.#settings.maxGap ?? getDefaultMaxGap(this.#minStep ?? 0);
    if (!isContinuous) {
      this.#clockOrigin = clock - (previous ? getNextSegmentStart(previous.time, sampleRate, maxGap) : 0);
    }

    const time = clock - this.#clockOrigin;
    this.#previous = { clock, time, sample };
    const before = previous ?? { sample, time: -1 / sampleRate };
    const interval = time - before.time;
    const endTime = time + SNAP_FRACTION * Math.min(interval, 1 / sampleRate);
    const samples: TimedSample[] = [];
    for (; this.#sampleCount / sampleRate <= endTime; this.#sampleCount++) {
      const sampleTime = this.#sampleCount / sampleRate;
      const fraction = (sampleTime - before.time) / interval;
      const values: Row['sample'] = {};
      for (const name in sample) {
        values[name] = interpolateLinearly(
          before.sample[name] ?? Number.NaN,
          sample[name],
          fraction,
          interval,
          maxGap,
        );
      }
      samples.push({ time: sampleTime, sample: values });
    }
    return samples;
  }
}
