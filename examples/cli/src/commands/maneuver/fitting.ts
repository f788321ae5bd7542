// What `train` and `evaluate` share.
import { MiError } from '@mi/core';
import { readSignalLog } from '@mi/io/node';
import {
  evaluateManeuvers,
  type Maneuver,
  type ManeuverEvaluation,
  type ManeuverRecognizer,
} from '@mi/maneuver';
import { withProgress } from '../../shell/progress';
import { type FitFlags, loadLogs } from '../drive/dataset';
import { MANEUVER_LABEL_FILE } from '../drive/inputs';
import { applyLabelFiles, type LabeledLog, type LabelKind } from '../drive/label-files';
import { ModelLogReader, runWithDriveNames, toReaderOptions } from '../drive/logs';

export interface ManeuverFitFlags extends FitFlags {
  maneuvers?: string[];
  signals?: string[];
  horizonSeconds?: number;
  frameRate?: number;
}

/** A labeled log whose events are also its `maneuvers`, as `@mi/maneuver` names them. */
export interface NamedDrive extends LabeledLog {
  maneuvers: Maneuver[];
}

const MANEUVER_LABELS: LabelKind = { flag: '--maneuvers', backgroundLabel: 'none', allowsInstants: true };

/** Checks that the outputs `names` are writable, and reads the logs with their labels, as `model` needs them if given. */
export async function loadDrives<const Name extends string>(
  inputs: string[],
  flags: ManeuverFitFlags,
  names: Name[],
  model?: ManeuverRecognizer,
) {
  const { output, logs, labelFiles } = await loadLogs(inputs, flags, names, {
    labelFileName: MANEUVER_LABEL_FILE,
    explicitLabelPaths: flags.maneuvers,
    readLog: readSignalLog,
    readerOptions: model ? new ModelLogReader(model, flags) : toReaderOptions(flags, flags.signals),
  });
  const labels = await applyLabelFiles(logs, labelFiles, MANEUVER_LABELS, flags.labelClock);
  if (!labels) {
    const message = `no labels were found; give a file with the columns file,start,end,label, or put ${MANEUVER_LABEL_FILE} beside the logs`;
    throw new MiError('INVALID_INPUT', '--maneuvers', message);
  }
  const drives = labels.labeledLogs.map((log): NamedDrive => ({ ...log, maneuvers: log.events }));
  return { output, drives, source: labels.source };
}

/** Returns the flags that are options of `ManeuverRecognizer.fit`. The reader has already applied `--signals`. */
export function getFitOptions({
  horizonSeconds,
  frameRate,
  confidence,
  falseAlarmsPerHour,
  precision,
  seed,
}: ManeuverFitFlags) {
  return { horizonSeconds, frameRate, confidence, falseAlarmsPerHour, precision, seed };
}

/** Cross-validates under a progress bar. */
export function crossValidate(drives: NamedDrive[], flags: ManeuverFitFlags): Promise<ManeuverEvaluation> {
  const options = { ...getFitOptions(flags), folds: flags.folds };
  return runWithDriveNames(drives, () =>
    withProgress('Holding out drives', (reportProgress) =>
      evaluateManeuvers(drives, {
        ...options,
        onProgress: ({ done, total }) => reportProgress(done / total),
      }),
    ),
  );
}
