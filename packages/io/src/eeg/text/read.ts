import { describeValue, range } from '@mi/core';
import type { InputFile } from '../../file/input-file';
import { type TableChunk, TableReader } from '../../text/table-reader';
import { openTextFile } from '../../text/text-file';
import { TimestampParser } from '../../text/timestamps';
import { describeChannels, findChannelIndices } from '../channels';
import type { EegSettings } from '../options';
import { type ParsedEegFile, type Run, searchLastIndex } from '../parsed-file';
import { inferTiming, type KnownRate } from './clock';
import { type ColumnRoles, classifyColumns, EXPECTED_NAMES } from './columns';
import { findPreambleNumber } from './headerless';
import { MarkerColumn } from './markers';
import { SampleBuffer } from './samples';

const RATE_KEY = /\b(?:sampl(?:e|ing)[ _]?(?:rate|frequency)|srate|sfreq|fs)/;

/**
 * Returns the rows of `chunk` that hold a sample, or undefined if all do. In a table with times, a row without any
 * signal value, such as a marker's own row, is skipped.
 */
function findSampleRows(
  reader: TableReader,
  chunk: TableChunk,
  columns: number[],
  hasTimes: boolean,
  recover: boolean,
): number[] | undefined {
  if (!chunk.hasMissingValues) return undefined;
  const signals = chunk.numbers.slice(0, columns.length);
  return range(chunk.rowCount).filter((row) => {
    const missingIndex = signals.findIndex((values) => Number.isNaN(values[row]));
    if (missingIndex < 0) return true;
    const canSkip = hasTimes || (row === chunk.rowCount - 1 && chunk.progress === 1);
    if ((hasTimes && signals.every((values) => Number.isNaN(values[row]))) || (recover && canSkip))
      return false;
    const remedy = canSkip ? '; set recover to true to skip such rows' : '';
    throw reader.createRowError(
      chunk,
      row,
      `column ${describeValue(reader.head.columns[columns[missingIndex]])} has no value${remedy}`,
    );
  });
}

/** Reads the signal `columns`, the times and the markers in one pass. */
function readColumns(
  file: InputFile,
  reader: TableReader,
  { time, markerColumns }: ColumnRoles,
  columns: number[],
  recover: boolean,
) {
  const request = { numeric: [...columns], text: [...markerColumns] };
  if (time) request[time.hasTimestamps ? 'text' : 'numeric'].push(time.column);
  const samples = new SampleBuffer(file.context, columns.length);
  const times = new SampleBuffer(file.context, 1);
  const markers = markerColumns.map(() => new MarkerColumn());
  const parser = new TimestampParser();
  const lineMaps: { firstSample: number; getLine(offset: number): number }[] = [];
  for (const chunk of reader.readChunks(request)) {
    const { numbers, texts, progress, getLine } = chunk;
    const rows = findSampleRows(reader, chunk, columns, time !== undefined, recover);
    const selectRows = (values: Float64Array) =>
      rows ? new Float64Array(rows.map((row) => values[row])) : values;
    for (const [markerIndex, marker] of markers.entries()) {
      for (let row = 0, offset = 0; row < chunk.rowCount; row++) {
        marker.add(texts[markerIndex][row], samples.length + offset);
        if (!rows || rows[offset] === row) offset++;
      }
    }
    lineMaps.push({
      firstSample: samples.length,
      getLine: (offset) => getLine(rows ? rows[offset] : offset),
    });
    samples.append(numbers.slice(0, columns.length).map(selectRows), progress);
    if (!time) continue;
    const chunkTimes = time.hasTimestamps
      ? reader.parseTimestamps(parser, chunk, time.column, texts[markers.length])
      : numbers[columns.length];
    times.append([selectRows(chunkTimes)], progress);
  }
  function getLine(sample: number): number {
    const map = lineMaps[searchLastIndex(lineMaps.length, (index) => lineMaps[index].firstSample <= sample)];
    return map.getLine(sample - map.firstSample);
  }
  return { samples, times: times.compact(), markers, getLine };
}

/** Returns a function that converts a sample index to seconds. An index past the end denotes the last sample. */
function createSampleClock(runs: Run[], sampleRate: number): (sample: number) => number {
  const starts = [0];
  for (const { count } of runs) starts.push(starts[starts.length - 1] + count);
  return (sample) => {
    const runIndex = searchLastIndex(runs.length, (index) => starts[index] <= sample);
    return runs[runIndex].onset + (Math.min(sample, starts[runs.length] - 1) - starts[runIndex]) / sampleRate;
  };
}

function findKnownRate(reader: TableReader, { sampleRate }: EegSettings): KnownRate | undefined {
  if (sampleRate) return { sampleRate, origin: 'sampleRate' };
  const declared = findPreambleNumber(reader.head, RATE_KEY);
  return declared ? { sampleRate: declared, origin: 'the declared rate' } : undefined;
}

/** Opens a table with one column per channel, as written by OpenBCI, BrainFlow, Muse, Emotiv or a spreadsheet. */
export function openEegText(input: InputFile, settings: EegSettings): ParsedEegFile {
  const file = openTextFile(input, 'an EEG table');
  const { context } = file;
  const reader = new TableReader(file, { expect: EXPECTED_NAMES, decimal: settings.decimal });
  if (reader.head.rowCount === 0) throw context.createError('file has no samples', 'INSUFFICIENT_DATA');
  const roles = classifyColumns(context, reader.head, settings);
  const { signals, time } = roles;
  const allChannels = describeChannels(signals);
  const indices =
    settings.channels && signals.length > 0
      ? findChannelIndices(context, allChannels, settings.channels)
      : range(signals.length).filter((index) => signals[index].isDefault);
  if (indices.length === 0) throw context.createError('no column holds a signal', 'INSUFFICIENT_DATA');
  const channels = indices.map((index) => allChannels[index]);

  const columns = indices.map((index) => signals[index].column);
  const { samples, times, markers, getLine } = readColumns(file, reader, roles, columns, settings.recover);
  if (samples.length === 0) throw context.createError('file has no samples', 'INSUFFICIENT_DATA');
  const timeColumn = time && {
    name: describeValue(reader.head.columns[time.column]),
    unit: time.unit,
    times,
    getLine,
  };
  const { sampleRate, runs } = inferTiming(
    context,
    samples.length,
    timeColumn,
    findKnownRate(reader, settings),
    roles.deviceRates,
  );
  const data = samples.compact();
  for (const [row, { scale }] of channels.entries()) {
    const values = samples.getRow(row);
    for (let sample = 0; scale !== 1 && sample < values.length; sample++) values[sample] *= scale;
  }
  const getTime = createSampleClock(runs, sampleRate);
  return {
    channels,
    events: markers.flatMap((marker) => marker.toEvents(getTime, sampleRate)),
    createReader: (rows) => ({
      sampleRate,
      runs,
      data: rows.every((row, outputIndex) => row === outputIndex) ? data : undefined,
      read(start, end, outputs) {
        for (const [outputIndex, row] of rows.entries())
          outputs[outputIndex].set(samples.getRow(row).subarray(start, end));
      },
    }),
  };
}
