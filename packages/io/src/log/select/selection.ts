// Decides which channels make up each output signal.
import { describeValue, SIGNAL_NAMES, type SignalName } from '@mi/core';
import type { Column } from '../../text/table';
import type { LogSettings } from '../options';
import { type ChannelFilter, getQualifiedName, isSignalName, type LogChannel } from '../source';
import { type ChannelLookup, rankNameMatch, splitOccurrence } from './lookup';
import { findSignChannel, hasConventionalName, hasNameFragment, isSignChannel } from './names';

/** One channel's contribution to a signal. A signal is the sum of its terms. */
export interface Term {
  signal: string;
  channelIndex: number;
  /** The channel's qualified name. */
  name: string;
  unit: string;
  /** The product of the unit conversion and the option `scale`. */
  factor: number;
  /** Larger magnitudes, in the channel's own unit, are physically impossible. */
  maxMagnitude: number;
  /** The channel with this one's sign, and the flag value that means negative. */
  sign?: { channelIndex: number; negativeCode: number };
}

export interface Selection {
  terms: Term[];
  notes: string[];
}

/** Plausibility limits in standard units, far above any real value. Torque has no limit, because it is often uncalibrated. */
const MAX_MAGNITUDES: Partial<Record<SignalName, number>> = {
  steeringAngle: 3600,
  steeringRate: 20_000,
  speed: 350,
  yawRate: 3600,
  lateralAcceleration: 1000,
};

/** Returns the signal names that the options list, or undefined for the default signals. */
export function getRequestedSignals({ signals, columns }: LogSettings): string[] | undefined {
  if (signals) return [...new Set(signals)];
  const names = [...columns.keys()].filter((name) => name !== 'time' && name !== 'segment');
  return names.length > 0 ? names : undefined;
}

const getColumns = ({ columns }: LogSettings, signal: string): Column[] => [columns.get(signal) ?? []].flat();
const toQuantity = (signal: string) => (isSignalName(signal) ? signal : undefined);

/** Returns a filter that accepts every channel that {@link selectSignals} could choose, for decoding before selection. */
export function createCandidateFilter(channels: readonly LogChannel[], settings: LogSettings): ChannelFilter {
  const requested = getRequestedSignals(settings);
  if (!requested && settings.defaultSignals === 'all') return (index) => channels[index].kind === undefined;
  const matchesColumn = (channel: LogChannel, column: Column, signal: string) =>
    typeof column === 'number' ||
    channel.name === column ||
    Number.isFinite(rankNameMatch(channel, splitOccurrence(column).name, toQuantity(signal)));
  const matchesSignal = (channel: LogChannel, signal: string) => {
    const columns = getColumns(settings, signal);
    if (columns.length > 0) return columns.some((column) => matchesColumn(channel, column, signal));
    if (!isSignalName(signal)) return matchesColumn(channel, signal, signal);
    return hasConventionalName(channel, signal) || hasNameFragment(channel, signal);
  };
  return (index) =>
    isSignChannel(channels[index]) ||
    settings.signs.entries().some(([signal, column]) => matchesColumn(channels[index], column, signal)) ||
    (requested ?? SIGNAL_NAMES).some((signal) => matchesSignal(channels[index], signal));
}

function findSign(lookup: ChannelLookup, signal: string, index: number, notes: string[]): Term['sign'] {
  const { channels, settings } = lookup;
  const column = settings.signs.get(signal);
  const isLateral = isSignalName(signal) && signal !== 'speed';
  const detected =
    isLateral && !channels[index].isSigned ? findSignChannel(channels, index, signal) : undefined;
  const channelIndex = column === undefined ? detected : lookup.requireColumn(column);
  if (channelIndex !== undefined) {
    if (channels[channelIndex].group === channels[index].group) {
      return { channelIndex, negativeCode: channels[channelIndex].negativeCode ?? 1 };
    }
    const message = `signs.${signal} must be in the same message as ${lookup.quoteName(index)}, got ${lookup.quoteName(channelIndex)}`;
    throw lookup.context.createError(message, 'INVALID_OPTION');
  }
  if (isLateral && channels[index].isSigned === false && getColumns(settings, signal).length < 2) {
    notes.push(
      `${lookup.quoteName(index)} is unsigned, so ${signal} does not distinguish left from right; set signs.${signal} to its sign signal`,
    );
  }
  return undefined;
}

function createTerm(lookup: ChannelLookup, signal: string, index: number, notes: string[]): Term {
  const { channels, settings } = lookup;
  const quantity = toQuantity(signal);
  // In a SignalLog, a column that is literally named like a standard signal needs no unit.
  const isUnitOptional =
    (settings.defaultSignals === 'all' || settings.signals !== undefined) &&
    channels[index].name === signal &&
    !settings.units.has(signal);
  const convert = isUnitOptional ? lookup.findFactor : lookup.requireFactor;
  const unitFactor = quantity && convert.call(lookup, quantity, index);
  return {
    signal,
    channelIndex: index,
    name: getQualifiedName(channels[index]),
    unit: lookup.getUnit(quantity, index) ?? '',
    factor: (unitFactor ?? 1) * (settings.scale.get(signal) ?? 1),
    maxMagnitude: quantity && unitFactor ? (MAX_MAGNITUDES[quantity] ?? Infinity) / unitFactor : Infinity,
    sign: findSign(lookup, signal, index, notes),
  };
}

