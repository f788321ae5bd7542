import { type Dense, MiError, range, readOptions, rule, toDense } from '@mi/core';
import { Matrix } from 'ml-matrix';
import { checkCount } from '../channels/info';
import type { BandCovariances, Trials } from '../epochs/trials';
import type { Band } from '../filters/band';
import { findDataSubspace } from '../linear-algebra/eigen';
import { argsortDescending } from '../linear-algebra/matrices';
import { createShrinkageRule, groupRowsByClass, type Shrinkage } from './classes';
import { countIndependentSamples, createBandsRule, getTrialCovariance, toCovariances } from './covariances';
import {
  computeLogVariances,
  computePriorShrinkage,
  fitOneVersusRest,
  sumNormalizedCovariances,
} from './csp';
import { mutualInformation } from './selection';

export interface FbcspOptions {
  /** `'paper'` is the paper's plain method, which has no shrinkage. */
  preset?: 'paper';
  /** The filter bank, in hertz. The default is the paper's twelve bands, or those of the input covariances. One band gives plain CSP. */
  bands?: readonly Band[];
  /** The number of filters kept from each end of each problem's eigenvalue spectrum. The default is 3, or fewer if the data's rank is below 6. */
  filtersPerEnd?: number;
  /** The shrinkage of the class covariances. The default is `'auto'`: rank / (rank + a class's independent samples in the band). */
  shrinkage?: Shrinkage;
  /** Divides each variance by the sum over its problem's filters, as equation 9 does. The default is true. */
  normalize?: boolean;
  /** Keeps only this many features: those with the most mutual information with the class. */
  select?: number;
}

/** Statistics of a fit. */
export interface FbcspReport {
  trials: number;
  rank: number;
  /** The shrinkage coefficient of each band. */
  shrinkage: number[];
}

/** A fitted model. `filters` and `patterns` are [bands, problems, filters, channels]. */
export interface FbcspState {
  sampleRate: number;
  channels: string[];
  bands: Band[];
  samples: number;
  aligned: boolean | null;
  classes: string[];
  normalize: boolean;
  filters: Dense;
  patterns: Dense;
  /** The indices of the features that are kept. */
  selected: number[];
  report: FbcspReport;
}

const MAX_CLASS_COUNT = 200;

/**
 * Validates the arguments of `Fbcsp.fit` and fits the spatial filters.
 *
 * @returns The model state, and the covariances for reuse.
 */
export function fitFbcspState(
  functionName: string,
  trials: Trials,
  options: unknown,
): { state: FbcspState; covariances: BandCovariances } {
  const { preset, select, normalize, ...settings } = readOptions(functionName, options, {
    preset: rule.oneOf(['paper']).optional(),
    bands: createBandsRule().optional(),
    filtersPerEnd: rule.integer({ min: 1 }).optional(),
    shrinkage: createShrinkageRule().optional(),
    normalize: rule.boolean().default(true),
    select: rule.integer({ min: 1 }).optional(),
  });
  const covariances = toCovariances(functionName, trials, { bands: settings.bands });
  const { sampleRate, channels, bands, samples: sampleCount, labels } = covariances;
  checkCount(functionName, 'labels', labels.length, covariances.data.shape[0], 'trial');
  const groups = groupRowsByClass(functionName, labels);
  if (groups.size > MAX_CLASS_COUNT)
    throw new MiError(
      'LIMIT_EXCEEDED',
      functionName,
      `labels must contain at most ${MAX_CLASS_COUNT} classes, got ${groups.size}`,
    );
  const sums = bands.map((_, band) =>
    Array.from(groups.values(), (rows) =>
      sumNormalizedCovariances(
        rows.map((trial) => getTrialCovariance(covariances, trial, band)),
        channels.length,
      ),
    ),
  );
  const pooled = sums
    .flat()
    .reduce((accumulated, { total }) => accumulated.add(total), new Matrix(channels.length, channels.length));
  const axes = findDataSubspace(functionName, pooled).vectors;
  const rank = axes.rows;
  const { filtersPerEnd = Math.min(3, Math.max(rank >> 1, 1)), shrinkage = preset ? 0 : 'auto' } = settings;
  if (2 * filtersPerEnd > rank) {
    const message = `${filtersPerEnd} filters from each end need data of rank ${2 * filtersPerEnd}, but its ${channels.length} EEG channels have rank ${rank}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }

  const fits = sums.map((classes, band) => {
    const samplesPerClass = (countIndependentSamples(covariances, band) * labels.length) / groups.size;
    const bandShrinkage = shrinkage === 'auto' ? computePriorShrinkage(rank, samplesPerClass) : shrinkage;
    return { bandShrinkage, problems: fitOneVersusRest(classes, axes, bandShrinkage, filtersPerEnd) };
  });
  const [filters, patterns] = (['filters', 'patterns'] as const).map((name) =>
    toDense(
      functionName,
      name,
      fits.map(({ problems }) => problems.map((problem) => problem[name])),
      { rank: 4 },
    ),
  );
  const featureCount = filters.data.length / channels.length;
  let selected = range(featureCount);
  if (select !== undefined) {
    if (select > featureCount)
      throw new MiError(
        'INVALID_OPTION',
        functionName,
        `select must be at most ${featureCount}, the number of features, got ${select}`,
      );
    const features = {
      data: computeLogVariances(covariances.data.data, filters, normalize),
      shape: [labels.length, featureCount],
    };
    selected = argsortDescending(mutualInformation(features, labels))
      .slice(0, select)
      .sort((a, b) => a - b);
  }
  const report = { trials: labels.length, rank, shrinkage: fits.map(({ bandShrinkage }) => bandShrinkage) };
  return {
    covariances,
    state: {
      sampleRate,
      channels,
      bands,
      samples: sampleCount,
      aligned: covariances.aligned === true,
      classes: [...groups.keys()],
      normalize,
      filters,
      patterns,
      selected,
      report,
    },
  };
}
