// Level 5 MAT-files, which MATLAB writes with -v6 and, compressed, with -v7.
import { countElements } from '@mi/core';
import type { FileContext } from '../../file/context';
import { decompressToMemory } from '../../file/decompress';
import { createMemoryFile, getMaxDecodedSize, type InputFile, toDataView } from '../../file/input-file';
import { decodeUtf8 } from '../../text/decode';
import { decodeArray, type SampleType } from '../sample-types';
import { decodeCharacters, type MatNumericArray, type MatStruct, type MatValue, toNumber } from './mat';

export const HEADER_BYTES = 128;

/** Element data types. */
const [MATRIX, COMPRESSED] = [14, 15];
/** Array classes. Those from DOUBLE to UINT64 are numeric. */
const [CELL, STRUCT, CHARACTER, DOUBLE, UINT64] = [1, 2, 4, 6, 15];

const SAMPLE_TYPES: Record<number, SampleType | undefined> = {
  1: 'int8',
  2: 'uint8',
  3: 'int16',
  4: 'uint16',
  5: 'int32',
  6: 'uint32',
  7: 'float32',
  9: 'float64',
  12: 'int64',
  13: 'uint64',
  16: 'uint8',
  17: 'uint16',
};

interface MatElement {
  dataType: number;
  bytes: Uint8Array;
}

function splitElements(context: FileContext, bytes: Uint8Array): MatElement[] {
  const view = toDataView(bytes);
  const elements: MatElement[] = [];
  for (let offset = 0; offset + 8 <= bytes.length; ) {
    // The small element format packs the tag and up to four data bytes into eight bytes.
    const shortLength = view.getUint16(offset + 2, true);
    const dataType = view.getUint16(offset, true);
    const [start, length] =
      shortLength > 0 ? [offset + 4, shortLength] : [offset + 8, view.getUint32(offset + 4, true)];
    if (dataType === 0 || start + length > bytes.length) {
      throw context.createError(
        `file is truncated or corrupt: a MAT element declares ${length} bytes, but ${bytes.length - start} remain`,
      );
    }
    elements.push({ dataType, bytes: bytes.subarray(start, start + length) });
    offset = dataType === COMPRESSED ? start + length : offset + 8 * Math.ceil((start + length - offset) / 8);
  }
  return elements;
}

function requireNumericArray(context: FileContext, element: MatElement | undefined): MatNumericArray {
  const type = element && SAMPLE_TYPES[element.dataType];
  if (type) return { type, bytes: element.bytes };
  throw context.createError(
    `invalid MAT array: expected a numeric subelement, got ${element ? `data type ${element.dataType}` : 'none'}`,
  );
}

function readStruct(
  context: FileContext,
  length: number,
  [nameWidth, names, ...values]: MatElement[],
): MatStruct {
  const width = toNumber(requireNumericArray(context, nameWidth));
  const { bytes } = requireNumericArray(context, names);
  const fieldCount = bytes.length / width;
  if (bytes.length === 0) return { length: 0, get: () => undefined };
  if (!(Number.isInteger(fieldCount) && fieldCount > 0) || values.length !== length * fieldCount) {
    throw context.createError(
      `invalid MAT structure: ${length} elements of ${fieldCount} fields have ${values.length} values`,
    );
  }
  const fields = new Map<string, number>();
  for (let fieldIndex = 0; fieldIndex < fieldCount; fieldIndex++) {
    fields.set(
      decodeUtf8(bytes.subarray(fieldIndex * width, (fieldIndex + 1) * width)).split('\0')[0],
      fieldIndex,
    );
  }
  return {
    length,
    get(name, index = 0) {
      const fieldIndex = fields.get(name);
      return fieldIndex === undefined
        ? undefined
        : readMatrix(context, values[index * fieldCount + fieldIndex]);
    },
  };
}

function readMatrix(context: FileContext, element: MatElement | undefined, isInCell = false): MatValue {
  if (element?.dataType !== MATRIX || element.bytes.length === 0) return undefined;
  const [flags, dimensions, , ...contents] = splitElements(context, element.bytes);
  const [matrixClass] = requireNumericArray(context, flags).bytes;
  const shape = requireNumericArray(context, dimensions);
  const length = countElements([...decodeArray(toDataView(shape.bytes), shape.type)]);
  if (length === 0) return undefined;
  if (matrixClass === STRUCT) return readStruct(context, length, contents);
  if (matrixClass === CELL && !isInCell) return readMatrix(context, contents[0], true);
  if (matrixClass === CHARACTER) return decodeCharacters(context, requireNumericArray(context, contents[0]));
  return matrixClass >= DOUBLE && matrixClass <= UINT64
    ? requireNumericArray(context, contents[0])
    : undefined;
}

/** Returns the variables of `file` as the fields of one structure. */
export async function readMat5(file: InputFile): Promise<MatStruct> {
  const { context } = file;
  const variables = new Map<string, MatElement>();
  let remainingBytes = Math.min(getMaxDecodedSize(file.size), 2 ** 31);
  for (const stored of splitElements(context, file.read(HEADER_BYTES, file.size))) {
    const decompressed =
      stored.dataType === COMPRESSED
        ? await decompressToMemory(createMemoryFile(context, stored.bytes), 'deflate', remainingBytes)
        : undefined;
    remainingBytes -= decompressed?.length ?? 0;
    const [element] = decompressed ? splitElements(context, decompressed) : [stored];
    if (element?.dataType === MATRIX)
      variables.set(
        decodeUtf8(requireNumericArray(context, splitElements(context, element.bytes)[2]).bytes),
        element,
      );
  }
  return { length: 1, get: (name) => readMatrix(context, variables.get(name)) };
}
