import {
  type Array2d,
  describeValue,
  getChannelTypes,
  MiError,
  type Recording,
  type RecordingSource,
  readOptions,
  rowsOf,
  rule,
  toDense,
} from '@mi/core';
import { concatenateBytes, toDataView } from '../../file/input-file';
import { computeCalibration } from '../records';
import { ANNOTATION_SIGNAL } from './annotations';
import {
  formatHeader,
  formatNumericField,
  HEADER_BLOCK_BYTES,
  SIGNAL_FIELD_WIDTHS,
  SIMULATED_TAG,
} from './header';
import { planRecords, type RecordPlan } from './record-plan';

/** The options of {@link formatEdf}. */
export interface EdfOptions {
  /** `'edf'` (the default) quantizes each channel's range to 16 bits, and `'bdf'` to 24. */
  format?: 'edf' | 'bdf';
}

/** The four-digit signal count includes the annotation signal. */
const MAX_CHANNEL_COUNT = 9998;
/** Exceeds the magnitude of any 24-bit quantization level. */
const LEVEL_SHIFT = 2 ** 24;
const BLOCK_VALUE_COUNT = 2 ** 22;

/** Returns one array per channel with the samples from `start` up to `end`. */
type RowReader = (start: number, end: number) => Float64Array[];

/** Validates the data of `recording`, in memory or on demand, against its channel names. */
function createRowReader(
  functionName: string,
  recording: Recording<Array2d> | RecordingSource,
): { sampleCount: number; readRows: RowReader } {
  rule.record().check(functionName, 'recording', recording);
  const { channels } = recording;
  function toRows(data: Array2d): Float64Array[] {
    const rows = rowsOf(toDense(functionName, 'data', data, { rank: 2 }));
    if (channels?.length === rows.length) return rows;
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `data has ${rows.length} rows, but channels has ${channels?.length} names`,
    );
  }
  if ('readSamples' in recording) {
    return {
      sampleCount: recording.sampleCount,
      readRows: (start, end) => toRows(recording.readSamples(start, end)),
    };
  }
  const rows = toRows(recording.data);
  return {
    sampleCount: rows[0]?.length ?? 0,
    readRows: (start, end) => rows.map((row) => row.subarray(start, end)),
  };
}

function validateField(functionName: string, name: string, text: unknown, width: number): string {
  const isValid = (value: unknown) =>
    typeof value === 'string' &&
    value.length <= width &&
    /^[ -~\xa0-\xff]*$/.test(value) &&
    !ANNOTATION_SIGNAL.test(value.trim());
  return rule
    .predicate<string>(`at most ${width} Latin-1 characters that EDF does not reserve`, isValid)
    .check(functionName, name, text);
}

/** Returns the minimum and maximum of each channel. */
function findExtremes(readRows: RowReader, channelCount: number, sampleCount: number): number[][] {
  const extremes = Array.from({ length: channelCount }, () => [Infinity, -Infinity]);
  const blockLength = Math.ceil(BLOCK_VALUE_COUNT / channelCount);
  for (let start = 0; start < sampleCount; start += blockLength) {
    for (const [channel, row] of readRows(start, Math.min(start + blockLength, sampleCount)).entries()) {
      let [min, max] = extremes[channel];
      for (let index = 0; index < row.length; index++) {
        if (row[index] < min) min = row[index];
        if (row[index] > max) max = row[index];
      }
      extremes[channel] = [min, max];
    }
  }
  return extremes;
}

/** Formats a channel's physical range: its `extremes`, or a shifted `digitalRange` for status codes, which stay exact. */
function formatPhysicalRange(
  functionName: string,
  name: string,
  extremes: number[],
  digitalRange: number[],
  isStatus: boolean,
): string[] {
  let [min, max] = extremes;
  if (isStatus && max - min <= digitalRange[1] - digitalRange[0]) {
    const shift =
      Math.ceil(Math.max(max - digitalRange[1], 0)) + Math.floor(Math.min(min - digitalRange[0], 0));
    [min, max] = digitalRange.map((bound) => bound + shift);
  }
  const [minText, maxText] = [
    formatNumericField(min, Math.floor),
    formatNumericField(max > min ? max : min + 1, Math.ceil),
  ];
  if (minText && maxText) return [minText, maxText];
  const message = `channel ${describeValue(name)} ranges from ${min} to ${max}, outside EDF's range of -9999999 to 99999999`;
  throw new MiError('LIMIT_EXCEEDED', functionName, message);
}

/** Writes `sampleCount` integers of `sampleBytes` bytes at `offset`. Past the end of `values`, the last one is repeated. */
function quantizeSamples(
  values: Float64Array,
  sampleCount: number,
  { gain, bias }: { gain: number; bias: number },
  view: DataView,
  offset: number,
  sampleBytes: number,
): void {
  // The shift makes each level positive, so that truncating it after adding 0.5 rounds to the nearest integer.
  const shiftedBias = bias + 0.5 + LEVEL_SHIFT;
  let level = 0;
  for (let index = 0, byteOffset = offset; index < sampleCount; index++, byteOffset += sampleBytes) {
    if (index < values.length) level = ((values[index] * gain + shiftedBias) | 0) - LEVEL_SHIFT;
    // The excess bytes are overwritten by the next sample or by the annotations.
    view.setInt32(byteOffset, level, true);
  }
}

