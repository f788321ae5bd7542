import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MiError, rule } from '@mi/core';
import { formatCsv, formatEdf } from '@mi/io';
import { SCENE_SECONDS, simulateEeg, simulateScenes, simulateTurns, type TunnelScene } from '@mi/simulate';
import type { CommandResult, OutputOptions } from '../../shell/command';
import { type Output, openOutput } from '../../shell/output';
import { withProgress } from '../../shell/progress';
import {
  addClassEvents,
  createNumberedNames,
  formatClipsTable,
  formatDriveTable,
  formatManifest,
  formatTurnsTable,
  VIDEO_FILE,
} from './files';

interface SimulateFlags extends OutputOptions {
  only?: 'turning' | 'eeg' | 'distill';
  turns: number;
  drives?: number;
  clips: number;
  testClips: number;
  size: number;
  frameRate: number;
  subjects: number;
  blocks: number;
  seed: number;
}

/** Related files of the data set. All are named and checked before any is written. */
interface FileGroup {
  files: string[];
  summary: string;
  write(output: Output<string>): Promise<void>;
}

const MAX_SUBJECT_COUNT = 1000;

const getSubjectFile = (subject: string) => `eeg/${subject}.edf`;

function planDriveFiles({ turns: turnCount, drives: driveCount, seed }: SimulateFlags): FileGroup {
  const drives = simulateTurns({ turns: turnCount, drives: driveCount, seed });
  const names = createNumberedNames('drive-', drives.length).map((name) => `${name}.csv`);
  const files = [...names, 'turns.csv'].map((name) => `drives/${name}`);
  return {
    files,
    summary: `drives/        ${drives.length} drive logs, and their ${turnCount} turns in turns.csv`,
    async write(output) {
      for (const [index, drive] of drives.entries())
        await output.write(files[index], formatDriveTable(drive));
      await output.write('drives/turns.csv', formatTurnsTable(drives, names));
    },
  };
}

function planEegFiles(
  scenes: TunnelScene[],
  { subjects: subjectCount, blocks, seed }: SimulateFlags,
): FileGroup {
  rule.integer({ max: MAX_SUBJECT_COUNT }).check('simulate', '--subjects', subjectCount);
  const files = createNumberedNames('s', subjectCount).map(getSubjectFile);
  // The first is simulated now, so that a size past the limit throws before anything is written.
  const firstRecording = simulateEeg(scenes, { subject: 0, blocks, seed });
  return {
    files,
    summary: `eeg/           ${subjectCount} recordings of ${scenes.length * blocks} trials`,
    write: (output) =>
      withProgress('Simulating EEG', async (reportProgress) => {
        for (const [subject, file] of files.entries()) {
          reportProgress(subject / subjectCount, file);
          const recording = subject === 0 ? firstRecording : simulateEeg(scenes, { subject, blocks, seed });
          await output.write(file, formatEdf(addClassEvents(recording, scenes)));
        }
      }),
  };
}

function planVideoFile(scenes: TunnelScene[], { size, frameRate }: SimulateFlags): FileGroup {
  return {
    files: [VIDEO_FILE],
    summary: `video.mp4      ${scenes.length} clips of ${SCENE_SECONDS} s, ${size} x ${size} at ${frameRate} frames per second`,
    async write(output) {
      // Imported here, because Node's process and stream modules would slow the start of the other data sets.
      const { writeSceneVideo } = await import('./video');
      await writeSceneVideo(output.getPath(VIDEO_FILE), scenes, size, frameRate);
    },
  };
}

function planManifestFiles(
  scenes: TunnelScene[],
  { clips, subjects: subjectCount, seed }: SimulateFlags,
): FileGroup {
  const recordings = createNumberedNames('s', subjectCount).map((subject) => [
    getSubjectFile(subject),
    subject,
  ]);
  const texts = {
    'clips.csv': formatClipsTable(scenes, clips),
    'recordings.csv': formatCsv(['file', 'subject'], recordings),
    'manifest.json': formatManifest(scenes.length, subjectCount, seed),
  };
  return {
    files: Object.keys(texts),
    summary: 'manifest.json  the study, with its tables clips.csv and recordings.csv',
    async write(output) {
      for (const [file, text] of Object.entries(texts)) await output.write(file, text);
    },
  };
}

function planFileGroups(options: SimulateFlags): FileGroup[] {
  if (options.only === 'turning') return [planDriveFiles(options)];
  const scenes = simulateScenes({ count: options.clips + options.testClips, seed: options.seed });
  const eegFiles = planEegFiles(scenes.slice(0, options.clips), options);
  if (options.only === 'eeg') return [eegFiles];
  // The video comes first, so that nothing is left behind where ffmpeg is missing.
  const studyGroups = [planVideoFile(scenes, options), eegFiles, planManifestFiles(scenes, options)];
  return options.only ? studyGroups : [...studyGroups, planDriveFiles(options)];
}

/** A file of a larger, earlier data set would be read as part of this one, and must not be deleted silently. */
function assertNoStaleFiles(out: string, files: string[]): void {
  const planned = new Set(files);
  const directories = [...new Set(files.map(dirname))].filter(
    (directory) => directory !== '.' && existsSync(join(out, directory)),
  );
  const staleFile = directories
    .flatMap((directory) => readdirSync(join(out, directory)).map((name) => `${directory}/${name}`))
    .find((file) => /\.(csv|edf)$/.test(file) && !planned.has(file));
  if (staleFile === undefined) return;
  const message = `${join(out, staleFile)} would be mixed into this data set; remove it, or choose another directory`;
  throw new MiError('ALREADY_EXISTS', '--out', message);
}

/** Runs `mi simulate`. */
export async function runCommand(options: SimulateFlags): Promise<CommandResult> {
  const groups = planFileGroups(options);
  const files = groups.flatMap((group) => group.files);
  const output = openOutput(options, files);
  assertNoStaleFiles(options.out, files);
  for (const group of groups) await group.write(output);
  return {
    json: { simulated: true, seed: options.seed, folder: options.out, files: files.map(output.getPath) },
    lines: [
      `Wrote simulated data, labeled by rule, to ${options.out}`,
      ...groups.map(({ summary }) => `  ${summary}`),
    ],
  };
}
