// The distillation methods that a study selects from.
import { MiError } from '@mi/core';
import type { StudyData } from '../data/study-data';
import { getTeacherSource } from '../data/teacher-source';
import { type CustomLoss, getLossTargets, isBuiltInLoss, type TargetName } from '../runs/losses';
import { studyPresets } from './presets';
import type { CheckedStudyOptions } from './rules';

/** One distillation method: a loss and, if it uses soft labels, its T and lambda. */
export interface Setting {
  loss: string;
  /** T, which softens the teacher's probabilities. */
  temperature?: number;
  /** Lambda, the weight of the soft labels. */
  imitation?: number;
}

/** The methods of a study, and what they require. */
export interface Grid {
  settings: Setting[];
  /** The targets that any of the losses uses. */
  targets: Set<TargetName>;
  customLosses: Map<string, CustomLoss>;
}

type GridOptions = Pick<CheckedStudyOptions, 'preset' | 'loss' | 'losses' | 'temperatures' | 'imitations'>;

const TARGET_DESCRIPTIONS = {
  softLabels: 'teacher logits',
  features: 'teacher features',
  signal: 'a signal',
};

/** Returns the targets that a study can compute from `data`. */
export function getAvailableTargets(data: StudyData): Set<TargetName> {
  const source = getTeacherSource(data);
  const outputs = data.clips.find(({ teacherOutputs }) => teacherOutputs)?.teacherOutputs;
  const targets = new Set<TargetName>();
  if (source !== 'precomputed' || outputs?.logits) targets.add('softLabels');
  if (source !== 'precomputed' || outputs?.features) targets.add('features');
  if (source === 'signal') targets.add('signal');
  return targets;
}

function getDefaultLosses(options: GridOptions, available: Set<TargetName>, isSearch: boolean): string[] {
  if (options.preset === 'paper') return ['paper'];
  if (options.temperatures || options.imitations || !available.has('features')) return ['hinton'];
  const featureLoss = available.has('signal') ? 'features+signal' : 'features';
  return isSearch && available.has('softLabels') ? [featureLoss, 'hinton'] : [featureLoss];
}

/**
 * Lists the methods to train.
 *
 * @param isSearch Whether the defaults are the preset's grid, and not its single setting.
 * @throws `INSUFFICIENT_DATA` without teacher data; `INVALID_OPTION` for a loss whose target is unavailable, or a
 * temperature that no loss uses.
 */
export function createGrid(
  functionName: string,
  data: StudyData,
  options: GridOptions,
  isSearch: boolean,
): Grid {
  const createError = (message: string) => new MiError('INVALID_OPTION', functionName, message);
  if (!getTeacherSource(data)) {
    const message = 'the data must include recordings, a signal, features or teacher outputs';
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  if (options.loss && options.losses) throw createError('loss and losses are mutually exclusive, got both');
  const available = getAvailableTargets(data);
  const losses =
    options.losses ?? (options.loss ? [options.loss] : getDefaultLosses(options, available, isSearch));
  const preset = studyPresets[options.preset];
  const temperatures = options.temperatures ?? (isSearch ? preset.temperatures : [preset.temperature]);
  const imitations = options.imitations ?? (isSearch ? preset.imitations : [preset.imitation]);

  const grid: Grid = { settings: [], targets: new Set(), customLosses: new Map() };
  for (const loss of losses) {
    const name = typeof loss === 'string' ? loss : loss.name;
    if (typeof loss !== 'string') {
      if (isBuiltInLoss(name) || grid.customLosses.has(name))
        throw createError(`the loss name "${name}" is already in use`);
      grid.customLosses.set(name, loss);
    }
    const targets = getLossTargets(name, grid.customLosses);
    const [missingTarget] = targets.difference(available);
    if (missingTarget)
      throw createError(
        `the loss "${name}" requires ${TARGET_DESCRIPTIONS[missingTarget]}, which the data lacks`,
      );
    grid.targets = grid.targets.union(targets);
    const variants = temperatures.flatMap((temperature) =>
      imitations.map((imitation) => ({ loss: name, temperature, imitation })),
    );
    grid.settings.push(...(targets.has('softLabels') ? variants : [{ loss: name }]));
  }
  if ((options.temperatures || options.imitations) && !grid.targets.has('softLabels')) {
    throw createError(
      'a temperature or an imitation weight requires a loss on soft labels, such as "hinton"',
    );
  }
  return grid;
}

/** Formats a setting for run names, such as "hinton, T 2, lambda 0.5". */
export function formatSetting({ loss, temperature, imitation }: Setting): string {
  return temperature === undefined ? loss : `${loss}, T ${temperature}, lambda ${imitation}`;
}
