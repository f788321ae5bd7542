import { createSeedRule, MiError, readOptions, rule } from '@mi/core';
import { MAX_THREAD_COUNT } from '@mi/kernels';
import { COVARIANCE_TYPES } from '../mixtures/layout';
import type { NestedArray } from '../mixtures/parameters';

/** The argument of `onProgress`. */
export interface FitProgress {
  /** The index of the current restart. */
  restart: number;
  /** The number of updates since that restart began. */
  iteration: number;
  /** The log-likelihood plus the log prior. */
  objective: number;
}

/** The options of every fit by expectation-maximization. */
export interface EmOptions {
  /** The maximum number of updates per restart. The default is 100. */
  maxIterations?: number;
  /** Stops when an update raises the objective by less than this per frame. The default is 1e-4; 0 never stops early. */
  tolerance?: number;
  /** The number of initializations, of which the one with the highest final objective is kept. The default is 1. */
  restarts?: number;
  /** Seeds the initializations. The default is 1. */
  seed?: number;
  /**
   * The weight of the priors, in frames: the pseudocount of every allowed outcome, and the number of pseudo-frames with
   * standard deviation `scale` in every covariance. The default is 0.001; 0 gives maximum likelihood.
   */
  prior?: number;
  /** Called before each update and after the last. An exception from it aborts the fit. */
  onProgress?: (progress: FitProgress) => void;
}

/** The options of every update of Gaussians. */
export interface GaussianOptions {
  /** The minimum variance in any direction, as a fraction of `scale` squared. The default is 1e-6. */
  varianceFloor?: number;
  /**
   * The typical deviation of each dimension, to which `prior` and `varianceFloor` are relative. The default is a robust
   * estimate from the data: 1.4826 times the median nonzero distance from the median, and at least 1e-4 of the range.
   * A constant dimension uses its magnitude, or 1. If the fitted clusters are over 30 times narrower than that, the fit
   * is repeated with 30 times their deviation: `onProgress` reports both fits, and `report` the second. Clusters over 1e7
   * times narrower count as repeated values, and stay at the floor.
   */
  scale?: readonly number[];
}

/** Builders of the validation rules for the options and saved fields that all models fitted by EM have. */
export const emRules = {
  /** The fields of {@link EmOptions}. */
  createFitRules: ({ defaultPrior = 0.001 } = {}) => ({
    maxIterations: rule.integer({ min: 0 }).default(100),
    tolerance: rule.number({ min: 0 }).default(1e-4),
    restarts: rule.integer({ min: 1 }).optional(),
    seed: createSeedRule(),
    prior: rule.number({ min: 0, max: 1e9 }).default(defaultPrior),
    onProgress: rule.callback<(progress: FitProgress) => void>().optional(),
  }),
  /** The `threads` option. */
  createThreadsRule: () => rule.integer({ min: 1, max: MAX_THREAD_COUNT }).optional(),
  /** The fields of {@link GaussianOptions}. */
  createGaussianRules: () => ({
    varianceFloor: rule.number({ min: 1e-12, max: 1 }).default(1e-6),
    scale: rule.array(rule.number({ min: 1e-140, max: 1e141 })).optional(),
  }),
  /** The fields of `MixtureParameters`. */
  createMixtureRules: () => ({
    covariance: rule.oneOf(COVARIANCE_TYPES).optional(),
    weights: rule.required<NestedArray>(),
    means: rule.required<NestedArray>(),
    covariances: rule.required<NestedArray>(),
  }),
  /** A saved `FitReport`, which may be absent. */
  createReportRule: () =>
    rule
      .object({
        stopReason: rule.oneOf(['converged', 'maxIterations']),
        converged: rule.boolean(),
        iterations: rule.integer({ min: 0 }),
        logLikelihood: rule.number(),
        history: rule.array(rule.number()),
        parameters: rule.integer({ min: 0 }),
        aic: rule.number(),
        bic: rule.number(),
        notes: rule.array(rule.string()),
      })
      .optional(),
};

/**
 * Checks that no option contradicts the model given as `init`.
 *
 * @param functionName The public function that error messages name.
 * @param options The validated options.
 * @param initValues The value that `init` determines for each option, or `undefined` if the option must be absent.
 * @throws `INVALID_OPTION` for a conflict, including `restarts` above 1.
 */
export function checkInitConflicts(
  functionName: string,
  options: Record<string, unknown>,
  initValues: Record<string, unknown>,
): void {
  for (const [name, initValue] of Object.entries({ ...initValues, restarts: 1 })) {
    const [actual, expected] = [options[name], initValue].map((value) => JSON.stringify(value));
    if (actual === undefined || actual === expected) continue;
    const conflict = expected === undefined || name === 'restarts' ? 'init' : `init.${name} (${expected})`;
    const message = `${name} (${actual}) conflicts with ${conflict}; omit one of the two`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
}

/**
 * Checks the trailing argument of a method that has no options. An index from `Array.prototype.map` is accepted.
 *
 * @throws `UNKNOWN_OPTION` if it is an object with any key.
 */
export function rejectOptions(functionName: string, options: unknown): void {
  if (typeof options === 'object') readOptions(functionName, options, {});
}
