import type { OperatingPoint } from '@mi/maneuver';
import type { RbfLayer } from '../decision/rbf-layer';
import type { FeatureName } from '../features/features';
import type { Direction, TurnGate } from '../gate/gate';
import type { GhmmLayer } from '../ghmm/ghmm-layer';
import type { Preset } from '../presets';
import type { TurnStages } from '../stages/stages';

/** The diagnostics of a fit. Later `learn` steps do not change them. */
export interface TurnFitReport {
  /** The number of training turns of each class. */
  turns: { label: string; count: number }[];
  /** The features that the GHMMs observe. */
  features: FeatureName[];
  /** With `falseAlarmsPerHour` or `precision`: the held-out scores at the selected thresholds. */
  operatingPoint?: Pick<OperatingPoint, 'precision' | 'recall' | 'falseAlarmsPerHour'>;
  /** The `computeLogFingerprint` of each training log, over the model's signals. Empty in a version 1 model. */
  fingerprints: string[];
  /** Properties of the data that limit the model. */
  notes: string[];
}

/** The thresholds for committing to a turn's label. */
export interface CommitThresholds {
  /** The probability that the label must reach. */
  confidence: number;
  /** The peak that the gate's signal must reach, as a multiple of the level at which a turn is established. */
  commitLevel: number;
}

/** The parts of a recognizer. */
export interface TurnModel extends CommitThresholds {
  preset: Preset;
  sampleRate: number;
  frameRate: number;
  gate: TurnGate;
  stages: TurnStages;
  lower: GhmmLayer;
  upper: RbfLayer;
  /** The side that each class is bound to, if the labels tell sides apart. */
  directions?: (Direction | null)[];
  /** For each class, how many seconds a turn stays open for its counter-steer; 0 if the class has none. */
  counterSteerTimeouts?: number[];
  report: TurnFitReport;
  metadata?: Record<string, unknown>;
}
