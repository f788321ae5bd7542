import type { FileContext } from '../../file/context';
import type { InputFile } from '../../file/input-file';
import { readLineChunks } from '../../text/text-file';
import type { LogSettings } from '../options';
import { ASC } from './asc';
import { CANDUMP } from './candump';
import { type CanTextFormat, LineScanner, parseLines } from './scanner';
import { CanSource } from './source';
import { TRC } from './trc';

/** Returns the CAN format of the text that starts with `head`. Throws `UNSUPPORTED_FORMAT` for candump without times. */
export function selectCanTextFormat(context: FileContext, head: string): CanTextFormat | undefined {
  const format = [CANDUMP, TRC, ASC].find(({ signature }) => signature.test(head));
  if (format) return format;
  if (/^ *v?can\d+ +[\da-f]+( +\[|#)/im.test(head)) {
    throw context.createError('candump output has no times; record with candump -L', 'UNSUPPORTED_FORMAT');
  }
  if (/^(BO_ \d+ \w+ ?:|NS_ ?:)/m.test(head)) {
    throw context.createError(
      'this is a DBC file, not a log; pass the log, and set dbc to this file',
      'UNSUPPORTED_FORMAT',
    );
  }
  return undefined;
}

/** Opens a CAN log in a text `format`. `head` is the start of the file. */
export function openCanText(
  file: InputFile,
  settings: LogSettings,
  format: CanTextFormat,
  head: string,
): CanSource {
  return new CanSource(file.context, settings, format.name, function* (sink) {
    const scanner = new LineScanner();
    const parseLine = format.createParser(head);
    for (const chunk of readLineChunks(file)) yield parseLines(scanner, chunk, parseLine, sink);
  });
}
