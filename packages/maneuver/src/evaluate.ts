import { MiError, type Progress, readOptions, rule } from '@mi/core';
import { pick } from '@mi/eval';
import { type ManeuverDrive, readDrives } from './data/drives';
import { assertDistinctLogs } from './data/fingerprint';
import { getDefaultFoldCount } from './data/folds';
import { FrameTable } from './features/frames';
import { type ManeuverScores, type ScoredTrace, summarizeTraces } from './scoring/scores';
import { traceDrive } from './scoring/trace';
import { fitModel } from './training/fit-model';
import { createFitRules, type ManeuverRecognizerOptions } from './training/options';
import { planFit, planFolds } from './training/plan';

/** Options of {@link evaluateManeuvers}: those of the fit, and the folds. */
export interface EvaluateManeuversOptions extends Omit<ManeuverRecognizerOptions, 'onProgress'> {
  /** By default each group or drive is held out in turn, and more than eight are combined into five folds. */
  folds?: number;
  onProgress?: (progress: Progress) => void;
}

/** Scores over all folds. */
export interface ManeuverEvaluation extends ManeuverScores {
  /** `'blocks'` if a drive was cut between maneuvers, because no other group has one of its classes. */
  heldOut: 'drives' | 'blocks';
  folds: number;
  /** The signals that a fit to all the drives reads. */
  signals: string[];
  /** Why drives or signals were not used, if any were not. */
  notes: string[];
}

/**
 * Cross-validates the recognizer with whole drives, or whole groups of drives, held out. Each fold fits its own
 * calibration and commit threshold, so nothing is selected on the drives that it is scored on.
 *
 * @param drives Logs with their maneuvers, as for `ManeuverRecognizer.fit`.
 * @throws `INSUFFICIENT_DATA` with fewer than 2 maneuvers; `INVALID_INPUT` if two logs have the same samples; and the
 * errors of `ManeuverRecognizer.fit`.
 */
export function evaluateManeuvers(
  drives: readonly ManeuverDrive[],
  options?: EvaluateManeuversOptions,
): ManeuverEvaluation {
  const functionName = 'evaluateManeuvers';
  const { folds, ...settings } = readOptions(functionName, options, {
    ...createFitRules(),
    folds: rule.integer({ min: 2 }).optional(),
    onProgress: rule.callback<(progress: Progress) => void>().optional(),
  });
  const checkedDrives = readDrives(functionName, drives);
  assertDistinctLogs(
    functionName,
    checkedDrives.map(({ log }) => log),
  );
  const { drives: usedDrives, signals, notes } = planFit(functionName, checkedDrives, settings);
  const { blocks, splits } = planFolds(
    usedDrives,
    (groupCount) => folds ?? getDefaultFoldCount(groupCount),
    settings.seed,
  );
  if (splits.length === 0 || blocks.flatMap(({ maneuvers }) => maneuvers).length < 2) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      'drives must have at least 2 labeled maneuvers, so that one can be held out',
    );
  }
  const traces = splits.flatMap(({ train, test }, foldIndex) => {
    const model = fitModel(functionName, pick(blocks, train), {
      ...settings,
      onProgress: ({ done, total }) =>
        settings.onProgress?.({ done: foldIndex + done / total, total: splits.length }),
    });
    return pick(blocks, test).map(({ log, maneuvers, driveIndex, offset }): ScoredTrace => {
      const trace = traceDrive(model, new FrameTable(log, model.signals, model.frameRate), maneuvers);
      return {
        ...trace,
        driveIndex: checkedDrives.indexOf(usedDrives[driveIndex]),
        offset,
        confidence: model.confidence,
      };
    });
  });
  const heldOut = blocks.some(({ offset }) => offset > 0) ? 'blocks' : 'drives';
  return {
    heldOut,
    folds: splits.length,
    signals: signals.map(({ name }) => name),
    notes,
    ...summarizeTraces(traces),
  };
}
