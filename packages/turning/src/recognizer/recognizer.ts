import {
  clamp,
  type DriveLog,
  type LabeledDrive,
  MiError,
  readOptions,
  rule,
  type SignalName,
  type Turn,
} from '@mi/core';
import { createConfidenceRule, createSampleRateRule } from '@mi/maneuver';
import { readDrives, readLog, readTurn, STRAIGHT } from '../data/drives';
import type { RbfLayer } from '../decision/rbf-layer';
import { extractExamples } from '../frames/examples';
import { RELATIVE_LEVEL_COLUMN } from '../frames/frame-source';
import { assertGateSignal, type TurnGate } from '../gate/gate';
import type { GhmmLayer } from '../ghmm/ghmm-layer';
import type { TurnStages } from '../stages/stages';
import type { Decision } from './decision';
import { createFitRules, fitModel, type TurnRecognizerOptions } from './fit-model';
import type { TurnFitReport, TurnModel } from './model';
import { restoreModel, type SavedTurnRecognizer, saveModel } from './saved';
import { LiveRecognizer, type TurnStream, type TurnStreamOptions } from './stream';

/** One correction changes `commitLevel` by at most this factor. */
const MAX_COMMIT_LEVEL_STEP = 1.25;
/** A correction moves `commitLevel` this factor past the peak of the corrected bend. */
const COMMIT_LEVEL_MARGIN = 1.05;

/** The hybrid recognizer: a gate, the turn's stage, a GHMM per class, and a decision layer on top. */
export class TurnRecognizer {
  readonly #model: TurnModel;

  private constructor(model: TurnModel) {
    this.#model = model;
  }

  /**
   * Fits a recognizer. The gate reads the first available of steering angle, yaw rate, lateral acceleration and torque.
   * A signal that is always 0 counts as absent. Steering angle and rate are derived from each other, and lateral
   * acceleration from speed and yaw rate. A class that occurs on one side only stays on that side, and one that steers
   * back, such as a lane change, is one turn to the side of its first phase.
   *
   * @param drives Logs at any rates, each with its turns; everything outside them is straight driving. Labels are any
   * text but `unknown`, and at most 64. Only the first 20 s of a turn are used.
   * @throws `INVALID_INPUT` or `SHAPE_MISMATCH` for an invalid drive; `INSUFFICIENT_DATA` without a turn or without a
   * turning signal; `LIMIT_EXCEEDED`; `INVALID_OPTION`.
   */
  static fit(drives: readonly LabeledDrive[], options?: TurnRecognizerOptions): TurnRecognizer {
    const functionName = 'TurnRecognizer.fit';
    const settings = readOptions(functionName, options, createFitRules());
    return new TurnRecognizer(fitModel(functionName, readDrives(functionName, drives), settings));
  }

  /**
   * Restores a recognizer that decides, and continues to learn, exactly as the saved one would.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a model from a later release.
   */
  static fromJSON(json: unknown): TurnRecognizer {
    return new TurnRecognizer(restoreModel('TurnRecognizer.fromJSON', json));
  }

  /** The labels that a turn can get. */
  get classes(): readonly string[] {
    return this.#model.upper.classes;
  }

  /** The signals that it reads. Others are ignored. */
  get signals(): readonly SignalName[] {
    return this.#model.gate.parameters.signals;
  }

  /** The default rate of {@link TurnRecognizer.stream}, in Hz: that of the first training drive. */
  get sampleRate(): number {
    return this.#model.sampleRate;
  }

  /** The probability at which it commits. */
  get confidence(): number {
    return this.#model.confidence;
  }

  get gate(): TurnGate {
    return this.#model.gate;
  }

  get stages(): TurnStages {
    return this.#model.stages;
  }

  /** The GHMM of each class. */
  get lower(): GhmmLayer {
    return this.#model.lower;
  }

  /** The decision layer: the GGAP-RBF network and the logistic regression. */
  get upper(): RbfLayer {
    return this.#model.upper;
  }

