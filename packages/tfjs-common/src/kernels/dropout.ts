import { countElements, MiError } from '@mi/core';
import { isNonNegativeInteger } from './shape';

/** The number of distinct values of {@link hashIndex}. */
export const HASH_RANGE = 2 ** 24;

/**
 * The counter-based generator of `MiDropout`, which every backend implements bit for bit.
 * @param index Flat element index.
 * @param seed A 32-bit integer.
 * @returns An integer in `[0, HASH_RANGE)`.
 */
export function hashIndex(index: number, seed: number): number {
  let hash = (Math.imul(index, 0x9e3779b1) + seed) | 0;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35) >>> 8;
}

/**
 * Converts a dropout rate to a threshold: an element is kept if its {@link hashIndex} is at least the result.
 * @param rate Drop probability in `[0, 1)`.
 */
export function computeDropoutThreshold(rate: number): number {
  return Math.floor(rate * HASH_RANGE);
}

/**
 * Checks the `seedIndex` attribute of `MiDropout`.
 * @throws SHAPE_MISMATCH if `seeds` is present and has no element at `seedIndex`.
 */
export function assertSeedIndex(seeds: { shape: number[] } | undefined, seedIndex: number): void {
  if (!seeds || (isNonNegativeInteger(seedIndex) && seedIndex < countElements(seeds.shape))) return;
  const message = `seedIndex ${seedIndex} is out of range for seeds of shape [${seeds.shape}]`;
  throw new MiError('SHAPE_MISMATCH', 'MiDropout', message);
}
