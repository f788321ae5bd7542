// Converts measurements to calibrated probabilities.
import { argMax, MiError, rowsOf, softmax } from '@mi/core';
import { addScaled, computeTrace } from '../linear-algebra/matrices';
import { Aligner, allocateCovariances, updateAlignment } from './alignment';
import { computeScores } from './calibration';
import { createMeasurer, type Measurement } from './measurements';
import type { FeatureKind } from './options';
import { createReferenceCleaning } from './preprocessing';
import type { Classifier, DecoderState, SubjectCleaning } from './state';

/** The classification of one window. */
export interface Classification {
  /** The most probable class. */
  label: string;
  /** By class, calibrated on held-out trials. A window without signal gets the class frequencies. */
  probabilities: Record<string, number>;
}

/** A {@link Classification} with the intermediate results of each kind of feature. */
export interface DetailedClassification extends Classification {
  /** The aligned feature vector. */
  features: Partial<Record<FeatureKind, Float64Array>>;
  /** The uncalibrated class scores, in the order of `EegDecoder.classes`. */
  scores: Partial<Record<FeatureKind, Float64Array>>;
}

// A window with less than this fraction of the subject's mean power is the filters' decay after a dropout.
const MIN_RELATIVE_POWER = 1e-4;

/** Throws `INVALID_INPUT` for a migrated decoder whose classifiers were fitted to unaligned features. */
export function checkHasAlignment(functionName: string, { profile }: DecoderState): void {
  if (profile?.trialCount === 0)
    throw new MiError(
      'INVALID_INPUT',
      functionName,
      'this decoder was saved without an alignment; fit it again',
    );
}

/** Classifies the consecutive windows of one recording or stream. */
export class WindowClassifier {
  readonly cleaning: SubjectCleaning;
  readonly measureWindows: (windows: Float64Array[][]) => Measurement[];
  readonly #state: DecoderState;
  readonly #classifiers: Classifier[];
  readonly #updateWeight: number;
  #aligner?: Aligner;

  /**
   * @param options.online Whether windows update the alignment. The default is true only without a profile.
   * @param options.stepSeconds The interval of sliding windows, or undefined for trials.
   * @param options.includeUnused Also evaluates the classifiers whose scale is zero.
   * @throws `INVALID_INPUT` if the decoder must be adapted first.
   */
  constructor(
    functionName: string,
    state: DecoderState,
    options: { online?: boolean; stepSeconds?: number; includeUnused?: boolean },
  ) {
    const { pipeline, profile, fbcsp } = state;
    const { online = !profile, stepSeconds = Number.POSITIVE_INFINITY, includeUnused } = options;
    if (!profile && (!online || pipeline.artifacts !== 'none')) {
      const cause = online
        ? `its ${pipeline.artifacts.toUpperCase()} is specific to a subject`
        : 'online is false';
      throw new MiError(
        'INVALID_INPUT',
        functionName,
        `the decoder was fitted to several subjects and ${cause}; adapt it to this subject first`,
      );
    }
    if (online) checkHasAlignment(functionName, state);
    this.#state = state;
    this.#classifiers = state.classifiers.filter(({ scale }) => includeUnused || scale > 0);
    this.#updateWeight = online
      ? Math.min(Math.max(stepSeconds, 1 / pipeline.sampleRate) / (pipeline.end - pipeline.start), 1)
      : 0;
    this.#aligner = profile && new Aligner(profile);
    this.cleaning = profile ?? createReferenceCleaning(pipeline);
    this.measureWindows = createMeasurer(
      pipeline,
      (this.#classifiers.some(({ kind }) => kind === 'fbcsp') && fbcsp?.model.bands) || [],
    );
  }

  /** Classifies windows in order. */
  classify(measurements: readonly Measurement[]): DetailedClassification[] {
    if (this.#updateWeight === 0) return this.#classifyAligned(measurements);
    return measurements.flatMap((measurement) => {
      if (this.#hasSignal(measurement))
        this.#aligner = new Aligner(
          updateAlignment(this.#aligner?.statistics, measurement, this.#updateWeight),
        );
      return this.#classifyAligned([measurement]);
    });
  }

  #hasSignal({ isFlat, covariance }: Measurement): boolean {
    const meanPower = this.#aligner ? computeTrace(this.#aligner.statistics.covariance) : 0;
    return (
      !isFlat &&
      computeTrace(covariance) > (this.#aligner?.statistics.trialCount ? MIN_RELATIVE_POWER * meanPower : 0)
    );
  }

  #computeFeatures(
    aligner: Aligner,
    kind: FeatureKind,
    measurements: readonly Measurement[],
  ): Float64Array[] {
    if (kind === 'tangent-space') return aligner.computeTangentFeatures(measurements);
    if (kind === 'amplitude') return aligner.computeAmplitudeFeatures(measurements);
    const { model, targetCovariance } = this.#state.fbcsp as Required<DecoderState>['fbcsp'];
    const covariances = allocateCovariances(this.#state.pipeline, model.bands, measurements.length);
    aligner.transportCovariances(measurements, targetCovariance, covariances.data.data);
    return rowsOf(model.transform(covariances));
  }

  #classifyAligned(measurements: readonly Measurement[]): DetailedClassification[] {
    const { classes, logPriors, smoothing, profile } = this.#state;
    const aligner = this.#aligner;
    const usable = measurements.filter((measurement) => this.#hasSignal(measurement));
    const featureRows = this.#classifiers.map(({ kind }) =>
      aligner && usable.length > 0 ? this.#computeFeatures(aligner, kind, usable) : [],
    );
    // Statistics of only a few windows align poorly, so the first decisions on a new subject stay near the priors.
    const reliability = profile ? 1 : Math.max(1 - 1 / (aligner?.statistics.trialCount ?? 1), 0);
    let usableCount = 0;
    return measurements.map((measurement) => {
      const row = usable[usableCount] === measurement ? usableCount++ : undefined;
      const result: Pick<DetailedClassification, 'features' | 'scores'> = { features: {}, scores: {} };
      const logits = Float64Array.from(logPriors);
      for (const [index, classifier] of this.#classifiers.entries()) {
        const features =
          row === undefined ? new Float64Array(classifier.weights[0].length) : featureRows[index][row];
        const scores =
          row === undefined ? new Float64Array(classes.length) : computeScores(classifier, features);
        result.features[classifier.kind] = features;
        result.scores[classifier.kind] = scores;
        addScaled(logits, scores, reliability * classifier.scale);
      }
      const probabilities = softmax(logits).map(
        (probability) => (1 - smoothing) * probability + smoothing / classes.length,
      );
      return {
        label: classes[argMax(logits)],
        probabilities: Object.fromEntries(classes.map((label, index) => [label, probabilities[index]])),
        ...result,
      };
    });
  }
}
