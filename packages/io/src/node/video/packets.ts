// Derives a video's timing from its packets, for files whose header is missing or unreliable.
import { text } from 'node:stream/consumers';
import { median } from '@mi/core';
import type { FileContext } from '../../file/context';
import { getInputArguments, startProcess } from './ffmpeg';

/** The largest decrease in time that frame reordering explains. A larger one is a restart of the clock. */
const MAX_REORDER_SECONDS = 0.5;
/** In a transport stream, a larger step forward is a restart of the clock and not a pause. */
const MAX_TRANSPORT_PAUSE_SECONDS = 60;
/** Matroska reports its 1 ms resolution as the duration of a frame that has none. */
const MIN_FRAME_SECONDS = 0.0011;

export interface Packet {
  /** Presentation and decoding times on the container's clock, in seconds. */
  time: number;
  decodeTime: number;
  duration: number;
  isKeyframe: boolean;
  /** Whether an edit list hides the frame. */
  isDiscarded: boolean;
}

export interface PacketTiming {
  /** The time of the first decodable frame on the container's clock. */
  origin: number;
  duration: number;
  /** Seconds from the first frame to the start of the last one. */
  lastFrameTime: number;
  frameCount: number;
  /** The median time between frames. */
  framePeriod: number;
}

/** Runs ffprobe on the first video stream and returns its output. */
export async function runProbe(context: FileContext, args: string[], signal?: AbortSignal): Promise<string> {
  const probeArguments = ['-select_streams', 'V:0', ...args, ...getInputArguments(context.fileName)];
  await using ffprobe = startProcess(context, 'ffprobe', probeArguments, signal);
  const [output] = await Promise.all([text(ffprobe.output), ffprobe.exited]);
  return output;
}

/** Lists the video packets in decoding order, without decoding them. */
export async function readPackets(context: FileContext, signal?: AbortSignal): Promise<Packet[]> {
  const entries = 'packet=pts_time,dts_time,duration_time,flags';
  const output = await runProbe(context, ['-show_entries', entries, '-of', 'csv=p=0'], signal);
  return output.split('\n').flatMap((line) => {
    const [pts, dts, duration, flags = ''] = line.split(',');
    const [time, decodeTime] = [Number(pts === 'N/A' ? dts : pts), Number(dts)];
    if (flags === '' || Number.isNaN(time)) return [];
    return {
      time,
      decodeTime,
      duration: Number(duration),
      isKeyframe: flags.includes('K'),
      isDiscarded: flags.includes('D'),
    };
  });
}

/** Returns whether a `step` in seconds between consecutive frames is a restart of the clock, as in concatenated files. */
export function isClockRestart(step: number, isTransportStream: boolean): boolean {
  return step < -MAX_REORDER_SECONDS || (isTransportStream && step > MAX_TRANSPORT_PAUSE_SECONDS);
}

/** Returns the timing of `packets`, with the parts between clock restarts concatenated, or undefined if none is displayed. */
export function measureTiming(packets: Packet[], isTransportStream: boolean): PacketTiming | undefined {
  const firstKeyframeIndex = Math.max(
    packets.findIndex(({ isKeyframe }) => isKeyframe),
    0,
  );
  const parts: Packet[][] = [];
  for (let index = firstKeyframeIndex; index < packets.length; index++) {
    const step = packets[index].decodeTime - packets[index - 1]?.decodeTime;
    if (index === firstKeyframeIndex || isClockRestart(step, isTransportStream)) parts.push([]);
    const part = parts[parts.length - 1];
    // Frames that precede the first keyframe in display order cannot be decoded.
    const isDecodable = parts.length > 1 || packets[index].time >= packets[firstKeyframeIndex].time;
    if (isDecodable && !packets[index].isDiscarded) part.push(packets[index]);
  }
  const sortedParts = parts
    .filter(({ length }) => length > 0)
    .map((part) => part.sort((a, b) => a.time - b.time));
  if (sortedParts.length === 0) return undefined;
  const steps = sortedParts
    .flatMap((part) => part.slice(1).map(({ time }, index) => time - part[index].time))
    .filter((step) => step > 0);
  const framePeriod = steps.length > 0 ? median(steps) : sortedParts[0][0].duration || 1;
  // With reordered frames, a packet's duration is in decoding order and does not apply to its frame.
  const isReordered = packets.some(({ time }, index) => time < packets[index - 1]?.time);
  let [duration, lastFrameTime, frameCount] = [0, 0, 0];
  for (const part of sortedParts) {
    const last = part[part.length - 1];
    lastFrameTime = duration + last.time - part[0].time;
    duration =
      lastFrameTime + (last.duration > MIN_FRAME_SECONDS && !isReordered ? last.duration : framePeriod);
    frameCount += part.length;
  }
  return { origin: sortedParts[0][0].time, duration, lastFrameTime, frameCount, framePeriod };
}
