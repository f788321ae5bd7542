import { range } from '@mi/core';
import type { Codec, Decompressor } from '../../file/decompress';
import { concatenateBytes, type InputFile, readExactly, toDataView } from '../../file/input-file';
import { BLOCK_HEADER_BYTES, getUint64, readBlock, readBlockHeader, readBlockList } from './blocks';

const DATA_BLOCK_IDS = ['DT', 'SD', 'DV', 'DZ'];
const COMPRESSED_HEADER_BYTES = 24;
/** Indexed by `dz_zip_type >> 1`. An odd type is also transposed. */
const CODECS: Codec[] = ['zlib', 'zstd', 'lz4'];
const READ_BYTES = 2 ** 18;

/** A data block. */
export interface Fragment {
  /** The file offset and length of the stored bytes. */
  offset: number;
  storedLength: number;
  /** `columnCount` is the record length of transposed data, and otherwise 1. */
  compression?: { codec: Codec; length: number; columnCount: number };
}

export type Decompressors = Partial<Record<Codec, Decompressor>>;

function readFragment(file: InputFile, address: number): Fragment {
  const { id, length } = readBlockHeader(file, address, DATA_BLOCK_IDS);
  const offset = address + BLOCK_HEADER_BYTES;
  if (id !== 'DZ') return { offset, storedLength: length - BLOCK_HEADER_BYTES };
  const header = toDataView(readExactly(file, offset, COMPRESSED_HEADER_BYTES, 'an MDF DZ block'));
  const type = header.getUint8(2);
  const codec = CODECS[type >> 1];
  if (!codec) throw file.context.createError(`unknown MDF compression type ${type}`, 'UNSUPPORTED_FORMAT');
  return {
    offset: offset + COMPRESSED_HEADER_BYTES,
    storedLength: getUint64(header, 16),
    compression: {
      codec,
      length: getUint64(header, 8),
      columnCount: type & 1 ? header.getUint32(4, true) : 1,
    },
  };
}

/** Lists the data blocks at `address`: one block, or a list of them. `findDataEnd` replaces the end of the last one. */
export function listFragments(
  file: InputFile,
  address: number,
  findDataEnd?: (offset: number) => number,
): Fragment[] {
  if (address === 0) return [];
  const { id } = readBlockHeader(file, address, [...DATA_BLOCK_IDS, 'DL', 'HL', 'LD']);
  if (id === 'LD') {
    throw file.context.createError(
      'column-oriented MDF 4.2 storage is not supported; save as version 4.1',
      'UNSUPPORTED_FORMAT',
    );
  }
  const listAddress = id === 'HL' ? readBlock(file, address, 'HL').links[0] : address;
  const addresses = DATA_BLOCK_IDS.includes(id)
    ? [address]
    : [...readBlockList(file, listAddress, 'DL', new Set())].flatMap(({ links }) =>
        links.slice(1).filter(Boolean),
      );
  const fragments = [...new Set(addresses)].map((fragmentAddress) => readFragment(file, fragmentAddress));
  const last = fragments.at(-1);
  if (findDataEnd && last && !last.compression) last.storedLength = findDataEnd(last.offset) - last.offset;
  return fragments;
}

/** Returns whether `length` bytes from `start` on, a multiple of four, are all zero. */
function isZeroRange(view: DataView, start: number, length: number): boolean {
  for (let offset = start; offset < start + length; offset += 4)
    if (view.getInt32(offset, true) !== 0) return false;
  return true;
}

/** Restores records from bytes that are stored column by column. The bytes after the last whole record are not transposed. */
function transposeBytes(columns: Uint8Array, columnCount: number): Uint8Array {
  const rowCount = Math.floor(columns.length / columnCount);
  if (columnCount <= 1 || rowCount <= 1) return columns;
  const records = new Uint8Array(columns.length);
  const [input, output] = [toDataView(columns), toDataView(records)];
  // Columns are copied in groups of four. Groups of zeros, such as the unused part of CAN FD payloads, are skipped.
  const groupedCount = columnCount - (columnCount % 4);
  const groupStarts = range(groupedCount / 4)
    .map((group) => 4 * group)
    .filter((column) => !isZeroRange(input, column * rowCount, 4 * rowCount));
  // A tile of rows stays in the cache while each group is written.
  const tileRowCount = Math.ceil(2 ** 14 / columnCount) + 64;
  for (let firstRow = 0; firstRow < rowCount; firstRow += tileRowCount) {
    const endRow = Math.min(firstRow + tileRowCount, rowCount);
    for (const column of groupStarts) {
      for (let row = firstRow, from = column * rowCount + row; row < endRow; row++, from++) {
        const low = columns[from] | (columns[from + rowCount] << 8);
        const high = columns[from + 2 * rowCount] | (columns[from + 3 * rowCount] << 8);
        output.setInt32(row * columnCount + column, low | (high << 16), true);
      }
    }
    for (let column = groupedCount; column < columnCount; column++) {
      for (let row = firstRow; row < endRow; row++)
        records[row * columnCount + column] = columns[column * rowCount + row];
    }
  }
  records.set(columns.subarray(rowCount * columnCount), rowCount * columnCount);
  return records;
}

/** Sequential access to the concatenated, decompressed contents of data blocks. */
export class DataStream {
  /** The buffered bytes. They stay valid until the next call of `advance`. */
  bytes: Uint8Array = new Uint8Array(0);
  /** The position of `bytes` in the stream. */
  position = 0;
  #fragmentIndex = 0;
  #fragmentOffset = 0;
  #buffer = new Uint8Array(0);

  constructor(
    readonly file: InputFile,
    readonly fragments: Fragment[],
    readonly decompressors: Decompressors,
  ) {}

  /** Discards the first `consumedCount` buffered bytes and appends more. Returns false at the end of the stream. */
  advance(consumedCount: number): boolean {
    const fragment = this.fragments[this.#fragmentIndex];
    if (!fragment) return false;
    const remainder = this.bytes.subarray(consumedCount);
    this.position += consumedCount;
    const { offset, storedLength, compression } = fragment;
    if (compression) {
      const stored = readExactly(this.file, offset, storedLength, 'an MDF DZ block');
      const decompress = this.decompressors[compression.codec] as Decompressor;
      const next = transposeBytes(decompress(stored, compression.length), compression.columnCount);
      this.bytes = remainder.length > 0 ? concatenateBytes([remainder, next]) : next;
      this.#fragmentIndex++;
      return true;
    }
    // Reading at least as much as is buffered keeps the cost of a very long record linear.
    const length = Math.min(Math.max(READ_BYTES, remainder.length), storedLength - this.#fragmentOffset);
    const next = readExactly(this.file, offset + this.#fragmentOffset, length, 'an MDF data block');
    if (this.#buffer.length < remainder.length + length)
      this.#buffer = new Uint8Array(2 * remainder.length + length);
    this.#buffer.set(remainder);
    this.#buffer.set(next, remainder.length);
    this.bytes = this.#buffer.subarray(0, remainder.length + length);
    this.#fragmentOffset += length;
    if (this.#fragmentOffset >= storedLength)
      [this.#fragmentIndex, this.#fragmentOffset] = [this.#fragmentIndex + 1, 0];
    return true;
  }

  /** Buffers `length` bytes at `position` and returns their index in `bytes`, or -1 if the stream does not have them. */
  seek(position: number, length: number): number {
    if (position < this.position) return -1;
    while (position + length > this.position + this.bytes.length) {
      if (!this.advance(Math.min(position - this.position, this.bytes.length))) return -1;
    }
    return position - this.position;
  }
}
