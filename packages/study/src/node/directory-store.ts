import { readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { readOptions, rule, sum } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import type { Store } from '../store/store';

/** Options of {@link pruneStore}. */
export interface PruneOptions {
  /** Entries that no study has used for this many days are deleted. The default is 30; 0 deletes all entries. */
  maxAgeDays?: number;
  /** The least recently used entries are also deleted until the store is at most this size. */
  maxBytes?: number;
}

/** The result of {@link pruneStore}. */
export interface PruneReport {
  deletedCount: number;
  deletedBytes: number;
  remainingCount: number;
  remainingBytes: number;
}

const MILLISECONDS_PER_DAY = 86_400_000;
/** The entries that studies write, and the temporary files of interrupted writes. */
const PRUNABLE_NAME = /^[\da-f]{32}\.(data|cache|run|checkpoint|token)(\.[\da-f-]+\.tmp)?$/;

function ignoreMissingFile(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/** Returns whether `path` exists, and sets its modification time, which {@link pruneStore} reads as its last use. */
async function touchFile(path: string): Promise<boolean> {
  const now = new Date();
  try {
    await utimes(path, now, now);
    return true;
  } catch {
    // Only a file's owner may set its times, and a store may be shared between users.
    return (await stat(path).catch(ignoreMissingFile)) !== undefined;
  }
}

/**
 * Creates a {@link Store} that keeps one file per entry. Any number of studies and workers may share it, and deleted
 * entries are recomputed.
 *
 * @param directory Created on the first write.
 */
export function folderStore(directory: string): Store {
  const functionName = 'folderStore';
  const root = resolve(rule.string().check(functionName, 'directory', directory));
  const nameRule = rule.predicate<string>('a hash and an extension', (name) =>
    /^[\da-f]+\.[a-z]+$/.test(`${name}`),
  );
  const getPath = (name: string) => join(root, nameRule.check(functionName, 'name', name));
  return {
    has: async (name) => touchFile(getPath(name)),
    get: async (name) =>
      (await touchFile(getPath(name))) ? readFile(getPath(name)).catch(ignoreMissingFile) : undefined,
    put: async (name, bytes) => writeFileAtomic(getPath(name), bytes),
    delete: async (name) => rm(getPath(name), { force: true }),
  };
}

/**
 * Deletes the least recently used entries of a {@link folderStore}. Other files in `directory` are not touched.
 *
 * @param directory The store's directory.
 * @returns The number and size of the deleted and remaining entries.
 */
export async function pruneStore(directory: string, options?: PruneOptions): Promise<PruneReport> {
  const functionName = 'pruneStore';
  const { maxAgeDays, maxBytes = Infinity } = readOptions(functionName, options, {
    maxAgeDays: rule.number({ min: 0 }).default(30),
    maxBytes: rule.number({ min: 0 }).optional(),
  });
  const entries: { path: string; size: number; lastUse: number }[] = [];
  for (const name of await readdir(rule.string().check(functionName, 'directory', directory))) {
    const path = join(directory, name);
    const stats = PRUNABLE_NAME.test(name) && (await stat(path).catch(ignoreMissingFile));
    if (stats) entries.push({ path, size: stats.size, lastUse: Math.floor(stats.mtimeMs) });
  }
  const cutoff = Date.now() - maxAgeDays * MILLISECONDS_PER_DAY;
  const totalBytes = sum(entries.map(({ size }) => size));
  let [deletedCount, deletedBytes] = [0, 0];
  for (const { path, size, lastUse } of entries.sort((a, b) => a.lastUse - b.lastUse)) {
    if (lastUse > cutoff && totalBytes - deletedBytes <= maxBytes) break;
    await rm(path, { force: true });
    deletedCount++;
    deletedBytes += size;
  }
  return {
    deletedCount,
    deletedBytes,
    remainingCount: entries.length - deletedCount,
    remainingBytes: totalBytes - deletedBytes,
  };
}
