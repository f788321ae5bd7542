import {
  cloneFrozen,
  type DriveLog,
  type Envelope,
  type LabeledDrive,
  MiError,
  readOptions,
  readSaved,
  rule,
  type SignalName,
} from '@mi/core';
import { pick } from '@mi/eval';
import {
  createSignalRule,
  type Drive,
  type Log,
  readDrives,
  readLog,
  selectLogSignals,
} from '../data/drives';
import { selectDrives } from '../data/select-drives';
import { FeatureStream, getAvailableFeatures } from '../features/features';
import { createPresetRule, PRESETS, type Preset } from '../presets';
import {
  computeEstablishedLevel,
  computeOpeningLevel,
  computeSignalStatistics,
  MIN_STRAIGHT_SAMPLES,
} from './gate-levels';
import { type GateParameters, GateStream } from './gate-stream';
import { type Bounds, tTestBounds } from './t-test';

/** The side that a turn goes to. */
export type Direction = 'left' | 'right';

/** Options of {@link TurnGate.fit}. */
export interface TurnGateOptions {
  /** `'paper'` opens at the t-test's bounds as they are, after one pass of outlier removal. */
  preset?: Preset;
  /** The t-test's significance level. The default is 0.01. */
  alpha?: number;
  /** The distance from center at which a turn opens, in the unit of the gate's signal. By default it is fitted. */
  threshold?: number;
}

/** An interval in which the gate was open. Times are in seconds. */
export interface DetectedTurn {
  start: number;
  end: number;
  direction: Direction;
}

/** A detected turn with the peak of the gate's signal. */
export interface Detection extends DetectedTurn {
  peak: number;
}

/** The saved form of a {@link TurnGate}. */
export interface SavedTurnGate extends Envelope, GateParameters {}

const FORMAT = { format: '@mi/turning/gate', version: 1 };

/** Signals that show a turn and its side, the earliest first. */
const GATE_SIGNALS = ['steeringAngle', 'yawRate', 'lateralAcceleration', 'steeringTorque'] as const;
const BOUNDED_SIGNALS = [...GATE_SIGNALS, 'steeringRate'] as const;

/** Creates the rules of {@link TurnGateOptions}. */
export const createGateRules = () => ({
  preset: createPresetRule().default('default'),
  alpha: rule.number({ above: 0, below: 1 }).default(0.01),
  threshold: rule.number({ above: 0 }).optional(),
});

/** Fits a gate to validated drives that have `signals`. Throws `INSUFFICIENT_DATA` without a usable turning signal. */
export function fitGate(
  functionName: string,
  drives: readonly Drive[],
  signals: SignalName[],
  options: TurnGateOptions & { preset: Preset },
): TurnGate {
  const { repeatOutlierRemoval, openAtBound, confirmOnset } = PRESETS[options.preset];
  const availableFeatures = getAvailableFeatures(signals);
  // A measured signal is preferred to an angle that is integrated from its rate.
  const signal =
    GATE_SIGNALS.find((name) => signals.includes(name)) ??
    GATE_SIGNALS.find((name) => availableFeatures.includes(name));
  if (signal === undefined) {
    const message = `the drives must have one of ${BOUNDED_SIGNALS.join(', ')} in common; they share ${signals.join(', ') || 'no signal'}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const usedDrives = drives.map(({ log, turns }) => ({ log: selectLogSignals(log, signals), turns }));
  const statistics = computeSignalStatistics(usedDrives, signal);
  const { center, peaks, straight } = statistics;
  if (peaks.length === 0) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `found no labeled turn in which ${signal} moves; check the turns' times and the signal`,
    );
  }
  const bounds: GateParameters['bounds'] = {};
  for (const name of BOUNDED_SIGNALS.filter((name) => availableFeatures.includes(name))) {
    const values = name === signal ? straight : computeSignalStatistics(usedDrives, name).straight;
    if (values.length >= MIN_STRAIGHT_SAMPLES)
      bounds[name] = tTestBounds(values, { alpha: options.alpha, repeat: repeatOutlierRemoval });
  }

  const boundHalfWidth = ((bounds[signal]?.high ?? 0) - (bounds[signal]?.low ?? 0)) / 2;
  const threshold =
    options.threshold ??
    (openAtBound && boundHalfWidth > 0 ? boundHalfWidth : computeOpeningLevel(statistics, boundHalfWidth));
  return TurnGate.fromJSON({
    ...FORMAT,
    signals,
    signal,
    bounds,
    threshold,
    center: Math.abs(center) > threshold / 2 ? center : 0,
    established: computeEstablishedLevel(statistics, threshold),
    confirm: confirmOnset,
  });
}

