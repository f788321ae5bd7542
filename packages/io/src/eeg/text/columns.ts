// Classifies the columns of an EEG table as signals, time, markers or metadata.
import { range } from '@mi/core';
import type { FileContext } from '../../file/context';
import { normalizeName } from '../../text/names';
import { isLocalizedNumber } from '../../text/numbers';
import type { Table } from '../../text/table';
import { type DeclaredChannel, describeChannels, getMicrovoltsPerUnit, isElectrodeName } from '../channels';
import type { EegSettings } from '../options';
import { excludeMarkerMetadata } from '../triggers';
import { classifyValues, nameHeaderlessColumns } from './headerless';

export interface SignalColumn extends DeclaredChannel {
  column: number;
  /** Whether it is read if the option `channels` is not set. */
  isDefault: boolean;
}

export interface ColumnRoles {
  signals: SignalColumn[];
  time?: { column: number; unit: string; hasTimestamps: boolean };
  markerColumns: number[];
  /** The rates at which the detected device runs. */
  deviceRates: number[];
}

/** Names that identify the header row. */
export const EXPECTED_NAMES = [
  'time',
  'timestamp',
  'timestamps',
  'Sample Index',
  'EXG Channel 0',
  'TP9',
  'AF7',
  'Fp1',
  'Fz',
  'Cz',
  'Pz',
  'C3',
  'C4',
  'O1',
  'O2',
];

// These patterns match normalized names without units.
const TIME = /^((unix|lsl|original|elapsed)?time(stamp)?s?(:\d+hz)?|datetime|t|seconds|secs?|ms)$/;
const MARKER =
  /^(eeg\.)?(markers?|events?|trig(gers?)?|stim(ulus)?|status|labels?|class|condition|annotations?|elements)(channel|code|id|index|value(int)?|type|hardware)?\d*(\[.*)?$/;
const METADATA =
  /^((sample|packet|package)s?(index|number|num|no|id|counter)?|index|idx|counter|n|#|date|event(date|duration)|epoch|trial|block|run|subject|session|notused|other|unnamed:\d+|)$/;
const COMMENT = /^(notes?|comments?|remarks?)$/;

/** The electrode names of OpenBCI, Mind Monitor and Emotiv, whose files have many derived columns. */
const DEVICE_ELECTRODE = /^(EXG Channel \d+|RAW_\w+|EEG\.[a-z]{1,2}(\d+|z))$/i;

const SAMPLED_ROW_COUNT = 50;

/** Splits the unit from `Fz (mV)`, `Fz [mV]` or `time_ms`. */
function splitUnit(title: string): { name: string; unit?: string } {
  const text = title.normalize('NFKC');
  const [, name, unit] =
    /^(.*\S) ?[[(]([^[(]*)[\])]$/.exec(text) ?? /^(.+)[_ ]([mμun]?[sv]|sec|seconds)$/i.exec(text) ?? [];
  return unit && (TIME.test(normalizeName(name)) || getMicrovoltsPerUnit(unit))
    ? { name, unit }
    : { name: title };
}

function hasNumbers(table: Table, column: number): boolean {
  return range(Math.min(table.rowCount, SAMPLED_ROW_COUNT)).some((row) =>
    isLocalizedNumber(table.cell(row, column)),
  );
}

/** Throws if every row has fewer values than the header has names, since the names may then be misaligned. */
function validateHeaderWidth(context: FileContext, table: Table, keys: string[]): void {
  const valueCount = range(Math.min(table.rowCount, 1000)).reduce(
    (max, row) => Math.max(max, table.getCellCount(row)),
    0,
  );
  // Exporters omit trailing marker and comment cells that are empty.
  if (keys.slice(valueCount).every((key) => key === '' || MARKER.test(key) || COMMENT.test(key))) return;
  throw context.createError(
    `the header has ${keys.length} names, but the rows have ${valueCount} values; quote any name that contains the separator`,
  );
}

/** Muse's timestamps take seconds to converge, so its known rates are preferred to the measured one. */
function findMuseRates(signals: SignalColumn[]): number[] {
  const isMuse = [/TP9$/i, /TP10$/i].every((site) => signals.some(({ name }) => site.test(name)));
  return isMuse && signals.filter(({ isDefault }) => isDefault).length <= 8 ? [256, 220] : [];
}

/** Classifies the columns of `table`, which holds the first rows of the file. */
export function classifyColumns(context: FileContext, table: Table, settings: EegSettings): ColumnRoles {
  const layout = table.hasHeader ? undefined : nameHeaderlessColumns(context, table, settings);
  const columns = (layout?.titles ?? table.columns).map((title, column) => {
    const { name, unit = table.units?.[column]?.replace(/[[\]()]/g, '') } = splitUnit(
      title.replace(/\s/g, ' '),
    );
    return { column, name, unit, key: normalizeName(name), hasTimestamps: table.holdsTimestamps(column) };
  });
  validateHeaderWidth(
    context,
    table,
    columns.map(({ key }) => key),
  );
  const times = columns.filter(
    ({ key, hasTimestamps, column }) => hasTimestamps || (TIME.test(key) && hasNumbers(table, column)),
  );
  const time = times.find(({ hasTimestamps }) => !hasTimestamps) ?? times.at(0);
  const candidates = columns.filter(
    ({ key, column, hasTimestamps }) =>
      !hasTimestamps && ![TIME, MARKER, METADATA].some((role) => role.test(key)) && hasNumbers(table, column),
  );
  const hasDeviceElectrodes = candidates.some(({ name }) => DEVICE_ELECTRODE.test(name));
  const hasElectrodes = candidates.some(({ name }) => isElectrodeName(name));
  const signals = candidates.map(({ column, name, unit }) => {
    const [{ type }] = describeChannels([{ name, unit: unit ?? '' }]);
    // Beside named electrodes, a column with an unknown name is EEG only if its values resemble a waveform.
    const isKnown = isElectrodeName(name) || type !== 'eeg' || Boolean(unit);
    const isDefault = hasDeviceElectrodes
      ? DEVICE_ELECTRODE.test(name)
      : !hasElectrodes || isKnown || classifyValues(table, column) === 'waveform';
    return {
      column,
      name,
      isDefault,
      ...(isDefault ? { unit: unit || (settings.unit ?? '') } : { unit: unit ?? '', type: 'other' }),
    };
  });
  return {
    signals,
    time: time && { ...time, unit: time.hasTimestamps ? 's' : time.unit || (time.key === 'ms' ? 'ms' : '') },
    markerColumns: excludeMarkerMetadata(columns.filter(({ key }) => MARKER.test(key))).map(
      ({ column }) => column,
    ),
    deviceRates: layout?.deviceRates ?? findMuseRates(signals),
  };
}
