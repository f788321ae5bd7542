// The output of can-utils' candump: `(1.5) can0 025#0010` with -L, or `(1.5) can0 025 [2] 00 10` with -ta or -tA.

import { CARRIAGE_RETURN, HASH, MINUS, SPACE } from '../../text/characters';
import { decodeUtf8 } from '../../text/decode';
import { ID_MASK, toFrameKey } from './frames';
import type { CanTextFormat, LineParser, LineScanner } from './scanner';

const [OPEN_PARENTHESIS, CLOSE_PARENTHESIS, COLON, OPEN_BRACKET, CLOSE_BRACKET] = [40, 41, 58, 91, 93];

/** Reads seconds, or a date and time as in `2026-03-01 10:00:00.5`. */
function readTime(scanner: LineScanner): number {
  const first = scanner.readDecimal();
  if (!scanner.accept(MINUS)) return first;
  const month = scanner.readInteger(10);
  const day = scanner.accept(MINUS) ? scanner.readInteger(10) : Number.NaN;
  const hours = scanner.readInteger(10);
  const minutes = scanner.accept(COLON) ? scanner.readInteger(10) : Number.NaN;
  const seconds = scanner.accept(COLON) ? scanner.readDecimal() : Number.NaN;
  return Date.UTC(first, month - 1, day, hours, minutes) / 1000 + seconds;
}

function createParser(): LineParser {
  const interfaceNames = new Map<number, string>();

  /** Reads the interface name. Names are interned by hash, which avoids a string per line. */
  function readInterface(scanner: LineScanner): string {
    const length = scanner.skipWord();
    const { bytes, offset } = scanner;
    let hash = 0;
    for (let index = offset - length; index < offset; index++)
      hash = (Math.imul(hash, 131) + bytes[index]) | 0;
    let name = interfaceNames.get(hash);
    if (name === undefined) {
      name = decodeUtf8(bytes.subarray(offset - length, offset));
      if (interfaceNames.size < 256) interfaceNames.set(hash, name);
    }
    return name;
  }

  return (scanner, sink) => {
    scanner.skipSpaces();
    if (!scanner.accept(OPEN_PARENTHESIS)) return scanner.peek() <= CARRIAGE_RETURN;
    const time = readTime(scanner);
    if (Number.isNaN(time) || !scanner.accept(CLOSE_PARENTHESIS)) return false;
    const bus = readInterface(scanner);
    // The option -x adds the direction and two CAN FD flags.
    if (scanner.acceptWord('rx') || scanner.acceptWord('tx')) {
      scanner.skipWord();
      scanner.skipWord();
      scanner.skipSpaces();
    }
    const idStart = scanner.offset;
    const id = scanner.readInteger(16);
    const digitCount = scanner.offset - idStart;
    if ((digitCount !== 3 && digitCount !== 8) || (scanner.peek() !== HASH && scanner.peek() !== SPACE))
      return false;
    const isErrorFrame = id > ID_MASK;
    if (isErrorFrame || !sink.beginFrame(time, bus, toFrameKey(id, digitCount === 8), scanner.line))
      return true;

    if (scanner.accept(HASH)) {
      // A second `#` and one digit of flags mark CAN FD. A remote request, `#R`, has an empty payload.
      if (scanner.accept(HASH) && !scanner.isAtWordEnd()) scanner.offset++;
      return scanner.readPackedPayload(sink);
    }
    scanner.skipSpaces();
    const length = scanner.accept(OPEN_BRACKET) ? scanner.readInteger(10) : -1;
    if (!scanner.accept(CLOSE_BRACKET)) return false;
    return scanner.acceptWord('remote') || scanner.readSpacedPayload(sink, length, 16);
  };
}

export const CANDUMP: CanTextFormat = {
  name: 'candump',
  signature: /^[ \t]*\(\d[\d :.-]+\)[ \t]+\S+[ \t]+([RT]X . . +)?([\da-f]{3}|[\da-f]{8})(#| +\[\d+\])/im,
  createParser,
};
