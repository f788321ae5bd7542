// The flags that `mi turning` and `mi maneuver` share.
import { type Command, Option } from 'commander';
import {
  appendValue,
  parseKeyValuePairs,
  parseNonNegativeInteger,
  parseNumber,
  parsePositiveInteger,
} from '../../shell/arguments';

export const LOGS_DESCRIPTION =
  'logs in any supported format, or directories, which are searched recursively';

/** Adds the flags that control how logs are read. */
export function addLogOptions(command: Command): Command {
  return command
    .optionsGroup('Reading logs:')
    .option(
      '--columns <pairs>',
      'columns with nonstandard names, as yawRate=GyroZ,speed=Vel,time=t',
      parseKeyValuePairs,
    )
    .option(
      '--units <pairs>',
      'units that a log does not state, as steeringAngle=deg,speed=km/h',
      parseKeyValuePairs,
    )
    .option('--scale <pairs>', 'factors, as yawRate=-1 where right is positive', parseKeyValuePairs)
    .option(
      '--signs <pairs>',
      'columns that hold the sign of a magnitude, as steeringAngle=SteerDir',
      parseKeyValuePairs,
    )
    .option('--sample-rate <hz>', 'resample to this rate; without times, the rate of the rows', parseNumber)
    .option('--max-gap <seconds>', 'the longest gap that is interpolated', parseNumber)
    .option('--dbc <file>', 'the DBC file that describes CAN logs')
    .option('--bus <name>', 'the CAN interface to read, where there are several')
    .addOption(new Option('--decimal <mark>', 'the decimal mark, where it is ambiguous').choices(['.', ',']))
    .optionsGroup('Options:');
}

/** Adds the flags of training and cross-validation. `labelName` is `turns` or `maneuvers`. */
export function addFitOptions(command: Command, labelName: string, defaultConfidence: string): Command {
  return addLogOptions(command)
    .argument('<logs...>', LOGS_DESCRIPTION)
    .option(
      `--${labelName} <file>`,
      `labels as file,start,end,label; repeatable (default: each ${labelName}.csv beside the logs)`,
      appendValue,
    )
    .addOption(
      new Option(
        '--label-clock <clock>',
        "whether label times count from a log's first row or are on its time column (default: detected)",
      ).choices(['elapsed', 'log']),
    )
    .option(
      '--confidence <probability>',
      `the probability at which to commit to a label (default: ${defaultConfidence})`,
      parseNumber,
    )
    .option(
      '--false-alarms-per-hour <rate>',
      'fit the commit threshold to at most this rate, on held-out drives',
      parseNumber,
    )
    .option(
      '--precision <fraction>',
      'fit the commit threshold to at least this fraction of correct commitments',
      parseNumber,
    )
    .option(
      '--folds <count>',
      'held-out folds (default: one per drive, or 5 above eight drives)',
      parsePositiveInteger,
    )
    .option('--seed <number>', 'the same seed gives the same result', parseNonNegativeInteger, 1);
}

/** Adds `--model` to an `evaluate` command. `fitFlags` are its additional training flags, which conflict with `--model`. */
export function addSavedModelOption(command: Command, fitFlags: string[]): Command {
  const option = new Option(
    '-m, --model <file>',
    'score this saved model instead, on logs that it was not trained on',
  );
  return command.addOption(
    option.conflicts([...fitFlags, 'signals', 'confidence', 'falseAlarmsPerHour', 'precision', 'folds']),
  );
}

/** Adds the argument and the flags of a `predict` command. */
export function addPredictOptions(command: Command, defaultDirectory: string): Command {
  return addLogOptions(command)
    .description('decide at every sample of logs, or live on standard input')
    .argument(
      '<logs...>',
      `${LOGS_DESCRIPTION}; or - for CSV rows, JSON lines or CAN frames on standard input`,
    )
    .option('-m, --model <file>', 'a model from train', `${defaultDirectory}/model.json`)
    .option(
      '--confidence <probability>',
      "the probability at which to commit to a label (default: the model's)",
      parseNumber,
    );
}
