import * as characters from '../../text/characters';
import { decodeUtf8 } from '../../text/decode';
import { type FrameSink, MAX_PAYLOAD_BYTES } from './frames';

// Local constants are inlined by the compiler; imported bindings are loaded on every use.
const { CARRIAGE_RETURN, DIGIT_ZERO, LINE_FEED, LOWER_CASE_BIT, PERIOD, SPACE, TAB } = characters;
const COMMA = 44;

/** The value of each hexadecimal digit by character code, and 255 for other characters. */
const DIGIT_VALUES = /* @__PURE__ */ Uint8Array.from({ length: 256 }, (_, code) => {
  const value = Number.parseInt(String.fromCharCode(code), 16);
  return Number.isNaN(value) ? 255 : value;
});

/** A tokenizer for the lines of a text log. No method moves past the end of the current line. */
export class LineScanner {
  /** Whole lines, the last one terminated. */
  bytes: Uint8Array = new Uint8Array(0);
  offset = 0;
  /** The one-based number of the current line. */
  line = 1;
  readonly #payload = new Uint8Array(MAX_PAYLOAD_BYTES);

  peek(): number {
    return this.bytes[this.offset];
  }

  /** Consumes the next character if it is `code`. */
  accept(code: number): boolean {
    if (this.bytes[this.offset] !== code) return false;
    this.offset++;
    return true;
  }

  /** Consumes spaces and then `word`, which must be lower case, ignoring the input's case. */
  acceptWord(word: string): boolean {
    this.skipSpaces();
    const { bytes, offset } = this;
    for (let index = 0; index < word.length; index++) {
      if ((bytes[offset + index] | LOWER_CASE_BIT) !== word.charCodeAt(index)) return false;
    }
    if (bytes[offset + word.length] > SPACE) return false;
    this.offset += word.length;
    return true;
  }

  skipSpaces(): void {
    const { bytes } = this;
    let { offset } = this;
    while (bytes[offset] === SPACE || bytes[offset] === TAB) offset++;
    this.offset = offset;
  }

  /** Consumes spaces and the following word. Returns the word's length. */
  skipWord(): number {
    this.skipSpaces();
    const { bytes, offset: start } = this;
    let offset = start;
    while (bytes[offset] > SPACE) offset++;
    this.offset = offset;
    return offset - start;
  }

  /** Returns whether the next character is whitespace or a line break. */
  isAtWordEnd(): boolean {
    return this.bytes[this.offset] <= SPACE;
  }

  /** Consumes spaces and an unsigned integer of up to 32 bits. Returns -1 if there is no digit. */
  readInteger(radix: number): number {
    this.skipSpaces();
    const { bytes, offset: start } = this;
    let offset = start;
    let value = 0;
    for (let digit = DIGIT_VALUES[bytes[offset]]; digit < radix; digit = DIGIT_VALUES[bytes[++offset]]) {
      value = (Math.imul(value, radix) + digit) | 0;
    }
    this.offset = offset;
    return offset > start ? value >>> 0 : -1;
  }

  /** Consumes spaces and an unsigned decimal fraction. Returns NaN if there is no digit. */
  readDecimal(): number {
    this.skipSpaces();
    const { bytes, offset: start } = this;
    let offset = start;
    let mantissa = 0;
    let divisor = 1;
    for (; (bytes[offset] - DIGIT_ZERO) >>> 0 <= 9; offset++)
      mantissa = mantissa * 10 + (bytes[offset] - DIGIT_ZERO);
    if (offset === start) return Number.NaN;
    if (bytes[offset] === PERIOD || bytes[offset] === COMMA) {
      for (offset++; (bytes[offset] - DIGIT_ZERO) >>> 0 <= 9; offset++) {
        mantissa = mantissa * 10 + (bytes[offset] - DIGIT_ZERO);
        divisor *= 10;
      }
    }
    this.offset = offset;
    return mantissa / divisor;
  }

  /** Passes `length` space-separated bytes to `sink`. Returns false if the line has fewer. */
  readSpacedPayload(sink: FrameSink, length: number, radix: number): boolean {
    if (!(length >= 0 && length <= MAX_PAYLOAD_BYTES)) return false;
    for (let index = 0; index < length; index++) {
      const value = this.readInteger(radix);
      if (value < 0 || value > 255 || !this.isAtWordEnd()) return false;
      this.#payload[index] = value;
    }
    sink.setPayload(this.#payload, 0, length);
    return true;
  }

  /** Passes a run of hexadecimal digit pairs to `sink`. Returns false for an odd number of digits. */
  readPackedPayload(sink: FrameSink): boolean {
    const { bytes } = this;
    const payload = this.#payload;
    let { offset } = this;
    let length = 0;
    for (; DIGIT_VALUES[bytes[offset]] < 16; offset += 2) {
      const lowDigit = DIGIT_VALUES[bytes[offset + 1]];
      if (lowDigit > 15 || length === MAX_PAYLOAD_BYTES) return false;
      payload[length++] = (DIGIT_VALUES[bytes[offset]] << 4) | lowDigit;
    }
    this.offset = offset;
    sink.setPayload(payload, 0, length);
    return true;
  }

  /** Returns the rest of the line as text, without consuming it. */
  peekRest(): string {
    return decodeUtf8(this.bytes.subarray(this.offset, this.#findLineEnd()));
  }

  /** Moves to the start of the next line. */
  advanceLine(): void {
    const { bytes } = this;
    const end = this.#findLineEnd();
    this.offset = end + (bytes[end] === CARRIAGE_RETURN && bytes[end + 1] === LINE_FEED ? 2 : 1);
    this.line++;
  }

  #findLineEnd(): number {
    const { bytes } = this;
    let { offset } = this;
    while (
      bytes[offset] > CARRIAGE_RETURN ||
      (bytes[offset] !== LINE_FEED && bytes[offset] !== CARRIAGE_RETURN)
    )
      offset++;
    return offset;
  }
}

/** Parses the line at the scanner's position. Returns false if it is a malformed frame. */
export type LineParser = (scanner: LineScanner, sink: FrameSink) => boolean;

/** A text format of CAN logs. */
export interface CanTextFormat {
  name: string;
  /** Matches the start of a file. */
  signature: RegExp;
  /** Creates a parser for the file that starts with `head`. */
  createParser(head: string): LineParser;
}

/** Parses each line of `chunk`, which must hold whole lines. */
export function parseLines(
  scanner: LineScanner,
  chunk: Uint8Array,
  parseLine: LineParser,
  sink: FrameSink,
): void {
  const isTerminated = chunk.at(-1) === LINE_FEED || chunk.at(-1) === CARRIAGE_RETURN;
  const bytes = isTerminated ? chunk : new Uint8Array(chunk.length + 1).fill(LINE_FEED);
  if (!isTerminated) bytes.set(chunk);
  scanner.bytes = bytes;
  for (scanner.offset = 0; scanner.offset < bytes.length; scanner.advanceLine()) {
    if (!parseLine(scanner, sink)) sink.reportSkipped(`line ${scanner.line}`);
  }
}
