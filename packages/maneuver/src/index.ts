/** @module @mi/maneuver */

// The building blocks of a recognizer, which @mi/turning shares.
export { CommitRule, type CommitRuleOptions, NO_COMMITMENT } from './commit/commit-rule';
export {
  createOperatingTargetRules,
  hasOperatingTarget,
  type OperatingPoint,
  type OperatingTarget,
  selectOperatingPoint,
} from './commit/operating-point';
export type { Maneuver, ManeuverDrive } from './data/drives';
export { type CheckedLog, createSampleRateRule, validateSignalLog } from './data/drives';
export { assertDistinctLogs, computeLogFingerprint } from './data/fingerprint';
export {
  createEventFolds,
  DEFAULT_FOLD_COUNT,
  getDefaultFoldCount,
  type LogBlock,
  splitBetweenEvents,
} from './data/folds';
export { type DriveSummary, isRepresentative, selectFrameRate } from './data/frame-rate';
export {
  createDecisionLayerRules,
  DecisionLayer,
  type DecisionLayerOptions,
  type DecisionRow,
  MAX_EFFECTIVE_EVENT_COUNT,
  type MemberName,
  ROWS_PER_OBSERVATION,
  type SavedDecisionLayer,
} from './decision/decision-layer';
export type { DecisionTree } from './decision/grow-tree';
export type { DecisionLayout } from './decision/input-standardizer';
export type { GaussianPosterior, WeightedRow } from './decision/logistic-regression';
export type { Pooling } from './decision/pooling';
export { type EvaluateManeuversOptions, evaluateManeuvers, type ManeuverEvaluation } from './evaluate';
export type { SignalScaling } from './features/frames';
export type { WindowLayout } from './features/window-statistics';
export type { ManeuverFitReport } from './model';
export { ManeuverRecognizer } from './recognizer';
export type { SavedManeuverRecognizer } from './saved';
export {
  computeMedianOrNaN,
  type EventMatches,
  type EventOutcome,
  type EventScores,
  findOverlaps,
  type LabeledInterval,
  matchEvents,
  summarizeEvents,
  type TimeInterval,
} from './scoring/events';
export type { DriveEvent, ManeuverScores } from './scoring/scores';
export type { ManeuverDecision, ManeuverEvent, ManeuverStream, ManeuverStreamOptions } from './stream';
export type { SelectedColumns } from './training/fit-layer';
export { describeSingletonClasses } from './training/fit-model';
export type { ManeuverRecognizerOptions } from './training/options';
export { createConfidenceRule, createFrameRateRule } from './training/options';
