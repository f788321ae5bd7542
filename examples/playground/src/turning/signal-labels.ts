import type { SignalName } from '@mi/core';

/** The page's name for each signal. */
export const SIGNAL_LABELS: Record<SignalName, string> = {
  steeringAngle: 'steering angle',
  steeringRate: 'steering rate',
  steeringTorque: 'steering torque',
  speed: 'speed',
  yawRate: 'yaw rate',
  lateralAcceleration: 'lateral acceleration',
};

const SIGNAL_PATTERN = new RegExp(`"[^"]*"|\\b(?:${Object.keys(SIGNAL_LABELS).join('|')})\\b`, 'g');

/** Replaces the signals' identifiers in a library's message, except inside quoted column names. */
export function replaceSignalNames(message: string): string {
  return message.replace(SIGNAL_PATTERN, (match) => SIGNAL_LABELS[match as SignalName] ?? match);
}
