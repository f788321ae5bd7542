import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryDirectory } from '../environment';
import { repositoryRoot, runProgram } from './shell';

test('npm installs the last commit from git, and its demo runs', async () => {
  const projectDirectory = createTemporaryDirectory();
  writeFileSync(join(projectDirectory, 'package.json'), '{}');
  await runProgram(projectDirectory, 'npm', ['install', `git+file://${repositoryRoot}`]);
  const result = JSON.parse(await runProgram(projectDirectory, 'node_modules/.bin/mi', ['demo', '--json']));
  expect(result.simulated).toBe(true);
  expect(readFileSync(join(projectDirectory, result.report), 'utf8')).toContain('<svg');
});
