// From the files and flags of `mi eeg decode` to the decoder's runs.
import { basename, resolve } from 'node:path';
import { childSeed, getDistinctLabels, MiError, Random, type RecordingSource } from '@mi/core';
import { type DecoderRun, isAnnotationLabel } from '@mi/eeg-dsp';
import type { ProgressCallback } from '../../shell/progress';
import type { ClassMap, FileClassRule } from './class-rules';
import { formatLabelCounts, openRecording, type ReadingOptions } from './recordings';

export interface RunOptions extends ReadingOptions {
  classes?: ClassMap;
  fileClasses?: FileClassRule[];
  subjects?: RegExp;
  shuffle?: boolean;
  seed: number;
}

/** One file. Its `name` is its path. */
export interface FileRun extends DecoderRun {
  recording: RecordingSource;
  name: string;
  labels?: ClassMap;
}

/** The subject in a BIDS path, or in the name of one of PhysioNet's motor imagery files. */
const DEFAULT_SUBJECT_PATTERN = /\bsub-[A-Za-z0-9]+|\bS\d{3}(?=R\d\d)/g;
const MAX_CLASS_COUNT = 20;

function selectClassMap(path: string, { classes, fileClasses = [] }: RunOptions): ClassMap | undefined {
  const name = basename(path).toLowerCase();
  const rules = fileClasses.filter(({ substrings }) =>
    substrings.some((substring) => name.includes(substring.toLowerCase())),
  );
  if (rules.length > 1) {
    throw new MiError(
      'AMBIGUOUS_INPUT',
      '--file-classes',
      `${path} matches ${rules.length} rules; make their substrings more specific`,
    );
  }
  if (rules.length === 0 && fileClasses.length > 0 && !classes) {
    throw new MiError(
      'INVALID_OPTION',
      '--file-classes',
      `${path} matches no rule; add one, or --classes for the other files`,
    );
  }
  return rules[0]?.classes ?? classes;
}

/** Returns the last match in each path, or its first group. All are undefined if the default pattern misses a path. */
function findSubjects(paths: string[], pattern?: RegExp): (string | undefined)[] {
  const subjects = paths.map((path) => {
    const match = [...resolve(path).matchAll(pattern ?? DEFAULT_SUBJECT_PATTERN)].findLast(
      ([text]) => text !== '',
    );
    return match?.[1] ?? match?.[0];
  });
  if (!subjects.includes(undefined)) return subjects;
  if (!pattern) return paths.map(() => undefined);
  throw new MiError(
    'INVALID_OPTION',
    '--subjects',
    `the pattern does not match ${paths[subjects.indexOf(undefined)]}`,
  );
}

/** Permutes the labels of the events that start a trial. */
function shuffleEvents(
  recording: RecordingSource,
  classes: ClassMap | undefined,
  seed: number,
): RecordingSource {
  const isTrial = ({ label }: { label: string }) =>
    classes ? Object.hasOwn(classes, label) : !isAnnotationLabel(label);
  const labels = new Random(seed).toShuffled(recording.events.filter(isTrial).map(({ label }) => label));
  return {
    ...recording,
    events: recording.events.map((event) =>
      isTrial(event) ? { ...event, label: labels.pop() as string } : event,
    ),
  };
}

function checkEventLabels(runs: FileRun[]): void {
  for (const [classes, members] of Map.groupBy(runs, ({ labels }) => labels)) {
    const labels = members.flatMap(({ recording }) => recording.events.map(({ label }) => label));
    const missingLabel = Object.keys(classes ?? {}).find((event) => !labels.includes(event));
    if (missingLabel) {
      throw new MiError(
        'INVALID_OPTION',
        'mi eeg decode',
        `no event is labeled "${missingLabel}"; the events are ${formatLabelCounts(labels)}`,
      );
    }
    if (!classes && getDistinctLabels(labels).length > MAX_CLASS_COUNT) {
      const message = `the events have more than ${MAX_CLASS_COUNT} labels: ${formatLabelCounts(labels)}; choose the classes with --classes`;
      throw new MiError('INVALID_INPUT', 'mi eeg decode', message);
    }
  }
}

/** Opens each file, and assigns its classes and subject. `resources` closes the files. */
export async function openRuns(
  paths: string[],
  options: RunOptions,
  resources: DisposableStack,
  reportProgress: ProgressCallback,
): Promise<FileRun[]> {
  const classMaps = paths.map((path) => selectClassMap(path, options));
  const subjects = findSubjects(paths, options.subjects);
  const runs: FileRun[] = [];
  for (const [index, path] of paths.entries()) {
    reportProgress(index / paths.length, basename(path));
    const source = await openRecording(path, options, resources);
    const labels = classMaps[index];
    const recording = options.shuffle
      ? shuffleEvents(source, labels, childSeed(options.seed, 'shuffle', index))
      : source;
    runs.push({ recording, name: path, labels, subject: subjects[index] });
  }
  checkEventLabels(runs);
  return runs;
}
