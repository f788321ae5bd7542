// The layout that EDF, BDF, GDF, BrainVision and EEGLAB share: equal-sized records with one block per channel.
import { clamp } from '@mi/core';
import { getMaxDecodedSize, type InputFile, readExactly, toDataView } from '../file/input-file';
import type { Channel } from './channels';
import { type ParsedEegFile, type Run, type SampleReader, searchLastIndex } from './parsed-file';
import { BYTES_PER_SAMPLE, decodeSamples, type Encoding, type SampleType } from './sample-types';
import { LANCZOS_RADIUS, upsampleSignal } from './upsample';

/** One channel's block in each record. */
export interface RecordSignal extends Encoding {
  /** In bytes from the start of a record. */
  offset: number;
  samplesPerRecord: number;
}

export interface RecordLayout {
  file: InputFile;
  dataOffset: number;
  recordBytes: number;
  /** The seconds per record, as a fraction so that a declared rate is reproduced exactly. */
  duration: readonly [numerator: number, denominator: number];
  /** The `count` of each run is a number of records. */
  runs: Run[];
}

/** A chunk stays in the cache while each channel is extracted from it. */
const CHUNK_BYTES = 2 ** 19;
/** Larger records are read one signal at a time. */
const MAX_CHUNKED_RECORD_BYTES = 2 ** 23;

/** Assigns consecutive offsets to the blocks of a record. */
export function packSignals<Block extends { type: SampleType; samplesPerRecord: number }>(
  blocks: Block[],
): { signals: (Block & { offset: number })[]; recordBytes: number } {
  let recordBytes = 0;
  const signals = blocks.map((block) => {
    const offset = recordBytes;
    recordBytes += block.samplesPerRecord * BYTES_PER_SAMPLE[block.type];
    return { ...block, offset };
  });
  return { signals, recordBytes };
}

/** Returns the number of whole records. Unless `recover`, throws if that contradicts `declaredCount` (-1 if unknown). */
export function countRecords(
  file: InputFile,
  dataOffset: number,
  recordBytes: number,
  declaredCount: number,
  recover: boolean,
): number {
  if (!(recordBytes > 0)) throw file.context.createError('records have no samples');
  const count = Math.max(Math.floor((file.size - dataOffset) / recordBytes), 0);
  if (declaredCount === count || declaredCount === -1 || recover) return count;
  throw file.context.createError(
    `${declaredCount > count ? 'file is truncated: ' : ''}the header declares ${declaredCount} records of ${recordBytes} bytes, but the file has ${count}; set recover to true to read those`,
  );
}

/** Returns the linear map from the `input` range to the `output` range. A range of zero width counts as 1. */
export function computeCalibration(output: number[], input: number[]): { gain: number; bias: number } {
  const gain = (output[1] - output[0] || 1) / (input[1] - input[0] || 1);
  return { gain, bias: output[0] - input[0] * gain };
}

/** Decodes one signal from records that are too large for a chunk, such as vectorized BrainVision data. */
function decodeFromLargeRecords(
  layout: RecordLayout,
  signal: RecordSignal,
  start: number,
  end: number,
  output: Float64Array,
): void {
  const { samplesPerRecord, offset } = signal;
  const sampleBytes = BYTES_PER_SAMPLE[signal.type];
  for (let sample = start; sample < end; ) {
    const recordIndex = Math.floor(sample / samplesPerRecord);
    const count = Math.min(end - sample, (recordIndex + 1) * samplesPerRecord - sample, CHUNK_BYTES / 8);
    const byteOffset =
      layout.dataOffset +
      recordIndex * layout.recordBytes +
      offset +
      (sample % samplesPerRecord) * sampleBytes;
    const view = toDataView(readExactly(layout.file, byteOffset, count * sampleBytes, 'the data'));
    decodeSamples(view, signal, 0, sampleBytes, count, output, sample - start);
    sample += count;
  }
}

/** Decodes the samples from `start` up to `end` of `signals`, which must all have the same rate. */
function decodeSignals(
  layout: RecordLayout,
  signals: RecordSignal[],
  start: number,
  end: number,
  outputs: Float64Array[],
): void {
  const { file, dataOffset, recordBytes } = layout;
  if (recordBytes > MAX_CHUNKED_RECORD_BYTES) {
    for (const [row, signal] of signals.entries())
      decodeFromLargeRecords(layout, signal, start, end, outputs[row]);
    return;
  }
  const { samplesPerRecord } = signals[0];
  const endRecordIndex = Math.ceil(end / samplesPerRecord);
  const chunkRecordCount = Math.ceil(CHUNK_BYTES / recordBytes);
  for (
    let firstRecordIndex = Math.floor(start / samplesPerRecord);
    firstRecordIndex < endRecordIndex;
    firstRecordIndex += chunkRecordCount
  ) {
    const recordCount = Math.min(chunkRecordCount, endRecordIndex - firstRecordIndex);
    const view = toDataView(
      readExactly(file, dataOffset + firstRecordIndex * recordBytes, recordCount * recordBytes, 'the data'),
    );
    for (const [row, signal] of signals.entries()) {
      if (samplesPerRecord === 1) {
        decodeSamples(
          view,
          signal,
          signal.offset,
          recordBytes,
          recordCount,
          outputs[row],
          firstRecordIndex - start,
        );
        continue;
      }
      const sampleBytes = BYTES_PER_SAMPLE[signal.type];
      for (let recordIndex = 0; recordIndex < recordCount; recordIndex++) {
        const recordStart = (firstRecordIndex + recordIndex) * samplesPerRecord;
        const from = Math.max(start, recordStart);
        const count = Math.min(end, recordStart + samplesPerRecord) - from;
        const offset = recordIndex * recordBytes + signal.offset + (from - recordStart) * sampleBytes;
        decodeSamples(view, signal, offset, sampleBytes, count, outputs[row], from - start);
      }
    }
  }
}

