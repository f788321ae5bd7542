import { argMax, MiError, readOptions, rule } from '@mi/core';
import type { FitReport } from './em/run-em';

/** The options of {@link selectModel}. */
export interface SelectModelOptions {
  /** The default is `'bic'`, which favors smaller models than `'aic'` does. */
  criterion?: 'aic' | 'bic';
}

/** The result of {@link selectModel}. */
export interface ModelSelection<Candidate, Model> {
  /** The model with the lowest criterion. */
  model: Model;
  /** The candidate from which it was fitted. */
  candidate: Candidate;
  /** The scores of every candidate, in input order. */
  scores: ({ candidate: Candidate } & Pick<FitReport, 'logLikelihood' | 'parameters' | 'aic' | 'bic'>)[];
}

/**
 * Fits one model per candidate and selects the one with the lowest information criterion.
 *
 * @param candidates Values that describe the models, such as component counts.
 * @param fit Fits the model of one candidate. Every call must use the same data.
 * @returns The selected model and all scores.
 * @throws `INSUFFICIENT_DATA` without candidates; `INVALID_INPUT` if `fit` returns a model without a report.
 */
export function selectModel<const Candidate, Model extends { report: FitReport }>(
  candidates: readonly Candidate[],
  fit: (candidate: Candidate) => Model,
  options?: SelectModelOptions,
): ModelSelection<Candidate, Model> {
  const functionName = 'selectModel';
  const { criterion } = readOptions(functionName, options, {
    criterion: rule.oneOf(['aic', 'bic']).default('bic'),
  });
  rule.callback().check(functionName, 'fit', fit);
  if (rule.array(rule.required()).check(functionName, 'candidates', candidates).length === 0) {
    throw new MiError('INSUFFICIENT_DATA', functionName, 'candidates must not be empty');
  }
  const models = candidates.map((candidate) => fit(candidate));
  const scores = models.map((model, index) => {
    const { logLikelihood, parameters, aic, bic } = rule
      .required<FitReport>()
      .check(functionName, `fit(candidates[${index}]).report`, model?.report);
    return { candidate: candidates[index], logLikelihood, parameters, aic, bic };
  });
  const bestIndex = argMax(scores.map((score) => -score[criterion]));
  return { model: models[bestIndex], candidate: candidates[bestIndex], scores };
}
