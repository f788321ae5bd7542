import { MiError, rule } from '@mi/core';
import { pick } from '@mi/eval';
import { UNLABELED } from '@mi/models';
import { getClasses, type StudyData } from './data/study-data';
import type { CheckedCommonOptions } from './options/rules';
import { resolveSettings, type Settings, type SettingsContext } from './options/settings';
import { chooseMirroring, type Mirroring } from './prepare/mirroring';
import type { TargetName } from './runs/losses';
import type { CustomNetwork } from './runs/networks';
import type { RunnerOptions } from './runs/runner';
import { type ClipSplit, type Fold, splitClips } from './split/split';
import { memoryStore } from './store/store';

/** The inputs of every stage of a study. Creating it reads no video and no EEG. */
export interface Experiment extends RunnerOptions {
  functionName: string;
  data: StudyData;
  settings: Settings;
  classes: string[];
  /** The class index of each clip; -1 if it is unlabeled. */
  labels: number[];
  split: ClipSplit;
  mirroring: Mirroring;
  customStudent?: CustomNetwork;
  customTeacher?: CustomNetwork;
}

/** The clips of one training: a cross-validation fold, or the refit on all training clips. */
export interface TrainingSet extends Fold {
  /** The fold's index, or `'refit'`. It determines the seeds. */
  id: number | 'refit';
  /** For display, such as "fold 2". */
  name: string;
}

/** The default budget is this many steps times the square root of the number of training clips, within limits. */
const STEPS_PER_SQRT_CLIP_COUNT = 110;
const MIN_DEFAULT_STEPS = 1000;
const MAX_DEFAULT_STEPS = 2400;

function computeDefaultSteps({ train, unlabeled }: Fold): number {
  const steps =
    100 * Math.round((STEPS_PER_SQRT_CLIP_COUNT * Math.sqrt(train.length + unlabeled.length)) / 100);
  return Math.min(Math.max(steps, MIN_DEFAULT_STEPS), MAX_DEFAULT_STEPS);
}

/** Assigns a random `version` to custom code that has none, so that no stored run of other code is reused. */
export function ensureVersion<Custom extends { version?: string }>(custom: Custom): Custom {
  return { ...custom, version: custom.version ?? crypto.randomUUID() };
}

/**
 * Checks that `data` comes from `studyData` or `readManifest`.
 *
 * @throws `INVALID_INPUT`.
 */
export function checkStudyData(functionName: string, data: StudyData): void {
  rule
    .predicate(
      'the result of readManifest or studyData',
      (value) => typeof Object(value).storeClips === 'function',
    )
    .check(functionName, 'data', data);
}

/**
 * Resolves the settings, splits the clips and decides on mirroring.
 *
 * @param targets The teacher targets that the study's losses use.
 * @throws `INVALID_OPTION`; the errors of {@link splitClips}.
 */
export function createExperiment(
  data: StudyData,
  options: CheckedCommonOptions,
  context: SettingsContext,
  targets: Set<TargetName>,
): Experiment {
  const { functionName } = context;
  const { store, queue, onProgress, onEstimate, signal, student, teacher } = options;
  if (queue && !store) {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      'option queue requires option store, which the workers must be able to access',
    );
  }
  const settings = resolveSettings(options, context);
  const split = splitClips(data.clips, { ...settings, gap: data.gap, concatenated: data.concatenated });
  if (settings.student.epochs === undefined)
    settings.student.steps ??= computeDefaultSteps(split.development);
  const classes = getClasses(data.clips);
  return {
    functionName,
    data,
    settings,
    classes,
    labels: data.clips.map(({ label }) => (label === undefined ? UNLABELED : classes.indexOf(label))),
    split,
    mirroring: chooseMirroring(functionName, data, {
      isRequested: settings.student.mirror,
      targets,
      trainingClipIndices: split.development.train,
    }),
    customStudent: typeof student.model === 'object' ? ensureVersion(student.model) : undefined,
    customTeacher: typeof teacher.model === 'object' ? ensureVersion(teacher.model) : undefined,
    store: store ?? memoryStore(),
    queue,
    onProgress,
    onEstimate,
    signal,
  };
}

/** Returns the cross-validation folds. */
export function getFoldSets({ split }: Experiment): TrainingSet[] {
  return split.folds.map((fold, index) => ({ ...fold, id: index, name: `fold ${index + 1}` }));
}

/** Returns the set of all training clips. */
export function getRefitSet({ split }: Experiment): TrainingSet {
  return { ...split.development, id: 'refit', name: 'refit' };
}

/** Returns the ids of the clips `indices`. */
export function getClipIds({ data }: Experiment, indices: readonly number[]): string[] {
  return pick(data.clips, indices).map(({ id }) => id);
}
