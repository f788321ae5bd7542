import { type Checked, createSeedRule, type Progress, Rule, rule } from '@mi/core';
import { createMainsRule } from '../cleaning/preprocess';
import {
  createTrialLabelsRule,
  createWindowRules,
  type TimeWindow,
  type TrialLabels,
} from '../epochs/locate';
import { createBandsRule } from '../features/covariances';
import type { Band } from '../filters/band';
import type { Phase } from '../filters/filter';
import type { RecordingInput } from '../sources/reader';

export const FEATURE_KINDS = ['tangent-space', 'fbcsp', 'amplitude'] as const;

/**
 * `'tangent-space'` and `'fbcsp'` measure band power. `'amplitude'` is the mean voltage in 16 time bins, which
 * captures event-related potentials, and also eye movements toward a cue.
 */
export type FeatureKind = (typeof FEATURE_KINDS)[number];

/** One recording to fit a decoder to. */
export interface DecoderRun {
  /** Raw EEG in microvolts. All runs need the same sample rate, and the EEG channels of the first. */
  recording: RecordingInput;
  /** Runs of one subject are aligned together. By default all runs are of one subject. */
  subject?: string | number;
  /** Replaces the option `labels` for this run. */
  labels?: TrialLabels;
  /** How error messages refer to the run, such as its path. */
  name?: string;
}

/** Options of `EegDecoder.fit`. `start` and `end` are in seconds from a trial's event. */
export interface DecoderOptions extends TimeWindow {
  /** The events that start a trial. By default all but `BAD_` and splice annotations. */
  labels?: TrialLabels;
  /**
   * The candidate features. Each gets a classifier, and cross-validation weights them, with zero for those that do
   * not help. The default is every kind that the window and sample rate allow, except FBCSP above 2^25 covariance values.
   */
  features?: FeatureKind | readonly FeatureKind[];
  /** The band of the tangent space and of the alignment, in hertz. The default is 8 to 30. */
  band?: Band;
  /** `'paper'` fits FBCSP without shrinkage, and makes it the default of `features`. */
  preset?: 'paper';
  /** The EEG channels to use. The default is all of the first run. */
  channels?: readonly string[];
  /** The edge of the second-order Butterworth high-pass, or 0 for none. The default is 0.5. */
  lowHz?: number;
  /** The edge of the second-order Butterworth low-pass. By default there is none, since the features are band-limited. */
  highHz?: number;
  /** The frequency to notch, or false for none. By default both 50 and 60 Hz, where the sample rate allows. */
  mainsHz?: number | false;
  /** The phase of the filters. The default is `'causal'`, which `stream` requires. `'zero'` filters forward and backward. */
  phase?: Phase;
  /** The EEG reference. The default is `'average'` for 8 channels or more, and otherwise `'original'`. */
  reference?: 'average' | 'original';
  /** Whether to detect and interpolate each subject's bad channels. The default is true. */
  badChannels?: boolean;
  /** The artifact removal that is fitted to each subject's trials. The default is `'none'`. */
  artifacts?: 'none' | 'ica' | 'asr';
  /** Excludes from fitting the trials in which a channel spans more microvolts than this after cleaning. */
  maxPeakToPeak?: number;
  seed?: number;
  /** Called after each subject is read, and after each kind of feature is fitted. */
  onProgress?: (progress: Progress) => void;
}

/** Which windows of a recording to decode. */
export interface WindowOptions {
  /** The labels of the events that start a trial. The default is those that the decoder was fitted to. */
  labels?: readonly string[];
  /** Uses sliding windows at this interval, rounded to samples, in place of trials. */
  stepSeconds?: number;
}

export interface PredictOptions extends WindowOptions {
  /**
   * Whether each window first updates the alignment, without labels, with a time constant of 100 trial lengths. The
   * default is true for a decoder that was fitted to several subjects and not adapted, which requires it.
   */
  online?: boolean;
}

/** Returns the rule of one frequency band. */
export function createBandRule(): Rule<Band> {
  return new Rule((value, context) => createBandsRule().read([value], context)[0]);
}

/** Returns the validation rules of {@link DecoderOptions}. */
export function createDecoderRules() {
  const kindsRule = rule.array(rule.oneOf(FEATURE_KINDS));
  return {
    labels: createTrialLabelsRule().optional(),
    ...createWindowRules(),
    features: new Rule((value, context) =>
      kindsRule.read(typeof value === 'string' ? [value] : value, context),
    ).optional(),
    band: createBandRule().optional(),
    preset: rule.oneOf(['paper']).optional(),
    channels: rule.array(rule.string()).optional(),
    lowHz: rule.number({ min: 0 }).default(0.5),
    highHz: rule.number({ above: 0 }).optional(),
    mainsHz: createMainsRule(),
    phase: rule.oneOf(['causal', 'zero']).default('causal'),
    reference: rule.oneOf(['average', 'original']).optional(),
    badChannels: rule.boolean().default(true),
    artifacts: rule.oneOf(['none', 'ica', 'asr']).default('none'),
    maxPeakToPeak: rule.number({ above: 0 }).optional(),
    seed: createSeedRule(),
    onProgress: rule.callback<(progress: Progress) => void>().optional(),
  };
}

export type DecoderSettings = Checked<ReturnType<typeof createDecoderRules>>;

/** Returns the validation rules of {@link WindowOptions}. */
export function createWindowOptionRules() {
  return { labels: rule.array(rule.string()).optional(), stepSeconds: rule.number({ above: 0 }).optional() };
}
