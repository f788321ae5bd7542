import { describeValue, getErrorMessage, MiError, range } from '@mi/core';
import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type RowGroup,
} from 'hyparquet';
import type { FileContext } from '../../file/context';
import { getMaxDecodedSize, type InputFile, readExactly } from '../../file/input-file';
import { describeCell } from '../../text/table';
import { TimestampParser } from '../../text/timestamps';
import type { LogSettings } from '../options';
import { ChannelLookup } from '../select/lookup';
import { createRowClock, createTimeConverter } from '../select/time-unit';
import type { ChannelFilter, LogChannel, LogSource, RowBatch } from '../source';
import { createSegmentFinder, isSimulatedFlag, markMetadataColumns } from './delimited';
import { validatePages } from './parquet-pages';

const NUMERIC_TYPES = ['BOOLEAN', 'INT32', 'INT64', 'INT96', 'FLOAT', 'DOUBLE', 'FIXED_LEN_BYTE_ARRAY'];
const BATCH_ROW_COUNT = 2 ** 16;

/** Decodes timestamps to seconds, without the millisecond rounding of `Date`. */
const TIMESTAMP_PARSERS = {
  timestampFromMilliseconds: (value: bigint) => Number(value) / 1e3,
  timestampFromMicroseconds: (value: bigint) => Number(value) / 1e6,
  timestampFromNanoseconds: (value: bigint) => Number(value / 1000n) / 1e6,
};

/** Converts the errors of hyparquet to `INVALID_FILE`. */
async function translateErrors<Result>(
  context: FileContext,
  operation: () => Promise<Result>,
): Promise<Result> {
  try {
    return await operation();
  } catch (cause) {
    if (cause instanceof MiError) throw cause;
    throw context.createError(`invalid Parquet file (${getErrorMessage(cause)})`);
  }
}

function describeColumns(metadata: FileMetaData): LogChannel[] {
  return parquetSchema(metadata).children.map(({ element }) => {
    const isTimestamp =
      element.type === 'INT96' ||
      element.logical_type?.type === 'TIMESTAMP' ||
      element.converted_type?.startsWith('TIMESTAMP');
    if (isTimestamp) return { name: String(element.name), unit: 's', kind: 'time' };
    return {
      name: String(element.name),
      kind: NUMERIC_TYPES.includes(element.type ?? '') ? undefined : 'text',
    };
  });
}

function toNumbers(values: unknown[]): Float64Array {
  const numbers = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    numbers[row] = typeof value === 'number' ? value : Number(value ?? Number.NaN);
  }
  return numbers;
}

/** Returns a function that reads the named top-level columns of the row group that starts at `rowStart`. */
async function createGroupReader(file: InputFile, buffer: AsyncBuffer, metadata: FileMetaData) {
  const codecs = new Set(
    metadata.row_groups.flatMap(({ columns }) => columns.map((column) => column.meta_data?.codec)),
  );
  const needsCodecs = codecs.difference(new Set(['UNCOMPRESSED', 'SNAPPY'])).size > 0;
  const compressors = needsCodecs ? (await import('hyparquet-compressors')).compressors : undefined;
  const elements = new Map(parquetSchema(metadata).children.map(({ element }) => [element.name, element]));

  function validateColumn(group: RowGroup, name: string): void {
    const { num_children: childCount, repetition_type: repetition } = elements.get(name) ?? {};
    const chunks = group.columns.flatMap(({ meta_data }) =>
      meta_data?.path_in_schema[0] === name ? meta_data : [],
    );
    if (chunks.length !== 1 || childCount || !['REQUIRED', 'OPTIONAL'].includes(repetition ?? '')) {
      throw file.context.createError(
        `column ${describeValue(name)} is not a flat column`,
        'UNSUPPORTED_FORMAT',
      );
    }
    const [chunk] = chunks;
    const offset = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
    const bytes = readExactly(file, offset, Number(chunk.total_compressed_size), 'a column chunk');
    validatePages(
      bytes,
      chunk,
      { rowCount: Number(group.num_rows), isOptional: repetition === 'OPTIONAL' },
      compressors,
    );
  }

  return (columns: string[], group: RowGroup, rowStart: number) =>
    translateErrors(file.context, async () => {
      for (const name of new Set(columns)) validateColumn(group, name);
      const rowEnd = rowStart + Number(group.num_rows);
      const results = new Map(columns.map((name) => [name, [] as unknown[]]));
      await parquetRead({
        file: buffer,
        metadata,
        columns: [...results.keys()],
        rowStart,
        rowEnd,
        compressors,
        parsers: TIMESTAMP_PARSERS,
        onChunk({ columnName, columnData }) {
          const values = results.get(columnName) ?? [];
          for (let row = 0; row < columnData.length; row++) values.push(columnData[row]);
        },
      });
      for (const [name, { length }] of results) {
        if (length === rowEnd - rowStart) continue;
        throw new Error(
          `column ${describeValue(name)} has ${length} values in a group of ${group.num_rows} rows`,
        );
      }
      return columns.map((name) => results.get(name) ?? []);
    });
}

