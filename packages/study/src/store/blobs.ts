// Content-addressed entries: each is stored under the hash of its bytes.
import { MiError } from '@mi/core';
import { hashBytes, viewAsBytes } from './hash';
import type { Store } from './store';

const getEntryName = (key: string) => `${key}.data`;

/** Stores the bytes of `values`, and returns their key. */
export async function putBlob(store: Store, values: ArrayBufferView): Promise<string> {
  const bytes = viewAsBytes(values);
  const key = await hashBytes(bytes);
  if (!(await store.has(getEntryName(key)))) await store.put(getEntryName(key), bytes);
  return key;
}

/** Creates the error for an entry that must exist. */
export function createMissingEntryError(entry: string): MiError {
  const message = `${entry} not found; a study and its workers must use the same store`;
  return new MiError('UNAVAILABLE', 'store', message);
}

/**
 * Reads the bytes that {@link putBlob} stored.
 *
 * @throws `UNAVAILABLE` if the entry does not exist; `INVALID_FILE` if its contents do not match `key`.
 */
export async function getBlob(store: Store, key: string): Promise<Uint8Array> {
  const bytes = await store.get(getEntryName(key));
  if (!bytes) throw createMissingEntryError(getEntryName(key));
  if ((await hashBytes(bytes)) === key) return bytes;
  throw new MiError('INVALID_FILE', 'store', `${getEntryName(key)} is corrupt; delete it and run again`);
}

/** Like {@link getBlob}, but returns an aligned copy that a typed array of any element size can view. */
export async function getBlobBuffer(store: Store, key: string): Promise<ArrayBuffer> {
  return new Uint8Array(await getBlob(store, key)).buffer;
}

/** Returns whether all `keys` exist. */
export async function hasBlobs(store: Store, keys: readonly string[]): Promise<boolean> {
  return (await Promise.all(keys.map((key) => store.has(getEntryName(key))))).every(Boolean);
}

/** Deletes the entry `key`, if it exists. */
export function deleteBlob(store: Store, key: string): Promise<void> {
  return store.delete(getEntryName(key));
}
