import type { RecordingEvent } from '@mi/core';
import type { InputFile } from '../../file/input-file';
import { StringDecoder } from '../../text/decode';
import { describeChannels } from '../channels';
import type { EegSettings } from '../options';
import type { ParsedEegFile, Run, SampleReader } from '../parsed-file';
import {
  computeCalibration,
  countRecords,
  createRecordReaderFactory,
  packSignals,
  type RecordLayout,
  type RecordSignal,
} from '../records';
import { BYTES_PER_SAMPLE } from '../sample-types';
import {
  ANNOTATION_SIGNAL,
  hasOnlyRecordTime,
  mergeChannelEvents,
  PADDING_LABEL,
  parseAnnotations,
  SPLICE_LABEL,
  trimPadding,
} from './annotations';
import {
  HEADER_BLOCK_BYTES,
  parseNumericField,
  readHeader,
  SIMULATED_TAG,
  type SignalFields,
} from './header';

type AnnotationBlock = Pick<RecordSignal, 'type' | 'offset' | 'samplesPerRecord'>;

/** The status bits that MNE keeps: BioSemi's 16 trigger lines and its new-epoch flag. */
const STATUS_MASK = 2 ** 17 - 1;

/**
 * Reads all events, which may be stored in any record, and the start times of all records or, if `isContinuous`, of at
 * least the first and the last.
 */
function readAnnotations(
  { file, dataOffset, recordBytes }: Omit<RecordLayout, 'runs'>,
  blocks: AnnotationBlock[],
  recordCount: number,
  isContinuous: boolean,
): { recordTimes: (number | undefined)[]; events: RecordingEvent[] } {
  const recordTimes = new Array<number | undefined>(blocks.length > 0 ? recordCount : 0);
  const events: RecordingEvent[] = [];
  const decoder = new StringDecoder(file.context);
  for (const { type, offset, samplesPerRecord } of blocks) {
    for (let recordIndex = 0; recordIndex < recordCount; recordIndex++) {
      const bytes = trimPadding(
        file.read(dataOffset + recordIndex * recordBytes + offset, samplesPerRecord * BYTES_PER_SAMPLE[type]),
      );
      if (isContinuous && recordIndex > 0 && recordIndex < recordCount - 1 && hasOnlyRecordTime(bytes))
        continue;
      const annotations = parseAnnotations(bytes, decoder);
      if (annotations[0]?.label === '') recordTimes[recordIndex] ??= annotations[0].onset;
      for (const annotation of annotations) if (annotation.label) events.push(annotation);
    }
  }
  return { recordTimes, events };
}

/** Groups the records of a discontinuous file into runs. A pause below `minGapSeconds` is not a gap. */
function findRuns(
  file: InputFile,
  recordTimes: (number | undefined)[],
  recordCount: number,
  recordSeconds: number,
  minGapSeconds: number,
): Run[] {
  const runs: Run[] = [];
  for (let recordIndex = 0; recordIndex < recordCount; recordIndex++) {
    const time = recordTimes[recordIndex];
    if (time === undefined)
      throw file.context.createError(
        `file is discontinuous, but record ${recordIndex + 1} has no start time`,
      );
    const onset = time - (recordTimes[0] ?? 0);
    const run = runs.at(-1);
    const gap = run ? onset - run.onset - run.count * recordSeconds : Number.POSITIVE_INFINITY;
    if (gap < -recordSeconds / 2)
      throw file.context.createError(`record ${recordIndex + 1}, at ${time} s, overlaps the previous one`);
    if (run && gap < minGapSeconds) run.count++;
    else runs.push({ onset, count: 1 });
  }
  return runs;
}

function readCalibration(file: InputFile, signal: SignalFields): { gain: number; bias: number } {
  const readRange = (kind: 'physical' | 'digital') =>
    (['Minimum', 'Maximum'] as const).map((bound) =>
      parseNumericField(file, `${kind} ${bound.toLowerCase()} of ${signal.label}`, signal[`${kind}${bound}`]),
    );
  return computeCalibration(readRange('physical'), readRange('digital'));
}

