// File formats of the simulated data.
import { type Recording, range, SIGNAL_NAMES } from '@mi/core';
import { formatCsv, formatDriveLog } from '@mi/io';
import { SCENE_SECONDS, type SimulatedDrive, type TunnelScene } from '@mi/simulate';

export const VIDEO_FILE = 'video.mp4';

/** Rounds to four decimals, which is finer than the resolution of any simulated sensor. */
const roundValue = (value: number) => Math.round(value * 1e4) / 1e4;

/** Returns `count` zero-padded names that sort in numeric order: `s01`, `s02` and so on. */
export function createNumberedNames(prefix: string, count: number): string[] {
  const digitCount = Math.max(String(count).length, 2);
  return range(count).map((index) => prefix + String(index + 1).padStart(digitCount, '0'));
}

/** Formats a drive's signals as CSV. */
export function formatDriveTable({ log }: SimulatedDrive): string {
  const entries = SIGNAL_NAMES.map((name) => [name, log.signals[name].map(roundValue)]);
  return formatDriveLog({ ...log, signals: Object.fromEntries(entries) });
}

/** Formats the turns of all drives as CSV. `files` holds each drive's file name. */
export function formatTurnsTable(drives: SimulatedDrive[], files: string[]): string {
  const rows = drives.flatMap(({ turns }, index) =>
    turns.map(({ start, end, label }) => [files[index], roundValue(start), roundValue(end), label]),
  );
  return formatCsv(['file', 'start', 'end', 'label'], rows);
}

/** Adds each trial's class beside the event that names its clip, so that the file can be decoded by itself. */
export function addClassEvents(recording: Recording, scenes: TunnelScene[]): Recording {
  const labelById = new Map(scenes.map(({ id, label }) => [id, label]));
  const events = recording.events.flatMap((event) => [
    event,
    { ...event, label: labelById.get(event.label) ?? '' },
  ]);
  return { ...recording, events };
}

/** Formats the clips as CSV. They are concatenated in one video; those after the first `trainingClipCount` are the test set. */
export function formatClipsTable(scenes: TunnelScene[], trainingClipCount: number): string {
  const hasSplit = scenes.length > trainingClipCount;
  const rows = scenes.map(({ id, label, clarity }, index) => [
    id,
    VIDEO_FILE,
    index * SCENE_SECONDS,
    label,
    roundValue(clarity),
    ...(hasSplit ? [index < trainingClipCount ? 'train' : 'test'] : []),
  ]);
  return formatCsv(['id', 'file', 'start', 'label', 'clarity', ...(hasSplit ? ['split'] : [])], rows);
}

/** Formats the manifest of the simulated study as JSON. */
export function formatManifest(clipCount: number, subjectCount: number, seed: number): string {
  const fields = {
    version: 1,
    description: `Simulated tunnel clips (${clipCount}), labeled by rule, and the simulated EEG of ${subjectCount} subjects; seed ${seed}`,
    simulated: true,
    concatenated: true,
    clipDuration: SCENE_SECONDS,
    clips: 'clips.csv',
    recordings: 'recordings.csv',
  };
  return `${JSON.stringify(fields, null, 2)}\n`;
}
