import { clamp, getErrorMessage, MiError } from '@mi/core';
import { getTeacherSource, type TeacherSource } from '../data/teacher-source';
import type { Experiment } from '../experiment';
import type { CheckedCommonOptions } from '../options/rules';
import type { TeacherSettings } from '../options/settings';
import { createClipTrials } from './clip-trials';
import { loadEegTrials } from './eeg';
import type { Trials } from './trials';

/** The maximum number of stored frames per input frame, from which temporal jitter draws one. */
const MAX_JITTER_FACTOR = 4;

/** Returns the number of frames that are stored per clip. */
export function countStoredFrames({ data, settings }: Experiment): number {
  const { frames, augmentation } = settings.student;
  if (!augmentation.temporalJitter) return frames;
  return frames * clamp(Math.ceil(data.sourceFrameCount / frames), 1, MAX_JITTER_FACTOR);
}

/** Decodes every clip into the store, and returns the blob key of each. */
export function decodeClips(experiment: Experiment): Promise<string[]> {
  const { data, settings, store, onProgress, signal } = experiment;
  let done = 0;
  return data.storeClips(store, {
    frames: countStoredFrames(experiment),
    size: settings.student.size,
    signal,
    onClip: () => onProgress?.({ stage: 'clips', done: ++done, total: data.clips.length, detail: '' }),
  });
}

/** Prepares the teacher's data in the input layout of `teacher`. */
export async function prepareTrials(experiment: Experiment, teacher: TeacherSettings): Promise<Trials> {
  const source = getTeacherSource(experiment.data) as TeacherSource;
  return source === 'eeg'
    ? loadEegTrials(experiment, teacher)
    : createClipTrials(experiment, source, teacher.input);
}

async function loadWeightsInNode({ functionName, signal }: Experiment, name: string): Promise<Uint8Array> {
  try {
    if (!globalThis.process?.versions?.node)
      throw new Error('outside Node, loadWeights or student.weights is required');
    // A variable specifier keeps Node's modules out of browser bundles.
    const specifier = '@mi/models/node';
    const { loadPretrainedWeights }: typeof import('@mi/models/node') = await import(
      /* @vite-ignore */ specifier
    );
    return await loadPretrainedWeights(name, { signal });
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = cause instanceof MiError ? cause.detail : getErrorMessage(cause);
    const message = `${reason}; to train from scratch, set student.pretrained to false`;
    throw new MiError('UNAVAILABLE', functionName, message, { cause });
  }
}

/**
 * Loads the weights of the student's backbone.
 *
 * @returns A safetensors file, or undefined for a student that is trained from scratch.
 * @throws `UNAVAILABLE` if they cannot be loaded.
 */
export async function loadBackboneWeights(
  experiment: Experiment,
  { student, loadWeights }: CheckedCommonOptions,
): Promise<Uint8Array | undefined> {
  const { pretrained } = experiment.settings.student;
  if (typeof pretrained !== 'string') return student.weights;
  return loadWeights ? loadWeights(pretrained) : loadWeightsInNode(experiment, pretrained);
}
