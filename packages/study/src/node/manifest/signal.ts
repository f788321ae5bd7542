import { describeValue, groupIndicesByLabel, MiError, Rule, range, rule } from '@mi/core';
import { readSignalLog } from '@mi/io/node';
import { resampleSignal } from '../../data/signal';
import type { ClipInfo, ClipTiming } from '../../data/study-data';
import { createUniqueListRule } from '../../options/rules';
import type { ClipRow } from './clips';
import { FUNCTION_NAME, type ManifestFiles } from './tables';

function createSignalRule() {
  return rule.object({
    file: rule.string(),
    columns: createUniqueListRule(rule.string()),
    time: rule.string().optional(),
    sampleRate: rule.number({ above: 0 }).optional(),
    start: rule.number().optional(),
    dbc: rule.string().optional(),
    video: rule.string().optional(),
  });
}

type SignalEntry = ReturnType<ReturnType<typeof createSignalRule>['read']>;

interface Samples {
  /** Seconds on the video's clock. */
  times: Float64Array;
  channels: ArrayLike<number>[];
}

/** Creates a rule for the manifest's `signal`: one entry or a list. */
export function createSignalListRule(): Rule<SignalEntry[]> {
  return new Rule((value, context) =>
    Array.isArray(value)
      ? rule.array(createSignalRule()).read(value, context)
      : [createSignalRule().read(value, context)],
  );
}

function createSignalError({ file }: SignalEntry, message: string): MiError {
  return new MiError('INVALID_INPUT', FUNCTION_NAME, `the signal in ${describeValue(file)} ${message}`);
}

function createUniformTimes(sampleCount: number, sampleRate: number, start = 0): Float64Array {
  return Float64Array.from(range(sampleCount), (index) => start + index / sampleRate);
}

async function readTableSamples(
  files: ManifestFiles,
  { file, columns, time, sampleRate, start }: SignalEntry,
): Promise<Samples> {
  const table = await files.readTable('signal', file, time === undefined ? columns : [time, ...columns]);
  const channels = columns.map((column) => table.numbers(column, { allowMissing: true }));
  if (time === undefined)
    return { channels, times: createUniformTimes(table.rowCount, sampleRate as number, start) };
  const times = table.seconds(time);
  const unsortedRow = times.findIndex((value, row) => value < times[row - 1]);
  if (unsortedRow >= 0) {
    throw table.error(
      unsortedRow,
      `time decreases from ${times[unsortedRow - 1]} to ${times[unsortedRow]}; sort the rows by time`,
    );
  }
  return { channels, times: start === undefined ? times : times.map((value) => value - times[0] + start) };
}

async function readSamples(files: ManifestFiles, entry: SignalEntry): Promise<Samples> {
  const { file, columns, time, sampleRate, start, dbc } = entry;
  if ([time, sampleRate, dbc].filter((value) => value !== undefined).length > 1) {
    throw createSignalError(entry, 'must have at most one of "time", "sampleRate" and "dbc"');
  }
  if (time !== undefined || sampleRate !== undefined) return readTableSamples(files, entry);
  if (start === undefined) {
    throw createSignalError(
      entry,
      'requires "start" (the video time of its first sample), or "time" or "sampleRate" for a table',
    );
  }
  const log = await readSignalLog(files.resolvePath(file), {
    signals: columns,
    dbc: dbc && files.resolvePath(dbc),
  });
  const channels = columns.map((name) => log.signals[name]);
  return { channels, times: createUniformTimes(channels[0].length, log.sampleRate, start) };
}

/**
 * Reads the signal of every clip.
 *
 * @returns For each of `rows`, [timeStepCount, channelCount], or undefined if no signal covers the clip.
 * @throws `INVALID_INPUT` for an entry that is incomplete or covers no clip.
 */
export async function readClipSignals(
  files: ManifestFiles,
  entries: SignalEntry[],
  rows: ClipRow[],
  { skip, clipDuration }: ClipTiming,
): Promise<ClipInfo['signal'][]> {
  const signals = rows.map((): ClipInfo['signal'] => undefined);
  const clipsByPath = groupIndicesByLabel(rows.map(({ path }) => path));
  for (const entry of entries) {
    const [expectedColumns, columns] = [entries[0].columns, entry.columns];
    if (columns.length !== expectedColumns.length) {
      throw createSignalError(
        entry,
        `must have ${expectedColumns.length} columns like the first signal, got ${columns.length}`,
      );
    }
    if (entry.video === undefined && clipsByPath.size > 1) {
      throw createSignalError(entry, 'must name its "video", because the clips are in several videos');
    }
    // Columns are matched by name if all entries use the same names, and otherwise by position.
    const hasSameNames = expectedColumns.every((name) => columns.includes(name));
    const { times, channels } = await readSamples(files, {
      ...entry,
      columns: hasSameNames ? expectedColumns : columns,
    });
    const clipIndices =
      clipsByPath.get(entry.video === undefined ? rows[0].path : files.resolvePath(entry.video)) ?? [];
    let coveredCount = 0;
    for (const clipIndex of clipIndices) {
      const { start } = rows[clipIndex];
      const signal = resampleSignal(times, channels, { start: start + skip, end: start + clipDuration });
      signals[clipIndex] = signal ?? signals[clipIndex];
      coveredCount += Number(signal !== undefined);
    }
    if (coveredCount === 0) {
      throw createSignalError(
        entry,
        `runs from ${times[0]} to ${times.at(-1)} s and covers no clip; its times must be seconds of its video`,
      );
    }
  }
  return signals;
}
