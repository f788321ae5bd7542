import {
  createLabelRule,
  describeValue,
  isList,
  type Label,
  MiError,
  rule,
  type SignalLog,
  toDense,
} from '@mi/core';

/** The label of every sample outside the maneuvers. */
export const NONE = 'none';

/** A labeled maneuver. Times are seconds from the log's start; `end` may equal `start`. */
export interface Maneuver {
  start: number;
  end: number;
  label: string;
}

/** A log with its maneuvers. Every sample outside them has the label `'none'`. */
export interface ManeuverDrive {
  log: SignalLog;
  maneuvers: readonly Maneuver[];
  /** Drives of one group, such as a driver, are held out together. By default each drive is its own group. */
  group?: Label;
}

/** A validated log. It holds only the signals that have at least one finite value. */
export interface CheckedLog {
  sampleRate: number;
  length: number;
  signals: Partial<Record<string, Float64Array>>;
}

/** A validated drive, whose maneuvers are sorted by start. */
export interface CheckedDrive {
  log: CheckedLog;
  maneuvers: Maneuver[];
  group?: Label;
}

/** The margin, in samples or seconds, that absorbs rounding error when times are compared. */
export const TIME_EPSILON = 1e-6;

/** Creates the rule of a sample rate in Hz. */
export const createSampleRateRule = () => rule.number({ min: 0.1, max: 10_000 });

/**
 * Validates a log with any signal names.
 *
 * @param argumentName The name of `input` in error messages.
 * @throws `INVALID_INPUT` for an invalid rate or without signals; `SHAPE_MISMATCH` for signals of different lengths.
 */
export function validateSignalLog(functionName: string, argumentName: string, input: SignalLog): CheckedLog {
  rule.required().check(functionName, argumentName, input);
  const sampleRate = createSampleRateRule().check(
    functionName,
    `${argumentName}.sampleRate`,
    input.sampleRate,
  );
  const columns = Object.entries(rule.record().check(functionName, `${argumentName}.signals`, input.signals))
    .filter(([, values]) => values !== undefined)
    .map(([name, values]) => {
      const { data } = toDense(functionName, `${argumentName}.signals.${name}`, values, {
        rank: 1,
        values: 'any',
      });
      return [name, data] as const;
    });
  if (columns.length === 0) {
    throw new MiError('INVALID_INPUT', functionName, `${argumentName}.signals must have at least one signal`);
  }
  const { length } = columns[0][1];
  if (columns.some(([, values]) => values.length !== length)) {
    const lengths = columns.map(([name, values]) => `${name} ${values.length}`).join(', ');
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${argumentName}.signals must have one length, got ${lengths}`,
    );
  }
  const signals = Object.fromEntries(columns.filter(([, values]) => values.some(Number.isFinite)));
  return { sampleRate, length, signals };
}

/** Returns a signal's values. Unlike indexing, it is safe for a name such as `constructor`. */
export function getSignal({ signals }: CheckedLog, name: string): Float64Array | undefined {
  return Object.hasOwn(signals, name) ? signals[name] : undefined;
}

/** Validates one maneuver of `log`. Throws `INVALID_INPUT`. */
export function readManeuver(
  functionName: string,
  argumentName: string,
  input: Maneuver,
  log: CheckedLog,
): Maneuver {
  rule.required().check(functionName, argumentName, input);
  const start = rule.number({ min: 0 }).check(functionName, `${argumentName}.start`, input.start);
  const end = rule.number({ min: start }).check(functionName, `${argumentName}.end`, input.end);
  const label = rule
    .predicate<string>('a non-empty string', (value) => typeof value === 'string' && value !== '')
    .check(functionName, `${argumentName}.label`, input.label);
  const duration = log.length / log.sampleRate;
  if (start > duration + TIME_EPSILON) {
    const message = `${argumentName} starts at ${start} s, but its log lasts ${duration} s; times are seconds from the log's start`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return { start, end, label };
}

/** Validates labeled drives, and drops maneuvers labeled `'none'`. Throws `INVALID_INPUT` or `SHAPE_MISMATCH`. */
export function readDrives(functionName: string, drives: readonly ManeuverDrive[]): CheckedDrive[] {
  if (!isList(drives) || drives.length === 0) {
    const message = `drives must be an array of at least one { log, maneuvers }, got ${describeValue(drives)}`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return drives.map((drive, driveIndex) => {
    const name = `drives[${driveIndex}]`;
    const log = validateSignalLog(functionName, `${name}.log`, drive?.log);
    const maneuvers = rule
      .array(rule.required<Maneuver>())
      .check(functionName, `${name}.maneuvers`, drive.maneuvers)
      .map((maneuver, index) => readManeuver(functionName, `${name}.maneuvers[${index}]`, maneuver, log))
      .filter(({ label }) => label !== NONE)
      .sort((a, b) => a.start - b.start);
    const group = createLabelRule().optional().check(functionName, `${name}.group`, drive.group);
    return { log, maneuvers, group };
  });
}

/**
 * Returns the indices of the samples in which a maneuver is to be predicted: from `horizonSeconds` before its start up
 * to its end. The range has at least one sample, unless `sampleCount` is 0.
 */
export function getTargetRange(
  { start, end }: Pick<Maneuver, 'start' | 'end'>,
  horizonSeconds: number,
  sampleRate: number,
  sampleCount: number,
): [startIndex: number, endIndex: number] {
  const toIndex = (time: number) => Math.ceil(time * sampleRate - TIME_EPSILON);
  const startIndex = Math.max(0, Math.min(toIndex(start - horizonSeconds), sampleCount - 1));
  return [startIndex, Math.min(Math.max(toIndex(end), startIndex + 1), sampleCount)];
}

/**
 * Returns the target class of each sample. Class 0 is `'none'`. A maneuver in progress takes precedence over the
 * horizon of the next one.
 */
export function computeTargetClasses(
  maneuvers: readonly Maneuver[],
  classes: readonly string[],
  horizonSeconds: number,
  sampleRate: number,
  sampleCount: number,
): Uint8Array {
  const targets = new Uint8Array(sampleCount);
  for (const maneuver of maneuvers.toReversed()) {
    targets.fill(
      classes.indexOf(maneuver.label),
      ...getTargetRange(maneuver, horizonSeconds, sampleRate, sampleCount),
    );
  }
  return targets;
}
