import { type DriveLog, MiError, rule, SIGNAL_NAMES, type SignalName, toDense } from '@mi/core';
import { formatCsvRow } from '../text/csv';
import { createSignalRules } from './options';

const COLUMN_NAMES: Record<SignalName, string> = {
  steeringAngle: 'steering_angle_deg',
  steeringRate: 'steering_rate_dps',
  steeringTorque: 'steering_torque_nm',
  speed: 'speed_mps',
  yawRate: 'yaw_rate_dps',
  lateralAcceleration: 'lateral_acceleration_mps2',
};

/**
 * Formats a log as CSV with units in the header. `parseDriveLog` reads it back losslessly, without options.
 *
 * @returns The text of the file.
 * @throws `INVALID_INPUT` for an unknown signal, `SHAPE_MISMATCH` for signals of different lengths.
 */
export function formatDriveLog(log: DriveLog): string {
  const functionName = 'formatDriveLog';
  rule.required().check(functionName, 'log', log);
  const sampleRate = rule.number({ above: 0 }).check(functionName, 'log.sampleRate', log.sampleRate);
  const signals = rule
    .object(createSignalRules(rule.required()))
    .check(functionName, 'log.signals', log.signals);
  const names = SIGNAL_NAMES.filter((name) => signals[name] !== undefined);
  const columns = names.map(
    (name) =>
      toDense(functionName, `log.signals.${name}`, signals[name], { rank: 1, values: 'missing' }).data,
  );
  if (new Set(columns.map(({ length }) => length)).size !== 1) {
    const lengths = names.map((name, index) => `${name} ${columns[index].length}`).join(', ');
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `log.signals must have equal lengths, got ${lengths || 'none'}`,
    );
  }
  const [flagHeader, flagValue] = log.simulated ? [['simulated'], [1]] : [[], []];
  const rows = Array.from(columns[0], (_, row) =>
    formatCsvRow([row / sampleRate, ...columns.map((column) => column[row]), ...flagValue]),
  );
  return formatCsvRow(['time_s', ...names.map((name) => COLUMN_NAMES[name]), ...flagHeader]) + rows.join('');
}
