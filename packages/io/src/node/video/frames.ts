import { readOptions, rule, toNdArray } from '@mi/core';
import { decodeFrames, type VideoFrame } from './decode';
import {
  createPictureRules,
  createSpanRules,
  type PictureOptions,
  type PictureSettings,
  resolveSpan,
  TIME_TOLERANCE_SECONDS,
  type VideoSpan,
} from './options';
import { openVideo, type Video } from './probe';

/** The options of {@link readFrames}. */
export interface FrameOptions extends VideoSpan, PictureOptions {
  /** Resamples to this many frames per second, each the one displayed at its time. Default: every frame, at its own time. */
  frameRate?: number;
}

/** Yields the frame that is displayed at each of the ascending `times`. Consecutive results may share one image. */
export async function* sampleFrames(
  video: Video,
  times: ArrayLike<number>,
  settings: PictureSettings,
): AsyncGenerator<VideoFrame> {
  let nextIndex = 0;
  let displayed: VideoFrame | undefined;
  function isNeeded(start: number, end: number): boolean {
    let index = nextIndex;
    while (times[index] + TIME_TOLERANCE_SECONDS < start) index++;
    return times[index] + TIME_TOLERANCE_SECONDS < end;
  }
  for await (const frame of decodeFrames(video, times[0], settings, isNeeded)) {
    for (; times[nextIndex] + TIME_TOLERANCE_SECONDS < frame.time; nextIndex++) {
      yield { time: times[nextIndex], image: (displayed ?? frame).image };
    }
    if (nextIndex === times.length) return;
    displayed = frame;
  }
  if (!displayed) throw video.context.createError('no frame can be decoded');
  for (; nextIndex < times.length; nextIndex++) yield { time: times[nextIndex], image: displayed.image };
}

/** Returns the times of the frames of `span` at a constant `frameRate`. */
export function listFrameTimes({ start, duration }: Required<VideoSpan>, frameRate: number): Float64Array {
  const frameCount = Math.max(Math.ceil((duration - TIME_TOLERANCE_SECONDS) * frameRate), 1);
  return new Float64Array(frameCount).map((_, index) => start + index / frameRate);
}

/**
 * Decodes a video frame by frame, in constant memory. Leaving the loop stops ffmpeg.
 *
 * @returns Each frame's time in seconds and its RGB bytes, [height, width, 3].
 * @throws `INVALID_FILE` for damage in the requested span, `INVALID_OPTION` for a span past the end, `UNAVAILABLE`
 * if ffmpeg is not installed.
 */
export async function* readFrames(path: string, options?: FrameOptions): AsyncGenerator<VideoFrame> {
  const functionName = 'readFrames';
  const settings = readOptions(functionName, options, {
    ...createSpanRules(),
    ...createPictureRules(),
    frameRate: rule.number({ above: 0, max: 1000 }).optional(),
  });
  const video = await openVideo(functionName, path, settings.signal);
  const span = resolveSpan(video, settings);
  if (settings.frameRate !== undefined) {
    for await (const { time, image } of sampleFrames(
      video,
      listFrameTimes(span, settings.frameRate),
      settings,
    )) {
      yield { time, image: toNdArray(image.data.slice(), image.shape) };
    }
    return;
  }
  const start = span.start - TIME_TOLERANCE_SECONDS;
  const end = settings.duration === undefined ? Infinity : start + span.duration;
  const isNeeded = (from: number, to: number) => from < end && to > span.start + TIME_TOLERANCE_SECONDS;
  for await (const frame of decodeFrames(video, span.start, settings, isNeeded)) {
    if (frame.time >= end) return;
    if (frame.time >= start) yield frame;
  }
}
