import { clamp, type SignalName } from '@mi/core';
import { type FeatureStream, getFeatureIndex, SPEED, STEERING_ANGLE, YAW_RATE } from '../features/features';
import type { Bounds } from './t-test';

/** The fitted parameters of a gate. Levels are in the unit of `signal`. */
export interface GateParameters {
  /** The signals that were fitted to. */
  signals: SignalName[];
  signal: SignalName;
  bounds: Partial<Record<SignalName, Bounds>>;
  threshold: number;
  /** The initial estimate of a log's center. */
  center: number;
  /** The distance from center above which a detection is confirmed as a turn. */
  established: number;
  /** Whether the steering rate or torque must leave its bounds too. */
  confirm: boolean;
}

/** In m/s. */
const MAX_STANDSTILL_SPEED = 0.3;
/** The gate opens after its signal has exceeded the threshold for this long. */
const OPENING_DEBOUNCE_SECONDS = 0.1;
/** The delays before the gate closes. A detection that never reached `established` is more likely to reopen. */
const CLOSING_DEBOUNCE_SECONDS = { established: 0.1, unconfirmed: 0.5 };
/** The fraction of the threshold below which a turn closes. */
const HYSTERESIS_FRACTION = 0.6;
/** Drivers overshoot center as they straighten up, by up to this fraction of the turn's peak, and for about this long. */
const OVERSHOOT_FRACTION = 0.15;
const OVERSHOOT_SECONDS = 3;
/** The center is a mean over about this much straight driving. */
const CENTER_WINDOW_SECONDS = 60;
/** Below this yaw rate, in deg/s, the car goes straight regardless of its steering angle. */
const MAX_STRAIGHT_YAW_RATE = 1.5;
/** Below this speed, in m/s, the yaw rate is an unreliable indicator of the steering angle. */
const MIN_SPEED_FOR_YAW_RATE = 3;

/** The maximum steering offset, in degrees, that is re-estimated without yaw rate. */
const MAX_STEERING_OFFSET = 45;
/** An offset is accepted after it has lasted this long, and longer than the current center was observed. */
const MIN_OFFSET_SECONDS = 5;

/** Returns whether a speed in m/s is a standstill. */
export const isStandstill = (speed: number) => Math.abs(speed) < MAX_STANDSTILL_SPEED;

/** The gate's state machine. Call `advance` after each push to `features`. */
export class GateStream {
  /** 1 in a left turn, -1 in a right turn, otherwise 0. */
  side = 0;
  /** Whether a turn began at this sample, possibly as another ends. */
  opened = false;
  /** The gate's signal minus its center: NaN where it is missing, and 0 at a standstill. */
  level = Number.NaN;
  center: number;

  readonly #parameters: GateParameters;
  readonly #features: FeatureStream;
  readonly #featureIndex: number;
  readonly #sampleRate: number;
  readonly #confirmationBounds: (Bounds & { feature: number })[];
  readonly #overshootDecay: number;
  #centerSampleCount: number;
  #offCenterCount = 0;
  #pendingSide = 0;
  #pendingCount = 0;
  #belowThresholdCount = 0;
  #peak = 0;
  #trough = 0;
  /** The level that the last turn's overshoot could still explain, with the sign of that overshoot. */
  #overshoot = 0;

