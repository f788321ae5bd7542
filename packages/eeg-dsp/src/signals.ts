import {
  type Array2d,
  type Array3d,
  allocateLargeFloat64Array,
  type ChannelInfo,
  checkFinite,
  type Dense,
  describeValue,
  type Epochs,
  type Gap,
  MiError,
  type NdArray,
  type Recording,
  type RecordingEvent,
  range,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import { checkCount, getVoltageIndices, readChannelInfo } from './channels/info';
import type { BufferPair } from './engine/batches';
import { isAllFinite } from './finite';
import { getUniformRanges, readTimeline, type SampleRange, type Timeline } from './timeline';

/** Continuous EEG or trials. Most functions accept either and return the same kind. */
export type Signals = Recording<Array2d> | Epochs<Array3d>;

/** The same recording or epochs, with new data that the caller owns. */
export type Processed<Input> = { [Key in keyof Input]: Key extends 'data' ? NdArray : Input[Key] };

/** A validated recording or epochs, accessed as contiguous segments: the trials, or the ranges between gaps. */
export class SignalView {
  private constructor(
    readonly functionName: string,
    /** Every field except `data`. */
    readonly fields: ChannelInfo & { events?: RecordingEvent[]; gaps?: Gap[] },
    readonly dense: Dense,
  ) {}

  /** Validates `input`. NaN is accepted only in non-voltage channels, unless `allowNonFinite`. */
  static read(
    functionName: string,
    input: Signals,
    rank: number[] = [2, 3],
    allowNonFinite = false,
  ): SignalView {
    const info = readChannelInfo(functionName, input);
    const { data, ...otherFields } = input;
    const dense = toDense(functionName, 'data', data, { rank, values: 'any' });
    const [channelCount, sampleCount] = dense.shape.slice(-2);
    if (dense.data.length === 0) {
      throw new MiError(
        'INSUFFICIENT_DATA',
        functionName,
        `data is empty, with shape [${dense.shape.join(', ')}]`,
      );
    }
    checkCount(functionName, 'channels', info.channels.length, channelCount, 'row of data');
    const kindFields =
      dense.shape.length === 2
        ? readTimeline(functionName, input as Recording, sampleCount)
        : readTrialFields(functionName, input as Epochs, dense.shape[0], true);
    const view = new SignalView(functionName, { ...otherFields, ...info, ...kindFields }, dense);
    if (!allowNonFinite) view.checkVoltages();
    return view;
  }

  get sampleRate(): number {
    return this.fields.sampleRate;
  }

  get sampleCount(): number {
    return this.dense.shape[this.dense.shape.length - 1];
  }

  /** The number of trials, which is 1 for a recording. */
  get trialCount(): number {
    return this.dense.shape.length === 3 ? this.dense.shape[0] : 1;
  }

  get timeline(): Timeline {
    const { sampleRate, events, gaps } = this.fields;
    return { sampleRate, sampleCount: this.sampleCount, events, gaps };
  }

  /** The contiguous ranges outside `BAD_` annotations, from which statistics are estimated. */
  get goodRanges(): SampleRange[] {
    return getUniformRanges(this.timeline).filter(({ badLabel }) => badLabel === undefined);
  }

  getRow(channelIndex: number, trialIndex = 0): Float64Array {
    const start = (trialIndex * this.fields.channels.length + channelIndex) * this.sampleCount;
    return this.dense.data.subarray(start, start + this.sampleCount);
  }

  /** Returns views of `channelIndices` per trial. A recording is one trial. */
  getRows(channelIndices: readonly number[]): Float64Array[][] {
    return range(this.trialCount).map((trial) =>
      channelIndices.map((channel) => this.getRow(channel, trial)),
    );
  }

  /** Returns the views of {@link SignalView.getRows} for each of `ranges` in each trial. */
  getSegmentRows(channelIndices: readonly number[], ranges: readonly SampleRange[]): Float64Array[][] {
    return this.getRows(channelIndices).flatMap((rows) =>
      ranges.map(({ start, end }) => rows.map((row) => row.subarray(start, end))),
    );
  }

  /** Pairs each range of `channelIndices` with the corresponding range of `result`. */
  pairSegmentsWith(
    result: SignalView,
    channelIndices: readonly number[],
    getRanges: (timeline: Timeline) => SampleRange[],
  ): BufferPair[][] {
    const outputs = result.getSegmentRows(channelIndices, getRanges(result.timeline));
    return this.getSegmentRows(channelIndices, getRanges(this.timeline)).map((rows, segment) =>
      rows.map((input, row) => ({ input, output: outputs[segment][row] })),
    );
  }

  /**
   * Returns the rows of `channelIndices` for each of {@link SignalView.goodRanges} in each trial.
   *
   * @throws `INSUFFICIENT_DATA` if `BAD_` annotations cover every sample.
   */
  getGoodRows(channelIndices: readonly number[]): Float64Array[][] {
    const { goodRanges } = this;
    if (goodRanges.length > 0) return this.getSegmentRows(channelIndices, goodRanges);
    throw new MiError('INSUFFICIENT_DATA', this.functionName, 'BAD_ annotations cover every sample');
  }

  /** Returns zero-filled signals with this layout, apart from `changes` and `sampleCount`. */
  createEmpty(changes: Partial<SignalView['fields']> = {}, sampleCount = this.sampleCount): SignalView {
    const fields = { ...this.fields, ...changes };
    const shape = [...this.dense.shape.slice(0, -2), fields.channels.length, sampleCount];
    return new SignalView(this.functionName, fields, {
      data: allocateLargeFloat64Array(
        this.trialCount * fields.channels.length * sampleCount,
        import.meta.url,
      ),
      shape,
    });
  }

  /** Returns a copy in which `skippedChannels` are zero, for the caller to fill. */
  copyExcept(skippedChannels: readonly number[] = []): SignalView {
    const copy = this.createEmpty();
    const copiedChannels = range(this.fields.channels.length).filter(
      (channel) => !skippedChannels.includes(channel),
    );
    for (let trial = 0; trial < this.trialCount; trial++) {
      for (const channel of copiedChannels) copy.getRow(channel, trial).set(this.getRow(channel, trial));
    }
    return copy;
  }

  toSignals<Input>(): Processed<Input> {
    return { ...this.fields, data: toNdArray(this.dense.data, this.dense.shape) } as Processed<Input>;
  }

  /** Throws `NON_FINITE`, naming the first non-finite sample of a voltage channel. */
  checkVoltages(): void {
    const voltageIndices = getVoltageIndices(this.fields);
    for (let trial = 0; trial < this.trialCount; trial++) {
      for (const channel of voltageIndices) {
        const row = this.getRow(channel, trial);
        if (isAllFinite(row)) continue;
        const name = `in channel ${describeValue(this.fields.channels[channel])}, data${this.dense.shape.length === 3 ? `[${trial}]` : ''}[${channel}]`;
        checkFinite(this.functionName, name, { data: row, shape: [row.length] });
      }
    }
  }
}

/**
 * Validates and copies the per-trial fields.
 *
 * @param trialCount The required length of each field.
 * @param allowUnlabeled Accepts empty `labels`, for trials that are yet to be classified.
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH`.
 */
export function readTrialFields(
  functionName: string,
  { labels, trialIds }: Pick<Epochs, 'labels' | 'trialIds'>,
  trialCount: number,
  allowUnlabeled = false,
) {
  const fields = {
    labels: rule.array(rule.string()).default([]).check(functionName, 'labels', labels),
    ...(trialIds && { trialIds: rule.array(rule.integer()).check(functionName, 'trialIds', trialIds) }),
  };
  if (fields.labels.length > 0 || !allowUnlabeled)
    checkCount(functionName, 'labels', fields.labels.length, trialCount, 'trial');
  checkCount(functionName, 'trialIds', fields.trialIds?.length ?? trialCount, trialCount, 'trial');
  return fields;
}
