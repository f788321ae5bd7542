import { FileContext } from '../file/context';
import { concatenateBytes } from '../file/input-file';
import { CARRIAGE_RETURN, LINE_FEED } from './characters';
import { StringDecoder } from './decode';
import { MAX_LINE_BYTES } from './text-file';

/**
 * Splits a stream of text in UTF-8, Windows-1252 or Latin-1 into lines, for example for `DriveLogStream`.
 *
 * @param chunks The bytes, such as `process.stdin` or the body of a response.
 * @param name The name of the input, for error messages.
 * @returns The lines that each chunk completes, without line breaks.
 * @throws `INVALID_FILE` for binary data, `LIMIT_EXCEEDED` for a line over 16 MB.
 */
export async function* decodeLines(
  chunks: AsyncIterable<Uint8Array>,
  name = 'the input',
): AsyncGenerator<string[]> {
  const context = new FileContext('decodeLines', name);
  const decoder = new StringDecoder(context);
  let pending: Uint8Array[] = [];
  let pendingByteCount = 0;
  let endedWithReturn = false;
  for await (const chunk of chunks) {
    if (chunk.length === 0) continue;
    // A chunk boundary may separate the two bytes of a line break.
    const bytes = context.viewAsBytes(chunk).subarray(endedWithReturn && chunk[0] === LINE_FEED ? 1 : 0);
    endedWithReturn = bytes.at(-1) === CARRIAGE_RETURN;
    const end = bytes.findLastIndex((byte) => byte === LINE_FEED || byte === CARRIAGE_RETURN) + 1;
    if (end > 0) {
      const text = decoder.decode(concatenateBytes([...pending, bytes.subarray(0, end)]));
      [pending, pendingByteCount] = [[], 0];
      yield text.split(/\r\n?|\n/).slice(0, -1);
    }
    pending.push(bytes.slice(end));
    pendingByteCount += bytes.length - end;
    if (pendingByteCount > MAX_LINE_BYTES)
      throw context.createError(`a line exceeds ${MAX_LINE_BYTES} bytes`, 'LIMIT_EXCEEDED');
  }
  if (pendingByteCount > 0) yield [decoder.decode(concatenateBytes(pending))];
}
