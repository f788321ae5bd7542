import { describeValue, type ErrorCode, type MiError, range } from '@mi/core';
import { type FileContext, formatNames } from '../file/context';
import type { CellIndex } from './cells';
import { normalizeName } from './names';
import {
  type DecimalSeparator,
  inferDecimalSeparator,
  isMissingValue,
  parseLocalizedNumber,
  parsePlainNumber,
} from './numbers';
import { parseTimestamp, TimestampParser } from './timestamps';

/** A column name, matched regardless of case, spaces, underscores and hyphens, or a zero-based index. */
export type Column = string | number;

/** @internal The header of a table. All chunks of a file share it. */
export interface TableSchema {
  columns: string[];
  hasHeader: boolean;
  units?: string[];
  preamble: string[];
  /** The decimal separator of each column, filled in as it is inferred. */
  decimalSeparators: (DecimalSeparator | undefined)[];
}

/** The maximum number of cells that are searched for an unambiguous decimal separator. */
const MAX_INFERENCE_CELLS = 5000;
const BLOCK_ROW_COUNT = 512;

/** Removes NUL padding and the apostrophe with which spreadsheets escape a formula. */
export function unescapeCell(cell: string): string {
  return cell
    .replaceAll('\0', '')
    .replace(/^'(?='*[=+\-@])/, '')
    .normalize();
}

/** Delimited text, indexed by row and column. Columns are converted on demand. */
export class Table {
  /** The header names, or `column 1`, `column 2` and so on if there is no header. */
  readonly columns: string[];
  readonly hasHeader: boolean;
  /** The row of units below the header, if any. */
  readonly units?: string[];
  /** The titles and comments above the header. */
  readonly preamble: string[];
  readonly rowCount: number;
  readonly #cells: CellIndex;
  readonly #rows: Int32Array;
  readonly #context: FileContext;
  readonly #decimalSeparators: (DecimalSeparator | undefined)[];

  /** @internal Use `parseTable`. */
  constructor(context: FileContext, cells: CellIndex, dataRows: Int32Array, schema: TableSchema) {
    this.#context = context;
    this.#cells = cells;
    this.#rows = dataRows;
    this.#decimalSeparators = schema.decimalSeparators;
    this.rowCount = dataRows.length;
    this.columns = schema.columns;
    this.hasHeader = schema.hasHeader;
    this.preamble = schema.preamble;
    if (schema.units) this.units = schema.units;

    const wideRow = dataRows.findIndex((row) => !cells.isBlank(row, schema.columns.length));
    if (wideRow >= 0) {
      const counts = `expected ${schema.columns.length} values, got ${cells.getCellCount(dataRows[wideRow])}`;
      throw this.error(wideRow, `${counts}; quote any value that contains the separator`);
    }
  }

  /** Returns the index of the first of `names` that is a column. Throws `AMBIGUOUS_INPUT` for a duplicate name. */
  find(...names: string[]): number | undefined {
    const indices = range(this.columns.length);
    for (const name of names) {
      const key = normalizeName(name);
      const matches = this.columns.includes(name)
        ? indices.filter((index) => this.columns[index] === name)
        : indices.filter((index) => normalizeName(this.columns[index]) === key);
      if (matches.length === 1) return matches[0];
      if (matches.length > 1) {
        const message = `columns ${matches[0] + 1} and ${matches[1] + 1} are both named ${describeValue(name)}; rename one`;
        throw this.#context.createError(message, 'AMBIGUOUS_INPUT');
      }
    }
    return undefined;
  }

  /** Like {@link Table.find}, but throws `INVALID_FILE` if none of `names` is a column. */
  require(...names: string[]): number {
    return this.find(...names) ?? this.#throwMissingColumn(names);
  }

  /** Returns the one-based line number of `row`. */
  line(row: number): number {
    return this.#cells.lineNumbers[this.#rows[row]];
  }

  /** Creates an error that names the file and the line of `row`. */
  error(row: number, message: string, code?: ErrorCode): MiError {
    return this.#context.createError(`line ${this.line(row)}: ${message}`, code);
  }

  /** @internal Returns the number of cells that `row` has in the file. */
  getCellCount(row: number): number {
    return this.#cells.getCellCount(this.#rows[row]);
  }

