import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { dependencies, optionalDependencies } from '../package.json';

const repositoryRoot = join(import.meta.dirname, '..');

// Bundled CommonJS dependencies expect these names.
const COMMONJS_GLOBALS = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url), __dirname = import.meta.dirname;`;

// The compile cache applies only to modules that are loaded after it is enabled.
const ENTRY_SOURCE = `#!/usr/bin/env node
process.getBuiltinModule('node:module').enableCompileCache();
await import('./main.mjs');
`;

async function bundleCollectPlayer(outputDirectory: string): Promise<void> {
  const sourceDirectory = join(repositoryRoot, 'examples/collect');
  await build({
    entryPoints: [join(sourceDirectory, 'src/player.ts')],
    outdir: outputDirectory,
    bundle: true,
    format: 'esm',
  });
  copyFileSync(join(sourceDirectory, 'index.html'), join(outputDirectory, 'index.html'));
}

/** Bundles the `mi` command from source into `outputDirectory`, one chunk per subcommand, and returns the entry file's path. */
export async function bundleCli(
  outputDirectory = join(repositoryRoot, 'examples/cli/dist'),
): Promise<string> {
  rmSync(outputDirectory, { recursive: true, force: true });
  await build({
    entryPoints: [join(repositoryRoot, 'examples/cli/src/main.ts')],
    outdir: outputDirectory,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    lineLimit: 500,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    // These load native modules or resolve their own files at run time, so they are installed and not bundled.
    external: Object.keys({ ...dependencies, ...optionalDependencies }),
    alias: { jschardet: join(import.meta.dirname, 'lazy-jschardet.ts') },
    banner: { js: COMMONJS_GLOBALS },
    logLevel: 'error',
  });
  const jschardetPath = createRequire(join(repositoryRoot, 'packages/io/package.json')).resolve('jschardet');
  copyFileSync(jschardetPath, join(outputDirectory, 'jschardet.cjs'));
  await bundleCollectPlayer(join(outputDirectory, 'collect'));
  const entryPath = join(outputDirectory, 'mi.mjs');
  writeFileSync(entryPath, ENTRY_SOURCE, { mode: 0o755 });
  return entryPath;
}
