import { readOptions, rule } from '@mi/core';
import { expect, test } from 'vitest';

const rules = {
  states: rule.integer({ min: 1, max: 8 }).default(2),
  bands: rule.array(rule.object({ lowHz: rule.number({ above: 0 }) })).optional(),
};
const readFitOptions = (options) => readOptions('fit', options, rules);

test('readOptions applies defaults to absent and undefined options', () => {
  expect(readFitOptions(undefined)).toEqual({ states: 2 });
  expect(readFitOptions({ states: undefined, bands: [{ lowHz: 4 }] })).toEqual({
    states: 2,
    bands: [{ lowHz: 4 }],
  });
});

test.each([
  [{ states: 9 }, 'INVALID_OPTION', 'fit: states must be an integer that is at least 1 and at most 8, got 9'],
  [
    { bands: [{ lowHz: NaN }] },
    'INVALID_OPTION',
    'fit: bands[0].lowHz must be a finite number that is above 0, got NaN',
  ],
  [{ state: 2 }, 'UNKNOWN_OPTION', 'fit: unknown option "state"; known options: states, bands'],
  [{ constructor: 2 }, 'UNKNOWN_OPTION', 'fit: unknown option "constructor"; known options: states, bands'],
  [3, 'INVALID_OPTION', 'fit: options must be an object, got 3'],
])('readOptions throws for %j', (options, code, message) => {
  expect(() => readFitOptions(options)).toThrow(expect.objectContaining({ code, message }));
});
