import { describeValue, MiError } from '@mi/core';
import { type CommitRule, NO_COMMITMENT } from './commit/commit-rule';
import { type CheckedLog, getSignal, NONE } from './data/drives';
import type { FeatureStream } from './features/feature-stream';
import { FrameResampler, hasSignal } from './features/frames';
import { createClassSelector, createCommitRule, createFeatureStream, type FrameModel } from './model';

/** The start or the end of a commitment. Times are in seconds. */
export type ManeuverEvent =
  | { type: 'commit'; time: number; label: string; probability: number }
  | { type: 'end'; time: number; label: string; start: number };

/** The recognizer's output for one sample. Decisions may share their records, so treat them as read-only. */
export interface ManeuverDecision {
  /** Seconds since the first sample. */
  time: number;
  /** `'none'` outside maneuvers. It is the most probable class, with rare classes weighted up by a factor of at most 3. */
  label: string;
  /** For `'none'` and each maneuver; they sum to 1. While every signal is missing, they are equal and `label` is `'none'`. */
  probabilities: Readonly<Record<string, number>>;
  /** `null` until the recognizer commits, then the label until that maneuver ends. */
  committed: string | null;
  /** Usually empty. One sample can end a commitment and start the next. */
  events: readonly ManeuverEvent[];
}

/** Options of `ManeuverRecognizer.stream`. */
export interface ManeuverStreamOptions {
  /** The rate of the samples that will be pushed, in Hz. The default is that of the first training drive. */
  sampleRate?: number;
  /** The smoothed probability at which to commit: a higher one commits later and more precisely. The default is the model's. */
  confidence?: number;
}

/** A live recognizer, which runs in constant memory. */
export interface ManeuverStream {
  /**
   * Consumes the next of evenly spaced samples. An absent key, NaN or Infinity is a missing value, which takes the last
   * value for 0.5 s and the training median after that. While every signal is missing, a commitment ends.
   */
  push(sample: Readonly<Partial<Record<string, number>>>): ManeuverDecision;
  /** Restarts at time 0, as for a new log. */
  reset(): void;
}

const NO_EVENTS: readonly ManeuverEvent[] = /* @__PURE__ */ Object.freeze([]);

/** The implementation of {@link ManeuverStream}. */
export class LiveRecognizer implements ManeuverStream {
  readonly #model: FrameModel;
  readonly #sampleRate: number;
  readonly #signalNames: readonly string[];
  readonly #commitRule: CommitRule;
  readonly #selectClass: (probabilities: Float64Array) => number;
  readonly #output: Float64Array;
  readonly #uniformProbabilities: ManeuverDecision['probabilities'];
  #resampler!: FrameResampler;
  #featureStream!: FeatureStream;
  #sampleCount = 0;
  #label = NONE;
  #probabilities: ManeuverDecision['probabilities'];
  #commitTime = 0;

  constructor(model: FrameModel, sampleRate: number, confidence: number) {
    const { classes } = model.layer;
    this.#model = model;
    this.#sampleRate = sampleRate;
    this.#signalNames = model.signals.map(({ name }) => name);
    this.#commitRule = createCommitRule(classes.length, model.frameRate, confidence);
    this.#selectClass = createClassSelector(model.layer);
    this.#output = new Float64Array(classes.length);
    this.#uniformProbabilities = Object.fromEntries(classes.map((label) => [label, 1 / classes.length]));
    this.#probabilities = this.#uniformProbabilities;
    this.reset();
  }

  reset(): void {
    this.#resampler = new FrameResampler(this.#model.signals, this.#sampleRate, this.#model.frameRate);
    this.#featureStream = createFeatureStream(this.#model);
    this.#commitRule.reset();
    this.#sampleCount = 0;
  }

  push(sample: Readonly<Partial<Record<string, number>>>): ManeuverDecision {
    const names = this.#signalNames;
    if (typeof sample !== 'object' || sample === null || Array.isArray(sample)) {
      const message = `sample must be an object with the keys ${names.join(', ')}, got ${describeValue(sample)}`;
      throw new MiError('INVALID_INPUT', 'ManeuverStream.push', message);
    }
    for (let signal = 0; signal < names.length; signal++) {
      this.#resampler.sample[signal] = sample[names[signal]] ?? Number.NaN;
    }
    return this.#decide();
  }

  /** Pushes every sample of a log. */
  pushLog(log: CheckedLog): ManeuverDecision[] {
    const columns = this.#signalNames.map((name) => getSignal(log, name));
    return Array.from({ length: log.length }, (_, index) => {
      this.#resampler.loadSample(columns, index);
      return this.#decide();
    });
  }

  #decide(): ManeuverDecision {
    const { classes } = this.#model.layer;
    const time = this.#sampleCount++ / this.#sampleRate;
    const previousIndex = this.#commitRule.committedIndex;
    let events = NO_EVENTS;
    let commitProbability = 0;
    for (let dueCount = this.#resampler.advance(); dueCount > 0; dueCount--) {
      const indexBefore = this.#commitRule.committedIndex;
      this.#processFrame(this.#resampler.frame);
      if (this.#commitRule.committedIndex !== indexBefore)
        commitProbability = this.#output[this.#commitRule.committedIndex];
    }
    const { committedIndex } = this.#commitRule;
    const committed = committedIndex === NO_COMMITMENT ? null : classes[committedIndex];
    if (committedIndex !== previousIndex) {
      if (previousIndex !== NO_COMMITMENT)
        events = [{ type: 'end', time, label: classes[previousIndex], start: this.#commitTime }];
      if (committed !== null)
        events = [...events, { type: 'commit', time, label: committed, probability: commitProbability }];
      this.#commitTime = time;
    }
    return { time, label: this.#label, probabilities: this.#probabilities, committed, events };
  }

  #processFrame(frame: Float64Array): void {
    const { layer } = this.#model;
    const features = this.#featureStream.push(frame);
    if (!hasSignal(frame)) {
      this.#commitRule.reset();
      this.#label = NONE;
      this.#probabilities = this.#uniformProbabilities;
      return;
    }
    const { classes } = layer;
    const output = layer.predict(features, this.#output);
    this.#commitRule.push(output);
    // A copy, because earlier decisions keep their records. Its own keys make a label such as `__proto__` safe.
    const probabilities = { ...this.#uniformProbabilities };
    for (let index = 0; index < classes.length; index++) probabilities[classes[index]] = output[index];
    this.#label = classes[this.#selectClass(output)];
    this.#probabilities = probabilities;
  }
}
