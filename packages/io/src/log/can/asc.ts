// Vector's ASCII logging format.
import { type FrameSink, toFrameKey } from './frames';
import type { CanTextFormat, LineParser, LineScanner } from './scanner';

const [LOWER_CASE_X, UPPER_CASE_X] = [120, 88];
const NO_KEY = -1;

/** Reads an identifier with an optional `x` for 29 bits. Returns `NO_KEY` for any other word. */
function readKey(scanner: LineScanner, radix: number): number {
  const id = scanner.readInteger(radix);
  const isExtended = scanner.accept(LOWER_CASE_X) || scanner.accept(UPPER_CASE_X);
  if (id >= 0 && scanner.isAtWordEnd()) return toFrameKey(id, isExtended);
  scanner.skipWord();
  return NO_KEY;
}

/** In a symbolic log, the message name replaces the identifier, which follows the payload as `ID = 256x`. */
function findTrailingKey(scanner: LineScanner): number {
  const match = /\bID = (\d+)(x?)/.exec(scanner.peekRest());
  return match ? toFrameKey(Number(match[1]), match[2] === 'x') : NO_KEY;
}

const acceptDirection = (scanner: LineScanner) => scanner.acceptWord('rx') || scanner.acceptWord('tx');

/** Parses `CHANNEL ID Rx d DLC DATA`. Other events are ignored. */
function parseClassicFrame(scanner: LineScanner, sink: FrameSink, time: number, radix: number): boolean {
  const bus = scanner.readInteger(10);
  if (bus < 0) return true;
  const numericKey = readKey(scanner, radix);
  if (!acceptDirection(scanner) || !scanner.acceptWord('d')) return true;
  const key = numericKey === NO_KEY ? findTrailingKey(scanner) : numericKey;
  if (key === NO_KEY) return false;
  if (!sink.beginFrame(time, bus, key, scanner.line)) return true;
  return scanner.readSpacedPayload(sink, Math.min(scanner.readInteger(radix), 8), radix);
}

/** Parses `CHANNEL Rx ID [NAME] BRS ESI DLC LENGTH DATA`, which follows the word `CANFD`. */
function parseFdFrame(scanner: LineScanner, sink: FrameSink, time: number, radix: number): boolean {
  const bus = scanner.readInteger(10);
  const key = acceptDirection(scanner) ? readKey(scanner, radix) : NO_KEY;
  if (key === NO_KEY) return true;
  const hasName = !scanner.acceptWord('0') && !scanner.acceptWord('1');
  for (let skipCount = hasName ? 4 : 2; skipCount > 0; skipCount--) scanner.skipWord();
  const length = scanner.readInteger(10);
  // A length of 0 is a remote request.
  if (length === 0 || !sink.beginFrame(time, bus, key, scanner.line)) return true;
  return scanner.readSpacedPayload(sink, length, radix);
}

function createParser(head: string): LineParser {
  const radix = /^[ \t]*base\s+dec/im.test(head) ? 10 : 16;
  const isRelative = /^[ \t]*base.*timestamps\s+relative/im.test(head);
  let time = 0;
  return (scanner, sink) => {
    const timestamp = scanner.readDecimal();
    if (Number.isNaN(timestamp)) return true;
    // A relative time counts from the previous event of any type.
    time = isRelative ? time + timestamp : timestamp;
    return scanner.acceptWord('canfd')
      ? parseFdFrame(scanner, sink, time, radix)
      : parseClassicFrame(scanner, sink, time, radix);
  };
}

export const ASC: CanTextFormat = {
  name: 'ASC',
  signature:
    /^[ \t]*(base[ \t]+(hex|dec)\b|\d+\.\d+[ \t]+(\d+[ \t]+\w+[ \t]+[RT]x[ \t]+d|CANFD[ \t]+\d+[ \t]+[RT]x)[ \t])/im,
  createParser,
};
