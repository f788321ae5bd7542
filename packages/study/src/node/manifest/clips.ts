import { parse } from 'node:path';
import { describeValue, groupIndicesByLabel } from '@mi/core';
import type { Table } from '@mi/io';
import { type ClipInfo, TIME_TOLERANCE } from '../../data/study-data';
import { type ManifestFiles, readOptionalLabels, readOptionalNumbers, readOptionalText } from './tables';

/** A row of the clips table. */
export interface ClipRow extends Pick<ClipInfo, 'id' | 'label' | 'group' | 'split'> {
  path: string;
  start: number;
  /** Absent if each clip is a whole file. */
  duration?: number;
  marker: string;
  /** The position in the video from which `cutClips` cut the file. */
  origin?: { source: string; start: number };
}

/** The manifest's defaults for the clips table. */
export interface ClipDefaults {
  video?: string;
  frameRate?: number;
  clipDuration?: number;
  testFrom?: number;
}

/** The columns by which the table's header is found. */
export const CLIP_COLUMNS = ['label', 'file', 'start', 'id', 'first_frame'];

const DEFAULT_CLIP_SECONDS = 4;
/** The relative difference in duration that is accepted between clips, which may be cut on frame boundaries. */
const DURATION_TOLERANCE = 0.03;

function readTimes(
  table: Table,
  { frameRate, clipDuration }: ClipDefaults,
): Pick<ClipRow, 'start' | 'duration'>[] {
  const readFrameTimes = (column: string, frameOffset: number) =>
    readOptionalNumbers(table, column).map((frame, row) => {
      if (frame === undefined) return undefined;
      if (frameRate === undefined) throw table.error(row, `${column} requires the manifest's frameRate`);
      return (frame + frameOffset) / frameRate;
    });
  const [frameStarts, frameEnds] = [readFrameTimes('first_frame', 0), readFrameTimes('last_frame', 1)];
  const [starts, ends, durations] = ['start', 'end', 'duration'].map((column) =>
    readOptionalNumbers(table, column, `${column} (s)`, `${column}_s`),
  );
  const hasValue = (...columns: unknown[][]) => columns.flat().some((value) => value !== undefined);
  const hasStarts = hasValue(starts, frameStarts);
  if (!hasStarts && !hasValue(ends, frameEnds, durations, [clipDuration]))
    return starts.map(() => ({ start: 0 }));

  const times = starts.map((startCell, row) => {
    const start = startCell ?? frameStarts[row] ?? (hasStarts ? undefined : 0);
    if (start === undefined) {
      throw table.error(row, 'start is empty, but other rows have one; use 0 for the start of the file');
    }
    const end = ends[row] ?? frameEnds[row];
    const derivedDuration = end === undefined ? undefined : Number((end - start).toFixed(6));
    return { start, duration: durations[row] ?? derivedDuration ?? clipDuration ?? DEFAULT_CLIP_SECONDS };
  });
  const invalidRow = times.findIndex(
    ({ duration }) => !(duration > 0 && Math.abs(duration / times[0].duration - 1) <= DURATION_TOLERANCE),
  );
  if (invalidRow < 0) return times;
  const { duration } = times[invalidRow];
  const expected = duration > 0 ? `equal that of the first clip (${times[0].duration} s)` : 'be positive';
  throw table.error(invalidRow, `the clip's duration must ${expected}, got ${duration} s`);
}

function readSplits(table: Table, starts: number[], testFrom?: number): ClipInfo['split'][] {
  return readOptionalLabels(table, 'split').map((text, row) => {
    const split = text?.toLowerCase();
    if (split === 'test' || split === 'train') return split;
    if (split !== undefined)
      throw table.error(row, `split must be "train" or "test", got ${describeValue(text)}`);
    if (testFrom === undefined) return undefined;
    return starts[row] > testFrom - TIME_TOLERANCE ? 'test' : 'train';
  });
}

function readOrigins(table: Table): ClipRow['origin'][] {
  const sources = readOptionalText(table, 'source_video');
  return readOptionalNumbers(table, 'source_start').map((start, row) => {
    const source = sources[row];
    return source === undefined || start === undefined ? undefined : { source, start };
  });
}

/**
 * Validates the clips table and applies its defaults.
 *
 * @throws `INVALID_FILE`, with the line of the first invalid row.
 */
export function readClipRows(table: Table, files: ManifestFiles, defaults: ClipDefaults): ClipRow[] {
  const labels = table.labels('label', { allowMissing: true });
  const fileNames = readOptionalText(table, 'file').map((file = defaults.video, row) => {
    if (file === undefined) throw table.error(row, 'the clip requires a file, or "video" in the manifest');
    return file;
  });
  const times = readTimes(table, defaults);
  const starts = times.map(({ start }) => start);
  const splits = readSplits(table, starts, defaults.testFrom);
  const [ids, markers] = ['id', 'marker'].map((column) => readOptionalText(table, column));
  const groups = readOptionalLabels(table, 'group');
  const origins = readOrigins(table);
  const rowsByFile = groupIndicesByLabel(fileNames);
  for (const [fileName, rows] of rowsByFile) {
    if (rows.length === 1 || rows.some((row) => starts[row] > 0)) continue;
    throw table.error(
      rows[1],
      `all clips of ${describeValue(fileName)} start at 0; specify their times in a column "start"`,
    );
  }
  return labels.map((label, row) => {
    const { name } = parse(fileNames[row]);
    const id = ids[row] ?? (rowsByFile.get(fileNames[row])?.length === 1 ? name : `${name}@${starts[row]}`);
    return {
      id,
      label: label || undefined,
      path: files.resolvePath(fileNames[row]),
      ...times[row],
      marker: markers[row] ?? id,
      group: groups[row],
      split: splits[row],
      origin: origins[row],
    };
  });
}
