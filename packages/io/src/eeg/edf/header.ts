import { describeValue, range, sum } from '@mi/core';
import { type InputFile, readExactly } from '../../file/input-file';
import { decodeUtf8, StringDecoder } from '../../text/decode';

/** The widths in bytes of the fields at the start of a file. */
const FILE_FIELD_WIDTHS = {
  version: 8,
  patient: 80,
  recording: 80,
  date: 8,
  time: 8,
  headerBytes: 8,
  variant: 44,
  recordCount: 8,
  recordSeconds: 8,
  signalCount: 4,
};

/** The widths of the per-signal fields. Each field is stored for all signals before the next field. */
export const SIGNAL_FIELD_WIDTHS = {
  label: 16,
  transducer: 80,
  unit: 8,
  physicalMinimum: 8,
  physicalMaximum: 8,
  digitalMinimum: 8,
  digitalMaximum: 8,
  filters: 80,
  samplesPerRecord: 8,
  reserved: 32,
};

/** The header has this many bytes for the file and for each signal. */
export const HEADER_BLOCK_BYTES = 256;
const NUMBER_WIDTH = 8;

/** Appended to the EDF+ subfields of `recording` for simulator output. */
export const SIMULATED_TAG = 'simulated';

export type FileFields = Record<keyof typeof FILE_FIELD_WIDTHS, string>;
export type SignalFields = Record<keyof typeof SIGNAL_FIELD_WIDTHS, string>;

/** Splits a field-major header into one object for each of `signalCount` signals. */
export function splitFields<Field extends string, Value>(
  bytes: Uint8Array,
  widths: Record<Field, number>,
  signalCount: number,
  decode: (field: Uint8Array, key: string) => Value,
): Record<Field, Value>[] {
  const fields = Object.entries<number>(widths).map(([key, width], index) => ({
    key,
    width,
    start: signalCount * sum(Object.values<number>(widths).slice(0, index)),
  }));
  return range(signalCount).map((signalIndex) => {
    const entries = fields.map(({ key, width, start }) => [
      key,
      decode(bytes.subarray(start + signalIndex * width, start + (signalIndex + 1) * width), key),
    ]);
    return Object.fromEntries(entries);
  });
}

/** Decodes a field and removes its padding. Labels and units need `decoder`, because many writers use non-ASCII text. */
export function decodeField(field: Uint8Array, decoder?: StringDecoder): string {
  const bytes = field.includes(0) ? field.subarray(0, field.indexOf(0)) : field;
  return (decoder?.decode(bytes) ?? decodeUtf8(bytes)).trim();
}

/** Parses a numeric field, with a decimal point or comma. With `minInteger`, it must be an integer of at least that. */
export function parseNumericField(file: InputFile, name: string, text: string, minInteger?: number): number {
  const value = text === '' ? Number.NaN : Number(text.replace(',', '.'));
  if (minInteger === undefined ? Number.isFinite(value) : Number.isSafeInteger(value) && value >= minInteger)
    return value;
  const expected = minInteger === undefined ? 'a number' : `an integer of at least ${minInteger}`;
  throw file.context.createError(`the header's ${name} must be ${expected}, got ${describeValue(text)}`);
}

/** Reads the text fields of an EDF or BDF header. Throws `INVALID_FILE` if it is truncated or inconsistent. */
export function readHeader(file: InputFile): { fields: FileFields; signals: SignalFields[] } {
  const [fields] = splitFields(
    readExactly(file, 0, HEADER_BLOCK_BYTES, 'the header'),
    FILE_FIELD_WIDTHS,
    1,
    (field) => decodeField(field),
  );
  if (fields.version !== '0' && !fields.version.endsWith('BIOSEMI')) {
    throw file.context.createError(`not an EDF or BDF file: it starts with ${describeValue(fields.version)}`);
  }
  const signalCount = parseNumericField(file, 'signal count', fields.signalCount, 1);
  if (parseNumericField(file, 'size', fields.headerBytes) !== (signalCount + 1) * HEADER_BLOCK_BYTES) {
    throw file.context.createError(
      `the header size of ${fields.headerBytes} bytes does not match its ${signalCount} signals`,
    );
  }
  const bytes = readExactly(
    file,
    HEADER_BLOCK_BYTES,
    signalCount * HEADER_BLOCK_BYTES,
    `the header of ${signalCount} signals`,
  );
  const decoder = new StringDecoder(file.context);
  return {
    fields,
    signals: splitFields(bytes, SIGNAL_FIELD_WIDTHS, signalCount, (field, key) =>
      decodeField(field, key === 'label' || key === 'unit' ? decoder : undefined),
    ),
  };
}

function joinFields<Field extends string>(
  widths: Record<Field, number>,
  items: Partial<Record<Field, string>>[],
): string {
  const keys = Object.keys(widths) as Field[];
  return keys.flatMap((key) => items.map((item) => (item[key] ?? '').padEnd(widths[key]))).join('');
}

/** Encodes a header. The fields must be Latin-1 and fit their widths. */
export function formatHeader(fields: FileFields, signals: Partial<SignalFields>[]): Uint8Array {
  const text = joinFields(FILE_FIELD_WIDTHS, [fields]) + joinFields(SIGNAL_FIELD_WIDTHS, signals);
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** Formats `value` with as many decimals as fit a numeric field, or returns undefined if it is too large. */
export function formatNumericField(value: number, round: (value: number) => number): string | undefined {
  return range(NUMBER_WIDTH - 1)
    .map((decimalCount) => (round(value * 10 ** decimalCount) / 10 ** decimalCount).toFixed(decimalCount))
    .findLast((text) => text.length <= NUMBER_WIDTH && !text.includes('e'))
    ?.replace(/\.0*$|(\.\d*?)0+$/, '$1');
}
