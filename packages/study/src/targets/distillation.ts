// Combines targets with a loss: for a distilled student, and for its two controls.
import { drawWithinClassPermutation, smoothWithinClasses } from '@mi/cmkd';
import { argMax, childSeed, toNested } from '@mi/core';
import { pick } from '@mi/eval';
import { UNLABELED } from '@mi/models';
import type { Experiment, TrainingSet } from '../experiment';
import type { Setting } from '../options/grid';
import { studyPresets } from '../options/presets';
import { type CustomLoss, getLossTargets } from '../runs/losses';
import type { Distillation } from '../runs/run';
import type { Targets } from './targets';

/** A distilled student's training clips and loss. */
export interface StudentTask {
  /** In the order of `distillation.rowIndices`. */
  clipIndices: number[];
  distillation: Distillation;
  customLoss?: CustomLoss;
}

/** The label smoothing of the control where the teacher has no logits (Szegedy et al. 2016). */
const DEFAULT_LABEL_SMOOTHING = 0.1;

function getRowIndices(clipIndices: number[], rowClipIndices: number[]): number[] {
  const rowByClip = new Map(rowClipIndices.map((clip, row) => [clip, row]));
  return clipIndices.map((clip) => rowByClip.get(clip) ?? -1);
}

/** Creates the task of a student that learns `targets` with the loss of `setting`. */
export function createDistilledTask(
  set: TrainingSet,
  targets: Targets,
  setting: Setting,
  customLosses: ReadonlyMap<string, CustomLoss>,
): StudentTask {
  const targetNames = getLossTargets(setting.loss, customLosses);
  const clipIndices = [...new Set([...set.train, ...targets.clipIndices])];
  const customLoss = customLosses.get(setting.loss);
  return {
    clipIndices,
    customLoss,
    distillation: {
      ...setting,
      customVersion: customLoss?.version,
      rowIndices: getRowIndices(clipIndices, targets.clipIndices),
      softLabels: targetNames.has('softLabels')
        ? targets.getSoftLabels?.(setting.temperature as number)
        : undefined,
      features: targetNames.has('features') ? targets.features : undefined,
      signal: targetNames.has('signal') ? targets.signal : undefined,
    },
  };
}

/**
 * Creates the shuffled control: each clip gets the targets of a random clip of its class, which for an unlabeled clip
 * is the teacher's prediction. It preserves each class's target distribution and removes the per-clip pairing.
 */
export function createShuffledTask(
  { labels, settings }: Experiment,
  set: TrainingSet,
  targets: Targets,
  task: StudentTask,
): StudentTask {
  const seed = childSeed(settings.seed, 'shuffle', set.id);
  const softLabels = targets.getSoftLabels?.(1);
  const classIndices = targets.clipIndices.map((clip, row) =>
    labels[clip] === UNLABELED && softLabels ? argMax(softLabels[row]) : labels[clip],
  );
  const permutation = drawWithinClassPermutation(classIndices, { seed });
  const rowIndices = task.distillation.rowIndices.map((row) => permutation[row] ?? -1);
  return { ...task, distillation: { ...task.distillation, rowIndices } };
}

/**
 * Creates the label-smoothing control: labeled clips only, with soft labels that have the teacher's mean confidence
 * per class and no other information. For a loss without soft labels, it uses Hinton's loss at its defaults.
 */
export function createSmoothedTask(
  { labels, classes }: Experiment,
  set: TrainingSet,
  targets: Targets,
  setting: Setting,
): StudentTask {
  const { temperature = studyPresets.default.temperature, imitation = studyPresets.default.imitation } =
    setting;
  const rowClipIndices = targets.clipIndices.filter((clip) => labels[clip] !== UNLABELED);
  const rowLabels = pick(labels, rowClipIndices);
  const teacherRows = targets.getSoftLabels?.(temperature).slice(0, rowClipIndices.length);
  const softLabels = teacherRows
    ? toNested(smoothWithinClasses(teacherRows, rowLabels))
    : rowLabels.map((label) =>
        classes.map(
          (_, index) =>
            Number(index === label) * (1 - DEFAULT_LABEL_SMOOTHING) +
            DEFAULT_LABEL_SMOOTHING / classes.length,
        ),
      );
  const loss = setting.loss.split('+').find((name) => name === 'paper' || name === 'decoupled') ?? 'hinton';
  return {
    clipIndices: set.train,
    distillation: {
      loss,
      temperature,
      imitation,
      softLabels,
      rowIndices: getRowIndices(set.train, rowClipIndices),
    },
  };
}
