import { getErrorMessage, MiError } from '@mi/core';
import type { FileContext } from './context';
import {
  concatenateBytes,
  createMemoryFile,
  getMaxDecodedSize,
  type InputFile,
  toDataView,
} from './input-file';

const INPUT_CHUNK_BYTES = 2 ** 20;
const MAX_IN_MEMORY_BYTES = 2 ** 31 - 1;

/** Block compression formats: zlib, Zstandard and LZ4 frames. */
export type Codec = 'zlib' | 'zstd' | 'lz4';

/** Decompresses one block to exactly `byteCount` bytes. Throws `INVALID_FILE` or `LIMIT_EXCEEDED`. */
export type Decompressor = (compressed: Uint8Array, byteCount: number) => Uint8Array;

/** Returns `frame` if all its blocks lie inside it. lz4js does not check block lengths. */
function validateLz4Frame(frame: Uint8Array): Uint8Array {
  const view = toDataView(frame);
  const checksumBytes = frame[4] & 0x10 ? 4 : 0;
  // getUint32 throws past the end of the frame.
  for (let offset = frame[4] & 0x08 ? 15 : 7; view.getUint32(offset, true) !== 0; ) {
    offset += 4 + (view.getUint32(offset, true) & 0x7fffffff) + checksumBytes;
  }
  return frame;
}

async function loadCodec(codec: Codec): Promise<Decompressor> {
  if (codec === 'lz4') {
    const { decompress } = (await import('lz4js')).default;
    return (compressed, byteCount) => decompress(validateLz4Frame(compressed), byteCount);
  }
  // Node's native zlib is three times faster than the JavaScript libraries that browsers need.
  const zlib = globalThis.process?.getBuiltinModule?.('node:zlib');
  if (zlib) {
    const decompress = codec === 'zlib' ? zlib.inflateSync : zlib.zstdDecompressSync;
    return (compressed, byteCount) =>
      decompress(compressed, { maxOutputLength: byteCount + 1, chunkSize: byteCount + 64 });
  }
  if (codec === 'zstd') {
    const { decompress } = await import('fzstd');
    return (compressed, byteCount) => decompress(compressed, new Uint8Array(byteCount));
  }
  const { unzlibSync } = await import('fflate');
  return (compressed, byteCount) => unzlibSync(compressed, { out: new Uint8Array(byteCount) });
}

/** Loads the library for `codec` and returns a decompressor whose errors name the file of `context`. */
export async function loadDecompressor(context: FileContext, codec: Codec): Promise<Decompressor> {
  const decompress = await loadCodec(codec);
  return (compressed, byteCount) => {
    const maxByteCount = Math.min(16 * getMaxDecodedSize(compressed.length), 2 ** 30);
    if (byteCount > maxByteCount) {
      const message = `a block of ${compressed.length} bytes declares ${byteCount} decompressed bytes, which exceeds the limit of ${maxByteCount}`;
      throw context.createError(message, 'LIMIT_EXCEEDED');
    }
    try {
      const bytes = context.viewAsBytes(decompress(compressed, byteCount));
      if (bytes.length === byteCount) return bytes;
      throw new Error(`expected ${byteCount} bytes, got ${bytes.length}`);
    } catch (cause) {
      throw context.createError(`corrupt ${codec} block (${getErrorMessage(cause)})`);
    }
  };
}

/** Returns whether `file` starts with the gzip signature. */
export function isGzipFile(file: InputFile): boolean {
  const [first, second] = file.read(0, 2);
  return first === 0x1f && second === 0x8b;
}

/**
 * Decompresses `file` incrementally.
 *
 * @param maxByteCount The limit on the total output.
 * @throws `INVALID_FILE` for corrupt or truncated input, `LIMIT_EXCEEDED` for too much output.
 */
export async function* decompressStream(
  file: InputFile,
  format: 'gzip' | 'deflate',
  maxByteCount: number,
): AsyncGenerator<Uint8Array> {
  let offset = 0;
  const input = new ReadableStream<BufferSource>({
    pull(controller) {
      if (offset >= file.size) return controller.close();
      controller.enqueue(file.read(offset, INPUT_CHUNK_BYTES).slice());
      offset += INPUT_CHUNK_BYTES;
    },
  });
  const reader = input.pipeThrough(new DecompressionStream(format)).getReader();
  let byteCount = 0;
  try {
    for (let result = await reader.read(); !result.done; result = await reader.read()) {
      byteCount += result.value.length;
      if (byteCount > maxByteCount) {
        throw file.context.createError(`decompressed size exceeds ${maxByteCount} bytes`, 'LIMIT_EXCEEDED');
      }
      yield result.value;
    }
  } catch (cause) {
    if (cause instanceof MiError) throw cause;
    throw file.context.createError(`${format} data is truncated or corrupt`);
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** Collects the output of {@link decompressStream}, up to 2 GB, in one array. */
export async function decompressToMemory(
  file: InputFile,
  format: 'gzip' | 'deflate',
  maxByteCount = getMaxDecodedSize(file.size),
): Promise<Uint8Array> {
  const chunks = decompressStream(file, format, Math.min(maxByteCount, MAX_IN_MEMORY_BYTES));
  return concatenateBytes(await Array.fromAsync(chunks));
}

/** Returns `file`, decompressed in memory if it is gzip. Its companions remain available. */
export async function gunzipInMemory(file: InputFile): Promise<InputFile> {
  if (!isGzipFile(file)) return file;
  const decompressed = createMemoryFile(file.context, await decompressToMemory(file, 'gzip'));
  return { ...decompressed, openCompanion: (names) => file.openCompanion(names) };
}
