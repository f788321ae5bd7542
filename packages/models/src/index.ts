/** @module @mi/models */

import manifest from '../package.json' with { type: 'json' };

export * from './classifier';
export type { Augmentation, ClipSample } from './clips/augmentation';
export * from './clips/dataset';
export * from './clips/mirror';
export { selectEvenFrames } from './clips/pixels';
export {
  ClipPreprocessor,
  type ClipPreprocessorOptions,
  type ClipShapeOptions,
  type SavedClipPreprocessor,
} from './clips/preprocessor';
export type { PixelTransform } from './clips/warp';
export {
  computeDatasetClassWeights,
  type Dataset,
  type LoadedBatch,
  type TrainingData,
  UNLABELED,
} from './data/dataset';
export type { Inputs } from './data/inputs';
export { importBraindecodeWeights } from './files/braindecode-weights';
export { importResNetWeights } from './files/resnet-weights';
export type { Topology } from './files/topology';
export { getFeatureShape, type PredictOptions, predictFeatures, predictLogits } from './inference/predict';
export type { Decision, Frame, VideoStream } from './inference/stream';
export * from './layers';
export type { LayerOptions } from './layers/base';
export { registerLayers } from './layers/register';
export * from './networks/distillation';
export * from './networks/eeg';
export * from './networks/raw-eeg';
export * from './networks/residual-blocks';
export { chain, defineNetwork, type NetworkOptions, Scope } from './networks/scope';
export * from './networks/sequence-blocks';
export * from './networks/slow-fast';
export {
  type LrcnOptions,
  lrcn,
  type VideoModelBuilder,
  type VideoModelName,
  type VideoModelOptions,
  videoModels,
} from './networks/video';
export { exportOnnx } from './onnx/export';
export { computeWeightedCrossEntropy } from './ops/cross-entropy';
export type { CheckpointStore } from './training/checkpoint';
export type { Loss, LossBatch, Objective, Outputs, TargetLoader, Targets } from './training/objective';
export {
  type FitOptions,
  type TrainerOptions,
  type TrainingProgress,
  trainingPresets,
} from './training/options';
export type { EpochReport, FitReport, Monitor, ValidationReport } from './training/report';
export type { CosineSchedule, Schedule, StepSchedule } from './training/schedule';
export { createTrainer, type Trainer } from './training/trainer';
export { readWeights, type Weights, writeWeights } from './weights';

/** The version of this package. */
export const version: string = manifest.version;
