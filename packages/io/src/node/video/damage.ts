// Locates damage in a video that ffmpeg conceals while it decodes.
import { createInterface } from 'node:readline';
import { CORRUPT_FRAME, type FfmpegProcess, startProcess } from './ffmpeg';
import { TIME_TOLERANCE_SECONDS } from './options';
import { isClockRestart, type Packet, readPackets } from './packets';
import type { Video } from './probe';

/** A frame's time on the container's clock, and the number of times that the clock has restarted before it. */
export interface FramePosition {
  clock: number;
  restartCount: number;
}

interface FrameStatus extends FramePosition {
  isKeyframe: boolean;
  isCorrupt: boolean;
}

/** The line that `-debug_ts` logs for each decoded frame. */
const DECODED_FRAME = /decoder ->.*? (?:best_effort_ts|pts):(\S+) .*keyframe:(\d).*time_base:(\d+)\/(\d+)/;

/** Decodes on one thread, because only then does ffmpeg log each error beside its frame. */
async function* scanFrames(
  video: Video,
  inputArguments: string[],
  signal?: AbortSignal,
): AsyncGenerator<FrameStatus> {
  const args = [
    '-debug_ts',
    '-threads',
    '1',
    ...inputArguments,
    '-fps_mode',
    'passthrough',
    '-f',
    'null',
    '-',
  ];
  await using ffmpeg = startProcess(video.context, 'ffmpeg', args, signal);
  let previousClock: number | undefined;
  let restartCount = 0;
  let messages = '';
  for await (const line of createInterface({ input: ffmpeg.log })) {
    const match = DECODED_FRAME.exec(line);
    if (!match) {
      if (CORRUPT_FRAME.test(line)) messages += line;
      continue;
    }
    const [ticks, keyframeFlag, numerator, denominator] = match.slice(1).map(Number);
    const clock = Number.isNaN(ticks)
      ? (previousClock ?? video.origin) + video.framePeriod
      : (ticks * numerator) / denominator;
    const isKeyframe = keyframeFlag === 1;
    if (isClockRestart(clock - (previousClock ?? clock), video.isTransportStream)) restartCount++;
    // Concealment is logged in decoding order, so it also marks the B-frames that depend on a later frame.
    const isCorrupt = isKeyframe ? messages.includes('corrupt decoded') : messages !== '';
    [previousClock, messages] = [clock, ''];
    yield { clock, restartCount, isKeyframe, isCorrupt };
  }
}

/** Detects lost and corrupt frames in the output of a running `decoder`. It starts other processes only after an error is logged. */
export class DamageInspector implements AsyncDisposable {
  readonly #frames: AsyncGenerator<FrameStatus>;
  #latest?: FrameStatus;
  #packets?: Packet[];

  constructor(
    readonly video: Video,
    readonly decoder: FfmpegProcess,
    inputArguments: string[],
    readonly signal?: AbortSignal,
  ) {
    this.#frames = scanFrames(video, inputArguments, signal);
  }

  /** Returns whether the interval without frames from `start` to `end`, on the container's clock, is a loss and not a pause. */
  async hasLostFrames(start: number, end: number): Promise<boolean> {
    const { hasErrors, isContainerCorrupt } = this.decoder.diagnostics;
    if (isContainerCorrupt || !hasErrors) return isContainerCorrupt;
    this.#packets ??= await readPackets(this.video.context, this.signal);
    return this.#packets.some(
      ({ time }) => time > start + TIME_TOLERANCE_SECONDS && time < end - TIME_TOLERANCE_SECONDS,
    );
  }

  /** Returns whether a frame is corrupt or, if `isPreviousDamaged`, is predicted from earlier ones. Positions must ascend. */
  async isFrameDamaged(position: FramePosition, isPreviousDamaged: boolean): Promise<boolean> {
    if (!isPreviousDamaged && !this.decoder.diagnostics.hasCorruptFrames) return false;
    const minClock = position.clock - TIME_TOLERANCE_SECONDS;
    const isEarlier = ({ clock, restartCount }: FrameStatus) =>
      restartCount === position.restartCount ? clock < minClock : restartCount < position.restartCount;
    while (!this.#latest || isEarlier(this.#latest)) {
      const { value, done } = await this.#frames.next();
      if (done) return isPreviousDamaged;
      this.#latest = value;
    }
    return this.#latest.isCorrupt || (isPreviousDamaged && !this.#latest.isKeyframe);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#frames.return(undefined);
  }
}
