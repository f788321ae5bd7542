import { range } from '@mi/core';
import { type Experiment, getClipIds } from '../experiment';
import type { SplitStrategy } from '../split/strategy';

/** The data of a study and its split. */
export interface DataSummary {
  description?: string;
  simulated: boolean;
  classes: string[];
  /** The number of clips, including unlabeled ones. */
  clips: number;
  /** Clip ids. */
  split: {
    /** How the folds were made. */
    method: SplitStrategy['method'];
    /** The minimum seconds between test clips and training clips of one video. */
    gap: number;
    test: string[];
    folds: { train: string[]; validation: string[] }[];
    /** The unlabeled clips that may be trained on. */
    unlabeled: string[];
    /** Clips that are neither tested nor trained on, because they are next to a test clip or in its group. */
    unused: string[];
  };
}

/** Summarizes the clips and their split. */
export function summarizeData(experiment: Experiment): DataSummary {
  const { data, classes, split } = experiment;
  const { strategy, testGap, test, development, folds } = split;
  const usedClips = new Set([...test, ...development.train, ...development.unlabeled]);
  return {
    description: data.description,
    simulated: data.simulated,
    classes,
    clips: data.clips.length,
    split: {
      method: strategy.method,
      gap: testGap,
      test: getClipIds(experiment, test),
      folds: folds.map(({ train, validation }) => ({
        train: getClipIds(experiment, train),
        validation: getClipIds(experiment, validation),
      })),
      unlabeled: getClipIds(experiment, development.unlabeled),
      unused: getClipIds(
        experiment,
        range(data.clips.length).filter((clip) => !usedClips.has(clip)),
      ),
    },
  };
}
