import { describeValue, MiError, range, SIGNAL_NAMES, type SignalName } from '@mi/core';
import { type DriveSummary, isRepresentative, selectFrameRate } from '@mi/maneuver';
import { type Drive, hasNonzeroValue } from './drives';

/** The drives that a fit uses, and what they have in common. */
export interface DriveSelection {
  /** The indices of the drives that are used. */
  indices: number[];
  signals: SignalName[];
  /** In Hz. */
  frameRate: number;
  /** Why each other drive is not used. */
  notes: string[];
}

interface SummaryWithSignals extends DriveSummary {
  index: number;
  signals: SignalName[];
}

/** A signal that is always 0, in all logs or in a log with turns, is a sensor that was not connected. */
function summarizeDrives(drives: readonly Drive[]): SummaryWithSignals[] {
  const activeNames = SIGNAL_NAMES.filter((name) =>
    drives.some(({ log }) => hasNonzeroValue(log.signals[name])),
  );
  return drives.flatMap(({ log, turns }, index) => {
    const signals = activeNames.filter((name) =>
      turns.length > 0 ? hasNonzeroValue(log.signals[name]) : name in log.signals,
    );
    return log.length > 0
      ? [{ index, sampleRate: log.sampleRate, labels: turns.map(({ label }) => label), signals }]
      : [];
  });
}

const filterBySignals = (drives: readonly SummaryWithSignals[], names: readonly SignalName[]) =>
  drives.filter(({ signals }) => names.every((name) => signals.includes(name)));

/** Returns the largest set of signals that a representative subset of the drives has. */
function selectSignalSet(drives: readonly SummaryWithSignals[]): SignalName[] {
  const subsets = range(2 ** SIGNAL_NAMES.length).map((mask) =>
    SIGNAL_NAMES.filter((_, bit) => !((mask >> (SIGNAL_NAMES.length - 1 - bit)) & 1)),
  );
  return (
    subsets
      .sort((a, b) => b.length - a.length)
      .find((names) => isRepresentative(filterBySignals(drives, names), drives)) ?? []
  );
}

/**
 * Selects the signals and the frame rate that most drives support, and excludes the drives that do not, so that one outlier
 * log cannot degrade the fit to the others.
 *
 * @throws `INSUFFICIENT_DATA` if no drive has a turn; `INVALID_OPTION` if most drives lack one of `options.signals`.
 */
export function selectDrives(
  functionName: string,
  drives: readonly Drive[],
  options: { signals?: readonly SignalName[]; frameRate?: number },
): DriveSelection {
  if (drives.every(({ turns }) => turns.length === 0)) {
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      'no drive has a labeled turn; labelTurns can label a log',
    );
  }
  const summaries = summarizeDrives(drives);
  const { frameRate, minSampleRate } = selectFrameRate(summaries, options.frameRate);
  const fastDrives = summaries.filter(({ sampleRate }) => sampleRate >= minSampleRate);
  const signals = options.signals
    ? SIGNAL_NAMES.filter((name) => options.signals?.includes(name))
    : selectSignalSet(fastDrives);
  const getAbsentNames = (drive: SummaryWithSignals) =>
    signals.filter((name) => !drive.signals.includes(name));
  const selected = filterBySignals(fastDrives, signals);
  const incomplete = fastDrives.find((drive) => getAbsentNames(drive).length > 0);
  if (incomplete && !isRepresentative(selected, fastDrives)) {
    const message = `signals includes ${describeValue(getAbsentNames(incomplete)[0])}, which drives[${incomplete.index}] lacks`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const indices = selected.map(({ index }) => index);
  const notes = summaries.flatMap((drive) => {
    const prefix = `drives[${drive.index}] was not used`;
    if (drive.sampleRate < minSampleRate)
      return [`${prefix}: its ${drive.sampleRate} Hz is too slow for a frame rate of ${frameRate} Hz`];
    const absentNames = getAbsentNames(drive);
    return absentNames.length > 0
      ? [`${prefix}: it lacks ${absentNames.join(', ')}, which the other drives have`]
      : [];
  });
  return { indices, signals, frameRate, notes };
}
