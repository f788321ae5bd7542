// Shared by the builders of test files, which follow the format specifications and use no code from src.

export type Part = Uint8Array | string | Part[];

/** A file and its companions. */
export interface FileSet {
  name: string;
  contents: Uint8Array;
  companions?: Record<string, Uint8Array>;
}

/** Concatenates `parts`. Strings are encoded as Latin-1. */
export function concatenateParts(...parts: Part[]): Buffer {
  return Buffer.concat(
    parts.map((part) =>
      Array.isArray(part)
        ? concatenateParts(...part)
        : typeof part === 'string'
          ? Buffer.from(part, 'latin1')
          : part,
    ),
  );
}

export const viewAsBytes = ({ buffer }: { buffer: ArrayBufferLike }) => new Uint8Array(buffer);
export const createZeros = (count: number) => new Uint8Array(count);

// Little-endian encoders, named after their types.
export const u8 = (...values: number[]) => Uint8Array.from(values);
export const i16 = (...values: number[]) => viewAsBytes(Int16Array.from(values));
export const i24 = (...values: number[]) =>
  concatenateParts(values.map((value) => u8(value, value >> 8, value >> 16)));
export const i32 = (...values: number[]) => viewAsBytes(Int32Array.from(values));
export const i64 = (...values: number[]) => viewAsBytes(BigInt64Array.from(values, BigInt));
export const f32 = (...values: number[]) => viewAsBytes(Float32Array.from(values));
export const f64 = (...values: number[]) => viewAsBytes(Float64Array.from(values));

/** Two channels of eight samples, which most built EEG files contain. */
export const SAMPLE_ROWS = [
  [1, -2, 3, -4, 5, -6, 7, -8],
  [10, 20, 30, 40, 50, 60, 70, 80],
];
export const MULTIPLEXED_SAMPLES = SAMPLE_ROWS[0].flatMap((value, sample) => [value, SAMPLE_ROWS[1][sample]]);
