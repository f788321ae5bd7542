import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Dense, isStrided, MiError, readOptions, rule, type StridedArray, toDenseBytes } from '@mi/core';
import { replaceFile } from '@mi/core/node';
import { FileContext } from '../../file/context';
import { getFileIdentity } from '../files';
import { startProcess, toFileArgument } from './ffmpeg';
import { listFrameTimes, sampleFrames } from './frames';
import {
  createPictureRules,
  createSpanRules,
  type PictureOptions,
  resolveSpan,
  type VideoSpan,
} from './options';
import { openVideo } from './probe';

/** The options of {@link writeVideo}. */
export interface WriteVideoOptions {
  /** Frames per second. */
  frameRate: number;
  /** H.264's constant rate factor, from 0 (largest file) to 51. The default, 18, is visually lossless. */
  compression?: number;
  signal?: AbortSignal;
}

/** The options of {@link cutClip}. */
export type CutOptions = VideoSpan & PictureOptions & Pick<WriteVideoOptions, 'compression'>;

type Frames = Iterable<StridedArray> | AsyncIterable<StridedArray>;

const createCompressionRule = () => rule.integer({ min: 0, max: 51 }).default(18);

function validateOutputPath(functionName: string, path: string): FileContext {
  const extension = extname(rule.string().check(functionName, 'path', path)).toLowerCase();
  rule.oneOf(['.mp4']).check(functionName, "the output's extension", extension);
  return new FileContext(functionName, path);
}

/** Yields the non-empty frames or clips as dense bytes. Throws `SHAPE_MISMATCH` if their sizes differ. */
async function* validateFrames(functionName: string, frames: Frames): AsyncGenerator<Dense<Uint8Array>> {
  let expectedShape: string | undefined;
  for await (const item of frames) {
    const dense = toDenseBytes(functionName, 'frames', item, [3, 4]);
    expectedShape ??= [...dense.shape.slice(-3, -1), 3].join(', ');
    if (dense.shape.slice(-3).join(', ') !== expectedShape) {
      const message = `each frame must have shape [${expectedShape}], got [${dense.shape.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    if (dense.data.length > 0) yield dense;
  }
}

function getEncoderArguments(
  path: string,
  [height, width]: readonly number[],
  { frameRate, compression }: WriteVideoOptions,
): string[] {
  // 4:2:0, which all players support, requires even dimensions.
  const pixelFormat = width % 2 === 0 && height % 2 === 0 ? 'yuv420p' : 'yuv444p';
  return [
    ...[
      '-f',
      'rawvideo',
      '-pix_fmt',
      'rgb24',
      '-s',
      `${width}x${height}`,
      '-r',
      String(frameRate),
      '-i',
      'pipe:0',
    ],
    ...['-sws_flags', 'bicubic+accurate_rnd', '-colorspace', 'smpte170m'],
    ...['-c:v', 'libx264', '-preset', 'veryfast', '-crf', String(compression), '-pix_fmt', pixelFormat],
    // The thread count is fixed because it affects the encoder's output.
    ...['-threads', '2', '-map_metadata', '-1', '-movflags', '+faststart', '-f', 'mp4', toFileArgument(path)],
  ];
}

async function encodeVideo(context: FileContext, frames: Frames, settings: WriteVideoOptions): Promise<void> {
  await using items = validateFrames(context.functionName, frames);
  const first = await items.next();
  if (first.done)
    throw new MiError('INSUFFICIENT_DATA', context.functionName, 'frames must have at least one frame');
  await replaceFile(context.fileName, async (temporaryPath) => {
    const args = getEncoderArguments(temporaryPath, first.value.shape.slice(-3), settings);
    await using ffmpeg = startProcess(context, 'ffmpeg', args, settings.signal);
    let inputFailure: { cause: unknown } | undefined;
    // The bytes are copied, because the caller may reuse a buffer while the pipe still holds it.
    async function* readBytes() {
      try {
        yield first.value.data.slice();
        for await (const { data } of items) yield data.slice();
      } catch (cause) {
        inputFailure = { cause };
      }
    }
    await pipeline(readBytes, ffmpeg.input).catch(() => {});
    await ffmpeg.exited;
    if (inputFailure) throw inputFailure.cause;
  });
}

/**
 * Writes an H.264 MP4. An existing file is replaced atomically.
 *
 * @param path Ends in `.mp4`.
 * @param frames A clip of RGB bytes, [frames, height, width, 3], or a stream of clips or frames, [height, width, 3].
 * @throws `SHAPE_MISMATCH` if the frame sizes differ, `INSUFFICIENT_DATA` without frames, `UNAVAILABLE` if ffmpeg is
 * not installed.
 */
export async function writeVideo(
  path: string,
  frames: StridedArray | Iterable<StridedArray> | AsyncIterable<StridedArray>,
  options: WriteVideoOptions,
): Promise<void> {
  const functionName = 'writeVideo';
  const settings = readOptions(functionName, options, {
    frameRate: rule.number({ above: 0, max: 1000 }),
    compression: createCompressionRule(),
    signal: rule.signal().optional(),
  });
  const context = validateOutputPath(functionName, path);
  const isFrameSource = (value: unknown) =>
    isStrided(value) || Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value);
  rule
    .predicate('an array of pixels or an iterable of them', isFrameSource)
    .check(functionName, 'frames', frames);
  await encodeVideo(context, isStrided(frames) ? [frames] : frames, settings);
}

/**
 * Writes a span of a video to an MP4 without audio. It re-encodes the frames that `readFrames` gives, at a constant rate.
 *
 * @param outputPath Ends in `.mp4`. An existing file is replaced atomically.
 * @throws `ALREADY_EXISTS` if `outputPath` is the input, and the errors of `readClip`.
 */
export async function cutClip(path: string, outputPath: string, options?: CutOptions): Promise<void> {
  const functionName = 'cutClip';
  const settings = readOptions(functionName, options, {
    ...createSpanRules(),
    ...createPictureRules(),
    compression: createCompressionRule(),
  });
  const output = validateOutputPath(functionName, outputPath);
  const video = await openVideo(functionName, path, settings.signal);
  if (getFileIdentity(outputPath) === getFileIdentity(path)) {
    throw output.createError('the output is the input video; choose another path', 'ALREADY_EXISTS');
  }
  const frameRate = 1 / video.framePeriod;
  const times = listFrameTimes(resolveSpan(video, settings), frameRate);
  async function* readImages() {
    for await (const { image } of sampleFrames(video, times, settings)) yield image;
  }
  await encodeVideo(output, readImages(), { ...settings, frameRate });
}
