// Inlines each package's AssemblyScript, and the pool's worker, into src/generated.
// Usage: tsx scripts/build-kernels.ts [package...]
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFileAtomic } from '@mi/core/node';
import { compileAssembly } from './compile-assembly';
import { generateStructWriter } from './generate-structs';

process.chdir(join(import.meta.dirname, '..'));

/** Collects `path` and the files that it imports by relative path, transitively. */
function collectSourcePaths(path: string, sourcePaths = new Set<string>()): Set<string> {
  if (sourcePaths.has(path)) return sourcePaths;
  sourcePaths.add(path);
  for (const [, specifier] of readFileSync(path, 'utf8').matchAll(/from '(\.[^']*)';$/gm)) {
    collectSourcePaths(join(dirname(path), `${specifier}.ts`), sourcePaths);
  }
  return sourcePaths;
}

/** Writes `outputPath` unless it was generated from the same sources. */
async function generateFile(
  outputPath: string,
  entryPath: string,
  generateSource: (entryPath: string) => Promise<string>,
): Promise<void> {
  if (!existsSync(entryPath)) return;
  const hash = createHash('sha256');
  for (const path of collectSourcePaths('scripts/build-kernels.ts', collectSourcePaths(entryPath))) {
    hash.update(readFileSync(path));
  }
  const header = `// Generated from ${entryPath} (${hash.digest('hex')}).\n`;
  if (existsSync(outputPath) && readFileSync(outputPath, 'utf8').startsWith(header)) return;
  await writeFileAtomic(outputPath, header + (await generateSource(entryPath)));
}

async function inlineAssembly(entryPath: string): Promise<string> {
  const { binary, signatures, structs } = await compileAssembly(entryPath);
  const typeModule = entryPath.startsWith('packages/kernels/') ? '../binary' : '@mi/kernels';
  return [
    `import type { ${structs.length > 0 ? 'Arena, ' : ''}KernelBinary } from '${typeModule}'`,
    `export interface KernelExports {\n${signatures.map((signature) => `  ${signature};\n`).join('')}}`,
    ...structs.map(generateStructWriter),
    `export const kernelBinary: KernelBinary<KernelExports> = ${JSON.stringify(binary)};\n`,
  ].join('\n');
}

async function inlineWorker(entryPath: string): Promise<string> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({ entryPoints: [entryPath], bundle: true, minify: true, write: false });
  return `export const workerSource: string = ${JSON.stringify(outputFiles[0].text)};\n`;
}

const requestedPackages = process.argv.slice(2);
for (const name of requestedPackages.length > 0 ? requestedPackages : readdirSync('packages')) {
  const directory = `packages/${name}`;
  await generateFile(
    `${directory}/src/generated/kernels.ts`,
    `${directory}/assembly/index.ts`,
    inlineAssembly,
  );
  await generateFile(`${directory}/src/generated/worker.ts`, `${directory}/src/worker.ts`, inlineWorker);
}
