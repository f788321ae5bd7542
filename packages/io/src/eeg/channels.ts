import { type ChannelType, describeValue, getChannelTypes, type Position } from '@mi/core';
import type { FileContext } from '../file/context';
import { normalizeName } from '../text/names';

/** A channel as a file declares it. */
export interface DeclaredChannel {
  name: string;
  /** Blank if the file declares none. */
  unit: string;
  /** In the file's own vocabulary, such as `EOG` or `MISC`. */
  type?: string;
  position?: Position | null;
}

export interface Channel {
  name: string;
  unit: string;
  type: ChannelType;
  position: Position | null;
  /** The factor from the file's unit to `unit`. */
  scale: number;
  /** Whether this is an electrode without a declared unit, which is read as microvolts. */
  isUnitAssumed: boolean;
}

const MICROVOLTS_PER_UNIT: [RegExp, number][] = [
  // Micro is the only prefix that is not ASCII, so it is the one that writers garble: "?V", ".V", "ƒÊV".
  [/^((u|[^a-z\d\s]{1,3})v|microvolts?)$/i, 1],
  [/^(mv|millivolts?)$/i, 1e3],
  [/^(v|volts?)$/i, 1e6],
  [/^(nv|nanovolts?)$/i, 1e-3],
];

/** Returns the number of microvolts in one `unit`, or undefined if it is not a voltage. */
export function getMicrovoltsPerUnit(unit: string): number | undefined {
  return MICROVOLTS_PER_UNIT.find(([pattern]) => pattern.test(unit))?.[1];
}

const SENSOR_NAME =
  /^(resp|temp|s[ap]o2|gsr|eda|erg\d|ple?th?|ppg|acc|gyro|magn|batt|misc|other|dig )|\baux/i;
/** Counters, clocks and quality indices that headsets store as channels. */
const DEVICE_STATE_NAME =
  /^(counter|interpolated|sequence|packet|sample.?(index|count)|time.?stamp|(or_)?time_|(raw_?)?[ce]q([_. ]|$)|quality|imp(edance)?([_. ]|$)|validation|flags?$|rssi)/i;
/** The 10-20 and 10-10 systems, and numbered EEG channels. */
const ELECTRODE_NAME =
  /^((eeg|raw)[-_. ]?)?(fp|af|f|ft|fc|t|c|tp|cp|p|po|o|i|a|m)(\d\d?h?|z)\b|^e[ex]g[-_. ]?(ch(an(nel)?)?)?[-_. ]?\d+$/i;

/** Returns whether `name` is a standard electrode name, such as `Cz`, `EEG.AF3` or `EEG-ch1`. */
export function isElectrodeName(name: string): boolean {
  return ELECTRODE_NAME.test(name);
}

function inferType({ name, unit, type = '' }: DeclaredChannel): ChannelType {
  const [declaredType, typeFromName] = getChannelTypes({ channels: [type, name] });
  if (declaredType !== 'eeg') return declaredType;
  if (typeFromName !== 'eeg') return typeFromName;
  const isVoltage = unit === '' || getMicrovoltsPerUnit(unit) !== undefined;
  const isAuxiliary = SENSOR_NAME.test(name) || SENSOR_NAME.test(type) || DEVICE_STATE_NAME.test(name);
  return isVoltage && !isAuxiliary ? 'eeg' : 'other';
}

/** Returns `channel` with `unit` if it is an electrode: its own unit is blank or a possibly garbled voltage. */
function overrideUnit(channel: DeclaredChannel, unit: string): DeclaredChannel {
  const mayBeVoltage = /^$|v(olts?)?$/i.test(channel.unit) || isElectrodeName(channel.name);
  const overridden = { ...channel, unit };
  return mayBeVoltage && !['status', 'other'].includes(inferType(overridden)) ? overridden : channel;
}

/**
 * Infers each channel's type and its scale to microvolts, and numbers duplicate names as MNE does: `Cz-0`, `Cz-1`.
 *
 * @param electrodeUnit Replaces the declared unit of every electrode.
 */
export function describeChannels(declared: readonly DeclaredChannel[], electrodeUnit?: string): Channel[] {
  const channelsByName = Map.groupBy(declared, ({ name }) => name);
  const nextSuffixes = new Map<string, number>();
  const getUniqueName = (name: string): string => {
    if (channelsByName.get(name)?.length === 1) return name;
    let suffix = nextSuffixes.get(name) ?? 0;
    while (channelsByName.has(`${name}-${suffix}`)) suffix++;
    nextSuffixes.set(name, suffix + 1);
    return `${name}-${suffix}`;
  };
  return declared.map((original) => {
    const channel = electrodeUnit ? overrideUnit(original, electrodeUnit) : original;
    const type = inferType(channel);
    const isUnitAssumed = channel.unit === '' && type !== 'status' && type !== 'other';
    const scale = type === 'status' ? undefined : getMicrovoltsPerUnit(isUnitAssumed ? 'uV' : channel.unit);
    return {
      name: getUniqueName(channel.name),
      unit: type === 'status' ? '' : scale ? 'uV' : channel.unit,
      type,
      position: channel.position ?? null,
      scale: scale ?? 1,
      isUnitAssumed,
    };
  });
}

/** Returns the index of each of `requestedNames`. Without an exact match, case and trailing dots are ignored. */
export function findChannelIndices(
  context: FileContext,
  channels: readonly Channel[],
  requestedNames: readonly string[],
): number[] {
  const getKey = (name: string) => normalizeName(name).replace(/\.+$/, '');
  const names = channels.map(({ name }) => name);
  const keys = names.map(getKey);
  const indices = requestedNames.map((name) => {
    if (names.includes(name)) return names.indexOf(name);
    const index = keys.indexOf(getKey(name));
    if (index >= 0 && index === keys.lastIndexOf(getKey(name))) return index;
    const reason = index < 0 ? 'no channel is named' : 'several channels match';
    const message = `${reason} ${describeValue(name)}; the channels are ${names.join(', ')}`;
    throw context.createError(message, 'INVALID_OPTION');
  });
  if (indices.length === 0) throw context.createError('channels must not be empty', 'INVALID_OPTION');
  if (new Set(indices).size === indices.length) return indices;
  const [duplicateIndex] = indices.filter((index, row) => indices.indexOf(index) < row);
  throw context.createError(
    `channels lists ${describeValue(names[duplicateIndex])} more than once`,
    'INVALID_OPTION',
  );
}

/** Normalizes a position to a unit vector. Returns null if it is unknown or at the origin. */
export function toUnitVector(x: number, y: number, z: number): Position | null {
  const length = Math.hypot(x, y, z);
  return length > 0 && Number.isFinite(length) ? [x / length, y / length, z / length] : null;
}
