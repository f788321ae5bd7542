// Runs the code in the docs: each `ts` block as a module of its own, and each page's `sh` blocks as one script.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { transformSync } from 'esbuild';
import { lexer, walkTokens } from 'marked';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { getToolPath, repositoryRoot, runProgram } from './shell';

const projectDirectory = inject('project');
const samplesDirectory = join(projectDirectory, 'samples');
const binDirectory = join(projectDirectory, 'bin');
const listTrackedFiles = async (pattern) =>
  (await runProgram(repositoryRoot, 'git', ['ls-files', pattern])).trim().split('\n');
const readRepositoryFile = (path) => readFileSync(join(repositoryRoot, path), 'utf8');
const toSlug = (text) => text.replace(/\W+/g, '-');

function findTokens(page, type) {
  const tokens = [];
  walkTokens(lexer(readRepositoryFile(page)), (token) => void (token.type === type && tokens.push(token)));
  return tokens;
}

const getCodeBlocks = (page, language) =>
  findTokens(page, 'code')
    .filter(({ lang }) => lang === language)
    .map(({ text }) => text);

const pages = await listTrackedFiles('*.md');
const modules = [
  ...pages.flatMap((page) =>
    getCodeBlocks(page, 'ts').map((code, index) => [`${page} block ${index + 1}`, code]),
  ),
  ...(await listTrackedFiles('examples/recipes/src/*.ts')).map((path) => [path, readRepositoryFile(path)]),
];
const scripts = pages
  .map((page) => [page, getCodeBlocks(page, 'sh').join('\n')])
  .filter(([, script]) => script);

/** Creates a working directory with the sample files that examples may assume. */
function createWorkingDirectory(name) {
  const directory = join(projectDirectory, 'docs', toSlug(name));
  cpSync(samplesDirectory, directory, { recursive: true });
  return directory;
}

beforeAll(async () => {
  for (const directory of [samplesDirectory, binDirectory]) mkdirSync(directory);
  symlinkSync(join(repositoryRoot, 'examples/cli/dist/mi.mjs'), join(binDirectory, 'mi'));
  cpSync(join(import.meta.dirname, 'write-samples.mjs'), join(projectDirectory, 'write-samples.mjs'));
  await runProgram(samplesDirectory, 'node', ['../write-samples.mjs']);
}, 120_000);

test.each(pages)('the links of %s resolve', (page) => {
  const targets = [...findTokens(page, 'link'), ...findTokens(page, 'image')].map(
    ({ href }) => href.split('#')[0],
  );
  expect(
    targets.filter(
      (path) => !path.includes(':') && !existsSync(resolve(repositoryRoot, dirname(page), path)),
    ),
  ).toEqual([]);
});

test('every example passes strict TypeScript', async () => {
  mkdirSync(join(projectDirectory, 'typed'));
  for (const [name, code] of modules)
    writeFileSync(join(projectDirectory, 'typed', `${toSlug(name)}.mts`), code);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'esnext',
    types: ['node'],
  };
  writeFileSync(join(projectDirectory, 'typed/tsconfig.json'), JSON.stringify({ compilerOptions }));
  expect(await runProgram(projectDirectory, getToolPath('tsc'), ['--project', 'typed'])).toBe('');
});

describe.concurrent('examples run', () => {
  test.each(modules)('%s', async (name, code) => {
    const directory = createWorkingDirectory(name);
    writeFileSync(
      join(directory, 'example.mjs'),
      transformSync(code, { loader: 'ts', target: 'node26' }).code,
    );
    await expect(runProgram(directory, 'node', ['example.mjs'])).resolves.toBeTypeOf('string');
  });

  test.each(scripts)('the commands of %s', async (page, script) => {
    const commands = runProgram(createWorkingDirectory(page), 'bash', ['-euc', script], {
      PATH: `${binDirectory}:${process.env.PATH}`,
    });
    await expect(commands).resolves.toBeTypeOf('string');
  });
});
