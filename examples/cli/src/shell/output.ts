import { existsSync, mkdtempDisposableSync, realpathSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { MiError } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import type { OutputOptions } from './command';

/** The files that a command will write, each checked to be writable. */
export interface Output<Name extends string> {
  getPath(name: Name): string;
  /** Resolves to the path that it wrote. */
  write(name: Name, contents: string | Uint8Array): Promise<string>;
}

/** Probes the nearest existing ancestor by writing to it, since permissions do not show a read-only file system. */
function assertWritable(directory: string): void {
  let ancestor = resolve(directory);
  while (!existsSync(ancestor)) ancestor = dirname(ancestor);
  try {
    mkdtempDisposableSync(join(ancestor, '.mi-')).remove();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const reason = code === 'ENOTDIR' ? `${ancestor} is a file` : `${code} in ${ancestor}`;
    throw new MiError(
      'UNAVAILABLE',
      '--out',
      `cannot write to ${directory} (${reason}); choose another directory`,
      { cause },
    );
  }
}

/**
 * Checks, before any computation, that the files or directories `names` in `--out` are writable, are none of the
 * `inputs` and, without `--force`, do not exist.
 */
export function openOutput<const Name extends string>(
  { out, force }: OutputOptions,
  names: readonly Name[],
  inputs: readonly string[] = [],
): Output<Name> {
  const getPath = (name: Name) => join(out, name);
  const existingPaths = names.map(getPath).filter(existsSync);
  const realInputPaths = inputs.filter(existsSync).map((input) => realpathSync(input) + sep);
  for (const target of existingPaths) {
    if (realInputPaths.some((input) => input.startsWith(realpathSync(target) + sep))) {
      throw new MiError(
        'ALREADY_EXISTS',
        '--out',
        `writing ${target} would replace an input; choose another directory`,
      );
    }
  }
  if (existingPaths.length > 0 && !force) {
    throw new MiError(
      'ALREADY_EXISTS',
      '--out',
      `${existingPaths[0]} exists; choose another directory, or add --force to replace it`,
    );
  }
  assertWritable(out);
  return {
    getPath,
    async write(name, contents) {
      await writeFileAtomic(getPath(name), contents);
      return getPath(name);
    },
  };
}
