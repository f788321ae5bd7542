import {
  childSeed,
  createSeedRule,
  MiError,
  Random,
  type Recording,
  readOptions,
  rule,
  toNdArray,
} from '@mi/core';
import { createSceneRule, SCENE_SECONDS, type TunnelScene } from '../tunnel/scenes';
import { CHANNELS } from './head';
import { generateSources, type Source } from './sources';
import { simulateTrials } from './trials';
import { SAMPLE_RATE } from './waveforms';

/** Options of {@link simulateEeg}. */
export interface EegSimulationOptions {
  /** Selects the subject's source positions, rhythm frequencies and perception errors. The default is 0. */
  subject?: number;
  /** How often each scene is shown. The default is 2, as in the paper. */
  blocks?: number;
  /** The frequency of the line noise. The default is 50. */
  mainsHz?: 50 | 60;
  /** The label of each event: the scene's `'id'` (the default) or its `'label'`. */
  eventLabels?: 'id' | 'label';
  seed?: number;
}

/** About nine hours. */
const MAX_TRIALS = 5000;
const AMPLIFIER_NOISE_MICROVOLTS = 2.5;

function addSource(data: Float64Array, { waveform, gains }: Source): void {
  for (const [channel, gain] of gains.entries()) {
    const start = channel * waveform.length;
    for (let index = 0; index < waveform.length; index++) data[start + index] += gain * waveform[index];
  }
}

/**
 * Simulates the EEG of one subject who watches the scenes in random order. A trial is 2 s of gray and 4 s of video, with
 * a pause every ten trials. The reference is the right earlobe.
 *
 * @param scenes From {@link simulateScenes}.
 * @returns 16 channels at 256 Hz in microvolts, with an event at the start of each video.
 * @throws `INSUFFICIENT_DATA` without scenes; `LIMIT_EXCEEDED` above 5,000 trials.
 */
export function simulateEeg(scenes: readonly TunnelScene[], options?: EegSimulationOptions): Recording {
  const functionName = 'simulateEeg';
  const {
    subject,
    blocks: blockCount,
    mainsHz,
    eventLabels,
    seed,
  } = readOptions(functionName, options, {
    subject: rule.integer({ min: 0 }).default(0),
    blocks: rule.integer({ min: 1 }).default(2),
    mainsHz: rule.oneOf([50, 60]).default(50),
    eventLabels: rule.oneOf(['id', 'label']).default('id'),
    seed: createSeedRule(),
  });
  const checkedScenes = rule.array(createSceneRule()).check(functionName, 'scenes', scenes);
  if (checkedScenes.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'scenes must not be empty');
  if (checkedScenes.length * blockCount > MAX_TRIALS) {
    const message = `scenes times blocks must be at most ${MAX_TRIALS}, got ${checkedScenes.length * blockCount}`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }

  const random = new Random(childSeed(seed, 'subject', subject));
  const { trials, seconds } = simulateTrials(checkedScenes, blockCount, random);
  const sampleCount = seconds * SAMPLE_RATE;
  const data = new Float64Array(CHANNELS.length * sampleCount);
  for (let index = 0; index < data.length; index++)
    data[index] = AMPLIFIER_NOISE_MICROVOLTS * random.uniform(-1, 1);
  for (const source of generateSources(sampleCount, trials, mainsHz, random)) addSource(data, source);
  return {
    data: toNdArray(data, [CHANNELS.length, sampleCount]),
    sampleRate: SAMPLE_RATE,
    channels: [...CHANNELS],
    events: trials.map(({ onset, scene }) => ({
      onset,
      duration: SCENE_SECONDS,
      label: scene[eventLabels],
    })),
    simulated: true,
  };
}
