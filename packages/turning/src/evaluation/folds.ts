import { MiError, sum } from '@mi/core';
import type { Split } from '@mi/eval';
import { createEventFolds, DEFAULT_FOLD_COUNT, getDefaultFoldCount, splitBetweenEvents } from '@mi/maneuver';
import type { Drive } from '../data/drives';

/** A drive, or a block of one that starts `offset` seconds into it. */
export interface DriveBlock extends Drive {
  driveIndex: number;
  offset: number;
}

/**
 * Creates folds of whole drives or, if only one drive has turns, of blocks that are cut between turns.
 *
 * @throws `INSUFFICIENT_DATA` with fewer than 2 turns.
 */
export function planFolds(
  functionName: string,
  drives: readonly Drive[],
  seed: number,
  foldCount?: number,
): { blocks: DriveBlock[]; splits: Split[]; heldOut: 'drives' | 'blocks' } {
  const turnCount = sum(drives.map(({ turns }) => turns.length));
  if (turnCount < 2) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `drives must have at least 2 labeled turns, so that one can be held out, got ${turnCount}`,
    );
  }
  const heldOut = drives.filter(({ turns }) => turns.length > 0).length >= 2 ? 'drives' : 'blocks';
  const blocksPerDrive = heldOut === 'drives' ? 1 : (foldCount ?? DEFAULT_FOLD_COUNT);
  const blocks = drives.flatMap((drive, driveIndex) =>
    splitBetweenEvents(drive.log, drive.turns, blocksPerDrive).map(({ log, events, offset }) => ({
      log,
      turns: events,
      driveIndex,
      offset,
    })),
  );
  // Turns are spread without regard to their class, so that no training set is left without any.
  const units = blocks.map(({ turns }, group) => ({ group, labels: turns.map(() => 0) }));
  return {
    blocks,
    splits: createEventFolds(units, foldCount ?? getDefaultFoldCount(blocks.length), seed),
    heldOut,
  };
}
