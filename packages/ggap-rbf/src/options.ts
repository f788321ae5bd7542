import {
  type Array1d,
  type Checked,
  createLabelRule,
  createSeedRule,
  type Label,
  MiError,
  type Progress,
  type Rule,
  type Rules,
  readOptions,
  rule,
} from '@mi/core';
import { createNormRule } from './online/significance';

/** How a network grows and prunes. Distances and errors are in scaled units, where each column spans about 1. */
export interface GrowthOptions {
  /**
   * `'paper'` is the paper's method: one online pass, equation 12 and its constants. `'ran'` is the same
   * without pruning, the paper's baseline. Other options override a preset.
   */
  preset?: 'paper' | 'ran';
  /** The maximum number of neurons. The default is 64, or 1,000 (the limit) under a preset. */
  maxNeurons?: number;
  /**
   * What a `learn` step adapts. `'joint'` is one Kalman filter over all parameters, which is much more accurate, takes
   * time in the square of their number, and has no further options. `'nearest'` is the GGAP rule, which adapts one
   * neuron and has the options below. The default is `'joint'` for `create` and `mode: 'online'`, unless a preset or one
   * of those options is set or `maxNeurons` neurons would have over 1,000 parameters. A batch fit continues with `'nearest'`.
   */
  update?: 'joint' | 'nearest';
  /** The criterion for adding a neuron at a novel row: the `'significance'` that it would have (the default), or its `'error'`. */
  growth?: 'significance' | 'error';
  /** Whether insignificant neurons are removed. The default is true. */
  prune?: boolean;
  /** How far from every center a row must be to count as novel, at first (epsilon max). The default is 1.15. */
  maxDistance?: number;
  /** The distance that the threshold falls to (epsilon min). The default is 0.04. */
  minDistance?: number;
  /** The factor by which each step multiplies the distance threshold (gamma). By default the threshold reaches `minDistance` as `fit` ends. */
  decay?: number;
  /** A new neuron's width over its distance from the nearest center (kappa). The default is 2. */
  overlap?: number;
  /** The minimum significance of a neuron (e min). The default is 1e-4. */
  minSignificance?: number;
  /** Smaller errors are noise and add no neuron. The default is 0, or three times the error of a batch fit. */
  minError?: number;
  /** The q of the q-norm in which significance is measured. The default is 2. */
  norm?: number;
  /** What each Kalman update adds to the variances. A larger value tracks a drifting target faster. The default is 1e-5. */
  processNoise?: number;
}

/** Options of `GgapRbf.fit`. */
export interface GgapRbfOptions extends GrowthOptions {
  /**
   * `'batch'`, the default, grows extra neurons on shuffled rows, prunes them by least squares and refines
   * the rest. `'online'` is one `learn` step per row, in the order given.
   */
  mode?: 'batch' | 'online';
  /** The density of the inputs that significance assumes, fitted to them. The default is `'normal'`. */
  density?: 'normal' | 'uniform' | 'mixture';
  /** `'robust'`, the default, is `'minMax'` except that far outliers do not set a column's range, and that a validated batch fit of 40 rows or more selects `axes`. */
  scaling?: 'robust' | 'minMax' | 'none';
  /** The folds that validate the size and the ridge. The default is 5; 0 keeps `maxNeurons` neurons. */
  validationFolds?: number;
  /** A label for each row. Rows of one group, such as one turn, never validate each other. */
  groups?: ArrayLike<Label>;
  /** A positive weight for each row, in least squares, validation and calibration. */
  weights?: Array1d;
  /** The penalty on squared output weights. By default validation chooses it. */
  ridge?: number;
  /**
   * The maximum number of iterations that optimize all centers and widths together; validation chooses how many. The default is
   * 100, or 0 without validation.
   */
  maxIterations?: number;
  seed?: number;
  onProgress?: (progress: Progress) => void;
}

const MAX_NEURONS = 1000;

/** Creates the rules of {@link GrowthOptions}, without `preset`. */
export const createGrowthRules = () => ({
  maxNeurons: rule.integer({ min: 1, max: MAX_NEURONS }),
  update: rule.oneOf(['joint', 'nearest']),
  growth: rule.oneOf(['significance', 'error']),
  prune: rule.boolean(),
  maxDistance: rule.number({ min: 1e-6, max: 1e6 }),
  minDistance: rule.number({ min: 1e-6, max: 1e6 }),
  decay: rule.number({ above: 0, max: 1 }),
  overlap: rule.number({ min: 1e-3, max: 1e3 }),
  minSignificance: rule.number({ min: 0 }),
  minError: rule.number({ min: 0 }),
  norm: createNormRule(),
  processNoise: rule.number({ min: 0, max: 1 }),
});

export type GrowthSettings = Checked<ReturnType<typeof createGrowthRules>>;

/** Settings without the defaults that depend on the data. */
export type PartialGrowthSettings = Omit<GrowthSettings, 'decay' | 'minError' | 'update'> &
  Partial<GrowthSettings>;

