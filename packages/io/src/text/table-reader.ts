import type { ErrorCode, MiError } from '@mi/core';
import type { InputFile } from '../file/input-file';
import { CellIndex, collapseWhitespace } from './cells';
import { LINE_FEED, TAB } from './characters';
import { StringDecoder } from './decode';
import { detectSeparator } from './layout';
import { isLocalizedNumber, isMissingValue } from './numbers';
import { createTable, readSchema, type TableOptions, validateCells } from './parse-table';
import { NUMERIC_COLUMN, parsePlainRows, TEXT_COLUMN, TEXT_RANGE_BASE } from './plain-rows';
import { describeCell, type Table, type TableSchema, unescapeCell } from './table';
import { getByteOrderMarkLength, MAX_LINE_BYTES, readWholeLines, TEXT_CHUNK_BYTES } from './text-file';
import type { TimestampParser } from './timestamps';

/** The indices of the columns to convert. Neither array has duplicates. */
export interface ColumnRequest {
  numeric: readonly number[];
  text: readonly number[];
}

/** Consecutive rows of a table. The numeric arrays are valid until the next chunk is read. */
export interface TableChunk {
  rowCount: number;
  /** One array per requested numeric column. Missing values are NaN. */
  numbers: Float64Array[];
  /** One array per requested text column. */
  texts: string[][];
  /** Whether any requested number is NaN. */
  hasMissingValues: boolean;
  /** The fraction of the file's bytes that has been read. */
  progress: number;
  /** Returns the one-based line number of `row`. */
  getLine(row: number): number;
}

export interface TableReaderOptions extends Pick<TableOptions, 'expect' | 'separator' | 'decimal'> {
  /** For a format with its own header: the column names, and the byte offset and line number of the first row. */
  body?: { columns: string[]; offset: number; line: number };
}

const MIN_HEAD_ROW_COUNT = 8;

/** Reads selected columns of delimited text in constant memory. The layout is detected from the first chunk. */
export class TableReader {
  /** The rows of the first chunk. */
  readonly head: Table;
  readonly #file: InputFile;
  readonly #schema: TableSchema;
  readonly #separator: string;
  readonly #decoder: StringDecoder;
  readonly #headEnd: { offset: number; line: number };
  #buffer = new Float64Array(0);

  /** Throws `INVALID_FILE` if the file is empty or its first chunk is malformed. */
  constructor(file: InputFile, options: TableReaderOptions) {
    const { body } = options;
    const offset = body?.offset ?? getByteOrderMarkLength(file);
    this.#file = file;
    this.#decoder = new StringDecoder(file.context);
    this.#separator = options.separator ?? detectSeparator(readWholeLines(file, offset), this.#decoder);
    const { cells, byteCount } = this.#indexChunk(offset, body?.line ?? 1, MIN_HEAD_ROW_COUNT);
    const { schema, layout } = body
      ? {
          schema: { columns: body.columns, hasHeader: true, preamble: [], decimalSeparators: [] },
          layout: undefined,
        }
      : readSchema(file.context, cells, options);
    this.#schema = schema;
    this.head = createTable(file.context, cells, schema, layout?.firstDataRow);
    this.#headEnd = { offset: offset + byteCount, line: cells.nextLineNumber };
  }

  /** Returns the values of `column` in up to `maxCount` rows of the head that are not missing. */
  sampleValues(column: number, maxCount: number): string[] {
    const values: string[] = [];
    for (let row = 0; row < Math.min(this.head.rowCount, 50 * maxCount) && values.length < maxCount; row++) {
      const text = this.head.cell(row, column);
      if (!isMissingValue(text)) values.push(text);
    }
    return values;
  }

  /** Returns whether any of the first values of `column` is a number, or undefined if all are missing. */
  isNumericColumn(column: number): boolean | undefined {
    const values = this.sampleValues(column, 20);
    return values.length === 0 ? undefined : values.some(isLocalizedNumber);
  }

