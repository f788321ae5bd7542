// Reads logs with the command's flags, and with the reader options stored in a model's metadata.
import { MiError, rule, type SignalLog } from '@mi/core';
import type { SignalLogFile, SignalLogOptions } from '@mi/io';
import { computeLogFingerprint } from '@mi/maneuver';
import { printNote } from '../../shell/progress';

/** The values of the flags of `addLogOptions`. */
export interface LogFlags
  extends Pick<SignalLogOptions, 'sampleRate' | 'maxGap' | 'dbc' | 'bus' | 'decimal'> {
  columns?: Record<string, string>;
  units?: Record<string, string>;
  scale?: Record<string, string>;
  signs?: Record<string, string>;
}

/** Reader options that every log reader accepts. */
export interface ReaderOptions extends Omit<LogFlags, 'columns' | 'scale'> {
  columns?: Record<string, string | string[]>;
  scale?: Record<string, number>;
  signals?: readonly string[];
}

export interface NamedLog {
  path: string;
  log: SignalLogFile;
}

/** What `train` stores in a model's metadata. */
export interface StoredReading {
  options: ReaderOptions;
  /** The columns that the training logs' signals were read from. */
  columnNames: string[];
}

const mapValues = <Value>(pairs: Record<string, string> | undefined, convert: (text: string) => Value) =>
  pairs && Object.fromEntries(Object.entries(pairs).map(([name, text]) => [name, convert(text)]));

