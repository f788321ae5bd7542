// CAN frames in the ASAM MDF bus logging layout.
import { createBitField, readBitField } from '../../file/bit-field';
import type { FileContext } from '../../file/context';
import { concatenateBytes } from '../../file/input-file';
import { FD_PAYLOAD_LENGTHS, type FrameSink, MAX_PAYLOAD_BYTES, toFrameKey } from '../can/frames';
import { interleaveByTime, type MdfFile } from './file';
import { assertChannelInRecord, LENGTH_PREFIX_BYTES, type RecordChunk, type Records } from './records';
import { type ChannelGroup, type DataGroup, type MdfChannel, VARIABLE_LENGTH } from './structure';

const MAX_UNPAIRED_BYTES = 2 ** 24;
const LENGTH_PREFIX_FIELD = /* @__PURE__ */ createBitField(0, 0, 32, true, false);

/** The columns of consecutive frames. */
interface Frames {
  times: Float64Array;
  ids: Float64Array;
  extendedFlags?: Float64Array;
  buses?: Float64Array;
  lengths?: Float64Array;
  /** Passes the payload of a frame, of at most `maxLength` bytes, to the sink. */
  emitPayload(row: number, maxLength: number): void;
}

function findFrameChannel({ channels }: ChannelGroup, field: string): MdfChannel | undefined {
  return channels.find(({ name }) => name === `CAN_DataFrame.${field}`);
}

/** Returns whether a channel group holds raw CAN frames. */
export function isCanFrameGroup(group: ChannelGroup): boolean {
  return findFrameChannel(group, 'ID') !== undefined && findFrameChannel(group, 'DataBytes') !== undefined;
}

/** Passes the length-prefixed payload at `offset` to `sink`. */
function emitPrefixedPayload(sink: FrameSink, bytes: Uint8Array, offset: number, maxLength: number): void {
  sink.setPayload(
    bytes,
    offset + LENGTH_PREFIX_BYTES,
    Math.min(readBitField(LENGTH_PREFIX_FIELD, bytes, offset), maxLength),
  );
}

/** Returns copies of the records from `firstRow` on, followed by `next`. */
function concatenateRemainingRecords(
  previous: Records,
  firstRow: number,
  next: Records | undefined,
): Records {
  const offsets = previous.offsets.subarray(firstRow);
  if (offsets.length === 0 && next) return next;
  const start = offsets[0] ?? previous.bytes.length;
  const shift = previous.bytes.length - start;
  const joined = new Int32Array(offsets.length + (next?.offsets.length ?? 0));
  joined.set(offsets.map((offset) => offset - start));
  if (next)
    joined.set(
      next.offsets.map((offset) => offset + shift),
      offsets.length,
    );
  const bytes = concatenateBytes([previous.bytes.subarray(start), next?.bytes ?? new Uint8Array(0)]);
  return { bytes, offsets: joined, firstIndex: previous.firstIndex + firstRow };
}

/**
 * In an unsorted file, each frame and its payload are separate records. They are paired by order, because an
 * unfinalized file has no valid payload offsets. Unpaired records are carried to the next chunk.
 */
function createRecordPairer(context: FileContext, groups: ChannelGroup[]): (chunk: RecordChunk) => Records[] {
  let pending: Records[] = groups.map(() => ({
    bytes: new Uint8Array(0),
    offsets: new Int32Array(0),
    firstIndex: 0,
  }));
  return (chunk) => {
    const available = groups.map((group, index) =>
      concatenateRemainingRecords(pending[index], 0, chunk.get(group)),
    );
    const pairCount = Math.min(...available.map(({ offsets }) => offsets.length));
    pending = available.map((records) => concatenateRemainingRecords(records, pairCount, undefined));
    if (pending.some(({ bytes }) => bytes.length > MAX_UNPAIRED_BYTES)) {
      const [frameCount, payloadCount] = pending.map(({ offsets }) => offsets.length);
      throw context.createError(
        `each MDF CAN frame must have one payload record, got ${frameCount} unpaired frames and ${payloadCount} unpaired payloads`,
      );
    }
    return available.map((records) => ({ ...records, offsets: records.offsets.subarray(0, pairCount) }));
  };
}

