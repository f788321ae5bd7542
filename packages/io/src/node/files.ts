import {
  closeSync,
  existsSync,
  fstatSync,
  mkdtempDisposableSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
} from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { getErrorMessage, MiError, rule } from '@mi/core';
import { FileContext } from '../file/context';
import { decompressStream, gunzipInMemory, isGzipFile } from '../file/decompress';
import { assertMaxFileSize, findCompanionName, getMaxDecodedSize, type InputFile } from '../file/input-file';
import { MAX_TABLE_BYTES, parseTable, type TableOptions } from '../text/parse-table';
import type { Table } from '../text/table';
import { readAllText } from '../text/text-file';

const MAX_READ_BYTES = 2 ** 31 - 1;
const MAX_TEXT_BYTES = 2 ** 28;
/** Larger gzip files are decompressed to a temporary file. */
const MAX_IN_MEMORY_GZIP_BYTES = 2 ** 19;

/** Checks that `path` exists and is not a directory, and returns the context for errors about it. */
export async function validateInputPath(functionName: string, path: string): Promise<FileContext> {
  const context = new FileContext(functionName, rule.string().check(functionName, 'path', path));
  const stats = await stat(path).catch((cause) => {
    throw context.createError(cause.code === 'ENOENT' ? 'there is no such file' : getErrorMessage(cause));
  });
  if (stats.isDirectory()) throw context.createError('expected a file, got a directory');
  return context;
}

/** Returns a key that is equal for all paths and links to one unmodified file, or '' if there is no file. */
export function getFileIdentity(path: string): string {
  const stats = existsSync(path) && statSync(path, { bigint: true });
  return stats ? `${stats.dev} ${stats.ino} ${stats.size} ${stats.mtimeNs}` : '';
}

function translateErrors<Result>(context: FileContext, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    throw context.createError(getErrorMessage(cause));
  }
}

/** Opens the file at `path`. Its descriptor, and those of its companions, are closed by `resources`. */
function openDiskFile(context: FileContext, path: string, resources: DisposableStack): InputFile {
  const descriptor = resources.adopt(
    translateErrors(context, () => openSync(path, 'r')),
    closeSync,
  );
  let isClosed = false;
  resources.defer(() => {
    isClosed = true;
  });
  const { size } = fstatSync(descriptor);
  let buffer = new Uint8Array(0);
  return {
    context,
    size,
    read(offset, maxLength) {
      if (isClosed) throw context.createError('file is closed', 'INVALID_INPUT');
      const length = Math.max(Math.min(maxLength, size - offset), 0);
      if (length > MAX_READ_BYTES)
        throw context.createError(
          `files of this format are limited to ${MAX_READ_BYTES} bytes, got ${size}`,
          'LIMIT_EXCEEDED',
        );
      if (buffer.length < length) buffer = new Uint8Array(length);
      const readCount =
        length && translateErrors(context, () => readSync(descriptor, buffer, 0, length, offset));
      if (readCount === length) return buffer.subarray(0, length);
      throw context.createError('file was truncated while it was being read');
    },
    openCompanion(names) {
      const directory = dirname(context.fileName);
      const entries = translateErrors(context, () => readdirSync(directory));
      const companionPath = join(directory, findCompanionName(context, names, entries));
      return openDiskFile(new FileContext(context.functionName, companionPath), companionPath, resources);
    },
  };
}

/** Opens `path` for random access, transparently decompressing gzip. `resources` closes it. */
export async function openInputFile(
  functionName: string,
  path: string,
  resources: DisposableStack,
): Promise<InputFile> {
  const context = await validateInputPath(functionName, path);
  const file = openDiskFile(context, path, resources);
  if (!isGzipFile(file)) return file;
  if (file.size <= MAX_IN_MEMORY_GZIP_BYTES) return gunzipInMemory(file);
  const directory = resources.use(mkdtempDisposableSync(join(tmpdir(), 'mi-gunzip-')));
  const temporaryPath = join(directory.path, 'contents');
  await writeFile(temporaryPath, decompressStream(file, 'gzip', getMaxDecodedSize(file.size))).catch(
    (cause) => {
      if (cause instanceof MiError) throw cause;
      throw context.createError(
        `cannot decompress to ${temporaryPath} (${getErrorMessage(cause)})`,
        'UNAVAILABLE',
      );
    },
  );
  return openDiskFile(context, temporaryPath, resources);
}

/** Reads a text file, with errors that name `functionName`. */
export async function readTextFile(functionName: string, path: string): Promise<string> {
  using resources = new DisposableStack();
  const input = await openInputFile(functionName, path, resources);
  assertMaxFileSize(input, MAX_TEXT_BYTES, 'a text file');
  return readAllText(input, 'a text file');
}

/**
 * Reads a text file in UTF-8, UTF-16, Windows-1252 or Latin-1, such as a DBC file for `DriveLogStream`.
 *
 * @returns The text, without a byte order mark.
 * @throws `INVALID_FILE` if it cannot be read, `UNSUPPORTED_FORMAT` if it is binary, `LIMIT_EXCEEDED` past 256 MB.
 */
export function readText(path: string): Promise<string> {
  return readTextFile('readText', path);
}

/**
 * Reads a file with `parseTable`. The file may be gzip-compressed.
 *
 * @throws `INVALID_FILE` if it cannot be read, and the errors of `parseTable`.
 */
export async function readTable(path: string, options?: TableOptions): Promise<Table> {
  const functionName = options?.functionName ?? 'readTable';
  using resources = new DisposableStack();
  const file = await openInputFile(functionName, path, resources);
  assertMaxFileSize(file, MAX_TABLE_BYTES, 'a table');
  return parseTable(file.read(0, file.size), { name: path, ...options, functionName });
}
