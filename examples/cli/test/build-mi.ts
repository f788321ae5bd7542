import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundleCli } from '../../../scripts/bundle-cli';

/** Vitest's global setup: bundles `mi` once, and provides its path to the tests. */
export default async function setup(project) {
  const directory = mkdtempSync(join(import.meta.dirname, '../node_modules/.mi-'));
  project.provide('miPath', await bundleCli(directory));
  return () => rmSync(directory, { recursive: true });
}