/** Returns a function that extracts the frame records of `group` from a chunk, with access to their payloads. */
function createPayloadReader(mdf: MdfFile, dataGroup: DataGroup, group: ChannelGroup, sink: FrameSink) {
  const channel = findFrameChannel(group, 'DataBytes') as MdfChannel;
  const { context } = mdf.file;
  assertChannelInRecord(context, group, channel);
  const payloadGroup = dataGroup.channelGroups.find(
    ({ address, isVariableLength }) => isVariableLength && address === channel.dataAddress,
  );
  const pairRecords = payloadGroup && createRecordPairer(context, [group, payloadGroup]);
  const stream = mdf.openStream(channel.dataAddress);
  const positionField = createBitField(channel.byteOffset, 0, Math.min(channel.bitCount, 64), true, false);

  return (chunk: RecordChunk): { records?: Records; emitPayload: Frames['emitPayload'] } => {
    const [records, payloads] = pairRecords?.(chunk) ?? [chunk.get(group)];
    const { bytes, offsets } = records ?? { bytes: new Uint8Array(0), offsets: [] };
    function emitPayload(row: number, maxLength: number): void {
      if (payloads) {
        emitPrefixedPayload(sink, payloads.bytes, payloads.offsets[row], maxLength);
      } else if (channel.type !== VARIABLE_LENGTH) {
        sink.setPayload(bytes, offsets[row] + channel.byteOffset, Math.min(channel.bitCount >> 3, maxLength));
      } else {
        const position = readBitField(positionField, bytes, offsets[row]);
        const prefixOffset = stream.seek(position, LENGTH_PREFIX_BYTES);
        const length = Math.min(readBitField(LENGTH_PREFIX_FIELD, stream.bytes, prefixOffset), maxLength);
        const offset = prefixOffset < 0 ? -1 : stream.seek(position, LENGTH_PREFIX_BYTES + length);
        if (offset < 0) sink.reportSkipped(`payload offset ${position}`);
        else emitPrefixedPayload(sink, stream.bytes, offset, maxLength);
      }
    }
    return { records, emitPayload };
  };
}

function emitFrames(
  { times, ids, extendedFlags, buses, lengths, emitPayload }: Frames,
  sink: FrameSink,
): void {
  for (let row = 0; row < times.length; row++) {
    // Without an IDE channel, bit 31 of the identifier is the flag.
    const isExtended = ids[row] >= 2 ** 31 || (extendedFlags !== undefined && extendedFlags[row] > 0);
    const bus = buses ? buses[row] | 0 : 1;
    if (!sink.beginFrame(times[row], bus, toFrameKey(ids[row], isExtended), 0)) continue;
    emitPayload(row, lengths ? Math.min(lengths[row] | 0, MAX_PAYLOAD_BYTES) : MAX_PAYLOAD_BYTES);
  }
}

/** Returns a function that passes the frames of `group` in a chunk to `sink`, and returns their last time. */
function createFrameEmitter(mdf: MdfFile, dataGroup: DataGroup, group: ChannelGroup, sink: FrameSink) {
  const [readIds, readExtendedFlags, readBuses, readLengths, readLengthCodes] = [
    'ID',
    'IDE',
    'BusChannel',
    'DataLength',
    'DLC',
  ].map((field) => mdf.createChannelReader(group, findFrameChannel(group, field)));
  const readTimes = mdf.createTimeReader(group);
  if (!readTimes || !readIds) {
    const channelName = readTimes ? 'CAN_DataFrame.ID' : 'time';
    throw mdf.file.context.createError(
      `the MDF channel group at byte ${group.address} has no numeric ${channelName} channel`,
    );
  }
  const readPayloads = createPayloadReader(mdf, dataGroup, group, sink);
  return (chunk: RecordChunk): number => {
    const { records, emitPayload } = readPayloads(chunk);
    if (!records) return -Infinity;
    const frames = {
      times: readTimes(records),
      ids: readIds(records),
      extendedFlags: readExtendedFlags?.(records),
      buses: readBuses?.(records),
      lengths: readLengths?.(records) ?? readLengthCodes?.(records).map((code) => FD_PAYLOAD_LENGTHS[code]),
      emitPayload,
    };
    emitFrames(frames, sink);
    return frames.times.at(-1) ?? -Infinity;
  };
}

/** Passes all CAN data frames of the file to `sink`, and yields after each chunk. */
export function readCanFrames(mdf: MdfFile, sink: FrameSink): Iterable<number> {
  function* readDataGroup(dataGroup: DataGroup): Generator<number> {
    const emitters = dataGroup.channelGroups
      .filter(isCanFrameGroup)
      .map((group) => createFrameEmitter(mdf, dataGroup, group, sink));
    if (emitters.length === 0) return;
    for (const chunk of mdf.readRecords(dataGroup)) yield Math.max(...emitters.map((emit) => emit(chunk)));
  }
  return interleaveByTime(mdf.dataGroups.map(readDataGroup), (time) => time);
}
