import { toDense, toNested, toTypedDense } from '@mi/core';
import * as fc from 'fast-check';
import ndarray from 'ndarray';
import { expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';

const readDense = (input, rank, options = {}) => toDense('call', 'x', input, { rank, ...options });

test('toDense reads any strided view as ndarray does', () => {
  const axisLength = fc.integer({ min: 1, max: 5 });
  const step = fc.constantFrom(1, 2, -1);
  const axes = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
  const property = fc.property(
    fc.tuple(axisLength, axisLength, axisLength),
    fc.tuple(step, step, step),
    axes,
    (shape, steps, order) => {
      const values = Float64Array.from({ length: 128 }, (_, index) => index);
      const view = ndarray(values, shape, undefined, 3)
        .step(...steps)
        .transpose(...order);
      const expected = Array.from({ length: view.shape[0] }, (_, i) =>
        Array.from({ length: view.shape[1] }, (_, j) =>
          Array.from({ length: view.shape[2] }, (_, k) => view.get(i, j, k)),
        ),
      );
      expect(toNested(readDense(view, 3))).toEqual(expected);
      expect(toNested(readDense(expected, 3))).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('toTypedDense accepts lists that mix plain arrays, typed arrays and ndarrays', () => {
  const mixed = [[[1, 2]], [Float32Array.of(3, 4)], ndarray([5, 6], [1, 2])];
  expect(toTypedDense(Float32Array, 'call', 'x', mixed, { rank: 3 })).toEqual({
    data: Float32Array.of(1, 2, 3, 4, 5, 6),
    shape: [3, 1, 2],
  });
  expect(readDense([], 2).shape).toEqual([0, 0]);
});

test.each([
  [[[1, 2], [3]], 'SHAPE_MISMATCH', 'x[1] must have shape [2]'],
  [[[1, '2']], 'INVALID_INPUT', 'x[0][1] must be a number, got "2"'],
  [[[1, null]], 'INVALID_INPUT', 'x[0][1] must be a number, got null'],
  [[[1], [NaN]], 'NON_FINITE', 'x[1][0] is NaN'],
  [[1, 2], 'SHAPE_MISMATCH', 'x must be a 2-D array, got shape [2]'],
  [undefined, 'SHAPE_MISMATCH', 'got undefined'],
  [{ data: new Float64Array(3), shape: [1e9, 1e9] }, 'SHAPE_MISMATCH', 'do not fit its 3 values'],
])('toDense throws for %j', (input, code, message) => {
  expect(() => readDense(input, 2)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(message) }),
  );
});

test.each([
  ['x[0][0] must be a number, got 1n', [BigInt64Array.of(1n)]],
  ['x.data[0] must be a number, got 1n', { data: BigInt64Array.of(1n), shape: [1, 1] }],
  ['x.data[1] must be a number, got null', { data: [1, null], shape: [1, 2] }],
])('toDense throws INVALID_INPUT: %s', (message, input) => {
  expect(() => readDense(input, 2)).toThrow(matchMiError('INVALID_INPUT', message));
});

test('toDense accepts NaN as missing, but not Infinity', () => {
  expect(readDense([NaN], 1, { values: 'missing' }).data[0]).toBeNaN();
  expect(() => readDense([Infinity], 1, { values: 'missing' })).toThrow('x[0] is Infinity');
});
