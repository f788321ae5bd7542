import { isAbsolute, resolve } from 'node:path';
import { describeValue, MiError, range, rule } from '@mi/core';
import { type CsvValue, formatCsv, parseTable, type Table } from '@mi/io';
import { readTable } from '@mi/io/node';

/** The function to which all manifest errors are attributed. */
export const FUNCTION_NAME = 'readManifest';

/** A table's path, or its rows. */
export type TableSource = string | Record<string, CsvValue>[];

/** Creates a rule for a {@link TableSource}. */
export function createTableSourceRule() {
  const isRow = (row: unknown) =>
    row?.constructor === Object &&
    Object.values(row).every((cell) => cell === null || typeof cell !== 'object');
  const isTableSource = (value: unknown) =>
    typeof value === 'string' || (Array.isArray(value) && value.length > 0 && value.every(isRow));
  return rule.predicate<TableSource>("a table's path or a list of its rows", isTableSource);
}

/** Resolves and records the paths that a manifest names. */
export class ManifestFiles {
  readonly paths = new Set<string>();

  constructor(readonly directory: string) {}

  /**
   * Returns the absolute path of a file.
   *
   * @throws `INVALID_INPUT` for a URL.
   */
  resolvePath(name: string): string {
    if (/^[a-z][a-z\d+.-]+:\/\//i.test(name)) {
      throw new MiError(
        'INVALID_INPUT',
        FUNCTION_NAME,
        `${describeValue(name)} is a URL; a manifest names only files`,
      );
    }
    // Tables are often written on Windows and used elsewhere.
    const path = resolve(this.directory, isAbsolute(name) ? name : name.replaceAll('\\', '/'));
    this.paths.add(path);
    return path;
  }

  /**
   * Reads a table from a file or from a list of rows.
   *
   * @param field The manifest's field, for error messages.
   * @param expectedColumns Column names by which the header is found.
   */
  async readTable(field: string, source: TableSource, expectedColumns: string[]): Promise<Table> {
    const options = { functionName: FUNCTION_NAME, expect: expectedColumns };
    if (typeof source === 'string') return readTable(this.resolvePath(source), options);
    const columns = [...new Set(source.flatMap(Object.keys))];
    const text = formatCsv(
      columns,
      source.map((row) => columns.map((column) => row[column])),
    );
    const name = `the list "${field}" (its first entry is line 2)`;
    return parseTable(text, { ...options, name, separator: ',', decimal: '.' });
  }
}

/** Reads the first column that has one of `names`. An absent column or an empty cell gives undefined. */
export function readOptionalText(table: Table, ...names: string[]): (string | undefined)[] {
  const column = table.find(...names);
  if (column === undefined) return range(table.rowCount).map(() => undefined);
  return table.text(column).map((text) => text || undefined);
}

/** Like {@link readOptionalText}, but spellings that differ only in case or width are one value. */
export function readOptionalLabels(table: Table, name: string): (string | undefined)[] {
  if (table.find(name) === undefined) return readOptionalText(table, name);
  return table.labels(name, { allowMissing: true }).map((label) => label || undefined);
}

/** Like {@link readOptionalText}, for non-negative seconds or frame numbers. */
export function readOptionalNumbers(table: Table, ...names: string[]): (number | undefined)[] {
  const column = table.find(...names);
  if (column === undefined) return range(table.rowCount).map(() => undefined);
  return Array.from(table.seconds(column, { allowMissing: true }), (value, row) => {
    if (value < 0) throw table.error(row, `${table.columns[column]} must be 0 or more, got ${value}`);
    return Number.isNaN(value) ? undefined : value;
  });
}
