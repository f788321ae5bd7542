// The subset of MATLAB's data model that EEGLAB uses. Fields are decoded on demand.

import type { FileContext } from '../../file/context';
import { toDataView } from '../../file/input-file';
import { decodeUtf16, StringDecoder } from '../../text/decode';
import { BYTES_PER_SAMPLE, readSample, type SampleType } from '../sample-types';

/** A numeric array in column-major order. */
export interface MatNumericArray {
  type: SampleType;
  bytes: Uint8Array;
}

/** A structure array. */
export interface MatStruct {
  length: number;
  get(field: string, index?: number): MatValue;
}

/** A cell array is represented by its first element. `undefined` is an empty, absent or unsupported value. */
export type MatValue = string | MatNumericArray | MatStruct | undefined;

/** Returns `value` if it is a structure array. */
export function toStruct(value: MatValue): MatStruct | undefined {
  return typeof value === 'object' && 'get' in value ? value : undefined;
}

/** Returns `value` if it is a numeric array. */
export function toNumericArray(value: MatValue): MatNumericArray | undefined {
  return typeof value === 'object' && 'bytes' in value ? value : undefined;
}

/** Returns the first number of `value`, or NaN. */
export function toNumber(value: MatValue): number {
  const numbers = toNumericArray(value);
  return numbers && numbers.bytes.length >= BYTES_PER_SAMPLE[numbers.type]
    ? readSample(toDataView(numbers.bytes), numbers.type, 0)
    : Number.NaN;
}

/** Returns a string unchanged, a number as text, and '' for other values. */
export function toText(value: MatValue): string {
  if (typeof value === 'string') return value;
  return Number.isNaN(toNumber(value)) ? '' : String(toNumber(value));
}

/** Decodes a character array: UTF-16 code units, or bytes. */
export function decodeCharacters(context: FileContext, { type, bytes }: MatNumericArray): string {
  return BYTES_PER_SAMPLE[type] === 1 ? new StringDecoder(context).decode(bytes) : decodeUtf16(bytes);
}
