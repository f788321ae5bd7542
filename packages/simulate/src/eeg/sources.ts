import type { Position, Random } from '@mi/core';
import { SCENE_SECONDS, type TunnelLabel } from '../tunnel/scenes';
import { CHANNELS, computeDipoleGains, toHeadPosition } from './head';
import type { Trial } from './trials';
import {
  addPulse,
  applyAmplitudeEnvelope,
  applyGainWindow,
  generatePinkNoise,
  generateRhythm,
  SAMPLE_RATE,
} from './waveforms';

/** A generator's time course in microvolts, and its gain at each electrode. */
export interface Source {
  waveform: Float64Array;
  gains: number[];
}

interface Rhythm {
  position: [polarDegrees: number, azimuthDegrees: number];
  /** As a multiple of the subject's alpha frequency. */
  harmonic: number;
  microvolts: number;
  /** The change of log amplitude under each intention, at strength 1. */
  response: Partial<Record<TunnelLabel, number>>;
}

// Preparing a movement weakens the mu and beta rhythms over the opposite hand's area, or the feet's area for
// braking. A hazard raises frontal theta, and anything that needs attention weakens alpha.
const RHYTHMS: Rhythm[] = [
  {
    position: [42, -90],
    harmonic: 1.1,
    microvolts: 7,
    response: { right: -1, left: -0.25, avoidance: -0.3 },
  },
  { position: [42, 90], harmonic: 1.1, microvolts: 7, response: { left: -1, right: -0.25, avoidance: -0.3 } },
  { position: [38, -80], harmonic: 2.1, microvolts: 3.5, response: { right: -0.7, left: -0.2 } },
  { position: [38, 80], harmonic: 2.1, microvolts: 3.5, response: { left: -0.7, right: -0.2 } },
  { position: [5, 180], harmonic: 2.4, microvolts: 3.5, response: { avoidance: -0.8 } },
  { position: [42, 0], harmonic: 0.6, microvolts: 5, response: { avoidance: 0.6, left: 0.15, right: 0.15 } },
  {
    position: [72, 180],
    harmonic: 1,
    microvolts: 11,
    response: { left: -0.4, right: -0.4, avoidance: -0.6 },
  },
];

const BACKGROUND_SOURCE_COUNT = 14;
const CORTEX_RADIUS = 0.62;
const MEAN_SECONDS_BETWEEN_BLINKS = 5;

function scaleGains(gains: number[], factor: number): number[] {
  return gains.map((gain) => gain * factor);
}

/** Models anatomical differences between subjects. */
function jitterPosition(position: Position, random: Random): Position {
  return [
    random.normal(position[0], 0.04),
    random.normal(position[1], 0.04),
    random.normal(position[2], 0.04),
  ];
}

function* generateRhythmSources(sampleCount: number, trials: Trial[], random: Random): Generator<Source> {
  const alphaHz = random.uniform(9, 11);
  const responsiveness = random.uniform(0.7, 1.3);
  for (const { position, harmonic, microvolts, response } of RHYTHMS) {
    const waveform = applyAmplitudeEnvelope(
      generateRhythm(sampleCount, harmonic * alphaHz, random),
      0.2,
      random,
    );
    for (const { onset, latency, intention, strength } of trials) {
      const change = responsiveness * strength * (response[intention] ?? 0);
      applyGainWindow(waveform, onset + latency, onset + SCENE_SECONDS + 0.25, Math.exp(change));
    }
    const gains = computeDipoleGains(jitterPosition(toHeadPosition(...position, CORTEX_RADIUS), random));
    yield { waveform, gains: scaleGains(gains, microvolts * random.uniform(0.8, 1.2)) };
  }
}

function generateBackgroundSource(sampleCount: number, random: Random): Source {
  const position = toHeadPosition(
    random.uniform(0, 100),
    random.uniform(-180, 180),
    random.uniform(0.3, CORTEX_RADIUS),
  );
  const gains = computeDipoleGains(position, [random.normal(), random.normal(), random.normal()]);
  return {
    waveform: applyAmplitudeEnvelope(generatePinkNoise(sampleCount, random), 0.3, random),
    gains: scaleGains(gains, 8),
  };
}

/** Generates the P100 and N170 visual evoked potentials at each trial's onset. */
function generateVisualResponse(sampleCount: number, trials: Trial[]): Source {
  const waveform = new Float64Array(sampleCount);
  for (const { onset, scene } of trials) {
    addPulse(waveform, onset + 0.06, 0.08, 10 * scene.lamp);
    addPulse(waveform, onset + 0.12, 0.1, -12 * scene.lamp);
  }
  return { waveform, gains: computeDipoleGains(toHeadPosition(88, 180, CORTEX_RADIUS)) };
}

function generateBlinks(sampleCount: number, random: Random): Source {
  const waveform = new Float64Array(sampleCount);
  const sampleInterval = () => 0.5 - MEAN_SECONDS_BETWEEN_BLINKS * Math.log(1 - random.uniform());
  for (let time = sampleInterval(); time < sampleCount / SAMPLE_RATE; time += sampleInterval()) {
    addPulse(waveform, time, random.uniform(0.25, 0.4), random.uniform(110, 220));
  }
  return { waveform, gains: computeDipoleGains(toHeadPosition(112, 0, 0.6), [0, 1, 0.6]) };
}

function generateLineNoise(sampleCount: number, mainsHz: number, random: Random): Source {
  const waveform = new Float64Array(sampleCount).map((_, index) =>
    Math.sin((2 * Math.PI * mainsHz * index) / SAMPLE_RATE),
  );
  return { waveform, gains: CHANNELS.map(() => random.uniform(2, 12)) };
}

/** Yields one subject's sources one at a time, to bound memory. */
export function* generateSources(
  sampleCount: number,
  trials: Trial[],
  mainsHz: number,
  random: Random,
): Generator<Source> {
  yield* generateRhythmSources(sampleCount, trials, random);
  for (let index = 0; index < BACKGROUND_SOURCE_COUNT; index++)
    yield generateBackgroundSource(sampleCount, random);
  yield generateVisualResponse(sampleCount, trials);
  yield generateBlinks(sampleCount, random);
  yield generateLineNoise(sampleCount, mainsHz, random);
}
