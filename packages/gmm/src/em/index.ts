/**
 * The building blocks of expectation-maximization (EM) that `@mi/hmm` shares with `@mi/gmm`. Use them to write a
 * latent-variable model of your own. Unlike the main entry, they assume validated arguments.
 *
 * @module @mi/gmm/em
 */

export { MixtureEstimator } from '../mixtures/estimator';
export { MixtureLayout } from '../mixtures/layout';
export { MixtureMoments } from '../mixtures/moments';
export { PackedMixtures } from '../mixtures/packed-mixtures';
export { limitScale } from '../mixtures/scale-limits';
export { type BatchResult, BatchRunner } from './batch-runner';
export { checkInitConflicts, emRules, rejectOptions } from './options';
export { ProbabilityTable } from './probability-table';
export { type EmProblem, runEm } from './run-em';
export { measureScale } from './scale';
export { Sequences } from './sequences';
export { readArrayOfShape } from './shaped-array';
