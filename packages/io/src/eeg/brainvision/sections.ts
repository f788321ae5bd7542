import { describeValue } from '@mi/core';
import { assertMaxFileSize, type InputFile } from '../../file/input-file';
import { normalizeName } from '../../text/names';
import { readAllText } from '../../text/text-file';

const MAX_FILE_BYTES = 2 ** 28;

/** The `key=value` lines of a header or marker file. Section names and keys are case-insensitive. */
export class IniSections {
  /** The first line, which identifies the format. */
  readonly title: string;
  readonly #sections = new Map<string, Map<string, string>>();

  constructor(readonly file: InputFile) {
    assertMaxFileSize(file, MAX_FILE_BYTES, 'a header or marker file');
    const lines = readAllText(file, 'a BrainVision header or marker file').split(/[\r\n]+/);
    this.title = lines[0];
    let entries = new Map<string, string>();
    for (const line of lines) {
      const section = /^\[(.*)\]$/.exec(line.trim())?.[1];
      const equalsIndex = line.indexOf('=');
      if (section !== undefined) {
        entries = this.getSection(section);
        this.#sections.set(normalizeName(section), entries);
      } else if (equalsIndex > 0 && !line.startsWith(';')) {
        entries.set(normalizeName(line.slice(0, equalsIndex)), line.slice(equalsIndex + 1).trim());
      }
    }
  }

  getSection(section: string): Map<string, string> {
    return this.#sections.get(normalizeName(section)) ?? new Map();
  }

  getValue(section: string, key: string): string | undefined {
    return this.getSection(section).get(normalizeName(key));
  }

  requireValue(section: string, key: string): string {
    const value = this.getValue(section, key);
    if (value) return value;
    throw this.file.context.createError(`section [${section}] has no ${key}`);
  }

  requirePositiveNumber(section: string, key: string): number {
    const text = this.requireValue(section, key);
    const value = Number(text.replace(',', '.'));
    if (value > 0 && Number.isFinite(value)) return value;
    throw this.file.context.createError(`${key} must be a positive number, got ${describeValue(text)}`);
  }

  /** Returns the entry of `choices` that the value names. The default is the first entry. */
  readChoice<Choice>(section: string, key: string, choices: Record<string, Choice>): Choice {
    const names = Object.keys(choices);
    const name = this.getValue(section, key)?.toUpperCase() ?? names[0];
    if (names.includes(name)) return choices[name];
    throw this.file.context.createError(
      `${key} must be ${names.join(' or ')}, got ${describeValue(name)}`,
      'UNSUPPORTED_FORMAT',
    );
  }
}

/** Splits a value into its comma-separated fields, in which `\1` escapes a comma. */
export function splitValue(value: string): string[] {
  return value.split(',').map((field) => field.replaceAll('\\1', ','));
}
