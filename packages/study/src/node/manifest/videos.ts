import { availableParallelism } from 'node:os';
import { describeValue, groupIndicesByLabel, MiError, range } from '@mi/core';
import { pick } from '@mi/eval';
import { probeVideo, streamClips, type VideoInfo } from '@mi/io/node';
import type { ClipRequest, ClipTiming } from '../../data/study-data';
import { putBlob } from '../../store/blobs';
import { computeCached } from '../../store/cache';
import type { Store } from '../../store/store';
import { hashFile } from '../hash-file';
import type { ClipRow } from './clips';
import { FUNCTION_NAME } from './tables';

/** A video file and its clips. */
export interface Video extends VideoInfo {
  path: string;
  /** The SHA-256 digest of the file's contents. */
  hash: string;
  clipIndices: number[];
}

/** The relative difference in duration that is accepted between files, which may be cut on keyframes. */
const FILE_DURATION_TOLERANCE = 0.1;

/** Maps one item per core at a time, because each call starts an ffmpeg process. The first error stops the rest. */
async function mapWithConcurrency<Item, Result>(
  items: Item[],
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let nextIndex = 0;
  const processItems = async () => {
    for (let index = nextIndex++; index < items.length; index = nextIndex++) {
      results[index] = await map(items[index]).catch((error) => {
        nextIndex = items.length;
        throw error;
      });
    }
  };
  await Promise.all(range(availableParallelism()).map(processItems));
  return results;
}

/** Probes and hashes each distinct video of `rows`. */
export function probeVideos(rows: ClipRow[], signal?: AbortSignal): Promise<Video[]> {
  return mapWithConcurrency(
    [...groupIndicesByLabel(rows.map(({ path }) => path))],
    async ([path, clipIndices]) => ({
      ...(await probeVideo(path)),
      path,
      hash: await hashFile(path, signal),
      clipIndices,
    }),
  );
}

function getCommonFileDuration(videos: Video[]): number {
  const sorted = videos.toSorted((a, b) => a.duration - b.duration);
  const [shortest, longest] = [sorted[0], sorted[sorted.length - 1]];
  if (longest.duration <= (1 + FILE_DURATION_TOLERANCE) * shortest.duration) return shortest.duration;
  const message = `${shortest.path} lasts ${shortest.duration.toFixed(2)} s and ${longest.path} ${longest.duration.toFixed(2)} s; specify each clip's start, and clipDuration in the manifest`;
  throw new MiError('AMBIGUOUS_INPUT', FUNCTION_NAME, message);
}

/**
 * Returns the duration that all clips have, in seconds.
 *
 * @throws `INVALID_INPUT` for a clip that ends after its video; `AMBIGUOUS_INPUT` for whole files of different durations.
 */
export function getClipDuration(videos: Video[], rows: ClipRow[]): number {
  const clipDuration = rows.reduce(
    (shortest, { duration = Infinity }) => Math.min(shortest, duration),
    Infinity,
  );
  if (clipDuration === Infinity) return getCommonFileDuration(videos);
  for (const { path, duration, frameRate, clipIndices } of videos) {
    const invalidClip = pick(rows, clipIndices).find(
      ({ start }) => start + clipDuration > duration + 1 / frameRate,
    );
    if (!invalidClip) continue;
    const message = `clip ${describeValue(invalidClip.id)} ends at ${invalidClip.start + clipDuration} s, but ${path} lasts ${duration.toFixed(2)} s; check its start and the clip duration`;
    throw new MiError('INVALID_INPUT', FUNCTION_NAME, message);
  }
  return clipDuration;
}

/**
 * Decodes the clips into `store`, unless a video with the same contents was decoded with the same settings.
 *
 * @returns The blob key of each of `rows`.
 */
export async function storeVideoClips(
  store: Store,
  videos: Video[],
  rows: ClipRow[],
  { skip, clipDuration }: ClipTiming,
  { frames, size, signal, onClip }: ClipRequest,
): Promise<string[]> {
  const keys: string[] = [];
  await mapWithConcurrency(videos, async ({ path, hash, clipIndices }) => {
    const spans = pick(rows, clipIndices).map(({ start }) => ({
      start: start + skip,
      duration: clipDuration - skip,
    }));
    const decodeVideo = async () => {
      const decodedKeys: string[] = [];
      for await (const { index, clip } of streamClips(path, spans, { frames, size, signal })) {
        decodedKeys[index] = await putBlob(store, clip.data);
        onClip();
      }
      return decodedKeys;
    };
    const videoKeys = await computeCached(
      store,
      { video: hash, spans, frames, size },
      decodeVideo,
      (cached) => cached,
    );
    for (const [index, key] of videoKeys.entries()) keys[clipIndices[index]] = key;
  });
  return keys;
}
