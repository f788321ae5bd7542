import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { range } from '@mi/core';
import { expect, test } from 'vitest';
import { type Contract, getFittedModel, type Untyped } from '../contract';
import { findSavedModels } from '../corruption';

const ROOT = join(import.meta.dirname, '../../..');
const listDirectories = (parent: string) =>
  readdirSync(join(ROOT, parent)).map((name) => join(ROOT, parent, name));
const PACKAGE_DIRECTORIES = [...listDirectories('packages'), ...listDirectories('examples')];

function findFiles(directory: string, name: RegExp): string[] {
  const names = existsSync(directory) ? readdirSync(directory, { recursive: true, encoding: 'utf8' }) : [];
  return names.filter((entry) => name.test(entry)).map((entry) => join(directory, entry));
}

const findFixtures = (directory: string, name: RegExp) => findFiles(join(directory, 'test/fixtures'), name);
const readText = (path: string) => readFileSync(path, 'utf8');

/** Checks that the contracts cover every model, stream and saved format version. */
export function defineCoverageTests(contracts: Contract[]): void {
  test('every exported class with fit or fromJSON has a contract', async () => {
    const missingEntries: string[] = [];
    for (const directory of listDirectories('packages')) {
      const exported: Record<string, Untyped> = await import(join(directory, 'src/index.ts'));
      for (const [name, value] of Object.entries(exported)) {
        const matchingContracts = contracts.filter(({ Model }) => Model === value);
        const exportName = `@mi/${basename(directory)} ${name}`;
        if ((value.fit || value.fromJSON) && matchingContracts.length === 0) missingEntries.push(exportName);
        if (value.prototype?.stream && !matchingContracts.some(({ stream }) => stream))
          missingEntries.push(`${exportName}.stream`);
      }
    }
    expect(missingEntries).toEqual([]);
  });

  test('every version of every saved format has a fixture', () => {
    const formats = PACKAGE_DIRECTORIES.flatMap((directory) =>
      findFiles(join(directory, 'src'), /\.ts$/)
        .flatMap((path) => [...readText(path).matchAll(/format: '(@mi\/.+?)',\s+version: (\d+)/g)])
        .map(([, format, latestVersion]) => ({ directory, format, latestVersion: Number(latestVersion) })),
    );
    const saved = contracts.map((contract) => getFittedModel(contract).toJSON().format);
    expect(formats.map(({ format }) => format)).toEqual(expect.arrayContaining(saved));

    const missingEntries = formats.flatMap(({ directory, format, latestVersion }) => {
      // The quotes are escaped where the JSON lies in a safetensors header.
      const texts = findFixtures(directory, /-v\d+\./).map((path) => readText(path).replace(/[\s\\]/g, ''));
      return range(latestVersion)
        .map((index) => `"format":"${format}","version":${index + 1},`)
        .filter((header) => !texts.some((text) => text.includes(header)));
    });
    expect(missingEntries).toEqual([]);
  });

  test('every saved model among the fixtures is unchanged by a JSON round trip', () => {
    const saved = PACKAGE_DIRECTORIES.flatMap((directory) => findFixtures(directory, /-v\d+\.json$/)).flatMap(
      (path) => [...findSavedModels(JSON.parse(readText(path)))],
    );
    for (const contract of contracts) {
      const { format } = getFittedModel(contract).toJSON();
      for (const json of saved.filter((entry) => entry.format === format)) {
        const resaved = contract.Model.fromJSON(json).toJSON();
        const listVersions = (model) => Array.from(findSavedModels(model), (part) => part.version).join();
        // A migration of the model or of a nested one changes fields, which its own package tests.
        if (listVersions(json) === listVersions(resaved)) expect(resaved).toEqual(json);
      }
    }
  });
}