const DEFAULTS: PartialGrowthSettings = {
  maxNeurons: 64,
  growth: 'significance',
  prune: true,
  maxDistance: 1.15,
  minDistance: 0.04,
  overlap: 2,
  minSignificance: 1e-4,
  norm: 2,
  processNoise: 1e-5,
};

export const PAPER_DECAY = 0.999;

const JOINT_OPTIONS = ['maxNeurons', 'update'];
// At this limit, a step takes about 1 ms and the covariance occupies 4 MB.
const MAX_JOINT_PARAMETERS = 1000;

/**
 * Resolves the `update` option of an online network.
 *
 * @throws `LIMIT_EXCEEDED` if `'joint'` is requested for too many parameters.
 */
export function selectUpdateRule(
  functionName: string,
  { update, maxNeurons }: PartialGrowthSettings,
  featureCount: number,
  outputCount: number,
): GrowthSettings['update'] {
  const neuronLimit = Math.floor((MAX_JOINT_PARAMETERS - outputCount) / (featureCount + 1 + outputCount));
  if (maxNeurons <= neuronLimit) return update ?? 'joint';
  if (update !== 'joint') return 'nearest';
  throw new MiError(
    'LIMIT_EXCEEDED',
    functionName,
    `maxNeurons must be at most ${neuronLimit} with update "joint", got ${maxNeurons}`,
  );
}

const PAPER_SETTINGS = { maxNeurons: MAX_NEURONS, growth: 'error', decay: PAPER_DECAY } as const;

/** Checks the growth options of `functionName` together with `otherRules`. */
export function readGrowthOptions<Others extends Rules>(
  functionName: string,
  options: unknown,
  otherRules: Others,
) {
  const rules = Object.entries<Rule<unknown>>(createGrowthRules());
  const rawOptions = readOptions(functionName, options, {
    ...Object.fromEntries(rules.map(([key, optionRule]) => [key, optionRule.optional()])),
    preset: rule.oneOf(['paper', 'ran']).optional(),
    ...otherRules,
  }) as Checked<Others> & Pick<GrowthOptions, 'preset'>;
  const specified = rules.flatMap(([key]) => (rawOptions[key] === undefined ? [] : [[key, rawOptions[key]]]));
  const preset = rawOptions.preset && { ...PAPER_SETTINGS, prune: rawOptions.preset === 'paper' };
  const settings: PartialGrowthSettings = { ...DEFAULTS, ...preset, ...Object.fromEntries(specified) };
  const [nearestOption] = ['preset', ...rules.map(([key]) => key)].filter(
    (key) => !JOINT_OPTIONS.includes(key) && rawOptions[key] !== undefined,
  );
  if (nearestOption !== undefined && settings.update === 'joint') {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `${nearestOption} has no effect with update "joint"; omit it`,
    );
  }
  if (nearestOption !== undefined) settings.update = 'nearest';
  if (settings.minDistance > settings.maxDistance) {
    const message = `minDistance must be at most maxDistance (${settings.maxDistance}), got ${settings.minDistance}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  return { rawOptions, settings };
}

const BATCH_ONLY_OPTIONS = ['validationFolds', 'groups', 'weights', 'ridge', 'maxIterations'] as const;

/** Validates the options of `fit`, and resolves the defaults that depend on the preset. */
export function readFitOptions(functionName: string, options: unknown, otherRules: Rules = {}) {
  const { rawOptions, settings } = readGrowthOptions(functionName, options, {
    mode: rule.oneOf(['batch', 'online']).optional(),
    density: rule.oneOf(['normal', 'uniform', 'mixture']).default('normal'),
    scaling: rule.oneOf(['robust', 'minMax', 'none']).optional(),
    validationFolds: rule
      .predicate<number>('0 or an integer from 2 to 100', (value) => {
        const foldCount = value as number;
        return Number.isInteger(foldCount) && foldCount >= 0 && foldCount !== 1 && foldCount <= 100;
      })
      .optional(),
    groups: rule.array(createLabelRule()).optional(),
    weights: rule.required().optional(),
    ridge: rule.number({ min: 1e-9 }).optional(),
    maxIterations: rule.integer({ min: 0, max: 100_000 }).optional(),
    seed: createSeedRule(),
    onProgress: rule.callback<(progress: Progress) => void>().optional(),
    ...otherRules,
  });
  const { preset, mode = preset ? 'online' : 'batch', scaling = preset ? 'minMax' : 'robust' } = rawOptions;
  const ineffectiveOption =
    mode === 'online' && BATCH_ONLY_OPTIONS.find((key) => rawOptions[key] !== undefined);
  if (ineffectiveOption)
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `${ineffectiveOption} has no effect in mode "online"; omit it`,
    );
  if (mode === 'batch' && settings.update === 'joint') {
    throw new MiError('INVALID_OPTION', functionName, 'update "joint" requires mode "online"');
  }
  return { ...rawOptions, mode, scaling, settings };
}

export type FitOptions = ReturnType<typeof readFitOptions>;
