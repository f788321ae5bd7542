import { readOptions } from '@mi/core';
import { assertMaxFileSize, type InputFile } from '../file/input-file';
import { openLog } from '../log/open';
import {
  type DriveLogOptions,
  type LogSettings,
  type SignalLogOptions,
  selectLogRules,
} from '../log/options';
import { type DriveLogFile, readWholeLog } from '../log/parse';
import type { LogBlockPosition } from '../log/resample/resampler';
import { resampleLogInBlocks, scanLog } from '../log/resample/run';
import type { SignalLogFile } from '../log/resample/scan';
import { openInputFile, readTextFile } from './files';

/** The options of {@link readDriveLog} and {@link streamDriveLog}. */
export interface ReadDriveLogOptions extends DriveLogOptions {
  /** The path of the DBC file that describes a CAN log. */
  dbc?: string;
}

/** The options of {@link readSignalLog} and {@link streamSignalLog}. */
export interface ReadSignalLogOptions extends SignalLogOptions {
  /** The path of the DBC file that describes a CAN log. */
  dbc?: string;
}

const MAX_LOG_BYTES = 2 ** 36;

interface ReaderSpecification {
  functionName: string;
  defaultSignals: LogSettings['defaultSignals'];
}

async function openLogFile(
  { functionName, defaultSignals }: ReaderSpecification,
  path: string,
  options: unknown,
  resources: DisposableStack,
): Promise<{ file: InputFile; settings: LogSettings }> {
  const settings = readOptions(functionName, options, selectLogRules(defaultSignals));
  const file = await openInputFile(functionName, path, resources);
  assertMaxFileSize(file, MAX_LOG_BYTES, 'a single log file');
  const dbc = settings.dbc === undefined ? undefined : await readTextFile(functionName, settings.dbc);
  return { file, settings: { ...settings, dbc, defaultSignals } };
}

async function readLog(
  specification: ReaderSpecification,
  path: string,
  options: unknown,
): Promise<SignalLogFile> {
  using resources = new DisposableStack();
  const { file, settings } = await openLogFile(specification, path, options, resources);
  return await readWholeLog(file, settings);
}

async function* streamLog(specification: ReaderSpecification, path: string, options: unknown) {
  using resources = new DisposableStack();
  const { file, settings } = await openLogFile(specification, path, options, resources);
  yield* resampleLogInBlocks(await scanLog(file.context, await openLog(file, settings), settings));
}

/**
 * Reads a vehicle log. The format is detected from the contents: CSV or similar text, VBO, JSON Lines, Parquet, MCAP,
 * MDF 4, or candump, ASC, BLF or TRC with `dbc`. Any of them may be gzip-compressed.
 *
 * `parseDriveLog` describes units and resampling. A large gzip file is decompressed to the temporary directory.
 *
 * - JSON Lines: nested keys are `a.b`. A key that is a standard signal name has the standard unit, and `null` is a
 *   dropout.
 * - Parquet: one row per sample, with flat columns. It needs the memory of one row group.
 * - MCAP: messages of up to 64 KB, at their log times. The yaw rate, lateral acceleration and speed of ROS's `Imu`,
 *   `Odometry` and `TwistStamped` are detected.
 * - MDF 4: bus logging with `dbc`, and otherwise measured channels.
 * - VBO: channels from the vehicle bus have truncated names, so list them in `columns`, as in `'SteeringWh#1'`.
 * - candump: the output of `-L`, `-ta` or `-tA`, with or without `-x`. TRC: versions 1.0 to 2.1.
 *
 * @returns The standard signals, uniformly sampled and in the units of `SIGNAL_UNITS`.
 * @throws `INVALID_FILE` for malformed input or a missing column, `AMBIGUOUS_INPUT` for an unknown unit or a
 * duplicate name, `UNSUPPORTED_FORMAT`, `INSUFFICIENT_DATA`, `LIMIT_EXCEEDED` past 20 million samples or 2^29
 * values.
 */
export function readDriveLog(path: string, options?: ReadDriveLogOptions): Promise<DriveLogFile> {
  return readLog({ functionName: 'readDriveLog', defaultSignals: 'standard' }, path, options);
}

/**
 * Like {@link readDriveLog}, for signals with any names.
 *
 * @returns The signals that `options.signals` lists, or else all numeric columns, uniformly sampled.
 * @throws The errors of {@link readDriveLog}.
 */
export function readSignalLog(path: string, options?: ReadSignalLogOptions): Promise<SignalLogFile> {
  return readLog({ functionName: 'readSignalLog', defaultSignals: 'all' }, path, options);
}

/**
 * Like {@link readDriveLog}, in constant memory. The whole file is validated before the first block.
 *
 * @returns Blocks of up to 16,384 samples that concatenate to the result of {@link readDriveLog}. Only the last
 * block's `notes` include the comparison of signs.
 * @throws The errors of {@link readDriveLog}, except that a log may exceed 20 million samples if it has at most 100
 * samples per row.
 */
export function streamDriveLog(
  path: string,
  options?: ReadDriveLogOptions,
): AsyncGenerator<DriveLogFile & LogBlockPosition> {
  return streamLog({ functionName: 'streamDriveLog', defaultSignals: 'standard' }, path, options);
}

/**
 * Like {@link streamDriveLog}, for signals with any names.
 *
 * @returns Blocks that concatenate to the result of {@link readSignalLog}.
 * @throws The errors of {@link streamDriveLog}.
 */
export function streamSignalLog(
  path: string,
  options?: ReadSignalLogOptions,
): AsyncGenerator<SignalLogFile & LogBlockPosition> {
  return streamLog({ functionName: 'streamSignalLog', defaultSignals: 'all' }, path, options);
}
