// The only module that turns bytes into text.
import { detect } from 'jschardet';
import { type Bytes, FileContext } from '../file/context';

/** The candidates for detection; with more, a single degree sign or umlaut is misidentified. Windows-1252 includes Latin-1. */
const ENCODINGS = ['utf-8', 'windows-1252', 'utf-16-le', 'utf-16-be'];
const DETECTION_BYTES = 2048;

const utf8Decoder = /* @__PURE__ */ new TextDecoder();

/** Returns a decoder for the encoding that jschardet detects in `sample`, or undefined for binary data. */
export function detectDecoder(sample: Uint8Array): TextDecoder | undefined {
  const { encoding } = detect(sample, { detectEncodings: ENCODINGS });
  return encoding ? new TextDecoder(encoding.replace('16-', '16')) : undefined;
}

/** Decodes a signature, or a string of a format whose specification prescribes ASCII or UTF-8. */
export function decodeUtf8(bytes: Uint8Array | DataView): string {
  return utf8Decoder.decode(bytes);
}

/** Decodes little-endian UTF-16, as MATLAB stores it. */
export function decodeUtf16(bytes: Uint8Array): string {
  return new TextDecoder('utf-16le').decode(bytes);
}

/** Decodes the strings of one file. The encoding is detected at the first non-ASCII byte. */
export class StringDecoder {
  #decoder?: TextDecoder;

  constructor(readonly context: FileContext) {}

  /** Throws `INVALID_FILE` if `bytes` are binary data. */
  decode(bytes: Uint8Array): string {
    if (this.#decoder) return this.#decoder.decode(bytes);
    let start = 0;
    while (start < bytes.length && bytes[start] < 0x80) start++;
    if (start === bytes.length) return decodeUtf8(bytes);
    this.#decoder = detectDecoder(bytes.subarray(start, start + DETECTION_BYTES));
    if (this.#decoder) return this.#decoder.decode(bytes);
    throw this.context.createError('expected text in UTF-8, UTF-16 or Windows-1252, got binary data');
  }
}

/**
 * Decodes a text file in UTF-8, Windows-1252, Latin-1 or, with a byte order mark, UTF-16.
 *
 * @param contents The file's bytes.
 * @returns The text, without a byte order mark.
 * @throws `INVALID_INPUT` if `contents` is not a Uint8Array or an ArrayBuffer, `INVALID_FILE` for binary data.
 */
export function decodeText(contents: Bytes): string {
  const context = new FileContext('decodeText');
  return new StringDecoder(context).decode(context.viewAsBytes(contents));
}

/** Returns the UTF-8 bytes of `text`. */
export function encodeText(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
