import { describeValue, isList, MiError, readOptions, rule } from '@mi/core';
import { pick } from '@mi/eval';
import type { DroppedTrial } from '../epochs/locate';
import type { Fbcsp } from '../features/fbcsp';
import { type RecordingInput, sampleEvenly } from '../sources/reader';
import { fitAlignment } from './alignment';
import { type Dataset, openDataset, runWithRunName } from './dataset';
import { type FeatureRows, fitClassifiers, measureTrials, type PreparedSubject, prepareSubject } from './fit';
import { findRareClass, listFolds, type RunTrial, type TrainingTrial } from './folds';
import { checkHasAlignment, type DetailedClassification, WindowClassifier } from './inference';
import { createMeasurer } from './measurements';
import {
  createDecoderRules,
  createWindowOptionRules,
  type DecoderOptions,
  type DecoderRun,
  type PredictOptions,
  type WindowOptions,
} from './options';
import { fitCleaning, openPipelineReader, readWindows } from './preprocessing';
import { restoreState, type SavedEegDecoder, saveState } from './saved';
import type { DecoderPipeline, DecoderReport, DecoderState } from './state';
import { type Decision, DecoderStream, type DecoderStreamOptions } from './stream';
import { locateWindows, type WindowTiming } from './windows';

/** A decoder with the trials that it was fitted to. */
export interface DecoderFit {
  decoder: EegDecoder;
  trials: RunTrial[];
  /** By kind, each trial's aligned features, for training other classifiers. */
  features: FeatureRows;
}

/** One fold of {@link EegDecoder.crossValidate}. */
export interface DecoderFold extends DecoderFit {
  heldOut: DecoderReport['heldOut'];
  foldCount: number;
  /** Each held-out trial, with its result. */
  test: { trial: RunTrial; result: DetailedClassification }[];
}

/** The result of {@link EegDecoder.analyze}. */
export interface DecoderAnalysis {
  decisions: (WindowTiming & DetailedClassification)[];
  /** The trials that extend past the recording, span a gap or overlap a `BAD_` annotation. */
  dropped: DroppedTrial[];
}

const MIN_ADAPTATION_WINDOW_COUNT = 4;
const MAX_ADAPTATION_WINDOW_COUNT = 2000;

const toRunTrial = ({ run, trialId, onset, label }: TrainingTrial): RunTrial => ({
  run,
  trialId,
  onset,
  label,
});
const groupBySubject = (trials: readonly TrainingTrial[]) => Map.groupBy(trials, ({ subject }) => subject);

/**
 * Maps raw EEG to calibrated class probabilities: channel selection, filters, reference, artifact removal, alignment,
 * features and classifiers, in one saved object. It pools subjects, and adapts to a new one without labels.
 */
export class EegDecoder {
  readonly #state: DecoderState;

  private constructor(state: DecoderState) {
    this.#state = state;
  }

  /**
   * Fits a decoder. Each kind of feature gets a shrinkage LDA. Their regularization, their weights and the calibration
   * come from cross-validation over whole subjects, or else over three or more whole runs, or else over blocks of time.
   *
   * With n held-out trials of two classes, no probability exceeds (n + 1) / (n + 2). A trial must contain a
   * cycle of the lowest band. The limits are 200 classes and 4 GiB of covariances.
   *
   * @param runs Raw recordings with their subjects. A trial is an event whose label is among `options.labels`.
   * @param options The events, the window, and overrides of each step.
   * @throws `INVALID_INPUT` if runs differ in sample rate or channels, or if two share trials, in any format,
   * unit or cropping;
   * `INSUFFICIENT_DATA` for fewer than 2 classes or too few trials; `NON_FINITE`; `LIMIT_EXCEEDED`.
   */
  static fit(runs: readonly DecoderRun[], options: DecoderOptions): EegDecoder {
    return EegDecoder.#fitRuns('EegDecoder.fit', runs, options).decoder;
  }

  /** Does what {@link EegDecoder.fit} does, and also returns the training trials and their features. */
  static fitTransform(runs: readonly DecoderRun[], options: DecoderOptions): DecoderFit {
    return EegDecoder.#fitRuns('EegDecoder.fitTransform', runs, options);
  }

