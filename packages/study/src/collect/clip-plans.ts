import { createSeedRule, MiError, Random, range, readOptions, rule } from '@mi/core';
import { TIME_TOLERANCE } from '../data/study-data';

/** A maneuver in a long video. Times are in seconds. */
export interface Maneuver {
  onset: number;
  label: string;
  /** Clips of normal driving start after this time. The default is one clip duration after `onset`. */
  end?: number;
}

/** A segment of a long video. With a `file`, it is a row of the manifest's clips. */
export interface ClipPlan {
  id: string;
  start: number;
  duration: number;
  label: string;
}

/** Options of {@link clipsBeforeManeuvers}. */
export interface ClipPlanOptions {
  /** The duration of each clip, in seconds. The default is 4. */
  duration?: number;
  /** Also samples `count` clips that overlap no maneuver. Their default label is `'normal'`. */
  normal?: { count: number; videoDuration: number; label?: string };
  seed?: number;
}

const FUNCTION_NAME = 'clipsBeforeManeuvers';

/** Formats the id of the clip with the 1-based `clipNumber`, such as `clip-001`. */
export function formatClipId(clipNumber: number): string {
  return `clip-${String(clipNumber).padStart(3, '0')}`;
}

/** Returns the number in an id from {@link formatClipId}, or undefined for any other id. */
export function parseClipNumber(id: string): number | undefined {
  const digits = /^clip-(\d+)$/.exec(id)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Returns the start times of consecutive clips that overlap neither a maneuver nor the clip before it. */
function findNormalClipStarts(maneuvers: Maneuver[], duration: number, videoDuration: number): number[] {
  const starts: number[] = [];
  let segmentStart = 0;
  const addSegment = (segmentEnd: number) => {
    const segmentDuration = Math.min(segmentEnd, videoDuration) - segmentStart;
    const clipCount = Math.floor((segmentDuration + TIME_TOLERANCE) / duration);
    for (const index of range(Math.max(clipCount, 0))) starts.push(segmentStart + index * duration);
  };
  for (const { onset, end = onset + duration } of maneuvers.toSorted((a, b) => a.onset - b.onset)) {
    addSegment(onset - duration);
    segmentStart = Math.max(segmentStart, onset, end);
  }
  addSegment(videoDuration);
  return starts;
}

/**
 * Plans one clip per maneuver that ends at the maneuver's onset, so that it shows the intention and not the action.
 *
 * @returns The clips, sorted by start time and numbered from `clip-001`.
 * @throws `INVALID_INPUT` if an onset is earlier than `duration`; `INSUFFICIENT_DATA` if `normal.count` clips do not
 * fit between the maneuvers.
 */
export function clipsBeforeManeuvers(maneuvers: readonly Maneuver[], options?: ClipPlanOptions): ClipPlan[] {
  const { duration, normal, seed } = readOptions(FUNCTION_NAME, options, {
    duration: rule.number({ min: 0.1 }).default(4),
    normal: rule
      .object({
        count: rule.integer({ min: 0 }),
        videoDuration: rule.number({ above: 0, max: 1e6 }),
        label: rule.string().default('normal'),
      })
      .optional(),
    seed: createSeedRule(),
  });
  const onsetRule = rule.number({ min: duration, max: normal?.videoDuration });
  const validManeuvers = rule
    .array(rule.object({ onset: onsetRule, label: rule.string(), end: rule.number().optional() }))
    .check(FUNCTION_NAME, 'maneuvers', maneuvers);

  const clips = validManeuvers.map(({ onset, label }) => ({ start: onset - duration, duration, label }));
  if (normal) {
    const starts = new Random(seed).toShuffled(
      findNormalClipStarts(validManeuvers, duration, normal.videoDuration),
    );
    if (starts.length < normal.count) {
      const message = `normal.count must be at most ${starts.length}, the number of clips that fit between the maneuvers, got ${normal.count}`;
      throw new MiError('INSUFFICIENT_DATA', FUNCTION_NAME, message);
    }
    for (const start of starts.slice(0, normal.count)) clips.push({ start, duration, label: normal.label });
  }
  return clips
    .sort((a, b) => a.start - b.start)
    .map((clip, index) => ({ id: formatClipId(index + 1), ...clip }));
}
