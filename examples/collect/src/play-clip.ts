/** When a clip's frames were displayed, in `performance.now()` milliseconds. */
export interface Playback {
  onsetMs: number;
  endMs: number;
  droppedFrameCount: number;
  maxFrameDelayMs: number;
}

interface PlaybackCallbacks {
  /** Called in the rendering step that displays the first frame. */
  onFirstFrame(onsetMs: number): void;
  signal: AbortSignal;
}

/**
 * Plays a clip once. The source is set only now, so that the first frame is displayed, and timed, as playback starts.
 *
 * @returns The timing of the displayed frames, or undefined if `signal` was aborted.
 */
export async function playClip(
  video: HTMLVideoElement,
  clip: Blob,
  { onFirstFrame, signal }: PlaybackCallbacks,
): Promise<Playback | undefined> {
  if (signal.aborted) return undefined;
  const { promise, resolve, reject } = Promise.withResolvers<Playback | undefined>();
  let playback: Playback | undefined;
  let callbackId = video.requestVideoFrameCallback(function recordFrame(
    _now,
    { expectedDisplayTime, mediaTime },
  ) {
    const mediaStartMs = expectedDisplayTime - 1000 * mediaTime;
    if (playback === undefined) {
      playback = { onsetMs: mediaStartMs, endMs: 0, droppedFrameCount: 0, maxFrameDelayMs: 0 };
      onFirstFrame(mediaStartMs);
    }
    playback.endMs = expectedDisplayTime;
    playback.maxFrameDelayMs = Math.max(playback.maxFrameDelayMs, mediaStartMs - playback.onsetMs);
    callbackId = video.requestVideoFrameCallback(recordFrame);
  });
  video.onended = () =>
    resolve(
      playback && { ...playback, droppedFrameCount: video.getVideoPlaybackQuality().droppedVideoFrames },
    );
  signal.addEventListener('abort', () => resolve(undefined));
  video.onerror = () => reject(new Error(`the browser cannot play the clip (${video.error?.message})`));
  const url = URL.createObjectURL(clip);
  video.src = url;
  video.play().catch(reject);
  try {
    return await promise;
  } finally {
    video.cancelVideoFrameCallback(callbackId);
    video.removeAttribute('src');
    video.load();
    URL.revokeObjectURL(url);
  }
}