  /** Returns one cell as text, without surrounding whitespace. */
  cell(row: number, column: Column): string {
    return unescapeCell(this.#cells.getText(this.#rows[row], this.#resolveColumn(column)));
  }

  /** Returns a column as text. An empty cell is ''. Throws `INVALID_FILE` if the file mixes encodings. */
  text(column: Column): string[] {
    const index = this.#resolveColumn(column);
    return range(this.rowCount).map((row) => {
      const text = this.cell(row, index);
      if (!text.includes('\ufffd')) return text;
      throw this.#createCellError(row, index, 'has invalid characters; save the file as UTF-8');
    });
  }

  /**
   * Returns a column of class labels. Values that differ only in case, character width or a final period are merged
   * into their most frequent form. An empty cell throws `INVALID_FILE`, or is '' with `allowMissing`.
   */
  labels(column: Column, { allowMissing = false } = {}): string[] {
    const texts = this.text(column);
    if (!allowMissing && texts.includes('')) {
      const reason = 'is empty; every row requires a label';
      throw this.#createCellError(texts.indexOf(''), this.#resolveColumn(column), reason);
    }
    const getKey = (text: string) => text.normalize('NFKC').toLowerCase().replace(/\.$/, '');
    const occurrences = [...Map.groupBy(texts, (text) => text)];
    const byAscendingFrequency = occurrences.reverse().sort(([, a], [, b]) => a.length - b.length);
    const canonicalLabels = new Map(byAscendingFrequency.map(([text]) => [getKey(text), text]));
    return texts.map((text) => canonicalLabels.get(getKey(text)) ?? text);
  }

  /**
   * Returns a column of finite numbers. With `allowMissing`, empty cells, `NaN` and `n/a` become NaN.
   *
   * @throws `INVALID_FILE` for any other value, `AMBIGUOUS_INPUT` if the decimal separator cannot be inferred.
   */
  numbers(column: Column, options?: { allowMissing?: boolean }): Float64Array {
    return this.matrix([column], options);
  }

  /** Returns {@link Table.numbers} for several columns in one pass, as [columns, rows] in row-major order. */
  matrix(columns: readonly Column[], { allowMissing = false } = {}): Float64Array {
    const indices = columns.map((column) => this.#resolveColumn(column));
    const { rowCount } = this;
    const values = new Float64Array(indices.length * rowCount);
    // A block of rows stays in the cache while each of its columns is parsed.
    for (let start = 0; start < rowCount; start += BLOCK_ROW_COUNT) {
      const end = Math.min(start + BLOCK_ROW_COUNT, rowCount);
      for (const [outputIndex, columnIndex] of indices.entries()) {
        this.#parseNumbers(columnIndex, start, end, values.subarray(outputIndex * rowCount), allowMissing);
      }
    }
    return values;
  }

  /** Returns whether the first value of a column is a timestamp such as `10:31:37` or `2024-01-31 10:31:37`. */
  holdsTimestamps(column: Column): boolean {
    const index = this.#resolveColumn(column);
    const firstRow = this.#rows.findIndex((_, row) => !isMissingValue(this.cell(row, index)));
    return firstRow >= 0 && parseTimestamp(this.cell(firstRow, index)) !== undefined;
  }

  /**
   * Returns a column of times in seconds. Numbers are unchanged, `1:02.5` is 62.5, and timestamps count from the
   * midnight of the first date. Times without a zone are not adjusted for daylight saving.
   *
   * @throws `INVALID_FILE` for an invalid time, `AMBIGUOUS_INPUT` if the order of day and month affects the result.
   */
  seconds(column: Column, { allowMissing = false } = {}): Float64Array {
    const index = this.#resolveColumn(column);
    if (!this.holdsTimestamps(index)) return this.numbers(index, { allowMissing });
    const times = new TimestampParser().parse(this.text(index), (row, reason, code) =>
      this.#createCellError(row, index, reason, code),
    );
    const missingRow = allowMissing ? -1 : times.findIndex(Number.isNaN);
    if (missingRow >= 0) throw this.#createCellError(missingRow, index, 'has no value; expected a time');
    return times;
  }

  #parseNumbers(
    column: number,
    start: number,
    end: number,
    values: Float64Array,
    allowMissing: boolean,
  ): void {
    const { bytes, cellOffsets, firstCellIndices } = this.#cells;
    const rows = this.#rows;
    // Until the column's decimal separator is known, only integers take the fast path.
    let decimalCode = this.#decimalSeparators[column]?.charCodeAt(0) ?? -1;
    for (let row = start; row < end; row++) {
      const cell = firstCellIndices[rows[row]] + column;
      const isPresent = cell < firstCellIndices[rows[row] + 1];
      values[row] = isPresent
        ? parsePlainNumber(bytes, cellOffsets[cell], cellOffsets[cell + 1] - 1, decimalCode)
        : Number.NaN;
      if (!Number.isNaN(values[row])) continue;
      values[row] = this.#parseLocalizedCell(row, column, allowMissing);
      decimalCode = this.#decimalSeparators[column]?.charCodeAt(0) ?? -1;
    }
  }

  #parseLocalizedCell(row: number, column: number, allowMissing: boolean): number {
    const text = this.#cells.getText(this.#rows[row], column);
    if (isMissingValue(text)) {
      if (allowMissing) return Number.NaN;
      throw this.#createCellError(row, column, 'has no value; expected a number');
    }
    if (/[.,．，]/.test(text)) this.#decimalSeparators[column] ??= this.#inferColumnSeparator(row, column);
    const value = parseLocalizedNumber(text, this.#decimalSeparators[column] ?? '.');
    if (Number.isFinite(value)) return value;
    const hasOtherSeparator = Number.isNaN(value) && inferDecimalSeparator(text) !== undefined;
    const reason = hasOtherSeparator
      ? 'has a different decimal separator than other rows'
      : 'is not a finite number';
    throw this.#createCellError(row, column, reason);
  }

  /** Infers the decimal separator from the column's own values, or else from the other columns if they agree. */
  #inferColumnSeparator(row: number, column: number): DecimalSeparator {
    const inferFromRows = (index: number, firstRow: number, rowCount: number) => {
      for (const dataRow of this.#rows.subarray(firstRow, firstRow + rowCount)) {
        const separator = inferDecimalSeparator(this.#cells.getText(dataRow, index));
        if (separator) return separator;
      }
      return undefined;
    };
    const ownSeparator = inferFromRows(column, row, MAX_INFERENCE_CELLS);
    if (ownSeparator) return ownSeparator;
    const hasPoint = !this.cell(row, column).includes(',');
    if (hasPoint && this.#cells.separator === ',') return '.';
    const rowCount = Math.ceil(MAX_INFERENCE_CELLS / this.columns.length);
    const otherSeparators = new Set(
      this.columns.flatMap(
        (_, index) => this.#decimalSeparators[index] ?? inferFromRows(index, 0, rowCount) ?? [],
      ),
    );
    if (otherSeparators.size === 1) return [...otherSeparators][0];
    if (hasPoint && this.#cells.separator !== ';') return '.';
    const reason = 'may contain a decimal or a thousands separator; set decimal to "." or ","';
    throw this.#createCellError(row, column, reason, 'AMBIGUOUS_INPUT');
  }

  #resolveColumn(column: Column): number {
    if (typeof column === 'string') return this.require(column);
    return this.columns[column] === undefined ? this.#throwMissingColumn([column]) : column;
  }

  #throwMissingColumn(expected: Column[]): never {
    const available = this.hasHeader
      ? `the columns are ${formatNames(this.columns)}`
      : 'there is no header row';
    throw this.#context.createError(
      `there is no column ${expected.map(describeValue).join(' or ')}; ${available}`,
    );
  }

  #createCellError(row: number, column: number, reason: string, code?: ErrorCode): MiError {
    return this.error(row, `${describeCell(this.cell(row, column), this.columns[column])} ${reason}`, code);
  }
}

/** Formats a cell's value and column name as the subject of an error message. */
export function describeCell(text: string, columnName: string): string {
  return `${text ? `${describeValue(text)} in ` : ''}column ${describeValue(columnName)}`;
}
