import { type Label, range } from '@mi/core';
import { groupedFolds, leaveOneGroupOut, pick, type Split } from '@mi/eval';
import type { CheckedLog, Maneuver } from './drives';

/** A contiguous block of a log, with event times relative to the block's start. */
export interface LogBlock<Log extends CheckedLog = CheckedLog> {
  log: Log;
  events: Maneuver[];
  /** Seconds from the start of the original log. */
  offset: number;
}

/**
 * Splits a log, halfway between events, into blocks with about equal numbers of events.
 *
 * @param events Sorted by start.
 * @param blockCount The maximum number of blocks.
 * @returns Blocks whose signals are views of the log's.
 */
export function splitBetweenEvents<Log extends CheckedLog>(
  log: Log,
  events: readonly Maneuver[],
  blockCount: number,
): LogBlock<Log>[] {
  const getBoundaryIndex = (eventIndex: number) => {
    if (eventIndex === 0) return 0;
    const { start } = events[eventIndex];
    const time = (Math.min(events[eventIndex - 1].end, start) + start) / 2;
    return Math.min(Math.round(time * log.sampleRate), log.length);
  };
  // Simultaneous events can share a boundary, which must not give a block without samples.
  const firstEventIndices = range(blockCount)
    .map((block) => Math.floor((block * events.length) / blockCount))
    .filter((eventIndex, block, candidates) => {
      if (block === 0) return true;
      const boundaryIndex = getBoundaryIndex(eventIndex);
      return boundaryIndex > getBoundaryIndex(candidates[block - 1]) && boundaryIndex < log.length;
    });
  return firstEventIndices.map((firstEventIndex, block) => {
    const endEventIndex = firstEventIndices.at(block + 1);
    const startIndex = getBoundaryIndex(firstEventIndex);
    const endIndex = endEventIndex === undefined ? log.length : getBoundaryIndex(endEventIndex);
    const signals = Object.fromEntries(
      Object.entries(log.signals).map(([name, values]) => [name, values?.subarray(startIndex, endIndex)]),
    );
    const offset = startIndex / log.sampleRate;
    return {
      log: { ...log, length: endIndex - startIndex, signals },
      events: events.slice(firstEventIndex, endEventIndex).map(({ start, end, label }) => ({
        start: Math.max(0, start - offset),
        end: Math.max(0, end - offset),
        label,
      })),
      offset,
    };
  });
}

/**
 * Creates folds of whole groups, with the events of each class spread evenly.
 *
 * @param units Each drive's or block's group, and one label per event in it.
 * @param foldCount With at least as many folds as groups, each group is held out in turn.
 * @returns Splits of the indices of `units`.
 * @throws `INSUFFICIENT_DATA` with fewer than 2 groups.
 */
export function createEventFolds(
  units: readonly { group: Label; labels: readonly Label[] }[],
  foldCount: number,
  seed: number,
): Split[] {
  const groups = units.map(({ group }) => group);
  if (foldCount >= new Set(groups).size) return leaveOneGroupOut(groups);
  // One item per event, and one per unit so that units without events are spread too.
  const items = units.flatMap(({ labels }, unitIndex) =>
    [0, ...labels].map((label) => ({ unitIndex, label })),
  );
  const getUnitIndices = (itemIndices: number[]) => [
    ...new Set(pick(items, itemIndices).map(({ unitIndex }) => unitIndex)),
  ];
  return groupedFolds(
    items.map(({ unitIndex }) => groups[unitIndex]),
    { folds: foldCount, labels: items.map(({ label }) => label), seed },
  ).map(({ train, test }) => ({ train: getUnitIndices(train), test: getUnitIndices(test) }));
}

export const DEFAULT_FOLD_COUNT = 5;
const MAX_LEAVE_ONE_OUT_GROUPS = 8;

/** Returns the number of evaluation folds: one per group, or five above eight groups. */
export function getDefaultFoldCount(groupCount: number): number {
  return groupCount > MAX_LEAVE_ONE_OUT_GROUPS ? DEFAULT_FOLD_COUNT : groupCount;
}