  constructor(parameters: GateParameters, features: FeatureStream, sampleRate: number) {
    this.#parameters = parameters;
    this.#features = features;
    this.#featureIndex = getFeatureIndex(parameters.signal);
    this.#sampleRate = sampleRate;
    this.#overshootDecay = Math.exp(-1 / sampleRate / OVERSHOOT_SECONDS);
    this.center = parameters.center;
    // A steering sensor can have a large offset, so its center has no prior weight; an inertial sensor's has.
    this.#centerSampleCount = this.#featureIndex === STEERING_ANGLE ? 0 : CENTER_WINDOW_SECONDS * sampleRate;
    this.#confirmationBounds = (['steeringRate', 'steeringTorque'] as const).flatMap((name) => {
      const bounds = parameters.bounds[name];
      return parameters.confirm && bounds ? [{ ...bounds, feature: getFeatureIndex(name) }] : [];
    });
  }

  /** The rate of change of {@link GateStream.level}. */
  get rate(): number {
    return this.#features.rates[this.#featureIndex];
  }

  advance(): void {
    const { values } = this.#features;
    const value = values[this.#featureIndex];
    this.opened = false;
    this.#overshoot =
      Math.abs(this.#overshoot) > this.#parameters.threshold ? this.#overshoot * this.#overshootDecay : 0;
    if (Number.isNaN(value) || isStandstill(values[SPEED])) {
      // NaN for a missing value, and 0 at a standstill.
      this.level = 0 * value;
      this.side = this.#pendingSide = 0;
      return;
    }
    if (this.#isStraight(value - this.center)) this.#updateCenter(value - this.center);
    else if (this.#detectOffset(value)) [this.center, this.#centerSampleCount] = [value, 1];
    this.level = value - this.center;
    if (this.side !== 0) this.#trackTurn(this.side * this.level);
    this.#detectOnset();
  }

  #isStraight(level: number): boolean {
    const { threshold, established } = this.#parameters;
    if (Math.abs(this.rate) > threshold) return false;
    if (this.#featureIndex !== STEERING_ANGLE) return Math.abs(level) < threshold;
    const { values } = this.#features;
    if (Number.isNaN(values[YAW_RATE]) || values[SPEED] < MIN_SPEED_FOR_YAW_RATE)
      return Math.abs(level) < established * 0.75;
    return Math.abs(values[YAW_RATE]) < MAX_STRAIGHT_YAW_RATE;
  }

  /** Detects a constant steering offset, which without yaw rate would be a turn that never ends. */
  #detectOffset(value: number): boolean {
    if (this.#featureIndex !== STEERING_ANGLE || !Number.isNaN(this.#features.values[YAW_RATE])) return false;
    const { center, threshold } = this.#parameters;
    if (Math.abs(value - center) > MAX_STEERING_OFFSET || Math.abs(this.rate) > threshold / 2) return false;
    return ++this.#offCenterCount > Math.max(MIN_OFFSET_SECONDS * this.#sampleRate, this.#centerSampleCount);
  }

  #updateCenter(level: number): void {
    this.#offCenterCount = 0;
    const count = Math.min(this.#centerSampleCount + 1, CENTER_WINDOW_SECONDS * this.#sampleRate);
    this.#centerSampleCount = count;
    const maxStep = count === 1 ? Number.POSITIVE_INFINITY : this.#parameters.threshold;
    this.center += clamp(level, -maxStep, maxStep) / count;
  }

  /** `mirroredLevel` is `level`, with the sign that is positive toward the turn's side. */
  #trackTurn(mirroredLevel: number): void {
    const { threshold, established } = this.#parameters;
    if (mirroredLevel > this.#peak) this.#peak = this.#trough = mirroredLevel;
    else if (mirroredLevel < this.#trough) this.#trough = mirroredLevel;
    this.#overshoot = -this.side * OVERSHOOT_FRACTION * this.#peak;
    this.#belowThresholdCount =
      mirroredLevel < HYSTERESIS_FRACTION * threshold ? this.#belowThresholdCount + 1 : 0;
    const debounceSeconds =
      CLOSING_DEBOUNCE_SECONDS[this.#peak >= established ? 'established' : 'unconfirmed'];
    if (this.#belowThresholdCount > Math.round(debounceSeconds * this.#sampleRate)) this.side = 0;
  }

  /** Detects a second bend to the same side: the signal rises again after falling most of the way back. */
  #isSecondBend(magnitude: number): boolean {
    const { threshold, established } = this.#parameters;
    const peak = this.#peak;
    return (
      peak >= established &&
      this.#trough < peak / 3 &&
      magnitude - this.#trough > Math.max(threshold, peak / 6)
    );
  }

  #isConfirmed(): boolean {
    const { values } = this.#features;
    return (
      this.#confirmationBounds.length === 0 ||
      this.#confirmationBounds.some(
        ({ feature, low, high }) => !(values[feature] >= low && values[feature] <= high),
      )
    );
  }

  #detectOnset(): void {
    const magnitude = Math.abs(this.level);
    let side = magnitude > this.#parameters.threshold ? Math.sign(this.level) : 0;
    if (side * this.#overshoot > magnitude) side = 0;
    if (side !== 0 && (side === this.side ? !this.#isSecondBend(magnitude) : !this.#isConfirmed())) side = 0;
    this.#pendingCount = side === this.#pendingSide ? this.#pendingCount + 1 : 1;
    this.#pendingSide = side;
    if (side === 0 || this.#pendingCount <= Math.round(OPENING_DEBOUNCE_SECONDS * this.#sampleRate)) return;
    this.side = side;
    this.opened = true;
    this.#peak = this.#trough = magnitude;
    this.#pendingSide = this.#belowThresholdCount = 0;
  }
}
