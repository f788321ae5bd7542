import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, replaceFile, writeFileAtomic } from '@mi/core/node';
import { expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';

test('writeFileAtomic keeps the earlier file, and no temporary one, after a failed write', async () => {
  const directory = createTemporaryDirectory();
  const path = join(directory, 'model.json');
  await writeFileAtomic(path, '{"kept":true}');
  function* generateFailingChunks() {
    yield '{"kept":';
    throw new Error('disk full');
  }
  await expect(writeFileAtomic(path, generateFailingChunks())).rejects.toThrow('disk full');
  expect(await readJson('load', path)).toEqual({ kept: true });
  expect(readdirSync(directory)).toEqual(['model.json']);
});

test('readJson names the path of invalid JSON', async () => {
  const path = join(createTemporaryDirectory(), 'model.json');
  await writeFileAtomic(path, '{');
  await expect(readJson('load', path)).rejects.toThrow(`load: ${path} is not valid JSON`);
});

test('replaceFile names the destination when the disk is full', async () => {
  const path = join(createTemporaryDirectory(), 'model.json');
  const diskFull = Object.assign(new Error('ENOSPC: no space left on device, write'), {
    code: 'ENOSPC',
    syscall: 'write',
  });
  await expect(replaceFile(path, () => Promise.reject(diskFull))).rejects.toMatchObject({
    code: 'ENOSPC',
    path,
    message: expect.stringContaining(path),
  });
});
