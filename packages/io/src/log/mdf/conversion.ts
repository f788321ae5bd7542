// MDF's CC blocks, which convert stored values to physical ones.
import type { InputFile } from '../../file/input-file';
import { readBlock, readBlockHeader, readBlockText } from './blocks';

export interface Conversion {
  unit: string;
  /** Converts `values` in place. Undefined if the conversion type is not supported. */
  apply?: (values: Float64Array) => void;
}

const [IDENTITY, LINEAR, RATIONAL, INTERPOLATED_TABLE, NEAREST_TABLE, RANGE_TABLE] = [0, 1, 2, 4, 5, 6];
const [VALUE_TO_TEXT, RANGE_TO_TEXT, BITFIELD_TEXT] = [7, 8, 11];
const FIRST_REFERENCE_LINK = 4;

/** Returns a function that applies `convert` in place. NaN marks an invalid sample, and is not converted. */
function createInPlaceConverter(convert: (value: number) => number): (values: Float64Array) => void {
  return (values) => {
    for (let index = 0; index < values.length; index++) {
      if (!Number.isNaN(values[index])) values[index] = convert(values[index]);
    }
  };
}

/** Looks up `value` in `table`, which holds (key, value) pairs in ascending order. */
function lookUpTable(table: number[], value: number, isInterpolated: boolean): number {
  let [low, high] = [0, (table.length >> 1) - 1];
  if (!(value > table[0] && value < table[2 * high]))
    return value <= table[0] ? table[1] : table[2 * high + 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (table[2 * middle] <= value) low = middle;
    else high = middle;
  }
  const fraction = (value - table[2 * low]) / (table[2 * high] - table[2 * low]);
  if (!isInterpolated) return table[2 * (fraction > 0.5 ? high : low) + 1];
  return table[2 * low + 1] + fraction * (table[2 * high + 1] - table[2 * low + 1]);
}

/** Returns the index of the first (minimum, maximum, ...) entry of `stride` numbers that contains `value`, or -1. */
function findRangeIndex(table: number[], stride: number, value: number, isInteger: boolean): number {
  for (let start = 0; start + stride <= table.length; start += stride) {
    const maximum = table[start + Math.min(stride - 1, 1)];
    const isInclusive = isInteger || maximum === table[start];
    if (value >= table[start] && (value < maximum || (isInclusive && value === maximum)))
      return start / stride;
  }
  return -1;
}

/**
 * A text table either names the states of an enumeration, whose raw values are kept, or reserves some codes of a
 * scaled measurement, such as "not available", which become NaN.
 */
function readTextTable(
  file: InputFile,
  referenceAddresses: number[],
  table: number[],
  stride: number,
  isInteger: boolean,
): Conversion {
  const conversions = referenceAddresses.map((address) =>
    address !== 0 && readBlockHeader(file, address, ['TX', 'MD', 'CC']).id === 'CC'
      ? readConversion(file, address, isInteger, true)
      : undefined,
  );
  const scaled = conversions.findLast(Boolean);
  if (!scaled) return { unit: '', apply() {} };
  const scratch = new Float64Array(1);
  const apply = createInPlaceConverter((value) => {
    const convert = conversions.at(findRangeIndex(table, stride, value, isInteger))?.apply;
    scratch[0] = convert ? value : Number.NaN;
    convert?.(scratch);
    return scratch[0];
  });
  return { unit: scaled.unit, apply };
}

/** Reads the conversion at `address`, which may be a null link. `isInteger` describes the stored values. */
export function readConversion(
  file: InputFile,
  address: number,
  isInteger: boolean,
  isNested = false,
): Conversion {
  if (address === 0) return { unit: '', apply() {} };
  const { links, data, dataLength } = readBlock(file, address, 'CC');
  const unit = readBlockText(file, links[1]);
  const type = data.getUint8(0);
  const length = Math.min(data.getUint16(6, true), (dataLength - 24) >> 3);
  const table = Array.from({ length }, (_, index) => data.getFloat64(24 + 8 * index, true));
  const [p1, p2, p3, p4, p5, p6] = table;
  switch (type) {
    case IDENTITY:
    case BITFIELD_TEXT:
      return { unit, apply() {} };
    case LINEAR:
      return {
        unit,
        apply(values) {
          for (let index = 0; index < values.length; index++) values[index] = p2 * values[index] + p1;
        },
      };
    case RATIONAL:
      return {
        unit,
        apply: createInPlaceConverter((x) => (p1 * x * x + p2 * x + p3) / (p4 * x * x + p5 * x + p6)),
      };
    case INTERPOLATED_TABLE:
    case NEAREST_TABLE:
      return {
        unit,
        apply: createInPlaceConverter((value) => lookUpTable(table, value, type === INTERPOLATED_TABLE)),
      };
    case RANGE_TABLE:
      return {
        unit,
        apply: createInPlaceConverter((value) => {
          const entryIndex = findRangeIndex(table, 3, value, isInteger);
          return table[entryIndex < 0 ? length - 1 : 3 * entryIndex + 2];
        }),
      };
    case VALUE_TO_TEXT:
    case RANGE_TO_TEXT: {
      if (isNested) return { unit };
      const referenceAddresses = links.slice(
        FIRST_REFERENCE_LINK,
        FIRST_REFERENCE_LINK + data.getUint16(4, true),
      );
      const conversion = readTextTable(
        file,
        referenceAddresses,
        table,
        type === VALUE_TO_TEXT ? 1 : 2,
        isInteger,
      );
      return { ...conversion, unit: unit || conversion.unit };
    }
    default:
      return { unit };
  }
}
