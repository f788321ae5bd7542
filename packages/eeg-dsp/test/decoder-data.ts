import { Random, type Recording, range } from '@mi/core';
import { generateMatrix, generateNoise, MONTAGE, mixSources, toRecording } from './helpers';

export const SAMPLE_RATE = 100;
export const WINDOW = { labels: ['left', 'right'], start: 0, end: 1 };

/**
 * Generates a trial every 1.5 s, in which source 0 (left) or 1 (right) has `gain` times its amplitude and a 2 Hz sine of
 * amplitude `potential`. Each subject has other channel gains and offsets.
 */
export function generateRun({
  seed = 1,
  subject = 0,
  trialCount = 24,
  gain = 1.6,
  potential = 0,
  channelCount = 8,
} = {}): Recording {
  const random = new Random(seed + 1000 * subject);
  const sources = generateNoise(channelCount, 150 * trialCount + 100, 7 * seed + 1000 * subject);
  const labels = random.toShuffled(range(trialCount).map((trial) => WINDOW.labels[trial % 2]));
  for (const [trial, label] of labels.entries()) {
    const window = sources[WINDOW.labels.indexOf(label)].subarray(150 * trial + 50, 150 * trial + 150);
    window.set(
      window.map((value, sample) => gain * value + potential * Math.sin((2 * Math.PI * sample) / 50)),
    );
  }
  const channelGains = generateNoise(1, channelCount, subject + 50)[0].map(
    (value) => 2 ** (subject + value / 12),
  );
  const mixing = generateMatrix(channelCount).map((row, channel) =>
    row.map((weight, source) => channelGains[channel] * (0.25 * weight + Number(source === channel))),
  );
  const rows = mixSources(mixing, sources).map((row, channel) =>
    row.map((value) => value + 100 * subject * channel),
  );
  const events = labels.map((label, trial) => ({ label, onset: 1.5 * trial + 0.5, duration: 1 }));
  return { ...toRecording(rows, SAMPLE_RATE, MONTAGE.slice(0, channelCount)), events };
}
