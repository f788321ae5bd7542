// Splits MDF data into records, and decodes channels from them.
import { createBitField, readBitField } from '../../file/bit-field';
import type { FileContext } from '../../file/context';
import { toDataView } from '../../file/input-file';
import type { DataStream } from './data-stream';
import {
  type ChannelGroup,
  type DataGroup,
  type MdfChannel,
  VIRTUAL_DATA,
  VIRTUAL_MASTER,
} from './structure';

const MAX_CHUNK_RECORD_COUNT = 2 ** 14;
export const LENGTH_PREFIX_BYTES = 4;

/** Consecutive records of one channel group. They are valid until the next chunk is read. */
export interface Records {
  bytes: Uint8Array;
  /** The offset of each record in `bytes`. */
  offsets: Int32Array;
  /** The number of earlier records of the group. */
  firstIndex: number;
}

/** The records of each channel group in a part of a data group. */
export type RecordChunk = Map<ChannelGroup, Records>;

function* readSortedRecords(stream: DataStream, group: ChannelGroup): Generator<RecordChunk> {
  const { recordByteCount, cycleCount } = group;
  if (recordByteCount === 0) return;
  const offsets = new Int32Array(Math.min(MAX_CHUNK_RECORD_COUNT, cycleCount));
  for (let index = 0; index < offsets.length; index++) offsets[index] = index * recordByteCount;
  let firstIndex = 0;
  let offset = 0;
  while (firstIndex < cycleCount && stream.advance(offset)) {
    for (offset = 0; offset + recordByteCount <= stream.bytes.length && firstIndex < cycleCount; ) {
      const availableCount = Math.floor((stream.bytes.length - offset) / recordByteCount);
      const count = Math.min(availableCount, offsets.length, cycleCount - firstIndex);
      yield new Map([
        [group, { bytes: stream.bytes.subarray(offset), offsets: offsets.subarray(0, count), firstIndex }],
      ]);
      firstIndex += count;
      offset += count * recordByteCount;
    }
  }
}

function* readUnsortedRecords(stream: DataStream, dataGroup: DataGroup): Generator<RecordChunk> {
  const { recordIdByteCount, channelGroups, hasStaleLength } = dataGroup;
  const idField = createBitField(0, 0, 8 * recordIdByteCount, true, false);
  const states = new Map(
    channelGroups.map((group) => [group.recordId, { group, offsets: [] as number[], firstIndex: 0 }]),
  );
  let offset = 0;
  let isPadding = false;
  while (!isPadding && stream.advance(offset)) {
    const { bytes } = stream;
    const view = toDataView(bytes);
    for (offset = 0; offset + recordIdByteCount <= bytes.length; ) {
      const id = readBitField(idField, bytes, offset);
      const state = states.get(id);
      // An unfinalized file may end in preallocated, unwritten space.
      isPadding =
        !state &&
        hasStaleLength &&
        bytes.subarray(offset, offset + 64).every((byte) => byte === bytes[offset]);
      if (isPadding) break;
      if (!state) throw stream.file.context.createError(`MDF data has the unknown record id ${id}`);
      const start = offset + recordIdByteCount;
      let end = start + state.group.recordByteCount;
      if (state.group.isVariableLength) {
        end = start + LENGTH_PREFIX_BYTES;
        if (end <= bytes.length) end += view.getUint32(start, true);
      }
      if (end > bytes.length) break;
      state.offsets.push(start);
      offset = end;
    }
    const chunk: RecordChunk = new Map();
    for (const state of states.values().filter(({ offsets }) => offsets.length > 0)) {
      chunk.set(state.group, { bytes, offsets: new Int32Array(state.offsets), firstIndex: state.firstIndex });
      state.firstIndex += state.offsets.length;
      state.offsets = [];
    }
    yield chunk;
  }
}

