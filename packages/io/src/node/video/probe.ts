import type { FileContext } from '../../file/context';
import { getFileIdentity, validateInputPath } from '../files';
import { measureTiming, type PacketTiming, readPackets, runProbe } from './packets';

/** The result of {@link probeVideo}. */
export interface VideoInfo {
  /** The displayed size in pixels, after rotation and with square pixels. */
  width: number;
  height: number;
  /** Seconds from the first decodable frame to the end of the last one. */
  duration: number;
  /** The mean number of frames per second. */
  frameRate: number;
}

interface VideoMetadata extends VideoInfo, Pick<PacketTiming, 'origin' | 'lastFrameTime' | 'framePeriod'> {
  /** The start of the container, from which ffmpeg's `-ss` counts. It may be the start of the audio. */
  containerStart: number;
  /** Whether the container has an index of keyframes. */
  isSeekable: boolean;
  isTransportStream: boolean;
}

export interface Video extends VideoMetadata {
  context: FileContext;
}

interface ProbeReport {
  format: { format_name: string; duration?: string; start_time?: string; nb_streams: number };
  packets?: { flags: string }[];
  streams: {
    width: number;
    height: number;
    sample_aspect_ratio?: string;
    duration?: string;
    start_time?: string;
    nb_frames?: string;
    avg_frame_rate: string;
    r_frame_rate: string;
    side_data_list?: { rotation?: number }[];
  }[];
}

/** Browsers' recordings declare their 1 ms time base as the frame rate. */
const MAX_DECLARED_FRAME_RATE = 999;
const MAX_CACHED_VIDEO_COUNT = 256;

/** Keyed by {@link getFileIdentity}. A packet scan reads the whole file, and callers often read many clips of one video. */
const metadataCache = new Map<string, VideoMetadata>();

function parseRatio(ratio = ''): number {
  const [numerator, denominator] = ratio.split(/[/:]/).map(Number);
  return denominator > 0 ? numerator / denominator : 0;
}

/** Returns the timing that the header declares, and whether it can be trusted without a packet scan. */
function getDeclaredTiming({
  format,
  streams: [stream],
  packets,
}: ProbeReport): PacketTiming & { isReliable: boolean } {
  const frameRate = parseRatio(stream.avg_frame_rate);
  const origin = Number(stream.start_time ?? 0);
  const isMatroska = format.format_name.startsWith('matroska');
  // Matroska declares only the end time of the whole file.
  const duration = isMatroska
    ? format.nb_streams === 1
      ? Number(format.duration) - origin
      : Number.NaN
    : Number(stream.duration);
  const hasFrameIndex =
    /^(mov|avi)/.test(format.format_name) && Math.abs(Number(stream.nb_frames) - duration * frameRate) < 1.5;
  const isConstantRate =
    frameRate === parseRatio(stream.r_frame_rate) && frameRate > 0 && frameRate <= MAX_DECLARED_FRAME_RATE;
  return {
    origin,
    duration,
    lastFrameTime: duration - 1 / frameRate,
    frameCount: duration * frameRate,
    framePeriod: 1 / frameRate,
    isReliable:
      (isMatroska || hasFrameIndex) &&
      isConstantRate &&
      duration > 0 &&
      packets?.[0]?.flags.includes('K') === true,
  };
}

async function readMetadata(context: FileContext, signal?: AbortSignal): Promise<VideoMetadata> {
  const probeArguments = [
    '-show_format',
    '-show_streams',
    '-show_entries',
    'packet=flags',
    '-read_intervals',
    '%+#1',
    '-of',
    'json',
  ];
  const report: ProbeReport = JSON.parse(await runProbe(context, probeArguments, signal));
  const {
    format,
    streams: [stream],
  } = report;
  if (!(stream?.width > 0 && stream.height > 0)) throw context.createError('file has no video stream');

  const isTransportStream = /^mpeg/.test(format.format_name);
  const declared = getDeclaredTiming(report);
  let timing = declared.isReliable
    ? declared
    : measureTiming(await readPackets(context, signal), isTransportStream);
  if (!timing) throw context.createError('the video stream has no frames');
  // A truncated MP4 keeps its declared duration, so that reading the missing part is an error.
  const isTruncated =
    format.format_name.startsWith('mov') &&
    timing.frameCount < Number(stream.nb_frames) &&
    declared.duration > timing.duration + 1;
  if (isTruncated) timing = { ...declared, framePeriod: timing.framePeriod };

  const measuredRate = timing.frameCount / timing.duration;
  const declaredRates = [stream.avg_frame_rate, stream.r_frame_rate].map(parseRatio);
  const frameRate = declaredRates.find((rate) => Math.abs(rate / measuredRate - 1) < 2e-3) ?? measuredRate;
  if (!(frameRate > 0 && frameRate < Infinity))
    throw context.createError(
      `the video stream has an invalid frame rate: ${timing.frameCount} frames in ${timing.duration} s`,
    );
  const displayWidth = Math.max(Math.round(stream.width * (parseRatio(stream.sample_aspect_ratio) || 1)), 1);
  const isRotated = stream.side_data_list?.some(({ rotation = 0 }) => Math.abs(rotation) % 180 === 90);
  return {
    width: isRotated ? stream.height : displayWidth,
    height: isRotated ? displayWidth : stream.height,
    duration: Number(timing.duration.toFixed(6)),
    frameRate,
    // Rounded timestamps give a less exact period than the frame rate does.
    framePeriod: Math.abs(timing.framePeriod - 1 / frameRate) < 1e-3 ? 1 / frameRate : timing.framePeriod,
    origin: timing.origin,
    lastFrameTime: timing.lastFrameTime,
    containerStart: Number(format.start_time ?? 0),
    isSeekable: /^(mov|matroska)/.test(format.format_name),
    isTransportStream,
  };
}

/** Probes the video at `path`, with errors that name `functionName`. */
export async function openVideo(functionName: string, path: string, signal?: AbortSignal): Promise<Video> {
  const context = await validateInputPath(functionName, path);
  const identity = getFileIdentity(path);
  const metadata = metadataCache.get(identity) ?? (await readMetadata(context, signal));
  if (metadataCache.size >= MAX_CACHED_VIDEO_COUNT) metadataCache.clear();
  metadataCache.set(identity, metadata);
  return { ...metadata, context };
}

/**
 * Returns the size, duration and frame rate of a video.
 *
 * If the header has no reliable duration, it is measured from the packets, once per process.
 *
 * @throws `INVALID_FILE` if `path` is not a video, `UNAVAILABLE` if ffprobe is not installed.
 */
export async function probeVideo(path: string): Promise<VideoInfo> {
  const { width, height, duration, frameRate } = await openVideo('probeVideo', path);
  return { width, height, duration, frameRate };
}
