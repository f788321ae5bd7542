// The first pass over a log: validates it, selects the signals and plans the sample grid.
import { describeValue, type SignalLog } from '@mi/core';
import type { FileContext } from '../../file/context';
import type { LogSettings } from '../options';
import { ChannelLookup } from '../select/lookup';
import {
  createCandidateFilter,
  describeImpossibleValue,
  getRequestedSignals,
  requireSignals,
  type Selection,
  type Term,
} from '../select/selection';
import type { ChannelFilter, LogSource, RowBatch } from '../source';
import { getDefaultMaxGap } from './rate';
import { type SeriesSettings, SNAP_FRACTION } from './series';
import { ChannelStatistics } from './statistics';
import { type DriveSegment, DUPLICATE_TIMES_MESSAGE, Timeline } from './timeline';

/** A `SignalLog` with a record of how it was read. */
export interface SignalLogFile extends SignalLog {
  signals: Record<string, Float64Array>;
  /** The source columns of each signal, with their units in the file. */
  columns: Record<string, { name: string; unit: string }[]>;
  segments: DriveSegment[];
  /** Warnings to show to the user, such as a signal that is omitted because it has no unit. */
  notes: string[];
}

export interface PlannedTerm extends Term {
  statistics: ChannelStatistics;
  series: SeriesSettings;
}

/** The result of the first pass, and the input of `LogResampler`. */
export interface LogPlan {
  metadata: Omit<SignalLogFile, 'signals'>;
  sampleCount: number;
  terms: PlannedTerm[];
  timeline: Timeline;
}

/** The maximum length of a signal in memory: 55 hours at 100 Hz. */
const MAX_SAMPLE_COUNT = 20_000_000;
/** The maximum number of values in all signals: 4 GB of float64. */
const MAX_VALUE_COUNT = 2 ** 29;
/** A log with more output samples per input row is assumed to have a corrupt time. */
const MAX_SAMPLES_PER_ROW = 10_000;
/** A log with fewer samples is exempt from `MAX_SAMPLES_PER_ROW`. */
const MIN_CHECKED_SAMPLE_COUNT = 2 ** 21;
/** A streamed log may exceed `MAX_SAMPLE_COUNT`, unless a corrupt time makes it mostly gaps. */
const MAX_STREAMED_SAMPLES_PER_ROW = 100;
/** Batches up to this total size are cached, so that most files are parsed only once. */
const MAX_CACHE_BYTES = 96 * 2 ** 20;
/** A channel that is this many times faster than the output is averaged over each sample period. */
const MIN_AVERAGING_RATIO = 1.5;
const MAX_DUPLICATE_FRACTION = 0.4;

function estimateBatchBytes({ times, channels }: RowBatch): number {
  return channels
    .values()
    .reduce((total, { values }) => total + 200 + 1.5 * values.byteLength, 1.5 * times.byteLength);
}

/** Accumulates the statistics of a log from its batches. */
export class LogScan {
  /** The channels that `source.read` must decode. */
  readonly filter: ChannelFilter;
  /** The batches so far, or undefined once they exceed {@link MAX_CACHE_BYTES}. */
  cachedBatches?: RowBatch[] = [];
  #cacheBytes = 0;
  readonly #timeline: Timeline;
  readonly #statistics = new Map<number, ChannelStatistics>();
  /** Known before reading if the file has a header. */
  readonly #selection?: Selection;

