import { Scaler, toNested } from '@mi/core';
import { expect, test } from 'vitest';
import saved from './fixtures/scaler-v1.json';

const rows = [
  [1, 0.1],
  [5, 0.1],
  [1, 0.1],
  [5, 0.1],
];

test('Scaler scales by deviation or by range, and only shifts a constant column', () => {
  expect(toNested(Scaler.fit(rows).transform([[7, 1.1]]))).toEqual([[2, 1]]);
  expect(toNested(Scaler.fit(rows, { method: 'minMax' }).transform([[7, 1.1]]))).toEqual([[1.5, 1]]);
});

test('Scaler.inverse inverts transform', () => {
  const scaler = Scaler.fit(rows);
  expect(toNested(scaler.inverse(scaler.transform(rows)))).toEqual(rows);
});

test('Scaler.fromJSON loads the version 1 fixture', () => {
  expect(toNested(Scaler.fromJSON(saved).transform([[7, 1.1]]))).toEqual([[2, 1]]);
});
