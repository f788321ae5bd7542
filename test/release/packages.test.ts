import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { describe, expect, inject, test } from 'vitest';
import { getToolPath, packageNames, runProgram } from './shell';

const projectDirectory = inject('project');
const readManifest = (name) =>
  JSON.parse(readFileSync(join(projectDirectory, `node_modules/@mi/${name}/package.json`), 'utf8'));
const entries = packageNames.flatMap((name) =>
  Object.keys(readManifest(name).exports).map((path) => `@mi/${name}${path.slice(1)}`),
);
const generateReexports = (names) =>
  names.map((name, index) => `export * as entry${index} from '${name}';\n`).join('');

describe.concurrent('packing', () => {
  test.each(packageNames)('@mi/%s passes publint and resolves its types', async (name) => {
    const tarball = `tarballs/mi-${name}.tgz`;
    expect(
      await runProgram(projectDirectory, getToolPath('publint'), [
        'run',
        '--strict',
        '--level',
        'warning',
        tarball,
      ]),
    ).toContain('All good');
    expect(
      await runProgram(projectDirectory, getToolPath('attw'), [
        tarball,
        '--profile',
        'esm-only',
        '--no-definitely-typed',
      ]),
    ).toMatch(/node16 \(from ESM\).*🟢/);
  });
});

test('import and require expose the same names and results', async () => {
  const createProgram = (load) => `(async () => {
    const names = {};
    for (const entry of ${JSON.stringify(entries)}) names[entry] = Object.keys(await ${load}(entry)).sort();
    const { GmmHmm } = await ${load}('@mi/hmm');
    const score = GmmHmm.fit([[[0], [1], [5], [6]]], { states: 2, mixtures: 1 }).logLikelihood([[0], [5]]);
    await (await ${load}('@mi/tfjs-backend')).useSimdBackend();
    const tf = await ${load}('@tensorflow/tfjs');
    const { createTrainer, tcnCnn } = await ${load}('@mi/models');
    const loss = await createTrainer(tcnCnn({ features: 16 })).step(tf.ones([2, 16, 1]), [0, 1]);
    console.log(JSON.stringify({ names, score, loss }));
  })()`;
  const [esm, commonJs] = await Promise.all(
    ['import', 'require'].map(async (load) =>
      JSON.parse(await runProgram(projectDirectory, 'node', ['--eval', createProgram(load)])),
    ),
  );
  expect(commonJs).toEqual(esm);
  expect(esm.score).toBeLessThan(0);
  expect(esm.loss).toBeGreaterThan(0);
});

test('strict TypeScript accepts every entry, from ESM and from CommonJS', async () => {
  for (const file of ['all.mts', 'all.cts'])
    writeFileSync(join(projectDirectory, file), generateReexports(entries));
  // TensorFlow.js's declarations, and the WebGPU types that they load, do not pass a library check, so only errors in ours count.
  const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--target', 'esnext', '--types', 'node'];
  const output = await runProgram(projectDirectory, getToolPath('tsc'), [
    ...flags,
    'all.mts',
    'all.cts',
  ]).catch(({ message }) => message);
  expect(
    output
      .split('\n')
      .filter((line) => /error TS/.test(line) && !/@tensorflow\/|@webgpu\/|lib\.dom\.d\.ts/.test(line)),
  ).toEqual([]);
});

test('Vite builds every main entry for the browser', async () => {
  writeFileSync(
    join(projectDirectory, 'all.js'),
    generateReexports(entries.filter((entry) => !entry.endsWith('/node'))),
  );
  writeFileSync(
    join(projectDirectory, 'index.html'),
    `<script type="module">import * as all from './all.js'; window.all = all;</script>`,
  );
  const output = await runProgram(projectDirectory, 'sh', ['-c', `"${getToolPath('vite')}" build 2>&1`]);
  expect(output).toContain('built in');
  expect(output).not.toContain('externalized for browser');
});

test('@mi/hmm bundles to under 80 kB gzipped, with no TensorFlow.js', async () => {
  const { outputFiles, metafile } = await build({
    stdin: { contents: "export * from '@mi/hmm'", resolveDir: projectDirectory },
    bundle: true,
    minify: true,
    format: 'esm',
    metafile: true,
    write: false,
  });
  expect(Object.keys(metafile.inputs).join()).not.toContain('tensorflow');
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(80_000);
});
