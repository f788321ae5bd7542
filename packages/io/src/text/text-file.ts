import { filetypename } from 'magic-bytes.js';
import { createMemoryFile, type InputFile } from '../file/input-file';
import { CARRIAGE_RETURN, LINE_FEED, TAB } from './characters';
import { detectDecoder, encodeText, StringDecoder } from './decode';

const SIGNATURE_BYTES = 1024;
/** magic-bytes.js reports these types for any file that starts with a zero byte. */
const WEAK_SIGNATURES = ['PIC', 'PIF', 'SEA', 'YTR'];
/** The version, two text fields, and the start date and time. The header is ASCII, so it resembles text. */
const EDF_HEADER = /^(0 {7}|\xffBIOSEMI).{160}(\d\d\.\d\d\.\d\d){2}/;
/** The maximum length of a line, including quoted line breaks. */
export const MAX_LINE_BYTES = 2 ** 24;
/** UTF-16 is transcoded through one string, and engines limit strings to about 2^29 characters. */
const MAX_UTF16_BYTES = 2 ** 29;

/** Chunks of this size stay in the L2 cache while they are parsed. */
export const TEXT_CHUNK_BYTES = 2 ** 18;

/** Returns a description such as "a PNG file" if `file` has the signature of a known non-tabular format. */
export function describeFileType(file: InputFile): string | undefined {
  const head = file.read(0, SIGNATURE_BYTES);
  const text = String.fromCharCode(...head.subarray(0, 64));
  if (/^\s*<(!doctype html|html)/i.test(text)) return 'an HTML page';
  if (/^\s*<\?xml/i.test(text)) return 'an XML document';
  if (text.startsWith('version https://git-lfs')) return 'a Git LFS pointer';
  // Short signatures such as "BM" also occur at the start of text.
  if (!text.startsWith('%PDF') && head.every((byte) => byte >= TAB)) return undefined;
  const types = filetypename(head)
    .map((type) => type.toUpperCase())
    .filter((type) => !WEAK_SIGNATURES.includes(type));
  if (types.includes('ZIP')) return 'a ZIP archive or an Office document';
  return types.length > 0 ? `a file of type ${types[0]}` : undefined;
}

/**
 * Returns `file` with ASCII-compatible bytes: unchanged, or transcoded from UTF-16.
 *
 * @param expectedKind What the caller reads, such as "a vehicle log", for the error message.
 * @throws `UNSUPPORTED_FORMAT` for a binary file or a document of another type.
 */
export function openTextFile(file: InputFile, expectedKind: string): InputFile {
  const { context } = file;
  const head = file.read(0, SIGNATURE_BYTES).slice();
  const decoder = head.includes(0) ? detectDecoder(head) : undefined;
  const isUtf16 = decoder?.encoding.startsWith('utf-16') && !decoder.decode(head).includes('\0');
  if (isUtf16 && file.size > MAX_UTF16_BYTES) {
    throw context.createError(
      `UTF-16 text is limited to ${MAX_UTF16_BYTES} bytes, got ${file.size}; convert the file to UTF-8`,
      'LIMIT_EXCEEDED',
    );
  }
  if (isUtf16 && decoder)
    return createMemoryFile(context, encodeText(decoder.decode(file.read(0, file.size))));
  // Loggers pad text files with NUL bytes, so only other control characters are counted.
  const controlCount = head.filter((byte) => byte > 0 && byte < TAB).length;
  const isBinary = head.subarray(0, 8).includes(0) || controlCount > 4;
  const type = EDF_HEADER.test(String.fromCharCode(...head))
    ? 'an EDF or BDF file'
    : (describeFileType(file) ?? (isBinary ? 'a binary file of unknown type' : undefined));
  if (type) throw context.createError(`this is ${type}, not ${expectedKind}`, 'UNSUPPORTED_FORMAT');
  return file;
}

/** Returns the whole text of `input`. Throws the errors of {@link openTextFile}. */
export function readAllText(input: InputFile, expectedKind: string): string {
  const file = openTextFile(input, expectedKind);
  return new StringDecoder(file.context).decode(file.read(0, file.size));
}

/** Returns the length of the UTF-8 byte order mark at the start of `file`: 3 or 0. */
export function getByteOrderMarkLength(file: InputFile): number {
  const [first, second, third] = file.read(0, 3);
  return first === 0xef && second === 0xbb && third === 0xbf ? 3 : 0;
}

/**
 * Returns about `byteCount` bytes from `offset` that end at a line break or at the end of the file.
 *
 * @throws `LIMIT_EXCEEDED` for a line over {@link MAX_LINE_BYTES}.
 */
export function readWholeLines(file: InputFile, offset: number, byteCount = TEXT_CHUNK_BYTES): Uint8Array {
  for (let length = byteCount; length <= 2 * MAX_LINE_BYTES; length *= 2) {
    const bytes = file.read(offset, length);
    if (offset + length >= file.size) return bytes;
    const lineFeedEnd = bytes.lastIndexOf(LINE_FEED) + 1;
    // The last byte is excluded, because a line feed may follow it.
    const end = lineFeedEnd + bytes.subarray(lineFeedEnd, -1).lastIndexOf(CARRIAGE_RETURN) + 1;
    if (end > 0) return bytes.subarray(0, end);
  }
  throw file.context.createError(
    `the line at byte ${offset} exceeds ${MAX_LINE_BYTES} bytes`,
    'LIMIT_EXCEEDED',
  );
}

/** Yields the contents of `file` in chunks of whole lines. Each chunk is valid until the next one. */
export function* readLineChunks(file: InputFile): Generator<Uint8Array> {
  for (let offset = getByteOrderMarkLength(file); offset < file.size; ) {
    const chunk = readWholeLines(file, offset);
    offset += chunk.length;
    yield chunk;
  }
}
