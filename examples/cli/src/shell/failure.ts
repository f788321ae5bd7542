import { existsSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { getErrorMessage, MiError } from '@mi/core';
import type { Option } from 'commander';
import { replaceControlCharacters } from './text';

// Quoted text and paths come from the user, so they are matched first and left unchanged.
const OPTION_REFERENCE =
  /"[^"]*"|\S*[/\\]\S*|(^|\bset (?:the option )?|(?<![\w.-]))([a-z][A-Za-z]*)(?:\.(\w+))?( to true\b)?/g;

/**
 * Rewrites a library's message for the command line: `set units.speed` becomes `set --units speed`, and `sampleRate`
 * becomes `--sample-rate`. A one-word name is only rewritten where it is known to be an option and not prose.
 */
export function replaceOptionNames({ code, detail }: MiError, options: readonly Option[]): string {
  return detail.replace(OPTION_REFERENCE, (match, prefix, name, key, booleanSuffix = '', offset) => {
    const flag = options.find((option) => !option.negate && option.attributeName() === name)?.long;
    const isOptionName = prefix || /[A-Z]/.test(name) || (offset === 0 && code === 'INVALID_OPTION');
    if (flag === undefined || !isOptionName) return match;
    const verb = booleanSuffix ? 'add ' : 'set ';
    return `${prefix && verb}${flag}${key ? ` ${key}` : ''}`;
  });
}

function describeError(error: unknown, options: readonly Option[]): string {
  if (error instanceof MiError) {
    // The command's own errors are attributed to a flag or a file, which is kept; a library function's name is not.
    const source = error.message.slice(0, -`: ${error.detail}`.length);
    const isFunctionName = /^(mi .*|\w+(\.\w+)*)$/.test(source) && !existsSync(source);
    return (isFunctionName ? '' : `${source}: `) + replaceOptionNames(error, options);
  }
  const { errno, path } = (error ?? {}) as NodeJS.ErrnoException;
  const reason = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  return reason && path ? `${path}: ${reason}` : getErrorMessage(error).replace(/^error: /, '');
}

/**
 * Prints one line on standard error and sets the exit code. `MI_DEBUG=1` adds the stack trace.
 *
 * @param options The options of the subcommand that failed.
 */
export function reportFailure(error: unknown, options: readonly Option[], asJson: boolean): void {
  const message = replaceControlCharacters(describeError(error, options).replace(/\s*\n\s*/g, ' '));
  const code = (error as { code?: unknown } | undefined)?.code;
  console.error(asJson ? JSON.stringify({ error: { code, message } }) : `mi: ${message}`);
  if (process.env.MI_DEBUG) console.error(error);
  process.exitCode = 1;
}
