import { childSeed, clamp, createSeedRule, Random, readOptions, rule } from '@mi/core';

/** The maneuvers that a tunnel scene can require. */
export const TUNNEL_LABELS = ['left', 'right', 'normal', 'avoidance'] as const;
export type TunnelLabel = (typeof TUNNEL_LABELS)[number];

/** Seconds from the start of a scene to the start of its maneuver. */
export const SCENE_SECONDS = 4;

/** What lies ahead of the vehicle. Lengths are meters, and left is positive. */
export interface Road {
  /** Degrees by which the tunnel turns. */
  bend: number;
  /** From the tunnel's center line to the near edge of the obstacle, if there is one. */
  clearance?: number;
}

/** A segment of simulated mine tunnel, and the drive through it. */
export interface TunnelScene extends Road {
  id: string;
  /** The maneuver that the road requires. */
  label: TunnelLabel;
  /** How clearly the clip shows the label, from 0 to 1. */
  clarity: number;
  speed: number;
  halfWidth: number;
  /** The headlamps' brightness, 1 when new. */
  lamp: number;
  /** The fraction of light that dust absorbs per meter. */
  dust: number;
  obstacleSide: 1 | -1;
  /** Seeds the rock's texture, the vehicle's sway and the camera's noise. */
  seed: number;
}

/** Options of {@link simulateScenes}. */
export interface SceneOptions {
  /** The default is 156, as in the paper. Labels cycle, so class sizes differ by at most 1. */
  count?: number;
  seed?: number;
}

/** The minimum absolute `bend`, in degrees, that is labeled a turn. */
const MIN_TURN_DEGREES = 25;
/** Half the vehicle's width plus a margin, in meters. A smaller `clearance` requires avoidance. */
const MIN_CLEARANCE = 1;
/** The distance from which a driver judges the road. */
const SIGHT_METERS = 8;

/** The labeling rule: avoid an obstacle in the lane, and otherwise follow the tunnel. */
export function classifyRoad({ bend, clearance = Infinity }: Road): TunnelLabel {
  if (clearance < MIN_CLEARANCE) return 'avoidance';
  if (Math.abs(bend) < MIN_TURN_DEGREES) return 'normal';
  return bend > 0 ? 'left' : 'right';
}

/** The normalized distance to the nearest threshold of the labeling rule, from 0 to 1. */
function computeDecisionMargin({ bend, clearance = Infinity }: Road): number {
  const obstacleMargin = Math.abs(clearance - MIN_CLEARANCE) / 0.8;
  const bendMargin =
    clearance < MIN_CLEARANCE ? 1 : Math.abs(Math.abs(bend) - MIN_TURN_DEGREES) / MIN_TURN_DEGREES;
  return Math.min(obstacleMargin, bendMargin, 1);
}

function sampleScene(random: Random): Omit<TunnelScene, 'id'> {
  const road: Road = { bend: clamp(random.normal(0, 42), -90, 90) };
  if (random.uniform() < 0.45) road.clearance = random.uniform(-0.4, 1.6);
  const lamp = random.uniform(0.3, 1);
  const dust = random.uniform(0.01, 0.1);
  const visibility = Math.sqrt(lamp * Math.exp(-dust * SIGHT_METERS));
  return {
    ...road,
    label: classifyRoad(road),
    clarity: visibility * (0.4 + 0.6 * computeDecisionMargin(road)),
    speed: random.uniform(2, 3.5),
    halfWidth: random.uniform(2, 2.7),
    lamp,
    dust,
    obstacleSide: random.uniform() < 0.5 ? 1 : -1,
    seed: random.integer(2 ** 31),
  };
}

/**
 * Simulates tunnel scenes. Roads are drawn without regard to any label and labeled by the driver's rule
 * afterwards, so scenes near a labeling threshold look similar but have different labels.
 *
 * @returns `count` scenes with balanced labels. A longer list with the same seed starts with the shorter one.
 */
export function simulateScenes(options?: SceneOptions): TunnelScene[] {
  const { count, seed } = readOptions('simulateScenes', options, {
    count: rule.integer({ min: 1, max: 100_000 }).default(156),
    seed: createSeedRule(),
  });
  return Array.from({ length: count }, (_, index) => {
    const random = new Random(childSeed(seed, 'scene', index));
    let scene = sampleScene(random);
    while (scene.label !== TUNNEL_LABELS[index % TUNNEL_LABELS.length]) scene = sampleScene(random);
    return { id: `clip-${String(index + 1).padStart(3, '0')}`, ...scene };
  });
}

/** Creates the rule that validates a scene, which the caller may have edited. */
export function createSceneRule() {
  return rule.object({
    id: rule.string(),
    label: rule.oneOf(TUNNEL_LABELS),
    clarity: rule.number({ min: 0, max: 1 }),
    bend: rule.number({ min: -90, max: 90 }),
    clearance: rule.number().optional(),
    speed: rule.number({ min: 0, max: 20 }),
    halfWidth: rule.number({ min: 1 }),
    lamp: rule.number({ min: 0 }),
    dust: rule.number({ min: 0 }),
    obstacleSide: rule.oneOf([1, -1]),
    seed: createSeedRule(),
  });
}
