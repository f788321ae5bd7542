import { type DriveSample, describeValue, MiError } from '@mi/core';
import { CommitRule, NO_COMMITMENT } from '@mi/maneuver';
import { type Log, STRAIGHT, UNKNOWN } from '../data/drives';
import { FRAME_COLUMNS, FrameSource } from '../frames/frame-source';
import { toDirection } from '../gate/gate';
import { TURN_STAGES } from '../stages/stages';
import type { Decision, TurnEvent } from './decision';
import type { TurnModel } from './model';
import { createRecord, TurnClassifier } from './turn-classifier';

/** Options of `TurnRecognizer.stream`. */
export interface TurnStreamOptions {
  /** The rate of the samples that will be pushed, in Hz. The default is that of the first training drive. */
  sampleRate?: number;
  /** The probability at which to commit: a higher one commits later and more accurately. The default is the model's. */
  confidence?: number;
}

/** A live recognizer, which runs in constant memory. */
export interface TurnStream {
  /**
   * Consumes the next of evenly spaced samples.
   *
   * - A turn opens after 0.1 s above the gate's threshold, and closes after 0.1 s below 60% of it, or 0.5 s if it was
   *   not yet established. A commitment needs about three times the threshold. In an S-bend, one turn ends and the next starts.
   * - A steering offset is tracked while the car runs straight. Without yaw rate, up to 45 degrees is found.
   * - Below 0.3 m/s the decision is `'straight'`.
   * - An absent key, NaN or an implausible value takes the last value for 0.5 s, and is missing after that. Without the
   *   gate's signal, the stage is `'unknown'` and a turn ends. The GHMMs marginalize any other missing signal, and the
   *   decision layer takes its mean.
   */
  push(sample: DriveSample): Decision;
  /** Restarts at time 0, as for a new log. */
  reset(): void;
}

/** Called after each frame of a turn. `isEvidence` tells whether the layers ran on it. */
export type FrameListener = (classifier: TurnClassifier, time: number, isEvidence: boolean) => void;

const NO_EVENTS: readonly TurnEvent[] = /* @__PURE__ */ Object.freeze([]);

/** The implementation of {@link TurnStream}. */
export class LiveRecognizer implements TurnStream {
  readonly #model: TurnModel;
  readonly #sampleRate: number;
  readonly #onFrame: FrameListener | undefined;
  readonly #classifier: TurnClassifier;
  readonly #commitRule: CommitRule;
  readonly #frame = new Float64Array(FRAME_COLUMNS.length);
  readonly #straightProbabilities: Decision['probabilities'];
  readonly #unknownProbabilities: Decision['probabilities'];
  #source: FrameSource;
  #sampleCount = 0;
  #events = NO_EVENTS;

  /** 1 in a left turn, -1 in a right turn, otherwise 0. */
  #side = 0;
  #phase: 'steer' | 'gap' | 'counterSteer' = 'steer';
  /** The time at which the turn ends if its counter-steer has not begun. */
  #gapDeadline = 0;
  #startIndex = 0;
  #committed: string | null = null;

