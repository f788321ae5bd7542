import { MiError, SIGNAL_NAMES, SIGNAL_UNITS, type SignalName } from '@mi/core';
import type { Bytes } from '../file/context';
import { gunzipInMemory } from '../file/decompress';
import type { InputFile } from '../file/input-file';
import type { Column } from '../text/table';
import { openLog } from './open';
import type { LogSettings } from './options';
import { type ParseDriveLogOptions, readArguments } from './parse';
import { resampleLog, scanLog } from './resample/run';
import { ChannelLookup } from './select/lookup';
import { detectChannel } from './select/selection';
import { findUnit } from './select/units';
import type { LogSource } from './source';

/** The column that was detected for a standard signal. */
export interface DetectedSignal {
  /** A valid value for the option `columns`. */
  column: string;
  /** One of `getUnitNames(signal)`, or undefined if the file declares no valid unit. */
  unit?: string;
  /** -1 if the column's sign is opposite to the steering angle's or, without that, to the yaw rate's. */
  sign: 1 | -1;
}

/** The result of {@link inspectLog}. */
export interface LogInspection {
  /** Such as `'CSV'`, `'candump'` or `'MDF'`. */
  format: string;
  /** All columns, or all signals that occur in a CAN log. Each `name` is a valid value for the option `columns`. */
  columns: { name: string; unit?: string; isNumeric: boolean }[];
  /** The time column, if the format has one and it was found. */
  time?: { column: string; unit?: string };
  signals: Partial<Record<SignalName, DetectedSignal>>;
  /** The warnings or the error from a trial read of the detected signals. */
  notes: string[];
}

/** Returns a lookup of the channels that occur in the file, which takes a pass for formats without a header. */
async function findChannels(
  file: InputFile,
  source: LogSource,
  settings: LogSettings,
): Promise<ChannelLookup> {
  if (source.layout === 'rows') return new ChannelLookup(file.context, source.channels, settings);
  const scan = await scanLog(file.context, source, settings);
  source.getNotes?.([]);
  return scan.createLookup();
}

/** Reads the detected signals, sets their signs, and returns the notes. */
async function detectSigns(
  file: InputFile,
  source: LogSource,
  settings: LogSettings,
  signals: LogInspection['signals'],
): Promise<string[]> {
  const detected = Object.entries(signals) as [SignalName, DetectedSignal][];
  if (detected.length === 0) return [];
  const trialSettings = {
    ...settings,
    columns: new Map([...detected.map(([name, { column }]) => [name, column] as const), ...settings.columns]),
    // The unit does not affect the sign.
    units: new Map([
      ...settings.units,
      ...detected.map(([name, { unit }]) => [name, unit ?? SIGNAL_UNITS[name]] as const),
    ]),
    scale: new Map(),
  };
  try {
    const resampler = await resampleLog(await scanLog(file.context, source, trialSettings));
    const invertedSignals = resampler.polarity.findInvertedSignals();
    for (const [name, signal] of detected) if (invertedSignals.includes(name)) signal.sign = -1;
    return resampler.getLog().notes;
  } catch (error) {
    if (error instanceof MiError) return [error.message];
    throw error;
  }
}

/**
 * Lists the columns of a log and the standard signals among them, for a form in which a user corrects the mapping.
 * Signals that `options.columns` does not list are still detected. A missing signal or unit is not an error.
 *
 * @param contents The file's bytes or text, in any format that `loadDriveLog` reads.
 * @throws `UNSUPPORTED_FORMAT` or `INVALID_FILE` if the file cannot be opened, `INVALID_OPTION` for a CAN log without `dbc`.
 */
export async function inspectLog(
  contents: Bytes | string,
  options?: ParseDriveLogOptions,
): Promise<LogInspection> {
  const { file: input, settings } = readArguments('inspectLog', contents, options, 'standard');
  const file = await gunzipInMemory(input);
  const source = await openLog(file, settings);
  const lookup = await findChannels(file, source, settings);
  const uniqueNames = lookup.getUniqueNames();
  const getName = (index: number) => uniqueNames.get(index) ?? '';

  const signals: LogInspection['signals'] = {};
  for (const signal of SIGNAL_NAMES) {
    const [column] = [settings.columns.get(signal) ?? []].flat() as (Column | undefined)[];
    const index = column === undefined ? detectChannel(lookup, signal) : lookup.requireColumn(column, signal);
    if (index === undefined) continue;
    signals[signal] = {
      column: getName(index),
      unit: findUnit(signal, lookup.getUnit(signal, index))?.name,
      sign: 1,
    };
  }
  const { format, timeChannelIndex } = source;
  return {
    format,
    columns: lookup.indices.map((index) => ({
      name: getName(index),
      unit: source.channels[index].unit || lookup.getUnit(undefined, index),
      isNumeric: source.channels[index].kind !== 'text',
    })),
    time:
      timeChannelIndex === undefined
        ? undefined
        : {
            column: getName(timeChannelIndex),
            unit: findUnit('time', lookup.getUnit('time', timeChannelIndex))?.name,
          },
    signals,
    notes: await detectSigns(file, source, settings, signals),
  };
}
