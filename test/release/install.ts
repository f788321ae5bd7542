// Packs every package and installs the tarballs into an empty project, with install scripts off.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { config } from '../../package.json';
import { packageNames, repositoryRoot, runProgram } from './shell';

export default async function setup(context) {
  const projectDirectory = mkdtempSync(join(tmpdir(), 'mi-user-'));
  const packArguments = [
    '--filter',
    './packages/*',
    'pack',
    '--out',
    join(projectDirectory, 'tarballs/%s.tgz'),
  ];
  await runProgram(repositoryRoot, 'npx', ['-y', config.packageManager, ...packArguments]);
  writeFileSync(join(projectDirectory, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  const tarballs = packageNames.map((name) => `./tarballs/mi-${name}.tgz`);
  await runProgram(projectDirectory, 'npm', [
    'install',
    '--ignore-scripts',
    ...tarballs,
    '@tensorflow/tfjs@4',
    '@types/node@26',
  ]);
  context.provide('project', projectDirectory);
  return () => rmSync(projectDirectory, { recursive: true });
}
