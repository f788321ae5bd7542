import { argMax, groupIndicesByLabel, logSumExp, mean, type NdArray, rowsOf, rule } from '@mi/core';

/** The criterion for the best epoch: a validation metric, or a function of the logits and labels to minimize. */
export type Monitor =
  'accuracy' | 'balancedAccuracy' | 'loss' | ((logits: NdArray<Float32Array>, labels: number[]) => number);

/** The metrics on the validation data after an epoch. */
export interface ValidationReport {
  /** The unweighted cross-entropy, whichever loss is trained. */
  loss: number;
  accuracy: number;
  /** The mean recall of the classes that occur. */
  balancedAccuracy: number;
  /** The monitored value, transformed so that lower is better. */
  score: number;
}

/** One epoch of training. */
export interface EpochReport {
  /** Counts from 1. */
  epoch: number;
  /** The learning rate of the epoch's last step. */
  learningRate: number;
  /** The mean training loss. */
  loss: number;
  validation?: ValidationReport;
}

/** The result of `fit`. */
export interface FitReport {
  /** `'epochs'`: all epochs ran. `'patience'`: validation stopped improving. */
  stopReason: 'epochs' | 'patience';
  /** The number of completed epochs, including those before a checkpoint. */
  epochs: number;
  /** The epoch whose weights the network has. Without validation data or `restoreBest`, it is the last. */
  bestEpoch: number;
  history: EpochReport[];
  /** With class weights: the priors that undo their effect on probabilities. A `Classifier` applies them by default. */
  priors?: number[];
}

/** Creates the validation rule of a saved {@link EpochReport}. */
export function createEpochReportRule() {
  const number = rule.number();
  return rule.object({
    epoch: rule.integer({ min: 1 }),
    learningRate: number,
    loss: number,
    validation: rule
      .object({ loss: number, accuracy: number, balancedAccuracy: number, score: number })
      .optional(),
  });
}

/** Scores [exampleCount, classCount] logits against class indices. */
export function computeValidationReport(
  logits: NdArray<Float32Array>,
  labels: number[],
  monitor: Monitor,
): ValidationReport {
  const rows = rowsOf(logits);
  const isCorrect = rows.map((row, index) => Number(argMax(row) === labels[index]));
  const recalls = Array.from(groupIndicesByLabel(labels).values(), (indices) =>
    mean(indices.map((index) => isCorrect[index])),
  );
  const metrics = {
    loss: mean(rows.map((row, index) => logSumExp(row) - row[labels[index]])),
    accuracy: mean(isCorrect),
    balancedAccuracy: mean(recalls),
  };
  if (typeof monitor !== 'function')
    return { ...metrics, score: monitor === 'loss' ? metrics.loss : 1 - metrics[monitor] };
  return {
    ...metrics,
    score: rule.number().check('fit', 'the result of monitor', monitor(logits, [...labels])),
  };
}

/** Returns the epoch with the lowest score and then the lowest validation loss, or the last one without validation. */
export function findBestEpoch(history: EpochReport[]): number {
  const isBetter = ({ validation: next }: EpochReport, { validation: best }: EpochReport) =>
    !next || !best || next.score < best.score || (next.score === best.score && next.loss < best.loss);
  return history.reduce((best, next) => (isBetter(next, best) ? next : best)).epoch;
}
