import { loadDecompressor } from '../../file/decompress';
import type { InputFile } from '../../file/input-file';
import { readBlockHeader } from './blocks';
import { type Conversion, readConversion } from './conversion';
import { DataStream, type Decompressors, type Fragment, listFragments } from './data-stream';
import {
  assertChannelInRecord,
  decodeChannel,
  isFloatChannel,
  isNumericChannel,
  type RecordChunk,
  type Records,
  readRecords,
} from './records';
import {
  type ChannelGroup,
  type DataGroup,
  type MdfChannel,
  readDataGroups,
  VARIABLE_LENGTH,
} from './structure';

/** Returns the physical values of one channel in `records`. */
export type ChannelReader = (records: Records) => Float64Array;

/** An open MDF 4 file. */
export class MdfFile {
  readonly dataGroups: DataGroup[];
  readonly #fragments = new Map<number, Fragment[]>();
  readonly #conversions = new Map<MdfChannel, Conversion>();
  readonly #decompressors: Decompressors = {};

  private constructor(readonly file: InputFile) {
    this.dataGroups = readDataGroups(file);
    const addresses = this.dataGroups.map(({ dataAddress }) => dataAddress);
    const findEnd = (offset: number) =>
      addresses.reduce((end, address) => (address > offset ? Math.min(end, address) : end), file.size);
    for (const { dataAddress, hasStaleLength, channelGroups } of this.dataGroups) {
      this.#fragments.set(
        dataAddress,
        listFragments(file, dataAddress, hasStaleLength ? findEnd : undefined),
      );
      for (const channel of channelGroups.flatMap(({ channels }) => channels)) {
        const isPayload =
          channel.type === VARIABLE_LENGTH && channel.name.endsWith('DataBytes') && channel.dataAddress !== 0;
        // The link points either to signal data blocks or to a variable-length channel group.
        if (
          !isPayload ||
          readBlockHeader(file, channel.dataAddress, ['SD', 'DZ', 'DL', 'HL', 'CG']).id === 'CG'
        )
          continue;
        this.#fragments.set(channel.dataAddress, listFragments(file, channel.dataAddress));
      }
    }
  }

  /** Reads the metadata of `file`, and loads the codecs that its data needs. */
  static async open(file: InputFile): Promise<MdfFile> {
    const mdf = new MdfFile(file);
    for (const { compression } of [...mdf.#fragments.values()].flat()) {
      if (compression)
        mdf.#decompressors[compression.codec] ??= await loadDecompressor(file.context, compression.codec);
    }
    return mdf;
  }

  /** Opens the data blocks at `address`, which is a data group's or a CAN payload channel's. */
  openStream(address: number): DataStream {
    return new DataStream(this.file, this.#fragments.get(address) ?? [], this.#decompressors);
  }

  readRecords(dataGroup: DataGroup): Iterable<RecordChunk> {
    return readRecords(this.openStream(dataGroup.dataAddress), dataGroup);
  }

  getConversion(channel: MdfChannel): Conversion {
    const conversion =
      this.#conversions.get(channel) ??
      readConversion(this.file, channel.conversionAddress, !isFloatChannel(channel));
    this.#conversions.set(channel, conversion);
    return conversion;
  }

  /** Returns undefined if `channel` is undefined or not numeric. Throws `INVALID_FILE` if it lies outside its record. */
  createChannelReader(group: ChannelGroup, channel: MdfChannel | undefined): ChannelReader | undefined {
    if (!channel || !isNumericChannel(channel)) return undefined;
    assertChannelInRecord(this.file.context, group, channel);
    const { apply } = this.getConversion(channel);
    return (records) => {
      const values = decodeChannel(group, channel, records);
      apply?.(values);
      return values;
    };
  }

  /** Returns a reader of the group's times in seconds, or undefined if it has no time master. */
  createTimeReader(group: ChannelGroup): ChannelReader | undefined {
    return this.createChannelReader(
      group,
      group.channels.find(({ isTimeMaster }) => isTimeMaster),
    );
  }
}

/**
 * Merges iterators by always advancing the one with the earliest end time, which bounds the data that the resampler
 * must buffer. `getEndTime` returns the last time in an item.
 */
export function* interleaveByTime<Item>(
  sources: Iterator<Item>[],
  getEndTime: (item: Item) => number,
): Generator<Item> {
  const cursors = sources.map((iterator) => ({ iterator, time: -Infinity }));
  while (cursors.length > 0) {
    const cursor = cursors.reduce((earliest, other) => (other.time < earliest.time ? other : earliest));
    const result = cursor.iterator.next();
    if (result.done) {
      cursors.splice(cursors.indexOf(cursor), 1);
      continue;
    }
    cursor.time = getEndTime(result.value);
    yield result.value;
  }
}
