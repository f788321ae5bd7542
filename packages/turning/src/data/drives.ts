import {
  type DriveLog,
  describeValue,
  isList,
  type LabeledDrive,
  MiError,
  rule,
  SIGNAL_NAMES,
  type SignalLog,
  type SignalName,
  type Turn,
} from '@mi/core';
import { type CheckedLog, validateSignalLog } from '@mi/maneuver';

export const STRAIGHT = 'straight';
export const UNKNOWN = 'unknown';

/** A validated log. It holds only the signals that have at least one finite value. */
export interface Log extends CheckedLog {
  signals: Partial<Record<SignalName, Float64Array>>;
}

/** A validated drive. */
export interface Drive {
  log: Log;
  /** Sorted by start. */
  turns: Turn[];
}

/** Creates the rule of a signal's name. */
export const createSignalRule = () => rule.oneOf(SIGNAL_NAMES);

/** Validates a log, whose signals must have the standard names. Throws `INVALID_INPUT` or `SHAPE_MISMATCH`. */
export function readLog(functionName: string, name: string, input: DriveLog): Log {
  const log = validateSignalLog(functionName, name, input as SignalLog);
  const rules = Object.fromEntries(SIGNAL_NAMES.map((signal) => [signal, rule.required().optional()]));
  rule.object(rules).check(functionName, `${name}.signals`, input.signals);
  return log;
}

/** Validates one turn of a log. Throws `INVALID_INPUT`. */
export function readTurn(functionName: string, name: string, turn: Turn, { length, sampleRate }: Log): Turn {
  rule.required().check(functionName, name, turn);
  const start = rule.number({ min: 0 }).check(functionName, `${name}.start`, turn.start);
  const end = rule.number({ above: start }).check(functionName, `${name}.end`, turn.end);
  const label = rule.string().check(functionName, `${name}.label`, turn.label);
  if (label === '' || label === UNKNOWN) {
    throw new MiError(
      'INVALID_INPUT',
      functionName,
      `${name}.label must not be ${describeValue(label)}; rename the class`,
    );
  }
  if (start >= length / sampleRate) {
    const message = `${name} starts at ${start} s, but its log lasts ${length / sampleRate} s; times are seconds from the log's start`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return { start, end, label };
}

/** Validates labeled drives, and drops intervals labeled `'straight'`. Throws `INVALID_INPUT` or `SHAPE_MISMATCH`. */
export function readDrives(functionName: string, drives: readonly LabeledDrive[]): Drive[] {
  if (!isList(drives) || drives.length === 0) {
    const message = `drives must be an array of at least one { log, turns }, got ${describeValue(drives)}`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return drives.map((drive, index) => {
    const name = `drives[${index}]`;
    const log = readLog(functionName, `${name}.log`, drive?.log);
    const turns = rule
      .array(rule.required<Turn>())
      .check(functionName, `${name}.turns`, drive.turns)
      .map((turn, turnIndex) => readTurn(functionName, `${name}.turns[${turnIndex}]`, turn, log))
      .filter(({ label }) => label !== STRAIGHT);
    return { log, turns: turns.sort((a, b) => a.start - b.start) };
  });
}

/** Returns the index of the sample nearest to `time`, or the log's length if that is past its end. */
export function toSampleIndex(
  { sampleRate, length }: Pick<Log, 'sampleRate' | 'length'>,
  time: number,
): number {
  return Math.min(Math.round(time * sampleRate), length);
}

/** Returns the range of a turn's sample indices, which has at least one sample. */
export function getSampleRange(
  log: Pick<Log, 'sampleRate' | 'length'>,
  { start, end }: Turn,
): [startIndex: number, endIndex: number] {
  const startIndex = Math.min(toSampleIndex(log, start), log.length - 1);
  return [startIndex, Math.max(toSampleIndex(log, end), startIndex + 1)];
}

/** Returns false for a signal that is absent, or always 0 as from a sensor that was not connected. */
export function hasNonzeroValue(values?: Float64Array): boolean {
  return values?.some((value) => Math.abs(value) > 0) ?? false;
}

/** Returns a log with only the named signals. */
export function selectLogSignals(log: Log, names: readonly SignalName[]): Log {
  const entries = Object.entries(log.signals).filter(([name]) => names.includes(name as SignalName));
  return { ...log, signals: Object.fromEntries(entries) };
}
