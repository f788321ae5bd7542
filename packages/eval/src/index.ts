/** @module @mi/eval */

export {
  type BootstrapOptions,
  bootstrap,
  type Interval,
  metricInterval,
} from './bootstrap';
export {
  applyTemperature,
  correctPriors,
  fitTemperature,
  type PriorCorrectionOptions,
  type TemperatureFit,
  type TemperatureOptions,
} from './calibration';
export type { ClassesOptions } from './classes';
export {
  type Averages,
  accuracy,
  balancedAccuracy,
  type ClassificationReport,
  type ClassScores,
  type ConfusionMatrix,
  classificationReport,
  confusionMatrix,
} from './classification';
export {
  type GroupedFoldsOptions,
  type GroupedSplitOptions,
  type GroupSplit,
  groupedFolds,
  groupedSplit,
  leaveOneGroupOut,
} from './grouped';
export { type PermutationTestOptions, type PermutationTestResult, permutationTest } from './permutation';
export {
  brierScore,
  type CalibrationBin,
  type CalibrationOptions,
  calibrationError,
  logLoss,
  reliabilityCurve,
} from './probability-metrics';
export { rootMeanSquareError } from './regression';
export { type RocPoint, rocAuc, rocCurve } from './roc';
export { type FoldsOptions, pick, type Split, type SplitOptions } from './split';
export { stratifiedFolds, stratifiedSplit } from './stratified';
export {
  type TimeBlockedFoldsOptions,
  type TimeBlockedSplitOptions,
  type TimeSpan,
  timeBlockedFolds,
  timeBlockedSplit,
} from './time-blocked';
export { type WilcoxonOptions, type WilcoxonResult, wilcoxon } from './wilcoxon';
