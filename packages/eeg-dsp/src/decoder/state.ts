import type { Asr } from '../asr/asr';
import type { LinearMap } from '../engine/mix';
import type { DroppedTrial } from '../epochs/locate';
import type { Discriminants } from '../features/discriminants';
import type { Fbcsp } from '../features/fbcsp';
import type { Band } from '../filters/band';
import type { Phase } from '../filters/filter';
import type { FeatureKind } from './options';

/** The steps from raw samples to unaligned features, which all subjects share. */
export interface DecoderPipeline {
  sampleRate: number;
  channels: string[];
  /** The labels of the events that started the training trials. */
  events: string[];
  start: number;
  end: number;
  /** The edge of the high-pass, or 0 for none. */
  lowHz: number;
  /** The edge of the low-pass, or 0 for none. */
  highHz: number;
  notchesHz: number[];
  phase: Phase;
  reference: 'average' | 'original';
  badChannels: boolean;
  artifacts: 'none' | 'ica' | 'asr';
  band: Band;
  /** The number of time bins of the amplitude features. */
  binCount: number;
  seed: number;
}

/** One subject's artifact removal. */
export interface SubjectCleaning {
  badChannels: string[];
  removedComponentCount: number;
  /** The reference, interpolation and ICA, as one map. */
  spatialMap: LinearMap;
  asr?: Asr;
}

/** The unlabeled statistics by which one subject's features are aligned. Matrices are row-major. */
export interface AlignmentStatistics {
  /** The number of trial lengths that the statistics average. It is 0 in a migrated model that has no alignment. */
  trialCount: number;
  /** The Riemannian mean covariance in `band`, [channelCount, channelCount]. */
  covariance: Float64Array;
  /** The mean of the binned amplitudes, [channelCount, binCount]. */
  amplitudeMean: Float64Array;
  /** The covariance of the binned amplitudes about their mean, [channelCount, channelCount]. */
  amplitudeCovariance: Float64Array;
}

/** One subject's fitted cleaning and alignment statistics. */
export interface SubjectProfile extends SubjectCleaning, AlignmentStatistics {}

/** The classifier of one kind of feature. */
export interface Classifier extends Discriminants {
  kind: FeatureKind;
  /** The factor of its scores in the calibrated logits. */
  scale: number;
}

/** One kind of feature in a decoder. `EegDecoder.crossValidate` gives its held-out scores. */
export interface FeatureReport {
  kind: FeatureKind;
  featureCount: number;
  /** Its normalized weight in the stacked classifier, from 0 to 1. */
  weight: number;
}

/** What a decoder was fitted to, and how its features were weighted. */
export interface DecoderReport {
  trialCount: number;
  subjectCount: number;
  /** The units that cross-validation held out. */
  heldOut: 'subjects' | 'runs' | 'time blocks';
  features: FeatureReport[];
  /** The trials that were excluded from the fit. `run` is the index of the run. */
  dropped: (DroppedTrial & { run: number })[];
}

export interface DecoderState {
  pipeline: DecoderPipeline;
  classes: string[];
  /** Undefined for a decoder of several subjects that has not been adapted. */
  profile?: SubjectProfile;
  /** The FBCSP model, and the covariance to which its input is aligned. */
  fbcsp?: { model: Fbcsp; targetCovariance: Float64Array };
  classifiers: Classifier[];
  logPriors: number[];
  /** The weight of the uniform distribution in every result: 2 / (held-out trial count + 2). */
  smoothing: number;
  report: DecoderReport;
}
