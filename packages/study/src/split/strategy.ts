import { childSeed, groupIndicesByLabel, type Label } from '@mi/core';
import {
  groupedFolds,
  groupedSplit,
  pick,
  stratifiedFolds,
  stratifiedSplit,
  timeBlockedFolds,
  timeBlockedSplit,
} from '@mi/eval';
import type { ClipInfo } from '../data/study-data';
import { findChains, hasNeighbors } from './timeline';

/** What a split depends on, in addition to the clips. */
export interface SplitSettings {
  folds: number;
  testFraction: number;
  seed: number;
  /** The minimum seconds between clips of one video on different sides. */
  gap?: number;
  /** Whether adjacent clips of a video are independent trials. */
  concatenated?: boolean;
}

/** How clips are divided so that no group and no chain of neighboring clips is on two sides. */
export interface SplitStrategy {
  method: 'stratified' | 'grouped' | 'timeBlocked';
  /** Seconds around held-out clips in which no clip is trained on. */
  gap: number;
  /** By clip index: the clip's group name, or the number of its chain. */
  groupIds: Label[];
  seed: number;
}

/** The default gap, in seconds, between overlapping clips that are not otherwise chained. */
const OVERLAP_GAP_SECONDS = 1;

/** Returns the distance in seconds below which clips are neighbors: one clip length, unless they are independent. */
function getNeighborDistance(clips: readonly ClipInfo[], { concatenated }: SplitSettings): number {
  if (concatenated || clips.every(({ group }) => group !== undefined)) return 0;
  return clips.reduce((longest, { span }) => Math.max(longest, span ? span.end - span.start : 0), 0);
}

/**
 * Chooses the strategy for a subset of the clips.
 *
 * @param indices The clips to divide. Unlabeled ones affect only the gap.
 */
export function chooseStrategy(
  allClips: readonly ClipInfo[],
  indices: readonly number[],
  settings: SplitSettings,
): SplitStrategy {
  const clips = pick(allClips, indices);
  const neighborDistance = getNeighborDistance(clips, settings);
  const gap =
    settings.gap ?? (hasNeighbors(clips, neighborDistance) ? neighborDistance || OVERLAP_GAP_SECONDS : 0);

  const labeled = indices.filter((index) => allClips[index].label !== undefined);
  const chainIds = findChains(pick(allClips, labeled), Math.max(gap, neighborDistance));
  const groupIds: Label[] = [];
  for (const [position, index] of labeled.entries()) {
    const { group } = allClips[index];
    groupIds[index] = group === undefined ? chainIds[position] : `group ${group}`;
  }
  const groups = [...groupIndicesByLabel(pick(groupIds, labeled))];
  const maxChainLength = Math.max(1, labeled.length / settings.folds / 2);
  const hasLongChain = groups.some(([id, { length }]) => typeof id === 'number' && length > maxChainLength);
  const method = hasLongChain ? 'timeBlocked' : groups.length < labeled.length ? 'grouped' : 'stratified';
  return { method, gap, groupIds, seed: childSeed(settings.seed, 'split') };
}

function getSplitInputs(
  allClips: readonly ClipInfo[],
  indices: readonly number[],
  { groupIds }: SplitStrategy,
) {
  const clips = pick(allClips, indices);
  return {
    labels: clips.map(({ label }) => label as string),
    groups: pick(groupIds, indices),
    spans: clips.map(({ span, id }) => span ?? { source: id, start: 0, end: 0 }),
  };
}

/** Selects a fraction of the labeled clips `indices`, and returns their indices. */
export function selectHeldOut(
  clips: readonly ClipInfo[],
  indices: readonly number[],
  strategy: SplitStrategy,
  testFraction: number,
): number[] {
  const { labels, groups, spans } = getSplitInputs(clips, indices, strategy);
  const { method, seed } = strategy;
  const splitters = {
    stratified: () => stratifiedSplit(labels, { testFraction, seed }),
    grouped: () => groupedSplit(groups, { labels, testFraction, seed }),
    timeBlocked: () => timeBlockedSplit(spans, { testFraction }),
  };
  return pick(indices, splitters[method]().test);
}

/** Partitions the labeled clips `indices` into `foldCount` parts, or into one per group if there are fewer groups. */
export function partitionIntoFolds(
  clips: readonly ClipInfo[],
  indices: readonly number[],
  strategy: SplitStrategy,
  foldCount: number,
): number[][] {
  const { labels, groups, spans } = getSplitInputs(clips, indices, strategy);
  const { method, seed } = strategy;
  const splitters = {
    stratified: () => stratifiedFolds(labels, { folds: foldCount, seed }),
    grouped: () =>
      groupedFolds(groups, { labels, folds: Math.min(foldCount, Math.max(new Set(groups).size, 2)), seed }),
    timeBlocked: () => timeBlockedFolds(spans, { folds: foldCount }),
  };
  return splitters[method]().map(({ test }) => pick(indices, test));
}
