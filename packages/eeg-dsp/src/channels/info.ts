import { type ChannelInfo, type ChannelType, getChannelTypes, MiError, type Position, rule } from '@mi/core';

const CHANNEL_TYPES: ChannelType[] = ['eeg', 'eog', 'ecg', 'emg', 'status', 'other'];

/**
 * Validates and copies the fields of `input` that describe its channels.
 *
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH`.
 */
export function readChannelInfo(functionName: string, input: unknown): ChannelInfo {
  const fields = rule
    .predicate<ChannelInfo>(
      'an object with channels',
      (value) => typeof value === 'object' && value !== null && 'channels' in value,
    )
    .check(functionName, 'the input', input);
  const positionRule = rule.predicate<Position | null>(
    'null or [x, y, z]',
    (value) =>
      value === null ||
      (Array.isArray(value) &&
        value.length === 3 &&
        Math.hypot(...value) > 0 &&
        value.every(Number.isFinite)),
  );
  const info: ChannelInfo = {
    sampleRate: rule.number({ above: 0 }).check(functionName, 'sampleRate', fields.sampleRate),
    channels: rule.array(rule.string()).check(functionName, 'channels', fields.channels),
    ...(fields.types && {
      types: rule.array(rule.oneOf(CHANNEL_TYPES)).check(functionName, 'types', fields.types),
    }),
    ...(fields.units && { units: rule.array(rule.string()).check(functionName, 'units', fields.units) }),
    ...(fields.positions && {
      positions: rule.array(positionRule).check(functionName, 'positions', fields.positions),
    }),
  };
  for (const key of ['types', 'units', 'positions'] as const)
    checkCount(functionName, key, info[key]?.length ?? info.channels.length, info.channels.length, 'channel');
  return info;
}

/** Throws `SHAPE_MISMATCH` unless the list `name` has `expectedCount` entries, one per `itemName`. */
export function checkCount(
  functionName: string,
  name: string,
  actualCount: number,
  expectedCount: number,
  itemName: string,
): void {
  if (actualCount !== expectedCount)
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${name} must have ${expectedCount} entries, one per ${itemName}, got ${actualCount}`,
    );
}

/** Returns the indices of the channels that have one of `types`. */
export function getIndicesOfType(
  info: Pick<ChannelInfo, 'channels' | 'types'>,
  ...types: ChannelType[]
): number[] {
  return getChannelTypes(info).flatMap((type, index) => (types.includes(type) ? [index] : []));
}

/** Returns the indices of the EEG, EOG, ECG and EMG channels, which are those that filters change. */
export function getVoltageIndices(info: ChannelInfo): number[] {
  return getIndicesOfType(info, 'eeg', 'eog', 'ecg', 'emg');
}

/**
 * Returns the indices of the EEG channels.
 *
 * @throws `INSUFFICIENT_DATA` if there are fewer than `minCount`.
 */
export function requireEegIndices(functionName: string, info: ChannelInfo, minCount = 1): number[] {
  const indices = getIndicesOfType(info, 'eeg');
  if (indices.length >= minCount) return indices;
  throw new MiError(
    'INSUFFICIENT_DATA',
    functionName,
    `at least ${minCount} of the channels must be EEG, got ${indices.length}`,
  );
}
