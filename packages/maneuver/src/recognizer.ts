import { MiError, range, readOptions, rule, type SignalLog } from '@mi/core';
import {
  type CheckedLog,
  createSampleRateRule,
  getTargetRange,
  type Maneuver,
  type ManeuverDrive,
  NONE,
  readDrives,
  readManeuver,
  validateSignalLog,
} from './data/drives';
import { FrameTable, hasSignal } from './features/frames';
import { createFeatureStream, type ManeuverFitReport, type ManeuverModel } from './model';
import { restoreModel, type SavedManeuverRecognizer, saveModel } from './saved';
import { type ManeuverScores, summarizeTraces } from './scoring/scores';
import { traceDrive } from './scoring/trace';
import {
  LiveRecognizer,
  type ManeuverDecision,
  type ManeuverStream,
  type ManeuverStreamOptions,
} from './stream';
import { fitModel } from './training/fit-model';
import { createConfidenceRule, createFitRules, type ManeuverRecognizerOptions } from './training/options';

/** The number of evenly spaced frames that one correction contributes. */
const ROWS_PER_CORRECTION = 12;
/** The history that a correction's features read, as a multiple of the longest window. Earlier frames have a negligible weight. */
const HISTORY_WINDOW_COUNT = 4;

/**
 * Recognizes and anticipates any maneuvers from any named signals. An HMM per class runs continuously, and its
 * likelihoods and causal window statistics feed a calibrated decision layer.
 */
export class ManeuverRecognizer {
  readonly #model: ManeuverModel;

  private constructor(model: ManeuverModel) {
    this.#model = model;
  }

  /**
   * Fits a recognizer, with its calibration and commit threshold fitted on held-out drives.
   *
   * @param drives Logs in any units and at any rates, in which NaN is a missing value, each with its maneuvers. A
   * maneuver may have no length, and may start at the log's end. There are at most 64 labels.
   * @throws `INVALID_INPUT` or `SHAPE_MISMATCH` for an invalid drive; `INSUFFICIENT_DATA` without a maneuver or a
   * varying signal; `LIMIT_EXCEEDED` above 64 labels or 128 signals; `INVALID_OPTION`.
   */
  static fit(drives: readonly ManeuverDrive[], options?: ManeuverRecognizerOptions): ManeuverRecognizer {
    const functionName = 'ManeuverRecognizer.fit';
    const settings = readOptions(functionName, options, createFitRules());
    return new ManeuverRecognizer(fitModel(functionName, readDrives(functionName, drives), settings));
  }

  /**
   * Restores a recognizer that decides, and continues to learn, exactly as the saved one would.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a model from a later release.
   */
  static fromJSON(json: unknown): ManeuverRecognizer {
    return new ManeuverRecognizer(restoreModel('ManeuverRecognizer.fromJSON', json));
  }

  /** `'none'`, then the maneuvers' labels in sorted order. */
  get classes(): readonly string[] {
    return this.#model.layer.classes;
  }

  /** The names of the signals that it reads. Others are ignored. */
  get signals(): readonly string[] {
    return this.#model.signals.map(({ name }) => name);
  }

  /** The default rate of {@link ManeuverRecognizer.stream}, in Hz: that of the first training drive. */
  get sampleRate(): number {
    return this.#model.sampleRate;
  }

  get horizonSeconds(): number {
    return this.#model.horizonSeconds;
  }

  /** The smoothed probability at which it commits. */
  get confidence(): number {
    return this.#model.confidence;
  }

