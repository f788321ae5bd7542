// Decodes a video with ffmpeg, and assigns each frame its time from the first frame.
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { clamp, type NdArray, toNdArray } from '@mi/core';
import { DamageInspector } from './damage';
import { type FfmpegProcess, getInputArguments, startProcess } from './ffmpeg';
import { type FrameSize, formatSeconds, type PictureSettings, TIME_TOLERANCE_SECONDS } from './options';
import { isClockRestart } from './packets';
import type { Video } from './probe';

/** One frame of a video. */
export interface VideoFrame {
  /** Seconds from the video's first frame. */
  time: number;
  /** RGB bytes, [height, width, 3]. */
  image: NdArray<Uint8Array>;
}

/** If a seek lands after the requested time, it is repeated this many seconds earlier. */
const SEEK_MARGINS = [0, 2, 30, Infinity];
/** A step between frames that exceeds the shortest one by this factor may indicate a lost frame. */
const MAX_STEP_RATIO = 1.5;
/** An interrupted recording may end with this many incomplete frames, and this long before its declared end. */
const MAX_INCOMPLETE_FRAME_COUNT = 5;
const MAX_FINAL_LOSS_SECONDS = 1;

/** Prints each frame's time in microseconds to a separate pipe, and renumbers the frames for the muxer. */
const TIME_FILTERS = [
  'settb=AVTB',
  'metadata=add:key=frame:value=1',
  String.raw`metadata=print:file='pipe\:3':direct=1`,
  'setpts=N/TB',
];

/** Returns whether the caller uses any time between `start` and `end`. Corruption elsewhere is ignored. */
type IntervalFilter = (start: number, end: number) => boolean;

function getResizeFilters({ width, height }: FrameSize, fit: PictureSettings['fit']): string[] {
  const crop = `crop='min(iw,ih*${width}/${height}/sar)':'min(ih,iw*sar*${height}/${width})'`;
  return [...(fit === 'crop' ? [crop] : []), `scale=${width}:${height}`];
}

async function* splitFrames(output: Readable, frameBytes: number): AsyncGenerator<Uint8Array> {
  let frame = new Uint8Array(frameBytes);
  let filledCount = 0;
  for await (const chunk of output as AsyncIterable<Buffer>) {
    for (let offset = 0; offset < chunk.length; ) {
      const copiedCount = chunk.copy(frame, filledCount, offset);
      offset += copiedCount;
      filledCount += copiedCount;
      if (filledCount < frameBytes) continue;
      yield frame;
      frame = new Uint8Array(frameBytes);
      filledCount = 0;
    }
  }
}

/** Returns a function that reads the next frame's time on the container's clock, or undefined at the end. */
function createTimeReader(ffmpeg: FfmpegProcess): () => Promise<number | undefined> {
  const lines = createInterface({ input: ffmpeg.metadataOutput })[Symbol.asyncIterator]();
  return async () => {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const match = /^frame:\d+ +pts:(\S+)/.exec(line.value);
      if (match) return Number(match[1]) / 1e6;
    }
    return undefined;
  };
}

function getDecodeArguments(video: Video, seekTime: number): string[] {
  const position = (video.origin - video.containerStart + seekTime).toFixed(6);
  const seekArguments = seekTime > 0 ? ['-noaccurate_seek', '-ss', position] : [];
  return [
    '-nostdin',
    '-copyts',
    ...seekArguments,
    ...getInputArguments(video.context.fileName),
    '-map',
    '0:V:0',
  ];
}