  constructor(model: TurnModel, sampleRate: number, confidence: number, onFrame?: FrameListener) {
    const { classes } = model.upper;
    this.#model = model;
    this.#sampleRate = sampleRate;
    this.#onFrame = onFrame;
    this.#classifier = new TurnClassifier(model);
    this.#commitRule = new CommitRule({ classCount: classes.length, confidence });
    this.#source = new FrameSource(model.gate, sampleRate, model.frameRate);
    const outcomes = [STRAIGHT, ...classes];
    this.#straightProbabilities = Object.freeze(
      createRecord(outcomes, (outcome) => Number(outcome === STRAIGHT)),
    );
    this.#unknownProbabilities = Object.freeze(createRecord(outcomes, () => 1 / outcomes.length));
  }

  push(sample: DriveSample): Decision {
    if (typeof sample !== 'object' || sample === null || Array.isArray(sample)) {
      const message = `sample must be an object such as { yawRate: 12.5 }, got ${describeValue(sample)}`;
      throw new MiError('INVALID_INPUT', 'TurnStream.push', message);
    }
    this.#source.features.push(sample);
    return this.#decide();
  }

  /** Returns a function that pushes the sample of `log` with a given index. */
  bindLog(log: Log): (index: number) => Decision {
    const pushSample = this.#source.features.bindLog(log);
    return (index) => {
      pushSample(index);
      return this.#decide();
    };
  }

  reset(): void {
    this.#source = new FrameSource(this.#model.gate, this.#sampleRate, this.#model.frameRate);
    this.#sampleCount = this.#side = 0;
  }

  #decide(): Decision {
    const { gate } = this.#source;
    const sampleIndex = this.#sampleCount++;
    const time = sampleIndex / this.#sampleRate;
    this.#events = NO_EVENTS;
    gate.advance();
    if (this.#side !== 0 && (gate.side === 0 || gate.opened) && !this.#continueWithCounterSteer(time))
      this.#endTurn(time);
    if (this.#side === 0 && gate.opened) this.#beginTurn(sampleIndex, time);
    if (this.#side === 0) {
      const stage = Number.isNaN(gate.level) ? UNKNOWN : STRAIGHT;
      return {
        time,
        stage,
        intention: stage,
        direction: null,
        probabilities: stage === UNKNOWN ? this.#unknownProbabilities : this.#straightProbabilities,
        logLikelihoods: null,
        committed: null,
        events: this.#events,
      };
    }
    const classifier = this.#classifier;
    if (this.#phase === 'steer') this.#classifyFrames(sampleIndex, time);
    return {
      time,
      stage: this.#phase === 'steer' ? TURN_STAGES[classifier.stages.stageIndex] : 'reversal',
      intention: classifier.label,
      direction: classifier.direction,
      probabilities: classifier.probabilities,
      logLikelihoods: classifier.logLikelihoods,
      committed: this.#committed,
      events: this.#events,
    };
  }

  /**
   * Called when the gate is closed or has reopened. Keeps the turn open if its class steers back the other way, as a lane
   * change does, so that the counter-steer is not reported as a turn to the other side.
   */
  #continueWithCounterSteer(time: number): boolean {
    const { gate } = this.#source;
    if (this.#phase === 'counterSteer' || Number.isNaN(gate.level)) return false;
    if (this.#phase === 'steer') {
      const timeout = this.#model.counterSteerTimeouts?.[this.#classifier.classIndex] ?? 0;
      if (timeout === 0 || !this.#classifier.stages.isEstablished) return false;
      this.#phase = 'gap';
      this.#gapDeadline = time + timeout;
    }
    if (!gate.opened) return time < this.#gapDeadline;
    this.#phase = 'counterSteer';
    return gate.side === -this.#side;
  }

  #beginTurn(sampleIndex: number, time: number): void {
    this.#side = this.#source.gate.side;
    this.#phase = 'steer';
    this.#startIndex = sampleIndex;
    this.#committed = null;
    this.#commitRule.reset();
    this.#classifier.beginTurn(toDirection(this.#side));
    this.#emitEvent({ type: 'start', time, direction: this.#classifier.direction });
  }

  #classifyFrames(sampleIndex: number, time: number): void {
    const classifier = this.#classifier;
    const dueCount = this.#source.getExpectedFrameCount(sampleIndex - this.#startIndex);
    if (classifier.frameCount === dueCount) return;
    this.#source.readFrame(this.#side, this.#frame);
    let isEvidence = false;
    while (classifier.frameCount < dueCount) isEvidence = classifier.push(this.#frame) || isEvidence;
    this.#onFrame?.(classifier, time, isEvidence);
    if (this.#committed !== null || classifier.stages.peakLevel < this.#model.commitLevel) return;
    if (this.#commitRule.push(classifier.classProbabilities) === NO_COMMITMENT) return;
    const { label, direction, probabilities } = classifier;
    this.#committed = label;
    this.#emitEvent({ type: 'commit', time, direction, label, probability: probabilities[label] });
  }

  #endTurn(time: number): void {
    const { direction, label } = this.#classifier;
    this.#emitEvent({ type: 'end', time, direction, label, start: this.#startIndex / this.#sampleRate });
    this.#side = 0;
  }

  #emitEvent(event: TurnEvent): void {
    this.#events = [...this.#events, event];
  }
}
