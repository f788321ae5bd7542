import type { Dense, NumericData } from '@mi/core';
import type { TeacherSource } from '../data/teacher-source';

/** Computes the teacher inputs of trials, [trialCount * viewCount, ...inputShape]. Only a signal can be mirrored. */
export type InputExtractor = (trialIndices: number[], isMirrored?: boolean) => Dense<NumericData>;

/** A teacher's data. A trial is one presentation of a clip to a subject, or the signal or features of a clip. */
export interface Trials {
  source: TeacherSource;
  /** The clip index of each trial. */
  clipIndices: number[];
  subjects: string[];
  /** The number of marked trials that are not entirely within their recording. */
  droppedCount: number;
  /** The number of examples per trial: EEG windows, or sampling phases of a signal. */
  viewCount: number;
  /** Whether the inputs need no standardization. */
  isStandardized?: boolean;
  /** Fits any feature extraction to the trials `trainIndices`. */
  fitExtractor(trainIndices: number[]): InputExtractor;
}

/** Returns the indices of the trials of the clips `clipIndices`. */
export function findTrialIndices(
  trials: Pick<Trials, 'clipIndices'>,
  clipIndices: readonly number[],
): number[] {
  const selected = new Set(clipIndices);
  return trials.clipIndices.flatMap((clipIndex, trialIndex) => (selected.has(clipIndex) ? trialIndex : []));
}