const omitUndefined = <Fields extends object>(fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

const getColumnNames = ({ columns }: SignalLogFile, signals: readonly string[]) =>
  Object.entries(columns).flatMap(([signal, sources]) =>
    signals.includes(signal) ? sources.map(({ name }) => name) : [],
  );

/** Converts flags to reader options. `signals` names the signals to read, for readers that take any names. */
export function toReaderOptions(flags: LogFlags, signals?: readonly string[]): ReaderOptions {
  const { units, signs, sampleRate, maxGap, dbc, bus, decimal } = flags;
  // A CAN signal may have a coarse and a fine part, which are written as A+B.
  const columns = mapValues(flags.columns, (text) => (dbc ? text.split('+') : text));
  return omitUndefined({
    columns,
    units,
    scale: mapValues(flags.scale, Number),
    signs,
    sampleRate,
    maxGap,
    dbc,
    bus,
    decimal,
    signals,
  });
}

/** Returns the model metadata that records how the training logs were read. The DBC path is not portable, so it is omitted. */
export function createMetadata(
  { dbc: _dbc, ...options }: ReaderOptions,
  logs: readonly NamedLog[],
): { reading: StoredReading } {
  const columnNames = [...new Set(logs.flatMap(({ log }) => getColumnNames(log, Object.keys(log.columns))))];
  return { reading: { options, columnNames } };
}

/** The fields of a saved model that are needed to read logs for it. */
export interface ModelInfo {
  signals: readonly string[];
  metadata?: Record<string, unknown>;
  report: { fingerprints: string[] };
}

/** Reads logs for a saved model as its training logs were read. A flag overrides the stored option. */
export class ModelLogReader {
  /** The command's flags alone. */
  readonly flagOptions: ReaderOptions;
  /** The stored options overridden by the flags, or `undefined` if equal to `flagOptions`. */
  readonly mergedOptions: ReaderOptions | undefined;
  readonly #modelSignals: readonly string[];
  readonly #trainingColumns: readonly string[];
  readonly #description: string;

  constructor({ signals, metadata }: ModelInfo, flags: LogFlags) {
    const readingRule = rule
      .object({ options: rule.record(), columnNames: rule.array(rule.string()) })
      .optional();
    const reading: StoredReading | undefined = readingRule.check(
      '--model',
      'metadata.reading',
      metadata?.reading,
    );
    const stored = reading?.options ?? {};
    const flagOptions = toReaderOptions(flags, stored.signals);
    const merged = { ...stored, ...flagOptions };
    for (const key of ['columns', 'units', 'scale', 'signs'] as const) {
      if (stored[key]) Object.assign(merged, { [key]: { ...stored[key], ...flagOptions[key] } });
    }
    const addedKeys = (Object.keys(merged) as (keyof ReaderOptions)[]).filter(
      (key) => JSON.stringify(merged[key]) !== JSON.stringify(flagOptions[key]),
    );
    const formatValue = (value: unknown) =>
      typeof value === 'object'
        ? Object.entries(value ?? {}).map(([name, entry]) => `${name}=${[entry].flat().join('+')}`)
        : value;
    this.flagOptions = flagOptions;
    this.mergedOptions = addedKeys.length > 0 ? merged : undefined;
    this.#modelSignals = signals;
    this.#trainingColumns = reading?.columnNames ?? [];
    this.#description = addedKeys
      .map(
        (key) =>
          `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${formatValue(merged[key])}`,
      )
      .join(' ');
  }

  /** Tells the user whether the stored options were applied to the log `name`. */
  reportChoice(name: string, isApplied: boolean): void {
    if (!this.mergedOptions) return;
    printNote(
      isApplied
        ? `${name} is read with ${this.#description}, as in training`
        : `${name} has other columns than the training logs, so it is read without the model's ${this.#description}`,
    );
  }

  /**
   * Opens a log with the stored options if it has the training logs' columns, and otherwise with the flags alone,
   * since the stored units and signs do not apply to other columns.
   */
  async open<Result extends { log: SignalLogFile }>(
    path: string,
    openLog: (options: ReaderOptions) => Promise<Result>,
  ): Promise<Result> {
    if (!this.mergedOptions) return openLog(this.flagOptions);
    const [mergedResult] = await Promise.allSettled([openLog(this.mergedOptions)]);
    const hasTrainingColumns =
      mergedResult.status === 'fulfilled' &&
      getColumnNames(mergedResult.value.log, this.#modelSignals).every((name) =>
        this.#trainingColumns.includes(name),
      );
    const [flagResult] = hasTrainingColumns ? [] : await Promise.allSettled([openLog(this.flagOptions)]);
    const selectedResult = flagResult?.status === 'fulfilled' ? flagResult : mergedResult;
    if (selectedResult.status === 'rejected') throw selectedResult.reason;
    this.reportChoice(path, selectedResult === mergedResult);
    return selectedResult.value;
  }
}

/** Reads one whole log. */
export type LogReader = (path: string, options: ReaderOptions) => Promise<SignalLogFile>;

/** Reads logs in turn, and prints each of the reader's notes once. */
export async function readLogs(
  paths: readonly string[],
  readLog: LogReader,
  options: ReaderOptions | ModelLogReader,
): Promise<NamedLog[]> {
  const logs: NamedLog[] = [];
  for (const path of paths) {
    const openLog = async (readerOptions: ReaderOptions) => ({
      path,
      log: await readLog(path, readerOptions),
    });
    logs.push(await (options instanceof ModelLogReader ? options.open(path, openLog) : openLog(options)));
  }
  const notes = logs.flatMap(({ path, log }) => log.notes.map((text) => ({ path, text })));
  for (const [text, entries] of Map.groupBy(notes, (entry) => entry.text)) {
    printNote(`${summarizeNames(entries.map(({ path }) => path))}: ${text}`);
  }
  return logs;
}

/** Returns the paths of the logs that a model was trained on, with a warning line if there are any. */
export function findTrainingLogs({ signals, report }: ModelInfo, logs: readonly NamedLog[]) {
  const trainingLogs = logs.flatMap(({ path, log }) =>
    report.fingerprints.includes(computeLogFingerprint(log, signals) ?? '') ? [path] : [],
  );
  const warning = `The model was trained on ${trainingLogs.length} of these ${logs.length} logs (${summarizeNames(trainingLogs)}), so the scores are not held out and overstate its accuracy.`;
  return { trainingLogs, warnings: trainingLogs.length > 0 ? [warning] : [] };
}

/** Joins up to four names. A longer list is shortened to three names and the count of the rest. */
export function summarizeNames(names: readonly string[]): string {
  return names.length > 4 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
}

/** Replaces the library's `drives[2]` in `text` by that log's path. */
export function replaceDriveNames(text: string, logs: readonly { path: string }[]): string {
  return text.replace(/drives\[(\d+)\](\.log)?/g, (match, index) => logs[index]?.path ?? match);
}

/** Runs `operation`, and replaces `drives[index]` by the log's path in its errors. */
export async function runWithDriveNames<Result>(
  logs: readonly { path: string }[],
  operation: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await operation();
  } catch (cause) {
    if (!(cause instanceof MiError && cause.detail.includes('drives['))) throw cause;
    throw new MiError(cause.code, 'mi', replaceDriveNames(cause.detail, logs), { cause });
  }
}

/** Returns whether any of the logs is simulated. */
export function isAnySimulated(logs: readonly { log: { simulated?: boolean } }[]): boolean {
  return logs.some(({ log }) => log.simulated);
}

/** Returns a log's duration in seconds. */
export function getDuration({
  sampleRate,
  signals,
}: {
  sampleRate: number;
  signals: Partial<SignalLog['signals']>;
}): number {
  return (Object.values(signals)[0]?.length ?? 0) / sampleRate;
}
