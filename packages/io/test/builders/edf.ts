import { concatenateParts, createZeros, f32, f64, i16, i24, i32, i64, SAMPLE_ROWS, u8 } from './bytes';

export interface EdfSignal {
  label: string;
  unit?: string;
  /** The digital values of each record. By default, they equal the physical values. */
  records: number[][];
  physical?: [number, number];
}

export interface EdfSpecification {
  signals: EdfSignal[];
  /** The text of each record's annotations. */
  annotations?: string[];
  variant?: string;
  /** The encoding of the annotations. */
  encoding?: BufferEncoding;
  isBdf?: boolean;
  declaredRecordCount?: number;
}

export const EDF_SIGNALS: EdfSignal[] = ['C3', 'C4'].map((label, row) => ({
  label,
  records: [SAMPLE_ROWS[row].slice(0, 4), SAMPLE_ROWS[row].slice(4)],
}));

/** Returns the annotation with a record's start time. */
export const formatRecordTime = (seconds: number) => `+${seconds}\x14\x14\0`;

const ANNOTATION_BYTES = 120;

/** Builds EDF or BDF with records of one second. */
export function buildEdf({
  signals,
  annotations,
  variant = '',
  encoding = 'utf8',
  isBdf = false,
  declaredRecordCount,
}: EdfSpecification): Uint8Array {
  const padField = (value: unknown, width: number) => String(value).padEnd(width);
  const headers = signals.map(({ label, unit = 'uV', physical = [-1000, 1000], records }) => ({
    label,
    unit,
    physical,
    sampleCount: records[0].length,
  }));
  if (annotations)
    headers.push({
      label: `${isBdf ? 'B' : 'E'}DF Annotations`,
      unit: '',
      physical: [-1, 1],
      sampleCount: ANNOTATION_BYTES / (isBdf ? 3 : 2),
    });
  const formatField = (width: number, value: (header: (typeof headers)[number]) => unknown = () => '') =>
    headers.map((header) => padField(value(header), width));
  const count = signals[0].records.length;
  return concatenateParts(
    [
      padField(isBdf ? '\xffBIOSEMI' : '0', 8),
      padField('X', 80),
      padField('X', 80),
      '01.01.2000.00.00',
      padField(256 * (headers.length + 1), 8),
    ],
    [
      padField(variant, 44),
      padField(declaredRecordCount ?? count, 8),
      padField(1, 8),
      padField(headers.length, 4),
    ],
    [formatField(16, ({ label }) => label), formatField(80), formatField(8, ({ unit }) => unit)],
    [0, 1].map((end) => formatField(8, ({ physical }) => physical[end])),
    [
      formatField(8, () => -1000),
      formatField(8, () => 1000),
      formatField(80),
      formatField(8, ({ sampleCount }) => sampleCount),
      formatField(32),
    ],
    signals[0].records.map((_, record) => [
      signals.map(({ records }) => (isBdf ? i24 : i16)(...records[record])),
      annotations ? Buffer.concat([Buffer.from(annotations[record], encoding)], ANNOTATION_BYTES) : '',
    ]),
  );
}

/** Builds GDF with SAMPLE_ROWS at 4 Hz and a gain of 0.5, with events 769 and 770 at the third and sixth samples. */
export function buildGdf(version: '1.25' | '2.10' | '2.51', type: 'int16' | 'float32' = 'int16'): Uint8Array {
  const isVersion1 = version === '1.25';
  const [code, encode] = type === 'int16' ? [3, i16] : [16, f32];
  const encodeDigital = isVersion1 ? i64 : f64;
  return concatenateParts(
    [`GDF ${version}`, createZeros(176), isVersion1 ? i64(768) : [i16(3), createZeros(6)], createZeros(44)],
    [i64(2), version === '2.51' ? f64(1) : i32(1, 1), i32(2)],
    [
      'C3'.padEnd(16),
      'C4'.padEnd(16),
      createZeros(160),
      isVersion1 ? 'uV'.padEnd(8).repeat(2) : [createZeros(12), i16(4275, 4275)],
    ],
    [
      f64(-500, -500, 500, 500),
      encodeDigital(-1000, -1000, 1000, 1000),
      createZeros(160),
      i32(4, 4, code, code),
      createZeros(64),
    ],
    [0, 1].map((record) =>
      EDF_SIGNALS.map(({ records }) => encode(...records[record].map((value) => 2 * value))),
    ),
    [u8(3), isVersion1 ? [i24(4), i32(2)] : [i24(2), f32(4)], i32(3, 6), i16(769, 770), i16(0, 0), i32(2, 0)],
  );
}
