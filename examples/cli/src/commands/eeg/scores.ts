import { argMax, range } from '@mi/core';
import {
  accuracy,
  type ClassificationReport,
  classificationReport,
  type Interval,
  metricInterval,
  permutationTest,
  pick,
  rocAuc,
} from '@mi/eval';
import { formatDecimal, formatPercent, type Table } from '../../shell/text';

/** The held-out trials of all folds, in order. */
export interface HeldOutTrials {
  classes: string[];
  labels: string[];
  runs: number[];
  /** What each fold held out, and the indices of its trials. */
  folds: { name: string; trainCount: number; indices: number[] }[];
}

/** One classifier's held-out outputs: per trial, a score or probability per class. */
export interface HeldOutScores {
  name: string;
  scores: ArrayLike<number>[];
}

/** One classifier's performance on the held-out trials. */
export interface ModelScores extends ClassificationReport<string> {
  name: string;
  /** The bootstrap confidence interval of the accuracy, over trials. */
  interval: Interval;
  foldAccuracies: number[];
  /** One-versus-rest, averaged over the classes. */
  rocAuc: number;
  /** The p-value of the accuracy, against labels permuted within each run. It is NaN if no run has two classes. */
  pValue: number;
}

/** Scores one classifier, and returns the accuracies under permutation separately. */
export function scoreModel(
  { classes, labels, runs, folds }: HeldOutTrials,
  { name, scores }: HeldOutScores,
  seed: number,
) {
  const predicted = scores.map((row) => classes[argMax(row)]);
  const canPermute = range(labels.length).some(
    (trial) => trial > 0 && runs[trial] === runs[trial - 1] && labels[trial] !== labels[trial - 1],
  );
  const countCorrect = (permuted: string[]) =>
    permuted.reduce((count, label, trial) => count + Number(label === predicted[trial]), 0);
  const permutation = canPermute
    ? permutationTest(labels, (permuted) => countCorrect(permuted) / labels.length, { groups: runs, seed })
    : undefined;
  const model: ModelScores = {
    name,
    ...classificationReport(labels, predicted),
    interval: metricInterval(accuracy, labels, predicted, { seed }),
    foldAccuracies: folds.map(({ indices }) =>
      indices.length > 0 ? accuracy(pick(labels, indices), pick(predicted, indices)) : Number.NaN,
    ),
    rocAuc: rocAuc(labels, scores, { classes }),
    pValue: permutation?.pValue ?? Number.NaN,
  };
  return { model, scores, nullAccuracies: permutation?.nullDistribution ?? [] };
}

export type ScoredModel = ReturnType<typeof scoreModel>;

/** Tabulates each model's accuracy by fold. */
export function createFoldTable({ folds }: HeldOutTrials, models: ModelScores[]): Table {
  return {
    header: ['Held out', 'Trials', ...models.map(({ name }) => name)],
    rows: folds.map(({ name, indices }, fold) => [
      name,
      indices.length,
      ...models.map(({ foldAccuracies }) => formatPercent(foldAccuracies[fold])),
    ]),
  };
}

/** Tabulates each model's performance over all folds. */
export function createSummaryTable(models: ModelScores[]): Table {
  return {
    header: [
      'Classifier',
      'Accuracy',
      '95% interval',
      'Balanced accuracy',
      'Kappa',
      'ROC AUC',
      'Permutation p',
    ],
    rows: models.map((model) => [
      model.name,
      formatPercent(model.accuracy),
      `${formatPercent(model.interval.low)} to ${formatPercent(model.interval.high)}`,
      formatPercent(model.balancedAccuracy),
      formatDecimal(model.kappa),
      formatDecimal(model.rocAuc),
      formatDecimal(model.pValue, 3),
    ]),
  };
}
