import { type Envelope, MiError, readSaved, rule, sum } from '@mi/core';
import type { CovarianceType } from '@mi/gmm';
import { emRules, MixtureLayout, MixtureMoments, readArrayOfShape } from '@mi/gmm/em';

/** The JSON form of {@link HmmStatistics}: format `@mi/hmm/statistics`, version 1. Arrays are flat and row-major. */
export interface SavedHmmStatistics extends Envelope {
  states: number;
  mixtures: number;
  dimensions: number;
  /** The number of lags and emission inputs, if there are any. */
  regressors?: number;
  covariance: CovarianceType;
  logLikelihood: number;
  starts: number[];
  transitions: number[];
  counts: number[];
  means: number[];
  scatters: number[];
}

interface SufficientStatistics {
  starts: Float64Array;
  transitions: Float64Array;
  moments: MixtureMoments;
}

const SAVED_FORMAT = { format: '@mi/hmm/statistics', version: 1 };

/**
 * The immutable sufficient statistics of sequences under a `GmmHmm`, whose size does not depend on the data.
 * `hmm.statistics` computes them, and `hmm.update` uses them.
 */
export class HmmStatistics {
  readonly #statistics: SufficientStatistics;
  /** The log-likelihood of the sequences, each under the model that processed it. */
  readonly logLikelihood: number;

  /** @hidden */
  constructor(statistics: SufficientStatistics, logLikelihood: number) {
    this.#statistics = statistics;
    this.logLikelihood = logLikelihood;
  }

  /**
   * Loads the result of {@link HmmStatistics.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON(json: unknown): HmmStatistics {
    const functionName = 'HmmStatistics.fromJSON';
    const sizeRule = rule.integer({ min: 1 });
    const countsRule = rule.array(rule.number({ min: 0 }));
    const valuesRule = rule.array(rule.number());
    const rules = {
      states: sizeRule,
      mixtures: sizeRule,
      dimensions: sizeRule,
      regressors: sizeRule.optional(),
      covariance: emRules.createMixtureRules().covariance,
      logLikelihood: rule.number(),
      starts: countsRule,
      transitions: countsRule,
      counts: countsRule,
      means: valuesRule,
      scatters: valuesRule,
    };
    return readSaved(functionName, json, SAVED_FORMAT, rules, (saved) => {
      const layout = new MixtureLayout(functionName, {
        stateCount: saved.states,
        componentCount: saved.mixtures,
        dimensionCount: saved.dimensions,
        regressorCount: saved.regressors,
        covariance: rule.required<CovarianceType>().check(functionName, 'covariance', saved.covariance),
      });
      const readField = (name: keyof typeof rules, length: number) =>
        readArrayOfShape(functionName, name, saved[name], [length]);
      const moments = new MixtureMoments(
        layout,
        readField('counts', layout.gaussianCount),
        readField('means', layout.gaussianCount * layout.featureFormat.order),
        readField('scatters', layout.matrixValueCount),
      );
      const statistics = {
        starts: readField('starts', saved.states),
        transitions: readField('transitions', saved.states ** 2),
        moments,
      };
      return new HmmStatistics(statistics, saved.logLikelihood);
    });
  }

  /**
   * Checks that the argument `name` is statistics of a model with `layout`, and returns their values.
   * @hidden
   */
  static readValues(
    functionName: string,
    name: string,
    statistics: HmmStatistics,
    layout: MixtureLayout,
  ): SufficientStatistics {
    rule
      .predicate('the result of hmm.statistics', (value) => value instanceof HmmStatistics)
      .check(functionName, name, statistics);
    const actualLayout = statistics.#statistics.moments.layout;
    if (`${actualLayout}` === `${layout}`) return statistics.#statistics;
    throw new MiError('SHAPE_MISMATCH', functionName, `${name} must describe ${layout}, got ${actualLayout}`);
  }

  /** The number of frames, weighted by their sequence weights and decay. */
  get frames(): number {
    return sum(this.#statistics.moments.counts);
  }

  /**
   * Returns the statistics of both sets of sequences.
   *
   * @throws `SHAPE_MISMATCH` if `other` is from a model of another size.
   */
  merge(other: HmmStatistics): HmmStatistics {
    const first = this.#statistics;
    const second = HmmStatistics.readValues('HmmStatistics.merge', 'other', other, first.moments.layout);
    const merged = {
      starts: first.starts.map((count, index) => count + second.starts[index]),
      transitions: first.transitions.map((count, index) => count + second.transitions[index]),
      moments: first.moments.merge(second.moments),
    };
    return new HmmStatistics(merged, this.logLikelihood + other.logLikelihood);
  }

  /**
   * Returns the statistics with every frame's weight multiplied by `factor`. Decay before each merge for exponential
   * forgetting.
   *
   * @param factor From 0 to 1.
   */
  decay(factor: number): HmmStatistics {
    rule.number({ min: 0, max: 1 }).check('HmmStatistics.decay', 'factor', factor);
    const { starts, transitions, moments } = this.#statistics;
    const decayed = {
      starts: starts.map((count) => factor * count),
      transitions: transitions.map((count) => factor * count),
      moments: moments.decay(factor),
    };
    return new HmmStatistics(decayed, factor * this.logLikelihood);
  }

  /** Returns the statistics as plain JSON. */
  toJSON(): SavedHmmStatistics {
    const { starts, transitions, moments } = this.#statistics;
    const { stateCount, componentCount, dimensionCount, regressorCount, covariance } = moments.layout;
    return {
      ...SAVED_FORMAT,
      states: stateCount,
      mixtures: componentCount,
      dimensions: dimensionCount,
      ...(regressorCount > 0 && { regressors: regressorCount }),
      covariance,
      logLikelihood: this.logLikelihood,
      starts: [...starts],
      transitions: [...transitions],
      counts: [...moments.counts],
      means: [...moments.means],
      scatters: [...moments.scatters],
    };
  }
}
