// Files that exist are extended and never regenerated, because users edit them, for example to exclude a trial.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import { formatCsv } from '@mi/io';
import { readEeg, readTable, XdfRecorder } from '@mi/io/node';
import { getSessionDirectory, type Session } from './session';

const RECORDINGS_FILE = 'recordings.csv';
const RECORDING_COLUMNS = ['file', 'subject', 'events', 'display_latency'];

async function writeEventsTable(
  eventsPath: string,
  recordingPath: string,
  trials: Session['completedTrials'],
): Promise<void> {
  XdfRecorder.truncateIncompleteChunk(recordingPath);
  // The reader maps LSL timestamps to sample positions, which corrects for the amplifier's clock drift.
  const { events } = await readEeg(recordingPath);
  const rows = trials.map(({ droppedFrameCount, maxFrameDelaySeconds }, index) => [
    Number(events[index].onset.toFixed(4)),
    events[index].label,
    droppedFrameCount,
    Number(maxFrameDelaySeconds.toFixed(4)),
  ]);
  await writeFileAtomic(eventsPath, formatCsv(['onset', 'clip', 'dropped_frames', 'max_frame_delay'], rows));
}

async function appendRecordingRow(path: string, values: (string | number)[]): Promise<void> {
  const table = existsSync(path) ? await readTable(path, { expect: ['file', 'subject'] }) : undefined;
  if (table?.text('file').includes(String(values[0]))) return;
  const columns = [...(table?.columns ?? [])];
  const rows: (string | number)[][] = range(table?.text('file').length ?? 0).map((row) =>
    columns.map((_, column) => table?.cell(row, column) ?? ''),
  );
  const newRow: (string | number)[] = [];
  for (const [index, name] of RECORDING_COLUMNS.entries())
    newRow[table?.find(name) ?? columns.push(name) - 1] = values[index];
  await writeFileAtomic(
    path,
    formatCsv(
      columns,
      [...rows, newRow].map((row) => columns.map((_, column) => row[column])),
    ),
  );
}

/**
 * Adds each of a session's recordings that has no events table yet to the manifest that `mi distill` reads.
 *
 * @returns The manifest's path, or undefined if no trial was recorded.
 */
export async function updateManifest(
  directory: string,
  { subject, settings, completedTrials }: Session,
): Promise<string | undefined> {
  const trialsByRecording = Map.groupBy(completedTrials, ({ recording }) => recording);
  trialsByRecording.delete(undefined);
  if (trialsByRecording.size === 0) return undefined;
  for (const [recording, trials] of trialsByRecording) {
    const file = `${getSessionDirectory(subject)}/${recording}`;
    const eventsFile = file.replace(/\.xdf$/, '-events.csv');
    if (existsSync(join(directory, eventsFile))) continue;
    await appendRecordingRow(join(directory, RECORDINGS_FILE), [
      file,
      subject,
      eventsFile,
      settings.displayLatency,
    ]);
    await writeEventsTable(join(directory, eventsFile), join(directory, file), trials);
  }
  const manifestPath = join(directory, 'manifest.json');
  const manifest = { version: 1, clips: 'clips.csv', recordings: RECORDINGS_FILE };
  if (!existsSync(manifestPath))
    await writeFileAtomic(manifestPath, `${JSON.stringify(manifest, null, 2)}\n`);
  return manifestPath;
}
