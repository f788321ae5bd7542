import { type Bytes, FileContext } from './context';

/** Synchronous random access to a file on disk or in memory. */
export interface InputFile {
  context: FileContext;
  /** Length in bytes. */
  size: number;
  /** Returns up to `length` bytes at `offset`. The result is valid until the next call. */
  read(offset: number, length: number): Uint8Array;
  /** Opens the first of `names` that exists in this file's directory, for multi-file formats. */
  openCompanion(names: string[]): InputFile;
}

/** Returns exactly `length` bytes at `offset`. Throws `INVALID_FILE`, naming `partName`, if the file ends before. */
export function readExactly(file: InputFile, offset: number, length: number, partName: string): Uint8Array {
  if (length >= 0 && offset >= 0 && offset + length <= file.size) return file.read(offset, length);
  throw file.context.createError(
    `file is truncated: ${partName} ends at byte ${offset + length}, but the file has ${file.size} bytes`,
  );
}

/** Throws `LIMIT_EXCEEDED` if `file` has more than `maxBytes`. `kind`, such as "a table", is the message's subject. */
export function assertMaxFileSize(file: InputFile, maxBytes: number, kind: string): void {
  if (file.size <= maxBytes) return;
  throw file.context.createError(
    `${kind} is limited to ${maxBytes} bytes, got ${file.size}`,
    'LIMIT_EXCEEDED',
  );
}

/** Returns the maximum number of bytes or values that `byteCount` stored bytes may decode to. */
export function getMaxDecodedSize(byteCount: number): number {
  return Math.max(2 ** 24, 256 * byteCount);
}

/** Returns a DataView of the same memory as `bytes`. */
export function toDataView(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Returns a new array with the contents of `parts`, in order. */
export function concatenateBytes(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/** Returns the last component of `path`. Applied to file names stored in a file, it prevents path traversal. */
export function getBaseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** Returns the base name of `file` with its extension, including any `.gz`, replaced by `extension`. */
export function replaceExtension(file: InputFile, extension: string): string {
  return getBaseName(file.context.fileName).replace(/(\.[^.]*(\.gz)?)?$/i, extension);
}

/** Returns the entry of `available` that matches the first of `names`, ignoring case. Throws `INVALID_FILE` if none does. */
export function findCompanionName(context: FileContext, names: string[], available: string[]): string {
  for (const name of names.map(getBaseName)) {
    const match =
      available.find((entry) => getBaseName(entry) === name) ??
      available.find((entry) => getBaseName(entry).toLowerCase() === name.toLowerCase());
    if (match !== undefined) return match;
  }
  throw context.createError(`companion file ${getBaseName(names[0])} is missing`);
}

/** Wraps `contents` as an {@link InputFile}. `companions` maps file names to the contents of related files. */
export function createMemoryFile(
  context: FileContext,
  contents: Bytes,
  companions: Record<string, Bytes> = {},
): InputFile {
  const bytes = context.viewAsBytes(contents);
  return {
    context,
    size: bytes.length,
    read: (offset, length) => bytes.subarray(offset, offset + length),
    openCompanion(names) {
      const name = findCompanionName(context, names, Object.keys(companions));
      return createMemoryFile(new FileContext(context.functionName, name), companions[name]);
    },
  };
}