function createSampleReader(
  layout: RecordLayout,
  signals: RecordSignal[],
  channels: Channel[],
): SampleReader {
  const { file, duration, runs } = layout;
  const rowsByRate = Map.groupBy(signals.keys(), (row) => signals[row].samplesPerRecord);
  const [minPerRecord, maxPerRecord] = [Math.min(...rowsByRate.keys()), Math.max(...rowsByRate.keys())];
  const runStartIndices = [0];
  for (const { count } of runs) runStartIndices.push(runStartIndices[runStartIndices.length - 1] + count);
  if (signals.length * runStartIndices[runs.length] * maxPerRecord > getMaxDecodedSize(file.size)) {
    const message = `channels have from ${minPerRecord} to ${maxPerRecord} samples per record; set channels to some with similar rates`;
    throw file.context.createError(message, 'LIMIT_EXCEEDED');
  }

  /** Upsamples whole records, with a margin for the kernel, so that the result does not depend on the range. */
  function readSlowerSignals(
    rows: number[],
    samplesPerRecord: number,
    start: number,
    end: number,
    outputs: Float64Array[],
  ): void {
    const runIndex = searchLastIndex(runs.length, (index) => runStartIndices[index] * maxPerRecord <= start);
    const margin = Math.ceil(LANCZOS_RADIUS / samplesPerRecord);
    const [firstRecordIndex, endRecordIndex] = [
      Math.floor(start / maxPerRecord) - margin,
      Math.ceil(end / maxPerRecord) + margin,
    ].map((recordIndex) => clamp(recordIndex, runStartIndices[runIndex], runStartIndices[runIndex + 1]));
    const inputs = rows.map(() => new Float64Array((endRecordIndex - firstRecordIndex) * samplesPerRecord));
    decodeSignals(
      layout,
      rows.map((row) => signals[row]),
      firstRecordIndex * samplesPerRecord,
      endRecordIndex * samplesPerRecord,
      inputs,
    );
    const upsampled = new Float64Array((endRecordIndex - firstRecordIndex) * maxPerRecord);
    for (const [inputIndex, row] of rows.entries()) {
      upsampleSignal(inputs[inputIndex], upsampled, !['status', 'other'].includes(channels[row].type));
      outputs[row].set(
        upsampled.subarray(start - firstRecordIndex * maxPerRecord, end - firstRecordIndex * maxPerRecord),
      );
    }
  }

  return {
    sampleRate: (maxPerRecord * duration[1]) / duration[0],
    runs: runs.map(({ onset, count }) => ({ onset, count: count * maxPerRecord })),
    read(start, end, outputs) {
      for (const [samplesPerRecord, rows] of rowsByRate) {
        if (samplesPerRecord < maxPerRecord) readSlowerSignals(rows, samplesPerRecord, start, end, outputs);
        else
          decodeSignals(
            layout,
            rows.map((row) => signals[row]),
            start,
            end,
            rows.map((row) => outputs[row]),
          );
      }
    },
  };
}

/** Returns the `createReader` of a file of records. Slower channels are upsampled to the fastest selected one. */
export function createRecordReaderFactory(
  layout: RecordLayout,
  signals: RecordSignal[],
  channels: Channel[],
): ParsedEegFile['createReader'] {
  const { context } = layout.file;
  const recordSeconds = layout.duration[0] / layout.duration[1];
  if (signals.length > 0 && !(recordSeconds > 0 && Number.isFinite(recordSeconds))) {
    throw context.createError(`invalid sample rate: the header declares records of ${recordSeconds} s`);
  }
  const scaledSignals = channels.map(({ name, scale }, index) => {
    const { type, offset, samplesPerRecord, gain, bias } = signals[index];
    if (!Number.isFinite(gain + bias))
      throw context.createError(`channel ${name} has an invalid calibration`);
    return { type, offset, samplesPerRecord, gain: gain * scale, bias: bias * scale };
  });
  return (indices) =>
    createSampleReader(
      layout,
      indices.map((index) => scaledSignals[index]),
      indices.map((index) => channels[index]),
    );
}

/** Like {@link createRecordReaderFactory}, for interleaved samples. `gains` has one entry per stored channel. */
export function createMultiplexedReaderFactory(
  file: InputFile,
  channels: Channel[],
  {
    type,
    sampleRate,
    runs,
    gains = channels.map(() => 1),
  }: { type: SampleType; sampleRate: number; runs: Run[]; gains?: number[] },
): ParsedEegFile['createReader'] {
  const { signals, recordBytes } = packSignals(
    gains.map((gain) => ({ type, samplesPerRecord: 1, gain, bias: 0 })),
  );
  return createRecordReaderFactory(
    { file, dataOffset: 0, recordBytes, duration: [1, sampleRate], runs },
    signals,
    channels,
  );
}
