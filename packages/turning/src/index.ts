/** @module @mi/turning */

export {
  RbfLayer,
  type RbfLayerOptions,
  type RbfLayerStream,
  type SavedRbfLayer,
} from './decision/rbf-layer';
export {
  type Baseline,
  type EvaluateTurnsOptions,
  evaluateTurns,
  type ScoreTurnsOptions,
  scoreTurns,
  type TurnEvaluation,
  type TurnOnset,
} from './evaluation/evaluate';
export type { TurnOutcome, TurnScores } from './evaluation/score';
export { deriveFeatures, FEATURE_NAMES, type FeatureName } from './features/features';
export {
  PAPER_CANDIDATES,
  type PrincipalComponent,
  type SelectSignalsOptions,
  type SignalSelection,
  selectSignals,
} from './features/select-signals';
export { type ExtractTurnsOptions, extractTurns, type TurnExample } from './frames/examples';
export { FRAME_COLUMNS } from './frames/frame-source';
export {
  type DetectedTurn,
  type Direction,
  type SavedTurnGate,
  TurnGate,
  type TurnGateOptions,
} from './gate/gate';
export type { GateParameters } from './gate/gate-stream';
export { type Bounds, removeOutliers, type TTestOptions, tTestBounds } from './gate/t-test';
export {
  GhmmLayer,
  type GhmmLayerOptions,
  type LikelihoodTrace,
  type SavedGhmmLayer,
} from './ghmm/ghmm-layer';
export {
  describeLabelRule,
  type LabelTurnsOptions,
  labelTurns,
  type RuleLabeledTurn,
} from './labeling/label-turns';
export type { Preset } from './presets';
export type { Decision, TurnEvent } from './recognizer/decision';
export type { TurnRecognizerOptions } from './recognizer/fit-model';
export type { CommitThresholds, TurnFitReport, TurnModel } from './recognizer/model';
export {
  ghmmIntention,
  type RecognizedTurn,
  recognizedTurns,
  updateRecognizedTurns,
} from './recognizer/recognized-turns';
export { TurnRecognizer } from './recognizer/recognizer';
export type { SavedTurnRecognizer } from './recognizer/saved';
export type { TurnStream, TurnStreamOptions } from './recognizer/stream';
export {
  type SavedTurnStages,
  type StageClusters,
  type StagePoint,
  TURN_STAGES,
  type TurnStage,
  TurnStages,
} from './stages/stages';
