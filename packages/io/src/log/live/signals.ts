import type { FileContext } from '../../file/context';
import type { LogSettings } from '../options';
import { getDefaultMaxGap } from '../resample/rate';
import { getChannelIndices } from '../resample/scan';
import { ChannelLookup } from '../select/lookup';
import { calibrateValue, describeImpossibleValue, requireSignals, type Selection } from '../select/selection';
import type { RowBatch } from '../source';
import type { LineFormat } from './line-formats';

interface Measurement {
  time: number;
  value: number;
  /** The time since the channel's previous measurement, in seconds. */
  step: number;
}

/** Tracks the latest value of each channel of a live log, and converts them to signals. */
export class LiveSignals {
  #selection?: Selection;
  readonly #latest = new Map<number, Measurement>();
  readonly #channelsWithValues = new Set<number>();
  readonly #impossibleValueNotes = new Map<string, string>();

  constructor(
    readonly context: FileContext,
    readonly settings: LogSettings,
    readonly format: LineFormat,
  ) {}

  get notes(): string[] {
    const { terms = [], notes = [] } = this.#selection ?? {};
    return [
      ...notes,
      ...this.format.getNotes(getChannelIndices(terms)),
      ...this.#impossibleValueNotes.values(),
    ];
  }

  /** Records the values of a batch with one row at `time`, and returns the current value of each signal. */
  update(batch: RowBatch, time: number): Record<string, number> {
    const { source } = this.format;
    for (const [index, { values }] of batch.channels) {
      const previous = this.#latest.get(index);
      const isFirstValue = !Number.isNaN(values[0]) && !this.#channelsWithValues.has(index);
      if (isFirstValue) this.#channelsWithValues.add(index);
      // The selection prefers channels that occur, and those become known only over time.
      if (source.layout !== 'rows' && (isFirstValue || !previous)) this.#selection = undefined;
      this.#latest.set(index, { time, value: values[0], step: previous ? time - previous.time : 0 });
    }
    this.#selection ??= requireSignals(
      new ChannelLookup(this.context, source.channels, this.settings, {
        isPresent: () => true,
        hasValues: (index) => source.layout === 'rows' || this.#channelsWithValues.has(index),
      }),
    );

    const sample: Record<string, number> = {};
    for (const term of this.#selection.terms) {
      const error = batch.channels.has(term.channelIndex) && source.getChannelError?.(term.channelIndex);
      if (error) throw error;
      const raw = this.#getValue(term.channelIndex, time);
      if (Math.abs(raw) > term.maxMagnitude)
        this.#impossibleValueNotes.set(term.name, describeImpossibleValue(term, raw));
      const value = calibrateValue(term, raw, this.#getValue(term.sign?.channelIndex ?? -1, time));
      sample[term.signal] =
        (Object.hasOwn(sample, term.signal) ? sample[term.signal] : 0) + term.factor * value;
    }
    return sample;
  }

  /** Returns a channel's latest value, or NaN if that is more than `maxGap` old. */
  #getValue(index: number, time: number): number {
    const latest = this.#latest.get(index);
    if (!latest) return Number.NaN;
    // A step over 1 s is a gap, not the period of a slow signal.
    const maxGap = this.settings.maxGap ?? getDefaultMaxGap(latest.step <= 1.05 ? latest.step : 0);
    return Math.abs(time - latest.time) <= maxGap ? latest.value : Number.NaN;
  }
}
