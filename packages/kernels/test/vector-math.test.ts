import { Random } from '@mi/core';
import { Kernels } from '@mi/kernels';
import { describe, expect, test } from 'vitest';
import { binary } from './compile';

describe.each([true, false])('vector math with relaxedSimd %s', (relaxedSimd) => {
  const kernels = new Kernels<any>(binary, { relaxedSimd });
  const random = new Random(3);
  const exponents = Array.from(
    { length: 20_000 },
    (_, index) => random.uniform(-700, 700) / 10 ** (index % 5),
  );

  function applyKernel(name, values, Type: any = Float64Array) {
    return kernels.heap.scope((arena) => {
      const address = arena.copy(Type, values);
      kernels.parallel(kernels.exports[name], (values.length * Type.BYTES_PER_ELEMENT) / 16, address);
      return [...kernels.heap.view<Float64Array>(Type, address, values.length)];
    });
  }

  test.each([
    ['expF64', Math.exp, exponents],
    ['logF64', Math.log, exponents.map(Math.exp)],
  ])('%s has a relative error below 5e-16', (name, reference, inputs) => {
    const errors = applyKernel(name, inputs).map((value, index) =>
      Math.abs(value / reference(inputs[index]) - 1),
    );
    expect(Math.max(...errors)).toBeLessThan(5e-16);
  });

  test.each([
    ['expF32', Math.exp, (x) => x / 8.2],
    ['logF32', Math.log, (x) => Math.exp(x / 8.2)],
    ['tanhF32', Math.tanh, (x) => x / 50],
    ['sigmoidF32', (x) => 1 / (1 + Math.exp(-x)), (x) => x / 10],
  ])('%s is within 3 units in the last place', (name, reference, toInput) => {
    const inputs = exponents.map((x) => Math.fround(toInput(x)));
    const errors = applyKernel(name, inputs, Float32Array).map(
      (value, index) => Math.abs(value - reference(inputs[index])) / Math.abs(value || 1),
    );
    expect(Math.max(...errors)).toBeLessThan(3 * 2 ** -23);
  });

  test('expF64 returns 0 on underflow, Infinity on overflow and NaN for NaN', () => {
    const inputs = [-Infinity, -800, 0, 800, Infinity, NaN];
    expect(applyKernel('expF64', inputs)).toEqual([0, 0, 1, Infinity, Infinity, NaN]);
  });

  test.each([0, 5e-324, 1e-310, 0.3, 1, Infinity, NaN])('the scalar logF64 equals Math.log at %d', (x) => {
    expect(kernels.exports.logScalarF64(x).toPrecision(14)).toBe(Math.log(x).toPrecision(14));
  });

  test('logF64 is exact at 0 and 1', () => {
    expect(applyKernel('logF64', [0, 1])).toEqual([-Infinity, 0]);
  });
});
