// Which clips are close to each other in their source video.
import { range } from '@mi/core';
import { type ClipInfo, TIME_TOLERANCE } from '../data/study-data';

interface IndexedSpan {
  index: number;
  start: number;
  end: number;
}

/** Returns the spans of each video, sorted by start time. */
function getTimelines(clips: readonly ClipInfo[]): IndexedSpan[][] {
  const spans = clips.flatMap(({ span }, index) => (span ? { ...span, index } : []));
  return Array.from(Map.groupBy(spans, ({ source }) => source).values(), (timeline) =>
    timeline.sort((a, b) => a.start - b.start),
  );
}

/**
 * Links clips of one video that are less than `maxDistance` seconds apart into chains.
 *
 * @returns For each clip, the index of the first clip of its chain.
 */
export function findChains(clips: readonly ClipInfo[], maxDistance: number): number[] {
  const chainIds = range(clips.length);
  for (const timeline of getTimelines(clips)) {
    let [chainId, chainEnd] = [0, -Infinity];
    for (const { index, start, end } of timeline) {
      if (start > chainEnd + maxDistance - TIME_TOLERANCE) chainId = index;
      chainIds[index] = chainId;
      chainEnd = Math.max(chainEnd, end);
    }
  }
  return chainIds;
}

/** Returns whether any two clips of one video are less than `maxDistance` seconds apart. */
export function hasNeighbors(clips: readonly ClipInfo[], maxDistance: number): boolean {
  return new Set(findChains(clips, maxDistance)).size < clips.length;
}

/**
 * Removes the candidates that would leak a held-out clip into training.
 *
 * @param candidates Clip indices.
 * @param heldOut Clip indices.
 * @param gap In seconds.
 * @returns The `candidates` that share no group with a held-out clip and are at least `gap` away from all of them.
 */
export function purgeNeighbors(
  clips: readonly ClipInfo[],
  candidates: readonly number[],
  heldOut: readonly number[],
  gap: number,
): number[] {
  const heldOutSet = new Set(heldOut);
  const purged = new Set(heldOut);
  for (const timeline of getTimelines(clips)) {
    // The exact reverse order, so that each pair of clips is compared in one of the two passes.
    const reversed = timeline.map(({ index, start, end }) => ({ index, start: -end, end: -start })).reverse();
    for (const spans of [timeline, reversed]) {
      let heldOutEnd = -Infinity;
      for (const { index, start, end } of spans) {
        if (heldOutSet.has(index)) heldOutEnd = Math.max(heldOutEnd, end);
        else if (start < heldOutEnd + gap - TIME_TOLERANCE) purged.add(index);
      }
    }
  }
  const heldOutGroups = new Set<string | undefined>(heldOut.flatMap((index) => clips[index].group ?? []));
  return candidates.filter((index) => !purged.has(index) && !heldOutGroups.has(clips[index].group));
}
