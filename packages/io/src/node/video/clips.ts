import { type Clip, range, readOptions, rule, toNdArray } from '@mi/core';
import { sampleFrames } from './frames';
import {
  createPictureRules,
  createSpanRules,
  type PictureOptions,
  resolveSpan,
  TIME_TOLERANCE_SECONDS,
  type VideoSpan,
} from './options';
import { openVideo, type Video } from './probe';

/** The shape of each clip. */
export interface ClipOptions extends PictureOptions {
  /** The clip is divided into this many equal intervals, each represented by its last frame. Default: the video's rate. */
  frames?: number;
}

const MAX_CLIP_BYTES = 2 ** 31;

/** Decoding a longer interval between clips costs more than restarting ffmpeg. */
const MAX_SKIPPED_SECONDS = 60;

/** A frame that starts at the end of an interval, within the container's rounding, belongs to the next interval. */
const INTERVAL_END_MARGIN = 2 * TIME_TOLERANCE_SECONDS;

/** The time that one frame of one clip shows. */
interface FrameRequest {
  time: number;
  clipIndex: number;
  frameIndex: number;
}

function createClipRules() {
  return { frames: rule.integer({ min: 1, max: 2 ** 20 }).optional(), ...createPictureRules() };
}

/** Sorts the frames of all clips by time, and groups them into one pass per ffmpeg process. */
function planPasses(video: Video, spans: Required<VideoSpan>[], frameCounts: number[]): FrameRequest[][] {
  const requests = spans
    .flatMap(({ start, duration }, clipIndex) =>
      range(frameCounts[clipIndex]).map((frameIndex) => ({
        time: Math.max(
          start + ((frameIndex + 1) * duration) / frameCounts[clipIndex] - INTERVAL_END_MARGIN,
          start,
        ),
        clipIndex,
        frameIndex,
      })),
    )
    .sort((a, b) => a.time - b.time);
  const passes: FrameRequest[][] = [];
  for (const [index, request] of requests.entries()) {
    if (index === 0 || (video.isSeekable && request.time - requests[index - 1].time > MAX_SKIPPED_SECONDS))
      passes.push([]);
    passes[passes.length - 1].push(request);
  }
  return passes;
}

async function* decodeClips(
  functionName: string,
  path: string,
  requestedSpans: readonly VideoSpan[],
  options?: ClipOptions,
): AsyncGenerator<{ index: number; clip: Clip }> {
  const settings = readOptions(functionName, options, createClipRules());
  const validSpans = rule.array(rule.object(createSpanRules())).check(functionName, 'spans', requestedSpans);
  const video = await openVideo(functionName, path, settings.signal);
  const spans = validSpans.map((span) => resolveSpan(video, span));
  const { width, height } = settings.size ?? video;
  const frameBytes = width * height * 3;
  const frameCounts = spans.map(({ duration }) => {
    const frameCount = settings.frames ?? Math.max(Math.round(duration * video.frameRate), 1);
    if (frameCount * frameBytes <= MAX_CLIP_BYTES) return frameCount;
    const message = `${frameCount} frames of ${width} x ${height} exceed the limit of 2 GB per clip; set frames or size, or use readFrames`;
    throw video.context.createError(message, 'LIMIT_EXCEEDED');
  });

  const incompleteClips = new Map<number, Uint8Array>();
  for (const requests of planPasses(video, spans, frameCounts)) {
    let nextRequestIndex = 0;
    for await (const { image } of sampleFrames(
      video,
      requests.map(({ time }) => time),
      settings,
    )) {
      const { clipIndex, frameIndex } = requests[nextRequestIndex++];
      const frameCount = frameCounts[clipIndex];
      const pixels = incompleteClips.get(clipIndex) ?? new Uint8Array(frameCount * frameBytes);
      pixels.set(image.data, frameIndex * frameBytes);
      incompleteClips.set(clipIndex, pixels);
      if (frameIndex < frameCount - 1) continue;
      incompleteClips.delete(clipIndex);
      yield { index: clipIndex, clip: toNdArray(pixels, [frameCount, height, width, 3]) };
    }
  }
}

async function collectClips(stream: ReturnType<typeof decodeClips>): Promise<Clip[]> {
  const clips: Clip[] = [];
  for await (const { index, clip } of stream) clips[index] = clip;
  return clips;
}

/**
 * Like {@link readClips}, but yields each clip as soon as it is complete.
 *
 * @returns Each clip with its index in `spans`, in the order of their ends.
 * @throws The errors of {@link readClip}.
 */
export function streamClips(
  path: string,
  spans: readonly VideoSpan[],
  options?: ClipOptions,
): AsyncGenerator<{ index: number; clip: Clip }> {
  return decodeClips('streamClips', path, spans, options);
}

/**
 * Reads many clips in one pass over a video.
 *
 * @param spans They may overlap and be in any order.
 * @returns One clip of RGB bytes, [frames, height, width, 3], per span.
 * @throws The errors of {@link readClip}.
 */
export function readClips(path: string, spans: readonly VideoSpan[], options?: ClipOptions): Promise<Clip[]> {
  return collectClips(decodeClips('readClips', path, spans, options));
}

/**
 * Reads one clip of a video. Times are seconds from its first decodable frame.
 *
 * @returns RGB bytes, [frames, height, width, 3].
 * @throws `INVALID_FILE` if `path` is not a video or is damaged in the clip, `INVALID_OPTION` for a span past the end,
 * `LIMIT_EXCEEDED` past 2 GB, `UNAVAILABLE` if ffmpeg is not installed.
 */
export async function readClip(path: string, options?: VideoSpan & ClipOptions): Promise<Clip> {
  const { start, duration, ...clipOptions } = readOptions('readClip', options, {
    ...createSpanRules(),
    ...createClipRules(),
  });
  const [clip] = await collectClips(decodeClips('readClip', path, [{ start, duration }], clipOptions));
  return clip;
}
