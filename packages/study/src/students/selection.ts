import { argMax, mean, range, sum } from '@mi/core';
import { balancedAccuracy } from '@mi/eval';
import type { Setting } from '../options/grid';
import type { FinishedRun } from '../runs/runner';

/** The validation scores of one setting. */
export interface GridCell extends Setting {
  /** The balanced accuracy in each fold that it was trained in. With halving, a poor setting has fewer. */
  validation: number[];
}

/** A setting and its runs so far, in fold order. */
export interface Candidate {
  setting: Setting;
  runs: FinishedRun[];
}

/** The arguments of {@link searchGrid}. */
export interface SearchOptions {
  foldCount: number;
  halving: boolean;
  /** Whether all settings of a round are trained at once, as workers need, and not one setting at a time. */
  isConcurrent: boolean;
  /** Returns one run per task, in order. */
  train(tasks: { setting: Setting; fold: number }[]): Promise<FinishedRun[]>;
  /** Called as soon as the runs of a setting cannot be selected. */
  onEliminated(runs: FinishedRun[]): Promise<void>;
}

/** Scores that differ by less than this are tied. */
const SCORE_TOLERANCE = 1e-9;

/** Returns a run's balanced accuracy on its validation examples. */
export function getValidationScore({ run, result }: FinishedRun): number {
  return balancedAccuracy(run.validation?.labels ?? [], result.validationLogits.map(argMax));
}

/** Sorts by mean validation score in descending order, and breaks ties by the lower calibrated loss. */
export function rankByValidation<Entry extends { runs: FinishedRun[] }>(entries: readonly Entry[]): Entry[] {
  const getScore = ({ runs }: Entry) => Math.round(mean(runs.map(getValidationScore)) / SCORE_TOLERANCE);
  const getLoss = ({ runs }: Entry) => mean(runs.map(({ result }) => result.validationLoss));
  return entries.toSorted((a, b) => getScore(b) - getScore(a) || getLoss(a) - getLoss(b));
}

/** Returns the number of settings that are trained in each fold. */
function countSettingsPerFold(settingCount: number, foldCount: number, halving: boolean): number[] {
  return range(foldCount).map((fold) => (halving ? Math.ceil(settingCount / 2 ** fold) : settingCount));
}

/** Returns the number of runs of a search. */
export function countSearchRuns(settingCount: number, foldCount: number, halving: boolean): number {
  return sum(countSettingsPerFold(settingCount, foldCount, halving));
}

/**
 * Cross-validates `settings`, optionally with successive halving over folds.
 *
 * @returns The scores of all settings, and the best one.
 */
export async function searchGrid(
  settings: readonly Setting[],
  { foldCount, halving, isConcurrent, train, onEliminated }: SearchOptions,
): Promise<{ grid: GridCell[]; best: Candidate }> {
  const candidates = settings.map((setting): Candidate => ({ setting, runs: [] }));
  const settingCounts = countSettingsPerFold(settings.length, foldCount, halving);
  const rounds = halving ? range(foldCount).map((fold) => [fold]) : [range(foldCount)];
  let survivors = candidates;
  for (const folds of foldCount > 0 ? rounds : []) {
    const survivorCount = settingCounts[(folds.at(-1) as number) + 1] ?? 1;
    const batches = isConcurrent ? [survivors] : survivors.map((candidate) => [candidate]);
    survivors = [];
    for (const batch of batches) {
      const tasks = batch.flatMap((candidate) => folds.map((fold) => ({ ...candidate, fold })));
      for (const [index, run] of (await train(tasks)).entries()) tasks[index].runs.push(run);
      survivors = rankByValidation([...survivors, ...batch]);
      await onEliminated(survivors.splice(survivorCount).flatMap(({ runs }) => runs));
    }
  }
  return {
    grid: candidates.map(({ setting, runs }) => ({ ...setting, validation: runs.map(getValidationScore) })),
    best: survivors[0],
  };
}
