import { pruneStore } from '@mi/study/node';
import type { CommandResult } from '../../shell/command';
import { formatDecimal } from '../../shell/text';

interface PruneFlags {
  store: string;
  maxAgeDays?: number;
  maxSize?: number;
}

const BYTES_PER_GB = 1e9;

/** Runs `mi distill prune`. */
export async function runCommand({ store, maxAgeDays, maxSize }: PruneFlags): Promise<CommandResult> {
  const report = await pruneStore(store, { maxAgeDays, maxBytes: maxSize && maxSize * BYTES_PER_GB });
  const formatSize = (entryCount: number, bytes: number) =>
    `${entryCount} entries (${formatDecimal(bytes / BYTES_PER_GB)} GB)`;
  const { deletedCount, deletedBytes, remainingCount, remainingBytes } = report;
  return {
    json: report,
    lines: [
      `Deleted ${formatSize(deletedCount, deletedBytes)} from ${store}; ${formatSize(remainingCount, remainingBytes)} remain.`,
    ],
  };
}
