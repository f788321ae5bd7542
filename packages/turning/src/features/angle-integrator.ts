/** A steering rate below this many deg/s is used to estimate the sensor's bias. */
const MAX_BIAS_RATE = 8;
const BIAS_WINDOW_SECONDS = 120;
/** An angle below this many degrees is treated as integration drift, and decays quickly. */
const MAX_DRIFT_ANGLE = 25;
const DRIFT_DECAY_SECONDS = 4;
const ANGLE_DECAY_SECONDS = 120;

/** Integrates the steering rate to an angle, for logs that have no angle. */
export class AngleIntegrator {
  #angle = 0;
  #bias = 0;
  #biasSeconds = 1;

  /** Consumes one rate in deg/s, and returns the angle in degrees. */
  push(rate: number, stepSeconds: number): number {
    if (Math.abs(rate) < MAX_BIAS_RATE) {
      this.#biasSeconds = Math.min(this.#biasSeconds + stepSeconds, BIAS_WINDOW_SECONDS);
      this.#bias += ((rate - this.#bias) * stepSeconds) / this.#biasSeconds;
    }
    const decaySeconds = Math.abs(this.#angle) < MAX_DRIFT_ANGLE ? DRIFT_DECAY_SECONDS : ANGLE_DECAY_SECONDS;
    this.#angle = this.#angle * Math.exp(-stepSeconds / decaySeconds) + stepSeconds * (rate - this.#bias);
    return this.#angle;
  }
}
