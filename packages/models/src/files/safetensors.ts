import { countElements, getErrorMessage, MiError, readFields, rule, type ValidationContext } from '@mi/core';
import type { Weights } from '../weights';

/** A safetensors file: the header's length in eight bytes, a JSON header, then little-endian arrays. */
export interface Safetensors {
  metadata: Record<string, string>;
  /** The floating-point arrays. Others, such as batch norm's step counter, are omitted. */
  weights: Weights;
}

const HEADER_LENGTH_BYTES = 8;
const DATA_ALIGNMENT_BYTES = 8;
// As a header length, these bytes would mean over 67 MB of JSON.
const ZIP_SIGNATURE = 'PK\x03\x04';

const FLOAT_TYPES = /* @__PURE__ */ new Map<
  string,
  [elementBytes: number, decode: (data: ArrayBuffer) => Float32Array]
>([
  ['F32', [4, (data) => new Float32Array(data)]],
  ['F64', [8, (data) => new Float32Array(new Float64Array(data))]],
  ['F16', [2, (data) => new Float32Array(new Float16Array(data))]],
  [
    'BF16',
    [2, (data) => new Float32Array(new Uint32Array(new Uint16Array(data)).map((bits) => bits << 16).buffer)],
  ],
]);

/** Encodes float32 arrays and their metadata. */
export function encodeSafetensors({ metadata, weights }: Safetensors): Uint8Array {
  let dataBytes = 0;
  const entries = [...weights].map(([name, { data, shape }]) => {
    dataBytes += data.byteLength;
    return [name, { dtype: 'F32', shape, data_offsets: [dataBytes - data.byteLength, dataBytes] }];
  });
  const header = new TextEncoder().encode(
    JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }),
  );
  const headerLength = Math.ceil(header.length / DATA_ALIGNMENT_BYTES) * DATA_ALIGNMENT_BYTES;
  let offset = HEADER_LENGTH_BYTES + headerLength;

  const bytes = new Uint8Array(offset + dataBytes);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(headerLength), true);
  bytes.fill(' '.charCodeAt(0), HEADER_LENGTH_BYTES, offset).set(header, HEADER_LENGTH_BYTES);
  for (const { data } of weights.values()) {
    new Float32Array(bytes.buffer, offset).set(data);
    offset += data.byteLength;
  }
  return bytes;
}

/** Decodes a file, and converts its arrays to float32. Errors have the code of `context`. */
export function decodeSafetensors(file: Uint8Array | ArrayBuffer, context: ValidationContext): Safetensors {
  const createError = (reason: string) =>
    new MiError(
      context.code,
      context.functionName,
      `${context.name} is not a valid safetensors file: ${reason}`,
    );
  const isBytes = file instanceof Uint8Array || file instanceof ArrayBuffer;
  rule.predicate('a Uint8Array or an ArrayBuffer', () => isBytes).read(file, context);
  // A plain Uint8Array, because Buffer.slice returns a view instead of a copy.
  const bytes =
    file instanceof ArrayBuffer
      ? new Uint8Array(file)
      : new Uint8Array(file.buffer, file.byteOffset, file.length);
  if (bytes.length < HEADER_LENGTH_BYTES) throw createError(`it has only ${bytes.length} bytes`);
  if (new TextDecoder().decode(bytes.subarray(0, ZIP_SIGNATURE.length)) === ZIP_SIGNATURE)
    throw createError(
      'it is a zip archive, as torch.save writes; save the state_dict with safetensors.torch.save_file',
    );
  const dataStart =
    HEADER_LENGTH_BYTES + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (dataStart > bytes.length)
    throw createError(
      `its header length (${dataStart - HEADER_LENGTH_BYTES} bytes) exceeds the file size (${bytes.length} bytes)`,
    );

  let header: Record<string, unknown>;
  try {
    header = Object(JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER_LENGTH_BYTES, dataStart))));
  } catch (cause) {
    throw createError(`its header is not JSON (${getErrorMessage(cause)})`);
  }
  const { __metadata__: metadata, ...entries } = header;
  const sizesRule = rule.array(rule.integer({ min: 0 }));
  const weights: Weights = new Map();
  let totalBytes = 0;
  for (const [name, entry] of Object.entries(entries)) {
    const rules = { dtype: rule.string(), shape: sizesRule, data_offsets: sizesRule };
    const {
      dtype,
      shape,
      data_offsets: [begin, end],
    } = readFields(entry, rules, { ...context, name }, `${name}.`);
    const type = FLOAT_TYPES.get(dtype);
    if (type === undefined) continue;
    const [elementBytes, decode] = type;
    const expectedBytes = countElements(shape) * elementBytes;
    if (end - begin !== expectedBytes)
      throw createError(`"${name}" has ${end - begin} bytes, but its shape requires ${expectedBytes}`);
    totalBytes += end - begin;
    if (dataStart + Math.max(end, totalBytes) > bytes.length)
      throw createError(`it is truncated in "${name}"`);
    weights.set(name, { data: decode(bytes.slice(dataStart + begin, dataStart + end).buffer), shape });
  }
  return { metadata: Object(metadata), weights };
}
