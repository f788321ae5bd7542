import { type ChannelInfo, describeValue, MiError } from '@mi/core';

/** Returns the key that spellings of one channel share: `Fc5.`, `FC5` and `EEG FC5-Ref` all give `fc5`. */
export function normalizeChannelName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/^eeg[ _-]+|-(ref|le|avg)$|\.+$/g, '');
}

/**
 * Finds channels by exact name, or else by normalized name.
 *
 * @param channels The available names.
 * @param requestedNames The names to find.
 * @returns The index in `channels` of each requested name.
 * @throws `INVALID_INPUT` for no match; `AMBIGUOUS_INPUT` for several.
 */
export function findChannels(
  functionName: string,
  channels: readonly string[],
  requestedNames: readonly string[],
): number[] {
  if (
    channels.length === requestedNames.length &&
    requestedNames.every((name, index) => name === channels[index])
  )
    return [...channels.keys()];
  const keys = channels.map(normalizeChannelName);
  return requestedNames.map((name) => {
    const [candidates, key] = channels.includes(name) ? [channels, name] : [keys, normalizeChannelName(name)];
    const index = candidates.indexOf(key);
    if (index >= 0 && index === candidates.lastIndexOf(key)) return index;
    const message = `${index < 0 ? 'no' : 'more than one'} channel is named ${describeValue(name)}; the channels are ${channels.join(', ')}`;
    throw new MiError(index < 0 ? 'INVALID_INPUT' : 'AMBIGUOUS_INPUT', functionName, message);
  });
}

/** Returns the channel fields for the channels at `indices`. */
export function selectChannelInfo(
  { sampleRate, channels, types, units, positions }: ChannelInfo,
  indices: readonly number[],
): ChannelInfo {
  const selectItems = <Item>(items: Item[]) => indices.map((index) => items[index]);
  return {
    sampleRate,
    channels: selectItems(channels),
    ...(types && { types: selectItems(types) }),
    ...(units && { units: selectItems(units) }),
    ...(positions && { positions: selectItems(positions) }),
  };
}

// Rates derived from a file's record duration can differ in the last digits.
const RATE_TOLERANCE = 1e-9;

/** Throws `INVALID_INPUT`, naming both sample rates in hertz, if they differ. */
export function checkSameRate(functionName: string, expected: number, actual: number): void {
  if (Math.abs(actual - expected) <= RATE_TOLERANCE * expected) return;
  const message = `data at ${actual} Hz cannot be used with data at ${expected} Hz; resample one of them first`;
  throw new MiError('INVALID_INPUT', functionName, message);
}
