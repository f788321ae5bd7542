// Cross-validation that holds out the largest independent units: subjects, else runs, else blocks of time.
import { describeValue, getDistinctLabels, groupIndicesByLabel, MiError, range, sum } from '@mi/core';
import { groupedFolds, type Split, timeBlockedFolds } from '@mi/eval';
import type { DecoderReport } from './state';

/** A labeled trial of one run. */
export interface RunTrial {
  /** The index of its run. */
  run: number;
  /** The index of its event in that run's recording. */
  trialId: number;
  /** The time of its event, in seconds. */
  onset: number;
  /** Its class. */
  label: string;
}

/** A trial with its subject and sample index, for reading it and assigning it to a fold. */
export interface TrainingTrial extends RunTrial {
  subject: string | number;
  /** The index of its first sample. */
  start: number;
}

export interface Folds {
  heldOut: DecoderReport['heldOut'];
  splits: Split[];
}

const DEFAULT_FOLD_COUNT = 5;
// This many held-out trials determine the few weights of the calibration, so further folds are skipped.
const MAX_CALIBRATION_TRIAL_COUNT = 1000;

/**
 * Returns each trial's group for run-wise folds. The nth runs of all label sets form one group, so that every fold has
 * all classes. If no label set repeats, each run is its own group.
 */
function groupRuns(trials: readonly TrainingTrial[]): number[] {
  const runCountsByLabelSet = new Map<string, number>();
  const repetitionByRun = new Map<number, number>();
  for (const [run, members] of Map.groupBy(trials, (trial) => trial.run)) {
    const labelSet = JSON.stringify(getDistinctLabels(members.map(({ label }) => label)));
    repetitionByRun.set(run, runCountsByLabelSet.get(labelSet) ?? 0);
    runCountsByLabelSet.set(labelSet, (runCountsByLabelSet.get(labelSet) ?? 0) + 1);
  }
  const hasRepetitions = runCountsByLabelSet.size < repetitionByRun.size;
  return trials.map(({ run }) => (hasRepetitions ? (repetitionByRun.get(run) as number) : run));
}

/** Returns a class that has fewer than `minCount` training trials in `split`, if there is one. */
export function findRareClass(
  trials: readonly RunTrial[],
  { train }: Split,
  minCount: number,
): string | undefined {
  const members = groupIndicesByLabel(train.map((index) => trials[index].label));
  return getDistinctLabels(trials.map(({ label }) => label)).find(
    (label) => (members.get(label)?.length ?? 0) < minCount,
  );
}

/**
 * Lists the ways to split trials, from the largest held-out unit to the smallest.
 *
 * @param durationSeconds The length of a trial. Training trials that overlap a held-out block are left out.
 * @param foldCount By default one per unit, and at most 5.
 */
export function* listFolds(
  trials: readonly TrainingTrial[],
  durationSeconds: number,
  seed: number,
  foldCount?: number,
): Generator<Folds> {
  const labels = trials.map(({ label }) => label);
  const groupings = [
    ['subjects', trials.map(({ subject }) => subject)],
    ['runs', groupRuns(trials)],
  ] as const;
  for (const [heldOut, groups] of groupings) {
    const groupCount = new Set<string | number>(groups).size;
    if (groupCount < 2) continue;
    const splits = groupedFolds(groups, {
      folds: foldCount ?? Math.min(groupCount, DEFAULT_FOLD_COUNT),
      labels,
      seed,
    });
    yield { heldOut, splits: splits.toSorted((a, b) => a.test[0] - b.test[0]) };
  }
  const runSpanSeconds =
    trials.reduce((max, { onset }) => Math.max(max, 2 * Math.abs(onset)), 0) + 2 * durationSeconds;
  const spans = trials.map(({ run, onset }) => ({
    start: run * runSpanSeconds + onset,
    end: run * runSpanSeconds + onset + durationSeconds,
  }));
  yield {
    heldOut: 'time blocks',
    splits: timeBlockedFolds(spans, { folds: foldCount ?? Math.min(DEFAULT_FOLD_COUNT, trials.length) }),
  };
}

/**
 * Chooses the folds that weight and calibrate a decoder: the first of {@link listFolds} that leaves 2 training trials
 * of every class, or else consecutive blocks of each class.
 *
 * @throws `INSUFFICIENT_DATA` if no fold does.
 */
export function chooseCalibrationFolds(
  functionName: string,
  trials: readonly TrainingTrial[],
  durationSeconds: number,
  seed: number,
): Folds {
  const isUsable = (split: Split) => split.test.length > 0 && findRareClass(trials, split, 2) === undefined;
  // Holding out one of two runs halves the training data, which makes the probabilities underconfident.
  const folds = listFolds(trials, durationSeconds, seed).find(
    ({ heldOut, splits }) => (heldOut !== 'runs' || splits.length > 2) && splits.every(isUsable),
  );
  if (folds) {
    const countEarlierTrials = (fold: number) =>
      sum(folds.splits.slice(0, fold).map(({ test }) => test.length));
    return {
      ...folds,
      splits: folds.splits.filter((_, fold) => countEarlierTrials(fold) < MAX_CALIBRATION_TRIAL_COUNT),
    };
  }
  const classes = groupIndicesByLabel(trials.map(({ label }) => label));
  const foldIndexByTrial = new Int32Array(trials.length).fill(-1);
  for (const members of classes.values()) {
    if (members.length > 2)
      for (const [rank, trial] of members.entries())
        foldIndexByTrial[trial] = Math.floor((rank * DEFAULT_FOLD_COUNT) / members.length);
  }
  const splits = range(DEFAULT_FOLD_COUNT)
    .map((fold) => ({
      train: range(trials.length).filter((trial) => foldIndexByTrial[trial] !== fold),
      test: range(trials.length).filter((trial) => foldIndexByTrial[trial] === fold),
    }))
    .filter(isUsable);
  if (splits.length > 0) return { heldOut: 'time blocks', splits };
  const counts = Array.from(classes, ([label, { length }]) => `${describeValue(label)} has ${length}`).join(
    ', ',
  );
  throw new MiError(
    'INSUFFICIENT_DATA',
    functionName,
    `calibration needs 2 trials of every class and 3 of one, but ${counts}`,
  );
}
