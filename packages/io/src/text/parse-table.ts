import { range, readOptions, rule } from '@mi/core';
import { type Bytes, FileContext } from '../file/context';
import { assertMaxFileSize, createMemoryFile } from '../file/input-file';
import { CellIndex } from './cells';
import { encodeText, StringDecoder } from './decode';
import { detectLayout, detectSeparator, findDataRows, type Layout } from './layout';
import type { DecimalSeparator } from './numbers';
import { Table, type TableSchema, unescapeCell } from './table';
import { getByteOrderMarkLength, openTextFile } from './text-file';

/** The options of {@link parseTable}. */
export interface TableOptions {
  /** The file name for error messages. */
  name?: string;
  /** The function name for error messages, for readers that are built on this one. */
  functionName?: string;
  /** Likely column names, which help to locate the header. They need not all occur. */
  expect?: readonly string[];
  /** Detected by default. A space stands for any run of spaces and tabs. */
  separator?: ',' | ';' | '\t' | '|' | ' ';
  /** The decimal separator. Inferred by default; required only if all numbers are ambiguous, like `1,234`. */
  decimal?: DecimalSeparator;
}

/** Cell offsets are 32-bit integers. */
export const MAX_TABLE_BYTES = 2 ** 31 - 2;
const MAX_COLUMN_COUNT = 2 ** 14;

/** Throws `INVALID_FILE` for an unclosed quote and `LIMIT_EXCEEDED` for a row with too many cells. */
export function validateCells(context: FileContext, cells: CellIndex): void {
  if (cells.unclosedQuoteLineNumber)
    throw context.createError(`line ${cells.unclosedQuoteLineNumber} has an unclosed quote`);
  for (let row = 0; row < cells.rowCount; row++) {
    if (cells.getCellCount(row) <= MAX_COLUMN_COUNT) continue;
    const message = `line ${cells.lineNumbers[row]} has ${cells.getCellCount(row)} columns; the limit is ${MAX_COLUMN_COUNT}`;
    throw context.createError(message, 'LIMIT_EXCEEDED');
  }
}

/** Locates and reads the header of `cells`. Throws `INVALID_FILE` if all rows are blank. */
export function readSchema(
  context: FileContext,
  cells: CellIndex,
  { expect = [], decimal }: TableOptions,
): { schema: TableSchema; layout: Layout } {
  const layout = detectLayout(cells, expect);
  if (!layout) throw context.createError('file is empty');
  const { headerRow, unitRow, firstDataRow, columnCount } = layout;
  const columns = range(columnCount);
  const schema = {
    columns: columns.map((column) =>
      headerRow === undefined
        ? `column ${column + 1}`
        : unescapeCell(cells.getText(headerRow, column)).replace(/^[#%] /, ''),
    ),
    hasHeader: headerRow !== undefined,
    units: unitRow === undefined ? undefined : columns.map((column) => cells.getText(unitRow, column)),
    preamble: range(headerRow ?? firstDataRow)
      .filter((row) => !cells.isBlank(row))
      .map((row) => cells.getRow(row).filter(Boolean).join(`${cells.separator} `)),
    decimalSeparators: columns.map(() => decimal),
  };
  return { schema, layout };
}

/** Creates the table of the data rows of `cells`, from `firstDataRow` on. */
export function createTable(
  context: FileContext,
  cells: CellIndex,
  schema: TableSchema,
  firstDataRow = 0,
): Table {
  const layout = { firstDataRow, columnCount: schema.columns.length };
  return new Table(
    context,
    cells,
    findDataRows(cells, layout, schema.hasHeader ? schema.columns : undefined),
    schema,
  );
}

/**
 * Parses CSV, TSV and similar text. It detects the encoding, the separator, the decimal separator, the header and
 * a row of units, and skips titles, comments and blank rows.
 *
 * It also skips repeats of the header, and a last row "Total" that holds the column sums or is in a numeric column. A
 * table may have 16,384 columns.
 *
 * @param contents The file's bytes, up to 2 GB, or its text.
 * @returns A table whose columns are converted on demand.
 * @throws `INVALID_FILE` for malformed text, `UNSUPPORTED_FORMAT` for another type of file, `LIMIT_EXCEEDED`.
 */
export function parseTable(contents: Bytes | string, options?: TableOptions): Table {
  const settings = readOptions('parseTable', options, {
    name: rule.string().optional(),
    functionName: rule.string().default('parseTable'),
    expect: rule.array(rule.string()).optional(),
    separator: rule.oneOf([',', ';', '\t', '|', ' ']).optional(),
    decimal: rule.oneOf(['.', ',']).optional(),
  });
  const context = new FileContext(settings.functionName, settings.name);
  const input = createMemoryFile(context, typeof contents === 'string' ? encodeText(contents) : contents);
  assertMaxFileSize(input, MAX_TABLE_BYTES, 'a table');
  const file = openTextFile(input, 'a text table');
  const bytes = file.read(getByteOrderMarkLength(file), file.size);
  const decoder = new StringDecoder(context);
  const cells = new CellIndex(bytes, settings.separator ?? detectSeparator(bytes, decoder), decoder);
  validateCells(context, cells);
  const { schema, layout } = readSchema(context, cells, settings);
  return createTable(context, cells, schema, layout.firstDataRow);
}
