import { type DriveLog, MiError, median, readOptions, rule, sum, type Turn } from '@mi/core';
import { hasNonzeroValue, type Log, readLog } from '../data/drives';
import { computeFeatureColumns, getSignalNames, RADIANS_PER_DEGREE } from '../features/features';
import { type Direction, toDirection } from '../gate/gate';

/** The parameters of the rule of {@link labelTurns}. */
export interface LabelTurnsOptions {
  /** A turn runs while the yaw rate is over this many deg/s. The default is 3, or 10 degrees of a steering angle alone. */
  edge?: number;
  /** A turn's peak must exceed this. The default is 10 deg/s, or 45 degrees of a steering angle alone. */
  minPeak?: number;
  /** A turn must change the heading by this many degrees. The default is 30. */
  minHeading?: number;
  /**
   * The severity from which a turn is `'sharp'`. Severity is the peak half-second mean of lateral acceleration
   * (default 3 m/s^2), or without that of yaw rate (30 deg/s) or of steering angle (180 degrees).
   */
  sharpAt?: number;
  /** For yaw rate that is estimated from steering and speed: wheel angle over road-wheel angle. The default is 15. */
  steeringRatio?: number;
  /** For the same estimate, in meters. The default is 2.7. */
  wheelbase?: number;
}

/** A turn that the rule found. */
export interface RuleLabeledTurn extends Turn {
  direction: Direction;
  /** The peak half-second mean that was compared with `sharpAt`. */
  severity: number;
}

const SEVERITY_SECONDS = 0.5;
/** The maximum number of window positions per window length. One per sample would take time quadratic in the rate. */
const MAX_POSITIONS_PER_WINDOW = 50;
/** A typical car's extra road-wheel angle, in radians per m/s^2. */
const UNDERSTEER_GRADIENT = 0.003;
/** Below this many m/s, dividing lateral acceleration by speed gives mostly noise. */
const MIN_SPEED_FOR_DIVISION = 2;

/** A larger median steering angle means that the log is mostly one bend, not that the sensor has an offset. */
const MAX_OFFSET_DEGREES = 20;

/** A signal that the rule reads, with its description. */
interface NamedSignal {
  name: string;
  unit: string;
  values: Float64Array;
}

function subtractOffset(values: Float64Array): Float64Array {
  const center = median(values.filter(Number.isFinite));
  return Math.abs(center) < MAX_OFFSET_DEGREES ? values.map((value) => value - center) : values;
}

function selectTurningSignal(
  functionName: string,
  log: Log,
  steeringRatio: number,
  wheelbase: number,
): NamedSignal {
  const { yawRate, steeringAngle, speed, lateralAcceleration } = log.signals;
  const canEstimateYawRate =
    hasNonzeroValue(steeringAngle) || (speed !== undefined && hasNonzeroValue(lateralAcceleration));
  if (yawRate && (hasNonzeroValue(yawRate) || !canEstimateYawRate))
    return { name: 'yaw rate', unit: 'deg/s', values: yawRate };
  if (steeringAngle && speed && (hasNonzeroValue(steeringAngle) || !canEstimateYawRate)) {
    const toYawRate = (angle: number, index: number) =>
      (speed[index] * angle) / steeringRatio / (wheelbase + UNDERSTEER_GRADIENT * speed[index] ** 2);
    const name = `yaw rate (estimated from steering and speed, with a steering ratio of ${steeringRatio} and a wheelbase of ${wheelbase} m)`;
    return { name, unit: 'deg/s', values: subtractOffset(steeringAngle).map(toYawRate) };
  }
  if (lateralAcceleration && speed) {
    const values = lateralAcceleration.map((value, index) =>
      speed[index] < MIN_SPEED_FOR_DIVISION ? 0 : value / speed[index] / RADIANS_PER_DEGREE,
    );
    return { name: 'yaw rate (lateral acceleration over speed)', unit: 'deg/s', values };
  }
  if (steeringAngle) return { name: 'steering angle', unit: 'deg', values: subtractOffset(steeringAngle) };
  const message = `the log needs yawRate, steeringAngle, or lateralAcceleration with speed; it has ${getSignalNames(log).join(', ') || 'no values'}`;
  throw new MiError('INSUFFICIENT_DATA', functionName, message);
}

