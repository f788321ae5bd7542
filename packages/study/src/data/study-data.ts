import { describeValue, getDistinctLabels, MiError, rule } from '@mi/core';
import type { Store } from '../store/store';
import type { RecordingSource } from './recordings';

/** The outputs, for one clip, of a teacher that was trained elsewhere. */
export interface PrecomputedOutputs {
  /** One logit per class name. */
  logits?: Record<string, number>;
  /** [timeStepCount, featureCount], evenly spaced over the clip. One row describes the whole clip. */
  features?: readonly ArrayLike<number>[];
}

/** The metadata of a clip and its teacher input. */
export interface ClipInfo {
  id: string;
  /** A clip without a label is trained on the teacher's targets only. */
  label?: string;
  /** Clips of one group are on the same side of every split. */
  group?: string;
  split?: 'train' | 'test';
  /** The clip's position in a video, in seconds. Neighboring clips are on the same side of every split. */
  span?: { source: string; start: number; end: number };
  /** Teacher input without a time axis. */
  features?: ArrayLike<number>;
  /** Teacher input, [timeStepCount, channelCount], evenly spaced over the clip. */
  signal?: readonly ArrayLike<number>[];
  /** Used in place of a teacher that the study trains. */
  teacherOutputs?: PrecomputedOutputs;
}

/** The interval of each clip, and of its EEG, that is used: from `skip` to `clipDuration` seconds. */
export interface ClipTiming {
  clipDuration: number;
  skip: number;
}

/** How a horizontal flip of the video changes labels and signals, where their names do not imply it. */
export interface MirrorDeclaration {
  /** Classes that a flip swaps, in addition to those whose names differ by "left" and "right". */
  pairs?: readonly (readonly string[])[];
  /** Classes that a flip preserves, in addition to `straight`, `normal`, `none` and `stop`. */
  symmetric?: readonly string[];
  /** The signal channels that a flip negates. All other channels are preserved. */
  negate?: readonly string[];
}

/** The arguments of {@link StudyData.storeClips}. */
export interface ClipRequest {
  frames: number;
  size: number;
  /** Called after each clip is decoded. */
  onClip(): void;
  signal?: AbortSignal;
}

/** Validated clips and recordings, from `readManifest` or {@link studyData}. */
export interface StudyData extends ClipTiming {
  description?: string;
  simulated: boolean;
  clips: ClipInfo[];
  recordings: RecordingSource[];
  /** The names of the channels of the clips' `signal`. */
  signalChannels?: string[];
  /** The minimum seconds between clips of one video on different sides of a split. */
  gap?: number;
  /** Whether each video is a concatenation of independent trials. */
  concatenated?: boolean;
  mirror?: MirrorDeclaration;
  /** The median number of source frames in the used interval of a clip. */
  sourceFrameCount: number;
  /** Stores each clip's RGB bytes, [frames, size, size, 3], and returns their keys. */
  storeClips(store: Store, request: ClipRequest): Promise<string[]>;
}

/** Times that differ by less than this many seconds are equal up to rounding. */
export const TIME_TOLERANCE = 1e-6;

const MAX_CLASS_COUNT = 100;

/** Returns the sorted class names of the labeled clips. */
export function getClasses(clips: readonly Pick<ClipInfo, 'label'>[]): string[] {
  return getDistinctLabels(clips.flatMap(({ label }) => label ?? []));
}

/** Creates a rule that accepts a {@link MirrorDeclaration}. */
export function createMirrorRule() {
  const pairRule = rule.predicate<string[]>(
    'a pair of class names',
    (pair) => Array.isArray(pair) && pair.length === 2 && pair.every((name) => typeof name === 'string'),
  );
  return rule.object({
    pairs: rule.array(pairRule).optional(),
    symmetric: rule.array(rule.string()).optional(),
    negate: rule.array(rule.string()).optional(),
  });
}

/**
 * Checks that `values` has no duplicates.
 *
 * @param valueName What the values are, such as "clip id".
 * @throws `INVALID_INPUT` with the positions of the first duplicate.
 */
export function checkUnique(functionName: string, valueName: string, values: readonly string[]): void {
  const firstIndices = new Map<string, number>();
  for (const [index, value] of values.entries()) {
    const firstIndex = firstIndices.get(value);
    if (firstIndex !== undefined) {
      const message = `entries ${firstIndex + 1} and ${index + 1} have the same ${valueName}, ${describeValue(value)}; it must be unique`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
    firstIndices.set(value, index);
  }
}

/**
 * Checks the ids and the number of classes.
 *
 * @throws `INVALID_INPUT` for a duplicate id; `INSUFFICIENT_DATA` or `LIMIT_EXCEEDED` unless there are 2 to 100 classes.
 */
export function checkClips(functionName: string, clips: readonly ClipInfo[]): void {
  checkUnique(
    functionName,
    'clip id',
    clips.map(({ id }) => id),
  );
  const classCount = getClasses(clips).length;
  if (classCount >= 2 && classCount <= MAX_CLASS_COUNT) return;
  const message = `the clips must have 2 to ${MAX_CLASS_COUNT} different labels, got ${classCount} in ${clips.length} clips`;
  throw new MiError(classCount < 2 ? 'INSUFFICIENT_DATA' : 'LIMIT_EXCEEDED', functionName, message);
}

/**
 * Checks that the used interval is not empty.
 *
 * @throws `INVALID_INPUT` unless `skip` is below `clipDuration`.
 */
export function checkTiming(functionName: string, { skip, clipDuration }: ClipTiming): void {
  if (skip < clipDuration) return;
  const message = `skip must be below the clip duration of ${clipDuration} s, got ${skip}`;
  throw new MiError('INVALID_INPUT', functionName, message);
}
