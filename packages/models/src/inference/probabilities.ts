import { softmax } from '@mi/core';

/** The calibration of a classifier. */
export interface CalibrationSettings {
  temperature: number;
  priors?: readonly number[];
}

/** Returns softmax(logits / temperature + ln priors). */
export function computeProbabilities(
  logits: ArrayLike<number>,
  { temperature, priors }: CalibrationSettings,
): Float64Array {
  if (priors === undefined) return softmax(logits, temperature);
  return softmax(priors.map((prior, index) => logits[index] / temperature + Math.log(prior)));
}
