// What `train` and `evaluate` share.
import {
  type EvaluateTurnsOptions,
  evaluateTurns,
  type TurnEvaluation,
  type TurnRecognizer,
} from '@mi/turning';
import { withProgress } from '../../shell/progress';
import { type FitFlags, loadLogs } from '../drive/dataset';
import { TURN_LABEL_FILE } from '../drive/inputs';
import { ModelLogReader, runWithDriveNames, toReaderOptions } from '../drive/logs';
import { type LabelFlags, labelLogs, type NamedDrive, readTurningLog } from './labels';

export interface TurningFitFlags
  extends FitFlags,
    LabelFlags,
    Pick<EvaluateTurnsOptions, 'signals' | 'preset' | 'times'> {}

/** Checks that the outputs `names` are writable, and reads the logs with their labels, as `model` needs them if given. */
export async function loadDrives<const Name extends string>(
  inputs: string[],
  flags: TurningFitFlags,
  names: Name[],
  model?: TurnRecognizer,
) {
  const { output, logs, labelFiles } = await loadLogs(inputs, flags, names, {
    labelFileName: TURN_LABEL_FILE,
    explicitLabelPaths: flags.turns,
    readLog: readTurningLog,
    readerOptions: model ? new ModelLogReader(model, flags) : toReaderOptions(flags),
  });
  return { output, ...(await labelLogs(logs, labelFiles, flags)) };
}

/** Returns the flags that are options of `TurnRecognizer.fit`. */
export function getFitOptions({
  signals,
  preset,
  confidence,
  falseAlarmsPerHour,
  precision,
  seed,
}: TurningFitFlags) {
  return { signals, preset, confidence, falseAlarmsPerHour, precision, seed };
}

/** Cross-validates under a progress bar. `comparisons` adds other methods. */
export function crossValidate(
  drives: NamedDrive[],
  flags: TurningFitFlags,
  comparisons: EvaluateTurnsOptions = {},
): Promise<TurnEvaluation> {
  const options = { ...getFitOptions(flags), ...comparisons, folds: flags.folds, times: flags.times };
  return runWithDriveNames(drives, () =>
    withProgress('Holding out drives', (reportProgress) =>
      evaluateTurns(drives, { ...options, onProgress: ({ done, total }) => reportProgress(done / total) }),
    ),
  );
}
