// Vector's binary logging format: a sequence of objects, most of them inside compressed container objects.
import { type Decompressor, loadDecompressor } from '../../file/decompress';
import { concatenateBytes, type InputFile, readExactly, toDataView } from '../../file/input-file';
import type { LogSettings } from '../options';
import { type FrameSink, toFrameKey } from './frames';
import { CanSource } from './source';

/** "LOBJ", little-endian. */
const OBJECT_SIGNATURE = 0x4a424f4c;
const BASE_HEADER_BYTES = 16;
const FULL_HEADER_BYTES = 32;
/** Objects are followed by up to this many bytes of padding. */
const MAX_PADDING_BYTES = 7;
const MAX_OBJECT_BYTES = 2 ** 26;

const [CAN_MESSAGE, LOG_CONTAINER, CAN_MESSAGE_2, CAN_FD_MESSAGE, CAN_FD_MESSAGE_64] = [1, 10, 86, 100, 101];
const [NO_COMPRESSION, ZLIB_COMPRESSION] = [0, 2];
const TEN_MICROSECOND_FLAG = 1;

/** Returns the offset of the object at or just after `offset`, or -1. */
function findObjectOffset(view: DataView, offset: number): number {
  const lastOffset = Math.min(offset + MAX_PADDING_BYTES, view.byteLength - BASE_HEADER_BYTES);
  for (let start = offset; start <= lastOffset; start++) {
    if (view.getUint32(start, true) === OBJECT_SIGNATURE) return start;
  }
  return -1;
}

function createSignatureError(file: InputFile, view: DataView, offset: number, location: string): Error {
  const signature = view.getUint32(offset).toString(16).padStart(8, '0');
  return file.context.createError(
    `expected the BLF object signature "LOBJ" at ${location}, got 0x${signature}`,
  );
}

function createSizeError(file: InputFile, size: number, minSize: number, location: string): Error {
  return file.context.createError(
    `the size of the BLF object at ${location} must be from ${minSize} to ${MAX_OBJECT_BYTES} bytes, got ${size}`,
  );
}

/** Passes the object at `start` to `sink` if it is a CAN data frame. */
function readFrame(bytes: Uint8Array, view: DataView, start: number, end: number, sink: FrameSink): void {
  const type = view.getUint32(start + 12, true);
  const bodyOffset = start + Math.max(view.getUint16(start + 4, true), FULL_HEADER_BYTES);
  const isClassic = type === CAN_MESSAGE || type === CAN_MESSAGE_2;
  if (!isClassic && type !== CAN_FD_MESSAGE && type !== CAN_FD_MESSAGE_64) return;
  const isFd64 = type === CAN_FD_MESSAGE_64;
  const payloadOffset = bodyOffset + (isClassic ? 8 : isFd64 ? 40 : 20);
  if (payloadOffset > end) return;
  const isRemoteRequest = isFd64 ? bytes[bodyOffset + 12] & 0x10 : bytes[bodyOffset + 2] & 0x80;
  if (isRemoteRequest) return;
  const ticks = view.getUint32(start + 28, true) * 2 ** 32 + view.getUint32(start + 24, true);
  const time = ticks / (view.getUint32(start + 16, true) === TEN_MICROSECOND_FLAG ? 1e5 : 1e9);
  const id = view.getInt32(bodyOffset + 4, true);
  if (
    !sink.beginFrame(
      time,
      isFd64 ? bytes[bodyOffset] : view.getUint16(bodyOffset, true),
      toFrameKey(id, id < 0),
      0,
    )
  )
    return;
  const length = isClassic ? Math.min(bytes[bodyOffset + 3], 8) : bytes[bodyOffset + (isFd64 ? 2 : 14)];
  sink.setPayload(bytes, payloadOffset, Math.min(length, end - payloadOffset));
}

/** Reads the complete objects in `bytes`, and returns the offset of the first byte that is not consumed. */
function readObjects(file: InputFile, bytes: Uint8Array, sink: FrameSink): number {
  const view = toDataView(bytes);
  let offset = 0;
  while (offset + BASE_HEADER_BYTES <= bytes.length) {
    const start = findObjectOffset(view, offset);
    if (start < 0 && offset + MAX_PADDING_BYTES + BASE_HEADER_BYTES > bytes.length) break;
    if (start < 0) throw createSignatureError(file, view, offset, `byte ${offset} of a container`);
    const size = view.getUint32(start + 8, true);
    if (size < BASE_HEADER_BYTES || size > MAX_OBJECT_BYTES) {
      throw createSizeError(file, size, BASE_HEADER_BYTES, `byte ${start} of a container`);
    }
    if (start + size > bytes.length) break;
    readFrame(bytes, view, start, start + size, sink);
    offset = start + size;
  }
  return offset;
}

/** Yields the object stream of the file, one top-level object at a time. */
function* readContainers(file: InputFile, decompress: Decompressor, sink: FrameSink): Generator<Uint8Array> {
  let offset = toDataView(readExactly(file, 0, 8, 'the header')).getUint32(4, true);
  while (offset + FULL_HEADER_BYTES <= file.size) {
    const header = toDataView(file.read(offset, FULL_HEADER_BYTES));
    const paddingBytes = findObjectOffset(header, 0);
    if (paddingBytes < 0) throw createSignatureError(file, header, 0, `byte ${offset}`);
    const start = offset + paddingBytes;
    const size = header.getUint32(paddingBytes + 8, true);
    if (size < FULL_HEADER_BYTES || size > MAX_OBJECT_BYTES) {
      throw createSizeError(file, size, FULL_HEADER_BYTES, `byte ${start}`);
    }
    // A logger that loses power leaves an incomplete last container.
    if (start + size > file.size) return sink.reportSkipped(`byte ${start}, where the file is truncated`);
    const bytes = file.read(start, size);
    const view = toDataView(bytes);
    const compression = view.getUint16(16, true);
    if (view.getUint32(12, true) !== LOG_CONTAINER) yield bytes;
    else if (compression === NO_COMPRESSION) yield bytes.subarray(FULL_HEADER_BYTES);
    else if (compression === ZLIB_COMPRESSION)
      yield decompress(bytes.subarray(FULL_HEADER_BYTES), view.getUint32(24, true));
    else
      throw file.context.createError(`unknown BLF compression method ${compression}`, 'UNSUPPORTED_FORMAT');
    offset = start + size;
  }
}

/** Opens a BLF file with classic CAN or CAN FD frames. */
export async function openBlf(file: InputFile, settings: LogSettings): Promise<CanSource> {
  const decompress = await loadDecompressor(file.context, 'zlib');
  return new CanSource(file.context, settings, 'BLF', function* (sink) {
    // An object may span two containers.
    let remainder = new Uint8Array(0);
    for (const container of readContainers(file, decompress, sink)) {
      const bytes = remainder.length > 0 ? concatenateBytes([remainder, container]) : container;
      remainder = bytes.slice(readObjects(file, bytes, sink));
      yield;
    }
  });
}
