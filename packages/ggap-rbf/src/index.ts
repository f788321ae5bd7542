/** @module @mi/ggap-rbf */

export type { FitReport } from './batch/training';
export type { Calibration } from './calibration';
export { GgapRbfClassifier, type GgapRbfClassifierOptions, type SavedGgapRbfClassifier } from './classifier';
export type { Axis } from './data/axes';
export type { Network } from './network';
export type { Density } from './online/density';
export type { GrowthEvent, StepOutcome } from './online/learner';
export { logSignificance, type Neuron, type SignificanceOptions, significance } from './online/significance';
export type { GgapRbfOptions, GrowthOptions } from './options';
export { type CreateOptions, GgapRbf, type SavedGgapRbf } from './regressor';
export type { SavedNetwork } from './saved';
