// Fits and validates one model per class, with comparable likelihoods, for the classifier and the spotter.
import { type Label, MiError, readLabels } from '@mi/core';
import type { FitProgress } from '@mi/gmm';
import { CategoricalEmissions } from '../emissions/categorical';
import type { TrainingSet } from '../frames/training-set';
import { fitGaussianHmm } from '../training/gaussian-fit';
import type { TrainingSettings } from '../training/options';
import { computeSharedScale } from '../training/shared-scale';
import { GmmHmm } from './gmm-hmm';
import { HiddenMarkovModel } from './hidden-markov-model';

/** A class has few frames, and a narrow Gaussian generalizes poorly, so the prior is stronger than that of one model. */
export const CLASS_MODEL_DEFAULTS = { defaultPrior: 1 };

/**
 * Validates the labels of `modelCount` class models, and returns a frozen copy.
 *
 * @throws `INVALID_INPUT` if they are empty or not unique; `SHAPE_MISMATCH` for another count.
 */
export function readClasses<L extends Label>(
  functionName: string,
  classes: readonly L[],
  modelCount: number,
): readonly L[] {
  const labels = readLabels(functionName, 'classes', classes, modelCount);
  const duplicate = labels.find((label, index) => labels.indexOf(label) < index);
  if (labels.length > 0 && duplicate === undefined) return Object.freeze(labels);
  const actual = duplicate === undefined ? 'an empty array' : `duplicate ${JSON.stringify(duplicate)}`;
  throw new MiError('INVALID_INPUT', functionName, `classes must be non-empty and unique, got ${actual}`);
}

/**
 * Checks that the likelihoods of `models` are comparable.
 *
 * @throws `SHAPE_MISMATCH` unless they have the same kind of emissions, symbol count, dimensions, input columns and
 * autoregressive order.
 */
export function checkComparableModels(
  functionName: string,
  models: readonly HiddenMarkovModel<unknown, unknown>[],
): void {
  const [expected, ...others] = models.map((model) => {
    const { emissions, encoder } = HiddenMarkovModel.getInternals(model).parameters;
    const { columnCount, inputColumns, autoregressiveOrder } = encoder;
    return {
      emissions: emissions.kind,
      'number of symbols': emissions instanceof CategoricalEmissions ? emissions.probabilities.rowLength : 0,
      dimensions: columnCount,
      'input columns': `[${inputColumns.join(', ')}]`,
      autoregressiveOrder,
    };
  });
  for (const actual of others) {
    for (const name of Object.keys(expected) as (keyof typeof expected)[]) {
      if (actual[name] === expected[name]) continue;
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `models must have the same ${name}, got ${expected[name]} and ${actual[name]}`,
      );
    }
  }
}

/**
 * Fits one model per group of sequences. All share one scale, so that a column that is constant in one class does not
 * dominate its likelihood.
 *
 * @param groups The indices in `allData` of each class's sequences.
 * @param onProgress Receives each fit's progress and the index of its group.
 * @returns The models, their scale, and each class's data in canonical order.
 */
export function fitClassModels(
  functionName: string,
  allData: TrainingSet,
  groups: readonly (readonly number[])[],
  settings: TrainingSettings,
  onProgress: (progress: FitProgress, group: number) => void,
): { models: GmmHmm[]; scale: readonly number[]; classData: TrainingSet[] } {
  const classData = groups.map((indices) => allData.selectSequences(indices).toCanonicalOrder());
  const scale = computeSharedScale(functionName, allData, classData, settings);
  const models = classData.map((data, group) => {
    const classSettings = {
      ...settings,
      restarts: settings.restarts ?? 1,
      onProgress: (progress: FitProgress) => onProgress(progress, group),
    };
    return GmmHmm.fromFit(fitGaussianHmm(functionName, data, classSettings, scale));
  });
  return { models, scale, classData };
}
