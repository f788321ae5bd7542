import { clamp, createSeedRule, Random, readOptions, rule, SIGNAL_NAMES, type SignalName } from '@mi/core';
import { advanceSteering, DRIVERS } from './driver';
import { createSampleRateRule, type RouteOptions } from './route';
import {
  APPROACH_ACCELERATION,
  computeSignals,
  createVehicle,
  DEGREES_PER_RADIAN,
  MAX_SPEED,
  MAX_STEP_SECONDS,
  MIN_SPEED,
  SENSOR_NOISE,
  type Vehicle,
} from './vehicle';

/** The targets that a {@link SimulatedCar} tracks. */
export interface Controls {
  /** Degrees at the steering wheel; left is positive. */
  steeringAngle: number;
  /** From 3 to 40 m/s. */
  speed: number;
}

/** A simulated car under the caller's control. It starts straight, at the speed of the first controls. */
export class SimulatedCar {
  readonly sampleRate: number;
  readonly #random: Random;
  #vehicle?: Vehicle;

  constructor(options?: Omit<RouteOptions, 'driver'>) {
    const { sampleRate, seed } = readOptions('SimulatedCar', options, {
      sampleRate: createSampleRateRule(),
      seed: createSeedRule(),
    });
    this.sampleRate = sampleRate;
    this.#random = new Random(seed);
  }

  /**
   * Advances the car by one sampling period.
   *
   * @returns One noisy sample of each signal, in the units of `SIGNAL_UNITS`.
   * @throws `INVALID_INPUT` if a control is out of range.
   */
  drive(controls: Controls): Record<SignalName, number> {
    const { steeringAngle, speed } = rule
      .object({
        steeringAngle: rule.number({ min: -720, max: 720 }),
        speed: rule.number({ min: MIN_SPEED, max: MAX_SPEED }),
      })
      .check('SimulatedCar.drive', 'controls', controls);
    this.#vehicle ??= createVehicle(speed);
    const vehicle = this.#vehicle;
    const stepCount = Math.ceil(1 / this.sampleRate / MAX_STEP_SECONDS);
    const stepSeconds = 1 / this.sampleRate / stepCount;
    for (let index = 0; index < stepCount; index++) {
      vehicle.speed += clamp(
        speed - vehicle.speed,
        -stepSeconds * APPROACH_ACCELERATION,
        stepSeconds * APPROACH_ACCELERATION,
      );
      advanceSteering(vehicle, DRIVERS[1], steeringAngle / DEGREES_PER_RADIAN, stepSeconds);
    }
    const readings = computeSignals(vehicle).map((value, signal) => [
      SIGNAL_NAMES[signal],
      this.#random.normal(value, SENSOR_NOISE[signal]),
    ]);
    return Object.fromEntries(readings);
  }
}
