import { clamp, type Random } from '@mi/core';
import { advanceVehicle, computeSteadyWheelAngle, DEGREES_PER_RADIAN, type Vehicle } from './vehicle';

/** The parameters of a simulated driver. */
export interface Driver {
  /** The seconds that this driver typically takes to steer into a turn. */
  steerTime: number;
  /** The natural frequency of the arms, in rad/s. */
  armFrequency: number;
  /** The standard deviation of the steering noise, in degrees. */
  steeringNoise: number;
  /** The severity above which this driver labels a turn sharp. */
  sharpThreshold: number;
}

/** A novice, an ordinary and a practiced driver. */
export const DRIVERS: readonly Driver[] = [
  { steerTime: 2.1, armFrequency: 8, steeringNoise: 1.5, sharpThreshold: 1 },
  { steerTime: 1.9, armFrequency: 10, steeringNoise: 1.1, sharpThreshold: 1.05 },
  { steerTime: 1.7, armFrequency: 12, steeringNoise: 0.8, sharpThreshold: 1.1 },
];

/** A vehicle, and its deviation from the intended path. */
export interface Motion extends Vehicle {
  headingError: number;
  lateralError: number;
  steeringNoise: number;
}

const STEERING_NOISE_SECONDS = 1.5;
const PREVIEW_SECONDS = 2;

/** Moves the wheel toward `targetAngle` radians for `stepSeconds` as a second-order system, and advances the vehicle. */
export function advanceSteering(
  vehicle: Vehicle,
  { armFrequency }: Driver,
  targetAngle: number,
  stepSeconds: number,
): void {
  vehicle.wheelRate +=
    stepSeconds *
    armFrequency *
    (armFrequency * (targetAngle - vehicle.wheelAngle) - 1.6 * vehicle.wheelRate);
  vehicle.wheelAngle += stepSeconds * vehicle.wheelRate;
  advanceVehicle(vehicle, stepSeconds);
}

/** Steers for `stepSeconds` along a path of `curvature`, which the driver misjudges by the factor `curvatureGain`. */
export function followPath(
  motion: Motion,
  driver: Driver,
  { curvature, curvatureGain }: { curvature: number; curvatureGain: number },
  stepSeconds: number,
  random: Random,
): void {
  const previewMeters = PREVIEW_SECONDS * motion.speed;
  const correction = (-2 * (motion.lateralError + previewMeters * motion.headingError)) / previewMeters ** 2;
  const innovation = Math.sqrt((6 * stepSeconds) / STEERING_NOISE_SECONDS) * random.uniform(-1, 1);
  motion.steeringNoise +=
    (driver.steeringNoise / DEGREES_PER_RADIAN) * innovation -
    (motion.steeringNoise * stepSeconds) / STEERING_NOISE_SECONDS;

  const targetAngle =
    computeSteadyWheelAngle(curvatureGain * curvature + correction, motion.speed) + motion.steeringNoise;
  advanceSteering(motion, driver, targetAngle, stepSeconds);
  // Errors decay, because the driver adopts the current path instead of returning to the original one.
  const decay = 1 - stepSeconds / PREVIEW_SECONDS;
  motion.headingError =
    decay * motion.headingError + stepSeconds * (motion.yawRate - curvature * motion.speed);
  motion.lateralError = decay * motion.lateralError + stepSeconds * motion.speed * motion.headingError;
}

/** Rises smoothly from 0 to 1 as `progress` does. */
export function computeSmoothStep(progress: number): number {
  return Math.sin((Math.PI / 2) * clamp(progress, 0, 1)) ** 2;
}

/**
 * Labels a completed turn from its peak lateral acceleration (m/s^2) and steering rate (deg/s). The threshold is
 * noisy, so the same motion can get either label.
 */
export function labelTurn(
  driver: Driver,
  peakAcceleration: number,
  peakWheelRate: number,
  random: Random,
): string {
  const severity = peakAcceleration / 4 + peakWheelRate / 220;
  return severity > driver.sharpThreshold * Math.exp(random.normal(0, 0.08)) ? 'sharp' : 'normal';
}
