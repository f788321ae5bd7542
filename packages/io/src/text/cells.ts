import { CARRIAGE_RETURN, LINE_FEED, QUOTE, SPACE, TAB } from './characters';
import type { StringDecoder } from './decode';

function ensureCapacity(array: Int32Array, length: number): Int32Array {
  if (length <= array.length) return array;
  const grown = new Int32Array(Math.max(length, 2 * array.length));
  grown.set(array);
  return grown;
}

/** Returns `bytes` with each run of spaces and tabs replaced by one tab, and none at the ends of a line. */
export function collapseWhitespace(bytes: Uint8Array): Uint8Array {
  const collapsed = new Uint8Array(bytes.length);
  let length = 0;
  let isTabPending = false;
  let isLineStart = true;
  for (let offset = 0; offset < bytes.length; offset++) {
    const byte = bytes[offset];
    if (byte === SPACE || byte === TAB) {
      isTabPending = !isLineStart;
      continue;
    }
    isLineStart = byte === LINE_FEED || byte === CARRIAGE_RETURN;
    if (isTabPending && !isLineStart) collapsed[length++] = TAB;
    collapsed[length++] = byte;
    isTabPending = false;
  }
  return collapsed.subarray(0, length);
}

/** The byte offsets of the cells of delimited text. Cells are decoded on demand. */
export class CellIndex {
  readonly bytes: Uint8Array;
  /** The offset of each cell's first byte. A cell ends one byte before the next one starts. */
  cellOffsets: Int32Array;
  /** The index in `cellOffsets` of each row's first cell, followed by the total cell count. */
  firstCellIndices: Int32Array = new Int32Array(16);
  /** The one-based line number on which each row starts. */
  lineNumbers: Int32Array = new Int32Array(16);
  rowCount = 0;
  /** The line number of the first quote that is not closed. */
  unclosedQuoteLineNumber?: number;
  /** The number of the line that follows the text. */
  nextLineNumber: number;
  readonly #separatorCode: number;

  /** A `separator` of one space stands for any run of spaces and tabs. */
  constructor(
    bytes: Uint8Array,
    readonly separator: string,
    readonly decoder: StringDecoder,
    firstLine = 1,
  ) {
    this.bytes = separator === ' ' ? collapseWhitespace(bytes) : bytes;
    this.#separatorCode = separator === ' ' ? TAB : separator.charCodeAt(0);
    this.nextLineNumber = firstLine;
    this.cellOffsets = new Int32Array(16 + (bytes.length >> 3));
    while (this.cellOffsets[this.firstCellIndices[this.rowCount]] < this.bytes.length) this.#indexRow();
  }

  getCellCount(row: number): number {
    return this.firstCellIndices[row + 1] - this.firstCellIndices[row];
  }

  /** Returns a cell without quotes and surrounding whitespace, or '' past the end of the row. */
  getText(row: number, column: number): string {
    if (column >= this.getCellCount(row)) return '';
    const cell = this.firstCellIndices[row] + column;
    const bytes = this.bytes.subarray(this.cellOffsets[cell], this.cellOffsets[cell + 1] - 1);
    const text = this.decoder.decode(bytes).trim();
    const isQuoted = text.length > 1 && text.startsWith('"') && text.endsWith('"');
    return isQuoted ? text.slice(1, -1).replaceAll('""', '"').trim() : text;
  }

  getRow(row: number): string[] {
    return Array.from({ length: this.getCellCount(row) }, (_, column) => this.getText(row, column));
  }

  getFirstByte(row: number): number {
    return this.bytes[this.cellOffsets[this.firstCellIndices[row]]];
  }

  /** Returns whether all cells of `row` from `firstColumn` on are empty. */
  isBlank(row: number, firstColumn = 0): boolean {
    if (firstColumn >= this.getCellCount(row)) return true;
    const { bytes, cellOffsets, firstCellIndices } = this;
    const end = cellOffsets[firstCellIndices[row + 1]] - 1;
    for (let offset = cellOffsets[firstCellIndices[row] + firstColumn]; offset < end; offset++) {
      const byte = bytes[offset];
      if (byte > SPACE && byte !== this.#separatorCode && byte !== QUOTE) return false;
    }
    return true;
  }

  #indexRow(): void {
    const { bytes, rowCount } = this;
    const separator = this.#separatorCode;
    let { cellOffsets } = this;
    let cell = this.firstCellIndices[rowCount];
    let offset = cellOffsets[cell];
    this.firstCellIndices = ensureCapacity(this.firstCellIndices, rowCount + 2);
    this.lineNumbers = ensureCapacity(this.lineNumbers, rowCount + 1);
    this.lineNumbers[rowCount] = this.nextLineNumber;

    for (; offset < bytes.length; offset++) {
      const byte = bytes[offset];
      if (byte === separator) {
        if (cell + 2 >= cellOffsets.length) cellOffsets = ensureCapacity(cellOffsets, cell + 3);
        cellOffsets[++cell] = offset + 1;
      } else if (byte <= QUOTE) {
        if (byte === LINE_FEED || (byte === CARRIAGE_RETURN && bytes[offset + 1] !== LINE_FEED)) break;
        if (byte === QUOTE) offset = this.#findClosingQuote(cellOffsets[cell], offset);
      }
    }
    this.cellOffsets = ensureCapacity(cellOffsets, cell + 2);
    this.cellOffsets[++cell] = offset + 1;
    this.firstCellIndices[++this.rowCount] = cell;
    this.nextLineNumber++;
  }

  /** Returns the offset of the closing quote. A quote in the middle of a cell, as in `15" rim`, is literal. */
  #findClosingQuote(cellOffset: number, quoteOffset: number): number {
    const { bytes } = this;
    for (let offset = quoteOffset - 1; offset >= cellOffset; offset--) {
      if (bytes[offset] > SPACE) return quoteOffset;
    }
    const line = this.nextLineNumber;
    for (let offset = quoteOffset + 1; offset < bytes.length; offset++) {
      if (bytes[offset] === LINE_FEED) this.nextLineNumber++;
      if (bytes[offset] === QUOTE && bytes[++offset] !== QUOTE) return offset - 1;
    }
    this.unclosedQuoteLineNumber ??= line;
    return bytes.length - 1;
  }
}
