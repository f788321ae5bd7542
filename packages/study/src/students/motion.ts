import { mean } from '@mi/core';
import { pick } from '@mi/eval';
import { selectEvenFrames } from '@mi/models';
import type { Experiment } from '../experiment';
import type { Network } from '../runs/run';
import { getBlob } from '../store/blobs';

const MAX_SAMPLED_CLIP_COUNT = 64;
/** A smaller change of a pixel value, out of 255, is sensor or compression noise. */
const MAX_NOISE_AMPLITUDE = 8;
/** About 7% of the values change around a person in front of a fixed camera, and 40% or more on a road. */
const MAX_FIXED_CAMERA_CHANGED_FRACTION = 0.2;

/** Returns the fraction of pixel values that differ between the first and the middle frame of `clip`. */
function computeChangedFraction(clip: Uint8Array, frameCount: number): number {
  const frameLength = clip.length / frameCount;
  const middleOffset = Math.floor(frameCount / 2) * frameLength;
  let changedCount = 0;
  for (let index = 0; index < frameLength; index++)
    if (Math.abs(clip[middleOffset + index] - clip[index]) > MAX_NOISE_AMPLITUDE) changedCount++;
  return changedCount / frameLength;
}

/**
 * Resolves an unset `student.motion`: motion is amplified if the training clips come from a fixed camera. With a moving
 * camera it does not raise the accuracy, and a live stream would have to encode the whole clip for each decision.
 *
 * @param clipKeys The blob key of each clip.
 * @returns `network` with the resolved `video.motion`.
 */
export async function resolveMotion(
  { settings, split, store }: Experiment,
  network: Network,
  clipKeys: string[],
): Promise<Network> {
  const { video } = network;
  if (!video || settings.student.motion !== undefined || network.model !== 'LRCN_Pooled') return network;
  const { train } = split.development;
  const sampledClips = pick(
    train,
    selectEvenFrames(train.length, Math.min(train.length, MAX_SAMPLED_CLIP_COUNT)),
  );
  const changedFractions = await Array.fromAsync(pick(clipKeys, sampledClips), async (key) =>
    computeChangedFraction(await getBlob(store, key), video.storedFrames),
  );
  return {
    ...network,
    video: { ...video, motion: mean(changedFractions) < MAX_FIXED_CAMERA_CHANGED_FRACTION },
  };
}
