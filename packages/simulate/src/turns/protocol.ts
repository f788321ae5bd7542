import { childSeed, createSeedRule, Random, range, readOptions, rule } from '@mi/core';
import { DRIVERS, type Driver, type Motion } from './driver';
import {
  createMotion,
  createSampleRateRule,
  driveLeg,
  type Run,
  recordDrive,
  type SimulatedDrive,
} from './route';

/** Options of {@link simulateTurns}. */
export interface SimulateTurnsOptions {
  /** The number of turns over all drives, in the proportions of the paper's Table 2. Default 374, its total. */
  turns?: number;
  /** The number of drives that the turns are divided among. Drive i has driver i mod 3. Default 12, or one for each turn if that is fewer. */
  drives?: number;
  /** Default 10 Hz. */
  sampleRate?: number;
  seed?: number;
}

/** The speed and the label of one run. */
interface RunCondition {
  kilometersPerHour: number;
  label: string;
}

const SPEEDS_KM_PER_HOUR = [20, 30, 40];
const RADII_METERS = [15, 30, 45];
/** The paper's Table 2: runs at each of the speeds. */
const RUN_COUNTS = { sharp: [65, 65, 50], normal: [70, 70, 54], straight: [30, 21, 21] };
const PAPER_TURN_COUNT = 374;
/** The fraction of turns that are taken while accelerating or braking. */
const ACCELERATING_FRACTION = 0.2;

/** Creates one condition per run of Table 2, scaled to `turnCount` turns. Rounding running totals keeps the sum exact. */
function createRunConditions(turnCount: number): RunCondition[] {
  let total = 0;
  const getScaledTotal = () => Math.round((total * turnCount) / PAPER_TURN_COUNT);
  return Object.entries(RUN_COUNTS).flatMap(([label, counts]) =>
    counts.flatMap((count, index) => {
      const previousCount = getScaledTotal();
      total += count;
      return range(getScaledTotal() - previousCount).map(() => ({
        kilometersPerHour: SPEEDS_KM_PER_HOUR[index],
        label,
      }));
    }),
  );
}

// Rejection sampling: the label does not influence the motion, so runs are repeated until one has the condition's label.
function simulateMatchingRun(
  initialMotion: Motion,
  condition: RunCondition,
  driver: Driver,
  sampleRate: number,
  random: Random,
): Run {
  for (;;) {
    const side = random.integer(2) === 0 ? 1 : -1;
    const leg = {
      speed: condition.kilometersPerHour / 3.6 + random.normal(0, 0.2),
      approach: random.uniform(3, 5),
      radius:
        condition.label === 'straight' ? undefined : side * RADII_METERS[random.integer(RADII_METERS.length)],
      angle: random.uniform(60, 100),
      steerTime: undefined,
      acceleration: random.uniform() < ACCELERATING_FRACTION ? random.uniform(-0.25, 0.15) : 0,
    };
    const run = driveLeg(initialMotion, leg, driver, sampleRate, random);
    if ((run.turn?.label ?? 'straight') === condition.label) return run;
  }
}

/**
 * Simulates the turning paper's test-track protocol: radii of 15, 30 and 45 m at 20, 30 and 40 km/h, by three
 * drivers, with all six signals. Turns are labeled `'normal'` or `'sharp'`, and the two overlap.
 * A turn lasts while the steering wheel is over 5 degrees from center. A fifth of the runs accelerate or brake.
 *
 * @returns One labeled log per drive.
 * @throws `INVALID_OPTION` if `drives` exceeds `turns`.
 */
export function simulateTurns(options?: SimulateTurnsOptions): SimulatedDrive[] {
  const functionName = 'simulateTurns';
  const {
    turns: turnCount,
    sampleRate,
    seed,
    ...otherOptions
  } = readOptions(functionName, options, {
    turns: rule.integer({ min: 1, max: 100_000 }).default(PAPER_TURN_COUNT),
    drives: rule.integer({ min: 1 }).optional(),
    sampleRate: createSampleRateRule(),
    seed: createSeedRule(),
  });
  const driveCount = otherOptions.drives ?? Math.min(12, turnCount);
  readOptions(functionName, { drives: driveCount }, { drives: rule.integer({ max: turnCount }) });
  const conditions = createRunConditions(turnCount);
  return range(driveCount).map((drive) => {
    const random = new Random(childSeed(seed, 'drive', drive));
    const driver = drive % DRIVERS.length;
    const runs: Run[] = [];
    for (const condition of random.toShuffled(
      conditions.filter((_, index) => index % driveCount === drive),
    )) {
      const initialMotion = runs.at(-1)?.motion ?? createMotion(condition.kilometersPerHour / 3.6);
      runs.push(simulateMatchingRun(initialMotion, condition, DRIVERS[driver], sampleRate, random));
    }
    return recordDrive(runs, driver, sampleRate, random);
  });
}
