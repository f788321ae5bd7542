import { argMax, MiError, rule, sum } from '@mi/core';
import type { EventScores } from '../scoring/events';

/** A requirement on the commitments, from which the commit threshold is fitted on held-out drives. */
export interface OperatingTarget {
  /** The maximum number of false alarms per hour. A false alarm is a commitment that overlaps no event with its label. */
  falseAlarmsPerHour?: number;
  /** The minimum fraction of commitments that are correct, from 0 to 1. */
  precision?: number;
}

/** The event scores at one commit threshold. */
export interface OperatingPoint extends EventScores {
  confidence: number;
}

/** The standard deviation, in confidence, of the kernel that smooths the held-out F1 curve. */
const SMOOTHING_BANDWIDTH = 0.05;

/** Creates the rules of the options of {@link OperatingTarget}. */
export const createOperatingTargetRules = () => ({
  falseAlarmsPerHour: rule.number({ min: 0 }).optional(),
  precision: rule.number({ above: 0, max: 1 }).optional(),
});

/** Returns whether the options set a target. Throws `INVALID_OPTION` if they also fix `confidence`. */
export function hasOperatingTarget(
  functionName: string,
  options: OperatingTarget & { confidence?: number },
): boolean {
  const name = (['falseAlarmsPerHour', 'precision'] as const).find((key) => options[key] !== undefined);
  if (name === undefined || options.confidence === undefined) return name !== undefined;
  throw new MiError(
    'INVALID_OPTION',
    functionName,
    `confidence conflicts with ${name}; set only one of them`,
  );
}

/**
 * Selects the operating point with the highest recall that meets a target. One false alarm is added to every nonzero
 * count, which offsets the optimism of choosing among many points.
 *
 * @param curve Held-out scores, from the most lenient to the strictest point.
 * @returns The point, and notes for the fit report. If no point meets the target, it is the strictest one.
 */
export function selectOperatingPoint<Point extends EventScores>(
  curve: readonly Point[],
  { falseAlarmsPerHour = Infinity, precision = 0 }: OperatingTarget,
): { point: Point; notes: string[] } {
  const meetsTarget = ({ eventCount, missCount, falseAlarmCount, hours }: EventScores) => {
    const detectedCount = eventCount - missCount;
    const errorCount = falseAlarmCount > 0 ? falseAlarmCount + 1 : 0;
    return (
      errorCount <= falseAlarmsPerHour * hours && detectedCount >= precision * (detectedCount + errorCount)
    );
  };
  const candidates = curve.filter(meetsTarget);
  const maxRecall = Math.max(...candidates.map(({ recall }) => recall));
  const bestPoints = candidates.filter(({ recall }) => recall === maxRecall);
  // The middle of a plateau has the widest margin on new drives.
  const point = bestPoints[Math.floor((bestPoints.length - 1) / 2)] ?? curve[curve.length - 1];
  const notes: string[] = [];
  if (!meetsTarget(point) || point.recall === 0) {
    notes.push('no threshold that detects an event meets the target on the held-out drives');
  } else if (falseAlarmsPerHour * point.hours < 1) {
    notes.push(
      `${point.hours.toFixed(2)} held-out hours are too few to confirm ${falseAlarmsPerHour} false alarms per hour`,
    );
  }
  return { point, notes };
}

/** Selects the operating point with the highest F1, after smoothing the curve, whose raw maximum is mostly noise. */
export function selectBestF1(curve: readonly OperatingPoint[]): OperatingPoint {
  const smoothedF1 = curve.map(({ confidence }) => {
    const weights = curve.map((other) =>
      Math.exp(-(((other.confidence - confidence) / SMOOTHING_BANDWIDTH) ** 2) / 2),
    );
    return sum(weights.map((weight, index) => weight * curve[index].f1)) / sum(weights);
  });
  return curve[argMax(smoothedF1)];
}
