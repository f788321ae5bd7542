import {
  type Checked,
  clamp,
  createSeedRule,
  type LabeledDrive,
  Random,
  readOptions,
  rule,
  SIGNAL_NAMES,
  type SignalName,
  type Turn,
} from '@mi/core';
import { computeSmoothStep, DRIVERS, type Driver, followPath, labelTurn, type Motion } from './driver';
import {
  APPROACH_ACCELERATION,
  computeSignals,
  createVehicle,
  DEGREES_PER_RADIAN,
  MAX_SPEED,
  MAX_STEP_SECONDS,
  MIN_SPEED,
  SENSOR_NOISE,
} from './vehicle';

/** A straight approach, and the bend that follows it. */
export interface RouteLeg {
  /** The speed to reach on the approach, in m/s. */
  speed: number;
  /** Seconds of straight driving before the bend. Default 4. */
  approach?: number;
  /** Meters; positive turns left. Without it the leg is straight. */
  radius?: number;
  /** The change of heading in degrees. Default 90. */
  angle?: number;
  /** Seconds to steer into a turn. By default it is sampled around the driver's typical time. */
  steerTime?: number;
  /** m/s^2, applied for the rest of the leg once `speed` is reached. Default 0. */
  acceleration?: number;
}

/** Options of {@link simulateRoute}. */
export interface RouteOptions {
  /** 0 (a novice), 1 (the default) or 2 (a practiced driver). */
  driver?: number;
  /** Default 10 Hz. */
  sampleRate?: number;
  seed?: number;
}

/** A simulated log with its turns, and the index of its driver. */
export interface SimulatedDrive extends LabeledDrive {
  log: { sampleRate: number; signals: Record<SignalName, Float64Array>; simulated: true };
  driver: number;
}

/** A turn lasts while the wheel is more than this many degrees from center. */
const MIN_TURN_WHEEL_ANGLE = 5;

/** Creates the rule of the `sampleRate` option. */
export const createSampleRateRule = () => rule.number({ min: 1, max: 1000 }).default(10);

const createLegRules = () => ({
  speed: rule.number({ min: MIN_SPEED, max: MAX_SPEED }),
  approach: rule.number({ min: 0, max: 3600 }).default(4),
  radius: rule
    .predicate<number>('from 5 to 1000 m, of either sign', (value) => {
      return typeof value === 'number' && Math.abs(value) >= 5 && Math.abs(value) <= 1000;
    })
    .optional(),
  angle: rule.number({ above: 0, max: 360 }).default(90),
  steerTime: rule.number({ min: 0.3, max: 10 }).optional(),
  acceleration: rule.number({ min: -8, max: 4 }).default(0),
});

export type Leg = Checked<ReturnType<typeof createLegRules>>;

/** One leg as driven: noise-free samples in the order of SIGNAL_NAMES, and the state in which it ended. */
export interface Run {
  samples: number[][];
  motion: Motion;
  turn?: Turn;
}

/** Creates the state of straight driving on the intended path at `speed` m/s. */
export function createMotion(speed: number): Motion {
  return { ...createVehicle(speed), headingError: 0, lateralError: 0, steeringNoise: 0 };
}

/** Drives one leg from `initialMotion`, which is not modified. */
export function driveLeg(
  initialMotion: Motion,
  leg: Leg,
  driver: Driver,
  sampleRate: number,
  random: Random,
): Run {
  const motion = { ...initialMotion };
  const samples: number[][] = [];
  const stepCount = Math.ceil(1 / sampleRate / MAX_STEP_SECONDS);
  const stepSeconds = 1 / sampleRate / stepCount;
  const path = { curvature: 0, curvatureGain: random.normal(1, 0.06) };
  const driveUntil = (
    isDone: (time: number) => boolean,
    getCurvature: (time: number) => number,
    getAcceleration: () => number,
  ) => {
    for (let sample = 0; !isDone(sample / sampleRate); sample++) {
      for (let index = 0; index < stepCount; index++) {
        path.curvature = getCurvature(sample / sampleRate + index * stepSeconds);
        motion.speed = clamp(motion.speed + stepSeconds * getAcceleration(), MIN_SPEED, MAX_SPEED);
        followPath(motion, driver, path, stepSeconds, random);
      }
      samples.push(computeSignals(motion));
    }
  };
  const getZeroCurvature = () => 0;
  const getAcceleration = () => leg.acceleration;
  const getApproachAcceleration = () =>
    clamp((leg.speed - motion.speed) / stepSeconds, -APPROACH_ACCELERATION, APPROACH_ACCELERATION);
  driveUntil(() => Math.abs(motion.speed - leg.speed) < 0.01, getZeroCurvature, getApproachAcceleration);
  driveUntil((time) => time >= leg.approach, getZeroCurvature, getAcceleration);
  if (leg.radius === undefined) return { samples, motion };

  const entryIndex = samples.length;
  const curvature = 1 / leg.radius;
  const steerInSeconds = leg.steerTime ?? driver.steerTime * Math.exp(random.normal(0, 0.25));
  const steerOutSeconds = steerInSeconds * random.uniform(0.9, 1.3);
  const arcSeconds = leg.angle / DEGREES_PER_RADIAN / Math.abs(curvature) / motion.speed;
  const steerOutTime = Math.max(arcSeconds + (steerInSeconds - steerOutSeconds) / 2, steerInSeconds + 0.3);
  const getBendCurvature = (time: number) =>
    curvature *
    (computeSmoothStep(time / steerInSeconds) - computeSmoothStep((time - steerOutTime) / steerOutSeconds));
  driveUntil((time) => time >= steerOutTime + steerOutSeconds + 0.2, getBendCurvature, getAcceleration);
  return { samples, motion, turn: findLabeledTurn(samples, entryIndex, driver, sampleRate, random) };
}

