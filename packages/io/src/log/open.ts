// Detects the format of a log from its contents.
import type { InputFile } from '../file/input-file';
import { StringDecoder } from '../text/decode';
import { getByteOrderMarkLength, openTextFile, readWholeLines } from '../text/text-file';
import { openCanText, selectCanTextFormat } from './can/text-formats';
import { openDelimited } from './formats/delimited';
import { openJsonLines } from './formats/json-lines';
import { openVbo, VBO_SIGNATURE } from './formats/vbo';
import type { LogSettings } from './options';
import type { LogSource, RowBatch } from './source';

const HEAD_BYTES = 2 ** 13;

type BinaryOpener = (file: InputFile, settings: LogSettings) => Promise<LogSource>;

/** The binary formats, by signature. Their code and libraries are loaded on first use. */
const BINARY_FORMATS: { signature: RegExp; load: () => Promise<BinaryOpener> }[] = [
  { signature: /^LOGG/, load: async () => (await import('./can/blf')).openBlf },
  { signature: /^(MDF {5}|UnFinMF )/, load: async () => (await import('./mdf/open')).openMdf },
  { signature: /^\x89MCAP0\r\n/, load: async () => (await import('./formats/mcap')).openMcap },
  { signature: /^PAR1/, load: async () => (await import('./formats/parquet')).openParquet },
];

/** Returns the binary format of `file`, or undefined for text. */
export function findBinaryFormat(file: InputFile) {
  const head = file.read(0, 64);
  const text = String.fromCharCode(...head);
  // A table may start with a word such as "LOGGER", but has no control characters.
  return head.some((byte) => byte < 9)
    ? BINARY_FORMATS.find(({ signature }) => signature.test(text))
    : undefined;
}

/** Opens a log in a text format. Throws `UNSUPPORTED_FORMAT` for another type of file. */
export function openTextLog(input: InputFile, settings: LogSettings): LogSource<Iterable<RowBatch>> {
  const file = openTextFile(input, 'a vehicle log');
  const head = new StringDecoder(file.context).decode(
    readWholeLines(file, getByteOrderMarkLength(file), HEAD_BYTES),
  );
  if (VBO_SIGNATURE.test(head)) return openVbo(file, settings);
  const jsonLines = openJsonLines(file, settings, head);
  if (jsonLines) return jsonLines;
  const canFormat = selectCanTextFormat(file.context, head);
  return canFormat ? openCanText(file, settings, canFormat, head) : openDelimited(file, settings);
}

/** Opens an uncompressed log in any format. */
export async function openLog(file: InputFile, settings: LogSettings): Promise<LogSource> {
  const openBinary = await findBinaryFormat(file)?.load();
  return openBinary ? openBinary(file, settings) : openTextLog(file, settings);
}
