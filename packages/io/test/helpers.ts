import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MiError, Random, range } from '@mi/core';
import { expect } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { concatenateParts, f64, i32 } from './builders/bytes';

export const NAN = Number.NaN;

/** Returns an asymmetric matcher for an array with the given values, to `digitCount` decimals. */
export const matchClose = (values: ArrayLike<number>, digitCount = 6) =>
  Array.from(values, (value) => (Number.isNaN(value) ? value : expect.closeTo(value, digitCount)));

/** Returns the signals of `log` as plain arrays. */
export const toArrays = (log: { signals: object }): Record<string, number[]> =>
  Object.fromEntries(Object.entries(log.signals).map(([name, values]) => [name, [...values]]));

/** Writes `files` to a temporary directory, and returns a function that resolves their names. */
export function writeFiles(files: Record<string, string | Uint8Array>): (name?: string) => string {
  const directory = createTemporaryDirectory();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), contents);
  }
  return (name = '') => join(directory, name);
}

/** MI_FUZZ multiplies the number of mutations. */
export const MUTATION_COUNT = 250 * Number(process.env.MI_FUZZ ?? 1);

const BOUNDARY_VALUES = [
  ...[-1, 2 ** 31 - 1, 0].map((value) => i32(value)),
  ...[NAN, 1e300, 1e-300].map((value) => f64(value)),
  ...['99999999', '-1', '0', '1e308', '1e-300', '\n', '"', ','],
];

/** Returns `original` with one truncation, overwrite, insertion or deletion. */
function mutateBytes(original: Uint8Array, random: Random): Uint8Array {
  // Some headers are mostly padding, so bytes other than NUL and space are preferred.
  const nonPaddingOffsets = range(original.length).filter(
    (index) => original[index] !== 0 && original[index] !== 32,
  );
  const offset =
    nonPaddingOffsets.length > 0 && random.uniform() < 0.8
      ? nonPaddingOffsets[random.integer(nonPaddingOffsets.length)]
      : random.integer(original.length + 1);
  const value = concatenateParts(BOUNDARY_VALUES[random.integer(BOUNDARY_VALUES.length)]);
  const prefix = original.subarray(0, offset);
  const getSuffix = (skippedCount: number) => original.subarray(offset + skippedCount);
  const mutations = [
    [prefix],
    [prefix, Uint8Array.of(random.integer(256)), getSuffix(1)],
    [prefix, Uint8Array.of(original[offset] ^ (1 << random.integer(8))), getSuffix(1)],
    [prefix, value, getSuffix(value.length)],
    [prefix, value, getSuffix(value.length)],
    [prefix, value, getSuffix(0)],
    [prefix, getSuffix(1 + random.integer(8))],
  ];
  return concatenateParts(mutations[random.integer(mutations.length)]);
}

/** Calls `read` with seeded mutations of `files`, and asserts that it throws nothing but `MiError`, at least once. */
export async function expectOnlyMiErrors(
  files: Record<string, Uint8Array>,
  read: (mutated: Record<string, Uint8Array>, round: number) => Promise<void>,
  roundCount = MUTATION_COUNT,
): Promise<void> {
  const random = new Random(1);
  const names = Object.keys(files);
  let errorCount = 0;
  for (let round = 0; round < roundCount; round++) {
    const mutated = { ...files };
    for (let remaining = 1 + random.integer(2); remaining > 0; remaining--) {
      const name = names[random.integer(names.length)];
      mutated[name] = mutateBytes(mutated[name], random);
    }
    await read(mutated, round).catch((cause) => {
      if (!(cause instanceof MiError)) throw new Error(`round ${round}`, { cause });
      errorCount++;
    });
  }
  expect(errorCount).toBeGreaterThan(0);
}
