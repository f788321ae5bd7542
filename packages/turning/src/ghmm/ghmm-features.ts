import { MiError } from '@mi/core';
import { type FeatureName, getFeatureIndex } from '../features/features';
import { PAPER_CANDIDATES, selectSignals } from '../features/select-signals';
import { getCommonFeatures, type TurnExample } from '../frames/examples';
import type { PresetSettings } from '../presets';

/** The observation of equation 1, then its substitutes for logs without steering, best first. */
const OBSERVATIONS: FeatureName[][] = [
  ['steeringAngle', 'steeringRate', 'steeringTorque'],
  ['yawRate', 'yawAcceleration', 'lateralAcceleration'],
  ['lateralAcceleration', 'lateralJerk'],
  ['steeringTorque', 'torqueRate'],
];

/** Returns one feature's values in all frames of `turns`. */
export function collectFeatureValues(turns: readonly TurnExample[], name: FeatureName): number[] {
  const column = getFeatureIndex(name);
  const values: number[] = [];
  for (const { frames } of turns) for (const frame of frames) values.push(frame[column]);
  return values;
}

/** Returns the `requested` features, those that PCA selects, or the default ones. Throws `INSUFFICIENT_DATA` if one is absent. */
export function selectObservedFeatures(
  functionName: string,
  turns: readonly TurnExample[],
  { extraObservations }: PresetSettings,
  requested?: readonly FeatureName[] | 'pca',
): FeatureName[] {
  const available = getCommonFeatures(turns);
  const isAvailable = (name: FeatureName) => available.includes(name);
  const createError = (message: string) =>
    new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `${message}, but the turns have only ${available.join(', ')}`,
    );
  if (requested === 'pca') {
    const candidates = PAPER_CANDIDATES.filter(isAvailable).map((name) => [
      name,
      collectFeatureValues(turns, name),
    ]);
    if (candidates.length === 0) throw createError('PCA selects among steering signals');
    return selectSignals<FeatureName>(Object.fromEntries(candidates)).selected;
  }
  const names =
    requested ?? OBSERVATIONS.find(([primary]) => isAvailable(primary))?.filter(isAvailable) ?? [];
  if (names.length === 0 || !names.every(isAvailable))
    throw createError(`the GHMMs must observe ${names.join(', ') || 'a turning signal'}`);
  return [...new Set<FeatureName>([...names, ...(requested ? [] : extraObservations.filter(isAvailable))])];
}
