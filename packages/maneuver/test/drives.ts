import { Random, range } from '@mi/core';
import { ManeuverRecognizer } from '../src';

export const SAMPLE_RATE = 2;

/**
 * Simulates a drive at 2 Hz. The throttle is released from 2 s before braking, and the indicator is set from 2 s before a
 * lane change. Unlabeled coasting lowers the throttle by `coastingFraction` of a full release.
 */
export function simulateDrive(seed: number, { maneuverCount = 6, coastingFraction = 0 } = {}) {
  const random = new Random(seed);
  const maneuvers = range(maneuverCount).map((index) => {
    const start = 30 * index + random.integer(4) + 8;
    return { start, end: start + 3, label: index % 2 ? 'brake' : 'lane change' };
  });
  const times = range(30 * maneuverCount * SAMPLE_RATE).map((index) => index / SAMPLE_RATE);
  const isInManeuverWindow = (label, time, leadSeconds) =>
    Number(
      maneuvers.some(
        (maneuver) => maneuver.label === label && time >= maneuver.start - leadSeconds && time < maneuver.end,
      ),
    );
  const getThrottleRelease = (time) =>
    isInManeuverWindow('brake', time, 2) + (time % 30 >= 20 && time % 30 < 25 ? coastingFraction : 0);
  const signals = {
    throttle: times.map((time) => random.normal(30 * (1 - getThrottleRelease(time)), 4)),
    indicator: times.map((time) => isInManeuverWindow('lane change', time, 2)),
    steering: times.map((time) => random.normal(20 * isInManeuverWindow('lane change', time, 2), 3)),
  };
  return { log: { sampleRate: SAMPLE_RATE, signals }, maneuvers };
}

export const [testDrive, ...trainingDrives] = range(4).map((seed) => simulateDrive(seed));

export const cloneRecognizer = (model) => ManeuverRecognizer.fromJSON(JSON.parse(JSON.stringify(model)));

export function mapSignals(log, convert) {
  const entries = Object.entries(log.signals).map(([name, values]) => [
    name,
    convert([...(values as number[])], name),
  ]);
  return { ...log, signals: Object.fromEntries(entries.filter(([, values]) => values)) };
}

export function toSamples({ signals }) {
  const columns = Object.entries<number[]>(signals);
  return range(columns[0][1].length).map((index) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[index]])),
  );
}

export const getCommitEvents = (decisions) =>
  decisions.flatMap(({ events }) => events).filter(({ type }) => type === 'commit');