/** Yields the records of a data group, whose contents are `stream`. An incomplete last record is dropped. */
export function readRecords(stream: DataStream, dataGroup: DataGroup): Iterable<RecordChunk> {
  if (dataGroup.recordIdByteCount > 0) return readUnsortedRecords(stream, dataGroup);
  return dataGroup.channelGroups.length > 0 ? readSortedRecords(stream, dataGroup.channelGroups[0]) : [];
}

const isVirtual = ({ type }: MdfChannel) => type === VIRTUAL_MASTER || type === VIRTUAL_DATA;

/** Returns whether `channel` holds IEEE 754 numbers, in either byte order. */
export const isFloatChannel = ({ dataType }: MdfChannel) => dataType === 4 || dataType === 5;

/** Returns whether {@link decodeChannel} can read `channel`. */
export function isNumericChannel(channel: MdfChannel): boolean {
  if (isVirtual(channel)) return true;
  const { dataType, bitCount, bitOffset } = channel;
  if (isFloatChannel(channel)) return [16, 32, 64].includes(bitCount) && bitOffset === 0;
  return dataType <= 3 && bitCount >= 1 && bitCount <= 64 && bitOffset < 8;
}

/** Throws `INVALID_FILE` if `channel` extends past the end of its records. */
export function assertChannelInRecord(context: FileContext, group: ChannelGroup, channel: MdfChannel): void {
  const endByteOffset = channel.byteOffset + Math.ceil((channel.bitOffset + channel.bitCount) / 8);
  if (isVirtual(channel) || endByteOffset <= group.dataByteCount) return;
  throw context.createError(
    `MDF channel "${channel.name}" ends at byte ${endByteOffset} of a ${group.dataByteCount}-byte record`,
  );
}

function decodeFloats(
  { byteOffset, bitCount, dataType }: MdfChannel,
  { bytes, offsets }: Records,
  values: Float64Array,
): void {
  const view = toDataView(bytes.subarray(byteOffset));
  const isLittleEndian = dataType === 4;
  if (bitCount === 64) {
    for (let row = 0; row < values.length; row++) values[row] = view.getFloat64(offsets[row], isLittleEndian);
  } else if (bitCount === 32) {
    for (let row = 0; row < values.length; row++) values[row] = view.getFloat32(offsets[row], isLittleEndian);
  } else {
    for (let row = 0; row < values.length; row++) values[row] = view.getFloat16(offsets[row], isLittleEndian);
  }
}

function decodeIntegers(channel: MdfChannel, { bytes, offsets }: Records, values: Float64Array): void {
  const { byteOffset, bitOffset, bitCount, dataType } = channel;
  const isLittleEndian = dataType % 2 === 0;
  const lowByteOffset = isLittleEndian ? byteOffset : byteOffset + ((bitOffset + bitCount - 1) >> 3);
  const field = createBitField(lowByteOffset, bitOffset, bitCount, isLittleEndian, dataType >= 2);
  for (let row = 0; row < values.length; row++) values[row] = readBitField(field, bytes, offsets[row]);
}

/** Returns the stored value of a numeric channel in each record, or NaN where it is marked invalid. */
export function decodeChannel(group: ChannelGroup, channel: MdfChannel, records: Records): Float64Array {
  const { bytes, offsets, firstIndex } = records;
  const values = new Float64Array(offsets.length);
  if (channel.isAllInvalid) return values.fill(Number.NaN);
  if (isVirtual(channel)) for (let row = 0; row < values.length; row++) values[row] = firstIndex + row;
  else if (isFloatChannel(channel)) decodeFloats(channel, records, values);
  else decodeIntegers(channel, records, values);
  const { invalidationBit = Infinity } = channel;
  const flagByteOffset = group.dataByteCount + Math.floor(invalidationBit / 8);
  for (let row = 0; flagByteOffset < group.recordByteCount && row < values.length; row++) {
    if ((bytes[offsets[row] + flagByteOffset] >> (invalidationBit & 7)) & 1) values[row] = Number.NaN;
  }
  return values;
}