/** Yields the intact frames from the keyframe that ffmpeg selects for `seekTime`, or from the start if that is not positive. */
async function* decodeFromKeyframe(
  video: Video,
  seekTime: number,
  settings: PictureSettings,
  isNeeded: IntervalFilter,
): AsyncGenerator<VideoFrame> {
  const { context, framePeriod } = video;
  const { width, height } = settings.size ?? video;
  const filters = [...getResizeFilters({ width, height }, settings.fit), 'format=rgb24', ...TIME_FILTERS];
  const inputArguments = getDecodeArguments(video, seekTime);
  const outputArguments = ['-vf', filters.join(), '-fps_mode', 'passthrough', '-f', 'rawvideo', 'pipe:1'];
  await using ffmpeg = startProcess(
    context,
    'ffmpeg',
    [...inputArguments, ...outputArguments],
    settings.signal,
  );
  await using inspector = new DamageInspector(video, ffmpeg, inputArguments, settings.signal);
  const readTime = createTimeReader(ffmpeg);
  let origin = video.origin;
  let previousClock = seekTime > 0 ? undefined : video.origin - framePeriod;
  // Interlaced video may have two packets per frame.
  let minStep = 2 * framePeriod;
  let damageStart: number | undefined;
  let restartCount = 0;
  let isFirst = true;
  for await (const pixels of splitFrames(ffmpeg.output, width * height * 3)) {
    const timestamp = await readTime();
    // The log was written before the frame, but arrives on another pipe.
    await setImmediate();
    await setImmediate();
    settings.signal?.throwIfAborted();
    if (timestamp === undefined) break;
    const clock = Number.isNaN(timestamp) ? (previousClock ?? origin) + framePeriod : timestamp;
    const step = clock - (previousClock ?? clock);
    if (isClockRestart(step, video.isTransportStream)) {
      origin += step - framePeriod;
      restartCount++;
    } else if (step > MAX_STEP_RATIO * minStep && (await inspector.hasLostFrames(clock - step, clock))) {
      damageStart ??= clock - step + framePeriod - origin;
    }
    // Without a seek, the first decoded frame defines time 0, unless it is late because of a loss.
    if (isFirst && seekTime <= 0 && damageStart === undefined) origin = clock;
    if (!isFirst) minStep = clamp(step, framePeriod, minStep);
    [previousClock, isFirst] = [clock, false];
    const time = Math.round((clock - origin) * 1e6) / 1e6;
    if (await inspector.isFrameDamaged({ clock, restartCount }, damageStart !== undefined)) {
      damageStart ??= time;
      continue;
    }
    if (damageStart !== undefined && isNeeded(damageStart, time)) {
      throw context.createError(
        `the video is damaged from ${formatSeconds(damageStart)} to ${formatSeconds(time)}: its frames there are missing or corrupt`,
      );
    }
    damageStart = undefined;
    yield { time, image: toNdArray(pixels, [height, width, 3]) };
  }
  await ffmpeg.exited;
  if (previousClock === undefined) return;
  const end = damageStart ?? previousClock - origin + framePeriod;
  const isTruncationTolerated =
    previousClock - origin - end < MAX_INCOMPLETE_FRAME_COUNT * framePeriod &&
    end >= video.lastFrameTime - MAX_FINAL_LOSS_SECONDS;
  if (!isTruncationTolerated && isNeeded(end, video.duration)) {
    throw context.createError(
      `the video is truncated or damaged from ${formatSeconds(end)} to its declared end at ${formatSeconds(video.duration)}`,
    );
  }
}

/**
 * Yields every frame from the one that is displayed at `start`, or an earlier one, until the caller stops.
 *
 * @throws `INVALID_FILE` if frames cannot be decoded in an interval for which `isNeeded` is true.
 */
export async function* decodeFrames(
  video: Video,
  start: number,
  settings: PictureSettings,
  isNeeded: IntervalFilter,
): AsyncGenerator<VideoFrame> {
  for (const margin of video.isSeekable ? SEEK_MARGINS : [Infinity]) {
    const seekTime = start - margin;
    let hasStarted = seekTime <= 0;
    for await (const frame of decodeFromKeyframe(video, seekTime, settings, isNeeded)) {
      hasStarted ||= frame.time <= start + TIME_TOLERANCE_SECONDS;
      if (!hasStarted) break;
      yield frame;
    }
    if (hasStarted) return;
  }
}
