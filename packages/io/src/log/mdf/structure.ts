// The metadata of an MDF 4 file: data groups, channel groups and channels.
import { describeValue } from '@mi/core';
import { type InputFile, readExactly, toDataView } from '../../file/input-file';
import { type Block, getUint64, readBlock, readBlockHeader, readBlockList, readBlockText } from './blocks';

/** The values of `cn_type`. */
export const [VARIABLE_LENGTH, MASTER, VIRTUAL_MASTER, VIRTUAL_DATA] = [1, 2, 3, 6];
const TIME_SYNCHRONIZATION = 1;
const HEADER_BLOCK_ADDRESS = 64;
const MAX_COMPOSITION_DEPTH = 4;

/** Flags of an unfinalized file: the cycle counts, or the length of the last data block, were not written. */
const [STALE_CYCLE_COUNTS, STALE_DATA_LENGTH] = [1, 4];

export interface MdfChannel {
  name: string;
  type: number;
  /** `cn_data_type`: 0 to 5 are unsigned, signed and float, each little-endian and then big-endian. */
  dataType: number;
  byteOffset: number;
  bitOffset: number;
  bitCount: number;
  /** The position of the invalidation bit, from the end of the record's data bytes. */
  invalidationBit?: number;
  isAllInvalid: boolean;
  isTimeMaster: boolean;
  unit: string;
  conversionAddress: number;
  /** The signal data of a variable-length channel. */
  dataAddress: number;
}

export interface ChannelGroup {
  address: number;
  name: string;
  recordId: number;
  /** Infinity if unknown. */
  cycleCount: number;
  dataByteCount: number;
  /** Including the invalidation bytes, and excluding the record id. */
  recordByteCount: number;
  /** Whether the records are the length-prefixed values of another group's variable-length channel. */
  isVariableLength: boolean;
  /** Including the members of structures. */
  channels: MdfChannel[];
}

export interface DataGroup {
  /** 0 if the group is sorted, and so has one channel group. */
  recordIdByteCount: number;
  dataAddress: number;
  /** Whether the last data block extends to the next block or the end of the file, whatever its length field says. */
  hasStaleLength: boolean;
  channelGroups: ChannelGroup[];
}

function readChannels(file: InputFile, firstAddress: number, visited: Set<number>, depth = 0): MdfChannel[] {
  return [...readBlockList(file, firstAddress, 'CN', visited)].flatMap(({ links, data }) => {
    const [, compositionAddress, nameAddress, , conversionAddress, dataAddress, unitAddress] = links;
    const [type, flags] = [data.getUint8(0), data.getUint32(12, true)];
    const channel = {
      name: readBlockText(file, nameAddress),
      type,
      dataType: data.getUint8(2),
      bitOffset: data.getUint8(3),
      byteOffset: data.getUint32(4, true),
      bitCount: data.getUint32(8, true),
      invalidationBit: flags & 2 ? data.getUint32(16, true) : undefined,
      isAllInvalid: (flags & 1) !== 0,
      isTimeMaster: (type === MASTER || type === VIRTUAL_MASTER) && data.getUint8(1) === TIME_SYNCHRONIZATION,
      unit: readBlockText(file, unitAddress),
      conversionAddress,
      dataAddress,
    };
    if (compositionAddress === 0 || depth >= MAX_COMPOSITION_DEPTH) return channel;
    // Array channels are not read.
    const isStructure =
      readBlockHeader(file, compositionAddress, ['CN', 'CA', 'DS', 'CL', 'CV', 'CU']).id === 'CN';
    const members = isStructure ? readChannels(file, compositionAddress, visited, depth + 1) : [];
    // Some writers omit the structure's name from the names of its members.
    return members.map((member) =>
      member.name.includes('.') ? member : { ...member, name: `${channel.name}.${member.name}` },
    );
  });
}

function readChannelGroups(
  file: InputFile,
  dataGroup: Block,
  staleFlags: number,
  visited: Set<number>,
): ChannelGroup[] {
  let nextAddress = dataGroup.links[1];
  return [...readBlockList(file, nextAddress, 'CG', visited)].map(({ links, data }) => {
    const address = nextAddress;
    nextAddress = links[0];
    const dataByteCount = data.getUint32(24, true);
    return {
      address,
      name: readBlockText(file, links[2]),
      recordId: getUint64(data, 0),
      cycleCount: staleFlags & STALE_CYCLE_COUNTS ? Infinity : getUint64(data, 8),
      dataByteCount,
      recordByteCount: dataByteCount + data.getUint32(28, true),
      isVariableLength: (data.getUint16(16, true) & 1) !== 0,
      channels: readChannels(file, links[1], visited),
    };
  });
}

/** Reads the data groups of `file`. Throws `UNSUPPORTED_FORMAT` for MDF 2 and 3. */
export function readDataGroups(file: InputFile): DataGroup[] {
  const identification = readExactly(file, 0, HEADER_BLOCK_ADDRESS, 'the identification block');
  const version = String.fromCharCode(...identification.subarray(8, 12));
  if (!version.startsWith('4')) {
    throw file.context.createError(
      `MDF version ${describeValue(version)} is not supported; convert it to version 4`,
      'UNSUPPORTED_FORMAT',
    );
  }
  const staleFlags = toDataView(identification).getUint16(60, true);
  const visited = new Set<number>();
  const header = readBlock(file, HEADER_BLOCK_ADDRESS, 'HD');
  return [...readBlockList(file, header.links[0], 'DG', visited)].map((block) => ({
    recordIdByteCount: block.data.getUint8(0),
    dataAddress: block.links[2],
    hasStaleLength: (staleFlags & STALE_DATA_LENGTH) !== 0,
    channelGroups: readChannelGroups(file, block, staleFlags, visited),
  }));
}
