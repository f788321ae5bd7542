import { childSeed, type Dense, describeValue, MiError, type NumericData, Scaler } from '@mi/core';
import { pick } from '@mi/eval';
import { getMirroredClassIndices } from '@mi/models';
import type { Experiment, TrainingSet } from '../experiment';
import { type TeacherSettings, toTraining } from '../options/settings';
import { listMirrorStates } from '../prepare/clip-trials';
import { findTrialIndices, type Trials } from '../prepare/trials';
import type { Examples } from '../runs/run';
import type { RunRequest } from '../runs/runner';
import { splitForValidation } from '../split/split';
import { putBlob } from '../store/blobs';

/** A teacher's training data, and the preprocessing that was fitted to it. */
export interface TeacherPlan {
  /** Creates the run that trains a teacher with these settings. */
  createRequest(teacher: TeacherSettings): RunRequest;
  /** Stores the standardized inputs of trials. */
  storeExamples(trialIndices: number[], isMirrored?: boolean): Promise<Examples>;
}

/** The indices of a teacher's training trials and validation trials. */
export interface TrialSplit {
  train: number[];
  validation: number[];
}

/** The fraction of a cross-fitted teacher's clips that select its epoch and calibrate it. */
export const TEACHER_VALIDATION_FRACTION = 0.15;

/** Views an array as [rowCount, lastAxisLength]. */
function toMatrix({ data, shape }: Dense<NumericData>): Dense<NumericData> {
  const columnCount = shape.at(-1) as number;
  return { data, shape: [data.length / columnCount, columnCount] };
}

function concatenateArrays(parts: Dense<NumericData>[]): Dense<Float32Array> {
  const data = new Float32Array(parts.length * parts[0].data.length);
  for (const [index, part] of parts.entries()) data.set(part.data, index * part.data.length);
  return { data, shape: parts[0].shape.with(0, parts.length * parts[0].shape[0]) };
}

/**
 * Selects the trials of a training set's teacher. A cross-fitted teacher validates on part of the training clips, so
 * that nothing about it depends on the set's validation clips.
 */
export function splitTrials(
  experiment: Experiment,
  trials: Trials,
  set: TrainingSet,
  crossFit: boolean,
): TrialSplit {
  const { data, split } = experiment;
  const coveredClips = new Set(trials.clipIndices);
  const trainClips = set.train.filter((clip) => coveredClips.has(clip));
  const { train, validation } =
    crossFit && set.id !== 'refit' && trainClips.length > 1
      ? splitForValidation(data.clips, trainClips, split.strategy, TEACHER_VALIDATION_FRACTION)
      : set;
  return { train: findTrialIndices(trials, train), validation: findTrialIndices(trials, validation) };
}

/**
 * Fits feature extraction and standardization to a teacher's training trials, and stores its inputs.
 *
 * @param set Determines the run's name and seed.
 * @throws `INSUFFICIENT_DATA` if a class has no training trial.
 */
export async function planTeacher(
  experiment: Experiment,
  trials: Trials,
  { train, validation }: TrialSplit,
  set: Pick<TrainingSet, 'id' | 'name'>,
): Promise<TeacherPlan> {
  const { functionName, classes, labels, mirroring, settings, store, customTeacher } = experiment;
  const getLabels = (trialIndices: number[]) => pick(labels, pick(trials.clipIndices, trialIndices));
  const trainLabels = getLabels(train);
  const missingClass = classes.find((_, label) => !trainLabels.includes(label));
  if (missingClass !== undefined) {
    const message = `the teacher of ${set.name} has no training trial of class ${describeValue(missingClass)}; record more clips of that class`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }

  const extractInputs = trials.fitExtractor(train);
  const mirrorStates = listMirrorStates(experiment);
  const trainInputs = concatenateArrays(mirrorStates.map((isMirrored) => extractInputs(train, isMirrored)));
  const scaler = trials.isStandardized ? undefined : Scaler.fit(toMatrix(trainInputs));
  const storeInputs = async (inputs: Dense<Float32Array>, inputLabels: number[]): Promise<Examples> => {
    const { data } = scaler?.transform(toMatrix(inputs)) ?? inputs;
    return { keys: [await putBlob(store, new Float32Array(data))], labels: inputLabels };
  };
  const storeExamples = async (trialIndices: number[], isMirrored = false) =>
    trialIndices.length > 0
      ? storeInputs(concatenateArrays([extractInputs(trialIndices, isMirrored)]), getLabels(trialIndices))
      : { keys: [], labels: [] };

  const flippedClasses = getMirroredClassIndices(classes, mirroring.enabled && mirroring.pairs);
  const examples = {
    train: await storeInputs(
      trainInputs,
      mirrorStates.flatMap((isMirrored) => (isMirrored ? pick(flippedClasses, trainLabels) : trainLabels)),
    ),
    validation: validation.length > 0 ? await storeExamples(validation) : undefined,
  };
  const inputShape = trainInputs.shape.slice(1);
  return {
    storeExamples,
    createRequest: (teacher) => ({
      name: `teacher ${teacher.model}, ${set.name}`,
      custom: { network: customTeacher },
      run: {
        network: {
          model: teacher.model,
          customVersion: customTeacher?.version,
          width: teacher.width,
          classes,
          inputShape,
          viewCount: trials.viewCount,
        },
        training: toTraining(teacher, examples.train.labels.length),
        ...examples,
        seed: childSeed(settings.seed, 'teacher', set.id),
      },
    }),
  };
}
