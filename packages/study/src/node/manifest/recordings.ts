import { describeValue, MiError, type Progress } from '@mi/core';
import { readEeg } from '@mi/io/node';
import {
  checkCompatibleRecordings,
  describeRecording,
  hashUniqueRecording,
  type RecordingSource,
} from '../../data/recordings';
import { checkUnique } from '../../data/study-data';
import type { ClipRow } from './clips';
import {
  FUNCTION_NAME,
  type ManifestFiles,
  readOptionalNumbers,
  readOptionalText,
  type TableSource,
} from './tables';

/** The manifest's default display latency in seconds, and the hooks of `readManifest`. */
interface RecordingOptions {
  displayLatency: number;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** A longer latency is almost certainly in milliseconds. */
export const MAX_DISPLAY_LATENCY_SECONDS = 1;

/** Reads a separate events table, in which every row must name a clip by its id or its marker. */
async function readEvents(files: ManifestFiles, name: string, clips: ClipRow[]) {
  const table = await files.readTable('events', name, ['onset', 'clip']);
  const markerByName = new Map([
    ...clips.map(({ id, marker }) => [id, marker] as const),
    ...clips.map(({ marker }) => [marker, marker] as const),
  ]);
  const onsets = table.seconds('onset');
  return table.text('clip').map((clip, row) => {
    const label = markerByName.get(clip);
    if (label === undefined) throw table.error(row, `there is no clip ${describeValue(clip)}`);
    return { onset: onsets[row], duration: 0, label };
  });
}

/**
 * Reads and validates every recording. Trial onsets include the display latency.
 *
 * @throws `INVALID_INPUT` for a recording that is listed twice or is a copy of another; the errors of `readEeg`.
 */
export async function readRecordings(
  files: ManifestFiles,
  source: TableSource,
  clips: ClipRow[],
  { displayLatency, onProgress, signal }: RecordingOptions,
): Promise<RecordingSource[]> {
  const markerLists = [clips.map(({ marker }) => marker), clips.map(({ id }) => id)];
  checkUnique(FUNCTION_NAME, 'clip marker', markerLists[0]);
  const table = await files.readTable('recordings', source, ['file', 'subject']);
  if (table.rowCount === 0)
    throw new MiError('INSUFFICIENT_DATA', FUNCTION_NAME, `${source} lists no recording`);
  const subjects = table.labels('subject');
  const paths = table.text('file').map((file, row) => {
    if (!file) throw table.error(row, 'the recording has no file');
    return files.resolvePath(file);
  });
  checkUnique(FUNCTION_NAME, 'recording', paths);
  const eventTables = readOptionalText(table, 'events');
  const latencies = readOptionalNumbers(table, 'display_latency').map((latency = displayLatency, row) => {
    if (latency <= MAX_DISPLAY_LATENCY_SECONDS) return latency;
    throw table.error(
      row,
      `display_latency must be at most ${MAX_DISPLAY_LATENCY_SECONDS} s, got ${latency}`,
    );
  });

  const nameByHash = new Map<string, string>();
  const recordings = await Array.fromAsync(paths, async (name, row): Promise<RecordingSource> => {
    signal?.throwIfAborted();
    const overrides = eventTables[row] && { events: await readEvents(files, eventTables[row], clips) };
    const read = async () => ({ ...(await readEeg(name)), ...overrides });
    const recording = await read();
    const { trials, ...description } = describeRecording(FUNCTION_NAME, name, recording, markerLists);
    await hashUniqueRecording(FUNCTION_NAME, name, recording, nameByHash);
    onProgress?.({ done: row + 1, total: paths.length });
    const delayedTrials = trials.map(({ clip, onset }) => ({ clip, onset: onset + latencies[row] }));
    return { name, subject: subjects[row], ...description, trials: delayedTrials, read };
  });
  checkCompatibleRecordings(FUNCTION_NAME, recordings);
  return recordings;
}
