// The General Data Format, versions 1 and 2 (Schlögl, arXiv:cs/0608052).
import { describeValue, type RecordingEvent, range } from '@mi/core';
import { type InputFile, readExactly, toDataView } from '../file/input-file';
import { StringDecoder } from '../text/decode';
import { describeChannels } from './channels';
import { decodeField, HEADER_BLOCK_BYTES, SIGNAL_FIELD_WIDTHS, splitFields } from './edf/header';
import type { EegSettings } from './options';
import type { ParsedEegFile } from './parsed-file';
import { computeCalibration, countRecords, createRecordReaderFactory, packSignals } from './records';
import { readSample, type SampleType } from './sample-types';

const { label, transducer } = SIGNAL_FIELD_WIDTHS;
const RANGE_FIELD_WIDTHS = { physicalMinimum: 8, physicalMaximum: 8, digitalMinimum: 8, digitalMaximum: 8 };
const FIELD_WIDTHS = {
  1: {
    label,
    transducer,
    unit: 8,
    unitCode: 0,
    ...RANGE_FIELD_WIDTHS,
    filters: 80,
    samplesPerRecord: 4,
    type: 4,
  },
  2: {
    label,
    transducer,
    unit: 6,
    unitCode: 2,
    ...RANGE_FIELD_WIDTHS,
    filters: 80,
    samplesPerRecord: 4,
    type: 4,
  },
};

const SAMPLE_TYPES: Record<number, SampleType | undefined> = {
  1: 'int8',
  2: 'uint8',
  3: 'int16',
  4: 'uint16',
  5: 'int32',
  6: 'uint32',
  7: 'int64',
  8: 'uint64',
  16: 'float32',
  17: 'float64',
  279: 'int24',
};

/** The unit codes of ISO/IEEE 11073. */
const VOLTAGE_UNITS: Record<number, string | undefined> = { 4256: 'V', 4274: 'mV', 4275: 'uV', 4276: 'nV' };

function readFileHeader(file: InputFile) {
  const bytes = readExactly(file, 0, HEADER_BLOCK_BYTES, 'the header');
  const signature = decodeField(bytes.subarray(0, 8));
  const version = Number(/^GDF ([0-3]\.\d+)$/.exec(signature)?.[1]);
  if (Number.isNaN(version))
    throw file.context.createError(`not a GDF file: it starts with ${describeValue(signature)}`);
  const view = toDataView(bytes);
  // The drafts of version 2 were numbered from 1.90.
  const layout = version < 1.9 ? (1 as const) : (2 as const);
  const signalCount = layout === 1 ? view.getUint32(252, true) : view.getUint16(252, true);
  const dataOffset =
    layout === 1 ? readSample(view, 'int64', 184) : view.getUint16(184, true) * HEADER_BLOCK_BYTES;
  if (dataOffset < (signalCount + 1) * HEADER_BLOCK_BYTES) {
    throw file.context.createError(
      `the header size of ${dataOffset} bytes is too small for its ${signalCount} signals`,
    );
  }
  if (dataOffset > file.size) {
    throw file.context.createError(
      `file is truncated: the header ends at byte ${dataOffset}, but the file has ${file.size} bytes`,
    );
  }
  const duration: [number, number] =
    version < 2.21 ? [view.getUint32(244, true), view.getUint32(248, true)] : [view.getFloat64(244, true), 1];
  return { version, layout, signalCount, dataOffset, duration, recordCount: readSample(view, 'int64', 236) };
}

function readSignalHeaders(file: InputFile, layout: 1 | 2, signalCount: number) {
  const bytes = readExactly(
    file,
    HEADER_BLOCK_BYTES,
    signalCount * HEADER_BLOCK_BYTES,
    `the header of ${signalCount} signals`,
  );
  const readNumber = (field: Uint8Array, type: SampleType) => readSample(toDataView(field), type, 0);
  const decoder = new StringDecoder(file.context);
  return splitFields(bytes, FIELD_WIDTHS[layout], signalCount, (field) => field).map((fields) => {
    const name = decodeField(fields.label, decoder);
    const code = readNumber(fields.type, 'uint32');
    const type = SAMPLE_TYPES[code];
    if (!type)
      throw file.context.createError(
        `channel ${name} has the unsupported sample type ${code}`,
        'UNSUPPORTED_FORMAT',
      );
    return {
      name,
      type,
      unit:
        (layout === 2 && VOLTAGE_UNITS[readNumber(fields.unitCode, 'uint16')]) ||
        decodeField(fields.unit, decoder),
      samplesPerRecord: readNumber(fields.samplesPerRecord, 'uint32'),
      ...computeCalibration(
        [fields.physicalMinimum, fields.physicalMaximum].map((field) => readNumber(field, 'float64')),
        [fields.digitalMinimum, fields.digitalMaximum].map((field) =>
          readNumber(field, layout === 1 ? 'int64' : 'float64'),
        ),
      ),
    };
  });
}

/** Reads the event table after the data. It is column-major: positions, codes, channels, durations. */
function readEvents(file: InputFile, offset: number, version: number, sampleRate: number): RecordingEvent[] {
  if (offset + 8 > file.size) return [];
  const header = toDataView(file.read(offset, 8));
  const [mode, uint24Field] = [header.getUint8(0), header.getUint32(0, true) >>> 8];
  if (![1, 3, 5, 7].includes(mode)) {
    if (mode === 0 && uint24Field === 0) return [];
    throw file.context.createError(`expected an event table at byte ${offset}, after the declared records`);
  }
  const [eventCount, declaredRate] =
    version < 1.94 ? [header.getUint32(4, true), uint24Field] : [uint24Field, header.getFloat32(4, true)];
  // The declared rate is rounded, so the signals' rate is used if the two agree.
  const rate = declaredRate > 0 && Math.abs(declaredRate - sampleRate) >= 1 ? declaredRate : sampleRate;
  const hasDurations = (mode & 2) > 0;
  const table = toDataView(
    readExactly(file, offset + 8, eventCount * (hasDurations ? 12 : 6), `the table of ${eventCount} events`),
  );
  return range(eventCount).map((index) => ({
    onset: (table.getUint32(4 * index, true) - 1) / rate,
    duration: Math.max(hasDurations ? table.getUint32(8 * eventCount + 4 * index, true) : 0, 1) / rate,
    label: String(table.getUint16(4 * eventCount + 2 * index, true)),
  }));
}

/** Opens a GDF file. */
export function openGdf(file: InputFile, { recover, unit }: EegSettings): ParsedEegFile {
  const { version, layout, signalCount, dataOffset, duration, recordCount } = readFileHeader(file);
  const blocks = readSignalHeaders(file, layout, signalCount).filter(
    ({ samplesPerRecord }) => samplesPerRecord > 0,
  );
  const { signals, recordBytes } = packSignals(blocks);
  const dataEnd = dataOffset + recordCount * recordBytes;
  const isComplete = recordCount >= 0 && dataEnd <= file.size;
  const count = isComplete ? recordCount : countRecords(file, dataOffset, recordBytes, recordCount, recover);
  const channels = describeChannels(
    signals.map((signal) => ({ name: signal.name, unit: signal.unit })),
    unit,
  );
  const createReader = createRecordReaderFactory(
    { file, dataOffset, recordBytes, duration, runs: [{ onset: 0, count }] },
    signals,
    channels,
  );
  const sampleRate =
    (signals.reduce((max, { samplesPerRecord }) => Math.max(max, samplesPerRecord), 0) * duration[1]) /
    duration[0];
  return { channels, createReader, events: isComplete ? readEvents(file, dataEnd, version, sampleRate) : [] };
}
