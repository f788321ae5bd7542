/** @module @mi/hmm */

export {
  type CovarianceType,
  type EmOptions,
  type FitProgress,
  type FitReport,
  type GaussianOptions,
  type MixtureParameters,
  type ModelSelection,
  type SelectModelOptions,
  selectModel,
} from '@mi/gmm';
export type { Topology } from './chain/topology';
export type { MarkovChain } from './chain/transitions';
export type { ColumnRoles } from './frames/frame-encoder';
export type { SequenceAnnotations } from './frames/training-set';
export type {
  BackwardResult,
  FilterResult,
  ForwardResult,
  SmoothResult,
  ViterbiResult,
} from './inference/recursions';
export type { HmmStream, StreamOptions, StreamUpdate } from './inference/stream';
export { backward, filter, filterStream, forward, smooth, viterbi } from './inference/table-functions';
export type { LikelihoodCalibration } from './models/calibration';
export {
  CategoricalHmm,
  type CategoricalHmmOptions,
  type CategoricalHmmParameters,
  type SavedCategoricalHmm,
} from './models/categorical-hmm';
export {
  type Classification,
  HmmClassifier,
  type HmmClassifierOptions,
  type HmmClassifierStream,
  type SavedHmmClassifier,
} from './models/classifier';
export {
  GmmHmm,
  type GmmHmmOptions,
  type GmmHmmParameters,
  type NextFrame,
  type SavedGmmHmm,
} from './models/gmm-hmm';
export type { HiddenMarkovModel, PredictNextOptions, SampleOptions } from './models/hidden-markov-model';
export type { HmmlearnAttributes } from './models/hmmlearn';
export type { ChainParameters, SavedChain } from './models/parameters';
export {
  PoissonHmm,
  type PoissonHmmOptions,
  type PoissonHmmParameters,
  type SavedPoissonHmm,
} from './models/poisson-hmm';
export type { SpottedEvent } from './spotting/events';
export type { HmmSpotterOptions } from './spotting/fit-spotter';
export { type CompositionOptions, HmmSpotter, type SavedHmmSpotter } from './spotting/spotter';
export type { HmmSpotterStream, SpottingResult, SpottingUpdate } from './spotting/spotter-stream';
export type { ChainOptions, ThreadOptions, TrainingOptions, UpdateOptions } from './training/options';
export { HmmStatistics, type SavedHmmStatistics } from './training/statistics';
