// Parsers of option values, for commander.
import { InvalidArgumentError } from 'commander';

/** Parses a finite number. */
export function parseNumber(text: string): number {
  const value = Number(text);
  if (text.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('It must be a number.');
  return value;
}

/** Parses an integer of at least 0. */
export function parseNonNegativeInteger(text: string): number {
  const value = parseNumber(text);
  if (!Number.isSafeInteger(value) || value < 0)
    throw new InvalidArgumentError('It must be a non-negative integer.');
  return value;
}

/** Parses an integer of at least 1. */
export function parsePositiveInteger(text: string): number {
  const value = parseNonNegativeInteger(text);
  if (value === 0) throw new InvalidArgumentError('It must be at least 1.');
  return value;
}

/** Parses `a, b` as `['a', 'b']`. */
export function parseList(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

/** Parses comma-separated finite numbers. */
export function parseNumberList(text: string): number[] {
  return parseList(text).map(parseNumber);
}

/** Collects the values of a repeatable option. */
export function appendValue(value: string, previousValues: string[] = []): string[] {
  return [...previousValues, value];
}

/** Parses `a=x,b=y` as `{ a: 'x', b: 'y' }`. Repeating the option adds to it. */
export function parseKeyValuePairs(
  text: string,
  previousPairs: Record<string, string> = {},
): Record<string, string> {
  const pairs = parseList(text).map((pair) => {
    const [, key, value] = /^([^=]+?)\s*=\s*(.+)$/.exec(pair) ?? [];
    if (key === undefined) throw new InvalidArgumentError('It must have the form name=value,name=value.');
    return [key, value];
  });
  return { ...previousPairs, ...Object.fromEntries(pairs) };
}
