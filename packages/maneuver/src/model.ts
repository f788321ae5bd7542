import type { GmmHmm } from '@mi/hmm';
import { CommitRule } from './commit/commit-rule';
import type { OperatingPoint } from './commit/operating-point';
import type { DecisionLayer } from './decision/decision-layer';
import { FeatureStream } from './features/feature-stream';
import type { SignalScaling } from './features/frames';
import type { WindowLayout } from './features/window-statistics';

/** The summary of a fit. Later `learn` steps do not change it. */
export interface ManeuverFitReport {
  /** The number of training maneuvers of each class. */
  maneuvers: { label: string; count: number }[];
  /** Held-out scores at the selected confidence. They are optimistic, because they also selected it. */
  operatingPoint?: Pick<OperatingPoint, 'precision' | 'recall' | 'falseAlarmsPerHour'>;
  /** The `computeLogFingerprint` of each training log, over the model's signals. */
  fingerprints: string[];
  /** Properties of the data that limit the model. */
  notes: string[];
}

/** The components that map frames to class probabilities. */
export interface FrameModel {
  /** In Hz. */
  frameRate: number;
  horizonSeconds: number;
  signals: SignalScaling[];
  windows: WindowLayout;
  /** One per class, in the order of `layer.classes`. */
  hmms: GmmHmm[];
  layer: DecisionLayer;
}

/** The parts of a recognizer. */
export interface ManeuverModel extends FrameModel {
  sampleRate: number;
  confidence: number;
  report: ManeuverFitReport;
  metadata?: Record<string, unknown>;
}

/** The index of `'none'` among a model's classes. */
export const NONE_INDEX = 0;
/** When the label is selected, a rare class's probability is multiplied by at most this. */
const MAX_LABEL_WEIGHT = 3;
/** The time constant with which probabilities are smoothed before a commitment. */
const COMMIT_SMOOTHING_SECONDS = 0.75;

/** Creates the feature stream of a model. */
export function createFeatureStream({
  signals,
  windows,
  hmms,
}: Pick<FrameModel, 'signals' | 'windows' | 'hmms'>): FeatureStream {
  return new FeatureStream(signals.length, windows, hmms);
}

/** Creates the commit rule for frames at `frameRate` Hz. */
export function createCommitRule(classCount: number, frameRate: number, confidence: number): CommitRule {
  const smoothingGain = 1 - Math.exp(-1 / (frameRate * COMMIT_SMOOTHING_SECONDS));
  return new CommitRule({
    classCount,
    confidence,
    smoothingGain,
    backgroundIndex: NONE_INDEX,
    release: true,
  });
}

/**
 * Creates the function that maps class probabilities to the predicted class. It takes the argmax after weighting up the
 * classes that are rarer than those that training had to subsample, since the plain argmax misses too many of them.
 */
export function createClassSelector({
  pooling,
  classes,
}: DecisionLayer): (probabilities: Float64Array) => number {
  const offsets = pooling?.offsets ?? classes.map(() => 0);
  const weights = Float64Array.from(offsets, (offset) =>
    Math.min(Math.exp(Math.max(...offsets) - offset), MAX_LABEL_WEIGHT),
  );
  return (probabilities) => {
    let bestIndex = 0;
    for (let index = 1; index < weights.length; index++) {
      if (weights[index] * probabilities[index] > weights[bestIndex] * probabilities[bestIndex])
        bestIndex = index;
    }
    return bestIndex;
  };
}
