import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderStore, pruneStore } from '@mi/study/node';
import { describe, expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';
import { parseResult } from '../src/runs/result';

const readFixture = (version: number, name = 'run') =>
  readFileSync(new URL(`fixtures/${name}-v${version}.json`, import.meta.url));

describe('parseResult', () => {
  test.each([1, 2])('opens a result of version %i', (version) => {
    const { format: _format, version: _version, ...fields } = JSON.parse(`${readFixture(version)}`);
    expect(parseResult('a.run', readFixture(version))).toEqual(fields);
  });

  test('throws INVALID_FILE for a truncated result', () => {
    expect(() => parseResult('a.run', readFixture(1).subarray(0, 50))).toThrow(
      matchMiError('INVALID_FILE', 'a.run is corrupt'),
    );
  });

  test('throws UNSUPPORTED_VERSION for a newer result', () => {
    const bytes = Buffer.from(JSON.stringify({ ...JSON.parse(`${readFixture(1)}`), version: 3 }));
    expect(() => parseResult('a.run', bytes)).toThrow(matchMiError('UNSUPPORTED_VERSION'));
  });
});

describe.each(['report', 'comparison'])('the %s format', (name) => {
  function listPaths(value: unknown, prefix = ''): string[] {
    if (Array.isArray(value)) return listPaths(value[0], prefix);
    if (typeof value !== 'object' || value === null) return [prefix];
    return Object.entries(value).flatMap(([key, child]) => listPaths(child, `${prefix}/${key}`));
  }

  test('keeps every result field of version 1', () => {
    const [oldPaths, newPaths] = [1, 2].map((version) =>
      listPaths(JSON.parse(`${readFixture(version, name)}`)),
    );
    expect(oldPaths.filter((path) => !path.startsWith('/settings') && !newPaths.includes(path))).toEqual([]);
  });
});

describe('pruneStore', () => {
  const NAMES = ['a', 'b', 'c'].map((digit) => `${digit.repeat(32)}.data`);

  /** Creates three entries of 10 bytes, last used 50, 40 and 10 days ago, and one unrelated file. */
  function createOldStore(): string {
    const directory = createTemporaryDirectory();
    for (const [index, name] of [...NAMES, 'notes.txt'].entries()) {
      writeFileSync(join(directory, name), new Uint8Array(10));
      const lastUse = new Date(Date.now() - [50, 40, 10, 90][index] * 86_400_000);
      utimesSync(join(directory, name), lastUse, lastUse);
    }
    return directory;
  }

  test('deletes entries that were unused for 30 days, and no other file', async () => {
    const directory = createOldStore();
    expect(await pruneStore(directory)).toEqual({
      deletedCount: 2,
      deletedBytes: 20,
      remainingCount: 1,
      remainingBytes: 10,
    });
    expect(readdirSync(directory)).toEqual([NAMES[2], 'notes.txt']);
  });

  test('keeps the most recently read entries within maxBytes', async () => {
    const directory = createOldStore();
    await folderStore(directory).get(NAMES[0]);
    await pruneStore(directory, { maxAgeDays: 100, maxBytes: 15 });
    expect(readdirSync(directory)).toEqual([NAMES[0], 'notes.txt']);
  });
});