  constructor(
    readonly context: FileContext,
    readonly source: LogSource,
    readonly settings: LogSettings,
  ) {
    this.#timeline = new Timeline(context, source.layout !== 'groups');
    if (source.layout !== 'rows') {
      this.filter = createCandidateFilter(source.channels, settings);
      return;
    }
    this.#selection = requireSignals(new ChannelLookup(context, source.channels, settings));
    const indices = new Set(getChannelIndices(this.#selection.terms));
    this.filter = (index) => indices.has(index);
  }

  add(batch: RowBatch): void {
    this.#timeline.scanBatch(batch);
    for (const [index, values] of batch.channels) {
      if (values.values.length > 0)
        this.#getStatistics(index).add(batch.times, values, this.source.layout === 'rows');
    }
    this.#cacheBytes += estimateBatchBytes(batch);
    if (this.#cacheBytes > MAX_CACHE_BYTES) this.cachedBatches = undefined;
    this.cachedBatches?.push(batch);
  }

  /** Returns a lookup of the channels that occur in the batches added so far. */
  createLookup(): ChannelLookup {
    const { context, source, settings } = this;
    return new ChannelLookup(context, source.channels, settings, {
      isPresent: (index) => source.isPresent?.(index) ?? true,
      hasValues: (index) => source.layout === 'rows' || (this.#statistics.get(index)?.valueCount ?? 0) > 0,
    });
  }

  /** Completes the first pass. Throws if the log is unusable or too long. */
  createPlan(isStreamed: boolean): LogPlan {
    const { context, source, settings } = this;
    const timeline = this.#timeline;
    // A source reports an unusable file, such as one that does not match its DBC, before selection does.
    source.getNotes?.([]);
    if (timeline.rowCount === 0) throw context.createError('file has no rows of data', 'INSUFFICIENT_DATA');
    const selection = this.#selection ?? requireSignals(this.createLookup());
    const notes = [...selection.notes, ...(source.getNotes?.(getChannelIndices(selection.terms)) ?? [])];
    const usableTerms = selection.terms.flatMap((term) => this.#validateTerm(term, notes) ?? []);
    if (usableTerms.length === 0) {
      throw context.createError(['no signal has a valid value', ...notes].join('; '), 'INSUFFICIENT_DATA');
    }

    const rates = usableTerms.map(({ statistics }) => statistics.estimateRate());
    if (rates.some((rate) => rate && rate.duplicateFraction > MAX_DUPLICATE_FRACTION)) {
      throw context.createError(DUPLICATE_TIMES_MESSAGE, 'AMBIGUOUS_INPUT');
    }
    const sampleRate =
      settings.sampleRate ?? rates.reduce((max, rate) => Math.max(max, rate?.sampleRate ?? 0), 0);
    if (!(sampleRate > 0 && sampleRate < Infinity)) {
      throw context.createError(
        'the time never increases, so the sample rate is unknown',
        'INSUFFICIENT_DATA',
      );
    }
    const terms = usableTerms.map((term, index) => {
      const upperStep = rates[index]?.upperStep ?? 1 / sampleRate;
      const series = {
        sampleRate,
        maxGap: settings.maxGap ?? getDefaultMaxGap(upperStep),
        edgeMargin: upperStep * (1 - SNAP_FRACTION),
        isAveraged: (rates[index]?.sampleRate ?? 0) >= MIN_AVERAGING_RATIO * sampleRate,
      };
      return { ...term, series };
    });
    this.#checkRowOrder(terms, notes);
    timeline.layOutSegments(
      sampleRate,
      terms.reduce((max, { series }) => Math.max(max, series.maxGap), 0),
    );
    const sampleCount = this.#countSamples(sampleRate, terms.length, isStreamed);

    const columns = Map.groupBy(terms, ({ signal }) => signal)
      .entries()
      .map(([signal, group]) => [signal, group.map(({ name, unit }) => ({ name, unit }))]);
    const metadata = {
      sampleRate,
      columns: Object.fromEntries(columns),
      segments: timeline.segments,
      notes,
      ...(source.simulated && { simulated: true }),
    };
    return { metadata, sampleCount, terms, timeline };
  }

  #getStatistics(index: number): ChannelStatistics {
    const statistics = this.#statistics.get(index) ?? new ChannelStatistics();
    this.#statistics.set(index, statistics);
    return statistics;
  }

  /** Checks a selected term against the data. Returns undefined, with a note, if it is unusable. */
  #validateTerm(term: Term, notes: string[]): Omit<PlannedTerm, 'series'> | undefined {
    const statistics = this.#getStatistics(term.channelIndex);
    const error = this.source.getChannelError?.(term.channelIndex);
    const isOptional = this.settings.defaultSignals === 'all' && !getRequestedSignals(this.settings);
    if (error && !isOptional) throw error;
    if (error || statistics.valueCount === 0) {
      notes.push(
        `${describeValue(term.name)} is omitted, because it ${error ? 'cannot be decoded' : 'has no valid value'}`,
      );
      return undefined;
    }
    const extreme = -statistics.min > statistics.max ? statistics.min : statistics.max;
    if (Math.abs(extreme) > term.maxMagnitude) notes.push(describeImpossibleValue(term, extreme));
    if (!term.sign) return { ...term, statistics };

    const flags = this.#getStatistics(term.sign.channelIndex);
    const isFlag = flags.valueCount > 0 && flags.min >= -1 && flags.max <= 1;
    const flagName = describeValue(this.source.channels[term.sign.channelIndex].name);
    if (statistics.min < 0 || !(isFlag || this.settings.signs.has(term.signal))) {
      if (statistics.min >= 0)
        notes.push(`${term.signal} is never negative, and ${flagName} is not a sign flag`);
      return { ...term, sign: undefined, statistics };
    }
    // A column of -1 and 1 holds the sign itself.
    const negativeCode = flags.min < 0 ? -1 : term.sign.negativeCode;
    notes.push(`${term.signal} is negative where ${flagName} is ${negativeCode}`);
    return { ...term, sign: { ...term.sign, negativeCode }, statistics };
  }

  #checkRowOrder(terms: PlannedTerm[], notes: string[]): void {
    const { rowCount, missingTimeCount, reorderedCount } = this.#timeline;
    const { layout } = this.source;
    // Messages from different senders may interleave out of order without loss.
    let counts = {
      missingTime: missingTimeCount,
      reordered: layout === 'rows' ? reorderedCount : 0,
      total: rowCount,
    };
    for (const { statistics } of layout === 'groups' ? terms : []) {
      if (statistics.reorderedCount > counts.missingTime + counts.reordered) {
        counts = { missingTime: 0, reordered: statistics.reorderedCount, total: statistics.entryCount };
      }
    }
    const messages = [];
    if (counts.reordered > 0) messages.push(`${counts.reordered} of ${counts.total} rows are out of order`);
    if (counts.missingTime > 0) messages.push(`${counts.missingTime} of ${counts.total} rows have no time`);
    if (counts.missingTime + counts.reordered > counts.total / 4)
      throw this.context.createError(messages.join('; '));
    notes.push(...messages.map((message) => `${message}, and are skipped`));
  }

  #countSamples(sampleRate: number, signalCount: number, isStreamed: boolean): number {
    const { segments, rowCount, largestStep } = this.#timeline;
    const seconds = segments[segments.length - 1].end;
    const sampleCount = Math.floor(seconds * sampleRate + SNAP_FRACTION) + 1;
    const maxLength = isStreamed
      ? Math.max(MAX_SAMPLE_COUNT, MAX_STREAMED_SAMPLES_PER_ROW * rowCount)
      : Math.min(MAX_SAMPLE_COUNT, Math.floor(MAX_VALUE_COUNT / signalCount));
    const limit = Math.min(maxLength, Math.max(MIN_CHECKED_SAMPLE_COUNT, MAX_SAMPLES_PER_ROW * rowCount));
    if (sampleCount <= limit) return sampleCount;
    const limitText = `the limit of ${limit} samples at ${sampleRate} Hz`;
    const message =
      largestStep.seconds > seconds / 2
        ? `${largestStep.location}time jumps by ${Math.round(largestStep.seconds)} s, past ${limitText}; correct it or split the log`
        : `${Math.round(seconds)} s exceed ${limitText}; split the log or set sampleRate lower`;
    throw this.context.createError(message, 'LIMIT_EXCEEDED');
  }
}

/** Returns the indices of the value and sign channels of `terms`. */
export function getChannelIndices(terms: readonly Term[]): number[] {
  return terms.flatMap(({ channelIndex, sign }) =>
    sign ? [channelIndex, sign.channelIndex] : [channelIndex],
  );
}