/** Opens an Apache Parquet file with one row per sample. It is read one row group at a time. */
export async function openParquet(file: InputFile, settings: LogSettings): Promise<LogSource> {
  const { context } = file;
  const buffer: AsyncBuffer = {
    byteLength: file.size,
    slice: (start, end = file.size) => readExactly(file, start, end - start, 'a column chunk').slice().buffer,
  };
  const { metadata, channels, readColumns } = await translateErrors(context, async () => {
    const metadata = await parquetMetadataAsync(buffer);
    const maxRowCount = getMaxDecodedSize(file.size) / 8;
    for (const { num_rows: rowCount } of metadata.row_groups) {
      if (rowCount >= 0 && rowCount <= maxRowCount) continue;
      const message = `a row group of this file must have from 0 to ${maxRowCount} rows, got ${rowCount}`;
      throw context.createError(message, 'LIMIT_EXCEEDED');
    }
    const readColumns = await createGroupReader(file, buffer, metadata);
    return { metadata, channels: describeColumns(metadata), readColumns };
  });
  const lookup = new ChannelLookup(context, channels, settings);
  const timestampColumn = settings.columns.has('time')
    ? -1
    : channels.findIndex(({ kind }) => kind === 'time');
  const timeChannelIndex =
    lookup.findSpecialColumn('time') ?? (timestampColumn < 0 ? undefined : timestampColumn);
  const segmentColumn = lookup.findSpecialColumn('segment');
  const hasTextTimes = channels[timeChannelIndex ?? -1]?.kind === 'text';
  markMetadataColumns(channels, [timeChannelIndex, segmentColumn]);
  const flagName = channels.find(({ name }) => /^simulated$/i.test(name))?.name;
  const notes = new Set<string>();
  const rowGroups = metadata.row_groups.filter((group) => group.num_rows > 0);

  function createTimeReader(): (values: unknown[], rowCount: number) => Float64Array {
    if (timeChannelIndex === undefined) {
      const generateTimes = createRowClock(lookup);
      return (_, rowCount) => generateTimes(rowCount);
    }
    const parser = new TimestampParser();
    const convertTimes = createTimeConverter(lookup, timeChannelIndex, (note) => notes.add(note));
    return (values) => {
      if (hasTextTimes) {
        const texts = values.map((value) => String(value ?? ''));
        return parser.parse(texts, (row, reason, code) =>
          context.createError(`${describeCell(texts[row], channels[timeChannelIndex].name)} ${reason}`, code),
        );
      }
      const times = toNumbers(values);
      convertTimes(times);
      return times;
    };
  }

  async function* read(filter: ChannelFilter): AsyncGenerator<RowBatch> {
    const columns = range(channels.length).filter(filter);
    const indices = [...columns, timeChannelIndex, segmentColumn].filter((index) => index !== undefined);
    const readTimes = createTimeReader();
    const findSegmentRows = createSegmentFinder();
    let firstRow = 0;
    for (const rowGroup of rowGroups) {
      const rowCount = Number(rowGroup.num_rows);
      const columnValues = await readColumns(
        indices.map((index) => channels[index].name),
        rowGroup,
        firstRow,
      );
      for (let start = 0; start < rowCount; start += BATCH_ROW_COUNT) {
        const getValues = (index = -1) =>
          columnValues[indices.indexOf(index)]?.slice(start, start + BATCH_ROW_COUNT) ?? [];
        yield {
          times: readTimes(getValues(timeChannelIndex), Math.min(BATCH_ROW_COUNT, rowCount - start)),
          channels: new Map(columns.map((index) => [index, { values: toNumbers(getValues(index)) }])),
          segmentRows: findSegmentRows(getValues(segmentColumn)),
        };
      }
      firstRow += rowCount;
    }
  }

  const hasFlag = flagName !== undefined && rowGroups.length > 0;
  const simulated = hasFlag && isSimulatedFlag((await readColumns([flagName], rowGroups[0], 0))[0][0]);
  return {
    format: 'Parquet',
    layout: 'rows',
    channels,
    timeChannelIndex,
    simulated,
    read,
    getNotes: () => [...notes],
  };
}
