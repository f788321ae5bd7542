// Names the columns of tables without a header, from known device layouts or from their values.
import { range } from '@mi/core';
import type { FileContext } from '../../file/context';
import { inferDecimalSeparator, parseLocalizedNumber } from '../../text/numbers';
import type { Table } from '../../text/table';
import type { EegSettings } from '../options';

const SAMPLED_ROW_COUNT = 500;
const MIN_CLASSIFIED_ROW_COUNT = 16;

/** OpenBCI's boards in BrainFlow's layout, by the index of the timestamp column, which a marker column may follow. */
const BRAINFLOW_BOARDS = new Map([
  [13, { electrodeCount: 4, sampleRate: 200 }],
  [22, { electrodeCount: 8, sampleRate: 250 }],
  [30, { electrodeCount: 16, sampleRate: 125 }],
]);

type ValueClass = 'unixTime' | 'counter' | 'ramp' | 'constant' | 'code' | 'waveform';

/** Classifies a column by its first values. Too few values count as a waveform. */
export function classifyValues(table: Table, column: number): ValueClass {
  const values = range(Math.min(table.rowCount, SAMPLED_ROW_COUNT))
    .map((row) => table.cell(row, column))
    .map((text) => parseLocalizedNumber(text, inferDecimalSeparator(text) ?? '.'))
    .filter(Number.isFinite);
  if (values.length > 0 && values.every((value) => value > 1e9)) return 'unixTime';
  if (values.length < MIN_CLASSIFIED_ROW_COUNT) return 'waveform';
  const steps = values.slice(1).map((value, index) => value - values[index]);
  const isMostly = (predicate: (step: number) => boolean) =>
    steps.filter(predicate).length >= 0.9 * steps.length;
  if (steps.every((step) => step === 0)) return 'constant';
  const isInteger = values.every(Number.isInteger);
  if (isInteger && isMostly((step) => step === 1)) return 'counter';
  if (steps.every((step) => step > 0) && isMostly((step) => Math.abs(step / steps[0] - 1) < 0.35))
    return 'ramp';
  return isInteger && (isMostly((step) => step === 0) || new Set(values).size <= 2) ? 'code' : 'waveform';
}

/** Returns the number that follows `name` in a line above the table, as in `%Sample Rate = 250 Hz`. */
export function findPreambleNumber(table: Table, name: RegExp): number | undefined {
  const pattern = new RegExp(
    `${name.source}(?: ?[[(]Hz[\\])])?\\.*[ =:,;\\t|]{1,5}(?:eeg_)?(\\d+(?:[.,]\\d+)?)`,
    'i',
  );
  const text = table.preamble.map((line) => pattern.exec(line)?.[1]).find(Boolean);
  return Number(text?.replace(',', '.')) || undefined;
}

/** Returns the names that later versions of the OpenBCI GUI give to the columns. */
function nameOpenBciColumns(table: Table): string[] {
  const isTime = (column: number) => table.holdsTimestamps(column) || Number(table.cell(0, column)) > 1e11;
  const timeColumn = range(table.columns.length).find(isTime) ?? table.columns.length;
  // A board has 4, 8 or 16 electrodes, and three accelerometer axes may follow them.
  const electrodeCount =
    findPreambleNumber(table, /Number of channels/) ?? 4 * Math.floor((timeColumn - 1) / 4);
  return table.columns.map((_, column) => {
    if (column === 0) return 'Sample Index';
    if (column >= timeColumn) return 'Timestamp';
    return column <= electrodeCount
      ? `EXG Channel ${column - 1}`
      : `Accel Channel ${column - 1 - electrodeCount}`;
  });
}

/** Returns a title for each column. Throws `AMBIGUOUS_INPUT` for an unknown BrainFlow board without the option `channels`. */
export function nameHeaderlessColumns(
  context: FileContext,
  table: Table,
  settings: EegSettings,
): { titles: string[]; deviceRates?: number[] } {
  if (table.preamble.some((line) => line.includes('OpenBCI'))) return { titles: nameOpenBciColumns(table) };
  const classes = table.columns.map((_, column) => classifyValues(table, column));
  const timeColumn = classes.lastIndexOf('unixTime');
  const trailingCount = classes.length - 1 - timeColumn;
  // BrainFlow writes every value with six decimals, and the timestamp at or near the end of the row.
  const isBrainFlow =
    timeColumn > 1 && [0, timeColumn].every((column) => /^\d+[.,]\d{6}$/.test(table.cell(0, column)));
  const board =
    timeColumn > 0 && trailingCount <= 1 && classes[0] !== 'ramp'
      ? BRAINFLOW_BOARDS.get(timeColumn)
      : undefined;
  if (board && (isBrainFlow || classes[0] === 'counter')) {
    const titles = table.columns.map((title, column) => {
      if (column >= timeColumn) return column === timeColumn ? 'Timestamp' : 'Marker';
      if (column === 0) return 'Sample Index';
      return column <= board.electrodeCount ? `EXG Channel ${column - 1}` : title;
    });
    return { titles, deviceRates: [board.sampleRate] };
  }
  if (isBrainFlow && !settings.channels) {
    const message = `BrainFlow layout with ${classes.length} columns is unknown; set channels to its electrodes, such as "column 2"`;
    throw context.createError(message, 'AMBIGUOUS_INPUT');
  }
  const titles = table.columns.map((title, column) => {
    if (settings.channels?.includes(title)) return title;
    if (classes[column] === 'unixTime' || (classes[column] === 'ramp' && column === 0)) return 'Timestamp';
    if (classes[column] === 'counter') return 'Sample Index';
    const isMarker = isBrainFlow ? column === timeColumn + 1 : classes[column] === 'code';
    return isMarker ? 'Marker' : title;
  });
  return { titles };
}
