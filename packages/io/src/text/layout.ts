import { range } from '@mi/core';
import { CellIndex } from './cells';
import { BACKTICK, HASH, PERCENT } from './characters';
import { decodeUtf8, type StringDecoder } from './decode';
import { normalizeName } from './names';
import { isLocalizedNumber, isMissingValue, parseLocalizedNumber } from './numbers';

/** The row indices of a table's parts. */
export interface Layout {
  headerRow?: number;
  unitRow?: number;
  firstDataRow: number;
  columnCount: number;
}

/** In order of precedence. The comma is last, because it also occurs inside numbers. */
const SEPARATORS = ['\t', ';', '|', ','];
const DETECTION_BYTES = 2 ** 17;
const DETECTION_ROW_COUNT = 200;

/** Matches numbers, dates and times in any notation. */
const NUMERIC = /^[-+−(]?[.,]?\d[\d\s.,:/eETZ+)-]*$/;
const COMMENT = /^([#%]|```|sep=)/;
const UNIT =
  /^([[(].*[\])]|-|%|[mµμun]?[sv]|sec|hz|g|k?m|n[ ·*.]?m|mph|kph|kmh|rpm|bar|psi|unix time|°?c|(°|deg|rad|k?m|ft)(\/(s|sec|h)(\^?[2²])?)?)$/i;

function findMode(values: number[]): { value: number; count: number } {
  const counts = new Map<number, number>();
  let mode = { value: 1, count: 0 };
  for (const value of values) {
    const count = (counts.get(value) ?? 0) + 1;
    counts.set(value, count);
    if (count >= mode.count) mode = { value, count };
  }
  return mode;
}

function sampleNonBlankRows(cells: CellIndex): number[] {
  const rows: number[] = [];
  for (let row = 0; row < cells.rowCount && rows.length < DETECTION_ROW_COUNT; row++) {
    if (!cells.isBlank(row)) rows.push(row);
  }
  return rows;
}

/** Returns the separator that gives the most rows the same cell count, or ' ' for space-separated numbers. */
export function detectSeparator(bytes: Uint8Array, decoder: StringDecoder): string {
  const lines = decodeUtf8(bytes.subarray(0, DETECTION_BYTES)).split(/[\r\n]+/, DETECTION_ROW_COUNT);
  const declared = /^"?sep=(.)"?$/.exec(lines[0]);
  if (declared && SEPARATORS.includes(declared[1])) return declared[1];

  const middleLine = lines[(lines.length - 1) >> 1].trim();
  const isSpaceSeparated = !/[,;|\t]/.test(middleLine) && middleLine.includes(' ');
  if (isSpaceSeparated && middleLine.split(/ +/).every((cell) => NUMERIC.test(cell))) return ' ';

  let best = { separator: ',', count: 0 };
  for (const separator of SEPARATORS.filter((candidate) => lines.some((line) => line.includes(candidate)))) {
    const cells = new CellIndex(bytes.subarray(0, DETECTION_BYTES), separator, decoder);
    const cellCounts = sampleNonBlankRows(cells).map((row) => cells.getCellCount(row));
    const { count } = findMode(cellCounts.filter((cellCount) => cellCount > 1));
    if (count > best.count) best = { separator, count };
  }
  return best.separator;
}

const hasNumericCell = (row: string[]) => row.some((cell) => NUMERIC.test(cell));
const isEqualRow = (a: readonly string[], b: readonly string[]) =>
  a.join('\n').trim() === b.join('\n').trim();

function isUnitRow(row: string[]): boolean {
  const filled = row.filter(Boolean);
  return !hasNumericCell(filled) && filled.filter((cell) => UNIT.test(cell)).length > filled.length / 2;
}

/** Returns the first index of the maximum score, or -1 if no score is positive. */
function findBestIndex(scores: number[]): number {
  const maxScore = Math.max(...scores);
  return maxScore > 0 ? scores.indexOf(maxScore) : -1;
}

/** Locates the header and the first data row from the numeric columns. Both are indices into `rows`, or -1. */
function inferHeader(
  rows: string[][],
  rowIndices: number[],
  columnCount: number,
): { headerIndex: number; firstDataIndex: number } {
  const isComment = (row: string[]) => COMMENT.test(row[0]) && !isMissingValue(row[0]);
  const lowerHalf = rows.slice(rows.length >> 1).filter((row) => !isComment(row));
  const numericColumns = range(columnCount).filter(
    (column) =>
      lowerHalf.filter((row) => NUMERIC.test(row[column] ?? '')).length >= Math.max(1, lowerHalf.length / 2),
  );
  const minFilledCount = Math.min(...lowerHalf.map((row) => row.filter(Boolean).length));
  const isData = (row: string[]) =>
    !isComment(row) &&
    row.filter(Boolean).length >= minFilledCount &&
    numericColumns.some((column) => NUMERIC.test(row[column] ?? '')) &&
    numericColumns.every((column) => NUMERIC.test(row[column] ?? '') || isMissingValue(row[column] ?? ''));
  const firstDataIndex = rows.findIndex(isData);

  const candidates = firstDataIndex < 0 ? rows : rows.slice(0, firstDataIndex);
  const scores = candidates.map((row, index) => {
    // NumPy and some loggers write the header as a comment.
    if (isComment(row)) return row.length === columnCount && columnCount > 1 ? 0.5 : 0;
    if (index > 0 && isUnitRow(row) && candidates[index - 1].length >= row.length) return 0;
    const wordCount = new Set(row.filter((cell) => cell && !NUMERIC.test(cell))).size;
    // Tie-break: a row that is followed by a blank row is more likely a title.
    return rowIndices[index + 1] > rowIndices[index] + 1 ? wordCount - 0.25 : wordCount;
  });
  return { headerIndex: findBestIndex(scores), firstDataIndex };
}

/** Matches the rows that loggers add below the units: data sources (RaceChrono) or channel numbers (AiM). */
function isMetadataRow(row: string[]): boolean {
  const isNumbering = row[0] === '' && row.every((cell, column) => cell === '' || cell === String(column));
  return isNumbering || !hasNumericCell(row);
}

/** Locates the header: the row with the most `expectedNames`, or else the inferred one. Returns undefined for blank text. */
export function detectLayout(cells: CellIndex, expectedNames: readonly string[]): Layout | undefined {
  const rowIndices = sampleNonBlankRows(cells);
  if (rowIndices.length === 0) return undefined;
  const rows = rowIndices.map((row) => cells.getRow(row));
  const columnCount = findMode(rows.map((row) => row.length)).value;

  const keys = new Set(expectedNames.map(normalizeName));
  const countMatches = (row: string[]) =>
    new Set(row.filter((cell) => !NUMERIC.test(cell)).map(normalizeName)).intersection(keys).size;
  const matchedIndex = keys.size > 0 ? findBestIndex(rows.map(countMatches)) : -1;
  const inferred = inferHeader(rows, rowIndices, columnCount);
  // A single match may be a data value, such as the label "start", or export metadata.
  const isMatchReliable =
    matchedIndex >= 0 && (countMatches(rows[matchedIndex]) > 1 || inferred.headerIndex < 0);
  const headerIndex = isMatchReliable ? matchedIndex : inferred.headerIndex;
  if (headerIndex < 0) return { firstDataRow: rowIndices[Math.max(inferred.firstDataIndex, 0)], columnCount };

  let lastIndex = headerIndex;
  const hasNextRow = () => lastIndex + 1 < inferred.firstDataIndex;
  while (hasNextRow() && isEqualRow(rows[lastIndex + 1], rows[headerIndex])) lastIndex++;
  const unitRow = hasNextRow() && isUnitRow(rows[lastIndex + 1]) ? rowIndices[++lastIndex] : undefined;
  while (unitRow !== undefined && hasNextRow() && isMetadataRow(rows[lastIndex + 1])) lastIndex++;
  return {
    headerRow: rowIndices[headerIndex],
    unitRow,
    firstDataRow: rowIndices[lastIndex] + 1,
    columnCount: rows[headerIndex].length,
  };
}

/**
 * Returns whether the last of `rows` is a spreadsheet's totals row. It must start with "Total", and either that
 * column is numeric in the row above, or each of its numbers is the sum of its column.
 */
function endsWithTotals(cells: CellIndex, rows: Int32Array): boolean {
  const lastRow = cells.getRow(rows[rows.length - 1]);
  const labelColumn = lastRow.findIndex(Boolean);
  if (!/^(grand )?totals?:?$/i.test(lastRow[labelColumn])) return false;
  if (NUMERIC.test(cells.getText(rows[rows.length - 2], labelColumn))) return true;
  const valueColumns = range(lastRow.length).filter((column) => column > labelColumn && lastRow[column]);
  const isColumnSum = (column: number) =>
    isLocalizedNumber(lastRow[column]) &&
    (['.', ','] as const).some((decimalSeparator) => {
      const parseCell = (row: number) => parseLocalizedNumber(cells.getText(row, column), decimalSeparator);
      const total = rows.subarray(0, -1).reduce((sum, row) => sum + (parseCell(row) || 0), 0);
      return Math.abs(parseCell(rows[rows.length - 1]) - total) <= 1e-4 * Math.abs(total);
    });
  return rows.length > 2 && valueColumns.length > 0 && valueColumns.every(isColumnSum);
}

/**
 * Returns the indices of the data rows, excluding blank rows, comments, repeats of `header`, and a final code fence
 * or totals row.
 */
export function findDataRows(
  cells: CellIndex,
  { firstDataRow, columnCount }: Layout,
  header?: readonly string[],
): Int32Array {
  const rows = new Int32Array(cells.rowCount - firstDataRow);
  const headerCode = header?.[0]?.charCodeAt(0);
  let count = 0;
  for (let row = firstDataRow; row < cells.rowCount; row++) {
    const code = cells.getFirstByte(row);
    const isComment =
      (code === HASH || code === PERCENT || code === BACKTICK) && cells.getCellCount(row) < columnCount;
    const isHeader =
      header !== undefined &&
      columnCount > 1 &&
      code === headerCode &&
      cells.getText(row, 0) === header[0] &&
      isEqualRow(cells.getRow(row), header);
    if (!isComment && !isHeader && !cells.isBlank(row)) rows[count++] = row;
  }
  const hasFooter =
    count > 1 &&
    (cells.getText(rows[count - 1], 0) === '```' || endsWithTotals(cells, rows.subarray(0, count)));
  return rows.subarray(0, hasFooter ? count - 1 : count);
}
