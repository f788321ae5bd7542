// Temperature scaling of TCN_CNN (Guo et al. 2017), on its held-out probabilities.
import { softmax } from '@mi/core';
import { fitTemperature } from '@mi/eval';
import type { NetworkSettings } from './model';

type Calibration = Pick<NetworkSettings, 'temperature' | 'smoothing'>;

const toLogits = (probabilities: ArrayLike<number>) =>
  Array.from(probabilities, (probability) => Math.log(Math.max(probability, 1e-30)));

/** Fits the calibration to [trialCount][classCount] held-out probabilities. */
export function fitNetworkCalibration(
  probabilities: ArrayLike<number>[],
  classIndices: number[],
): Calibration {
  // Laplace's rule of succession, as in EegDecoder.
  const smoothing = 2 / (classIndices.length + 2);
  return {
    temperature: fitTemperature(probabilities.map(toLogits), classIndices, { labelSmoothing: smoothing })
      .temperature,
    smoothing,
  };
}

/** Calibrates the probabilities of one trial. */
export function calibrateProbabilities(
  probabilities: ArrayLike<number>,
  { temperature, smoothing }: Calibration,
): number[] {
  return Array.from(
    softmax(toLogits(probabilities), temperature),
    (probability) => (1 - smoothing) * probability + smoothing / probabilities.length,
  );
}
