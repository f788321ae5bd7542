import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
} from 'node:fs';
import type { ChannelInfo } from '@mi/core';
import type { LslChunk } from './inlet';

const MAGIC = 'XDF:';
const ChunkTag = { fileHeader: 1, streamHeader: 2, samples: 3 } as const;
const SIGNAL_STREAM_ID = 1;
const MARKER_STREAM_ID = 2;

// XDF prefixes an integer with its width. This writer always uses 4 bytes.
const INTEGER_BYTES = 5;
const TIMESTAMP_BYTES = 9;

function encodeInteger(value: number): Buffer {
  const bytes = Buffer.alloc(INTEGER_BYTES, 4);
  bytes.writeUInt32LE(value, 1);
  return bytes;
}

function encodeChunk(tag: number, streamId: number | undefined, parts: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.of(tag, 0), Buffer.from(streamId ? [streamId, 0, 0, 0] : []), ...parts]);
  return Buffer.concat([encodeInteger(body.length), body]);
}

function writeTimestamp(bytes: Buffer, timestamp: number, offset: number): number {
  return bytes.writeDoubleLE(timestamp, bytes.writeUInt8(8, offset));
}

/** An append-only XDF file with one Float32 signal and one marker stream. It is readable at any moment. */
export class XdfRecorder implements Disposable {
  readonly #descriptor: number;

  private constructor(descriptor: number) {
    this.#descriptor = descriptor;
  }

  /**
   * Creates the file and writes its headers.
   *
   * @param signal The signal's name and channels, such as an `LslInlet`.
   * @throws `EEXIST` if `path` exists.
   */
  static async create(path: string, signal: ChannelInfo & { name: string }): Promise<XdfRecorder> {
    const builder = new (await import('fast-xml-parser')).XMLBuilder();
    const encodeInfo = (info: object) => [Buffer.from(`<?xml version="1.0"?>${builder.build({ info })}`)];
    const { name, sampleRate, channels, types, units } = signal;
    const channel = channels.map((label, index) => ({ label, unit: units?.[index], type: types?.[index] }));
    const signalInfo = {
      name,
      type: 'EEG',
      channel_count: channels.length,
      nominal_srate: sampleRate,
      channel_format: 'float32',
      desc: { channels: { channel } },
    };
    const markerInfo = {
      name: 'Markers',
      type: 'Markers',
      channel_count: 1,
      nominal_srate: 0,
      channel_format: 'string',
    };
    const descriptor = openSync(path, 'ax');
    appendFileSync(
      descriptor,
      Buffer.concat([
        Buffer.from(MAGIC),
        encodeChunk(ChunkTag.fileHeader, undefined, encodeInfo({ version: '1.0' })),
        encodeChunk(ChunkTag.streamHeader, SIGNAL_STREAM_ID, encodeInfo(signalInfo)),
        encodeChunk(ChunkTag.streamHeader, MARKER_STREAM_ID, encodeInfo(markerInfo)),
      ]),
    );
    return new XdfRecorder(descriptor);
  }

  /** Removes the incomplete last chunk that a power loss or a full disk leaves in a file that this class wrote. */
  static truncateIncompleteChunk(path: string): void {
    using file = new XdfRecorder(openSync(path, 'r+'));
    const { size } = fstatSync(file.#descriptor);
    const prefix = Buffer.alloc(INTEGER_BYTES);
    let offset = MAGIC.length;
    while (
      readSync(file.#descriptor, prefix, 0, INTEGER_BYTES, offset) === INTEGER_BYTES &&
      prefix[0] === 4
    ) {
      const end = offset + INTEGER_BYTES + prefix.readUInt32LE(1);
      if (end > size) break;
      offset = end;
    }
    // Only a chunk that this class started, or zeros from an interrupted write, may be removed.
    if (offset < size && (prefix[0] === 4 || prefix[0] === 0)) ftruncateSync(file.#descriptor, offset);
  }

  /** Appends signal samples. */
  appendSamples({ data, timestamps }: Pick<LslChunk, 'data' | 'timestamps'>): void {
    const [channelCount] = data.shape;
    const bytes = Buffer.alloc(timestamps.length * (TIMESTAMP_BYTES + 4 * channelCount));
    for (let sample = 0, offset = 0; sample < timestamps.length; sample++) {
      offset = writeTimestamp(bytes, timestamps[sample], offset);
      for (let channel = 0; channel < channelCount; channel++)
        offset = bytes.writeFloatLE(data.get(channel, sample), offset);
    }
    appendFileSync(
      this.#descriptor,
      encodeChunk(ChunkTag.samples, SIGNAL_STREAM_ID, [encodeInteger(timestamps.length), bytes]),
    );
  }

  /** Appends a marker, with a `timestamp` on the signal's clock, and flushes the file to disk. */
  appendMarker(label: string, timestamp: number): void {
    const timestampBytes = Buffer.alloc(TIMESTAMP_BYTES);
    writeTimestamp(timestampBytes, timestamp, 0);
    const text = Buffer.from(label);
    const parts = [encodeInteger(1), timestampBytes, encodeInteger(text.length), text];
    appendFileSync(this.#descriptor, encodeChunk(ChunkTag.samples, MARKER_STREAM_ID, parts));
    fdatasyncSync(this.#descriptor);
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }
}