function* encodeRecords(
  { samplesPerRecord, records, annotations }: RecordPlan,
  readRows: RowReader,
  calibrations: { gain: number; bias: number }[],
  sampleBytes: number,
  annotationSampleCount: number,
): Generator<Uint8Array> {
  const recordBytes = (calibrations.length * samplesPerRecord + annotationSampleCount) * sampleBytes;
  const blockRecordCount = Math.ceil((BLOCK_VALUE_COUNT * sampleBytes) / recordBytes);
  for (let firstRecordIndex = 0; firstRecordIndex < records.length; firstRecordIndex += blockRecordCount) {
    const block = records.slice(firstRecordIndex, firstRecordIndex + blockRecordCount);
    const blockStart = block[0].start;
    const rows = readRows(blockStart, block[block.length - 1].end);
    const bytes = new Uint8Array(block.length * recordBytes);
    const view = toDataView(bytes);
    for (const [recordIndex, { start, end }] of block.entries()) {
      let offset = recordIndex * recordBytes;
      for (const [channel, row] of rows.entries()) {
        quantizeSamples(
          row.subarray(start - blockStart, end - blockStart),
          samplesPerRecord,
          calibrations[channel],
          view,
          offset,
          sampleBytes,
        );
        offset += samplesPerRecord * sampleBytes;
      }
      bytes.set(annotations[firstRecordIndex + recordIndex], offset);
    }
    yield bytes;
  }
}

/** Yields an EDF+ or BDF+ file in chunks. The samples are read twice: for their ranges, and to encode them. */
export function* encodeEdf(
  functionName: string,
  recording: Recording<Array2d> | RecordingSource,
  format: 'edf' | 'bdf',
): Generator<Uint8Array> {
  const { sampleCount, readRows } = createRowReader(functionName, recording);
  const { channels, units } = recording;
  rule.integer({ min: 1 }).check(functionName, 'the sample count', sampleCount);
  rule.integer({ min: 1, max: MAX_CHANNEL_COUNT }).check(functionName, 'the channel count', channels?.length);
  const plan = planRecords(functionName, recording, sampleCount);
  const types = getChannelTypes(recording);
  const descriptions = channels.map((name, index) => ({
    label: validateField(functionName, `channels[${index}]`, name, SIGNAL_FIELD_WIDTHS.label),
    transducer: types[index].toUpperCase(),
    unit: validateField(
      functionName,
      `units[${index}]`,
      units?.[index] ?? (types[index] === 'status' ? '' : 'uV'),
      SIGNAL_FIELD_WIDTHS.unit,
    ),
  }));

  const sampleBytes = format === 'edf' ? 2 : 3;
  const digitalRange = [-(2 ** (8 * sampleBytes - 1)), 2 ** (8 * sampleBytes - 1) - 1];
  const annotationSampleCount = Math.ceil(
    plan.annotations.reduce((max, { length }) => Math.max(max, length), 0) / sampleBytes,
  );
  const physicalRanges = findExtremes(readRows, channels.length, sampleCount).map((extremes, index) =>
    formatPhysicalRange(functionName, channels[index], extremes, digitalRange, types[index] === 'status'),
  );
  const describeEncoding = ([physicalMinimum, physicalMaximum]: string[], samplesPerRecord: number) => ({
    physicalMinimum,
    physicalMaximum,
    digitalMinimum: String(digitalRange[0]),
    digitalMaximum: String(digitalRange[1]),
    samplesPerRecord: String(samplesPerRecord),
  });
  yield formatHeader(
    {
      version: format === 'edf' ? '0' : '\xffBIOSEMI',
      patient: 'X X X X',
      recording: `Startdate X X X X ${recording.simulated ? SIMULATED_TAG : ''}`,
      date: '01.01.85',
      time: '00.00.00',
      headerBytes: String(HEADER_BLOCK_BYTES * (channels.length + 2)),
      variant: `${format.toUpperCase()}+${plan.isContinuous ? 'C' : 'D'}`,
      recordCount: String(plan.records.length),
      recordSeconds: plan.recordSeconds,
      signalCount: String(channels.length + 1),
    },
    [
      ...descriptions.map((description, index) => ({
        ...description,
        ...describeEncoding(physicalRanges[index], plan.samplesPerRecord),
      })),
      {
        label: `${format.toUpperCase()} Annotations`,
        ...describeEncoding(['-1', '1'], annotationSampleCount),
      },
    ],
  );
  const calibrations = physicalRanges.map((bounds) => computeCalibration(digitalRange, bounds.map(Number)));
  yield* encodeRecords(plan, readRows, calibrations, sampleBytes, annotationSampleCount);
}

/**
 * Encodes a recording as EDF+ or BDF+, with its events, gaps and channel types.
 *
 * Trigger codes stay exact. Positions are not stored, and the patient and date fields are anonymous. Padding in the
 * last record is annotated `BAD_record_padding`, and a splice `EDGE splice`; `parseEeg` converts both back.
 * `simulated` is stored in the header's recording field.
 *
 * @param recording Data of shape [channels, samples], in microvolts. Channel names are limited to 16 Latin-1 characters.
 * @returns The bytes of the file.
 * @throws `INVALID_INPUT`, `SHAPE_MISMATCH`, `NON_FINITE`, `LIMIT_EXCEEDED` for values beyond 8 digits.
 */
export function formatEdf(recording: Recording<Array2d>, options?: EdfOptions): Uint8Array {
  const { format } = readOptions('formatEdf', options, { format: rule.oneOf(['edf', 'bdf']).default('edf') });
  return concatenateBytes([...encodeEdf('formatEdf', recording, format)]);
}
