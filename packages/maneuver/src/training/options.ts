import { type Checked, createSeedRule, type Progress, rule } from '@mi/core';
import { createOperatingTargetRules, type OperatingTarget } from '../commit/operating-point';

/** Options of `ManeuverRecognizer.fit`. */
export interface ManeuverRecognizerOptions extends OperatingTarget {
  /** How long before its start a maneuver is to be predicted, in seconds. The default, 0, recognizes it as it happens. */
  horizonSeconds?: number;
  /** The signals to use, at most 128. By default, every signal that varies and that most of the drives have. */
  signals?: readonly string[];
  /**
   * The smoothed probability at which to commit. By default it is fitted on held-out drives: to `falseAlarmsPerHour` or
   * `precision` if one is set, and otherwise to the highest F1.
   */
  confidence?: number;
  /** The rate at which the model runs, in Hz. The default is 10, or the rate of most drives if that is lower. */
  frameRate?: number;
  /** JSON data of your own that is saved with the model. `mi` stores the log-reading options here. */
  metadata?: Record<string, unknown>;
  seed?: number;
  /** Called after each step of the fit. */
  onProgress?: (progress: Progress & { stage: string }) => void;
}

/** Creates the rule of a commit threshold. */
export const createConfidenceRule = () => rule.number({ min: 0, max: 1 });
/** Creates the rule of a frame rate in Hz. */
export const createFrameRateRule = () => rule.number({ min: 0.1, max: 100 });
/** Creates the rule of a horizon in seconds. */
export const createHorizonRule = () => rule.number({ min: 0, max: 600 });

/** Creates the rules of {@link ManeuverRecognizerOptions}. */
export const createFitRules = () => ({
  horizonSeconds: createHorizonRule().default(0),
  signals: rule.array(rule.string()).optional(),
  confidence: createConfidenceRule().optional(),
  ...createOperatingTargetRules(),
  frameRate: createFrameRateRule().optional(),
  metadata: rule.record().optional(),
  seed: createSeedRule(),
  onProgress: rule.callback<NonNullable<ManeuverRecognizerOptions['onProgress']>>().optional(),
});

/** Validated fit options. */
export type FitSettings = Checked<ReturnType<typeof createFitRules>>;