  get report(): TurnFitReport {
    return structuredClone(this.#model.report);
  }

  /** A copy of the `metadata` option of the fit. */
  get metadata(): Record<string, unknown> | undefined {
    return structuredClone(this.#model.metadata);
  }

  /**
   * Decides at every sample, from that sample and those before it.
   *
   * @param log At any rate.
   * @returns One decision per sample. For many hours at a high rate, use {@link TurnRecognizer.stream}.
   * @throws `INVALID_INPUT` if the log lacks the gate's signal; `SHAPE_MISMATCH`.
   */
  recognize(log: DriveLog, options?: Pick<TurnStreamOptions, 'confidence'>): Decision[] {
    const functionName = 'TurnRecognizer.recognize';
    const { confidence } = readOptions(functionName, options, {
      confidence: createConfidenceRule().default(this.confidence),
    });
    const checkedLog = readLog(functionName, 'log', log);
    assertGateSignal(functionName, this.gate.parameters, log);
    const pushSample = new LiveRecognizer(this.#model, checkedLog.sampleRate, confidence).bindLog(checkedLog);
    const decisions = new Array<Decision>(checkedLog.length);
    for (let index = 0; index < decisions.length; index++) decisions[index] = pushSample(index);
    return decisions;
  }

  /** Creates a live recognizer that gives the decisions of {@link TurnRecognizer.recognize}, one sample at a time. */
  stream(options?: TurnStreamOptions): TurnStream {
    const { sampleRate, confidence } = readOptions('TurnRecognizer.stream', options, {
      sampleRate: createSampleRateRule().default(this.sampleRate),
      confidence: createConfidenceRule().default(this.confidence),
    });
    return new LiveRecognizer(this.#model, sampleRate, confidence);
  }

  /**
   * Learns online, in place, from one correction; open streams follow. A turn counts as one among at most 50 in both
   * layers, so repeated corrections dominate and a single incorrect one has little effect.
   *
   * @param turn An interval of `log` with its correct label. For a false alarm the label is `'straight'`, which raises the
   * level that the gate's signal must reach before a commitment.
   * @throws `INVALID_INPUT` for a label that is not among the classes; `INSUFFICIENT_DATA` if the gate's signal is missing
   * throughout the interval.
   */
  learn(log: DriveLog, turn: Turn): void {
    const functionName = 'TurnRecognizer.learn';
    const model = this.#model;
    const { gate, stages, lower, upper, frameRate, preset, commitLevel } = model;
    const checkedLog = readLog(functionName, 'log', log);
    const correction = readTurn(functionName, 'turn', turn, checkedLog);
    rule.oneOf([...this.classes, STRAIGHT]).check(functionName, 'turn.label', correction.label);
    const [example] = extractExamples({ log: checkedLog, turns: [correction] }, gate, frameRate);
    if (!example)
      throw new MiError('INSUFFICIENT_DATA', functionName, `${gate.signal} is missing throughout the turn`);
    const peakLevel = Math.max(...example.frames.map((frame) => frame[RELATIVE_LEVEL_COLUMN]));
    if (correction.label === STRAIGHT) {
      model.commitLevel = clamp(
        COMMIT_LEVEL_MARGIN * peakLevel,
        commitLevel,
        MAX_COMMIT_LEVEL_STEP * commitLevel,
      );
      return;
    }
    model.commitLevel = Math.max(
      1,
      clamp(peakLevel / COMMIT_LEVEL_MARGIN, commitLevel / MAX_COMMIT_LEVEL_STEP, commitLevel),
    );
    const trimmed = stages.trim(example, { preset });
    // The upper layer is updated first, so that its likelihoods come from GHMMs that were not fitted to the turn.
    upper.learn(trimmed, lower.trace(trimmed));
    lower.learn(trimmed);
  }

  /** Returns plain JSON that {@link TurnRecognizer.fromJSON} loads. */
  toJSON(): SavedTurnRecognizer {
    return saveModel(this.#model);
  }
}
