// Parses the flags that map events to classes, and file names to subjects.
import { InvalidArgumentError } from 'commander';
import { parseKeyValuePairs, parseList } from '../../shell/arguments';

/** Classes by event label. */
export type ClassMap = Record<string, string>;

export interface FileClassRule {
  /** The rule applies to files whose names contain one of these. */
  substrings: string[];
  classes: ClassMap;
}

/** Parses `left,T2=right` as `{ left: 'left', T2: 'right' }`, and adds it to `previous`. */
export function parseClassMap(text: string, previous?: ClassMap): ClassMap {
  return parseKeyValuePairs(
    parseList(text)
      .map((item) => (item.includes('=') ? item : `${item}=${item}`))
      .join(),
    previous,
  );
}

/** Parses `R04,R08:T1=left,T2=right`, and appends it to `previous`. */
export function parseFileClassRule(text: string, previous: FileClassRule[] = []): FileClassRule[] {
  const [, substrings, classes] = /^([^:]+):(.+)$/.exec(text) ?? [];
  if (substrings === undefined || parseList(substrings).includes('')) {
    throw new InvalidArgumentError('It must have the form substring,substring:event=class,event=class.');
  }
  return [...previous, { substrings: parseList(substrings), classes: parseClassMap(classes) }];
}

/** Parses a regular expression. */
export function parsePattern(text: string): RegExp {
  try {
    return new RegExp(text, 'g');
  } catch {
    throw new InvalidArgumentError("It must be a regular expression, such as 'S[0-9]+'.");
  }
}