  get report(): ManeuverFitReport {
    return structuredClone(this.#model.report);
  }

  /** A copy of the `metadata` option of the fit. */
  get metadata(): Record<string, unknown> | undefined {
    return structuredClone(this.#model.metadata);
  }

  /**
   * Decides at every sample, from that sample and those before it.
   *
   * @param log At any rate, in the units of the training logs. A signal that it lacks counts as missing.
   * @returns One decision per sample. For many hours at a high rate, use {@link ManeuverRecognizer.stream}.
   * @throws `INVALID_INPUT` if the log has none of the model's signals; `SHAPE_MISMATCH`.
   */
  recognize(log: SignalLog, options?: Pick<ManeuverStreamOptions, 'confidence'>): ManeuverDecision[] {
    const functionName = 'ManeuverRecognizer.recognize';
    const { confidence } = readOptions(functionName, options, {
      confidence: createConfidenceRule().default(this.confidence),
    });
    const checkedLog = this.#readLog(functionName, 'log', log);
    return new LiveRecognizer(this.#model, checkedLog.sampleRate, confidence).pushLog(checkedLog);
  }

  /** Creates a live recognizer that gives the decisions of {@link ManeuverRecognizer.recognize}, one sample at a time. */
  stream(options?: ManeuverStreamOptions): ManeuverStream {
    const { sampleRate, confidence } = readOptions('ManeuverRecognizer.stream', options, {
      sampleRate: createSampleRateRule().default(this.sampleRate),
      confidence: createConfidenceRule().default(this.confidence),
    });
    return new LiveRecognizer(this.#model, sampleRate, confidence);
  }

  /**
   * Scores the recognizer on labeled drives, which should not be its training drives.
   *
   * @throws The errors of {@link ManeuverRecognizer.recognize}, and `INVALID_INPUT` for an invalid maneuver.
   */
  score(
    drives: readonly ManeuverDrive[],
    options?: Pick<ManeuverStreamOptions, 'confidence'>,
  ): ManeuverScores {
    const functionName = 'ManeuverRecognizer.score';
    const { confidence } = readOptions(functionName, options, {
      confidence: createConfidenceRule().default(this.confidence),
    });
    const { signals, frameRate } = this.#model;
    return summarizeTraces(
      readDrives(functionName, drives).map(({ maneuvers }, driveIndex) => {
        const log = this.#readLog(functionName, `drives[${driveIndex}].log`, drives[driveIndex].log);
        const trace = traceDrive(this.#model, new FrameTable(log, signals, frameRate), maneuvers);
        return { ...trace, driveIndex, offset: 0, confidence };
      }),
    );
  }

  /**
   * Takes one online step in the decision layer, in place, so open streams use it too. One correction has a small effect, and
   * the effects of repeated corrections accumulate.
   *
   * @param maneuver An interval of `log` with its correct label. For a false alarm, the label is `'none'`.
   * @throws `INVALID_INPUT` for a label that is not among the classes; `INSUFFICIENT_DATA` if every signal is missing
   * throughout the interval.
   */
  learn(log: SignalLog, maneuver: Maneuver): void {
    const functionName = 'ManeuverRecognizer.learn';
    const { signals, frameRate, horizonSeconds, windows, layer } = this.#model;
    const checkedLog = this.#readLog(functionName, 'log', log);
    const correction = readManeuver(functionName, 'maneuver', maneuver, checkedLog);
    const label = rule.oneOf(this.classes).check(functionName, 'maneuver.label', correction.label);
    const frames = new FrameTable(checkedLog, signals, frameRate);
    const [startIndex, endIndex] = getTargetRange(
      correction,
      label === NONE ? 0 : horizonSeconds,
      frameRate,
      frames.frameCount,
    );
    const stride = Math.ceil((endIndex - startIndex) / ROWS_PER_CORRECTION);
    const featureStream = createFeatureStream(this.#model);
    const firstIndex = Math.max(0, startIndex - HISTORY_WINDOW_COUNT * Math.max(...windows.lengths));
    const rows = range(endIndex - firstIndex).flatMap((offset) => {
      const index = firstIndex + offset;
      const frame = frames.getFrame(index);
      const features = featureStream.push(frame);
      return index >= startIndex && (index - startIndex) % stride === 0 && hasSignal(frame)
        ? [features.slice()]
        : [];
    });
    if (rows.length === 0)
      throw new MiError(
        'INSUFFICIENT_DATA',
        functionName,
        `every signal is missing from ${correction.start} s to ${correction.end} s of log`,
      );
    layer.learn(rows, this.classes.indexOf(label));
  }

  /** Returns plain JSON that {@link ManeuverRecognizer.fromJSON} loads. */
  toJSON(): SavedManeuverRecognizer {
    return saveModel(this.#model);
  }

  #readLog(functionName: string, argumentName: string, log: SignalLog): CheckedLog {
    const checkedLog = validateSignalLog(functionName, argumentName, log);
    if (this.signals.some((name) => Object.hasOwn(log.signals, name))) return checkedLog;
    const message = `${argumentName} has none of the model's signals (${this.signals.join(', ')}); it has ${Object.keys(log.signals).join(', ')}`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
}
