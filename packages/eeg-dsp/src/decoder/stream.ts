import { type Array2d, MiError, type RecordingEvent, readOptions, rowsOf, rule, toDense } from '@mi/core';
import { findChannels } from '../channels/names';
import { toSampleWindow } from '../epochs/locate';
import { BLOCK_VALUE_COUNT, selectFiniteRows } from '../sources/reader';
import { readTimeline, roundHalfEven } from '../timeline';
import { type Classification, WindowClassifier } from './inference';
import { createWindowOptionRules, type PredictOptions } from './options';
import { SignalCleaner } from './preprocessing';
import type { DecoderState } from './state';
import { getWindowTiming, type LocatedWindow, toStepLength, type WindowTiming } from './windows';

/** The result for one trial or sliding window. */
export interface Decision extends WindowTiming, Classification {}

export interface DecoderStreamOptions extends PredictOptions {
  /** The names of a chunk's rows. The default is the decoder's channels. Other channels are ignored. */
  channels?: readonly string[];
  /**
   * `'interval'`, the default, decides on a sliding window every `stepSeconds`, by default 0.25. `'events'` decides on
   * the trials of the events that are pushed.
   */
  trigger?: 'interval' | 'events';
}

const DEFAULT_STEP_SECONDS = 0.25;
/** How long after the end of its trial an event may still be pushed. */
const MAX_EVENT_DELAY_SECONDS = 5;

/**
 * Decodes live samples in constant memory. For any chunking, the decisions equal those of `EegDecoder.predict` with the
 * same `stepSeconds`, or on the same events. ASR delays each decision by up to 0.375 s.
 */
export class DecoderStream {
  readonly #state: DecoderState;
  readonly #channels: string[];
  readonly #channelIndices: number[];
  readonly #eventLabels: readonly string[];
  /** Undefined if events trigger the decisions. */
  readonly #stepLength?: number;
  readonly #createClassifier: () => WindowClassifier;
  #classifier: WindowClassifier;
  #cleaner: SignalCleaner;
  /** The time of the first sample after the last gap. Sample indices count from there. */
  #originTime = 0;
  #sampleCount = 0;
  #nextWindowStart = 0;
  #pendingEvents: Pick<RecordingEvent, 'onset' | 'label'>[] = [];

