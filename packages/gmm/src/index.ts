/** @module @mi/gmm */

export type { EmOptions, FitProgress, GaussianOptions } from './em/options';
export type { FitReport } from './em/run-em';
export { GaussianMixture, type GaussianMixtureOptions, type SavedGaussianMixture } from './gaussian-mixture';
export { type KMeansOptions, type KMeansResult, kMeans } from './k-means';
export type { CovarianceType } from './mixtures/layout';
export type { MixtureParameters, NestedArray } from './mixtures/parameters';
export { type ModelSelection, type SelectModelOptions, selectModel } from './select-model';
