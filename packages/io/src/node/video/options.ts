import { type Checked, Rule, rule } from '@mi/core';
import type { Video } from './probe';

/** Containers round times to as coarse as a millisecond, so frame times are compared with this tolerance. */
export const TIME_TOLERANCE_SECONDS = 1e-3;

/** A size in pixels. */
export interface FrameSize {
  width: number;
  height: number;
}

/** How frames are resized while they are decoded. */
export interface PictureOptions {
  /** The output size in pixels; one number for a square. Default: the video's displayed size. */
  size?: number | FrameSize;
  /** `'stretch'` (the default) keeps the whole frame; `'crop'` keeps the aspect ratio and the center. */
  fit?: 'stretch' | 'crop';
  signal?: AbortSignal;
}

/** A part of a video, in seconds from its first frame. Default: from 0 to the end. */
export interface VideoSpan {
  start?: number;
  duration?: number;
}

const MAX_SIDE_LENGTH = 16_384;

/** Returns the rules for {@link PictureOptions}. */
export function createPictureRules() {
  const side = rule.integer({ min: 1, max: MAX_SIDE_LENGTH });
  const size = new Rule<FrameSize>((value, context) => {
    if (typeof value === 'object') return rule.object({ width: side, height: side }).read(value, context);
    const length = side.read(value, context);
    return { width: length, height: length };
  });
  return {
    size: size.optional(),
    fit: rule.oneOf(['stretch', 'crop']).default('stretch'),
    signal: rule.signal().optional(),
  };
}

export type PictureSettings = Checked<ReturnType<typeof createPictureRules>>;

/** Returns the rules for {@link VideoSpan}. */
export function createSpanRules() {
  return { start: rule.number({ min: 0 }).default(0), duration: rule.number({ above: 0 }).optional() };
}

/** Formats a time for a message, rounded to milliseconds. */
export const formatSeconds = (time: number) => `${Number(time.toFixed(3))} s`;

/** Fills in the default duration. Throws `INVALID_OPTION` if the span ends more than a frame after the video. */
export function resolveSpan(video: Video, { start = 0, duration }: VideoSpan): Required<VideoSpan> {
  const length = duration ?? video.duration - start;
  if (start < video.duration && start + length <= video.duration + 1 / video.frameRate)
    return { start, duration: length };
  const requested = `${formatSeconds(start)} ${duration === undefined ? 'on' : `to ${formatSeconds(start + length)}`}`;
  throw video.context.createError(
    `the video lasts ${formatSeconds(video.duration)}, so it has no clip from ${requested}`,
    'INVALID_OPTION',
  );
}
