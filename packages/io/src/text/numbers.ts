import { DIGIT_ZERO, LOWER_CASE_BIT, MINUS, PLUS, QUOTE, SPACE } from './characters';

export type DecimalSeparator = '.' | ',';

const LOWER_CASE_E = 101;

/** The powers of ten that are exact in float64. */
export const POWERS_OF_TEN = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, power) =>
  Number(`1e${power}`),
);

/** Appending a digit to a mantissa below this value gives an exact integer. */
const MAX_EXTENSIBLE_MANTISSA = 9e14;

/** Returns the rounding error of `a * b`, by Dekker's splitting. */
function computeProductError(a: number, b: number): number {
  const splitter = 2 ** 27 + 1;
  const aHigh = a * splitter - (a * splitter - a);
  const bHigh = b * splitter - (b * splitter - b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** Returns `(leading * scale + trailing) / divisor` with a single rounding, for mantissas over 53 bits. */
function divideLongMantissa(leading: number, scale: number, trailing: number, divisor: number): number {
  const high = leading * scale;
  const low = computeProductError(leading, scale) + trailing;
  const quotient = high / divisor;
  return quotient + (high - quotient * divisor - computeProductError(quotient, divisor) + low) / divisor;
}

function parseExponent(bytes: Uint8Array, start: number, end: number): number {
  const sign = bytes[start + 1];
  let offset = start + (sign === MINUS || sign === PLUS ? 2 : 1);
  if ((bytes[start] | LOWER_CASE_BIT) !== LOWER_CASE_E || offset >= end) return Number.NaN;
  let exponent = 0;
  for (; offset < end; offset++) {
    const digit = bytes[offset] - DIGIT_ZERO;
    if (digit >>> 0 > 9) return Number.NaN;
    exponent = exponent * 10 + digit;
  }
  return sign === MINUS ? -exponent : exponent;
}

/**
 * Parses a number in decimal or scientific notation from `bytes[cellStart, cellEnd)`, with the result of `Number`.
 *
 * @param decimalCode The character code of the decimal separator, or -1 to accept only integers.
 * @returns The value, or NaN for input that needs {@link parseLocalizedNumber}.
 */
export function parsePlainNumber(
  bytes: Uint8Array,
  cellStart: number,
  cellEnd: number,
  decimalCode: number,
): number {
  let offset = cellStart;
  let end = cellEnd;
  while (offset < end && bytes[offset] <= SPACE) offset++;
  while (offset < end && bytes[end - 1] <= SPACE) end--;
  if (bytes[offset] === QUOTE && bytes[end - 1] === QUOTE) {
    offset++;
    end--;
  }
  // Branch-free, because the sign of a signal is unpredictable.
  const signBit = +(bytes[offset] === MINUS);
  offset += signBit + +(bytes[offset] === PLUS);

  const digitsStart = offset;
  let decimalOffset = -1;
  let leading = 0;
  let trailing = 0;
  let trailingDigitCount = 0;
  for (; offset < end; offset++) {
    const digit = bytes[offset] - DIGIT_ZERO;
    if (digit >>> 0 > 9) {
      if (bytes[offset] !== decimalCode || decimalOffset >= 0) break;
      decimalOffset = offset;
    } else if (leading < MAX_EXTENSIBLE_MANTISSA) {
      leading = leading * 10 + digit;
    } else {
      trailing = trailing * 10 + digit;
      trailingDigitCount++;
    }
  }
  if (offset - digitsStart <= +(decimalOffset >= 0)) return Number.NaN;

  let decimalCount = decimalOffset < 0 ? 0 : offset - decimalOffset - 1;
  if (offset < end) decimalCount -= parseExponent(bytes, offset, end);
  if (!(Math.abs(decimalCount) < POWERS_OF_TEN.length)) return Number.NaN;
  const sign = 1 - 2 * signBit;
  const power = POWERS_OF_TEN[Math.abs(decimalCount)];
  if (trailingDigitCount === 0) return sign * (decimalCount < 0 ? leading * power : leading / power);
  if (decimalCount < 0 || trailingDigitCount > 6) return Number.NaN;
  return sign * divideLongMantissa(leading, POWERS_OF_TEN[trailingDigitCount], trailing, power);
}

/** Returns whether `text` denotes a missing value, such as '', `NaN` or `n/a`. */
export function isMissingValue(text: string): boolean {
  return /^(|-|-?nan|#?n\/?a|null|none)$/i.test(text);
}

function splitSign(text: string): { sign: number; digits: string } {
  const normalized = text.normalize('NFKC').replaceAll('−', '-');
  const negative = /^-(.*)$|^(.*)-$|^\((.*)\)$/.exec(normalized);
  if (negative) return { sign: -1, digits: negative[1] ?? negative[2] ?? negative[3] };
  return { sign: 1, digits: normalized.replace(/^\+/, '') };
}

const NUMBER_PATTERNS = {
  '.': /^(?=\.?\d)([1-9]\d{0,2}(?:[, '’]\d{3})+|\d*)(?:\.(\d*))?(e[-+]?\d+)?$/i,
  ',': /^(?=,?\d)([1-9]\d{0,2}(?:[. '’]\d{3})+|\d*)(?:,(\d*))?(e[-+]?\d+)?$/i,
};

/** Parses a number with digit grouping or another negative notation: `1 234,5`, `−3`, `(3)`. Returns NaN if invalid. */
export function parseLocalizedNumber(text: string, decimalSeparator: DecimalSeparator): number {
  const { sign, digits } = splitSign(text);
  const match = NUMBER_PATTERNS[decimalSeparator].exec(digits);
  if (!match) return Number.NaN;
  const [, integer, fraction = '', exponent = ''] = match;
  return sign * Number(`0${integer.replace(/\D/g, '')}.${fraction}${exponent}`);
}

/** Returns whether `text` is a number with either decimal separator. */
export function isLocalizedNumber(text: string): boolean {
  const { digits } = splitSign(text);
  return NUMBER_PATTERNS['.'].test(digits) || NUMBER_PATTERNS[','].test(digits);
}

/** Returns the only decimal separator with which `text` is a number: ',' for `12,5`, undefined for `1,234`. */
export function inferDecimalSeparator(text: string): DecimalSeparator | undefined {
  const { digits } = splitSign(text);
  const isValidWithPoint = NUMBER_PATTERNS['.'].test(digits);
  if (isValidWithPoint === NUMBER_PATTERNS[','].test(digits)) return undefined;
  return isValidWithPoint ? '.' : ',';
}
