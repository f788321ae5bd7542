import { describeValue, range } from '@mi/core';
import { type FileContext, formatNames } from '../../file/context';
import { normalizeName } from '../../text/names';
import type { Column } from '../../text/table';
import type { LogSettings } from '../options';
import { type ChannelFilter, getQualifiedName, type LogChannel } from '../source';
import { hasConventionalName, hasNameFragment, type Role } from './names';
import { findUnit, getUnitNames, type Quantity, splitUnit } from './units';

/** Which channels occur in the file and have valid values, as found by a pass over it. */
export interface Availability {
  isPresent: ChannelFilter;
  hasValues: ChannelFilter;
}

const ALL_AVAILABLE: Availability = { isPresent: () => true, hasValues: () => true };

/** Returns how well `channel` matches a requested `name`: 0 is best, and Infinity is no match. */
export function rankNameMatch(channel: LogChannel, name: string, quantity?: Quantity): number {
  const names = [channel.name, getQualifiedName(channel)];
  if (channel.alias) names.push(channel.alias, getQualifiedName({ ...channel, name: channel.alias }));
  if (names.includes(name)) return 0;
  const key = normalizeName(name);
  if (names.some((candidate) => normalizeName(candidate) === key)) return 1;
  // EEG devices add a prefix or pad names with dots: `EEG C3`, `C3..`.
  const removeAffixes = (text: string) => text.replace(/^eeg\.?|\.+$/g, '');
  return removeAffixes(normalizeName(splitUnit(quantity, channel.name).stem)) === removeAffixes(key)
    ? 2
    : Number.POSITIVE_INFINITY;
}

/** Splits `name#2` into the name and the one-based occurrence. */
export function splitOccurrence(column: string): { name: string; occurrence?: number } {
  const match = /^(.*)#([1-9]\d*)$/.exec(column);
  return match ? { name: match[1], occurrence: Number(match[2]) } : { name: column };
}

/** Finds a file's channels by name or role, and their units. */
export class ChannelLookup {
  /** The indices of the channels that occur in the file. */
  readonly indices: number[];

  constructor(
    readonly context: FileContext,
    readonly channels: readonly LogChannel[],
    readonly settings: LogSettings,
    readonly availability = ALL_AVAILABLE,
  ) {
    this.indices = range(channels.length).filter(availability.isPresent);
  }

  /** Returns the quoted name of a channel, for messages. */
  quoteName(index: number): string {
    return describeValue(getQualifiedName(this.channels[index]));
  }

  /** Returns the quoted names of all channels, for messages. */
  listNames(): string {
    return formatNames(this.indices.map((index) => getQualifiedName(this.channels[index])));
  }

  /** Returns the channels that are named like `role`, best first. */
  findByRole(role: Role): number[] {
    const { channels, indices } = this;
    const conventional = indices.filter((index) => hasConventionalName(channels[index], role));
    // Phone apps repeat the GPS time between fixes, so any other clock is better.
    const isGpsTime = (index: number) => +(role === 'time' && /^gps/i.test(channels[index].name));
    const partial = indices.filter(
      (index) => role !== 'segment' && hasNameFragment(channels[index], role) && this.findFactor(role, index),
    );
    return this.#preferWithValues([
      ...new Set([...conventional.sort((a, b) => isGpsTime(a) - isGpsTime(b)), ...partial]),
    ]);
  }

  /** Returns the index of the time or segment column, if there is one. */
  findSpecialColumn(role: 'time' | 'segment'): number | undefined {
    const column = this.settings.columns.get(role) as Column | null | undefined;
    if (column === null) return undefined;
    return column === undefined ? this.findByRole(role)[0] : this.requireColumn(column, 'time');
  }

  /** Returns the index of `column`. Throws `INVALID_FILE` if there is none, `AMBIGUOUS_INPUT` if there are several. */
  requireColumn(column: Column, quantity?: Quantity): number {
    const { channels, indices } = this;
    if (typeof column === 'number' && indices[column] !== undefined) return indices[column];
    const exact = indices.filter((index) => channels[index].name === column);
    if (exact.length === 1) return exact[0];
    const { name, occurrence } = splitOccurrence(String(column));
    const ranks = indices.map((index) => rankNameMatch(channels[index], name, quantity));
    const bestRank = ranks.reduce((best, rank) => Math.min(best, rank), 2);
    const matches = indices.filter((_, position) => ranks[position] === bestRank);
    const candidates = occurrence
      ? matches.slice(occurrence - 1, occurrence)
      : this.#preferWithValues(matches);
    if (candidates.length === 0) {
      throw this.context.createError(`there is no column ${describeValue(column)} among ${this.listNames()}`);
    }
    if (candidates.length === 1 || !this.availability.hasValues(candidates[0])) return candidates[0];
    const choices = this.#getDistinctNames(matches, name).slice(0, 40).map(describeValue).join(' or ');
    const message = `${matches.length} columns are named ${describeValue(name)}; use ${choices}`;
    throw this.context.createError(message, 'AMBIGUOUS_INPUT');
  }

  /** Returns, for each channel, the shortest name that {@link ChannelLookup.requireColumn} resolves to it. */
  getUniqueNames(): Map<number, string> {
    const uniqueNames = new Map<number, string>();
    for (const [name, indices] of Map.groupBy(this.indices, (index) => this.channels[index].name)) {
      const names = indices.length === 1 ? [name] : this.#getDistinctNames(indices, name);
      for (const [position, index] of indices.entries()) uniqueNames.set(index, names[position]);
    }
    return uniqueNames;
  }

  /** Returns the unit that the options or the file declare for a channel. */
  getUnit(quantity: Quantity | undefined, index: number): string | undefined {
    const { name, unit } = this.channels[index];
    return this.settings.units.get(quantity ?? '') ?? (unit || splitUnit(quantity, name).unit);
  }

  /** Returns the factor that converts a channel to the standard unit of `quantity`, if its unit is known. */
  findFactor(quantity: Quantity, index: number): number | undefined {
    return findUnit(quantity, this.getUnit(quantity, index))?.factor;
  }

  /** Like {@link ChannelLookup.findFactor}, but throws `AMBIGUOUS_INPUT` or `INVALID_OPTION` for an unknown unit. */
  requireFactor(quantity: Quantity, index: number): number {
    const factor = this.findFactor(quantity, index);
    if (factor !== undefined) return factor;
    const code = this.settings.units.has(quantity) ? 'INVALID_OPTION' : 'AMBIGUOUS_INPUT';
    throw this.context.createError(this.describeUnknownUnit(quantity, index), code);
  }

  describeUnknownUnit(quantity: Quantity, index: number): string {
    const unit = this.getUnit(quantity, index);
    const reason = unit ? `is in ${describeValue(unit)}, which is not a unit of ${quantity}` : 'has no unit';
    return `${this.quoteName(index)} ${reason}; set units.${quantity} to one of ${getUnitNames(quantity).join(', ')}`;
  }

  #getDistinctNames(indices: number[], name: string): string[] {
    const qualified = indices.map((index) => getQualifiedName(this.channels[index]));
    const isDistinct = new Set(qualified).size === indices.length && !qualified.includes(name);
    return isDistinct ? qualified : indices.map((_, position) => `${name}#${position + 1}`);
  }

  #preferWithValues(indices: number[]): number[] {
    const withValues = indices.filter(this.availability.hasValues);
    return withValues.length > 0 ? withValues : indices;
  }
}
