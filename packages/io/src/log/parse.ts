import { type DriveLog, readOptions, rule, type SignalName } from '@mi/core';
import { type Bytes, FileContext } from '../file/context';
import { gunzipInMemory, isGzipFile } from '../file/decompress';
import { createMemoryFile, type InputFile } from '../file/input-file';
import { encodeText } from '../text/decode';
import { findBinaryFormat, openLog, openTextLog } from './open';
import { type DriveLogOptions, type LogSettings, type SignalLogOptions, selectLogRules } from './options';
import { resampleLog, resampleLogSync, scanLog } from './resample/run';
import type { SignalLogFile } from './resample/scan';

/** A `DriveLog` with a record of how it was read. */
export interface DriveLogFile extends DriveLog, Pick<SignalLogFile, 'segments' | 'notes'> {
  signals: Partial<Record<SignalName, Float64Array>>;
  /** The source columns of each signal, with their units in the file. */
  columns: Partial<Record<SignalName, { name: string; unit: string }[]>>;
}

/** The options of {@link parseDriveLog}. */
export interface ParseDriveLogOptions extends DriveLogOptions {
  /** The file name for error messages. */
  name?: string;
}

/** The options of {@link loadSignalLog}. */
export interface ParseSignalLogOptions extends SignalLogOptions {
  /** The file name for error messages. */
  name?: string;
}

/** Validates the arguments of a function that reads a log from memory. */
export function readArguments(
  functionName: string,
  contents: Bytes | string,
  options: unknown,
  defaultSignals: LogSettings['defaultSignals'],
): { file: InputFile; settings: LogSettings } {
  const rules = { ...selectLogRules(defaultSignals), name: rule.string().optional() };
  const { name, ...settings } = readOptions(functionName, options, rules);
  const bytes = typeof contents === 'string' ? encodeText(contents) : contents;
  return {
    file: createMemoryFile(new FileContext(functionName, name), bytes),
    settings: { ...settings, defaultSignals },
  };
}

/** Reads all samples of an uncompressed log in any format. */
export async function readWholeLog(file: InputFile, settings: LogSettings): Promise<SignalLogFile> {
  const scan = await scanLog(file.context, await openLog(file, settings), settings);
  return (await resampleLog(scan)).getLog();
}

/**
 * Parses a vehicle log in a text format: CSV or similar, VBO, JSON Lines, or candump, ASC or TRC with `dbc`.
 * For binary formats, use {@link loadDriveLog}.
 *
 * A unit comes from `units`, a row of units, the file's metadata or the column name. A column without one is omitted
 * with a note, or is an error if `columns` lists it. A time column without a unit must hold Unix times, or advance by
 * 0.001 to 1 per row. A physically impossible value, such as a speed over 350 m/s, becomes NaN with a note. A column
 * `simulated` with the value 1 sets `simulated`.
 *
 * Rows become samples by these rules:
 * - Uniform rows are unchanged. Irregular rows are interpolated linearly, at the typical rate of the first 2,000
 *   steps.
 * - With at least 1.5 rows per sample, a sample is the mean over its period, centered on it, which prevents aliasing.
 * - A gap over `maxGap`, or an empty cell, is NaN. A column that is empty in over a quarter of the rows is a slower
 *   signal, and is interpolated.
 * - A `segment`, `trip` or `session` column, or a clock that restarts, starts a segment. Segments keep their distances
 *   if each follows the previous one within an hour, and are otherwise joined by about a second of NaN.
 * - Rows up to 0.3 s out of order are skipped with a note. Any other decrease in time is an error.
 * - A log of over 2 million samples with more than 10,000 per row is rejected, because it has a corrupt time.
 *
 * @param contents The file's bytes or text.
 * @returns The standard signals, uniformly sampled and in the units of `SIGNAL_UNITS`.
 * @throws `INVALID_FILE` for malformed input or a missing column, `AMBIGUOUS_INPUT` for an unknown unit or a
 * duplicate name, `UNSUPPORTED_FORMAT`, `INSUFFICIENT_DATA`, `LIMIT_EXCEEDED` past 20 million samples.
 */
export function parseDriveLog(contents: Bytes | string, options?: ParseDriveLogOptions): DriveLogFile {
  const { file, settings } = readArguments('parseDriveLog', contents, options, 'standard');
  if (isGzipFile(file) || findBinaryFormat(file)) {
    throw file.context.createError('a binary or compressed log requires loadDriveLog', 'UNSUPPORTED_FORMAT');
  }
  return resampleLogSync(file.context, openTextLog(file, settings), settings);
}

/**
 * Like {@link parseDriveLog}, but asynchronous and for all formats: also BLF, MDF 4, MCAP, Parquet and gzip.
 *
 * @param contents The file's bytes or text.
 * @returns The standard signals, uniformly sampled and in the units of `SIGNAL_UNITS`.
 * @throws The errors of {@link parseDriveLog}.
 */
export async function loadDriveLog(
  contents: Bytes | string,
  options?: ParseDriveLogOptions,
): Promise<DriveLogFile> {
  const { file, settings } = readArguments('loadDriveLog', contents, options, 'standard');
  return readWholeLog(await gunzipInMemory(file), settings);
}

/**
 * Like {@link loadDriveLog}, for signals with any names.
 *
 * @param contents The file's bytes or text.
 * @returns The signals that `options.signals` lists, or else all numeric columns, uniformly sampled.
 * @throws The errors of {@link parseDriveLog}.
 */
export async function loadSignalLog(
  contents: Bytes | string,
  options?: ParseSignalLogOptions,
): Promise<SignalLogFile> {
  const { file, settings } = readArguments('loadSignalLog', contents, options, 'all');
  return readWholeLog(await gunzipInMemory(file), settings);
}
