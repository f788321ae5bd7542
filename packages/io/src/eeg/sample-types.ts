export const BYTES_PER_SAMPLE = {
  int8: 1,
  uint8: 1,
  int16: 2,
  uint16: 2,
  int24: 3,
  int32: 4,
  uint32: 4,
  int64: 8,
  uint64: 8,
  float32: 4,
  float64: 8,
} as const;

export type SampleType = keyof typeof BYTES_PER_SAMPLE;

/** A little-endian sample type and its calibration: value = stored * gain + bias. */
export interface Encoding {
  type: SampleType;
  gain: number;
  bias: number;
}

function readInt24(view: DataView, offset: number): number {
  return view.getUint16(offset, true) | (view.getInt8(offset + 2) << 16);
}

/** Reads one little-endian number at byte `offset`. */
export function readSample(view: DataView, type: SampleType, offset: number): number {
  switch (type) {
    case 'float32':
      return view.getFloat32(offset, true);
    case 'int24':
      return readInt24(view, offset);
    case 'float64':
      return view.getFloat64(offset, true);
    case 'int32':
      return view.getInt32(offset, true);
    case 'int16':
      return view.getInt16(offset, true);
    case 'uint16':
      return view.getUint16(offset, true);
    case 'uint32':
      return view.getUint32(offset, true);
    case 'int8':
      return view.getInt8(offset);
    case 'uint8':
      return view.getUint8(offset);
    case 'int64':
      return Number(view.getBigInt64(offset, true));
    case 'uint64':
      return Number(view.getBigUint64(offset, true));
  }
}

/** Decodes `count` contiguous 16-bit samples, a multiple of four, with two samples per load. */
function decodeInt16Unrolled(
  view: DataView,
  { gain, bias }: Encoding,
  byteOffset: number,
  count: number,
  output: Float64Array,
  outputIndex: number,
): void {
  for (let index = outputIndex, offset = byteOffset; index < outputIndex + count; index += 4, offset += 8) {
    const first = view.getInt32(offset, true);
    const second = view.getInt32(offset + 4, true);
    output[index + 3] = (second >> 16) * gain + bias;
    output[index + 2] = ((second << 16) >> 16) * gain + bias;
    output[index + 1] = (first >> 16) * gain + bias;
    output[index] = ((first << 16) >> 16) * gain + bias;
  }
}

/** Decodes `count` contiguous 24-bit samples, a multiple of four, with three loads per four samples. */
function decodeInt24Unrolled(
  view: DataView,
  { gain, bias }: Encoding,
  byteOffset: number,
  count: number,
  output: Float64Array,
  outputIndex: number,
): void {
  for (let index = outputIndex, offset = byteOffset; index < outputIndex + count; index += 4, offset += 12) {
    const third = view.getInt32(offset + 8, true);
    const second = view.getInt32(offset + 4, true);
    const first = view.getInt32(offset, true);
    output[index + 3] = (third >> 8) * gain + bias;
    output[index + 2] = (((third << 24) >> 8) | (second >>> 16)) * gain + bias;
    output[index + 1] = (((second << 16) >> 8) | (first >>> 24)) * gain + bias;
    output[index] = ((first << 8) >> 8) * gain + bias;
  }
}

/** Decodes `count` samples that are `stride` bytes apart from `byteOffset` on, into `output` from `outputIndex` on. */
export function decodeSamples(
  view: DataView,
  encoding: Encoding,
  byteOffset: number,
  stride: number,
  count: number,
  output: Float64Array,
  outputIndex: number,
): void {
  const { type, gain, bias } = encoding;
  const end = outputIndex + count;
  let offset = byteOffset;
  // Nearly all EEG has one of three types, and a specialized loop is much faster.
  if (type === 'int16') {
    const unrolledCount = stride === 2 ? count & ~3 : 0;
    decodeInt16Unrolled(view, encoding, byteOffset, unrolledCount, output, outputIndex);
    offset += 2 * unrolledCount;
    for (let index = outputIndex + unrolledCount; index < end; index++, offset += stride) {
      output[index] = view.getInt16(offset, true) * gain + bias;
    }
  } else if (type === 'int24') {
    const unrolledCount = stride === 3 ? count & ~3 : 0;
    decodeInt24Unrolled(view, encoding, byteOffset, unrolledCount, output, outputIndex);
    offset += 3 * unrolledCount;
    for (let index = outputIndex + unrolledCount; index < end; index++, offset += stride) {
      output[index] = readInt24(view, offset) * gain + bias;
    }
  } else if (type === 'float32') {
    for (let index = outputIndex; index < end; index++, offset += stride) {
      output[index] = view.getFloat32(offset, true) * gain + bias;
    }
  } else {
    for (let index = outputIndex; index < end; index++, offset += stride) {
      output[index] = readSample(view, type, offset) * gain + bias;
    }
  }
}

/** Decodes all numbers in `view`, without calibration. */
export function decodeArray(view: DataView, type: SampleType): Float64Array {
  const values = new Float64Array(Math.floor(view.byteLength / BYTES_PER_SAMPLE[type]));
  decodeSamples(view, { type, gain: 1, bias: 0 }, 0, BYTES_PER_SAMPLE[type], values.length, values, 0);
  return values;
}
