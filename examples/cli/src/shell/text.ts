/** Replaces control characters, so that a name from a file cannot inject escape sequences. */
export function replaceControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, '\uFFFD');
}

/** A table for both the terminal and a report. */
export interface Table {
  header: string[];
  rows: (string | number)[][];
}

/** Formats `fraction` as a percentage, such as `81.3%`, or as `n/a` if it is not finite. */
export function formatPercent(fraction: number): string {
  return Number.isFinite(fraction) ? `${(100 * fraction).toFixed(1)}%` : 'n/a';
}

/** Formats `value` with `decimalCount` decimals, or as `n/a` if it is not finite. */
export function formatDecimal(value: number, decimalCount = 2): string {
  return Number.isFinite(value) ? value.toFixed(decimalCount) : 'n/a';
}

/** Formats a number and a noun, such as "1 clip" or "2 clips". */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Formats `seconds` in s, min or h. */
export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Formats a table as lines with aligned columns. */
export function formatTable({ header, rows }: Table): string[] {
  const cells = [header, ...rows].map((row) => row.map(String));
  const widths = header.map((_, column) =>
    cells.reduce((maxWidth, row) => Math.max(maxWidth, row[column].length), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}

/** Returns the line that marks a result as simulated, or no line if `simulated` is false. */
export function formatSimulatedNote(simulated?: boolean): string[] {
  return simulated ? ['These results come from simulated data.'] : [];
}