  /** @internal */
  constructor(state: DecoderState, options: DecoderStreamOptions | undefined) {
    const functionName = 'EegDecoder.stream';
    const { pipeline } = state;
    const settings = readOptions(functionName, options, {
      ...createWindowOptionRules(),
      online: rule.boolean().optional(),
      channels: rule.array(rule.string()).default([...pipeline.channels]),
      trigger: rule.oneOf(['interval', 'events']).default('interval'),
    });
    if (pipeline.phase !== 'causal') {
      throw new MiError(
        'INVALID_OPTION',
        functionName,
        "zero-phase filters need future samples; fit the decoder with phase: 'causal'",
      );
    }
    const usesEvents = settings.trigger === 'events';
    if (usesEvents ? settings.stepSeconds : settings.labels) {
      const message = usesEvents
        ? "stepSeconds requires trigger 'interval'"
        : "labels requires trigger 'events'";
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    const stepSeconds = usesEvents ? undefined : (settings.stepSeconds ?? DEFAULT_STEP_SECONDS);
    this.#state = state;
    this.#channels = settings.channels;
    this.#channelIndices = findChannels(functionName, settings.channels, pipeline.channels);
    this.#eventLabels = settings.labels ?? pipeline.events;
    this.#stepLength = stepSeconds && toStepLength(stepSeconds, pipeline.sampleRate);
    this.#createClassifier = () =>
      new WindowClassifier(functionName, state, { online: settings.online, stepSeconds });
    this.#classifier = this.#createClassifier();
    this.#cleaner = new SignalCleaner(pipeline, this.#classifier.cleaning);
  }

  /** The time of the next sample, in seconds from the stream's start, including gaps. */
  get time(): number {
    return this.#originTime + this.#sampleCount / this.#state.pipeline.sampleRate;
  }

  /**
   * Processes the next samples.
   *
   * @param chunk [channelCount, sampleCount], raw, in microvolts. It may have no samples.
   * @param events With the trigger `'events'`, new events, with onsets in the stream's time. An event may be pushed
   * at any time until 5 s after the end of its trial. Its trial is skipped if it is later, or spans a gap.
   * @returns The decisions that these samples complete.
   * @throws `SHAPE_MISMATCH` or `NON_FINITE`, leaving the stream unchanged.
   */
  push(chunk: Array2d, events: readonly Pick<RecordingEvent, 'onset' | 'label'>[] = []): Decision[] {
    const functionName = 'EegDecoder.stream().push';
    const dense = toDense(functionName, 'chunk', chunk, { rank: 2, values: 'any' });
    if (dense.shape[0] !== this.#channels.length) {
      const message = `chunk must be [channels, samples] with ${this.#channels.length} channels, got shape [${dense.shape.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    const rows = selectFiniteRows(
      functionName,
      { channels: this.#channels },
      rowsOf(dense),
      this.#channelIndices,
      0,
    );
    const newEvents = readTimeline(functionName, { events: events as RecordingEvent[] }, 0).events;
    if (newEvents.length > 0 && this.#stepLength) {
      throw new MiError('INVALID_INPUT', functionName, "events require a stream with trigger: 'events'");
    }
    this.#pendingEvents = [
      ...this.#pendingEvents,
      ...newEvents.filter(({ label }) => this.#eventLabels.includes(label)),
    ].sort((a, b) => a.onset - b.onset);

    const blockLength = Math.ceil(BLOCK_VALUE_COUNT / rows.length);
    const decisions: Decision[][] = [];
    for (let start = 0; start === 0 || start < rows[0].length; start += blockLength) {
      this.#cleaner.push(rows.map((row) => row.subarray(start, start + blockLength)));
      decisions.push(this.#decideCompleteWindows());
    }
    this.#sampleCount += rows[0].length;
    return decisions.flat();
  }

  /**
   * Marks a dropout, or the end of the stream. The filters restart and no window spans the gap, but online adaptation is kept.
   *
   * @param durationSeconds The time that is missing.
   * @returns The decisions that were waiting for the look-ahead of ASR.
   */
  markGap(durationSeconds = 0): Decision[] {
    rule.number({ min: 0 }).check('EegDecoder.stream().markGap', 'durationSeconds', durationSeconds);
    this.#cleaner.flush();
    const decisions = this.#decideCompleteWindows();
    this.#restartAt(this.time + durationSeconds);
    return decisions;
  }

  /** Restores the initial state, including the alignment. */
  reset(): void {
    this.#classifier = this.#createClassifier();
    this.#pendingEvents = [];
    this.#restartAt(0);
  }

  #restartAt(time: number): void {
    this.#cleaner = new SignalCleaner(this.#state.pipeline, this.#classifier.cleaning);
    this.#originTime = time;
    this.#sampleCount = 0;
    this.#nextWindowStart = 0;
  }

  /** Removes and returns the next window that ends by sample `end`. */
  #takeWindow(end: number): LocatedWindow | undefined {
    const { pipeline } = this.#state;
    const { offset, sampleCount } = toSampleWindow('EegDecoder', pipeline, pipeline.sampleRate);
    const [event] = this.#pendingEvents;
    if (!this.#stepLength && !event) return undefined;
    const start = event
      ? roundHalfEven((event.onset - this.#originTime) * pipeline.sampleRate) + offset
      : this.#nextWindowStart;
    if (start + sampleCount > end) return undefined;
    this.#pendingEvents.shift();
    this.#nextWindowStart += this.#stepLength ?? 0;
    return {
      start,
      timing: {
        ...getWindowTiming(pipeline, this.#originTime, start),
        ...(event && { onset: event.onset, event: event.label }),
      },
    };
  }

  #decideCompleteWindows(): Decision[] {
    const { pipeline } = this.#state;
    const { output } = this.#cleaner;
    const { sampleCount } = toSampleWindow('EegDecoder', pipeline, pipeline.sampleRate);
    const decisions: Decision[] = [];
    for (let window = this.#takeWindow(output.end); window; window = this.#takeWindow(output.end)) {
      if (window.start < output.start) continue;
      const measurements = this.#classifier.measureWindows([
        output.getRows(window.start, window.start + sampleCount),
      ]);
      const [{ label, probabilities }] = this.#classifier.classify(measurements);
      decisions.push({ ...window.timing, label, probabilities });
    }
    output.discardBefore(
      this.#stepLength
        ? this.#nextWindowStart
        : output.end - sampleCount - Math.ceil(MAX_EVENT_DELAY_SECONDS * pipeline.sampleRate),
    );
    return decisions;
  }
}
