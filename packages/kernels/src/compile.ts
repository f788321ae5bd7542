import { MiError } from '@mi/core';
import type { BinaryPatch, KernelBinary } from './binary';

const SHARED_MEMORY_FLAG = 0b10;

// An empty custom section. V8 caches machine code by a module's bytes, and would otherwise reuse the 128-bit code.
const WIDE_MODULE_SUFFIX = [0, 1, 0];

function decodeBuild({ relaxed, plain }: KernelBinary<unknown>, relaxedSimd: boolean): Uint8Array {
  const bytes = Uint8Array.fromBase64(relaxed);
  if (relaxedSimd) return bytes;
  const decodePiece = (piece: BinaryPatch[number]) =>
    typeof piece === 'string' ? Uint8Array.fromBase64(piece) : bytes.subarray(piece[0], piece[0] + piece[1]);
  return Uint8Array.from(plain.flatMap((piece) => [...decodePiece(piece)]));
}

/**
 * Compiles one build.
 *
 * @throws `UNAVAILABLE` if the runtime or its content security policy rejects WebAssembly SIMD.
 */
export function compileModule(
  binary: KernelBinary<unknown>,
  { relaxedSimd = true, shared = false, wide = false } = {},
): WebAssembly.Module {
  const decoded = decodeBuild(binary, relaxedSimd);
  const bytes = new Uint8Array(decoded.length + (wide ? WIDE_MODULE_SUFFIX.length : 0));
  bytes.set(decoded);
  if (wide) bytes.set(WIDE_MODULE_SUFFIX, decoded.length);
  if (shared) bytes[binary.memoryFlagsOffsets[relaxedSimd ? 'relaxed' : 'plain']] |= SHARED_MEMORY_FLAG;
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    const message =
      "WebAssembly SIMD did not compile; a content security policy must allow 'wasm-unsafe-eval'";
    throw new MiError('UNAVAILABLE', 'Kernels', message, { cause });
  }
}