  /**
   * Holds out whole subjects, or else whole runs, or else blocks of time, and refits every step to the rest. The
   * decoder is adapted to each held-out subject's trials, without their labels.
   *
   * @param runs As for {@link EegDecoder.fit}.
   * @param options Those of `fit`, and `folds`: by default one per held-out unit, and at most 5.
   * @returns A generator that fits each fold when it is reached.
   * @throws The errors of `fit`; `INSUFFICIENT_DATA` if a fold leaves fewer than 2 training trials of a class.
   */
  static *crossValidate(
    runs: readonly DecoderRun[],
    options: DecoderOptions & { folds?: number },
  ): Generator<DecoderFold> {
    const functionName = 'EegDecoder.crossValidate';
    const { folds, ...settings } = readOptions(functionName, options, {
      ...createDecoderRules(),
      folds: rule.integer({ min: 2 }).optional(),
    });
    const dataset = openDataset(functionName, runs, settings);
    const { trials, names } = dataset;
    const [{ heldOut, splits }] = listFolds(trials, settings.end - settings.start, settings.seed, folds);
    for (const split of splits) {
      const rareClass = findRareClass(trials, split, 2);
      if (rareClass === undefined) continue;
      const unit =
        heldOut === 'time blocks'
          ? 'a block of time'
          : [...new Set(split.test.map((trial) => names[trials[trial].run]))].join(', ');
      const message = `with ${unit} held out, fewer than 2 trials of ${describeValue(rareClass)} are left to train on; add runs, or omit that class`;
      throw new MiError('INSUFFICIENT_DATA', functionName, message);
    }
    // A whole subject is prepared without labels or other subjects, so all folds share the result.
    const wholeSubjects = new Map<string | number, PreparedSubject>();
    const prepareSubjects = (indices: number[]) =>
      Array.from(groupBySubject(pick(trials, indices)), ([subject, members]) =>
        heldOut === 'subjects'
          ? wholeSubjects.getOrInsertComputed(subject, () => prepareSubject(dataset, members))
          : prepareSubject(dataset, members),
      );
    for (const [index, { train, test }] of splits.entries()) {
      const fit = EegDecoder.#fitSubjects(dataset, prepareSubjects(train));
      const state = fit.decoder.#state;
      const { profile } = state;
      const testSets =
        heldOut !== 'subjects' && profile
          ? [{ profile, ...measureTrials(dataset, profile, pick(trials, test)) }]
          : prepareSubjects(test);
      const results = testSets.flatMap((testSet) =>
        new WindowClassifier(functionName, { ...state, profile: testSet.profile }, { includeUnused: true })
          .classify(testSet.measurements)
          .map((result, trial) => ({ trial: toRunTrial(testSet.trials[trial]), result })),
      );
      settings.onProgress?.({ done: index + 1, total: splits.length });
      yield { ...fit, heldOut, foldCount: splits.length, test: results };
    }
  }

