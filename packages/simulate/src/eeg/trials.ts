import type { Random } from '@mi/core';
import { classifyRoad, SCENE_SECONDS, type TunnelLabel, type TunnelScene } from '../tunnel/scenes';

/** One presentation of a scene, and the subject's resulting intention. Times are seconds. */
export interface Trial {
  scene: TunnelScene;
  onset: number;
  /** May differ from the scene's label: subjects misjudge unclear clips. */
  intention: TunnelLabel;
  /** From the onset until the intention forms. */
  latency: number;
  /** The strength of the response, from 0 to 1. */
  strength: number;
}

const GRAY_SECONDS = 2;
const PAUSE_SECONDS = 4;
const TRIALS_BETWEEN_PAUSES = 10;

function simulateTrial(scene: TunnelScene, onset: number, random: Random): Trial {
  const uncertainty = 1 - scene.clarity;
  const intention = classifyRoad({
    bend: random.normal(scene.bend, 14 * uncertainty),
    clearance: random.normal(scene.clearance ?? Infinity, 0.35 * uncertainty),
  });
  const latency = random.uniform(0.3, 0.7) + uncertainty;
  return { scene, onset, intention, latency, strength: random.uniform(0.6, 1) * (1 - 0.5 * uncertainty) };
}

/** Returns one subject's trials under the paper's protocol, and the total duration in whole seconds. */
export function simulateTrials(scenes: TunnelScene[], blockCount: number, random: Random) {
  const order = Array.from({ length: blockCount }, () => random.toShuffled(scenes)).flat();
  let time = 0;
  const trials = order.map((scene, trial) => {
    if (trial % TRIALS_BETWEEN_PAUSES === 0) time += PAUSE_SECONDS;
    time += GRAY_SECONDS + SCENE_SECONDS;
    return simulateTrial(scene, time - SCENE_SECONDS, random);
  });
  return { trials, seconds: time + PAUSE_SECONDS };
}
