import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'tsup';

// The export `./node` is built from src/node/index.ts to dist/node.js, and `.` from src/index.ts.
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entry = Object.fromEntries(
  Object.keys(exports).map((subpath) => [subpath.slice(2) || 'index', join('src', subpath, 'index.ts')]),
);

// Shared by every package: tsup finds this file from the package directory.
export default defineConfig({
  entry,
  format: 'esm',
  // Lowers `using`, which Safari does not parse.
  target: 'es2024',
  // All entries must share one copy of each class, or instanceof fails between them.
  splitting: true,
  removeNodeProtocol: false,
  // Other packages' types come from their builds, as users get them, and not from their source.
  dts: { compilerOptions: { paths: {} } },
  clean: true,
  silent: true,
});