/** Throws `INVALID_INPUT` if `log` lacks the signal that the gate reads. */
export function assertGateSignal(
  functionName: string,
  { signal, signals }: GateParameters,
  log: DriveLog,
  logName = 'the log',
): void {
  const presentNames = signals.filter((name) => log.signals[name] !== undefined);
  const isMeasuredIfFitted = presentNames.includes(signal) || !signals.includes(signal);
  if (isMeasuredIfFitted && getAvailableFeatures(presentNames).includes(signal)) return;
  const message = `the model finds turns in ${signal}, but ${logName} has only ${Object.keys(log.signals).join(', ')}; refit with the signals option set to those`;
  throw new MiError('INVALID_INPUT', functionName, message);
}

/** Runs a gate over a validated log. */
export function detectTurns(parameters: GateParameters, log: Log): Detection[] {
  const { sampleRate, length } = log;
  const features = new FeatureStream(parameters.signals, sampleRate);
  const pushSample = features.bindLog(log);
  const gate = new GateStream(parameters, features, sampleRate);
  const turns: Detection[] = [];
  for (let index = 0; index < length; index++) {
    pushSample(index);
    gate.advance();
    if (gate.opened)
      turns.push({ start: index / sampleRate, end: 0, peak: 0, direction: toDirection(gate.side) });
    if (gate.side === 0) continue;
    const turn = turns[turns.length - 1];
    turn.end = (index + 1) / sampleRate;
    turn.peak = Math.max(turn.peak, gate.side * gate.level);
  }
  return turns;
}

/** Separates turning from straight driving by the paper's t-test bounds, with hysteresis and a tracked center. */
export class TurnGate {
  readonly parameters: Readonly<GateParameters>;

  private constructor(parameters: GateParameters) {
    this.parameters = cloneFrozen(parameters);
  }

  /**
   * Fits the bounds to the samples outside the labeled turns.
   *
   * @throws `INSUFFICIENT_DATA` without a turn or without a turning signal; `INVALID_INPUT`; `SHAPE_MISMATCH`.
   */
  static fit(drives: readonly LabeledDrive[], options?: TurnGateOptions): TurnGate {
    const functionName = 'TurnGate.fit';
    const settings = readOptions(functionName, options, createGateRules());
    const checkedDrives = readDrives(functionName, drives);
    const { indices, signals } = selectDrives(functionName, checkedDrives, {});
    return fitGate(functionName, pick(checkedDrives, indices), signals, settings);
  }

  /** Restores a saved gate. Throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`. */
  static fromJSON(json: unknown): TurnGate {
    const bounds = rule.object({ low: rule.number(), high: rule.number() }).optional();
    const rules = {
      signals: rule.array(createSignalRule()),
      signal: rule.oneOf(GATE_SIGNALS),
      bounds: rule.object(Object.fromEntries(BOUNDED_SIGNALS.map((name) => [name, bounds]))),
      threshold: rule.number({ above: 0 }),
      center: rule.number(),
      established: rule.number({ above: 0 }),
      confirm: rule.boolean(),
    };
    return readSaved('TurnGate.fromJSON', json, FORMAT, rules, (fields) => {
      const definedBounds = Object.entries(fields.bounds).filter(([, value]) => value !== undefined);
      return new TurnGate({ ...fields, bounds: Object.fromEntries(definedBounds) });
    });
  }

  /** The signal that the gate reads. */
  get signal(): SignalName {
    return this.parameters.signal;
  }

  /** How far from center {@link TurnGate.signal} is when a turn opens. */
  get threshold(): number {
    return this.parameters.threshold;
  }

  /** Each signal's range in straight driving, about its center: the paper's Figure 10. */
  get bounds(): Partial<Record<SignalName, Bounds>> {
    return this.parameters.bounds;
  }

  /**
   * Finds the turns of a log, causally.
   *
   * @throws `INVALID_INPUT` if the log lacks the gate's signal.
   */
  detect(log: DriveLog): DetectedTurn[] {
    const functionName = 'TurnGate.detect';
    const checkedLog = readLog(functionName, 'log', log);
    assertGateSignal(functionName, this.parameters, log);
    return detectTurns(this.parameters, checkedLog).map(({ start, end, direction }) => ({
      start,
      end,
      direction,
    }));
  }

  /** Returns plain JSON that {@link TurnGate.fromJSON} loads. */
  toJSON(): SavedTurnGate {
    return { ...FORMAT, ...structuredClone(this.parameters) };
  }
}

/** Converts the sign of a turn to its direction. */
export function toDirection(side: number): Direction {
  return side > 0 ? 'left' : 'right';
}
