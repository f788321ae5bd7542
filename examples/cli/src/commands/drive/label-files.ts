// Assigns events to logs from label files with the columns file,start,end,label.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { MiError } from '@mi/core';
import type { Table } from '@mi/io';
import { readTable } from '@mi/io/node';
import type { Maneuver } from '@mi/maneuver';
import { printNote } from '../../shell/progress';
import { isInside, type LabelFile } from './inputs';
import {
  type ActivityMeasure,
  detectLabelClock,
  type LabelClock,
  startsInLog,
  toElapsedInterval,
} from './label-clock';
import { getDuration, type NamedLog, summarizeNames } from './logs';

/** What differs between turn labels and maneuver labels. */
export interface LabelKind {
  /** The flag that names a label file. */
  flag: string;
  /** The label of everything outside the events. */
  backgroundLabel: string;
  /** Whether an event may have zero duration. */
  allowsInstants: boolean;
  measureActivity?: ActivityMeasure;
  /** Returns whether a log that no label file covers contains events. If omitted, such a log is assumed to contain some. */
  hasEvents?: (log: NamedLog['log']) => boolean;
}

export interface LabeledLog extends NamedLog {
  events: Maneuver[];
  /** From a `driver`, `subject` or `group` column. */
  group?: string;
}

/** Returns a path's components, innermost first, in lower case and without the file's extensions. */
const getReversedPathComponents = (path: string) =>
  path
    .toLowerCase()
    .replace(/(\.[a-z][a-z\d]*)?(\.gz)?$/, '')
    .split(/[\\/]/)
    .reverse();

/** Returns each row's log: by its path from the label file or, if no file is there, by the longest matching path suffix. */
function findRowLogs(
  table: Table,
  { path, isExplicit }: LabelFile,
  logs: readonly NamedLog[],
): (NamedLog | undefined)[] {
  const directory = dirname(path);
  const candidates = isExplicit ? logs : logs.filter((log) => isInside(directory, log.path));
  const columnNames = ['file', 'log', 'drive'];
  const column = candidates.length > 1 ? table.require(...columnNames) : table.find(...columnNames);
  if (column === undefined) return Array(table.rowCount).fill(candidates[0]);
  const files = table.text(column);
  if (files.includes('')) throw table.error(files.indexOf(''), 'the file cell is empty; every row needs one');
  const logsByRealPath = new Map(logs.map((log) => [realpathSync(log.path), log]));
  const logsByStem = Map.groupBy(candidates, (log) => getReversedPathComponents(log.path)[0]);
  const findLog = (file: string, row: number) => {
    const filePath = resolve(directory, file.replaceAll('\\', '/'));
    if (existsSync(filePath)) return logsByRealPath.get(realpathSync(filePath));
    const components = getReversedPathComponents(file);
    let matches = logsByStem.get(components[0]) ?? [];
    for (let depth = 1; depth < components.length && matches.length > 1; depth++) {
      const deeperMatches = matches.filter(
        (log) => getReversedPathComponents(resolve(log.path))[depth] === components[depth],
      );
      if (deeperMatches.length > 0) matches = deeperMatches;
    }
    const siblings = matches.filter((log) => resolve(dirname(log.path)) === resolve(dirname(filePath)));
    if (siblings.length === 1 || matches.length <= 1) return siblings[0] ?? matches[0];
    const message = `${file} is not a path from this file, and matches ${summarizeNames(matches.map((log) => log.path))}`;
    throw table.error(row, message, 'AMBIGUOUS_INPUT');
  };
  const logsByFile = new Map<string, NamedLog | undefined>();
  return files.map((file, row) => logsByFile.getOrInsertComputed(file, () => findLog(file, row)));
}

async function readLabelFile(
  file: LabelFile,
  logs: readonly NamedLog[],
  kind: LabelKind,
  requestedClock?: LabelClock,
) {
  const table = await readTable(file.path, {
    functionName: kind.flag,
    expect: ['file', 'start', 'end', 'label'],
  });
  const [starts, ends] = ['start', 'end'].map((name) =>
    table.seconds(table.require(name, `${name}_s`, `${name} (s)`)),
  );
  const labels = table.labels(table.require('label', 'class'));
  const groupColumn = table.find('driver', 'subject', 'group');
  const rows = findRowLogs(table, file, logs).flatMap((namedLog, row) =>
    namedLog ? [{ namedLog, row, start: starts[row], end: ends[row] }] : [],
  );
  // Only `mi turning label` writes this column, and it writes elapsed times.
  const isFromRule = table.find('severity') !== undefined;
  const clock =
    requestedClock ?? (isFromRule ? 'elapsed' : detectLabelClock(file.path, rows, kind.measureActivity));
  if (clock === 'log' && !requestedClock) printNote(`${file.path}: its times are on the logs' own clocks`);

  const labeledLogs = new Map<NamedLog, LabeledLog>();
  for (const interval of rows) {
    const { namedLog, row } = interval;
    const { start, end } = toElapsedInterval(interval, clock);
    const isBackground = labels[row].toLowerCase() === kind.backgroundLabel;
    const allowsZeroDuration = kind.allowsInstants || isBackground;
    if (!(allowsZeroDuration ? start <= end : start < end)) {
      const relation = allowsZeroDuration ? 'at least' : 'greater than';
      throw table.error(row, `end (${ends[row]} s) must be ${relation} start (${starts[row]} s)`);
    }
    if (
      !startsInLog(namedLog, { start, end }) ||
      (!allowsZeroDuration && start >= getDuration(namedLog.log))
    ) {
      const message = `the interval from ${starts[row]} to ${ends[row]} s does not fit ${namedLog.path}, which lasts ${getDuration(namedLog.log)} s; give seconds from its first row`;
      throw table.error(row, message);
    }
    const group = groupColumn === undefined ? undefined : table.cell(row, groupColumn) || undefined;
    const labeledLog = labeledLogs.get(namedLog) ?? { ...namedLog, events: [], group };
    if (!isBackground) labeledLog.events.push({ start, end, label: labels[row] });
    labeledLogs.set(namedLog, labeledLog);
  }
  return { labeledLogs, isFromRule, unusedRowCount: table.rowCount - rows.length };
}

