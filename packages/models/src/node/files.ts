import { readFile } from 'node:fs/promises';
import { type Label, MiError } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import { Classifier } from '../classifier';
import type { CheckpointStore } from '../training/checkpoint';

/**
 * Writes a classifier atomically as one safetensors file.
 *
 * @param path Missing parent directories are created.
 * @throws `NON_FINITE` if a weight is NaN or infinite.
 */
export async function saveClassifier<L extends Label>(
  path: string,
  classifier: Classifier<L>,
): Promise<void> {
  await writeFileAtomic(path, await classifier.toBytes());
}

/**
 * Reads a file that {@link saveClassifier} wrote, onto the active backend.
 *
 * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`, with `path` in the message.
 */
export async function loadClassifier(path: string): Promise<Classifier> {
  const bytes = await readFile(path);
  try {
    return Classifier.fromBytes(bytes);
  } catch (cause) {
    if (!(cause instanceof MiError)) throw cause;
    throw new MiError(cause.code, 'loadClassifier', `cannot open ${path} (${cause.detail})`, { cause });
  }
}

/**
 * Creates a store for the `checkpoint` option of `fit`.
 *
 * @param path The file that each checkpoint replaces atomically. It need not exist.
 */
export function checkpointFile(path: string): CheckpointStore {
  return {
    load: () =>
      readFile(path).catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT') return undefined;
        throw error;
      }),
    save: (bytes) => writeFileAtomic(path, bytes),
  };
}
