import { type DriveLog, type DriveSample, SIGNAL_NAMES, type SignalName } from '@mi/core';
import { type Log, readLog } from '../data/drives';
import { AngleIntegrator } from './angle-integrator';

/** The six signals, and what is derived from them. */
export const FEATURE_NAMES = [
  'steeringAngle',
  'steeringRate',
  'steeringTorque',
  'speed',
  'yawRate',
  'lateralAcceleration',
  'steeringAcceleration',
  'torqueRate',
  'acceleration',
  'yawAcceleration',
  'lateralJerk',
] as const;

/** A signal, or a rate that is derived from one. */
export type FeatureName = (typeof FEATURE_NAMES)[number];

/** Returns a feature's index in {@link FEATURE_NAMES}. */
export const getFeatureIndex = (name: FeatureName) => FEATURE_NAMES.indexOf(name);

// Indices in FEATURE_NAMES. The rate of signal i > 0 is feature 5 + i.
export const STEERING_ANGLE = 0;
const STEERING_RATE = 1;
export const SPEED = 3;
export const YAW_RATE = 4;
const LATERAL_ACCELERATION = 5;
const ACCELERATION = 8;
const SIGNAL_COUNT = 6;

export const RADIANS_PER_DEGREE = Math.PI / 180;

/** For each signal, the magnitude above which a value is a sensor's error code and counts as missing. */
const MAX_PLAUSIBLE_VALUES = [1500, 3000, 1e6, 150, 400, 60];

/** A dropout up to this long is filled with the last value. */
const MAX_HOLD_SECONDS = 0.5;
const VALUE_SMOOTHING_SECONDS = 0.05;
const RATE_SMOOTHING_SECONDS = [0.15, 0.2, 0.2, 0.5, 0.15, 0.2];

/** Returns whether a feature changes sign between a left turn and its mirror image. */
export const isLateral = (feature: number) => feature !== SPEED && feature !== ACCELERATION;

/** Returns the features that can be derived from `signals`. */
export function getAvailableFeatures(signals: readonly SignalName[]): FeatureName[] {
  const isAvailable = SIGNAL_NAMES.map((name) => signals.includes(name));
  isAvailable[STEERING_ANGLE] ||= isAvailable[STEERING_RATE];
  isAvailable[STEERING_RATE] ||= isAvailable[STEERING_ANGLE];
  isAvailable[LATERAL_ACCELERATION] ||= isAvailable[SPEED] && isAvailable[YAW_RATE];
  return FEATURE_NAMES.filter(
    (_, feature) => isAvailable[feature < SIGNAL_COUNT ? feature : feature - SIGNAL_COUNT + 1],
  );
}

/** Converts samples to features, causally. A missing feature is NaN. */
export class FeatureStream {
  /** The latest features, in the order of {@link FEATURE_NAMES}. */
  readonly values = new Float64Array(FEATURE_NAMES.length);
  /** The smoothed rate of each of the six signals. */
  readonly rates = new Float64Array(SIGNAL_COUNT);
  readonly #rawValues = new Float64Array(SIGNAL_COUNT);
  readonly #samplesSinceValid = new Float64Array(SIGNAL_COUNT);
  readonly #isUsed: boolean[];
  readonly #stepSeconds: number;
  readonly #valueGain: number;
  readonly #rateGains: number[];
  readonly #integrator = new AngleIntegrator();

