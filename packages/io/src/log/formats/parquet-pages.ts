// Validates the counts in Parquet pages. hyparquet does not check them, so a corrupt one makes it hang or exhaust the heap.
import type { ColumnMetaData, Compressors } from 'hyparquet';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { deserializeTCompactProtocol, readVarInt } from 'hyparquet/src/thrift.js';
import { getMaxDecodedSize, toDataView } from '../../file/input-file';

const [DATA_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2] = [0, 2, 3];
const [PLAIN_DICTIONARY, RLE, RLE_DICTIONARY] = [2, 3, 8];
const DELTA_ENCODINGS = [5, 6, 7];
/** Writers may pad the last bit-packed run to a fixed size. */
const MAX_PADDING_COUNT = 2 ** 16;
const MAX_DELTA_BLOCK_SIZE = 2 ** 16;

/** The fields of a Thrift struct, by their numbers in parquet.thrift. */
type Fields<Value> = Record<`field_${number}`, Value>;

function assertCount(name: string, count: number, maxCount: number, minCount = 0): void {
  if (!(Number.isInteger(count) && count >= minCount && count <= maxCount))
    throw new Error(`${name} must be an integer from ${minCount} to ${maxCount}, got ${count}`);
}

/** Checks the run lengths of RLE/bit-packed hybrid data that holds up to `valueCount` values. */
function validateRuns(bytes: Uint8Array, bitWidth: number, valueCount: number): void {
  assertCount('bit width', bitWidth, 32);
  const reader = { view: toDataView(bytes), offset: 0 };
  for (let count = 0; count < valueCount && reader.offset < bytes.length; ) {
    const header = readVarInt(reader);
    const runLength = header & 1 ? (header >> 1) * 8 : header >> 1;
    assertCount('run length', runLength, valueCount + MAX_PADDING_COUNT);
    reader.offset += header & 1 ? (runLength * bitWidth) / 8 : Math.ceil(bitWidth / 8);
    count += runLength;
  }
}

function validateValues(bytes: Uint8Array, encoding: number, valueCount: number): void {
  if (bytes.length === 0) return;
  if (encoding === RLE) validateRuns(bytes.subarray(4), 1, valueCount);
  if (encoding === PLAIN_DICTIONARY || encoding === RLE_DICTIONARY)
    validateRuns(bytes.subarray(1), bytes[0], valueCount);
  if (!DELTA_ENCODINGS.includes(encoding)) return;
  const reader = { view: toDataView(bytes), offset: 0 };
  const blockSize = readVarInt(reader);
  assertCount('block size', blockSize, MAX_DELTA_BLOCK_SIZE, 1);
  assertCount('miniblock size', blockSize / readVarInt(reader), blockSize);
}

/** Checks the pages of a flat column chunk with `rowCount` rows. Throws a plain Error. */
export function validatePages(
  chunk: Uint8Array,
  { codec }: ColumnMetaData,
  { rowCount, isOptional }: { rowCount: number; isOptional: boolean },
  compressors?: Compressors,
): void {
  const reader = { view: toDataView(chunk), offset: 0 };
  for (let remainingCount = rowCount; remainingCount > 0 && reader.offset < chunk.length - 1; ) {
    const header = deserializeTCompactProtocol(reader) as Fields<number & Fields<number>>;
    const { field_1: type, field_2: length, field_3: storedLength } = header;
    assertCount('page size', storedLength, chunk.length - reader.offset);
    assertCount('page size', length, getMaxDecodedSize(storedLength));
    const stored = chunk.subarray(reader.offset, reader.offset + storedLength);
    reader.offset += storedLength;
    if (type === DICTIONARY_PAGE) assertCount('dictionary size', header.field_7.field_1, 8 * length);
    if (type !== DATA_PAGE && type !== DATA_PAGE_V2) continue;
    const page = type === DATA_PAGE ? header.field_5 : header.field_8;
    const valueCount = page.field_1;
    assertCount('value count', valueCount, remainingCount);
    remainingCount -= valueCount;
    if (type === DATA_PAGE) {
      const bytes = decompressPage(stored, length, codec, compressors);
      if (isOptional) validateRuns(bytes.subarray(4), 1, valueCount);
      validateValues(
        bytes.subarray(isOptional ? 4 + toDataView(bytes).getUint32(0, true) : 0),
        page.field_2,
        valueCount,
      );
      continue;
    }
    assertCount('null count', page.field_2, valueCount);
    assertCount('level size', page.field_5, storedLength);
    assertCount('level size', page.field_6, storedLength);
    const levelLength = page.field_5 + page.field_6;
    if (isOptional) validateRuns(stored.subarray(page.field_6), 1, valueCount);
    const values = stored.subarray(levelLength);
    const isCompressed = (page.field_7 as unknown) !== false && values.length > 0;
    validateValues(
      isCompressed ? decompressPage(values, length - levelLength, codec, compressors) : values,
      page.field_4,
      valueCount,
    );
  }
}
