import { version as cmkdVersion } from '@mi/cmkd';
import { rule } from '@mi/core';
import { version as modelsVersion } from '@mi/models';
import * as tf from '@tensorflow/tfjs';
import packageJson from '../../package.json' with { type: 'json' };

/** Increment when equal inputs produce a different stored result without a change of package version. */
const REVISION = 3;
const HASH_BYTES = 16;

/** Returns the versions of the packages that determine stored results. It is part of every hash of JSON. */
export function getRelease(): string {
  return `study ${packageJson.version} (revision ${REVISION}), models ${modelsVersion}, cmkd ${cmkdVersion}, tfjs ${tf.version_core}`;
}

/** Creates a rule that accepts a hexadecimal hash. */
export function createHashRule() {
  return rule.predicate<string>('a hash', (value) => typeof value === 'string' && /^[\da-f]+$/.test(value));
}

/** Returns a byte view of a typed array, without copying. */
export function viewAsBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Returns the first 128 bits of the SHA-256 digest of `bytes`, in hexadecimal. */
export async function hashBytes(bytes: Uint8Array): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>);
  return new Uint8Array(digest, 0, HASH_BYTES).toHex();
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Hashes JSON-serializable data together with the release. The order of object keys has no effect. */
export function hashJson(value: unknown): Promise<string> {
  return hashBytes(new TextEncoder().encode(JSON.stringify([getRelease(), value], sortKeys)));
}
