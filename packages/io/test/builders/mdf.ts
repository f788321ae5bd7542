import { deflateSync } from 'node:zlib';
import { concatenateParts, createZeros, f64, i16, i32, i64, type Part, u8 } from './bytes';
import type { Frame } from './can';

const HEADER_END = 64 + 104;

interface ChannelSpecification {
  name: string;
  byteOffset: number;
  bitCount: number;
  dataType?: number;
  type?: number;
  unit?: string;
  conversionAddress?: number;
  dataAddress?: number;
  invalidationBit?: number;
}

/** Appends blocks and returns their addresses, so each block must be added before those that link to it. */
class MdfBuilder {
  readonly #blocks: Uint8Array[] = [];
  nextAddress = HEADER_END;

  addBlock(id: string, links: number[], ...data: Part[]): number {
    const body = concatenateParts(i64(...links), data);
    const block = concatenateParts(`##${id}`, createZeros(4), i64(24 + body.length, links.length), body);
    this.#blocks.push(block);
    this.nextAddress += block.length;
    return this.nextAddress - block.length;
  }

  addText(text?: string): number {
    return text ? this.addBlock('TX', [], Buffer.from(`${text}\0`)) : 0;
  }

  addConversion(type: number, values: number[], references: number[] = []): number {
    return this.addBlock(
      'CC',
      [0, 0, 0, 0, ...references],
      u8(type, 0),
      i16(0, references.length, values.length),
      f64(0, 0, ...values),
    );
  }

  addChannels(channels: ChannelSpecification[]): number {
    return channels.reduceRight(
      (
        nextAddress,
        { name, type = 0, dataType = 0, unit, conversionAddress = 0, dataAddress = 0, ...layout },
      ) => {
        const links = [
          nextAddress,
          0,
          this.addText(name),
          0,
          conversionAddress,
          dataAddress,
          this.addText(unit),
          0,
        ];
        const flags = layout.invalidationBit === undefined ? 0 : 2;
        const fields = i32(layout.byteOffset, layout.bitCount, flags, layout.invalidationBit ?? 0);
        return this.addBlock('CN', links, u8(type, type === 2 ? 1 : 0, dataType, 0), fields);
      },
      0,
    );
  }

  addGroup(
    nextAddress: number,
    firstChannelAddress: number,
    [recordId, cycleCount, flags, dataBytes, invalidationBytes = 0]: number[],
  ): number {
    return this.addBlock(
      'CG',
      [nextAddress, firstChannelAddress, 0, 0, 0, 0],
      i64(recordId, cycleCount),
      i32(flags, 0, dataBytes, invalidationBytes),
    );
  }

  /** Adds a list of two transposed, compressed blocks, split inside a record. */
  addCompressedData(bytes: Uint8Array, recordBytes: number): number {
    const blocks = [bytes.subarray(0, 2 * recordBytes + 3), bytes.subarray(2 * recordBytes + 3)].map(
      (part) => {
        const rowCount = Math.floor(part.length / recordBytes);
        const transposed = Uint8Array.from(part, (byte, index) =>
          index < rowCount * recordBytes
            ? part[(index % rowCount) * recordBytes + Math.floor(index / rowCount)]
            : byte,
        );
        const stored = deflateSync(transposed);
        return this.addBlock(
          'DZ',
          [],
          'DT',
          u8(1, 0),
          i32(recordBytes),
          i64(part.length, stored.length),
          stored,
        );
      },
    );
    return this.addBlock('HL', [this.addBlock('DL', [0, ...blocks], i32(0, 2))], createZeros(8));
  }

  build(firstDataGroupAddress: number, staleFlags = 0): Uint8Array {
    const identification = [
      staleFlags ? 'UnFinMF ' : 'MDF     ',
      '4.10    ',
      createZeros(12),
      i16(410),
      createZeros(30),
      i16(staleFlags, 0),
    ];
    return concatenateParts(
      identification,
      '##HD',
      createZeros(4),
      i64(104, 6, firstDataGroupAddress),
      createZeros(72),
      this.#blocks,
    );
  }
}

const TIME_CHANNEL = { name: 'time', type: 2, dataType: 4, byteOffset: 0, bitCount: 64 };

/**
 * Builds two groups of measured channels. At 10 Hz: a big-endian steering angle of 0, 1, (invalid), 3 and 4 degrees.
 * At 5 Hz: a speed of 36, 72 and ("not available") km/h, and a gear with a text table.
 */
