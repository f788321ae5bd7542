// Finds the logs and the label files among a command's arguments.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { MiError } from '@mi/core';
import { findLogFiles } from '@mi/io/node';

export const TURN_LABEL_FILE = 'turns.csv';
export const MANEUVER_LABEL_FILE = 'maneuvers.csv';
export const DECISIONS_FILE = 'decisions.csv';
/** Files with these names are never logs. */
const RESERVED_NAMES = [TURN_LABEL_FILE, MANEUVER_LABEL_FILE, DECISIONS_FILE];

export interface LabelFile {
  path: string;
  /** Whether a flag names it. Otherwise it was found among the logs. */
  isExplicit: boolean;
}

/** Returns whether `path` is in `directory` or below it. */
export function isInside(directory: string, path: string): boolean {
  return relative(directory, path).split(sep)[0] !== '..';
}

/**
 * Expands a command's arguments to logs and label files.
 *
 * @param labelFileName The name of the label files to find, in the searched directories and beside the logs.
 * @returns The label files in order of precedence: the explicit ones, then the deepest.
 */
export async function findInputs(
  inputs: readonly string[],
  {
    dbc,
    labelFileName,
    explicitLabelPaths = [],
  }: { dbc?: string; labelFileName?: string; explicitLabelPaths?: readonly string[] },
): Promise<{ logPaths: string[]; labelFiles: LabelFile[] }> {
  const explicitRealPaths = explicitLabelPaths.map((path) => realpathSync(path));
  const isLabelOrOutput = (path: string) =>
    RESERVED_NAMES.includes(basename(path).toLowerCase()) ||
    (existsSync(path) && explicitRealPaths.includes(realpathSync(path)));
  // A shell pattern such as *.csv includes the label file.
  const logInputs = inputs.length > 1 ? inputs.filter((input) => !isLabelOrOutput(input)) : inputs;
  const logPaths = await findLogFiles(logInputs, { dbc, exclude: isLabelOrOutput });
  if (logPaths.length === 0)
    throw new MiError('INVALID_INPUT', inputs[0], 'is a label file; at least one log is required');

  const listLabelFiles = (directory: string, recursive: boolean) =>
    readdirSync(directory, { recursive, encoding: 'utf8' })
      .filter(
        (name) =>
          basename(name).toLowerCase() === labelFileName &&
          !name.split(sep).some((part) => part.startsWith('.')),
      )
      .map((name) => join(directory, name));
  const fileDirectories = new Set(
    inputs.filter((input) => !statSync(input).isDirectory()).map((input) => dirname(input)),
  );
  const foundPaths = [
    ...inputs.flatMap((input) => (statSync(input).isDirectory() ? listLabelFiles(input, true) : [])),
    ...[...fileDirectories].flatMap((directory) => listLabelFiles(directory, false)),
  ].sort((a, b) => resolve(b).split(sep).length - resolve(a).split(sep).length);
  const labelFiles = new Map<string, LabelFile>();
  for (const path of [...explicitLabelPaths, ...foundPaths]) {
    const realPath = realpathSync(path);
    if (!labelFiles.has(realPath))
      labelFiles.set(realPath, { path, isExplicit: explicitRealPaths.includes(realPath) });
  }
  return { logPaths, labelFiles: [...labelFiles.values()] };
}
