import { hasBlobs } from './blobs';
import { hashJson } from './hash';
import type { Store } from './store';

/** Serializes `value` as UTF-8 JSON. */
export function encodeJson(value: unknown): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(value));
}

/** Parses UTF-8 JSON. Returns undefined if `bytes` is not valid JSON. */
export function tryParseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

/**
 * Memoizes a JSON result in `store`. A corrupt entry, or one that references a deleted blob, is recomputed.
 *
 * @param inputs Everything that the result depends on, as JSON.
 * @param compute Computes the result on a cache miss.
 * @param getBlobKeys Lists the blobs that a result references.
 */
export async function computeCached<Value>(
  store: Store,
  inputs: unknown,
  compute: () => Promise<Value>,
  getBlobKeys: (value: Value) => string[] = () => [],
): Promise<Value> {
  const name = `${await hashJson(inputs)}.cache`;
  const cachedBytes = await store.get(name);
  const cached = cachedBytes && (tryParseJson(cachedBytes) as Value | undefined);
  if (cached && (await hasBlobs(store, getBlobKeys(cached)))) return cached;
  const bytes = encodeJson(await compute());
  await store.put(name, bytes);
  return tryParseJson(bytes) as Value;
}
