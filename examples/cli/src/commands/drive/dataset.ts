// Loads the labeled logs that `train` and `evaluate` work on.
import { describeValue, getDistinctLabels } from '@mi/core';
import { assertDistinctLogs, type OperatingTarget } from '@mi/maneuver';
import type { OutputOptions } from '../../shell/command';
import { openOutput } from '../../shell/output';
import { findInputs, type LabelFile } from './inputs';
import type { LabelClock } from './label-clock';
import type { LabeledLog } from './label-files';
import {
  findTrainingLogs,
  type LogFlags,
  type LogReader,
  type ModelInfo,
  type ModelLogReader,
  type ReaderOptions,
  readLogs,
} from './logs';

/** The values of the flags of `addFitOptions`. */
export interface FitFlags extends OutputOptions, LogFlags, OperatingTarget {
  labelClock?: LabelClock;
  confidence?: number;
  folds?: number;
  seed: number;
  model?: string;
}

/** Checks that the outputs `names` are writable, then reads the logs and rejects copies among them. */
export async function loadLogs<const Name extends string>(
  inputs: string[],
  flags: FitFlags,
  names: Name[],
  options: {
    labelFileName: string;
    explicitLabelPaths?: string[];
    readLog: LogReader;
    readerOptions: ReaderOptions | ModelLogReader;
  },
) {
  const { logPaths, labelFiles } = await findInputs(inputs, { ...options, dbc: flags.dbc });
  const getPath = ({ path }: LabelFile) => path;
  const output = openOutput(flags, names, [
    ...logPaths,
    ...labelFiles.map(getPath),
    ...(flags.model ? [flags.model] : []),
  ]);
  const logs = await readLogs(logPaths, options.readLog, options.readerOptions);
  assertDistinctLogs(
    'mi',
    logs.map(({ log }) => log),
    (index) => logPaths[index],
  );
  return { output, logs, labelFiles };
}

/** Returns the log with the most events. */
export function findLogWithMostEvents<Log extends LabeledLog>(logs: readonly Log[]): Log {
  return logs.reduce((selectedLog, log) =>
    log.events.length > selectedLog.events.length ? log : selectedLog,
  );
}

/** Returns the labels that occur in `logs`, sorted. */
export function getLabels(logs: readonly LabeledLog[]): string[] {
  return getDistinctLabels(logs.flatMap(({ events }) => events.map(({ label }) => label)));
}

/** Returns the paths of `logs` that `model` was trained on, and warnings about them and about unknown labels. */
export function checkSavedModel(
  model: ModelInfo & { classes: readonly string[] },
  logs: readonly LabeledLog[],
) {
  const { trainingLogs, warnings } = findTrainingLogs(model, logs);
  for (const label of getLabels(logs).filter((name) => !model.classes.includes(name))) {
    warnings.push(
      `The model has no class ${describeValue(label)}, so every event with that label counts as missed.`,
    );
  }
  return { trainingLogs, warnings };
}
