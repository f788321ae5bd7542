import { type DriveLog, range, type SignalName } from '@mi/core';
import { simulateTurns } from '@mi/simulate';
import { scoreTurns, TurnRecognizer } from '../src';

export const [heldOut, ...training] = simulateTurns({ turns: 96, drives: 4 });

export function mapSignals(
  log: DriveLog,
  map: (values: Float64Array, name: SignalName) => ArrayLike<number> | undefined,
): DriveLog {
  const entries = Object.entries(log.signals).map(([name, values]) => [
    name,
    map(Float64Array.from(values), name as SignalName),
  ]);
  return { ...log, signals: Object.fromEntries(entries.filter(([, values]) => values)) };
}

export const keepSignals = (log: DriveLog, ...names: SignalName[]) =>
  mapSignals(log, (values, name) => (names.includes(name) ? values : undefined));

export function toSamples({ signals }: DriveLog) {
  const columns = Object.entries(signals);
  return range(columns[0][1].length).map((index) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[index]])),
  );
}

/** Creates a 10 Hz signal that is linear between `[seconds, value]` points. */
export function createPolyline(...points: [number, number][]): number[] {
  return points.slice(1).flatMap(([time, value], index) => {
    const [startTime, start] = points[index];
    const stepCount = Math.round(10 * (time - startTime));
    return range(stepCount).map((step) => start + ((value - start) * step) / stepCount);
  });
}

export const getEvents = (decisions) => decisions.flatMap(({ events }) => events);
export const getStartEvents = (decisions) => getEvents(decisions).filter(({ type }) => type === 'start');

export const cloneRecognizer = (model) => TurnRecognizer.fromJSON(JSON.parse(JSON.stringify(model)));

export const relabelDrives = (drives, getLabel) =>
  drives.map(({ log, turns }) => ({
    log,
    turns: turns.map((turn, index) => ({ ...turn, label: getLabel(turn, index, log) })),
  }));

export const getAccuracyAt2s = (model, drives) =>
  scoreTurns(model, drives, { times: [2] }).accuracy.hybrid[0].estimate;