  /**
   * Restores a decoder from {@link EegDecoder.toJSON}.
   *
   * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): EegDecoder {
    return new EegDecoder(restoreState('EegDecoder.fromJSON', json));
  }

  static #fitRuns(functionName: string, runs: unknown, options: unknown): DecoderFit {
    const dataset = openDataset(functionName, runs, readOptions(functionName, options, createDecoderRules()));
    const subjects = [...groupBySubject(dataset.trials).values()];
    let completedCount = 0;
    const reportProgress = () =>
      dataset.settings.onProgress?.({
        done: ++completedCount,
        total: subjects.length + dataset.kinds.length,
      });
    const prepared = subjects.map((trials) => {
      const subject = prepareSubject(dataset, trials);
      reportProgress();
      return subject;
    });
    return EegDecoder.#fitSubjects(dataset, prepared, reportProgress);
  }

  static #fitSubjects(dataset: Dataset, subjects: PreparedSubject[], onFitted?: () => void): DecoderFit {
    const { state, trials, features } = fitClassifiers(dataset, subjects, onFitted);
    return { decoder: new EegDecoder(state), trials: trials.map(toRunTrial), features };
  }

  /** The classes, in sorted order. */
  get classes(): string[] {
    return [...this.#state.classes];
  }

  /** The EEG channels. Later data is matched to them by name. */
  get channels(): string[] {
    return [...this.#state.pipeline.channels];
  }

  get sampleRate(): number {
    return this.#state.pipeline.sampleRate;
  }

  /** The window, events, filters and other steps, with their defaults resolved. */
  get pipeline(): DecoderPipeline {
    return structuredClone(this.#state.pipeline);
  }

  /** The profile of the subject to which the decoder is aligned. It is undefined for a decoder of several subjects until {@link EegDecoder.adapt}. */
  get subject(): { trialCount: number; badChannels: string[]; removedComponentCount: number } | undefined {
    const { profile } = this.#state;
    return (
      profile && {
        trialCount: profile.trialCount,
        badChannels: [...profile.badChannels],
        removedComponentCount: profile.removedComponentCount,
      }
    );
  }

  /** The spatial filters and patterns, if FBCSP is among the features. */
  get fbcsp(): Fbcsp | undefined {
    return this.#state.fbcsp?.model;
  }

  get report(): DecoderReport {
    return structuredClone(this.#state.report);
  }

  /**
   * Fits the bad channels, artifact removal and alignment to a new subject or session. It reads no classes, and
   * assumes that they occur about as often as in training.
   *
   * @param recordings One subject's raw recordings. An event's label only selects it as a trial.
   * @param options Other events, or `stepSeconds` for recordings without events.
   * @returns A new decoder with the same classifiers.
   * @throws `INSUFFICIENT_DATA` for fewer than 4 windows; `INVALID_INPUT` for another sample rate or a missing channel.
   */
  adapt(recordings: RecordingInput | readonly RecordingInput[], options?: WindowOptions): EegDecoder {
    const functionName = 'EegDecoder.adapt';
    const settings = readOptions(functionName, options, createWindowOptionRules());
    const { pipeline } = this.#state;
    checkHasAlignment(functionName, this.#state);
    const inputs = (isList(recordings) ? recordings : [recordings]) as readonly RecordingInput[];
    const selections = inputs.map((input, index) =>
      runWithRunName(functionName, `recordings[${index}]`, () => {
        const reader = openPipelineReader(functionName, pipeline, input, settings.labels);
        const starts = locateWindows(functionName, pipeline, reader, settings).windows.map(
          ({ start }) => start,
        );
        return { reader, starts: sampleEvenly(starts, MAX_ADAPTATION_WINDOW_COUNT / inputs.length) };
      }),
    );
    const checkWindowCount = ({ length }: ArrayLike<unknown>) => {
      if (length >= MIN_ADAPTATION_WINDOW_COUNT) return;
      throw new MiError(
        'INSUFFICIENT_DATA',
        functionName,
        `adaptation needs ${MIN_ADAPTATION_WINDOW_COUNT} complete windows with a signal, got ${length}`,
      );
    };
    checkWindowCount(selections.flatMap(({ starts }) => starts));
    const cleaning = fitCleaning(functionName, pipeline, selections);
    const measureWindows = createMeasurer(pipeline, []);
    const measurements = selections
      .flatMap((selection) => readWindows(pipeline, cleaning, selection).flatMap(measureWindows).toArray())
      .filter(({ isFlat }) => !isFlat);
    checkWindowCount(measurements);
    return new EegDecoder({ ...this.#state, profile: { ...cleaning, ...fitAlignment(measurements) } });
  }

  /**
   * Classifies each trial of a recording, in order of time. {@link EegDecoder.analyze} also lists the trials that
   * cannot be read.
   *
   * @param recording Raw EEG in microvolts. An event's label only selects it as a trial.
   * @param options Other events, sliding windows, or online adaptation.
   * @throws `INVALID_INPUT` for another sample rate or a missing channel; `INSUFFICIENT_DATA` without such events; `NON_FINITE`.
   */
  predict(recording: RecordingInput, options?: PredictOptions): Decision[] {
    const { decisions } = this.#decodeWindows('EegDecoder.predict', recording, options, false);
    return decisions.map(({ features: _features, scores: _scores, ...decision }) => decision).toArray();
  }

  /** Does what {@link EegDecoder.predict} does, and also returns each kind's features and scores, and the dropped trials. */
  analyze(recording: RecordingInput, options?: PredictOptions): DecoderAnalysis {
    const { decisions, dropped } = this.#decodeWindows('EegDecoder.analyze', recording, options, true);
    return { decisions: decisions.toArray(), dropped };
  }

  /**
   * Creates a live decoder.
   *
   * @param options The channels of the chunks, when to decide, and online adaptation.
   * @throws `INVALID_OPTION` if the decoder's phase is not causal; `INVALID_INPUT` for a missing channel.
   */
  stream(options?: DecoderStreamOptions): DecoderStream {
    return new DecoderStream(this.#state, options);
  }

  /** Returns plain JSON that {@link EegDecoder.fromJSON} loads. */
  toJSON(): SavedEegDecoder {
    return saveState(this.#state);
  }

  #decodeWindows(functionName: string, recording: RecordingInput, options: unknown, includeUnused: boolean) {
    const settings = readOptions(functionName, options, {
      ...createWindowOptionRules(),
      online: rule.boolean().optional(),
    });
    const { pipeline } = this.#state;
    const classifier = new WindowClassifier(functionName, this.#state, { ...settings, includeUnused });
    const reader = openPipelineReader(functionName, pipeline, recording, settings.labels);
    const { windows, dropped } = locateWindows(functionName, pipeline, reader, settings);
    const decisions = readWindows(pipeline, classifier.cleaning, {
      reader,
      starts: windows.map(({ start }) => start),
    })
      .flatMap((batch) => classifier.classify(classifier.measureWindows(batch)))
      .map((result, index) => ({ ...windows[index].timing, ...result }));
    return { decisions, dropped };
  }
}