function resolveRule(functionName: string, input: DriveLog, options?: LabelTurnsOptions) {
  const positiveRule = rule.number({ above: 0 });
  const settings = readOptions(functionName, options, {
    edge: positiveRule.optional(),
    minPeak: positiveRule.optional(),
    minHeading: rule.number({ min: 0 }).default(30),
    sharpAt: positiveRule.optional(),
    steeringRatio: positiveRule.default(15),
    wheelbase: positiveRule.default(2.7),
  });
  const log = readLog(functionName, 'log', input);
  const turning = selectTurningSignal(functionName, log, settings.steeringRatio, settings.wheelbase);
  const isAngle = turning.unit === 'deg';
  const [speed, lateralAcceleration] = [log.signals.speed, log.signals.lateralAcceleration].map((values) =>
    hasNonzeroValue(values) ? values : undefined,
  );
  const lateral =
    lateralAcceleration ??
    (speed && turning.values.map((value, index) => value * RADIANS_PER_DEGREE * speed[index]));
  return {
    log,
    turning,
    severity: lateral ? { name: 'lateral acceleration', unit: 'm/s^2', values: lateral } : turning,
    edge: settings.edge ?? (isAngle ? 10 : 3),
    minPeak: settings.minPeak ?? (isAngle ? 45 : 10),
    minHeading: isAngle ? 0 : settings.minHeading,
    sharpAt: settings.sharpAt ?? (lateral ? 3 : isAngle ? 180 : 30),
  };
}

/** Fills short dropouts, and replaces sensors' error codes by NaN. */
function cleanSignal(
  values: Float64Array,
  name: 'steeringAngle' | 'yawRate' | 'lateralAcceleration',
  log: Log,
): Float64Array {
  return computeFeatureColumns({ ...log, signals: { [name]: values } }, [name])[0];
}

/** Returns the largest magnitude of a mean over `windowLength` samples that is centered between `startIndex` and `endIndex`. */
function computePeakMean(
  values: Float64Array,
  startIndex: number,
  endIndex: number,
  windowLength: number,
): number {
  let peak = 0;
  for (
    let center = startIndex;
    center < endIndex;
    center += Math.ceil(windowLength / MAX_POSITIONS_PER_WINDOW)
  ) {
    const windowStart = Math.max(0, center - Math.floor(windowLength / 2));
    const window = values.subarray(windowStart, windowStart + windowLength);
    peak = Math.max(peak, Math.abs(sum(window)) / window.length || 0);
  }
  return peak;
}

/**
 * Finds the turns of an unlabeled log, and labels each `'normal'` or `'sharp'` by its outcome. The labels come from the
 * rule that {@link describeLabelRule} states; they are not a driver's stated intention. Without yaw rate, the rule
 * estimates it from speed with steering or lateral acceleration, or reads the steering angle alone. A signal that is
 * always 0 counts as absent if another can replace it.
 *
 * @returns The turns in time order, in seconds.
 * @throws `INSUFFICIENT_DATA` unless the log has yaw rate, steering angle, or lateral acceleration with speed.
 */
export function labelTurns(log: DriveLog, options?: LabelTurnsOptions): RuleLabeledTurn[] {
  const {
    log: checkedLog,
    turning,
    severity,
    edge,
    minPeak,
    minHeading,
    sharpAt,
  } = resolveRule('labelTurns', log, options);
  const { sampleRate, length } = checkedLog;
  const values = cleanSignal(
    turning.values,
    turning.unit === 'deg' ? 'steeringAngle' : 'yawRate',
    checkedLog,
  );
  const severityValues =
    severity === turning ? values : cleanSignal(severity.values, 'lateralAcceleration', checkedLog);
  const windowLength = Math.max(1, Math.round(SEVERITY_SECONDS * sampleRate));
  const turns: RuleLabeledTurn[] = [];
  for (
    let startIndex = 0, endIndex = 0;
    startIndex < length;
    startIndex = Math.max(endIndex, startIndex + 1)
  ) {
    const side = Math.sign(values[startIndex]);
    for (endIndex = startIndex; side * values[endIndex] > edge; ) endIndex++;
    if (endIndex === startIndex) continue;
    const segment = values.subarray(startIndex, endIndex);
    if (!segment.some((value) => side * value > minPeak) || (side * sum(segment)) / sampleRate < minHeading)
      continue;
    const peak = computePeakMean(severityValues, startIndex, endIndex, windowLength);
    // The severity signal is missing throughout, so the turn cannot be labeled.
    if (peak === 0) continue;
    const label = peak >= sharpAt ? 'sharp' : 'normal';
    turns.push({
      start: startIndex / sampleRate,
      end: endIndex / sampleRate,
      label,
      direction: toDirection(side),
      severity: peak,
    });
  }
  return turns;
}

/**
 * Describes the rule that {@link labelTurns} applies to a log, which depends on the log's signals.
 *
 * @returns Two English sentences.
 * @throws `INSUFFICIENT_DATA` unless the log has yaw rate, steering angle, or lateral acceleration with speed.
 */
export function describeLabelRule(log: DriveLog, options?: LabelTurnsOptions): string {
  const { turning, severity, edge, minPeak, minHeading, sharpAt } = resolveRule(
    'describeLabelRule',
    log,
    options,
  );
  const heading = minHeading > 0 ? ` and ${minHeading} degrees of heading` : '';
  return (
    `A turn runs while the ${turning.name} is over ${edge} ${turning.unit}, and passes ${minPeak} ${turning.unit}${heading}. ` +
    `It is sharp if its half-second mean ${severity.name} reaches ${+sharpAt.toPrecision(4)} ${severity.unit}, and otherwise normal.`
  );
}
