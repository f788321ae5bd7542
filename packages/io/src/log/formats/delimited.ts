import { range } from '@mi/core';
import type { InputFile } from '../../file/input-file';
import { type ColumnRequest, type TableChunk, TableReader } from '../../text/table-reader';
import { TimestampParser } from '../../text/timestamps';
import type { LogSettings } from '../options';
import { ChannelLookup } from '../select/lookup';
import { hasConventionalName } from '../select/names';
import { createRowClock, createTimeConverter } from '../select/time-unit';
import type { ChannelFilter, LogChannel, LogSource, RowBatch } from '../source';

/** Converts successive chunks of a table to batches. */
export interface ChunkConverter {
  request: ColumnRequest;
  convert(chunk: TableChunk): RowBatch;
}

/** Returns a stateful function that finds the rows at which the values of a segment column change. */
export function createSegmentFinder(): (ids: ArrayLike<unknown>) => number[] {
  let currentId: unknown = '';
  return (ids) => {
    const rows: number[] = [];
    for (let row = 0; row < ids.length; row++) {
      // Spreadsheets often name a segment only in its first row.
      if (ids[row] === currentId || (ids[row] ?? '') === '') continue;
      currentId = ids[row];
      rows.push(row);
    }
    return rows;
  };
}

/** Sets the kind of the time, segment and `simulated` columns, so that they are not read as signals. */
export function markMetadataColumns(channels: LogChannel[], specialColumns: (number | undefined)[]): void {
  for (const [index, channel] of channels.entries()) {
    const isMetadata =
      specialColumns.includes(index) ||
      /^simulated$/i.test(channel.name) ||
      hasConventionalName(channel, 'time');
    if (isMetadata) channel.kind = 'time';
  }
}

/** Returns whether `value`, from a column named `simulated`, marks simulator output. */
export function isSimulatedFlag(value: unknown): boolean {
  return /^(1([.,]0*)?|true)$/i.test(String(value));
}

/** A log in delimited text. */
export class TableSource implements LogSource<Iterable<RowBatch>> {
  readonly layout = 'rows';
  readonly timeChannelIndex?: number;
  readonly simulated: boolean;
  readonly #lookup: ChannelLookup;
  readonly #segmentColumn?: number;
  readonly #notes = new Set<string>();

  /** `createClock` replaces the conversion of the time column to seconds. */
  constructor(
    readonly format: string,
    readonly reader: TableReader,
    readonly channels: LogChannel[],
    lookup: ChannelLookup,
    readonly createClock?: () => (times: Float64Array) => void,
  ) {
    const { head } = reader;
    this.#lookup = lookup;
    this.timeChannelIndex = lookup.findSpecialColumn('time');
    this.#segmentColumn = lookup.findSpecialColumn('segment');
    for (const [column, channel] of channels.entries()) {
      if (reader.isNumericColumn(column) === false) channel.kind = 'text';
    }
    markMetadataColumns(channels, [this.timeChannelIndex, this.#segmentColumn]);
    const flagColumn = head.columns.findIndex((name) => /^simulated$/i.test(name));
    this.simulated = flagColumn >= 0 && head.rowCount > 0 && isSimulatedFlag(head.cell(0, flagColumn));
  }

  *read(filter: ChannelFilter): Generator<RowBatch> {
    const { request, convert } = this.createConverter(filter);
    for (const chunk of this.reader.readChunks(request)) yield convert(chunk);
  }

  getNotes(): string[] {
    return [...this.#notes];
  }

  createConverter(filter: ChannelFilter): ChunkConverter {
    const columns = range(this.channels.length).filter(filter);
    const request = {
      numeric: [...columns],
      text: this.#segmentColumn === undefined ? [] : [this.#segmentColumn],
    };
    const readTimes = this.#createTimeReader(request);
    const findSegmentRows = createSegmentFinder();
    const convert = (chunk: TableChunk): RowBatch => ({
      times: readTimes(chunk),
      channels: new Map(
        columns.map((column, requestIndex) => [column, { values: chunk.numbers[requestIndex].slice() }]),
      ),
      segmentRows: this.#segmentColumn === undefined ? undefined : findSegmentRows(chunk.texts[0]),
      getLine: chunk.getLine,
    });
    return { request, convert };
  }

  /** Adds the time column to `request`, and returns a function that extracts it from each chunk in seconds. */
  #createTimeReader(request: { numeric: number[]; text: number[] }): (chunk: TableChunk) => Float64Array {
    const column = this.timeChannelIndex;
    if (column === undefined) {
      const generateTimes = createRowClock(this.#lookup);
      return ({ rowCount }) => generateTimes(rowCount);
    }
    if (this.reader.head.holdsTimestamps(column)) {
      const parser = new TimestampParser();
      const requestIndex = request.text.push(column) - 1;
      return (chunk) => this.reader.parseTimestamps(parser, chunk, column, chunk.texts[requestIndex]);
    }
    const requestIndex = request.numeric.push(column) - 1;
    const convertTimes =
      this.createClock?.() ?? createTimeConverter(this.#lookup, column, (note) => this.#notes.add(note));
    return ({ numbers }) => {
      const times = numbers[requestIndex].slice();
      convertTimes(times);
      return times;
    };
  }
}

/** Opens CSV, TSV or similar text. */
export function openDelimited(file: InputFile, settings: LogSettings): TableSource {
  const expect = [...settings.columns.values(), ...(settings.signals ?? [])]
    .flat()
    .filter((column) => typeof column === 'string');
  const reader = new TableReader(file, { expect, decimal: settings.decimal });
  const { columns, units } = reader.head;
  const channels = columns.map((name, column) => ({ name, unit: units?.[column].replace(/^-$/, '') }));
  return new TableSource('CSV', reader, channels, new ChannelLookup(file.context, channels, settings));
}
