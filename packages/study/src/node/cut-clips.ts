import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MiError, type Progress, range, readOptions, rule } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import { formatCsv, type Table } from '@mi/io';
import { cutClip, probeVideo, readTable } from '@mi/io/node';
import { type ClipPlan, formatClipId, parseClipNumber } from '../collect/clip-plans';
import { checkUnique } from '../data/study-data';
import { hashFile } from './hash-file';

/** Options of {@link cutClips}. */
export interface CutClipsOptions {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** A clip that {@link cutClips} wrote. */
export interface Stimulus {
  id: string;
  /** Relative to the stimulus directory. */
  file: string;
  label: string;
  /** In seconds. */
  duration: number;
  /** The clip's trigger code, from 1. */
  marker: number;
}

const TABLE_NAME = 'clips.csv';
const REQUIRED_COLUMNS = ['id', 'file', 'label', 'duration'];
const COLUMNS = [...REQUIRED_COLUMNS, 'marker', 'source_video', 'source_start'];
const SOURCE_HASH_LENGTH = 12;

function readStimulusTable(functionName: string, directory: string): Promise<Table> {
  return readTable(join(directory, TABLE_NAME), { functionName, expect: REQUIRED_COLUMNS });
}

/** In a table without markers, a clip's marker is its 1-based position, as in `stimulusSchedule`. */
function parseStimuli(table: Table): Stimulus[] {
  const [ids, files, labels] = ['id', 'file', 'label'].map((column) => table.text(column));
  const durations = table.seconds('duration');
  const markers = table.find('marker') === undefined ? undefined : table.numbers('marker');
  return ids.map((id, row) => ({
    id,
    file: files[row],
    label: labels[row],
    duration: durations[row],
    marker: markers?.[row] ?? row + 1,
  }));
}

/**
 * Reads the table that {@link cutClips} wrote.
 *
 * @param directory The directory that contains `clips.csv`.
 * @returns The clips in table order, as `stimulusSchedule` takes them.
 * @throws `INVALID_FILE` if the table lacks a column or a value.
 */
export async function readStimuli(directory: string): Promise<Stimulus[]> {
  const functionName = 'readStimuli';
  return parseStimuli(
    await readStimulusTable(functionName, rule.string().check(functionName, 'directory', directory)),
  );
}

/** Returns the columns and rows of an existing table, with any columns that the user added. */
function copyTable(table: Table | undefined, stimuli: Stimulus[]) {
  const extraColumns = table?.columns.filter((_, index) =>
    COLUMNS.every((name) => table.find(name) !== index),
  );
  const columns = [...COLUMNS, ...(extraColumns ?? [])];
  const rows = stimuli.map((stimulus, row): Record<string, string | number | undefined> => {
    const cells = columns.map((name) => [
      name,
      table?.find(name) === undefined ? undefined : table.cell(row, name),
    ]);
    return { ...Object.fromEntries(cells), ...stimulus };
  });
  return { columns, rows };
}

/** Renumbers `clip-NNN` ids to follow the existing ones, if any id is already in use. */
function assignIds(plans: ClipPlan[], existing: Stimulus[]): string[] {
  const ids = plans.map(({ id }) => id);
  if (new Set(existing.map(({ id }) => id)).isDisjointFrom(new Set(ids))) return ids;
  let lastNumber = existing.reduce((last, { id }) => Math.max(last, parseClipNumber(id) ?? 0), 0);
  return ids.map((id) => (parseClipNumber(id) === undefined ? id : formatClipId(++lastNumber)));
}

/**
 * Cuts clips from a long video into `<id>.mp4` files for presentation, and lists them in a `clips.csv` for the
 * manifest. If the table exists, the clips are appended, and their markers and `clip-NNN` ids continue its numbering:
 * read them back with {@link readStimuli}. No video file is replaced.
 *
 * @param video The path of the source video.
 * @param plans The clips, as from `clipsBeforeManeuvers`.
 * @param directory The output directory.
 * @returns The path of `clips.csv`.
 * @throws `ALREADY_EXISTS` if a clip's file exists, or if the table already has the same clip of the same video.
 */
export async function cutClips(
  video: string,
  plans: readonly ClipPlan[],
  directory: string,
  options?: CutClipsOptions,
): Promise<string> {
  const functionName = 'cutClips';
  const { onProgress, signal } = readOptions(functionName, options, {
    onProgress: rule.callback<CutClipsOptions['onProgress']>().optional(),
    signal: rule.signal().optional(),
  });
  const planRule = rule.object({
    id: rule.predicate<string>(
      'a valid file name',
      (id) => typeof id === 'string' && /^[^/\\:\0]+$/.test(id),
    ),
    label: rule.string(),
    start: rule.number({ min: 0 }),
    duration: rule.number({ above: 0 }),
  });
  const validPlans = rule.array(planRule).check(functionName, 'plans', plans);
  const tablePath = join(rule.string().check(functionName, 'directory', directory), TABLE_NAME);
  await probeVideo(video);
  const table = existsSync(tablePath) ? await readStimulusTable(functionName, directory) : undefined;
  const existing = table ? parseStimuli(table) : [];
  const { columns, rows } = copyTable(table, existing);

  // The source is identified by its contents, so that the split recognizes neighboring clips from a renamed copy.
  const source = `sha256-${(await hashFile(video, signal)).slice(0, SOURCE_HASH_LENGTH)}`;
  const existingStarts = new Set(
    rows.filter((row) => row.source_video === source).map((row) => Number(row.source_start)),
  );
  const duplicate = validPlans.find(({ start }) => existingStarts.has(start));
  if (duplicate) {
    const message = `the clip of ${video} at ${duplicate.start} s already exists in ${tablePath}`;
    throw new MiError('ALREADY_EXISTS', functionName, message);
  }
  const ids = assignIds(validPlans, existing);
  checkUnique(functionName, 'id', [...existing.map(({ id }) => id), ...ids]);
  const files = ids.map((id) => `${id}.mp4`);
  const existingPath = files.map((file) => join(directory, file)).find(existsSync);
  if (existingPath) {
    throw new MiError('ALREADY_EXISTS', functionName, `${existingPath} exists; choose another directory`);
  }

  const lastMarker = existing.reduce((last, { marker }) => Math.max(last, marker), 0);
  for (const index of range(validPlans.length)) {
    const { label, start, duration } = validPlans[index];
    await cutClip(video, join(directory, files[index]), { start, duration, signal });
    const marker = lastMarker + index + 1;
    rows.push({
      id: ids[index],
      file: files[index],
      label,
      duration,
      marker,
      source_video: source,
      source_start: start,
    });
    onProgress?.({ done: index + 1, total: validPlans.length });
  }
  const cells = rows.map((row) => columns.map((column) => row[column]));
  await writeFileAtomic(tablePath, formatCsv(columns, cells));
  return tablePath;
}
