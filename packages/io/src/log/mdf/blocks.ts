// The block structure of ASAM MDF 4.

import { describeValue } from '@mi/core';
import { type InputFile, readExactly, toDataView } from '../../file/input-file';
import { decodeUtf8 } from '../../text/decode';

export const BLOCK_HEADER_BYTES = 24;
const MAX_METADATA_BYTES = 2 ** 26;

export interface BlockHeader {
  /** Two letters, such as `DG`. */
  id: string;
  /** In bytes, including the header. */
  length: number;
  linkCount: number;
}

export interface Block {
  id: string;
  /** File offsets of other blocks; 0 is a null link. */
  links: number[];
  /** The data section, zero-padded so that the fields of a short block read as 0. */
  data: DataView;
  dataLength: number;
}

/** Reads an unsigned little-endian 64-bit integer, exact up to 2^53. */
export function getUint64(view: DataView, offset: number): number {
  return view.getUint32(offset + 4, true) * 2 ** 32 + view.getUint32(offset, true);
}

/** Reads the header at `address`. Throws `INVALID_FILE` unless its id is one of `expectedIds`. */
export function readBlockHeader(file: InputFile, address: number, expectedIds: string[]): BlockHeader {
  const bytes = readExactly(file, address, BLOCK_HEADER_BYTES, `an MDF ${expectedIds[0]} block`);
  const signature = String.fromCharCode(...bytes.subarray(0, 4));
  const view = toDataView(bytes);
  const header = { id: signature.slice(2), length: getUint64(view, 8), linkCount: getUint64(view, 16) };
  const hasValidLength = header.length >= BLOCK_HEADER_BYTES + 8 * header.linkCount;
  if (signature.startsWith('##') && expectedIds.includes(header.id) && hasValidLength) return header;
  throw file.context.createError(
    `expected an MDF ${expectedIds.join(' or ')} block at byte ${address}, got ${describeValue(signature)} of ${header.length} bytes`,
  );
}

/** Reads a metadata block. */
export function readBlock(file: InputFile, address: number, ...expectedIds: string[]): Block {
  const { id, length, linkCount } = readBlockHeader(file, address, expectedIds);
  if (length > MAX_METADATA_BYTES)
    throw file.context.createError(`MDF ${id} block has an invalid length of ${length} bytes`);
  const stored = readExactly(
    file,
    address + BLOCK_HEADER_BYTES,
    length - BLOCK_HEADER_BYTES,
    `an MDF ${id} block`,
  );
  const padded = new Uint8Array(stored.length + 64);
  padded.set(stored);
  const view = toDataView(padded);
  return {
    id,
    links: Array.from({ length: Math.max(linkCount, 8) }, (_, index) =>
      index < linkCount ? getUint64(view, 8 * index) : 0,
    ),
    data: toDataView(padded.subarray(8 * linkCount)),
    dataLength: stored.length - 8 * linkCount,
  };
}

/** Yields the blocks of a list that is chained by each block's first link. Throws if an address is already in `visited`. */
export function* readBlockList(
  file: InputFile,
  firstAddress: number,
  id: string,
  visited: Set<number>,
): Generator<Block> {
  for (let address = firstAddress; address !== 0; ) {
    if (visited.has(address))
      throw file.context.createError(`MDF ${id} block at byte ${address} is linked twice`);
    visited.add(address);
    const block = readBlock(file, address, id);
    yield block;
    address = block.links[0];
  }
}

/** Returns the text of a TX block, the `<TX>` element of an MD block, or '' for a null link. */
export function readBlockText(file: InputFile, address: number): string {
  if (address === 0) return '';
  const { id, data } = readBlock(file, address, 'TX', 'MD');
  const text = decodeUtf8(data).split('\0', 1)[0];
  return (id === 'MD' ? (/<TX>([^<]*)/.exec(text)?.[1] ?? '') : text).trim();
}
