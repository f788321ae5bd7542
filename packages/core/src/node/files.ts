import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { getErrorMessage, MiError } from '../errors';

/**
 * Writes a temporary file and renames it to `path`, so that neither a reader nor a crash sees a partial file.
 *
 * @param path The destination. Its directory is created if it is missing.
 * @param writeTemporaryFile Writes the contents to the path that it receives.
 * @throws What `writeTemporaryFile` throws. A system error, such as `ENOSPC`, names `path` in its message and `path` field.
 */
export async function replaceFile(
  path: string,
  writeTemporaryFile: (temporaryPath: string) => Promise<void>,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporaryPath = `${path}.${randomUUID()}.tmp`;
  try {
    await writeTemporaryFile(temporaryPath);
    await rename(temporaryPath, path);
  } catch (error) {
    const systemError = error as NodeJS.ErrnoException;
    // A failed write names no file, and a failed open or rename names the temporary one.
    if (systemError?.syscall && (systemError.path ?? temporaryPath) === temporaryPath) {
      Object.assign(systemError, { path, message: `cannot write ${path}: ${systemError.message}` });
    }
    throw error;
  } finally {
    await rm(temporaryPath, { force: true });
  }
}

/** Writes `contents` to `path` through {@link replaceFile}, flushed to disk before the rename. */
export function writeFileAtomic(path: string, contents: Parameters<typeof writeFile>[1]): Promise<void> {
  return replaceFile(path, (temporaryPath) => writeFile(temporaryPath, contents, { flush: true }));
}

/**
 * Reads and parses a UTF-8 JSON file.
 *
 * @param functionName The public function that error messages name.
 * @throws `INVALID_FILE`, naming `path`, if the file is not JSON.
 */
export async function readJson(functionName: string, path: string): Promise<unknown> {
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new MiError('INVALID_FILE', functionName, `${path} is not valid JSON (${getErrorMessage(cause)})`, {
      cause,
    });
  }
}
