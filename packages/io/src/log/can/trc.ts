// PEAK-System's trace format, versions 1.0 to 2.1.
import { FD_PAYLOAD_LENGTHS, ID_MASK, toFrameKey } from './frames';
import type { CanTextFormat, LineParser, LineScanner } from './scanner';

const SEMICOLON = 59;

/**
 * The columns of each version, in the letters of `$COLUMNS`: number, time offset, type, bus, identifier, direction,
 * reserved, data length code (`L`) or length (`l`), and data.
 */
const DEFAULT_COLUMNS: Record<string, string> = {
  '1.0': 'NOIlD',
  '1.1': 'NOTIlD',
  '1.2': 'NOBTIlD',
  '1.3': 'NOBTIRlD',
  '2.0': 'NOTIdlD',
};

/** The types of data frames. The others are remote requests, errors and status changes. */
const CLASSIC_TYPES = ['dt', 'rx', 'tx'];
const FD_TYPES = ['fd', 'fb', 'fe', 'bi'];

function acceptAnyWord(scanner: LineScanner, words: string[]): boolean {
  for (const word of words) if (scanner.acceptWord(word)) return true;
  return false;
}

function createParser(head: string): LineParser {
  const version = /^;\$FILEVERSION=(\d\.\d)/m.exec(head)?.[1] ?? '1.0';
  const declaredColumns = /^;\$COLUMNS=([a-z,]+)/im.exec(head)?.[1].replaceAll(',', '');
  const columns = [...(declaredColumns ?? DEFAULT_COLUMNS[version] ?? 'NOTBIdRLD')];
  return (scanner, sink) => {
    scanner.skipSpaces();
    if (scanner.peek() === SEMICOLON || scanner.isAtWordEnd()) return true;
    let time = Number.NaN;
    let bus = 1;
    let key = -1;
    let length = -1;
    let isFd = false;
    for (const column of columns) {
      if (column === 'O') time = scanner.readDecimal() / 1000;
      else if (column === 'B') bus = scanner.readInteger(10);
      else if (column === 'l') length = scanner.readInteger(10);
      else if (column === 'L') {
        const code = scanner.readInteger(10);
        length = isFd ? (FD_PAYLOAD_LENGTHS[code] ?? code) : Math.min(code, 8);
      } else if (column === 'T') {
        isFd = !acceptAnyWord(scanner, CLASSIC_TYPES);
        if (isFd && !acceptAnyWord(scanner, FD_TYPES)) return !Number.isNaN(time);
      } else if (column === 'I') {
        scanner.skipSpaces();
        const start = scanner.offset;
        const id = scanner.readInteger(16);
        // Version 1.0 writes warnings with the identifier FFFFFFFF.
        if (id < 0 || id > ID_MASK) return id > 0;
        key = toFrameKey(id, scanner.offset - start > 4);
      } else if (column !== 'D') scanner.skipWord();
    }
    if (Number.isNaN(time) || key < 0) return false;
    if (scanner.acceptWord('rtr') || !sink.beginFrame(time, bus, key, scanner.line)) return true;
    return scanner.readSpacedPayload(sink, length, 16);
  };
}

export const TRC: CanTextFormat = {
  name: 'TRC',
  signature: /^(;\$FILEVERSION=\d|[ \t]*\d+\)[ \t]+\d+[ \t]+[\da-f]{4,8}[ \t]+\d)/im,
  createParser,
};
