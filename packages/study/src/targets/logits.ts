import { crossFit } from '@mi/cmkd';
import { pick } from '@mi/eval';
import type { Experiment, TrainingSet } from '../experiment';
import { findTrialIndices, type Trials } from '../prepare/trials';
import type { Teacher, Teachers } from '../teachers/teachers';

/** Teacher logits by trial index. */
export type LogitsByTrial = Map<number, number[]>;

/** With cross-fitting, logits are calibrated, which puts those of different teachers on one scale. */
async function predictScaledLogits({ settings }: Experiment, teacher: Teacher, trialIndices: number[]) {
  const temperature = settings.teacher.crossFit ? teacher.temperature : 1;
  const logits = (await teacher.predictLogits?.(trialIndices)) ?? [];
  return logits.map((row) => row.map((logit) => logit / temperature));
}

/** Computes the logits of every labeled trial outside the test set, with the teacher that held its clip out. */
export async function computeHeldOutLogits(
  experiment: Experiment,
  trials: Trials,
  teachers: Teachers,
): Promise<LogitsByTrial> {
  const { split, signal } = experiment;
  if (!teachers.get(0)?.predictLogits) return new Map();
  const trialIndices = findTrialIndices(trials, split.development.train);
  const logits = await crossFit(
    pick(trials.clipIndices, trialIndices),
    (_, heldOut, fold) =>
      predictScaledLogits(experiment, teachers.get(fold) as Teacher, pick(trialIndices, heldOut)),
    { folds: split.folds.map(({ validation }) => validation), signal },
  );
  return new Map(trialIndices.map((trial, index) => [trial, logits[index]]));
}

/**
 * Collects the logits that a training set's students learn from: held-out logits for labeled clips if the teacher is
 * cross-fitted, and otherwise those of the set's own teacher.
 */
export async function computeTrainingLogits(
  experiment: Experiment,
  trials: Trials,
  teacher: Teacher,
  set: TrainingSet,
  heldOutLogits: LogitsByTrial,
): Promise<LogitsByTrial> {
  const { crossFit: isCrossFitted } = experiment.settings.teacher;
  const trialIndices = findTrialIndices(
    trials,
    isCrossFitted ? set.unlabeled : [...set.train, ...set.unlabeled],
  );
  const logits = await predictScaledLogits(experiment, teacher, trialIndices);
  return new Map([...heldOutLogits, ...logits.map((row, index) => [trialIndices[index], row] as const)]);
}

/** Arranges the logits of `trialIndices` as `@mi/cmkd` takes them, with clip indices as stimuli. */
export function toTeacherOutputs(trials: Trials, logits: LogitsByTrial, trialIndices: number[]) {
  return {
    logits: trialIndices.map((trial) => logits.get(trial) as number[]),
    stimuli: pick(trials.clipIndices, trialIndices),
    subjects: pick(trials.subjects, trialIndices),
  };
}