export function buildMeasuredMdf({ isCompressed = false, hasLookupTable = false } = {}): Uint8Array {
  const builder = new MdfBuilder();
  const addData = (records: Part[], recordBytes: number) =>
    isCompressed
      ? builder.addCompressedData(concatenateParts(records), recordBytes)
      : builder.addBlock('DT', [], records);
  const speedConversionAddress = builder.addConversion(
    7,
    [255],
    [builder.addText('SNA'), builder.addConversion(1, [0, 2])],
  );
  const gearConversionAddress = builder.addConversion(7, [1], [builder.addText('first'), 0]);
  const slowChannelsAddress = builder.addChannels([
    TIME_CHANNEL,
    {
      name: 'VehicleSpeed',
      unit: 'km/h',
      byteOffset: 8,
      bitCount: 8,
      conversionAddress: speedConversionAddress,
    },
    { name: 'Gear', byteOffset: 9, bitCount: 3, conversionAddress: gearConversionAddress },
  ]);
  const slowDataAddress = addData(
    [18, 36, 255].map((speed, row) => [f64(5 + row / 5), u8(speed, 0xf9)]),
    10,
  );
  const slowGroupAddress = builder.addBlock(
    'DG',
    [0, builder.addGroup(0, slowChannelsAddress, [0, 3, 0, 10]), slowDataAddress, 0],
    createZeros(8),
  );
  const conversionAddress = hasLookupTable
    ? builder.addConversion(4, [-6, 4, 2, 0])
    : builder.addConversion(1, [1, -0.5]);
  const fastChannelsAddress = builder.addChannels([
    TIME_CHANNEL,
    {
      name: 'SteeringAngle',
      unit: '°',
      dataType: 3,
      byteOffset: 8,
      bitCount: 16,
      conversionAddress,
      invalidationBit: 1,
    },
  ]);
  const fastDataAddress = addData(
    [0, 1, 2, 3, 4].map((row) => [f64(5 + row / 10), i16(2 - 2 * row).reverse(), u8(row === 2 ? 2 : 1)]),
    11,
  );
  return builder.build(
    builder.addBlock(
      'DG',
      [slowGroupAddress, builder.addGroup(0, fastChannelsAddress, [0, 5, 0, 10, 1]), fastDataAddress, 0],
      createZeros(8),
    ),
  );
}

/** Builds bus logging with payloads in the records, in a signal data block, or in an unsorted and unfinalized file. */
export function buildBusLoggingMdf(
  frames: Frame[],
  storage: 'inline' | 'signal data' | 'unfinalized',
): Uint8Array {
  const builder = new MdfBuilder();
  const payloads = frames.map(({ payload }) =>
    concatenateParts(i32(payload.length / 2), Buffer.from(payload, 'hex')),
  );
  let position = 0;
  const records = frames.map(({ time, id, bus = 1 }, index) => {
    const pointer =
      storage === 'inline'
        ? Buffer.concat([payloads[index].subarray(4)], 8)
        : i64(storage === 'signal data' ? position : 0);
    position += payloads[index].length;
    return [f64(time), i32(id), u8(bus, payloads[index].length - 4), pointer];
  });
  const isUnfinalized = storage === 'unfinalized';
  const payloadAddress = isUnfinalized
    ? builder.addGroup(0, 0, [2, 0, 1, 0])
    : builder.addBlock('SD', [], payloads);
  const channelsAddress = builder.addChannels([
    TIME_CHANNEL,
    { name: 'CAN_DataFrame.ID', byteOffset: 8, bitCount: 29 },
    { name: 'CAN_DataFrame.BusChannel', byteOffset: 12, bitCount: 8 },
    { name: 'CAN_DataFrame.DataLength', byteOffset: 13, bitCount: 7 },
    {
      name: 'CAN_DataFrame.DataBytes',
      dataType: 10,
      byteOffset: 14,
      bitCount: 64,
      ...(storage !== 'inline' && { type: 1, dataAddress: payloadAddress }),
    },
  ]);
  const groupAddress = builder.addGroup(isUnfinalized ? payloadAddress : 0, channelsAddress, [
    1,
    isUnfinalized ? 0 : frames.length,
    0,
    22,
  ]);
  const dataGroupAddress = builder.addBlock(
    'DG',
    [0, groupAddress, builder.nextAddress + 64, 0],
    u8(+isUnfinalized),
    createZeros(7),
  );
  builder.addBlock('DT', [], isUnfinalized ? [] : records);
  if (!isUnfinalized) return builder.build(dataGroupAddress);
  // The data block declares no contents, and the file ends inside a record.
  return concatenateParts(
    builder.build(dataGroupAddress, 0x25),
    records.map((record, index) => [u8(1), record, u8(2), payloads[index]]),
    u8(1, 0),
  );
}
