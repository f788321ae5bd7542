import { rule } from '@mi/core';

/** A key-value store of bytes. Each name starts with a hash of the entry's inputs, so entries are never stale. */
export interface Store {
  has(name: string): Promise<boolean>;
  get(name: string): Promise<Uint8Array | undefined>;
  /** Must be atomic: readers see all of `bytes` or none. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** Does nothing if the entry does not exist. */
  delete(name: string): Promise<void>;
}

/**
 * Creates an in-memory {@link Store}. `folderStore` in `@mi/study/node` creates a persistent one.
 *
 * @returns An empty store.
 */
export function memoryStore(): Store {
  const entries = new Map<string, Uint8Array>();
  return {
    has: async (name) => entries.has(name),
    get: async (name) => entries.get(name),
    put: async (name, bytes) => void entries.set(name, new Uint8Array(bytes)),
    delete: async (name) => void entries.delete(name),
  };
}

/** Creates a rule that accepts a {@link Store}. */
export function createStoreRule() {
  return rule.predicate<Store>(
    'a store from folderStore or memoryStore',
    (value) => typeof Object(value).put === 'function',
  );
}
