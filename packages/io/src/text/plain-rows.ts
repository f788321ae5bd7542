// The fast path of TableReader: tokenizes and converts well-formed rows in a single pass.
import * as characters from './characters';
import * as numbers from './numbers';

// Local constants are inlined by the compiler; imported bindings are loaded on every use.
const { CARRIAGE_RETURN, DIGIT_ZERO, LINE_FEED, MINUS, QUOTE, SPACE } = characters;
const { POWERS_OF_TEN, parsePlainNumber } = numbers;

/** The mantissa of up to this many digits fits in an int32. */
const MAX_INT32_DIGITS = 9;

export const SKIPPED_COLUMN = 0;
export const NUMERIC_COLUMN = 1;
export const TEXT_COLUMN = 2;

/** The input and output buffers of {@link parsePlainRows}. */
export interface PlainRowPlan {
  separatorCode: number;
  /** For each column: `SKIPPED_COLUMN`, `NUMERIC_COLUMN` or `TEXT_COLUMN`. */
  kinds: Uint8Array;
  /** For each column, the character code of its decimal separator, or -1 if unknown. */
  decimalCodes: Int32Array;
  /** For each column that is not skipped, the index of its first row in `values`. */
  outputOffsets: Int32Array;
  /** The last column that is not skipped. */
  lastColumn: number;
  /** Receives each number. For a text cell, it receives `start * TEXT_RANGE_BASE + end`, in bytes. */
  values: Float64Array;
  /** Set if any number is NaN. */
  hasMissingValues: boolean;
}

export const TEXT_RANGE_BASE = 2 ** 26;

/** Returns the offset of the separator or line feed that ends the cell at `start`, or -1 for special characters. */
function findCellEnd(bytes: Uint8Array, start: number, separatorCode: number): number {
  let isQuoted = false;
  for (let offset = start; ; offset++) {
    const byte = bytes[offset];
    if (byte > QUOTE && byte !== separatorCode) continue;
    if (byte === separatorCode || byte === LINE_FEED) return isQuoted ? -1 : offset;
    if (byte === QUOTE) isQuoted = !isQuoted;
    else if (byte === CARRIAGE_RETURN && bytes[offset + 1] !== LINE_FEED) return -1;
  }
}

/** Parses a cell that is not a short decimal. Returns NaN if it is empty or "NaN", and Infinity if it is invalid. */
function parseGeneralCell(bytes: Uint8Array, start: number, end: number, decimalCode: number): number {
  if (end < 0) return Number.POSITIVE_INFINITY;
  const value = parsePlainNumber(bytes, start, end, decimalCode);
  if (!Number.isNaN(value)) return value;
  let letters = 0;
  for (let offset = start; offset < end; offset++) {
    if (bytes[offset] > SPACE) letters = letters * 256 + (bytes[offset] | characters.LOWER_CASE_BIT);
  }
  const NAN_LETTERS = 0x6e616e;
  return letters === 0 || letters === NAN_LETTERS ? Number.NaN : Number.POSITIVE_INFINITY;
}

/**
 * Parses rows of plain numbers into `plan.values`.
 *
 * @param bytes Whole lines. The last byte must be a line feed.
 * @returns The row count, or -1 if any row needs the general parser: a blank or short row, a quoted separator, a
 * comment, a localized number or an error.
 */
export function parsePlainRows(bytes: Uint8Array, plan: PlainRowPlan): number {
  const { separatorCode, kinds, decimalCodes, outputOffsets, lastColumn, values } = plan;
  const columnCount = kinds.length;
  let row = 0;
  for (let offset = 0; offset < bytes.length; row++) {
    let hasValue = false;
    for (let column = 0; ; column++) {
      const cellStart = offset;
      const kind = column < columnCount ? kinds[column] : SKIPPED_COLUMN;
      if (kind === NUMERIC_COLUMN) {
        if (bytes[offset] === SPACE) offset++;
        const signBit = +(bytes[offset] === MINUS);
        offset += signBit;
        const digitsStart = offset;
        let mantissa = 0;
        let byte = bytes[offset];
        for (; (byte - DIGIT_ZERO) >>> 0 <= 9; byte = bytes[++offset]) {
          mantissa = (Math.imul(mantissa, 10) + byte - DIGIT_ZERO) | 0;
        }
        const integerDigitCount = offset - digitsStart;
        let decimalCount = 0;
        if (byte === decimalCodes[column] && byte !== separatorCode) {
          const fractionStart = ++offset;
          for (byte = bytes[offset]; (byte - DIGIT_ZERO) >>> 0 <= 9; byte = bytes[++offset]) {
            mantissa = (Math.imul(mantissa, 10) + byte - DIGIT_ZERO) | 0;
          }
          decimalCount = offset - fractionStart;
        }
        const isShortDecimal = integerDigitCount > 0 && integerDigitCount + decimalCount <= MAX_INT32_DIGITS;
        if (isShortDecimal && (byte === separatorCode || byte === LINE_FEED)) {
          values[outputOffsets[column] + row] = (mantissa / POWERS_OF_TEN[decimalCount]) * (1 - 2 * signBit);
          hasValue = true;
        } else {
          offset = findCellEnd(bytes, offset, separatorCode);
          const value = parseGeneralCell(bytes, cellStart, offset, decimalCodes[column]);
          if (value === Number.POSITIVE_INFINITY) return -1;
          values[outputOffsets[column] + row] = value;
          if (Number.isNaN(value)) plan.hasMissingValues = true;
          else hasValue = true;
        }
      } else {
        offset = findCellEnd(bytes, offset, separatorCode);
        if (offset < 0) return -1;
        if (column >= columnCount && offset > cellStart && bytes[cellStart] !== CARRIAGE_RETURN) return -1;
        if (kind === TEXT_COLUMN) values[outputOffsets[column] + row] = cellStart * TEXT_RANGE_BASE + offset;
      }
      if (bytes[offset++] !== LINE_FEED) continue;
      if (column < lastColumn || !hasValue) return -1;
      break;
    }
  }
  return row;
}
