import { SIGNAL_NAMES, type SignalName } from '@mi/core';
import { type DetectedSignal, type DriveLogOptions, getUnitNames, type LogInspection } from '@mi/io';

/** How one log's columns map to signals. A signal without a unit is not read. */
export interface LogMapping {
  time?: { column: string; unit?: string };
  /** In Hz, for a log without a time column. */
  sampleRate?: number;
  signals: Partial<Record<SignalName, DetectedSignal>>;
}

/** A log's detected mapping, and the choices that the form offers. */
export interface LogDescription extends Pick<LogInspection, 'format' | 'columns'> {
  name: string;
  mapping: LogMapping;
  unitNames: Record<SignalName | 'time', string[]>;
}

/** Converts a log's inspection to the contents of the mapping form. */
export function describeLog(name: string, { format, columns, time, signals }: LogInspection): LogDescription {
  const unitNames = Object.fromEntries(
    [...SIGNAL_NAMES, 'time' as const].map((signal) => [signal, getUnitNames(signal)]),
  );
  return {
    name,
    format,
    columns,
    mapping: { time, signals },
    unitNames: unitNames as LogDescription['unitNames'],
  };
}

/**
 * Converts a mapping to the options of `loadDriveLog`.
 *
 * @throws If no signal has both a column and a unit.
 */
export function toReadOptions({ time, sampleRate, signals }: LogMapping): DriveLogOptions {
  const entries = Object.entries(signals).filter(([, { unit }]) => unit !== undefined);
  if (entries.length === 0)
    throw new Error('Select a column and a unit for the steering angle or the yaw rate.');
  const collectField = <Field extends keyof DetectedSignal>(field: Field) =>
    Object.fromEntries(entries.map(([signal, mapping]) => [signal, mapping[field]]));
  return {
    columns: {
      ...collectField('column'),
      time: time?.column ?? (sampleRate === undefined ? undefined : null),
    },
    units: { ...collectField('unit'), time: time?.unit },
    scale: collectField('sign'),
    sampleRate,
  };
}
