import { type Checked, rule } from '@mi/core';
import type { CovarianceType, EmOptions, GaussianOptions } from '@mi/gmm';
import { checkInitConflicts, emRules } from '@mi/gmm/em';
import {
  createMinDurationsRule,
  createTopologyRule,
  expandMinDurations,
  MAX_STATE_COUNT,
  type Topology,
} from '../chain/topology';
import { type ColumnRoles, createInputColumnsRule, createRegressorRules } from '../frames/frame-encoder';
import { createAnnotationRules, type SequenceAnnotations } from '../frames/training-set';
import type { HmmParameters } from '../models/parameters';

/** The option of every call that can use several threads. */
export interface ThreadOptions {
  /** By default, a large job uses the process-wide thread count. The result does not depend on it. */
  threads?: number;
}

/** The options of every fit, whatever the model emits. */
export interface ChainOptions
  extends EmOptions,
    ThreadOptions,
    SequenceAnnotations,
    Pick<ColumnRoles, 'transitionInputs'> {
  /** The number of states, up to 2,048. The default is the size of a `topology` mask, or else 2 or as many as `stateLabels` need. */
  states?: number;
  /** The default is `'ergodic'`. */
  topology?: Topology;
  /**
   * The minimum number of consecutive frames in a state, for all states or per state. The default is 1. A fit needs 16 bytes
   * times the sum of these durations per frame of its longest sequence.
   */
  minDurations?: number | readonly number[];
  /**
   * The precision of the Gaussian prior on the coefficients of `transitionInputs`, per typical deviation of an input. The
   * default is 1; a higher value shrinks them toward 0.
   */
  transitionPenalty?: number;
  /**
   * The number of initializations, of which the one with the highest final objective is kept. The default is 8, and
   * decreases to 1 as the data and the model grow; it does not depend on the machine.
   */
  restarts?: number;
}

/** The options of one update of a `GmmHmm`. */
export interface UpdateOptions extends GaussianOptions, Pick<EmOptions, 'prior'> {
  /** Parameters that keep their values. `'transitions'` and `'means'` include their coefficients. */
  frozen?: readonly ('start' | 'transitions' | 'weights' | 'means' | 'covariances')[];
}

/** The options of a fit with Gaussian mixture emissions, from k-means++ initializations. */
export interface TrainingOptions extends ChainOptions, UpdateOptions, ColumnRoles {
  /** The number of Gaussians per state. The default is 1. */
  mixtures?: number;
  /** The default is `'diagonal'`. `'tied'` shares one matrix among the Gaussians of each state. */
  covariance?: CovarianceType;
}

/** Returns the rules of {@link ChainOptions}. */
export function createChainOptionRules({ defaultPrior }: { defaultPrior?: number } = {}) {
  return {
    states: rule.integer({ min: 1, max: MAX_STATE_COUNT }).optional(),
    topology: createTopologyRule().optional(),
    minDurations: createMinDurationsRule().optional(),
    transitionInputs: createInputColumnsRule(),
    transitionPenalty: rule.number({ min: 0 }).default(1),
    threads: emRules.createThreadsRule(),
    ...createAnnotationRules(),
    ...emRules.createFitRules({ defaultPrior }),
  };
}

/** Returns the rules of {@link UpdateOptions}. */
export function createUpdateRules() {
  return {
    frozen: rule.array(rule.oneOf(['start', 'transitions', 'weights', 'means', 'covariances'])).default([]),
    prior: emRules.createFitRules().prior,
    ...emRules.createGaussianRules(),
  };
}

/** Returns the rules of {@link TrainingOptions}. */
export function createTrainingRules(defaults?: { defaultPrior?: number }) {
  return {
    mixtures: rule.integer({ min: 1 }).optional(),
    covariance: emRules.createMixtureRules().covariance,
    ...createRegressorRules(),
    ...createUpdateRules(),
    ...createChainOptionRules(defaults),
  };
}

/** Validated {@link ChainOptions}. */
export type ChainSettings = Checked<ReturnType<typeof createChainOptionRules>> & {
  frozen: readonly string[];
};

/** Validated {@link TrainingOptions}. */
export type TrainingSettings = Checked<ReturnType<typeof createTrainingRules>>;

/**
 * Checks that no option contradicts the model given as `init`.
 *
 * @param emissionValues The values that `init` determines for the options of its emissions.
 * @throws `INVALID_OPTION` for a conflict.
 */
export function checkChainConflicts(
  functionName: string,
  settings: ChainSettings,
  { transitions, encoder }: HmmParameters,
  emissionValues: Record<string, unknown>,
): void {
  const { stateCount, lattice } = transitions;
  const minDurations =
    settings.minDurations && expandMinDurations(functionName, stateCount, settings.minDurations);
  checkInitConflicts(
    functionName,
    { ...settings, minDurations },
    {
      states: stateCount,
      topology: undefined,
      minDurations: lattice.minDurations,
      transitionInputs: encoder.transitionInputs,
      ...emissionValues,
    },
  );
}
