// The second pass over a log: converts its batches to uniformly sampled blocks.
import { allocateLargeFloat64Array, clamp } from '@mi/core';
import { calibrateValue } from '../select/selection';
import type { RowBatch } from '../source';
import { PolarityCheck } from './polarity';
import type { LogPlan, PlannedTerm, SignalLogFile } from './scan';
import { SeriesResampler } from './series';
import { REORDER_TOLERANCE_SECONDS } from './timeline';

/** The position of a block in its log. */
export interface LogBlockPosition {
  /** The index in the whole log of the block's first sample. */
  firstSample: number;
  /** The number of samples in the whole log. */
  totalSampleCount: number;
}

const MAX_BLOCK_VALUE_COUNT = 2 ** 21;
const MAX_BLOCK_SAMPLE_COUNT = 2 ** 14;

interface TermState {
  term: PlannedTerm;
  series: SeriesResampler;
  /** The number of entries that have yet to be appended. */
  remainingCount: number;
}

function appendValues(state: TermState, batch: RowBatch, times: Float64Array): void {
  const { term, series } = state;
  const channel = batch.channels.get(term.channelIndex);
  if (!channel) return;
  const { values, rows } = channel;
  const flags = term.sign && batch.channels.get(term.sign.channelIndex);
  const { isSparse } = term.statistics;
  let flagIndex = 0;
  for (let index = 0; index < values.length; index++) {
    if (isSparse && Number.isNaN(values[index])) continue;
    const row = rows ? rows[index] : index;
    let flag = Number.NaN;
    if (flags?.rows) {
      while (flagIndex < flags.rows.length - 1 && flags.rows[flagIndex] < row) flagIndex++;
      if (flags.rows[flagIndex] === row) flag = flags.values[flagIndex];
    } else if (flags) {
      flag = flags.values[row];
    }
    series.append(times[row], calibrateValue(term, values[index], flag));
    state.remainingCount--;
  }
  series.isComplete = state.remainingCount <= 0;
}

/** Resamples a log according to its plan. */
export class LogResampler {
  readonly polarity: PolarityCheck;
  readonly #plan: LogPlan;
  readonly #states: TermState[];
  readonly #signalNames: string[];
  readonly #mapTimes: (times: Float64Array) => Float64Array;
  readonly #blockSampleCount: number;
  /** The whole signals. If present, blocks are views of them. */
  readonly #output?: Record<string, Float64Array>;
  #latestTime = -Infinity;
  #nextSample = 0;

  constructor(plan: LogPlan, isStreamed: boolean) {
    this.#plan = plan;
    this.#states = plan.terms.map((term) => ({
      term,
      series: new SeriesResampler(term.series),
      remainingCount: term.statistics.isSparse ? term.statistics.valueCount : term.statistics.entryCount,
    }));
    this.#signalNames = Object.keys(plan.metadata.columns);
    this.#mapTimes = plan.timeline.createTimeMapper();
    this.#blockSampleCount = clamp(
      Math.floor(MAX_BLOCK_VALUE_COUNT / plan.terms.length),
      1,
      MAX_BLOCK_SAMPLE_COUNT,
    );
    this.polarity = new PolarityCheck(this.#signalNames);
    if (!isStreamed)
      this.#output = this.#mapSignals(() => allocateLargeFloat64Array(plan.sampleCount, import.meta.url));
  }

  /** Consumes the next batch, or `undefined` at the end of the file, and yields the blocks that it completes. */
  *push(batch: RowBatch | undefined): Generator<SignalLogFile & LogBlockPosition> {
    const { metadata, sampleCount } = this.#plan;
    if (batch) {
      const times = this.#mapTimes(batch.times);
      for (const state of this.#states) appendValues(state, batch, times);
      this.#latestTime = Math.max(this.#latestTime, times.findLast(Number.isFinite) ?? -Infinity);
    }
    const readyCount = batch ? Math.floor(this.#getCompleteTime() * metadata.sampleRate) - 1 : Infinity;
    while (this.#nextSample < sampleCount && this.#nextSample + this.#blockSampleCount <= readyCount) {
      yield this.#createBlock(Math.min(this.#blockSampleCount, sampleCount - this.#nextSample));
    }
  }

  /** Consumes a batch like {@link LogResampler.push}, and discards the views. For a resampler that is not streamed. */
  write(batch: RowBatch | undefined): void {
    this.push(batch).toArray();
  }

  /** Returns the whole log, after the end of the file has been written. */
  getLog(): SignalLogFile {
    const { sampleRate, ...metadata } = this.#plan.metadata;
    const notes = [...metadata.notes, ...this.polarity.getNotes()];
    return { sampleRate, signals: this.#output ?? {}, ...metadata, notes };
  }

  #mapSignals(getValues: (name: string) => Float64Array): Record<string, Float64Array> {
    return Object.fromEntries(this.#signalNames.map((name) => [name, getValues(name)]));
  }

  /** Returns the log time before which no later row can change any signal. */
  #getCompleteTime(): number {
    const { timeline } = this.#plan;
    return this.#states.reduce((completeTime, { term, series }) => {
      if (series.isComplete) return completeTime;
      const { maxGap, edgeMargin } = term.series;
      // No future measurement of this term is earlier than `nextTime`.
      const nextTime = timeline.isOrdered
        ? this.#latestTime - REORDER_TOLERANCE_SECONDS
        : term.statistics.firstTime - timeline.segments[0].clock || 0;
      return Math.min(completeTime, Math.max(series.lastTime, nextTime - maxGap - edgeMargin));
    }, Infinity);
  }

  #createBlock(length: number): SignalLogFile & LogBlockPosition {
    const { metadata, sampleCount } = this.#plan;
    const firstSample = this.#nextSample;
    const signals = this.#mapSignals(
      (name) => this.#output?.[name].subarray(firstSample, firstSample + length) ?? new Float64Array(length),
    );
    for (const { term, series } of this.#states)
      series.accumulate(signals[term.signal], firstSample, term.factor);
    this.polarity.add(signals);
    this.#nextSample += length;
    const notes =
      this.#nextSample === sampleCount ? [...metadata.notes, ...this.polarity.getNotes()] : metadata.notes;
    return { ...metadata, signals, notes, firstSample, totalSampleCount: sampleCount };
  }
}
