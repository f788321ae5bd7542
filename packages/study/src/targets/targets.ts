import {
  type ConsensusMethod,
  type ConsensusOptions,
  computeConsensusFeatures,
  consensusSoftLabels,
  subjectReliability,
} from '@mi/cmkd';
import { type Dense, dot, type NumericData, Scaler } from '@mi/core';
import { pick } from '@mi/eval';
import { SIGNAL_STEP_COUNT } from '../data/signal';
import type { Experiment, TrainingSet } from '../experiment';
import { getSignal, listMirrorStates } from '../prepare/clip-trials';
import { findTrialIndices, type Trials } from '../prepare/trials';
import type { TargetName } from '../runs/losses';
import type { SequenceTarget } from '../runs/run';
import { putBlob } from '../store/blobs';
import type { Teacher } from '../teachers/teachers';
import { computeTrainingLogits, type LogitsByTrial, toTeacherOutputs } from './logits';

/** What the students of one training set learn from its teacher. Each target has one row per entry of `clipIndices`. */
export interface Targets {
  /** The indices of the labeled and unlabeled training clips that have a trial. */
  clipIndices: number[];
  /** Returns the subject consensus at temperature T, [rowCount, classCount]. Absent without teacher logits. */
  getSoftLabels?(temperature: number): number[][];
  features?: SequenceTarget;
  signal?: SequenceTarget;
}

/** The inputs of {@link computeTargets} that all training sets share. */
export interface TargetContext {
  trials: Trials;
  heldOutLogits: LogitsByTrial;
  consensus: ConsensusMethod;
  /** The targets that any loss uses. */
  targetNames: Set<TargetName>;
}

async function storeSequenceTarget(
  { store }: Experiment,
  variants: Float16Array[],
  shape: number[],
): Promise<SequenceTarget> {
  const [key, mirroredKey] = await Array.fromAsync(variants, (values) => putBlob(store, values));
  return { key, mirroredKey, timeStepCount: shape[0], channelCount: shape[1] };
}

/** Hidden features are not comparable between teachers, so they are never cross-fitted. */
async function computeFeatureTarget(
  experiment: Experiment,
  trials: Trials,
  teacher: Teacher,
  clipIndices: number[],
  consensus: ConsensusOptions,
): Promise<SequenceTarget> {
  const trialIndices = findTrialIndices(trials, clipIndices);
  const ids = {
    stimuli: pick(trials.clipIndices, trialIndices),
    subjects: pick(trials.subjects, trialIndices),
  };
  let [shape, scale] = [[0, 0], 0];
  const variants = await Array.fromAsync(listMirrorStates(experiment), async (isMirrored) => {
    const features = await teacher.predictFeatures(trialIndices, isMirrored);
    shape = features.shape.slice(1);
    // Unit root mean square keeps precomputed features of any magnitude within the range of float16.
    scale ||= Math.sqrt(dot(features.data, features.data) / features.data.length) || 1;
    const featuresByClip = computeConsensusFeatures({ features, ...ids }, consensus);
    const rowSize = shape[0] * shape[1];
    const values = new Float16Array(clipIndices.length * rowSize);
    for (const [row, clip] of clipIndices.entries()) {
      const { data } = featuresByClip.get(clip) as Dense<NumericData>;
      for (let index = 0; index < rowSize; index++) values[row * rowSize + index] = data[index] / scale;
    }
    return values;
  });
  return storeSequenceTarget(experiment, variants, shape);
}

function computeSignalTarget(experiment: Experiment, clipIndices: number[]): Promise<SequenceTarget> {
  const variants = listMirrorStates(experiment).map((isMirrored) =>
    clipIndices.flatMap((clip) => getSignal(experiment, clip, isMirrored)),
  );
  const scaler = Scaler.fit(variants.flat());
  return storeSequenceTarget(
    experiment,
    variants.map((rows) => new Float16Array(scaler.transform(rows).data)),
    [SIGNAL_STEP_COUNT, variants[0][0].length],
  );
}

/** Computes and stores the targets of one training set. */
export async function computeTargets(
  experiment: Experiment,
  { trials, heldOutLogits, consensus: method, targetNames }: TargetContext,
  teacher: Teacher,
  set: TrainingSet,
): Promise<Targets> {
  const coveredClips = new Set(trials.clipIndices);
  const clipIndices = [...set.train, ...set.unlabeled].filter((clip) => coveredClips.has(clip));
  const logits = await computeTrainingLogits(experiment, trials, teacher, set, heldOutLogits);
  const getOutputs = (selectedIndices: number[]) =>
    toTeacherOutputs(trials, logits, findTrialIndices(trials, selectedIndices));
  const labelsByClip = new Map(set.train.map((clip) => [clip, experiment.labels[clip]]));
  // Only EEG has several subjects to combine.
  const consensus: ConsensusOptions =
    trials.source === 'eeg'
      ? {
          method,
          reliability:
            method === 'reliability' ? subjectReliability(getOutputs(set.train), labelsByClip) : undefined,
        }
      : {};
  const getSoftLabels = (temperature: number) => {
    const softLabels = consensusSoftLabels(getOutputs(clipIndices), { ...consensus, temperature });
    return clipIndices.map((clip) => Array.from(softLabels.get(clip) as Float64Array));
  };
  return {
    clipIndices,
    getSoftLabels: teacher.predictLogits && getSoftLabels,
    features: targetNames.has('features')
      ? await computeFeatureTarget(experiment, trials, teacher, clipIndices, consensus)
      : undefined,
    signal: targetNames.has('signal') ? await computeSignalTarget(experiment, clipIndices) : undefined,
  };
}