/** Returns the channel that is named like `signal`, preferring one with a known unit. */
export function detectChannel(
  lookup: ChannelLookup,
  signal: SignalName,
  notes: string[] = [],
): number | undefined {
  const named = lookup.findByRole(signal);
  const [index, alternative] = named.filter(
    (candidate) => lookup.findFactor(signal, candidate) !== undefined,
  );
  if (index === undefined) return named[0];
  if (alternative !== undefined || !hasConventionalName(lookup.channels[index], signal)) {
    const rejected =
      alternative === undefined ? '' : `, not ${describeValue(lookup.getUniqueNames().get(alternative))}`;
    notes.push(
      `${signal} is read from ${lookup.quoteName(index)}${rejected}; set columns.${signal} to change this`,
    );
  }
  return index;
}

function selectRequestedSignal(lookup: ChannelLookup, signal: string, notes: string[]): Term[] {
  const columns = getColumns(lookup.settings, signal);
  if (columns.length > 0 || !isSignalName(signal)) {
    const indices = (columns.length > 0 ? columns : [signal]).map((column) =>
      lookup.requireColumn(column, toQuantity(signal)),
    );
    return indices.map((index) => createTerm(lookup, signal, index, notes));
  }
  const literal = lookup.indices.filter((index) => lookup.channels[index].name === signal);
  const index = literal.length === 1 ? literal[0] : detectChannel(lookup, signal, notes);
  if (index !== undefined) return [createTerm(lookup, signal, index, notes)];
  throw lookup.context.createError(
    `no column is named like ${signal}; set columns.${signal} to one of ${lookup.listNames()}`,
  );
}

function selectStandardSignal(lookup: ChannelLookup, signal: SignalName, notes: string[]): Term[] {
  const index = detectChannel(lookup, signal, notes);
  if (index === undefined) return [];
  if (lookup.findFactor(signal, index) !== undefined || lookup.settings.units.has(signal)) {
    return [createTerm(lookup, signal, index, notes)];
  }
  notes.push(`${signal} is omitted, because ${lookup.describeUnknownUnit(signal, index)}`);
  return [];
}

function selectAllSignals(lookup: ChannelLookup, notes: string[]): Term[] {
  const names = lookup.getUniqueNames();
  return lookup.indices
    .filter((index) => lookup.channels[index].kind === undefined && lookup.channels[index].name !== '')
    .map((index) => createTerm(lookup, names.get(index) ?? '', index, notes));
}

/**
 * Selects the requested signals or, if none is requested, the default ones. The result may be empty.
 *
 * @throws `INVALID_FILE` for a missing column, `AMBIGUOUS_INPUT` for a duplicate name or an unknown unit.
 */
function selectSignals(lookup: ChannelLookup): Selection {
  const { settings } = lookup;
  const notes: string[] = [];
  const requested = getRequestedSignals(settings);
  if (requested)
    return { terms: requested.flatMap((signal) => selectRequestedSignal(lookup, signal, notes)), notes };
  if (settings.defaultSignals === 'all') return { terms: selectAllSignals(lookup, notes), notes };
  return { terms: SIGNAL_NAMES.flatMap((signal) => selectStandardSignal(lookup, signal, notes)), notes };
}

/** Like {@link selectSignals}, but throws if no signal is selected or an option refers to a signal that is not. */
export function requireSignals(lookup: ChannelLookup): Selection {
  const { context, settings } = lookup;
  const { terms, notes } = selectSignals(lookup);
  for (const option of ['units', 'scale', 'signs'] as const) {
    const signal = settings[option]
      .keys()
      .find((key) => key !== 'time' && !terms.some((term) => term.signal === key));
    // With `signals`, the caller picks a subset of the signals that shared options describe.
    if (signal === undefined || settings.signals) continue;
    throw context.createError(
      `${option}.${signal} has no effect, because that signal is not read; set columns.${signal}`,
    );
  }
  if (terms.length > 0) return { terms, notes };
  if (notes.length > 0) throw context.createError(notes.join('; '), 'AMBIGUOUS_INPUT');
  if (settings.defaultSignals === 'all')
    throw context.createError('no column is numeric', 'INSUFFICIENT_DATA');
  throw context.createError(
    `no column is named like a vehicle signal; set columns to some of ${lookup.listNames()}`,
  );
}

/** Returns `value` with the sign that `flag` encodes, or NaN if it is impossible or its flag is missing. */
export function calibrateValue({ maxMagnitude, sign }: Term, value: number, flag: number): number {
  if (!(Math.abs(value) <= maxMagnitude) || Math.abs(value) === Infinity) return Number.NaN;
  if (!sign || value < 0) return value;
  if (Number.isNaN(flag)) return flag;
  return flag < 0 || flag === sign.negativeCode ? -value : value;
}

/** Returns the warning that `term` has values beyond its `maxMagnitude`, such as `value`. */
export function describeImpossibleValue({ name, unit, signal }: Term, value: number): string {
  return `"${name}" has values that are impossible for ${signal}, such as ${value} ${unit}; they are read as NaN`;
}
