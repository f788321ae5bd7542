// What some tests need beyond Node. They skip without it, as in `test.skipIf(!hasFfmpeg)`.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

function findProgram(name: string): string | undefined {
  return spawnSync('which', [name], { encoding: 'utf8' }).stdout?.trim() || undefined;
}

/** The directory of public recordings. */
export const dataDirectory = process.env.MI_DATA;
/** Returns a path below `dataDirectory`. */
export const getDataPath = (...path: string[]) => join(dataDirectory ?? '', ...path);

/** A Python with the packages of bench/environment.yml. */
export const pythonPath = process.env.MI_PEERS && join(process.env.MI_PEERS, 'bin/python');

/** The address of a Redis server that tests may write to. */
export const redisUrl = process.env.MI_REDIS;

export const hasFfmpeg = findProgram('ffmpeg') !== undefined;
export const firefoxPath = findProgram('firefox-esr') ?? findProgram('firefox');
export const chromiumPath = process.env.MI_CHROMIUM ?? findProgram('chromium');

/** Creates an empty directory that is removed when the running test ends. */
export function createTemporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'mi-test-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