function findLabeledTurn(
  samples: number[][],
  entryIndex: number,
  driver: Driver,
  sampleRate: number,
  random: Random,
) {
  const bend = samples.slice(entryIndex);
  const getPeak = (name: SignalName) => {
    const column = SIGNAL_NAMES.indexOf(name);
    return bend.reduce((maximum, sample) => Math.max(maximum, Math.abs(sample[column])), 0);
  };
  const side = Math.sign(bend[bend.length >> 1][0]);
  const isTurned = ([wheelAngle]: number[]) => side * wheelAngle > MIN_TURN_WHEEL_ANGLE;
  if (!bend.some(isTurned)) return undefined;
  return {
    start: (entryIndex + bend.findIndex(isTurned)) / sampleRate,
    end: (entryIndex + bend.findLastIndex(isTurned) + 1) / sampleRate,
    label: labelTurn(driver, getPeak('lateralAcceleration'), getPeak('steeringRate'), random),
  };
}

/** Joins runs into one drive, appends a straight leg, and adds sensor bias and noise. */
export function recordDrive(legs: Run[], driver: number, sampleRate: number, random: Random): SimulatedDrive {
  const { motion } = legs[legs.length - 1];
  const finalLeg = {
    speed: motion.speed,
    approach: 3,
    radius: undefined,
    angle: 0,
    steerTime: 0,
    acceleration: 0,
  };
  const runs = [...legs, driveLeg(motion, finalLeg, DRIVERS[driver], sampleRate, random)];
  const turns: Turn[] = [];
  let sampleOffset = 0;
  for (const { samples, turn } of runs) {
    const toDriveTime = (time: number) => (sampleOffset + Math.round(time * sampleRate)) / sampleRate;
    if (turn) turns.push({ start: toDriveTime(turn.start), end: toDriveTime(turn.end), label: turn.label });
    sampleOffset += samples.length;
  }
  const samples = runs.flatMap((run) => run.samples);
  const columns = SIGNAL_NAMES.map((name, signal) => {
    const bias = random.normal(0, SENSOR_NOISE[signal]);
    return [
      name,
      Float64Array.from(samples, (sample) => random.normal(sample[signal] + bias, SENSOR_NOISE[signal])),
    ];
  });
  return { log: { sampleRate, signals: Object.fromEntries(columns), simulated: true }, turns, driver };
}

/**
 * Simulates one drive.
 *
 * @param legs The route, in order.
 * @returns The log, and a turn for each bend with the label that the simulated driver assigns afterwards.
 * @throws `INVALID_INPUT` for an empty route or a value out of range.
 */
export function simulateRoute(legs: readonly RouteLeg[], options?: RouteOptions): SimulatedDrive {
  const functionName = 'simulateRoute';
  const { driver, sampleRate, seed } = readOptions(functionName, options, {
    driver: rule.integer({ min: 0, below: DRIVERS.length }).default(1),
    sampleRate: createSampleRateRule(),
    seed: createSeedRule(),
  });
  const route = rule.array(rule.object(createLegRules())).check(functionName, 'legs', legs);
  rule.integer({ min: 1 }).check(functionName, 'the number of legs', route.length);
  const random = new Random(seed);
  const runs: Run[] = [];
  for (const leg of route) {
    const initialMotion = runs.at(-1)?.motion ?? createMotion(leg.speed);
    runs.push(driveLeg(initialMotion, leg, DRIVERS[driver], sampleRate, random));
  }
  return recordDrive(runs, driver, sampleRate, random);
}
