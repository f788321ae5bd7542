// The chunks of the Extensible Data Format, in which LabRecorder saves Lab Streaming Layer sessions.
import type { FileContext } from '../../file/context';
import { toDataView } from '../../file/input-file';
import { decodeUtf8, StringDecoder } from '../../text/decode';
import { readSample } from '../sample-types';

const [STREAM_HEADER, SAMPLES, CLOCK_OFFSET] = [2, 3, 4];

/** Reads consecutive fields, and throws `INVALID_FILE` past the end. */
export class ByteCursor {
  offset = 0;
  readonly #view: DataView;

  constructor(
    readonly context: FileContext,
    readonly bytes: Uint8Array,
  ) {
    this.#view = toDataView(bytes);
  }

  /** Advances by `length` bytes, and returns the previous offset. */
  skip(length: number): number {
    const remainingBytes = this.bytes.length - this.offset;
    if (length > remainingBytes)
      throw this.context.createError(
        `file is truncated or corrupt: expected ${length} bytes, but ${remainingBytes} remain`,
      );
    this.offset += length;
    return this.offset - length;
  }

  readBytes(length: number): Uint8Array {
    return this.bytes.subarray(this.skip(length), this.offset);
  }

  readByte(): number {
    return this.bytes[this.skip(1)];
  }

  readFloat64(): number {
    return this.#view.getFloat64(this.skip(8), true);
  }

  readUnsigned(width: 1 | 2 | 4 | 8): number {
    return readSample(this.#view, `uint${8 * width}` as 'uint8', this.skip(width));
  }

  /** Reads a variable-length integer, which is prefixed by its width in bytes. */
  readVarint(): number {
    const width = this.readByte();
    if (width === 1 || width === 4 || width === 8) return this.readUnsigned(width);
    throw this.context.createError(`invalid XDF integer width ${width}`);
  }
}

/** At stream time `time`, the recorder's clock is ahead by `offset` seconds. */
export interface ClockOffset {
  time: number;
  offset: number;
}

export interface StoredStream {
  xml: string;
  /** Each chunk's samples, not yet decoded. */
  chunks: { sampleCount: number; bytes: Uint8Array }[];
  offsets: ClockOffset[];
}

function addChunk(streams: Map<number, StoredStream>, chunk: ByteCursor): void {
  const tag = chunk.readUnsigned(2);
  if (tag < STREAM_HEADER || tag > CLOCK_OFFSET) return;
  const id = chunk.readUnsigned(4);
  const getRemainder = () => chunk.bytes.subarray(chunk.offset);
  if (tag === STREAM_HEADER && !streams.has(id))
    streams.set(id, {
      xml: new StringDecoder(chunk.context).decode(getRemainder()),
      chunks: [],
      offsets: [],
    });
  const stream = streams.get(id);
  if (!stream) throw chunk.context.createError(`XDF stream ${id} has no header`);
  if (tag === SAMPLES) stream.chunks.push({ sampleCount: chunk.readVarint(), bytes: getRemainder() });
  if (tag === CLOCK_OFFSET) stream.offsets.push({ time: chunk.readFloat64(), offset: chunk.readFloat64() });
}

/** Groups the chunks by stream. With `recover`, reading stops at the first invalid chunk. */
export function splitStreams(context: FileContext, bytes: Uint8Array, recover: boolean): StoredStream[] {
  const cursor = new ByteCursor(context, bytes);
  if (decodeUtf8(cursor.readBytes(4)) !== 'XDF:')
    throw context.createError('not an XDF file: it does not start with "XDF:"');
  const streams = new Map<number, StoredStream>();
  let validLength = cursor.offset;
  try {
    for (; validLength < bytes.length; validLength = cursor.offset)
      addChunk(streams, new ByteCursor(context, cursor.readBytes(cursor.readVarint())));
  } catch {
    if (!recover)
      throw context.createError(
        `file is truncated or corrupt at byte ${validLength}; set recover to true to read the preceding data`,
      );
  }
  return [...streams.values()];
}
