/** A CSV cell value. NaN, null and undefined are written as an empty cell. */
export type CsvValue = string | number | boolean | null | undefined;

function formatCell(value: CsvValue): string {
  if (typeof value !== 'string') return Number.isNaN(value) ? '' : String(value ?? '');
  // A leading apostrophe prevents formula injection in spreadsheets. `parseTable` removes it.
  const text = /^\s*'*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;|\t\r\n]|^[\s#%]|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * Formats one CSV row. Strings such as `=1+1` are escaped, so that spreadsheets do not evaluate them.
 *
 * @param values One value per column.
 * @returns The row, terminated by a line feed.
 */
export function formatCsvRow(values: ArrayLike<CsvValue>): string {
  return `${Array.from(values, formatCell).join(',')}\n`;
}

/**
 * Formats a CSV file with {@link formatCsvRow}. Numbers keep full precision.
 *
 * @param columns The header names.
 * @param rows The data rows.
 * @returns The text of the file.
 */
export function formatCsv(columns: readonly string[], rows: Iterable<ArrayLike<CsvValue>>): string {
  return formatCsvRow(columns) + Array.from(rows, formatCsvRow).join('');
}