  /** Yields all rows of the file, in chunks. Throws the errors of `Table.numbers`. */
  *readChunks(request: ColumnRequest): Generator<TableChunk> {
    const file = this.#file;
    let { offset, line } = this.#headEnd;
    yield convertTable(this.head, request, offset / file.size);
    while (offset < file.size) {
      const bytes = readWholeLines(file, offset);
      const chunk = this.#parsePlainChunk(bytes, request, line, (offset + bytes.length) / file.size);
      if (chunk) {
        offset += bytes.length;
        line += chunk.rowCount;
        yield chunk;
        continue;
      }
      const { cells, byteCount } = this.#indexChunk(offset, line, 0);
      offset += byteCount;
      line = cells.nextLineNumber;
      yield convertTable(createTable(file.context, cells, this.#schema), request, offset / file.size);
    }
  }

  /** Converts one more line of a live table. A row with fewer cells than the first may be truncated, and throws. */
  parseRow(bytes: Uint8Array, request: ColumnRequest, line: number): TableChunk {
    const { context } = this.#file;
    const cells = new CellIndex(bytes, this.#separator, this.#decoder, line);
    validateCells(context, cells);
    const table = createTable(context, cells, this.#schema);
    const expectedCount = Math.min(
      this.head.rowCount > 0 ? this.head.getCellCount(0) : 0,
      table.columns.length,
    );
    if (table.rowCount > 0 && table.getCellCount(0) < expectedCount) {
      throw table.error(0, `expected ${expectedCount} values, got ${table.getCellCount(0)}`);
    }
    return convertTable(table, request, 1);
  }

  /** Creates an error that names the line of `row` in `chunk`. */
  createRowError(chunk: TableChunk, row: number, message: string, code?: ErrorCode): MiError {
    return this.#file.context.createError(`line ${chunk.getLine(row)}: ${message}`, code);
  }

  /** Converts `texts`, the values of `column` in `chunk`, from timestamps to seconds. */
  parseTimestamps(parser: TimestampParser, chunk: TableChunk, column: number, texts: string[]): Float64Array {
    return parser.parse(texts, (row, reason, code) =>
      this.createRowError(
        chunk,
        row,
        `${describeCell(texts[row], this.head.columns[column])} ${reason}`,
        code,
      ),
    );
  }

  /** Indexes a chunk, enlarging it until it has `minRowCount` rows and does not end inside a quoted cell. */
  #indexChunk(offset: number, line: number, minRowCount: number): { cells: CellIndex; byteCount: number } {
    const file = this.#file;
    for (let length = TEXT_CHUNK_BYTES; ; length *= 2) {
      // The last rows stay together, because a totals row is recognized by the row above it.
      const isLast = offset + 2 * length >= file.size;
      let bytes = readWholeLines(file, offset, isLast ? 2 * length : length).slice();
      let cells = new CellIndex(bytes, this.#separator, this.#decoder, line);
      if (cells.unclosedQuoteLineNumber && !isLast && cells.rowCount > 1 && cells.bytes === bytes) {
        // The last row continues in the next chunk.
        bytes = bytes.subarray(0, cells.cellOffsets[cells.firstCellIndices[cells.rowCount - 1]]);
        cells = new CellIndex(bytes, this.#separator, this.#decoder, line);
      }
      const isComplete = !cells.unclosedQuoteLineNumber && cells.rowCount >= minRowCount;
      if (!isComplete && !isLast && length < MAX_LINE_BYTES) continue;
      validateCells(file.context, cells);
      return { cells, byteCount: bytes.length };
    }
  }

  #parsePlainChunk(
    input: Uint8Array,
    { numeric, text }: ColumnRequest,
    firstLine: number,
    progress: number,
  ): TableChunk | undefined {
    const columns = [...numeric, ...text];
    if (input.at(-1) !== LINE_FEED || new Set(columns).size < columns.length) return undefined;
    const bytes = this.#separator === ' ' ? collapseWhitespace(input) : input;
    const columnCount = this.#schema.columns.length;
    const lastColumn = Math.max(0, ...columns);
    // Each accepted row has at least one byte per column up to `lastColumn`.
    const capacity = Math.floor(bytes.length / (lastColumn + 1)) + 1;
    if (this.#buffer.length < capacity * columns.length)
      this.#buffer = new Float64Array(2 * capacity * columns.length);
    const plan = {
      separatorCode: this.#separator === ' ' ? TAB : this.#separator.charCodeAt(0),
      kinds: new Uint8Array(columnCount),
      decimalCodes: new Int32Array(columnCount),
      outputOffsets: new Int32Array(columnCount),
      lastColumn,
      values: this.#buffer,
      hasMissingValues: false,
    };
    for (const [outputIndex, column] of columns.entries()) {
      plan.kinds[column] = outputIndex < numeric.length ? NUMERIC_COLUMN : TEXT_COLUMN;
      plan.decimalCodes[column] = this.#schema.decimalSeparators[column]?.charCodeAt(0) ?? -1;
      plan.outputOffsets[column] = outputIndex * capacity;
    }
    const rowCount = parsePlainRows(bytes, plan);
    if (rowCount < 0) return undefined;
    const getOutput = (column: number) =>
      this.#buffer.subarray(plan.outputOffsets[column], plan.outputOffsets[column] + rowCount);
    return {
      rowCount,
      numbers: numeric.map(getOutput),
      texts: text.map((column) => this.#decodeCells(bytes, getOutput(column))),
      hasMissingValues: plan.hasMissingValues,
      progress,
      getLine: createLineCounter(firstLine),
    };
  }

  /** Decodes the cells at the packed byte `ranges`. A cell that equals the previous one reuses its string. */
  #decodeCells(bytes: Uint8Array, ranges: Float64Array): string[] {
    const texts: string[] = [];
    let previousStart = 0;
    let previousLength = -1;
    for (let row = 0; row < ranges.length; row++) {
      const start = Math.floor(ranges[row] / TEXT_RANGE_BASE);
      const length = ranges[row] - start * TEXT_RANGE_BASE - start;
      let index = length === previousLength ? length - 1 : length;
      while (index >= 0 && index < length && bytes[start + index] === bytes[previousStart + index]) index--;
      if (index < 0) {
        texts.push(texts[row - 1]);
        continue;
      }
      const text = this.#decoder.decode(bytes.subarray(start, start + length)).trim();
      const isPlain = /^[\w .:/+-]*$/.test(text);
      texts.push(
        isPlain
          ? text
          : unescapeCell(
              text
                .replace(/^"(.*)"$/, '$1')
                .replaceAll('""', '"')
                .trim(),
            ),
      );
      previousStart = start;
      previousLength = length;
    }
    return texts;
  }
}

// These closures are created outside the parsing functions, so that a retained chunk does not keep its text alive.
const createLineCounter = (firstLine: number) => (row: number) => firstLine + row;
const createLineLookup = (lines: Int32Array) => (row: number) => lines[row];

function convertTable(table: Table, { numeric, text }: ColumnRequest, progress: number): TableChunk {
  const { rowCount } = table;
  const lines = new Int32Array(rowCount).map((_, row) => table.line(row));
  const values = table.matrix(numeric, { allowMissing: true });
  return {
    rowCount,
    numbers: numeric.map((_, outputIndex) =>
      values.subarray(outputIndex * rowCount, (outputIndex + 1) * rowCount),
    ),
    texts: text.map((column) => table.text(column)),
    hasMissingValues: values.includes(Number.NaN),
    progress,
    getLine: createLineLookup(lines),
  };
}
