import type { Random } from '@mi/core';

export const SAMPLE_RATE = 256;

/** White noise of variance 1. Filtering makes it Gaussian, so a cheaper uniform sample is sufficient. */
const sampleWhiteNoise = (random: Random) => random.uniform(-Math.sqrt(3), Math.sqrt(3));

/** Noise with a 1/f spectrum and variance near 1: a sum of one-pole low-pass filters with cutoffs two octaves apart. */
export function generatePinkNoise(sampleCount: number, random: Random): Float64Array {
  const cornerFrequencies = [0.25, 1, 4, 16, 64];
  const decays = cornerFrequencies.map((frequencyHz) => Math.exp((-2 * Math.PI * frequencyHz) / SAMPLE_RATE));
  const gains = decays.map((decay) => Math.sqrt(1 - decay ** 2) / 4);
  const states = new Float64Array(cornerFrequencies.length);
  const waveform = new Float64Array(sampleCount);
  for (let index = 0; index < sampleCount; index++) {
    const input = sampleWhiteNoise(random);
    for (let pole = 0; pole < states.length; pole++) {
      states[pole] = decays[pole] * states[pole] + gains[pole] * input;
      waveform[index] += states[pole];
    }
  }
  return waveform;
}

/** A noise-driven resonance at `frequencyHz`, 2 Hz wide, with variance 1. */
export function generateRhythm(sampleCount: number, frequencyHz: number, random: Random): Float64Array {
  const radius = Math.exp((-2 * Math.PI) / SAMPLE_RATE);
  const firstCoefficient = 2 * radius * Math.cos((2 * Math.PI * frequencyHz) / SAMPLE_RATE);
  const secondCoefficient = -(radius ** 2);
  const gain = Math.sqrt(
    ((1 + secondCoefficient) * ((1 - secondCoefficient) ** 2 - firstCoefficient ** 2)) /
      (1 - secondCoefficient),
  );
  const waveform = new Float64Array(sampleCount);
  for (let index = 2; index < sampleCount; index++) {
    waveform[index] =
      firstCoefficient * waveform[index - 1] +
      secondCoefficient * waveform[index - 2] +
      gain * sampleWhiteNoise(random);
  }
  return waveform;
}

/**
 * Scales `waveform` in place by a lognormal amplitude, which is drawn once per second and interpolated linearly.
 *
 * @param logDeviation The standard deviation of the amplitude's logarithm.
 */
export function applyAmplitudeEnvelope(
  waveform: Float64Array,
  logDeviation: number,
  random: Random,
): Float64Array {
  let amplitude = 1;
  for (let start = 0; start < waveform.length; start += SAMPLE_RATE) {
    const step = (Math.exp(random.normal(0, logDeviation)) - amplitude) / SAMPLE_RATE;
    for (let index = start; index < Math.min(start + SAMPLE_RATE, waveform.length); index++) {
      amplitude += step;
      waveform[index] *= amplitude;
    }
  }
  return waveform;
}

/** Adds a raised-cosine pulse that starts at `onset` and lasts `duration` seconds. */
export function addPulse(waveform: Float64Array, onset: number, duration: number, amplitude: number): void {
  const start = Math.round(onset * SAMPLE_RATE);
  const sampleCount = Math.round(duration * SAMPLE_RATE);
  for (let index = 0; index < Math.min(sampleCount, waveform.length - start); index++) {
    waveform[start + index] += amplitude * Math.sin((Math.PI * index) / sampleCount) ** 2;
  }
}

/** Scales `waveform` by `factor` from `start` to `end` seconds, with linear ramps of 0.25 s. */
export function applyGainWindow(waveform: Float64Array, start: number, end: number, factor: number): void {
  const endIndex = Math.min(end * SAMPLE_RATE, waveform.length);
  for (let index = Math.ceil(start * SAMPLE_RATE); index < endIndex; index++) {
    const time = index / SAMPLE_RATE;
    waveform[index] *= 1 + (factor - 1) * Math.min(1, 4 * (time - start), 4 * (end - time));
  }
}
