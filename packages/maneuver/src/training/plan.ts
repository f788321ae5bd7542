// Decides what a fit uses: the drives, the signals, the frame rate and the held-out folds.
import { describeValue, getDistinctLabels, type Label, MiError, quantile } from '@mi/core';
import type { Split } from '@mi/eval';
import { type CheckedDrive, getSignal, NONE } from '../data/drives';
import { computeLogFingerprint } from '../data/fingerprint';
import { createEventFolds, DEFAULT_FOLD_COUNT, splitBetweenEvents } from '../data/folds';
import { isRepresentative, selectFrameRate } from '../data/frame-rate';
import { fitSignalScaling, type SignalScaling } from '../features/frames';
import { createWindowLayout } from '../features/window-statistics';
import type { FitSettings } from './options';

/** A drive, or a block of one that starts `offset` seconds into it. */
export interface DriveBlock extends CheckedDrive {
  group: Label;
  driveIndex: number;
  offset: number;
}

const MAX_SIGNAL_COUNT = 128;
const MAX_CLASS_COUNT = 64;
/** The longest window spans this quantile of the maneuvers' durations, including the horizon. */
const DURATION_QUANTILE = 0.95;

const getLabels = ({ maneuvers }: CheckedDrive) => maneuvers.map(({ label }) => label);
const summarizeDrive = (drive: CheckedDrive) => ({
  sampleRate: drive.log.sampleRate,
  labels: getLabels(drive),
});

function selectSignals(
  functionName: string,
  drives: readonly CheckedDrive[],
  requestedNames?: readonly string[],
) {
  const logs = drives.map(({ log }) => log);
  const availableNames = [...new Set(logs.flatMap(({ signals }) => Object.keys(signals)))];
  const summaries = drives.map(summarizeDrive);
  const isCommon = (name: string) =>
    isRepresentative(
      summaries.filter((_, index) => getSignal(logs[index], name)),
      summaries,
    );
  const names = getDistinctLabels(requestedNames ?? availableNames.filter(isCommon));
  const signals: SignalScaling[] = [];
  for (const name of names) {
    const scaling = fitSignalScaling(logs, name);
    if (scaling && signals.push(scaling) > MAX_SIGNAL_COUNT) {
      const message = `more than ${MAX_SIGNAL_COUNT} signals vary; select at most that many with the signals option`;
      throw new MiError('LIMIT_EXCEEDED', functionName, message);
    }
    if (!scaling && requestedNames) {
      const message = `signals includes ${describeValue(name)}, which is absent or constant in every drive; the drives have ${availableNames.join(', ')}`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
  }
  if (signals.length === 0) {
    const message = `no signal varies and is present in most drives; the drives have ${availableNames.join(', ') || 'no values'}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  return {
    signals,
    unusedNames: requestedNames ? [] : availableNames.filter((name) => !names.includes(name)),
  };
}

/**
 * Creates held-out folds. Copies of a log share a group. A drive is cut into blocks if its group is the only one with
 * one of its classes, since that class could otherwise never be both learned and tested.
 *
 * @returns No splits if there is only one block.
 */
export function planFolds(
  drives: readonly CheckedDrive[],
  getFoldCount: (groupCount: number) => number,
  seed: number,
): { blocks: DriveBlock[]; splits: Split[] } {
  const groups = drives.map(({ log, group }, index) =>
    JSON.stringify(group ?? [computeLogFingerprint(log) ?? index]),
  );
  const groupsByClass = new Map<string, Set<string>>();
  for (const [index, drive] of drives.entries()) {
    for (const label of getLabels(drive))
      groupsByClass.set(label, (groupsByClass.get(label) ?? new Set()).add(groups[index]));
  }
  const firstIndexByGroup = new Map(groups.map((group, index) => [group, index] as const).reverse());
  const labelsByClass = Map.groupBy(drives.flatMap(getLabels), (label) => label);
  const isSingleGroupClass = (label: string) =>
    groupsByClass.get(label)?.size === 1 && labelsByClass.get(label)?.length !== 1;
  const blocks = drives
    .flatMap((drive, driveIndex): DriveBlock[] => {
      const group = firstIndexByGroup.get(groups[driveIndex]) as number;
      if (firstIndexByGroup.size > 1 && !getLabels(drive).some(isSingleGroupClass))
        return [{ ...drive, group, driveIndex, offset: 0 }];
      const driveKey = computeLogFingerprint(drive.log) ?? driveIndex;
      return splitBetweenEvents(drive.log, drive.maneuvers, DEFAULT_FOLD_COUNT).map(
        ({ log, events, offset }, blockIndex) => ({
          log,
          maneuvers: events,
          group: `${driveKey}:${blockIndex}`,
          driveIndex,
          offset,
        }),
      );
    })
    .filter(({ log }) => log.length > 0);
  const units = blocks.map((block) => ({ group: block.group, labels: getLabels(block) }));
  const groupCount = new Set(units.map(({ group }) => group)).size;
  return { blocks, splits: groupCount > 1 ? createEventFolds(units, getFoldCount(groupCount), seed) : [] };
}

/** Selects the drives, classes, signals, frame rate and windows of a fit. */
export function planFit(functionName: string, allDrives: readonly CheckedDrive[], settings: FitSettings) {
  const nonEmptyDrives = allDrives.filter(({ log }) => log.length > 0);
  const classes = [NONE, ...getDistinctLabels(nonEmptyDrives.flatMap(getLabels))];
  if (classes.length === 1)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'no drive has a labeled maneuver');
  if (classes.length - 1 > MAX_CLASS_COUNT) {
    const message = `the maneuvers have ${classes.length - 1} distinct labels, and the limit is ${MAX_CLASS_COUNT}`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const { frameRate, minSampleRate } = selectFrameRate(
    nonEmptyDrives.map(summarizeDrive),
    settings.frameRate,
  );
  const fastDrives = nonEmptyDrives.filter(({ log }) => log.sampleRate >= minSampleRate);
  const { signals, unusedNames } = selectSignals(functionName, fastDrives, settings.signals);
  const drives = fastDrives.filter(({ log }) => signals.some(({ name }) => getSignal(log, name)));
  if (drives.every(({ maneuvers }) => maneuvers.length === 0)) {
    const message = `no drive with a labeled maneuver has any of the signals ${signals.map(({ name }) => name).join(', ')}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }

  const notes = allDrives.flatMap((drive, index) => {
    const { log } = drive;
    if (log.length === 0) return [];
    if (log.sampleRate < minSampleRate) {
      return [
        `drives[${index}] was not used: its ${log.sampleRate} Hz is too slow for a frame rate of ${frameRate} Hz`,
      ];
    }
    const absentNames = signals.flatMap(({ name }) => (getSignal(log, name) ? [] : [name]));
    if (absentNames.length === signals.length)
      return [`drives[${index}] was not used: it has none of the model's signals`];
    return absentNames.length > 0
      ? [`drives[${index}] lacks ${absentNames.join(', ')}, which counts as missing there`]
      : [];
  });
  if (unusedNames.length > 0)
    notes.push(`not used, because too few drives have them: ${unusedNames.join(', ')}`);

  const durations = drives.flatMap(({ maneuvers }) => maneuvers.map(({ start, end }) => end - start));
  const windows = createWindowLayout(
    settings.horizonSeconds + quantile(durations, DURATION_QUANTILE),
    frameRate,
  );
  return { drives, classes, signals, frameRate, windows, notes };
}
