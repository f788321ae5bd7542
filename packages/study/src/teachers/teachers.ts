import { type Dense, mean, type NumericData, toDense } from '@mi/core';
import type { PrecomputedOutputs } from '../data/study-data';
import { type Experiment, getFoldSets, getRefitSet, type TrainingSet } from '../experiment';
import type { Trials } from '../prepare/trials';
import { predictStoredFeatures, predictStoredLogits } from '../runs/predict';
import type { FinishedRun, Runner } from '../runs/runner';
import { planTeacher, splitTrials, type TeacherPlan } from './plan';

/** A trained or precomputed teacher. */
export interface Teacher {
  /** The divisor that calibrates its logits. */
  temperature: number;
  /** Returns uncalibrated logits, [trialCount, classCount]. Absent if only features were precomputed. */
  predictLogits?(trialIndices: number[]): Promise<number[][]>;
  /** Returns [trialCount, timeStepCount, featureCount]. */
  predictFeatures(trialIndices: number[], isMirrored: boolean): Promise<Dense<NumericData>>;
}

/** The teacher of each training set, by the set's id. */
export type Teachers = Map<TrainingSet['id'], Teacher>;

/** Wraps a finished run as a {@link Teacher}. */
export function toTeacher(
  experiment: Experiment,
  plan: TeacherPlan,
  { run, result }: FinishedRun,
): Required<Teacher> {
  const trained = { network: run.network, result };
  return {
    temperature: result.temperature,
    predictLogits: async (trialIndices) =>
      predictStoredLogits(experiment, trained, await plan.storeExamples(trialIndices)),
    predictFeatures: async (trialIndices, isMirrored) =>
      predictStoredFeatures(experiment, trained, await plan.storeExamples(trialIndices, isMirrored)),
  };
}

function createPrecomputedTeacher({ functionName, data, classes }: Experiment, trials: Trials): Teacher {
  const getOutputs = (trial: number) =>
    data.clips[trials.clipIndices[trial]].teacherOutputs as Required<PrecomputedOutputs>;
  const predictLogits = async (trialIndices: number[]) =>
    trialIndices.map((trial) => classes.map((name) => getOutputs(trial).logits[name]));
  return {
    temperature: 1,
    predictLogits: getOutputs(0).logits && predictLogits,
    predictFeatures: async (trialIndices) =>
      toDense(
        functionName,
        'teacher features',
        trialIndices.map((trial) => getOutputs(trial).features),
        { rank: 3 },
      ),
  };
}

/**
 * Trains one teacher per fold and, if `refit` is set, one on all training clips.
 *
 * @throws `INSUFFICIENT_DATA` if a teacher has no training trial of some class.
 */
export async function trainTeachers(
  experiment: Experiment,
  trials: Trials,
  runner: Runner,
  refit: boolean,
): Promise<Teachers> {
  const { teacher } = experiment.settings;
  const foldSets = getFoldSets(experiment);
  const sets = refit ? [...foldSets, getRefitSet(experiment)] : foldSets;
  if (trials.source === 'precomputed') {
    return new Map(sets.map(({ id }) => [id, createPrecomputedTeacher(experiment, trials)]));
  }
  const plans = await Array.fromAsync(sets, (set) =>
    planTeacher(experiment, trials, splitTrials(experiment, trials, set, teacher.crossFit), set),
  );
  const runs = await runner.run(plans.map((plan) => plan.createRequest(teacher)));
  const teachers = plans.map((plan, index) => toTeacher(experiment, plan, runs[index]));
  // The refit has no validation trials to be calibrated on.
  if (refit) teachers[foldSets.length].temperature = averageTemperatures(teachers.slice(0, foldSets.length));
  return new Map(sets.map(({ id }, index) => [id, teachers[index]]));
}

/** Returns the geometric mean of the calibration temperatures. */
export function averageTemperatures(models: readonly { temperature: number }[]): number {
  return Math.exp(mean(models.map(({ temperature }) => Math.log(temperature))));
}
