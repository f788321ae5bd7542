import { mean, range } from '@mi/core';
import type { DecisionLayout } from '@mi/maneuver';
import { type FeatureName, getFeatureIndex } from '../features/features';
import { PRESETS, type Preset } from '../presets';

/** What determines the decision layer's inputs. */
export interface InputSpecification {
  preset: Preset;
  classCount: number;
  /** The features whose latest values are inputs. */
  features: readonly FeatureName[];
  frameRate: number;
}

/** The features that measure a turn's severity, each with its rate. */
const SEVERITY_RATES: Partial<Record<FeatureName, FeatureName>> = {
  steeringAngle: 'steeringRate',
  steeringRate: 'steeringAcceleration',
  yawRate: 'yawAcceleration',
  lateralAcceleration: 'lateralJerk',
};
/** The inverse prior variance of a standardized input's regression weight. Peaks are the most discriminative inputs. */
const PRECISIONS = { likelihood: 4, feature: 4, peak: 0.5, progress: 2 };
/** Progress through a turn is t / (t + this), so that the first seconds take most of its range. */
const HALF_PROGRESS_SECONDS = 1.5;
const PEAK_SMOOTHING_SECONDS = 0.25;
const LOOKAHEAD_SECONDS = 1;

/** Tracks a feature's largest magnitude in a turn, and its linear extrapolation by {@link LOOKAHEAD_SECONDS}. */
class PeakTracker {
  observed = Number.NaN;
  projected = Number.NaN;
  readonly #valueColumn: number;
  readonly #rateColumn: number;
  readonly #gain: number;
  #value = Number.NaN;
  #rate = Number.NaN;

  constructor(valueName: FeatureName, rateName: FeatureName, frameRate: number) {
    this.#valueColumn = getFeatureIndex(valueName);
    this.#rateColumn = getFeatureIndex(rateName);
    this.#gain = Math.min(1, 1 / frameRate / PEAK_SMOOTHING_SECONDS);
  }

  reset(): void {
    this.observed = this.#value = this.#rate = Number.NaN;
  }

  push(frame: Float64Array): void {
    this.#value = this.#smoothValue(this.#value, frame[this.#valueColumn]);
    this.#rate = this.#smoothValue(this.#rate, frame[this.#rateColumn]);
    // A magnitude, because sensors differ in their sign convention.
    const magnitude = Math.abs(this.#value);
    if (magnitude > this.observed || Number.isNaN(this.observed)) this.observed = magnitude;
    const extrapolated = magnitude + LOOKAHEAD_SECONDS * Math.sign(this.#value) * this.#rate;
    this.projected = Math.max(this.observed, extrapolated || 0);
  }

  #smoothValue(previous: number, value: number): number {
    return Number.isNaN(previous) ? value : previous + this.#gain * (value - previous);
  }
}

/** Computes the decision layer's inputs during a turn: likelihoods, features and, if extended, peaks and progress. */
export class DecisionInputs {
  readonly layout: DecisionLayout;
  readonly #values: Float64Array;
  readonly #isExtended: boolean;
  readonly #featureIndices: number[];
  readonly #peaks: PeakTracker[];
  readonly #halfProgressFrames: number;
  #frameCount = 0;

  constructor({ preset, classCount, features, frameRate }: InputSpecification) {
    const isExtended = PRESETS[preset].extendedDecisionLayer;
    this.#isExtended = isExtended;
    this.#featureIndices = features.map(getFeatureIndex);
    this.#peaks = features.flatMap((name) =>
      SEVERITY_RATES[name] && isExtended ? [new PeakTracker(name, SEVERITY_RATES[name], frameRate)] : [],
    );
    this.#halfProgressFrames = HALF_PROGRESS_SECONDS * frameRate;
    const kinds = [
      ...range(classCount).map(() => 'likelihood' as const),
      ...features.map(() => 'feature' as const),
      ...this.#peaks.flatMap(() => ['peak', 'peak'] as const),
      ...(isExtended ? (['progress'] as const) : []),
    ];
    const columns = range(kinds.length);
    // Where there are peaks, they replace the lateral features in the RBF network.
    const isNetworkFeature = (name: FeatureName) =>
      this.#peaks.length === 0 || name === 'speed' || name === 'acceleration';
    this.layout = {
      inputCount: kinds.length,
      networkColumns: columns.filter(
        (column) => kinds[column] !== 'feature' || isNetworkFeature(features[column - classCount]),
      ),
      regression: isExtended
        ? { columns, precisions: kinds.map((kind) => PRECISIONS[kind]), interactionColumn: kinds.length - 1 }
        : undefined,
    };
    this.#values = new Float64Array(kinds.length);
  }

  reset(): void {
    this.#frameCount = 0;
    for (const peak of this.#peaks) peak.reset();
  }

  /** Consumes one frame. The returned array is overwritten by the next call. */
  push(frame: Float64Array, logLikelihoods: Float64Array): Float64Array {
    const values = this.#values;
    const frameCount = ++this.#frameCount;
    const meanLogLikelihood = mean(logLikelihoods);
    let column = 0;
    for (; column < logLikelihoods.length; column++) {
      // A raw log-likelihood grows with the frame count, and without bound in a model's tails.
      const logRatio = (logLikelihoods[column] - meanLogLikelihood) / frameCount;
      values[column] = logRatio / (1 + Math.abs(logRatio));
    }
    for (const featureIndex of this.#featureIndices) values[column++] = frame[featureIndex];
    for (const peak of this.#peaks) {
      peak.push(frame);
      values[column++] = peak.observed;
      values[column++] = peak.projected;
    }
    if (this.#isExtended) values[column] = (frameCount - 1) / (frameCount - 1 + this.#halfProgressFrames);
    return values;
  }
}
