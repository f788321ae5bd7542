// The parameters of a fitted cleaning, and its spatial steps.

import {
  type ChannelInfo,
  MiError,
  type Recording,
  Rule,
  readFields,
  rowsOf,
  rule,
  toNdArray,
} from '@mi/core';
import { Asr, type SavedAsr } from '../asr/asr';
import { type BadChannel, interpolateChannels } from '../channels/bad';
import { averageReference } from '../channels/reference';
import type { LinearMap } from '../engine/mix';
import { Ica, type SavedIca } from '../ica/ica';

/** The parameters and fitted models of a cleaning, which suffice to repeat it. */
export interface Cleaning {
  /** The notched frequency, if any. */
  mainsHz?: number;
  lowHz: number;
  highHz: number;
  method: 'fir' | 'iir';
  reference: 'average' | 'original';
  /** A bad channel without a position cannot be interpolated, and stays in the recording. */
  badChannels: (BadChannel & { interpolated: boolean })[];
  ica?: Ica;
  /** The indices of the removed ICA components. */
  removed: readonly number[];
  /** The artifact subspace reconstruction, which is applied after ICA. */
  asr?: Asr;
}

/** A {@link Cleaning} after `JSON.stringify` and `JSON.parse`. */
export type SavedCleaning = Omit<Cleaning, 'ica' | 'asr'> & { ica?: SavedIca; asr?: SavedAsr };

/** The steps of a {@link Cleaning} that mix channels linearly. */
export type SpatialCleaning = Pick<Cleaning, 'reference' | 'badChannels' | 'ica' | 'removed'>;

/** Returns the rule that validates a {@link Cleaning} or restores a {@link SavedCleaning}. Other fields are ignored. */
export function createCleaningRule(): Rule<Cleaning> {
  const rules = {
    mainsHz: rule.number({ above: 0 }).optional(),
    lowHz: rule.number({ min: 0 }),
    highHz: rule.number({ above: 0 }),
    method: rule.oneOf(['fir', 'iir']),
    reference: rule.oneOf(['average', 'original']),
    badChannels: rule.array(
      rule.object({
        channel: rule.string(),
        kind: rule.oneOf(['flat', 'loud', 'uncorrelated']),
        reason: rule.string(),
        interpolated: rule.boolean(),
      }),
    ),
    ica: new Rule((value) => (value instanceof Ica ? value : Ica.fromJSON(value))).optional(),
    asr: new Rule((value) => (value instanceof Asr ? value : Asr.fromJSON(value))).optional(),
    removed: rule.array(rule.integer({ min: 0 })),
  };
  return new Rule((value, context) => {
    const fields = rule.record().read(value, context);
    const knownFields = Object.fromEntries(Object.keys(rules).map((key) => [key, fields[key] ?? undefined]));
    const cleaning = readFields(knownFields, rules, context, `${context.name}.`);
    if (cleaning.ica || cleaning.removed.length === 0) return cleaning;
    throw new MiError(
      context.code,
      context.functionName,
      `${context.name}.removed lists components, but ${context.name}.ica is missing`,
    );
  });
}

function interpolateBadChannels(
  recording: Recording,
  { badChannels }: Pick<Cleaning, 'badChannels'>,
): Recording {
  const names = badChannels.filter(({ interpolated }) => interpolated).map(({ channel }) => channel);
  return names.length > 0 ? interpolateChannels(recording, names) : recording;
}

/** Re-references `recording` without its bad channels, and interpolates them. */
export function applyReference(
  recording: Recording,
  cleaning: Pick<Cleaning, 'reference' | 'badChannels'>,
): Recording {
  const exclude = cleaning.badChannels.map(({ channel }) => channel);
  return interpolateBadChannels(
    cleaning.reference === 'average' ? averageReference(recording, { exclude }) : recording,
    cleaning,
  );
}

/** Removes the chosen ICA components, if there is a decomposition, and interpolates the bad channels again. */
export function removeComponents(recording: Recording, cleaning: SpatialCleaning): Recording {
  return cleaning.ica
    ? interpolateBadChannels(cleaning.ica.remove(recording, cleaning.removed), cleaning)
    : recording;
}

/** Returns the one affine map that equals all spatial steps, from their response to unit impulses and to zero. */
export function composeSpatialMap(info: ChannelInfo, cleaning: SpatialCleaning): LinearMap {
  const channelCount = info.channels.length;
  const impulses = toNdArray(new Float64Array(channelCount * (channelCount + 1)), [
    channelCount,
    channelCount + 1,
  ]);
  for (let channel = 0; channel < channelCount; channel++) impulses.set(channel, channel, 1);
  const responses = rowsOf(
    removeComponents(applyReference({ ...info, data: impulses, events: [] }, cleaning), cleaning).data,
  );
  return {
    matrix: responses.flatMap((row) =>
      Array.from(row.subarray(0, channelCount), (value) => value - row[channelCount]),
    ),
    offsets: responses.map((row) => row[channelCount]),
  };
}
