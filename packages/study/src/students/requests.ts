import { childSeed } from '@mi/core';
import { pick } from '@mi/eval';
import type { Experiment, TrainingSet } from '../experiment';
import { toTraining } from '../options/settings';
import { countStoredFrames } from '../prepare/prepare';
import { buildNetwork } from '../runs/networks';
import type { Examples, Network } from '../runs/run';
import type { RunRequest } from '../runs/runner';
import { putBlob } from '../store/blobs';
import type { StudentTask } from '../targets/distillation';

/** What all runs of one student network share. */
export interface StudentContext {
  network: Network;
  /** The blob key of each clip. */
  clipKeys: string[];
}

/** Describes a student network without its pretrained weights. */
export function describeStudent(experiment: Experiment, model = experiment.settings.student.model): Network {
  const { data, classes, settings, mirroring, customStudent } = experiment;
  const { width, frames, size, motion, augmentation } = settings.student;
  return {
    model,
    customVersion: customStudent?.version,
    width,
    classes,
    inputShape: [frames, size, size, 3],
    video: {
      frames,
      size,
      storedFrames: countStoredFrames(experiment),
      duration: data.clipDuration - data.skip,
      motion: motion === true && model === 'LRCN_Pooled',
      augmentation,
      mirrorPairs: mirroring.enabled ? mirroring.pairs : undefined,
    },
  };
}

/**
 * Checks that a student can be built, before any clip is decoded, and stores its pretrained weights.
 *
 * @returns `network` with the key of `weights`.
 * @throws `SHAPE_MISMATCH` or `INVALID_FILE` if the weights do not fit the network.
 */
export async function attachWeights(
  { store, customStudent }: Experiment,
  network: Network,
  weights?: Uint8Array,
): Promise<Network> {
  if (weights || customStudent) buildNetwork(network, { weights, custom: customStudent }).dispose();
  if (!weights || !network.video) return network;
  return { ...network, video: { ...network.video, weights: await putBlob(store, weights) } };
}

/** Returns the stored examples of the clips `indices`. */
export function getClipExamples({ labels }: Experiment, clipKeys: string[], indices: number[]): Examples {
  return { keys: pick(clipKeys, indices), labels: pick(labels, indices) };
}

/**
 * Creates the run of a student, or of the baseline if there is no `task`. All students of one training set have the
 * same initial weights, budget and seed.
 */
export function createStudentRequest(
  experiment: Experiment,
  { network, clipKeys }: StudentContext,
  name: string,
  set: TrainingSet,
  task?: StudentTask,
): RunRequest {
  const { settings, customStudent } = experiment;
  return {
    name: `${name}, ${set.name}`,
    custom: { network: customStudent, loss: task?.customLoss },
    run: {
      network,
      training: toTraining(settings.student, set.train.length),
      train: getClipExamples(experiment, clipKeys, task?.clipIndices ?? set.train),
      validation:
        set.validation.length > 0 ? getClipExamples(experiment, clipKeys, set.validation) : undefined,
      distillation: task?.distillation,
      seed: childSeed(settings.seed, 'student', set.id),
    },
  };
}