/** Returns `reader` with the amplifier's state bits cleared in the given output `rows`. */
function maskStatusRows(reader: SampleReader, rows: number[]): SampleReader {
  return {
    ...reader,
    read(start, end, outputs) {
      reader.read(start, end, outputs);
      for (const output of rows.map((row) => outputs[row])) {
        for (let index = 0; index < end - start; index++) output[index] &= STATUS_MASK;
      }
    },
  };
}

/** Opens an EDF, EDF+, BDF or BDF+ file. */
export function openEdf(file: InputFile, { recover, unit }: EegSettings): ParsedEegFile {
  const header = readHeader(file);
  const type = header.fields.version === '0' ? ('int16' as const) : ('int24' as const);
  const { signals: blocks, recordBytes } = packSignals(
    header.signals.map((fields) => ({
      fields,
      type,
      samplesPerRecord: parseNumericField(
        file,
        `samples per record of ${fields.label}`,
        fields.samplesPerRecord,
        0,
      ),
    })),
  );
  const dataOffset = (blocks.length + 1) * HEADER_BLOCK_BYTES;
  const declaredCount = parseNumericField(file, 'record count', header.fields.recordCount, -1);
  const recordCount = countRecords(file, dataOffset, recordBytes, declaredCount, recover);
  const recordSeconds = parseNumericField(file, 'record duration', header.fields.recordSeconds);
  // As a decimal fraction, 25 samples in 0.1 s give exactly 250 Hz.
  const layout = { file, dataOffset, recordBytes, duration: [Math.round(recordSeconds * 1e9), 1e9] as const };

  const { annotationBlocks = [], sampleBlocks = [] } = Object.groupBy(
    blocks.filter(({ samplesPerRecord }) => samplesPerRecord > 0),
    ({ fields }) => (ANNOTATION_SIGNAL.test(fields.label) ? 'annotationBlocks' : 'sampleBlocks'),
  );
  const channels = describeChannels(
    sampleBlocks.map(({ fields }) => ({
      name: fields.label,
      unit: fields.unit,
      type: /^\w+$/.exec(fields.transducer)?.[0],
    })),
    unit,
  );
  const isStatusWord = (index: number) =>
    type === 'int24' && channels[index].type === 'status' && !/^(event|marker)/i.test(channels[index].name);
  const signals = sampleBlocks.map((block, index) => ({
    ...block,
    ...(isStatusWord(index) ? { gain: 1, bias: 0 } : readCalibration(file, block.fields)),
  }));

  let isContinuous = !/^[EB]DF\+D/.test(header.fields.variant);
  let annotations = readAnnotations(layout, annotationBlocks, recordCount, isContinuous);
  const origin = annotations.recordTimes[0] ?? 0;
  // Some recorders label a file with pauses as continuous. The record times take precedence.
  if (
    isContinuous &&
    recordSeconds > 0 &&
    (annotations.recordTimes.at(-1) ?? origin) - origin > 1.001 * (recordCount - 0.5) * recordSeconds
  ) {
    isContinuous = false;
    annotations = readAnnotations(layout, annotationBlocks, recordCount, isContinuous);
  }
  const events = mergeChannelEvents(
    annotations.events,
    channels.map(({ name }) => name),
  ).map((event) => ({
    ...event,
    onset: event.onset - origin,
  }));
  const halfPeriod = recordSeconds / 2 / Math.max(...signals.map(({ samplesPerRecord }) => samplesPerRecord));
  const runs = isContinuous
    ? [{ onset: 0, count: recordCount }]
    : findRuns(file, annotations.recordTimes, recordCount, recordSeconds, halfPeriod);
  const createReader = createRecordReaderFactory({ ...layout, runs }, signals, channels);

  return {
    channels,
    simulated: header.fields.recording.split(' ').includes(SIMULATED_TAG),
    events: events.filter(({ label }) => label !== PADDING_LABEL && label !== SPLICE_LABEL),
    padding: events
      .filter(({ label }) => label === PADDING_LABEL)
      .map(({ onset, duration }) => ({ start: onset, end: onset + duration })),
    spliceTimes: events.filter(({ label }) => label === SPLICE_LABEL).map(({ onset }) => onset),
    createReader: (indices) =>
      maskStatusRows(
        createReader(indices),
        [...indices.keys()].filter((row) => isStatusWord(indices[row])),
      ),
  };
}
