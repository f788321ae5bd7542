// Converts the flags of train, study and compare into options of @mi/study.
import { resolve } from 'node:path';
import { getErrorMessage, MiError } from '@mi/core';
import { readJson } from '@mi/core/node';
import { loadPretrainedWeights } from '@mi/models/node';
import type { CommonOptions } from '@mi/study';
import { folderStore } from '@mi/study/node';
import type { OutputOptions } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import type { ProgressCallback } from '../../shell/progress';

/** The flags of train, study and compare, other than those that are options of `@mi/study` under the same name. */
export interface StudyFlags extends OutputOptions, DeviceFlags {
  settings?: string;
  store: string;
  queue?: string;
  queueName?: string;
  dryRun?: boolean;
  student?: string;
  teacher?: string;
  frames?: number;
  size?: number;
  width?: number;
  steps?: number;
  epochs?: number;
  teacherEpochs?: number;
  pretrained?: string | false;
  weights?: string;
}

type OptionGroup = Record<string, unknown>;

/** The flags that are options of `@mi/study` under the same name. */
const PASSTHROUGH_FLAGS = [
  'preset',
  'folds',
  'seed',
  'loss',
  'losses',
  'consensus',
  'refit',
  'validation',
  'controls',
  'halving',
  'models',
  'temperature',
  'temperatures',
  'imitation',
  'imitations',
];
/** A flag for one of these options also overrides the other one in a settings file. */
const EXCLUSIVE_OPTIONS = [
  ['steps', 'epochs'],
  ['loss', 'losses'],
];

function applyOverrides(base: OptionGroup = {}, overrides: OptionGroup): OptionGroup {
  const definedEntries = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const replacedKeys = EXCLUSIVE_OPTIONS.filter((keys) =>
    definedEntries.some(([key]) => keys.includes(key)),
  ).flat();
  return Object.fromEntries([
    ...Object.entries(base).filter(([key]) => !replacedKeys.includes(key)),
    ...definedEntries,
  ]);
}

async function readSettingsFile(path?: string): Promise<Record<string, OptionGroup | undefined>> {
  const settings = path === undefined ? {} : await readJson('--settings', path);
  const isObject = (value: unknown = {}) => value?.constructor === Object;
  const { student, teacher } = Object(settings);
  if ([settings, student, teacher].every(isObject)) return settings as Record<string, OptionGroup>;
  throw new MiError(
    'INVALID_FILE',
    '--settings',
    `${path} must contain an object such as { "student": { "steps": 500 } }`,
  );
}

/** Merges the flags into the options of the `--settings` file. */
export async function toStudyOptions(flags: StudyFlags): Promise<CommonOptions> {
  const { student, teacher, frames, size, width, steps, epochs, teacherEpochs, weights } = flags;
  const { pretrained = weights && resolve(weights) } = flags;
  const base = await readSettingsFile(flags.settings);
  return {
    ...applyOverrides(
      base,
      Object.fromEntries(Object.entries(flags).filter(([key]) => PASSTHROUGH_FLAGS.includes(key))),
    ),
    student: applyOverrides(base.student, { model: student, frames, size, width, steps, epochs, pretrained }),
    teacher: applyOverrides(base.teacher, { model: teacher, epochs: teacherEpochs }),
    store: folderStore(flags.store),
  };
}

/** Loads pretrained weights, and shows the progress of a download. */
export async function loadWeightsWithProgress(
  name: string,
  reportProgress: ProgressCallback,
): Promise<Uint8Array> {
  try {
    return await loadPretrainedWeights(name, {
      onProgress: ({ done, total }) => reportProgress(done / total, `downloading ${name}`),
    });
  } catch (cause) {
    const reason = cause instanceof MiError ? cause.detail : getErrorMessage(cause);
    throw new MiError(
      'UNAVAILABLE',
      '--pretrained',
      `${reason}; to train from scratch, add --no-pretrained`,
      { cause },
    );
  }
}