  constructor(signals: readonly SignalName[], sampleRate: number) {
    this.#isUsed = SIGNAL_NAMES.map((name) => signals.includes(name));
    this.#stepSeconds = 1 / sampleRate;
    const computeGain = (seconds: number) => Math.min(1, this.#stepSeconds / seconds);
    this.#valueGain = computeGain(VALUE_SMOOTHING_SECONDS);
    this.#rateGains = RATE_SMOOTHING_SECONDS.map(computeGain);
    this.values.fill(Number.NaN);
  }

  push(sample: DriveSample): void {
    const rawValues = this.#rawValues;
    rawValues[0] = sample.steeringAngle ?? Number.NaN;
    rawValues[1] = sample.steeringRate ?? Number.NaN;
    rawValues[2] = sample.steeringTorque ?? Number.NaN;
    rawValues[3] = sample.speed ?? Number.NaN;
    rawValues[4] = sample.yawRate ?? Number.NaN;
    rawValues[5] = sample.lateralAcceleration ?? Number.NaN;
    this.#updateFeatures();
  }

  /** Returns a function that pushes the sample of `log` with a given index. */
  bindLog({ signals }: Log): (index: number) => void {
    const columns = SIGNAL_NAMES.map((name) => signals[name]);
    return (index) => {
      for (let signal = 0; signal < SIGNAL_COUNT; signal++) {
        const column = columns[signal];
        this.#rawValues[signal] = column === undefined ? Number.NaN : column[index];
      }
      this.#updateFeatures();
    };
  }

  #updateFeatures(): void {
    const { values, rates } = this;
    for (let signal = 0; signal < SIGNAL_COUNT; signal++) {
      const measured = this.#getMeasuredValue(signal);
      this.#updateFilter(signal, Number.isNaN(measured) ? this.#deriveValue(signal) : measured);
      if (signal !== STEERING_ANGLE) values[SIGNAL_COUNT - 1 + signal] = rates[signal];
    }
  }

  #getMeasuredValue(signal: number): number {
    const value = this.#rawValues[signal];
    return this.#isUsed[signal] && Math.abs(value) <= MAX_PLAUSIBLE_VALUES[signal] ? value : Number.NaN;
  }

  #deriveValue(signal: number): number {
    if (signal === STEERING_RATE) return this.rates[STEERING_ANGLE];
    if (signal === LATERAL_ACCELERATION)
      return this.values[SPEED] * this.values[YAW_RATE] * RADIANS_PER_DEGREE;
    if (signal !== STEERING_ANGLE || this.#isUsed[STEERING_ANGLE]) return Number.NaN;
    const rate = this.#getMeasuredValue(STEERING_RATE);
    return Number.isNaN(rate) ? Number.NaN : this.#integrator.push(rate, this.#stepSeconds);
  }

  #updateFilter(signal: number, value: number): void {
    const { values, rates } = this;
    const elapsedSeconds = ++this.#samplesSinceValid[signal] * this.#stepSeconds;
    if (Number.isNaN(value)) {
      if (elapsedSeconds > MAX_HOLD_SECONDS + 1e-9) values[signal] = rates[signal] = Number.NaN;
      else if (Number.isNaN(values[signal])) rates[signal] = Number.NaN;
      return;
    }
    this.#samplesSinceValid[signal] = 0;
    if (Number.isNaN(values[signal])) {
      values[signal] = value;
      rates[signal] = 0;
      return;
    }
    const change = this.#valueGain * (value - values[signal]);
    values[signal] += change;
    rates[signal] += this.#rateGains[signal] * (change / elapsedSeconds - rates[signal]);
  }
}

/** Returns the names of the signals that `log` has. */
export function getSignalNames(log: Log): SignalName[] {
  return Object.keys(log.signals) as SignalName[];
}

/** Computes the named features at every sample of a log, one array per name. */
export function computeFeatureColumns(log: Log, names: readonly FeatureName[]): Float64Array[] {
  const features = new FeatureStream(getSignalNames(log), log.sampleRate);
  const pushSample = features.bindLog(log);
  const featureIndices = names.map(getFeatureIndex);
  const columns = names.map(() => new Float64Array(log.length));
  for (let index = 0; index < log.length; index++) {
    pushSample(index);
    for (let column = 0; column < columns.length; column++)
      columns[column][index] = features.values[featureIndices[column]];
  }
  return columns;
}

/**
 * Computes every feature that a log allows, as the recognizer sees it: lightly smoothed, with rates derived causally.
 *
 * @returns One value per sample for each feature, in the signal's unit or that unit per second; NaN is missing.
 * @throws `INVALID_INPUT`; `SHAPE_MISMATCH`.
 */
export function deriveFeatures(log: DriveLog): Partial<Record<FeatureName, Float64Array>> {
  const checkedLog = readLog('deriveFeatures', 'log', log);
  const names = getAvailableFeatures(getSignalNames(checkedLog));
  const columns = computeFeatureColumns(checkedLog, names);
  return Object.fromEntries(names.map((name, index) => [name, columns[index]]));
}
