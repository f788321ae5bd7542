import { MiError, readSaved, rule } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';

const migrations = {
  1: ({ size }) => {
    if (size === undefined) throw new MiError('INVALID_INPUT', 'migrate', 'size is missing');
    return { width: size };
  },
  2: (fields) => ({ ...fields, height: 1 }),
};
const readVersion = (version, fields) =>
  readSaved(
    'load',
    { format: 'test', version, ...fields },
    { format: 'test', version: 3 },
    { width: rule.number(), height: rule.number() },
    (checked) => checked,
    migrations,
  );

describe('readSaved', () => {
  test('applies each migration from the saved version on', () => {
    expect(readVersion(1, { size: 5 })).toEqual({ width: 5, height: 1 });
    expect(readVersion(2, { width: 6 })).toEqual({ width: 6, height: 1 });
    expect(readVersion(3, { width: 7, height: 8 })).toEqual({ width: 7, height: 8 });
  });

  test.each([
    [0, 'INVALID_MODEL', 'version must be 1 or 2 or 3'],
    [1, 'INVALID_MODEL', 'size is missing'],
    [4, 'UNSUPPORTED_VERSION', 'upgrade'],
  ] as const)('throws for version %i without fields', (version, code, message) => {
    expect(() => readVersion(version, {})).toThrow(matchMiError(code, message));
  });
});