/** Makes labels that differ only in case equal across files, as they already are within one. */
function unifyLabelCase(logs: readonly LabeledLog[]): void {
  const spellings = new Map<string, string>();
  for (const event of logs.flatMap(({ events }) => events)) {
    const key = event.label.toLowerCase();
    event.label = spellings.get(key) ?? event.label;
    spellings.set(key, event.label);
  }
}

/**
 * Labels each log from the first label file that names it.
 *
 * @returns The logs, without those whose events are unlabeled, and a sentence on where the labels came from; or
 * `undefined` if no label file names any of the logs.
 * @throws `INVALID_INPUT` if an explicit label file names none of the logs.
 */
export async function applyLabelFiles(
  logs: readonly NamedLog[],
  labelFiles: readonly LabelFile[],
  kind: LabelKind,
  clock?: LabelClock,
): Promise<{ labeledLogs: LabeledLog[]; source: string } | undefined> {
  const labeled = new Map<NamedLog, LabeledLog>();
  const usedFiles: (LabelFile & { isFromRule: boolean })[] = [];
  for (const file of labelFiles) {
    if (!file.isExplicit && labeled.size === logs.length && usedFiles.some(({ isExplicit }) => isExplicit))
      break;
    const { labeledLogs, isFromRule, unusedRowCount } = await readLabelFile(file, logs, kind, clock);
    const newEntries = [...labeledLogs].filter(([log]) => !labeled.has(log));
    if (labeledLogs.size === 0 && file.isExplicit) {
      throw new MiError(
        'INVALID_INPUT',
        kind.flag,
        `${file.path} names none of these logs; its paths are relative to its own directory`,
      );
    }
    if (newEntries.length === 0) {
      printNote(
        `${file.path} is not used: ${labeledLogs.size > 0 ? 'another label file takes precedence' : 'it names none of these logs'}`,
      );
      continue;
    }
    if (unusedRowCount > 0)
      printNote(`${file.path}: ${unusedRowCount} rows are about other logs, and are not used`);
    for (const [log, labeledLog] of newEntries) labeled.set(log, labeledLog);
    usedFiles.push({ ...file, isFromRule });
  }
  if (usedFiles.length === 0) return undefined;

  const labeledDirectories = new Set(labeled.keys().map(({ path }) => resolve(dirname(path))));
  const isCovered = ({ path }: NamedLog) =>
    labeledDirectories.has(resolve(dirname(path))) ||
    usedFiles.some((file) => isInside(dirname(file.path), path));
  const { background = [], unlabeled = [] } = Object.groupBy(
    logs.filter((log) => !labeled.has(log)),
    (log) => (isCovered(log) || kind.hasEvents?.(log.log) === false ? 'background' : 'unlabeled'),
  );
  const listPaths = (list: NamedLog[]) => summarizeNames(list.map(({ path }) => path));
  if (background.length > 0)
    printNote(`No label names ${listPaths(background)}, so every sample there is "${kind.backgroundLabel}"`);
  if (unlabeled.length > 0) {
    printNote(
      `Not used, because no label file covers the directory: ${listPaths(unlabeled)}. To use a log without events, give it a row labeled "${kind.backgroundLabel}"`,
    );
  }
  const labeledLogs = logs
    .filter((log) => !unlabeled.includes(log))
    .map((log) => labeled.get(log) ?? { ...log, events: [] });
  for (const { events } of labeledLogs) events.sort((a, b) => a.start - b.start);
  unifyLabelCase(labeledLogs);
  const origin = usedFiles.some(({ isFromRule }) => isFromRule) ? ', which began as labels by rule' : '';
  return {
    labeledLogs,
    source: `Labels from ${summarizeNames(usedFiles.map(({ path }) => path))}${origin}.`,
  };
}
